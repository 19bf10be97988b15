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

#[test]
fn a_duplicate_that_the_sa_knows_is_refused() {
    let mut host = managed();
    let twin = host
        .fabric
        .add_adapter("h2", 0x0002_c903_0000_2000, 1, Speed::Edr);
    host.fabric.connect(twin.port(1), S1.port(7));
    host.fabric.sweep();
    host.run("-G 0x0002c90300002001 1 mtu 2").gets_refused();
}

#[test]
fn a_node_that_the_sa_has_not_seen_yet_is_found() {
    let mut host = managed();
    host.fabric.managers[0].sweep_ms = 60_000;
    let late = host.fabric.add_switch("late", 0xc000, 8, Speed::Edr);
    host.fabric.connect(late.port(1), S1.port(7));
    changes(
        &mut host,
        "-G 0xc000 5 disable",
        late.port(5),
        &["DISABLED"],
    );
}

#[test]
fn a_switch_whose_lid_is_dead_is_still_found_by_guid() {
    let mut host = managed();
    host.fabric.managers[0].sweep_ms = 60_000;
    host.fabric.move_cable(S1.port(3), S1.port(7));
    changes(
        &mut host,
        "-G 0x0002c9030000b000 5 disable",
        S2.port(5),
        &["DISABLED"],
    );
}

#[test]
fn a_silent_switch_could_hide_a_duplicate_and_the_user_is_told() {
    let mut host = unmanaged();
    host.fabric[S2].quirks.silent = true;
    host.run("-G 0x0002c9030000a000 5 disable")
        .mentions(&["incomplete"]);
}

#[test]
fn a_switch_is_not_changed_by_name_while_a_namesake_could_be_hidden() {
    let mut host = unmanaged();
    host.fabric[S2].quirks.silent = true;
    host.fabric[S1].description = b"leaf".to_vec();
    let outcome = host.run("-N leaf 5 disable");
    assert!(outcome.sets().is_empty());
    outcome
        .exits(3)
        .mentions(&["incomplete", "-G", "0x0002c9030000a000"]);
}

#[test]
fn a_second_route_does_not_lead_to_a_twin() {
    let mut host = unmanaged();
    let twin = host
        .fabric
        .add_switch("s2", 0x0002_c903_0000_b000, 8, Speed::Edr);
    host.fabric.connect(twin.port(8), S1.port(7));
    host.run("-D 0,1,3 1 disable").gets_refused();
    host.fabric.connect(twin.port(1), S1.port(8));
    host.run("-D 0,1,3 1 disable").gets_refused();
}

#[test]
fn a_second_route_does_not_lead_to_a_twin_on_another_fabric() {
    let mut host = pr847::healthy();
    host.fabric[SWITCH_B].set_guid(0xf452_1403_0000_a000);
    host.fabric[SWITCH_B].description = "switch-a".into();
    host.fabric.move_cable(SWITCH_B.port(1), SWITCH_B.port(7));
    host.run("-D 0,1 1 disable").gets_refused();
}

#[test]
fn the_suggested_enable_works_after_a_second_route() {
    for target in ["3 1", "-D 0,1,3 1", "-G 0x0002c9030000b000 1"] {
        let mut host = managed();
        host.fabric.connect(S1.port(8), S2.port(8));
        host.fabric.set_managers(Health::Dead);
        let outcome = host.run(&format!("{target} disable")).exits(0);
        changes(
            &mut host,
            suggestion(&outcome.stdout),
            S2.port(1),
            &["DISABLED", "RETRAINED"],
        );
    }
}
