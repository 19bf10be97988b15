//! Each operation, by each way of naming a port.

use crate::support::*;

/// Port 2 of s2, and the local port 1.
const TARGETS: [(&str, PortId); 10] = [
    ("3 2", S2.port(2)),
    ("-L 3 2", S2.port(2)),
    ("-D 0,1,3 2", S2.port(2)),
    ("-G 0x0002c9030000b000 2", S2.port(2)),
    ("4 1", H1.port(1)),
    ("-D 0 1", H1.port(1)),
    ("-G 0x0002c90300001001 1", H1.port(1)),
    ("-G 0x0002c90300001000 1", H1.port(1)),
    ("mlx5_0/1", H1.port(1)),
    ("mlx5_0:1", H1.port(1)),
];

#[test]
fn query() {
    for (target, port) in TARGETS {
        for operation in ["", "query"] {
            let mut host = managed();
            let peer = host.fabric[port].peer().unwrap();
            let guids = [port, peer].map(|end| format!("{:#018x}", host.fabric[end].guid));
            changes(&mut host, &format!("{target} {operation}"), port, &[])
                .prints(&["Active", "LinkUp", "4X", "EDR", &guids[0], &guids[1]])
                .sends_sets(0);
        }
    }
}

#[test]
fn disable_and_enable() {
    for (target, port) in TARGETS {
        for (off, on) in [("disable", "enable"), ("off", "on")] {
            let mut host = managed();
            changes(&mut host, &format!("{target} {off}"), port, &["DISABLED"]).sends_sets(1);
            host.fabric.settle();
            assert_eq!(host.fabric[port].phys(), Phys::Disabled);
            changes(
                &mut host,
                &format!("{target} {on}"),
                port,
                &["DISABLED", "RETRAINED"],
            )
            .sends_sets(1);
            host.fabric.settle();
            assert_eq!(host.fabric[port].state(), State::Active);
        }
    }
}

#[test]
fn reset_is_one_set_to_polling() {
    for (target, port) in TARGETS {
        let mut host = managed();
        let outcome = changes(&mut host, &format!("{target} reset"), port, &["RETRAINED"]);
        let outcome = outcome.sends_sets(1);
        assert_eq!(
            outcome.sets()[0].field(PORT_PHYSICAL_STATE),
            Phys::Polling as u64
        );
        host.fabric.settle();
        assert_eq!(host.fabric[port].state(), State::Active);
    }
}

#[test]
fn speed_waits_for_the_next_training_and_says_so() {
    for (target, port) in TARGETS {
        let mut host = managed();
        changes(
            &mut host,
            &format!("{target} speed 1"),
            port,
            &["LINK_SPEED_ENABLED"],
        )
        .sends_sets(1)
        .prints(&["reset"]);
        assert_eq!(host.fabric[port].get(LINK_SPEED_ENABLED), 1);
        assert_eq!(host.fabric[port].state(), State::Active);
    }
}

#[test]
fn enable_leaves_a_link_that_is_up_alone() {
    for operation in ["enable", "on"] {
        changes(&mut managed(), &format!("3 2 {operation}"), S2.port(2), &[]).sends_sets(0);
    }
}

#[test]
fn down_arm_and_active_step_through_the_states() {
    let mut host = unmanaged();
    for (operation, state) in [
        ("arm", State::Armed),
        ("active", State::Active),
        ("down", State::Down),
    ] {
        host.run(&format!("-D 0,1,3 2 {operation}"))
            .exits(0)
            .sends_sets(1);
        assert_eq!(host.fabric[S2.port(2)].state(), state);
    }
}

#[test]
fn each_value_changes_its_own_field_alone() {
    for (operation, field, value) in [
        ("speed 3", LINK_SPEED_ENABLED, 3),
        ("espeed 1", LINK_SPEED_EXT_ENABLED, 1),
        ("espeed 30", LINK_SPEED_EXT_ENABLED, 30),
        ("width 1", LINK_WIDTH_ENABLED, 1),
        ("vls 2", OPERATIONAL_VLS, 2),
        ("mtu 5", NEIGHBOR_MTU, 5),
        ("lid 0x40", LID, 64),
        ("smlid 77", MASTER_SM_LID, 77),
        ("lmc 1", LMC, 1),
        ("mkey 0x55", M_KEY, 0x55),
        ("mkeylease 0", M_KEY_LEASE_PERIOD, 0),
        ("mkeyprot 1", M_KEY_PROTECT_BITS, 1),
    ] {
        for (target, port) in [("mlx5_0/2", H1.port(2)), ("-D 0,1,3,2 1", H2.port(1))] {
            let mut host = managed();
            // An LMC needs room beside the port's LID.
            host.fabric[port].set(LID, 0x20);
            changes(
                &mut host,
                &format!("{target} {operation}"),
                port,
                &[field.name],
            )
            .sends_sets(1);
            assert_eq!(host.fabric[port].get(field), value);
        }
    }
}

#[test]
fn several_operations_make_one_set() {
    let settings = ["LINK_WIDTH_ENABLED", "LINK_SPEED_ENABLED", "RETRAINED"];
    changes(
        &mut managed(),
        "3 2 width 1 speed 3 enable",
        S2.port(2),
        &settings,
    )
    .sends_sets(1);
}

#[test]
fn a_set_echoes_reserved_bits_and_clears_commands() {
    let mut host = managed();
    for field in [
        RESERVED_274,
        RESERVED_416,
        RESERVED_448,
        RESERVED_504,
        CLIENT_REREGISTER,
    ] {
        host.fabric[H1.port(1)].set(field, 1);
    }
    let outcome = changes(&mut host, "mlx5_0/1 mtu 3", H1.port(1), &["NEIGHBOR_MTU"]);
    for field in [
        PORT_STATE,
        PORT_PHYSICAL_STATE,
        LINK_DOWN_DEFAULT_STATE,
        LINK_WIDTH_ENABLED,
        LINK_SPEED_ENABLED,
        LINK_SPEED_EXT_ENABLED,
        LINK_SPEED_EXT_ENABLED2,
    ] {
        assert_eq!(outcome.sets()[0].field(field), 0, "{}", field.name);
    }
}

#[test]
fn a_value_beside_on_is_not_dropped() {
    changes(
        &mut managed(),
        "3 2 on speed 1",
        S2.port(2),
        &["LINK_SPEED_ENABLED"],
    );
}

#[test]
fn a_router_is_treated_as_an_adapter() {
    let mut host = managed();
    let router = host
        .fabric
        .add(Kind::Router, "gateway", 0x7000, 2, Speed::Edr);
    host.fabric.connect(S2.port(8), router.port(2));
    host.run("-D 0,1,3,8 2").exits(0).prints(&["gateway", "s2"]);
    host.run("-D 0,1,3,8 2 disable").gets_refused();
    changes(
        &mut host,
        "-D 0,1,3,8 2 mtu 2",
        router.port(2),
        &["NEIGHBOR_MTU"],
    );
}

#[test]
fn it_runs_on_a_switch() {
    let mut host = Host::new(managed().fabric);
    host.attach("switch0", S1);
    host.run("list").exits(0).prints(&["switch0"]);
    host.run("-D 0 3").exits(0).prints(&["s1", "s2"]);
    changes(&mut host, "-D 0,3 2 disable", S2.port(2), &["DISABLED"]);
    changes(&mut host, "-D 0 3 disable", S1.port(3), &["DISABLED"]);
    changes(
        &mut host,
        "2 3 enable",
        S1.port(3),
        &["DISABLED", "RETRAINED"],
    );
}

#[test]
fn a_dry_run_names_the_port_and_each_field_and_sends_no_set() {
    changes(
        &mut managed(),
        "--dry-run 3 2 speed qdr width 1x mtu 2 reset",
        S2.port(2),
        &[],
    )
    .sends_sets(0)
    .prints(&["s2", "mlx5_0", "speed", "width", "mtu"]);
    managed().run("--dry-run 3 1 disable").gets_refused();
}
