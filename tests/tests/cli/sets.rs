//! Many ports in one command: local ones, lists, names and peers.

mod names;

use ibps_tests::model::scenes::eight_rails::{self as rails, local};

use crate::support::*;

/// Runs a command that must succeed, and disable exactly these ports.
#[track_caller]
fn disables(host: &mut Host, target: &str, ports: &[PortId]) -> Outcome {
    let before = host.fabric.snapshot();
    let outcome = host.run(&format!("{target} disable")).exits(0);
    let mut expected: Vec<_> = ports.iter().map(|&port| (port, "DISABLED")).collect();
    expected.sort();
    assert_eq!(before.changes(&host.fabric), expected, "{outcome:?}");
    outcome
}

/// Runs each command that the output gives for enabling ports again.
#[track_caller]
fn undo(host: &mut Host, outcome: &Outcome) {
    let lines = outcome.stdout.lines().chain(outcome.stderr.lines());
    let commands: Vec<_> = lines
        .filter(|line| line.ends_with(" enable"))
        .map(suggestion)
        .collect();
    assert!(!commands.is_empty(), "{outcome:?}");
    for command in commands {
        host.run(command).exits(0);
    }
}

fn disabled(host: &Host) -> Vec<PortId> {
    host.fabric
        .ports()
        .filter(|&port| host.fabric[port].phys() == Phys::Disabled)
        .collect()
}

#[test]
fn eight_rails_take_one_training_time() {
    let one = rails::stranded()
        .run("mlx5_0/1 enable --until active")
        .exits(0);
    let all = rails::stranded()
        .run("all enable --until active")
        .exits(0)
        .sends_sets(8);
    assert!(all.elapsed_ms * 10 <= one.elapsed_ms * 12, "{all:?}");
}

#[test]
fn at_least_ends_the_wait_and_names_the_rest() {
    let mut host = rails::stranded();
    host.fabric.pull(local(2).port(1));
    host.break_path("/dev/infiniband/umad5", libc::EACCES);
    let outcome = host
        .run("all enable --until active --at-least 6")
        .exits(0)
        .prints(&["mlx5_2/1", "mlx5_5/1"]);
    assert!(outcome.elapsed_ms < 10_000, "{outcome:?}");
    host.run("all enable --wait=5 --at-least 7")
        .exits(4)
        .complains(&["6 of 8"]);
    host.run("all enable --wait=5")
        .exits(4)
        .complains(&["mlx5_2/1", "mlx5_5/1"]);
    host.run("all --until active --at-least 6").exits(0);
    rails::healthy()
        .run("all enable --wait=1 --at-least 9")
        .exits(4);
}

#[test]
fn at_least_does_not_give_up_a_rollback() {
    let mut host = rails::healthy();
    let port = local(3).port(1);
    host.fabric.set_cable(
        port,
        Cable {
            widths: Width::X4.bit(),
            ..Cable::default()
        },
    );
    host.run("all width 1x reset --wait=10 --at-least 2")
        .exits(1)
        .complains(&["rolled back"]);
    assert!(host.fabric[port].is_up());
}

#[test]
fn local_targets() {
    let mut host = managed();
    host.attach_roce("rxe0", 0x7000);
    host.add_interface("ib1", "mlx5_0", 2);
    for (target, ports) in [
        ("all", &[H1.port(1), H1.port(2)][..]),
        ("mlx5_0", &[H1.port(1), H1.port(2)]),
        ("mlx5_0/1-2", &[H1.port(1), H1.port(2)]),
        ("-D 0 all", &[H1.port(1), H1.port(2)]),
        ("-N h1", &[H1.port(1), H1.port(2)]),
        ("ib1", &[H1.port(2)]),
        ("-P 2 all", &[H1.port(2)]),
    ] {
        let outcome = disables(&mut host, target, ports).omits("rxe0");
        undo(&mut host, &outcome);
        assert_eq!(disabled(&host), []);
        host.fabric.settle();
    }
    host.run("ib7 disable")
        .exits(1)
        .sends_nothing()
        .complains(&["ib7"]);
    host.run("rxe0 disable").exits(1).sends_nothing();
}

#[test]
fn a_device_whose_ports_cannot_be_listed_is_not_left_out() {
    let mut host = rails::healthy();
    host.fabric.disable(local(3).port(1));
    host.break_path("/sys/class/infiniband/mlx5_3", libc::EIO);
    host.run("check").exits(6).prints(&["mlx5_3"]);
    host.run("all enable").mentions(&["mlx5_3"]);
}

#[test]
fn a_configured_port_does_not_narrow_all() {
    let mut host = rails::healthy();
    host.write_file("/etc/infiniband-diags/ibdiag.conf", "CA=mlx5_0\nPort=1\n");
    host.run("all disable").exits(0).sends_sets(8);
}

#[test]
fn a_list_of_ports_is_undone_by_one_command_that_spares_a_quarantined_port() {
    let mut host = managed();
    host.fabric.disable(S2.port(3));
    let outcome = disables(&mut host, "3 2-4,7", &[S2.port(2), S2.port(4), S2.port(7)]);
    outcome
        .clone()
        .prints(&["-G 0x0002c9030000b000 2,4,7 enable"]);
    undo(&mut host, &outcome);
    assert_eq!(disabled(&host), [S2.port(3)]);
}

#[test]
fn bad_lists_send_no_set() {
    for list in ["3-1", "1,,2", "1-", "1-300", "1,x", "2-010"] {
        managed()
            .run(&format!("3 {list} disable"))
            .exits(2)
            .sends_nothing()
            .complains(&[list]);
    }
    for target in ["3 2-9", "-N s2 2-9", "mlx5_0/1-3"] {
        managed()
            .run(&format!("{target} disable"))
            .exits(1)
            .sends_sets(0);
    }
}

#[test]
fn if_one_is_refused_none_is_written() {
    for command in [
        "3 all disable",
        "3 1,2 reset",
        "-N s1 all disable",
        "-N h1 peer disable",
        "3 2,3 peer disable",
    ] {
        managed()
            .run(command)
            .gets_refused()
            .complains(&["none of"]);
    }
    let mut host = managed();
    host.fabric[S2.port(4)].support_widths(1);
    host.run("3 2-4 width 4x").gets_refused();
}

#[test]
fn the_port_that_blocks_a_set_is_not_buried_among_the_rest() {
    let outcome = demo::host()
        .run("-P 1 14 all disable")
        .gets_refused()
        .complains(&["port 1 (switch) carries the only known route"]);
    assert_eq!(outcome.stderr.lines().count(), 2, "{outcome:?}");
}

#[test]
fn the_near_end_that_a_refusal_names_is_not_ambiguous() {
    let mut host = rails::healthy();
    host.fabric.pull(rails::leaf(3).port(8));
    let outcome = host.run("mlx5_3/1 peer disable").gets_refused();
    let (_, words) = outcome.stderr.split_once("which is ").unwrap();
    let (target, _) = words.split_once(" (").unwrap();
    disables(&mut host, target, &[local(3).port(1)]);
}

#[test]
fn an_interface_is_one_port_and_gets_a_diagnosis() {
    rails::stranded()
        .run("ib3")
        .exits(0)
        .prints(&["ibps mlx5_3/1 enable"]);
}

#[test]
fn a_second_route_avoids_every_port_of_the_set() {
    let mut host = managed();
    host.fabric.connect(S1.port(7), S2.port(7));
    host.fabric.sweep();
    host.run("3 1,7 disable").gets_refused();
    host.fabric.connect(S1.port(8), S2.port(8));
    host.fabric.sweep();
    let outcome = disables(&mut host, "3 1,2,7", &[S2.port(1), S2.port(2), S2.port(7)]);
    assert!(
        outcome
            .sets()
            .iter()
            .all(|set| set.arrival == Some(S2.port(8)))
    );
    undo(&mut host, &outcome);
    assert_eq!(disabled(&host), []);
}

#[test]
fn forced_the_port_that_carries_the_route_goes_last() {
    let mut host = managed();
    let outcome = host.run("3 1-3 disable --force");
    assert_eq!(outcome.sets().last().unwrap().subject, Some(S2.port(1)));
    assert_eq!(disabled(&host), [S2.port(1), S2.port(2), S2.port(3)]);
}

#[test]
fn one_failure_neither_hides_nor_stops_the_others() {
    let mut host = managed();
    host.fabric.fail(usize::MAX, Fault::Refuse(0x1c), |mad| {
        mad.is_set() && mad.subject == Some(S2.port(3))
    });
    let outcome = host.run("3 2-4 disable").exits(1).prints(&[
        "s2[2] h2[1] Active -> Disabled",
        "s2[4] h3[2] Active -> Disabled",
    ]);
    let outcome = outcome.complains(&["1 of 3", "port 3", "rejected"]);
    assert_eq!(disabled(&host), [S2.port(2), S2.port(4)]);
    undo(&mut host, &outcome);
    assert_eq!(disabled(&host), []);
}

#[test]
fn the_peer_is_found_however_the_port_is_named() {
    for (target, peer) in [
        ("6 1", S2.port(2)),
        ("-D 0,1,3,2 1", S2.port(2)),
        ("-G 0x0002c90300002001 1", S2.port(2)),
        ("3 1", S1.port(3)),
        ("2 2", H1.port(2)),
        ("mlx5_0/1", S1.port(1)),
    ] {
        disables(&mut managed(), &format!("{target} peer"), &[peer]);
    }
    managed().run("3 2 peer disable").gets_refused();
    managed()
        .run("3 5 peer disable")
        .exits(1)
        .sends_sets(0)
        .complains(&["no link"]);
}

#[test]
fn an_adapter_found_as_the_peer_of_a_lid_is_judged_with_its_switch_port() {
    let mut host = managed();
    host.fabric.cap(S2.port(2), Speed::Fdr);
    host.fabric.retrain(S2.port(2));
    host.fabric.settle();
    host.run("3 2 peer").exits(0).prints(&["s2 port 2"]);
    host.run("3 2 peer check")
        .exits(6)
        .prints(&["capped at the far end"]);
    host.run("3 2 peer reset --wait").exits(0).sends_sets(1);
}

#[test]
fn a_change_names_the_far_end_and_the_managers_port_and_waits_little_for_it() {
    managed()
        .run("2 4 disable")
        .exits(0)
        .prints(&["sm port 1, the subnet manager's port"]);
    managed()
        .run("3 2 disable")
        .exits(0)
        .prints(&["h2 port 1"])
        .omits("manager");
    let mut host = managed();
    host.fabric[H2].quirks.silent = true;
    assert!(host.run("3 2 disable").exits(0).elapsed_ms <= 220);
}

#[test]
fn asking_twice_changes_nothing() {
    let mut host = managed();
    host.run("3 2 speed fdr enable --wait")
        .exits(0)
        .prints(&["retrained"]);
    host.run("3 2 speed fdr enable --wait")
        .exits(0)
        .sends_sets(0);
}

#[test]
fn a_table_has_a_row_for_each_port_within_80_columns() {
    let mut host = demo::host();
    host.fabric[demo::NODE07].description = [b'W'; 64].into();
    host.fabric.stick_in_training(demo::LEAF.port(24));
    let outcome = host
        .run("-N leaf-3 all")
        .exits(0)
        .prints(&["Polling", "degraded", "disabled", "Training"]);
    let rows = outcome
        .stdout
        .lines()
        .filter(|line| line.starts_with(|c: char| c.is_ascii_digit()));
    assert_eq!(rows.count(), 24, "{outcome:?}");
    assert!(
        outcome.stdout.lines().all(|line| line.len() <= 80),
        "{outcome:?}"
    );
    rails::healthy()
        .run("all")
        .exits(0)
        .prints(&["mlx5_7/1 Active, LinkUp 4X NDR leaf-7"]);
}

#[test]
fn an_interrupt_says_how_to_undo_each_port() {
    let mut host = managed();
    let before = host.fabric.snapshot();
    host.interrupt_after(1000);
    let outcome = host.run("3 2,3 width 1x reset --wait").exits(4);
    for line in outcome
        .stderr
        .lines()
        .filter(|line| line.contains("ibps -"))
    {
        host.run(suggestion(line)).exits(0);
    }
    assert!(
        before
            .changes(&host.fabric)
            .iter()
            .all(|change| change.1 == "RETRAINED"),
        "{outcome:?}"
    );
}

#[test]
fn a_newcomers_guesses_get_what_to_type() {
    managed()
        .run("enable")
        .exits(2)
        .complains(&["mlx5_0/1 enable"])
        .omits("LID");
    managed()
        .run("status")
        .exits(2)
        .complains(&["list", "check"])
        .omits("LID");
    managed()
        .run("mlx5_0 1 enable")
        .exits(2)
        .complains(&["mlx5_0/1"]);
    for command in ["h2 disable", "s2 2 disable"] {
        managed().run(command).sends_nothing().complains(&["-N"]);
    }
    managed()
        .run("check mlx5_0")
        .exits(2)
        .complains(&["mlx5_0 check"]);
    let mut host = managed();
    changes(&mut host, "3 2 mtu 4096", S2.port(2), &["NEIGHBOR_MTU"]);
    assert_eq!(host.fabric[S2.port(2)].get(NEIGHBOR_MTU), 5);
    for mtu in ["128", "8192", "1500"] {
        host.run(&format!("3 2 mtu {mtu}")).exits(2);
    }
}
