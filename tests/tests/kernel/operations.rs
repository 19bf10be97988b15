//! The five operations, by each kind of address, on a switch's port and on a local one.

use ibps_tests::kernel::Guest;
use ibps_tests::model::scenes::incumbent::{self, H1, S2};
use ibps_tests::model::{Phys, PortId, Speed, State};

use crate::expect;

/// Runs an operation that must send Sets to `port` alone, and lets the fabric settle.
fn change(guest: &mut Guest, port: PortId, command: &str) {
    let outcome = guest.run(command);
    expect(&outcome, 0, "");
    let sets = outcome.sets();
    let only_that_port = sets.iter().all(|set| set.subject == Some(port));
    assert!(!sets.is_empty() && only_that_port, "{command}: {outcome:?}");
    guest.host.fabric.settle();
}

fn five_operations(address: &str, port: PortId) {
    let mut guest = Guest::new(incumbent::managed());
    five_operations_in(&mut guest, &format!("ibps {address}"), port);
}

fn five_operations_in(guest: &mut Guest, command: &str, port: PortId) {
    let guid = format!("{:#018x}", guest.host.fabric[port].guid);
    let query = guest.run(&format!("{command} query"));
    for words in [&guid, "Active, LinkUp", "4X", "EDR"] {
        expect(&query, 0, words);
    }
    assert!(query.sets().is_empty(), "{query:?}");

    change(guest, port, &format!("{command} disable"));
    assert_eq!(guest.host.fabric[port].phys(), Phys::Disabled);

    change(guest, port, &format!("{command} enable"));
    assert_eq!(guest.host.fabric[port].state(), State::Active);

    change(guest, port, &format!("{command} speed qdr"));
    let before = guest.host.fabric[port].clone();
    assert_eq!(before.enabled_speeds(), Speed::Qdr.and_below());
    assert_eq!(before.speed(), Speed::Edr);

    change(guest, port, &format!("{command} reset"));
    let after = &guest.host.fabric[port];
    assert_eq!(after.retrains, before.retrains + 1);
    assert_eq!((after.state(), after.speed()), (State::Active, Speed::Qdr));
}

#[test]
fn a_switch_port_by_lid() {
    five_operations("3 2", S2.port(2));
}

#[test]
fn a_switch_port_by_path() {
    five_operations("-D 0,1,3 2", S2.port(2));
}

#[test]
fn a_switch_port_by_guid() {
    five_operations("-G 0x0002c9030000b000 2", S2.port(2));
}

#[test]
fn a_local_port_by_lid() {
    five_operations("5 2", H1.port(2));
}

#[test]
fn a_local_port_by_path() {
    five_operations("-D 0 2", H1.port(2));
}

#[test]
fn a_local_port_by_guid() {
    five_operations("-G 0x0002c90300001002 2", H1.port(2));
}

#[test]
fn a_local_port_by_name() {
    five_operations("mlx5_0/1", H1.port(1));
}

/// Runs them by each kind of address, on a switch's port and on a local one.
fn five_operations_everywhere(guest: &mut Guest, program: &str) {
    for (address, port) in [
        ("3 2", S2.port(2)),
        ("-D 0,1,3 2", S2.port(2)),
        ("-G 0x0002c9030000b000 2", S2.port(2)),
        ("mlx5_0/2", H1.port(2)),
    ] {
        five_operations_in(guest, &format!("{program} {address}"), port);
        change(guest, port, &format!("{program} {address} speed max reset"));
    }
}

/// Both local ports have a link, and it will not choose between them.
fn five_operations_everywhere_with_mini(guest: &mut Guest, program: &str) {
    for (address, port) in [
        ("-P 1 3 2", S2.port(2)),
        ("-D 0,1,3 2", S2.port(2)),
        ("-P 1 -G 0x0002c9030000b000 2", S2.port(2)),
        ("mlx5_0/2", H1.port(2)),
    ] {
        five_operations_in(guest, &format!("{program} {address}"), port);
        change(guest, port, &format!("{program} {address} speed max reset"));
    }
}

#[test]
fn ibps_mini() {
    five_operations_everywhere_with_mini(&mut Guest::new(incumbent::managed()), "ibps-mini");
}

#[test]
fn ibps_mini_asks_the_kernel_for_no_memory() {
    let mut guest = Guest::new(incumbent::managed());
    let traced = guest.run("strace -qq ibps-mini -P 1 -G 0x0002c9030000b000 2 reset --wait");
    let has_called = |name: &str| traced.stderr.lines().any(|call| call.starts_with(name));
    assert!(traced.code == 0 && has_called("ioctl("), "{traced:?}");
    assert!(!has_called("brk(") && !has_called("mmap("), "{traced:?}");
}

#[test]
fn the_core_build() {
    let mut guest = Guest::new(incumbent::managed());
    let walk = guest.run("ibps-core discover");
    assert!(walk.code != 0 && walk.mads.is_empty(), "{walk:?}");
    five_operations_everywhere(&mut guest, "ibps-core");
}

#[test]
fn the_core_build_diagnoses_and_guards_without_hints() {
    let mut guest = Guest::new(incumbent::managed());
    let disabled = guest.run("ibps-core 3 2 disable");
    let says_how = disabled.stdout.contains("Enable it with: ibps");
    assert!(disabled.code == 0 && says_how, "{disabled:?}");
    for (program, has_hint) in [("ibps", true), ("ibps-core", false)] {
        let query = guest.run(&format!("{program} 3 2"));
        assert!(query.stdout.contains("Disabled at this end."), "{query:?}");
        assert_eq!(query.stdout.contains("with: ibps"), has_hint, "{query:?}");
    }
    let refused = guest.run("ibps-core -D 0,1 1 disable");
    assert!(
        refused.code == 3 && refused.sets().is_empty(),
        "{refused:?}"
    );
}

#[test]
fn on_linux_6_12() {
    five_operations_everywhere(&mut Guest::on_6_12(incumbent::managed()), "ibps");
}

#[test]
fn both_arm_builds_on_an_arm_kernel() {
    let mut guest = Guest::on_arm(incumbent::managed());
    for program in ["ibps", "ibps-armv7"] {
        five_operations_everywhere(&mut guest, program);
    }
    for program in ["ibps-mini", "ibps-mini-armv7"] {
        five_operations_everywhere_with_mini(&mut guest, program);
    }
}

#[test]
fn the_kernel_passes_a_route_that_is_by_lid_and_then_directed() {
    let mut guest = Guest::new(incumbent::managed());
    expect(&guest.run("ibps 3 2"), 0, "0x0002c90300002001");
}

#[test]
fn the_list_comes_from_the_kernels_sysfs() {
    let mut guest = Guest::new(incumbent::managed());
    guest.host.fabric.disable(H1.port(2));
    let list = guest.run("ibps");
    for (name, words) in [
        ("mlx5_0/1", ["Active", "100", "0x0002c90300001001"]),
        ("mlx5_0/2", ["Disabled", " 5 ", "0x0002c90300001002"]),
    ] {
        let fits = |line: &str| line.contains(name) && words.iter().all(|w| line.contains(w));
        assert!(list.stdout.lines().any(fits), "{list:?}");
    }
    assert!(list.code == 0 && list.mads.is_empty(), "{list:?}");
}
