//! A guard judges what the port will do, with whatever earlier commands left pending.

use super::*;

/// The far ends of the two cables, each the only way into its node.
const WAYS_IN: [(&str, PortId); 4] = [
    ("-D 0,1,3 1", FAR_SWITCH.port(1)),
    ("3 1", FAR_SWITCH.port(1)),
    ("-D 0,1,2 1", ADAPTER.port(1)),
    ("4 1", ADAPTER.port(1)),
];

#[test]
fn a_pending_speed_is_not_put_into_effect_on_the_only_way_in() {
    for (target, port) in WAYS_IN {
        let mut host = with_weak_cable(port);
        host.run(&format!("{target} speed edr reset"))
            .gets_refused();
        let outcome = host.run(&format!("{target} speed edr")).exits(0);
        let own = [target, &format!("{:#018x} 1", host.fabric[port].guid)];
        own.iter().fold(outcome, |outcome, words| {
            outcome.omits(&format!("{words} reset"))
        });
        for operation in [
            "reset --wait",
            "reset",
            "down",
            "speed edr enable",
            "mtu 2 reset",
        ] {
            host.run(&format!("{target} {operation}")).gets_refused();
        }
        host.run(&format!("{target} reset --force")).sends_sets(1);
    }
}

#[test]
fn a_pending_lower_speed_or_width_counts_too() {
    for (target, _) in WAYS_IN {
        for operation in ["speed qdr", "width 1x"] {
            let mut host = scene();
            host.run(&format!("{target} {operation}")).exits(0);
            host.run(&format!("{target} reset")).gets_refused();
        }
    }
}

#[test]
fn pending_fdr10_counts_although_port_info_does_not_show_it() {
    let mut host = with_weak_cable(FAR_SWITCH.port(1));
    host.run("-D 0,1,3 1 fdr10 1").exits(0);
    host.run("-D 0,1,3 1 reset").gets_refused();
}

#[test]
fn what_is_pending_at_the_peer_counts() {
    let mut host = with_weak_cable(SWITCH.port(3));
    host.run("-D 0,1,3 1 reset --wait").exits(0);
    host.run("2 3 speed edr").exits(0);
    host.run("-D 0,1,3 1 reset").gets_refused();
}

#[test]
fn ends_with_nothing_in_common_are_not_retrained() {
    let mut host = scene();
    host.fabric[ADAPTER.port(1)].set(LINK_WIDTH_ENABLED, Width::X4.bit().into());
    host.run("2 2 width 1x --force").exits(0);
    host.run("2 2 reset").gets_refused().complains(&["common"]);
    host.run("2 2 mtu 2").exits(0);
}

#[test]
fn the_near_end_can_be_retrained_with_a_pending_speed() {
    let mut host = scene();
    let outcome = host.run("2 2 speed qdr").exits(0);
    host.run(suggestion(&outcome.stdout)).exits(0);
    assert_eq!(host.fabric[PORT].speed(), Speed::Qdr);
}

#[test]
fn asking_twice_changes_nothing() {
    for operation in ["speed qdr enable", "width 1x enable", "speed max enable"] {
        for has_trained in [false, true] {
            let mut host = scene();
            host.fabric.cap(ADAPTER.port(1), Speed::Fdr);
            host.fabric.settle();
            host.run(&format!("2 2 {operation}")).exits(0);
            if has_trained {
                host.fabric.settle();
            }
            host.run(&format!("2 2 {operation}")).exits(0).sends_sets(0);
        }
    }
}

#[test]
fn enable_puts_a_pending_speed_into_effect() {
    let mut host = scene();
    host.run("2 2 speed qdr").exits(0);
    changes(
        &mut host,
        "2 2 speed qdr enable --wait",
        PORT,
        &["RETRAINED"],
    );
    assert_eq!(host.fabric[PORT].speed(), Speed::Qdr);
}

#[test]
fn a_switch_too_busy_to_give_its_table_may_reply_by_the_port() {
    let mut host = scene();
    host.fabric
        .fail(usize::MAX, Fault::Refuse(wire::BUSY), |mad| {
            mad.attribute() == wire::FORWARDING_TABLE
        });
    host.run("2 2 disable").that("no Set by LID", |outcome| {
        outcome.sets().iter().all(|set| set.lid != 2)
    });
}

/// The path enters the far switch by its port 1, leaves it, and comes back by another port.
#[test]
fn a_loop_is_assumed_where_it_cannot_be_ruled_out() {
    let doubts: [fn(&mut Fabric); 2] = [
        |fabric| fabric.tamper(|_, reply| reply[wire::FIRST_RETURN_HOP..].fill(0)),
        |fabric| fabric.fail(usize::MAX, Fault::LoseReply, |mad| mad.hops() == [1, 3]),
    ];
    for doubt in doubts {
        let mut host = scene();
        host.fabric.connect(FAR_SWITCH.port(7), FAR_SWITCH.port(8));
        doubt(&mut host.fabric);
        host.run("-D 0,1,3,7 1 disable").gets_refused();
    }
}

#[test]
fn the_port_that_a_switchs_replies_leave_by_is_not_disabled_by_lid() {
    let mut host = scene();
    host.fabric.tamper(|request, reply| {
        if request.attribute() == wire::FORWARDING_TABLE {
            reply[wire::SMP_DATA..][..64].fill(PORT.number);
        }
    });
    host.run("2 2 disable").that("no Set by LID", |outcome| {
        outcome.sets().iter().all(|set| set.lid != 2)
    });
}

#[test]
fn another_plane_of_the_cable_is_no_second_route() {
    let mut fabric = Fabric::new();
    let local = fabric.add_multi_plane("local", 0x100, 4, Planes::Coupled);
    let switch = fabric.add_switch("switch", 0x200, 8, Speed::Xdr);
    for plane in 1..=4 {
        fabric.connect(local.port(plane), switch.port(plane));
    }
    let mut host = Host::new(fabric);
    host.attach_without_smi("mlx5_0", local);
    host.attach_smi("mlx5_0", "smi0");
    host.run("-D 0,1 1 disable")
        .gets_refused()
        .complains(&["--force"]);
}

#[test]
fn a_second_route_must_show_the_same_peer() {
    for is_twin in [false, true] {
        let mut host = scene();
        host.fabric.connect(SWITCH.port(5), FAR_SWITCH.port(2));
        host.fabric.tamper(move |request, reply| {
            if is_twin && request.hops() == [1, 5, 1] && request.attribute() == wire::NODE_INFO {
                wire::node_info::NODE_GUID.set(&mut reply[wire::SMP_DATA..], 0x900);
            }
        });
        host.run("-D 0,1,3 1 disable")
            .exits(if is_twin { 3 } else { 0 });
    }
}

#[test]
fn fdr10_that_is_no_longer_enabled_counts_though_the_peer_does_not_show_it() {
    let (mut host, switch_port, adapter_port) = chain(Speed::Fdr10);
    host.fabric[NodeId(0)].quirks.silent_vendor_attribute = true;
    host.run("-D 0,1 1 speed qdr").exits(0).omits(" 1 reset");
    host.run("-D 0,1 1 reset").gets_refused();

    // The same where the end that is to be reset is the one that does not show it.
    host.fabric[adapter_port.node]
        .quirks
        .silent_vendor_attribute = true;
    host.fabric[switch_port].enable_speeds(Speed::Qdr.and_below());
    host.run("-D 0,1,2 1 reset").gets_refused();
}

#[test]
fn a_path_that_loops_back_is_not_taken_for_a_second_route() {
    let (mut host, ..) = chain(Speed::Edr);
    let switch = NodeId(1);
    host.fabric.connect(switch.port(3), switch.port(4));
    host.fabric[switch.port(1)].enable_speeds(Speed::Qdr.and_below());
    host.fabric.retrain(switch.port(1));
    host.fabric.start_manager(switch.port(0));
    host.fabric.settle();
    let outcome = host.run("-D 0,1,3,1 1").exits(0).prints(&["Lift it"]);
    host.run(suggestion(&outcome.stdout)).exits(0);
    for command in ["-D 0,1,3 1 check", "-D 0,1,3 1 enable --wait"] {
        host.run(command).omits("reset");
    }
}

#[test]
fn fdr10_that_a_retrain_could_bring_counts_though_the_peer_does_not_show_it() {
    let (mut host, switch_port, adapter_port) = chain(Speed::Fdr10);
    host.fabric.cap(switch_port, Speed::Qdr);
    host.fabric.settle();
    host.fabric[switch_port].enable_speeds(Speed::Fdr10.and_below());
    assert_eq!(host.fabric[adapter_port].speed(), Speed::Qdr);
    host.fabric[switch_port.node].quirks.silent_vendor_attribute = true;
    host.run("-D 0,1,2 1 reset").gets_refused();
}
