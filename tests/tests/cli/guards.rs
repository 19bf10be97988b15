//! Changes that are refused before any Set.

use crate::support::*;

/// s2's only link to the host, and h2's.
const ONLY_WAYS_IN: [(&str, PortId); 6] = [
    ("3 1", S2.port(1)),
    ("-D 0,1,3 1", S2.port(1)),
    ("-G 0x0002c9030000b000 1", S2.port(1)),
    ("6 1", H2.port(1)),
    ("-D 0,1,3,2 1", H2.port(1)),
    ("-G 0x0002c90300002001 1", H2.port(1)),
];

#[test]
fn the_only_way_into_a_node_is_not_disabled() {
    for (target, _) in ONLY_WAYS_IN {
        for operation in ["disable", "off"] {
            managed()
                .run(&format!("{target} {operation}"))
                .gets_refused()
                .complains(&["--force"]);
        }
    }
    managed().run("6 0 disable").gets_refused();
    managed().run("3 0 disable").gets_refused();
}

#[test]
fn forced_with_no_reply_it_is_sent_once_and_the_outcome_is_unknown() {
    for (target, port) in ONLY_WAYS_IN {
        let mut host = managed();
        host.run(&format!("{target} disable --force"))
            .exits(4)
            .sends_sets(1)
            .mentions(&["unknown"]);
        assert_eq!(host.fabric[port].phys(), Phys::Disabled);
    }
}

#[test]
fn forced_with_a_good_reply_it_is_done() {
    for (target, port) in ONLY_WAYS_IN {
        let mut host = managed();
        host.fabric[port.node].quirks.replies_before_link_drops = true;
        host.fabric[port.node].quirks.stale_set_reply = true;
        changes(
            &mut host,
            &format!("{target} disable --force"),
            port,
            &["DISABLED"],
        )
        .sends_sets(1);
    }
}

#[test]
fn a_route_that_returns_through_the_port_is_no_second_route() {
    let mut host = managed();
    host.fabric.connect(S2.port(7), S2.port(8));
    host.run("-D 0,1,3 1 disable").gets_refused();
    host.run("-D 0,1,3,7 1 disable").gets_refused();
}

#[test]
fn a_remote_adapters_second_port_is_no_way_back_to_its_first() {
    managed().run("7 1 disable").gets_refused();
}

#[test]
fn the_way_in_is_not_retrained_at_a_new_rate() {
    for (target, port) in ONLY_WAYS_IN {
        for operations in [
            "speed fdr reset",
            "width 1x reset --wait",
            "width 1 enable",
            "speed 1 down",
        ] {
            managed()
                .run(&format!("{target} {operations}"))
                .gets_refused()
                .complains(&["--force"]);
        }
        let mut host = managed();
        host.run(&format!("{target} width 1x reset --wait --force"))
            .exits(0)
            .sends_sets(1);
        assert_eq!(host.fabric[port].width(), Some(Width::X1));
    }
}

#[test]
fn the_way_in_can_be_reset_as_it_is() {
    for (target, port) in ONLY_WAYS_IN {
        changes(
            &mut managed(),
            &format!("{target} reset --wait"),
            port,
            &["RETRAINED"],
        )
        .sends_sets(1);
    }
}

#[test]
fn unsupported_values_are_refused_unless_forced() {
    for operation in [
        "speed hdr",
        "espeed 4",
        "espeed2 1",
        "width 2x",
        "width 8",
        "vls 5",
    ] {
        managed()
            .run(&format!("3 2 {operation}"))
            .gets_refused()
            .complains(&["support"]);
    }
    managed().run("3 2 width 8 --force").exits(1).sends_sets(1);
}

#[test]
fn a_switch_takes_its_lids_in_port_0_alone() {
    for operation in ["lid 40", "smlid 40", "lmc 1"] {
        managed()
            .run(&format!("3 2 {operation}"))
            .gets_refused()
            .complains(&["port 0"]);
        managed()
            .run(&format!("3 2 {operation} --force"))
            .sends_sets(1);
    }
    changes(&mut managed(), "-D 0,1,3 0 lid 40", S2.port(0), &["LID"]);
}

#[test]
fn nothing_in_common_with_the_peer_gets_refused_unless_forced() {
    for operation in ["width 1x", "speed sdr"] {
        let mut host = managed();
        host.fabric[H2.port(1)].set(LINK_WIDTH_ENABLED, Width::X4.bit().into());
        host.fabric[H2.port(1)].enable_speeds(!Speed::Sdr.bit());
        host.run(&format!("3 2 {operation}"))
            .gets_refused()
            .complains(&["common"]);
        host.run(&format!("3 2 {operation} --force")).exits(0);
    }
}

#[test]
fn a_refusal_names_what_to_change_instead() {
    managed()
        .run("-D 0,1,3,2 1 disable")
        .exits(3)
        .complains(&["-D 0,1,3 2"]);
    managed()
        .run("3 0 disable")
        .exits(3)
        .complains(&["every request to the switch"]);
}
