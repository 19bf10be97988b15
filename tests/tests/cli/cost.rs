//! Round trips, requests in flight, and calls to the system.

use crate::support::*;

#[track_caller]
fn round_trips(host: &mut Host, command: &str, limit: u32) {
    host.run(command)
        .exits(0)
        .that(&format!("at most {limit} round trips"), |outcome| {
            outcome.round_trips <= limit
        });
}

/// Each end is first asked for its NodeInfo alone, in case it has another key.
#[test]
fn a_switch_port_with_its_peer_takes_four_round_trips() {
    for target in ["3 2", "-D 0,1,3 2", "2 3", "-D 0,1 3", "-D 0,1,3 1"] {
        round_trips(&mut managed(), target, 4);
    }
}

/// Both ends, and then the Set with the read-back right behind it.
#[test]
fn a_verified_change_takes_five_round_trips() {
    for target in ["3 2", "-D 0,1,3 2", "mlx5_0/1"] {
        for operation in ["disable", "reset", "mtu 2", "speed fdr reset", "width 1x"] {
            round_trips(&mut managed(), &format!("{target} {operation}"), 5);
        }
    }
}

#[test]
fn the_sa_and_the_set_of_fdr10_each_add_a_round_trip() {
    round_trips(&mut managed(), "-G 0x0002c9030000b000 2", 5);
    round_trips(&mut managed(), "2 3 speed qdr reset", 6);
}

#[test]
fn no_node_has_more_than_four_requests_at_once() {
    for target in [
        "3 2",
        "3 1",
        "-D 0,1 1",
        "-D 0,1,3 7",
        "-D 0,1,3,7 2",
        "6 1",
    ] {
        for operation in ["", "speed qdr reset --wait --force", "reset", "mtu 2"] {
            let mut host = managed();
            host.fabric.connect(S2.port(7), S2.port(8));
            host.run(&format!("-P 1 {target} {operation}"))
                .exits(0)
                .that("at most four", |outcome| outcome.peak_at_one_node <= 4);
        }
    }
}

#[test]
fn a_local_port_has_no_more_in_flight_than_the_window() {
    for window in [1, 2, 3] {
        for command in [
            "3 2",
            "3 2 speed qdr reset --wait",
            "-G 0x0002c9030000b000 2 disable",
        ] {
            let outcome = managed()
                .run(&format!("-P 1 -o {window} {command}"))
                .exits(0);
            assert!(
                outcome.peak_in_flight <= window,
                "{}: {outcome:?}",
                outcome.peak_in_flight
            );
        }
    }
}

/// A host whose adapters all hang on two joined switches. The last port of the second is free.
fn crowded(devices: u16) -> (Host, PortId) {
    let mut host = Host::new(Fabric::new());
    let switches =
        [0xa000, 0xb000].map(|guid| host.fabric.add_switch("switch", guid, 200, Speed::Edr));
    host.fabric
        .connect(switches[0].port(199), switches[1].port(199));
    for index in 0..devices {
        let node =
            host.fabric
                .add_adapter("adapter", 0x10_0000 + 16 * u64::from(index), 1, Speed::Edr);
        host.fabric.connect(
            node.port(1),
            switches[usize::from(index % 2)].port(1 + (index / 2) as u8),
        );
        host.attach(&format!("mlx5_{index}"), node);
    }
    host.fabric[switches[1].port(0)].set(LID, 1000);
    host.fabric.start_manager(switches[0].port(0));
    (host, switches[1].port(200))
}

#[test]
fn work_grows_no_faster_than_the_number_of_devices() {
    let calls = |devices: u16| {
        let (mut host, free) = crowded(devices);
        let last = format!("mlx5_{}/1", devices - 1);
        let local = host.devices.last().unwrap().ports[0].port;
        let by_guid = format!("-G {:#x} 1 enable", host.fabric[local].guid);
        let enabled = ["DISABLED", "RETRAINED"];
        [
            host.run("list").exits(0).prints(&["mlx5_0/1", &last]),
            host.run("1000 200").exits(0),
            changes(&mut host, "1000 200 disable", free, &["DISABLED"]),
            changes(&mut host, "-G 0xb000 200 enable", free, &enabled),
            changes(&mut host, &format!("{last} disable"), local, &["DISABLED"]),
            changes(&mut host, &by_guid, local, &enabled),
        ]
        .map(|outcome| outcome.calls)
    };
    let (few, many) = (calls(32), calls(256));
    assert!(
        few.iter().zip(many).all(|(few, many)| many <= few * 8),
        "{few:?} {many:?}"
    );
}

#[test]
fn devices_are_listed_in_numerical_order() {
    let outcome = crowded(256).0.run("list");
    let names = outcome
        .stdout
        .lines()
        .filter_map(|line| line.split_once('/'))
        .map(|(name, _)| name);
    let numbers = names.filter_map(|name| name.strip_prefix("mlx5_")?.parse::<u16>().ok());
    assert!(numbers.eq(0..256), "{outcome:?}");
}

#[test]
fn a_guid_is_found_among_ten_thousand_nodes_with_or_without_a_manager() {
    let mut fabric = Fabric::new();
    let spine = fabric.add_switch("spine", 1 << 40, 100, Speed::Ndr);
    let mut leaf = spine;
    for row in 1..=100 {
        let guid = u64::from(row) << 16;
        leaf = fabric.add_switch("leaf", guid, 101, Speed::Ndr);
        fabric.connect(spine.port(row), leaf.port(101));
        for column in 1..=100 {
            let node = fabric.add_adapter("node", guid + 16 * u64::from(column), 1, Speed::Ndr);
            fabric.connect(leaf.port(column), node.port(1));
        }
    }
    fabric.start_manager(spine.port(0));
    let mut host = Host::new(fabric);
    host.attach("mlx5_0", NodeId(2));
    changes(
        &mut host,
        "-G 0x640000 7 disable",
        leaf.port(7),
        &["DISABLED"],
    );
    host.fabric.set_managers(Health::Dead);
    changes(
        &mut host,
        "-G 0x640000 7 enable",
        leaf.port(7),
        &["DISABLED", "RETRAINED"],
    );
}
