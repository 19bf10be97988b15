//! What needs a walk: a GUID with no SA, and a second route to a switch.

use crate::support::pr847::SWITCH_B;
use crate::support::*;

#[test]
fn a_guid_is_found_on_whichever_fabric_has_it() {
    for health in [Health::Running, Health::Frozen, Health::Dead] {
        let mut host = pr847::healthy();
        host.fabric.set_managers(health);
        changes(
            &mut host,
            "-G 0xf45214030000b000 5 disable",
            SWITCH_B.port(5),
            &["DISABLED"],
        );
    }
}

#[test]
fn a_guid_is_found_where_no_manager_has_ever_run() {
    changes(
        &mut unmanaged(),
        "-G 0x0002c9030000b000 2 disable",
        S2.port(2),
        &["DISABLED"],
    );
    unmanaged()
        .run("-G 0x0002c90300003002 2")
        .exits(0)
        .prints(&["h3", "s2"]);
}

#[test]
fn an_adapters_node_guid_reaches_the_port_that_is_named() {
    for number in [1, 2] {
        for mut host in [managed(), unmanaged()] {
            let command = format!("-G 0x0002c90300003000 {number} mtu 2");
            changes(&mut host, &command, H3.port(number), &["NEIGHBOR_MTU"]);
        }
    }
}

#[test]
fn a_duplicated_guid_gets_refused_even_with_force() {
    let mut host = unmanaged();
    let twin = host
        .fabric
        .add_switch("twin", 0x0002_c903_0000_b000, 8, Speed::Edr);
    host.fabric.connect(twin.port(1), S1.port(7));
    host.run("--force -G 0x0002c9030000b000 5 disable")
        .gets_refused()
        .complains(&["0,1,3", "0,1,7"]);
}

#[test]
fn a_second_route_to_a_switch_serves() {
    for target in ["3 1", "-D 0,1,3 1", "-G 0x0002c9030000b000 1"] {
        for (operations, settings) in [
            ("disable", &["DISABLED"][..]),
            (
                "width 1x reset --wait",
                &["LINK_WIDTH_ENABLED", "RETRAINED"],
            ),
        ] {
            let mut host = managed();
            host.fabric.connect(S1.port(8), S2.port(8));
            host.fabric.sweep();
            let outcome = changes(
                &mut host,
                &format!("{target} {operations}"),
                S2.port(1),
                settings,
            );
            assert_eq!(outcome.sets()[0].arrival, Some(S2.port(8)));
        }
    }
}

#[test]
fn the_other_local_port_is_a_second_route() {
    for target in ["2 1", "-D 0,1 1"] {
        let outcome = changes(
            &mut managed(),
            &format!("{target} disable"),
            S1.port(1),
            &["DISABLED"],
        );
        assert_eq!(outcome.sets()[0].arrival, Some(S1.port(2)));
    }
}
