//! A key stays on its fabric.

use ibps_tests::model::wire::header;

use crate::support::*;

const KEY: u64 = 0x5ec2e7;

/// One of two fabrics that are alike in all but their GUIDs and the name of their other host.
struct Side {
    local: NodeId,
    switch: NodeId,
    remote: NodeId,
}

/// `mlx5_0` is on the first fabric and `mlx5_1` on the second. Each switch has LID 2.
fn two_fabrics(names: [&str; 2]) -> (Host, [Side; 2]) {
    let mut host = Host::new(Fabric::new());
    let sides = [0, 1].map(|side| {
        let (fabric, guid) = (&mut host.fabric, 0x1000 * (side as u64 + 1));
        let local = fabric.add_adapter(&format!("admin mlx5_{side}"), guid, 1, Speed::Edr);
        let switch = fabric.add_switch(&format!("leaf{side}"), guid + 0x10, 8, Speed::Edr);
        let remote = fabric.add_adapter(names[side], guid + 0x20, 1, Speed::Edr);
        fabric.connect(local.port(1), switch.port(1));
        fabric.connect(remote.port(1), switch.port(2));
        fabric[switch.port(0)].set(LID, 2);
        fabric.start_manager(local.port(1));
        host.attach(&format!("mlx5_{side}"), local);
        Side {
            local,
            switch,
            remote,
        }
    });
    (host, sides)
}

/// The first fabric's switch and other host want the key. The local port may too.
fn first_is_keyed(names: [&str; 2], local_too: bool, level: u64) -> (Host, [Side; 2]) {
    let (mut host, sides) = two_fabrics(names);
    let nodes = [sides[0].switch, sides[0].remote, sides[0].local];
    for node in &nodes[..2 + usize::from(local_too)] {
        host.fabric.protect(node.port(1), KEY, level);
    }
    (host, sides)
}

const NAMES: [&str; 2] = ["node07 mlx5_0", "node08 mlx5_0"];

#[track_caller]
fn keeps_key_from(host: &mut Host, side: &Side, command: &str) -> Outcome {
    let leaks = |mad: &Record| {
        mad.is_smp()
            && !mad.is_local()
            && mad.from.node == side.local
            && header::M_KEY.get(&mad.mad) == KEY
    };
    host.run(&format!("-y {KEY:#x} {command}"))
        .that("no key on that fabric", |outcome| {
            !outcome.mads.iter().any(leaks)
        })
}

#[test]
fn a_key_that_one_local_port_holds_does_not_leave_by_the_other() {
    for command in [
        "-N node07 peer disable",
        "-N node08 peer disable",
        "sm",
        "check",
        "check --interval 1",
        "all",
        "all counters",
        "all reset --wait",
        "discover",
        "discover --counters",
        "-G 0x1010 2",
        "-G 0x2010 2 disable",
    ] {
        let (mut host, [_, second]) = first_is_keyed(NAMES, true, 2);
        host.fabric.forget_counts();
        if command.starts_with("-G") {
            host.fabric.set_managers(Health::Dead);
        }
        keeps_key_from(&mut host, &second, command).exits(0);
    }
}

#[test]
fn a_switch_that_is_silent_without_the_key_does_not_hand_the_change_to_the_other_fabric() {
    for target in ["2 2", "-D 0,1 2", "-N node07 peer"] {
        let (mut host, sides) = first_is_keyed(["node07 mlx5_0", "node07 mlx5_1"], false, 2);
        let command = format!("{target} disable");
        for side in &sides {
            keeps_key_from(&mut host, side, &command)
                .gets_refused()
                .complains(&["-C mlx5_0 -P 1"]);
        }
        let chosen = format!("-y {KEY:#x} -C mlx5_0 -P 1 {command}");
        changes(&mut host, &chosen, sides[0].switch.port(2), &["DISABLED"]);
    }
}

#[test]
fn a_port_that_answers_without_the_key_is_not_said_to_have_another() {
    let (mut host, [first, _]) = first_is_keyed(NAMES, false, 1);
    keeps_key_from(&mut host, &first, "-N node07 peer disable")
        .gets_refused()
        .complains(&["not sent", "-C mlx5_0"]);
}

#[test]
fn a_query_that_meets_silence_says_how_to_send_the_key() {
    for command in ["-D 0,1,2,1 1", "sm", "-N node07"] {
        let (mut host, [first, _]) = first_is_keyed(NAMES, false, 2);
        keeps_key_from(&mut host, &first, command)
            .that("a failure", |outcome| outcome.code != 0)
            .mentions(&["-C mlx5_0 -P 1"]);
    }
}

#[test]
fn the_key_leaves_by_a_port_that_is_chosen_alone_in_having_a_link_or_known_to_the_sa() {
    type Prepare = fn(&mut Host, &Side);
    let ways: [(&str, Prepare); 5] = [
        ("-C mlx5_0 2 2", |_, _| {}),
        ("mlx5_0/1", |_, _| {}),
        ("-G 0x1010 2", |_, _| {}),
        ("2 2", |host, second| host.fabric.pull(second.local.port(1))),
        ("2 2", |host, _| {
            host.write_file("/etc/infiniband-diags/ibdiag.conf", "CA=mlx5_0\n")
        }),
    ];
    for (target, prepare) in ways {
        let (mut host, [_, second]) = first_is_keyed(NAMES, false, 2);
        prepare(&mut host, &second);
        keeps_key_from(&mut host, &second, target)
            .exits(0)
            .prints(&["leaf0"]);
    }
}

#[test]
fn a_device_with_a_port_on_each_fabric_is_no_choice_between_them() {
    let mut host = pr847::healthy();
    host.fabric.protect(pr847::SWITCH_A.port(0), KEY, 2);
    let outcome = host.run(&format!("-y {KEY:#x} -C mlx4_0 2 3 disable"));
    let is_keyed = |mad: &Record| !mad.is_local() && header::M_KEY.get(&mad.mad) == KEY;
    assert!(!outcome.mads.iter().any(is_keyed), "{outcome:?}");
    outcome.gets_refused().complains(&["-C mlx4_0 -P 1"]);
}

#[test]
fn an_undo_keeps_the_choice_only_where_the_key_needs_it() {
    for holds in [false, true] {
        let (mut host, [first, _]) = first_is_keyed(NAMES, holds, 2);
        let fence = format!("-y {KEY:#x} -C mlx5_0 -N node07 peer disable");
        let undo = undo_commands(&host.run(&fence).exits(0)).remove(0);
        assert_eq!(undo.contains("-C mlx5_0"), !holds, "{undo}");
        host.fabric.set_managers(Health::Dead);
        host.typed.push_back(format!("{KEY:#x}"));
        host.run(&undo).exits(0);
        assert_ne!(host.fabric[first.switch.port(2)].phys(), Phys::Disabled);
    }
}

#[test]
fn ibportstate_sends_no_set_without_the_key_that_it_withholds_and_says_why() {
    let (mut host, _) = first_is_keyed(NAMES, false, 1);
    let command = format!("-y {KEY:#x} 2 2 disable");
    run_as(&mut host, "ibportstate", &command)
        .exits(255)
        .sends_sets(0)
        .prints(&["add -C mlx5_0 -P 1"]);
    run_as(&mut host, "ibportstate", &format!("-C mlx5_0 {command}"))
        .exits(0)
        .sends_sets(1);
}
