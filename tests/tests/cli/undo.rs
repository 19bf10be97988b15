//! What is printed for later works later.

use ibps_tests::model::scenes::eight_rails as rails;

use crate::support::*;

/// Runs the undo of a command, and checks that no setting differs from `before` then.
#[track_caller]
fn restores(host: &mut Host, before: &Snapshot, outcome: &Outcome) -> Vec<String> {
    let commands = undo_commands(outcome);
    for command in &commands {
        host.run(command).exits(0);
    }
    let mut left = before.changes(&host.fabric);
    left.retain(|&(_, what)| !matches!(what, "RETRAINED" | "M_KEY_VIOLATIONS"));
    assert_eq!(left, [], "{outcome:?}");
    commands
}

#[test]
fn every_change_has_its_undo_in_names_where_names_can_say_it() {
    for (operation, undo) in [
        ("disable", "enable"),
        ("speed fdr reset --wait", "speed edr reset --wait"),
        ("width 1x", "width 4x"),
        ("speed sdr mtu 2 disable", "speed edr mtu 4 enable"),
    ] {
        let mut host = unmanaged();
        let before = host.fabric.snapshot();
        let outcome = host.run(&format!("-D 0,1,3 2 {operation}")).exits(0);
        let commands = restores(&mut host, &before, &outcome);
        assert_eq!(commands, [format!("-G 0x0002c9030000b000 2 {undo}")]);
    }
}

#[test]
fn what_changes_nothing_has_none() {
    for operation in ["reset", "enable", "disable --dry-run"] {
        let outcome = managed().run(&format!("3 2 {operation}")).exits(0);
        assert_eq!(undo_commands(&outcome), [""; 0]);
    }
}

#[test]
fn a_change_that_took_in_part_has_the_undo_of_that_part() {
    let mut host = managed();
    host.fabric[S2].quirks.ignored.push(NEIGHBOR_MTU);
    let before = host.fabric.snapshot();
    let outcome = host.run("3 2 mtu 3 disable").exits(1);
    let commands = restores(&mut host, &before, &outcome);
    assert_eq!(commands, ["-G 0x0002c9030000b000 2 enable"]);
}

#[test]
fn ports_that_were_finished_before_an_interrupt_have_theirs() {
    let mut host = managed();
    host.fabric.set_managers(Health::Dead);
    host.fabric.fail(usize::MAX, Fault::LoseRequest, |mad| {
        mad.is_set() && mad.subject == Some(S2.port(4))
    });
    host.interrupt_after(500);
    let before = host.fabric.snapshot();
    let outcome = host.run("3 2-4 mtu 2").exits(4);
    host.fabric.clear_faults();
    let commands = restores(&mut host, &before, &outcome);
    assert_eq!(commands, ["-G 0x0002c9030000b000 2-4 mtu 4"]);
}

#[test]
fn with_a_key_for_each_port_it_works_after_the_managers_cable_is_cut() {
    for target in ["-D 0,1 4", "2 4", "-G 0x0002c9030000a000 4"] {
        let mut host = managed();
        for (key, port) in (0x11..).zip([H1.port(1), H1.port(2), S1.port(0), S2.port(0)]) {
            host.fabric.protect(port, key, 2);
        }
        let before = host.fabric.snapshot();
        let outcome = host.run(&format!("-P 1 -y 0x13 {target} disable")).exits(0);
        host.typed.push_back("0x13".into());
        let commands = restores(&mut host, &before, &outcome);
        assert!(commands[0].ends_with("-D 0,1 4 enable"), "{commands:?}");
    }
}

#[test]
fn a_new_key_is_asked_for_and_the_old_one_is_not_shown() {
    let mut host = unmanaged();
    host.fabric.protect(S2.port(0), 0x5eed, 2);
    let before = host.fabric.snapshot();
    let outcome = host.run("-y 0x5eed -D 0,1,3 0 mkey 0xface").exits(0);
    let outcome = outcome.omits("5eed").omits("face");
    host.typed.extend(["0xface".into(), "0x5eed".into()]);
    restores(&mut host, &before, &outcome);
}

#[test]
fn at_a_switch_whose_guid_the_walk_saw_twice_it_goes_by_path() {
    let mut host = managed();
    host.fabric[S2].guid = host.fabric[S1].guid;
    let before = host.fabric.snapshot();
    let outcome = host.run("-N h2 peer disable").exits(0);
    let commands = restores(&mut host, &before, &outcome);
    assert!(commands[0].ends_with("-D 0,1,3 2 enable"), "{commands:?}");
}

#[test]
fn a_fences_undo_works_on_another_host() {
    let mut host = rails::healthy();
    let before = host.fabric.snapshot();
    let outcome = host.run("-C mlx5_1 -N gpu02 peer disable").exits(0);
    let mut admin = Host::new(std::mem::replace(&mut host.fabric, Fabric::new()));
    admin.attach("mlx5_0", rails::HEAD);
    assert_eq!(restores(&mut admin, &before, &outcome).len(), 8);
}

#[test]
fn it_names_the_device_where_the_configuration_names_another() {
    let mut host = pr847::healthy();
    host.write_file("/etc/infiniband-diags/ibdiag.conf", "Port=1\n");
    let before = host.fabric.snapshot();
    let outcome = host.run("-P 2 2 3 disable").exits(0);
    let commands = restores(&mut host, &before, &outcome);
    assert!(commands[0].contains("-P 2"), "{commands:?}");
}

#[test]
fn the_ports_of_three_switches_take_three_commands() {
    let mut fabric = Fabric::new();
    let admin = fabric.add_adapter("admin", 0x10, 1, Speed::Edr);
    let spine = fabric.add_switch("spine", 0x20, 4, Speed::Edr);
    fabric.connect(admin.port(1), spine.port(4));
    let leaves = [1, 2, 3].map(|number| {
        let leaf = fabric.add_switch("leaf", 0x100 * u64::from(number), 201, Speed::Edr);
        fabric.connect(spine.port(number), leaf.port(201));
        leaf
    });
    for index in 0..600_u64 {
        let name = format!("node07 mlx5_{index}");
        let adapter = fabric.add_adapter(&name, 0x1000 + 0x10 * index, 1, Speed::Edr);
        let leaf = leaves[index as usize % 3];
        fabric.connect(adapter.port(1), leaf.port(1 + (index / 3) as u8));
    }
    let mut host = Host::new(fabric);
    host.attach("mlx5_0", admin);
    let mut commands = undo_commands(&host.run("-N node07 peer disable").exits(0));
    commands.sort();
    let expected = [1, 2, 3].map(|leaf| format!("-G {:#018x} 1-200 enable", 0x100 * leaf));
    assert_eq!(commands, expected);
}

#[test]
fn a_forced_disable_of_the_way_in_says_that_its_undo_may_need_another_host() {
    let mut host = managed();
    host.fabric[S2].quirks.replies_before_link_drops = true;
    let before = host.fabric.snapshot();
    let outcome = host.run("3 1 disable --force").mentions(&["another host"]);
    let mut beyond = Host::new(std::mem::replace(&mut host.fabric, Fabric::new()));
    beyond.attach("mlx5_0", H2);
    restores(&mut beyond, &before, &outcome);
}
