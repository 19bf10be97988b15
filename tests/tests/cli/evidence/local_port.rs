//! A local port is ruled out only by evidence.

use ibps_tests::model::scenes::connectx8;

use super::*;

const SECOND_LOCAL: NodeId = NodeId(4);
const SECOND_SWITCH: NodeId = NodeId(5);

/// The scene, and `mlx5_1` on a fabric of its own, whose switch has LID 2 as well.
fn two_fabrics() -> Host {
    let mut host = scene();
    let fabric = &mut host.fabric;
    fabric.add_adapter("second-local", 0x500, 1, Speed::Edr);
    fabric.add_switch("second-switch", 0x600, 8, Speed::Edr);
    fabric.connect(SECOND_LOCAL.port(1), SECOND_SWITCH.port(1));
    fabric[SECOND_SWITCH.port(0)].set(LID, 2);
    fabric.start_manager(SECOND_SWITCH.port(0));
    host.attach("mlx5_1", SECOND_LOCAL);
    host
}

#[track_caller]
fn is_ambiguous(host: &mut Host, command: &str) {
    host.run(command)
        .gets_refused()
        .complains(&["-C mlx5_0", "-C mlx5_1"]);
}

#[test]
fn a_busy_switch_is_not_ruled_out() {
    for span_ms in [100, u64::MAX] {
        for command in ["2 2 disable", "-D 0,1 2 disable"] {
            let mut host = two_fabrics();
            host.fabric.busy_for(SWITCH, span_ms);
            is_ambiguous(&mut host, command);
        }
    }
}

#[test]
fn a_node_that_refuses_to_say_who_it_is_is_not_ruled_out() {
    let mut host = two_fabrics();
    host.fabric.fail(usize::MAX, Fault::Refuse(0x0c), |mad| {
        mad.arrival.is_some_and(|port| port.node == SWITCH)
    });
    is_ambiguous(&mut host, "2 2 disable");
}

#[test]
fn an_adapter_with_a_key_is_not_ruled_out() {
    let mut host = two_fabrics();
    host.fabric.protect(LOCAL.port(1), 0x5eed, 2);
    is_ambiguous(&mut host, "-D 0 1 disable");
    let port = SECOND_LOCAL.port(1);
    changes(&mut host, "-C mlx5_1 -D 0 1 disable", port, &["DISABLED"]);
    let command = "-C mlx5_0 -y 0x5eed -D 0 1 disable";
    changes(&mut host, command, LOCAL.port(1), &["DISABLED"]);
}

#[test]
fn silence_proves_nothing_through_a_port_that_does_not_answer_for_itself() {
    let mut host = two_fabrics();
    host.fabric.protect(LOCAL.port(1), 0x5eed, 2);
    host.fabric.protect(SWITCH.port(0), 0x5eed, 2);
    is_ambiguous(&mut host, "2 2 disable");
}

#[test]
fn a_port_that_cannot_be_opened_is_not_ruled_out() {
    for errno in [libc::EPERM, libc::EACCES, libc::ENOENT, libc::EMFILE] {
        let mut host = two_fabrics();
        host.device("mlx5_0").ports[0].open_error = Some(errno);
        is_ambiguous(&mut host, "2 2 disable");
        is_ambiguous(&mut host, "-D 0,1 2 disable");
    }
}

#[test]
fn a_port_is_ruled_out_by_its_link_its_kind_or_silence() {
    let reasons: [fn(&mut Host); 4] = [
        |host| host.fabric.pull(LOCAL.port(1)),
        |host| host.device("mlx5_0").ports[0].ethernet = true,
        |host| host.device("mlx5_0").ports[0].smi = Smi::Absent,
        |host| host.fabric[SWITCH].quirks.silent = true,
    ];
    for rule_out in reasons {
        let mut host = two_fabrics();
        rule_out(&mut host);
        changes(
            &mut host,
            "2 2 disable",
            SECOND_SWITCH.port(2),
            &["DISABLED"],
        );
    }
}

#[test]
fn a_node_whose_port_cannot_be_read_is_not_ruled_out() {
    let mut host = two_fabrics();
    host.fabric.fail(usize::MAX, Fault::LoseReply, |mad| {
        mad.subject == Some(PORT)
    });
    is_ambiguous(&mut host, "2 2 disable");
}

#[test]
fn twins_are_told_apart_by_their_lids() {
    let mut host = two_fabrics();
    host.fabric[SECOND_SWITCH].set_guid(0x200);
    host.fabric[SECOND_SWITCH].description = "switch".into();
    host.fabric.renumber(SECOND_SWITCH.port(0), 20);
    is_ambiguous(&mut host, "-D 0,1 4 disable");
}

#[test]
fn a_local_port_that_cannot_be_managed_still_holds_its_lid() {
    let mut host = two_fabrics();
    host.device("mlx5_0").ports[0].smi = Smi::Absent;
    host.fabric.renumber(LOCAL.port(1), 20);
    host.fabric.renumber(SECOND_SWITCH.port(0), 20);
    is_ambiguous(&mut host, "20 1 mtu 2");
}

#[test]
fn a_multi_plane_adapter_is_ruled_out_only_by_evidence_too() {
    let doubts: [fn(&mut Fabric); 2] = [
        |fabric| {
            for leaf in connectx8::LEAVES {
                fabric.busy_for(leaf, u64::MAX);
            }
        },
        |fabric| {
            for (plane, leaf) in (1..).zip(connectx8::LEAVES) {
                fabric.protect(connectx8::LOCAL.port(plane), 0x5eed, 2);
                fabric.protect(leaf.port(0), 0x5eed, 2);
            }
        },
    ];
    for doubt in doubts {
        let mut host = connectx8::with_smi(Planes::Independent);
        let fabric = &mut host.fabric;
        let local = fabric.add_adapter("second-local", 0x500, 1, Speed::Edr);
        let switch = fabric.add_switch("second-switch", 0x600, 8, Speed::Edr);
        fabric.connect(local.port(1), switch.port(1));
        fabric[switch.port(0)].set(LID, 21);
        fabric.start_manager(switch.port(0));
        doubt(fabric);
        host.attach("mlx5_1", local);
        host.run("21 2 disable")
            .gets_refused()
            .complains(&["ambiguous"]);
    }
}

#[test]
fn a_local_port_whose_route_spares_the_target_is_preferred() {
    let outcome = changes(&mut managed(), "2 1 disable", S1.port(1), &["DISABLED"]);
    let set = outcome.sets()[0];
    assert_eq!((set.from, set.lid), (H1.port(2), 2), "{outcome:?}");
}

#[test]
fn a_silent_switch_on_the_way_to_a_lid_rules_no_fabric_out() {
    let mut host = connectx8::with_smi(Planes::Independent);
    let fabric = &mut host.fabric;
    let adapter = fabric.add_adapter("other", 0x500, 1, Speed::Edr);
    let switch = fabric.add_switch("other-switch", 0x600, 8, Speed::Edr);
    fabric[switch.port(0)].set(LID, 33);
    fabric.connect(adapter.port(1), switch.port(1));
    fabric.start_manager(switch.port(0));
    fabric.protect(connectx8::LEAVES[2].port(0), 0x5eed, 2);
    fabric.settle();
    host.attach("mlx5_1", adapter);
    (host.run("33 5 disable").gets_refused()).complains(&["-C smi0 -P 3", "-C mlx5_1 -P 1"]);
    // Its own planes share their LIDs, so one of them that answers is enough.
    host.run("-C mlx5_0 32 5 disable").exits(0);
}
