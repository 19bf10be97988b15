//! Choosing the local port, and finding the target from it.

use crate::support::pr847::{LOCAL, SWITCH_A, SWITCH_B};
use crate::support::*;

const ENABLED: &[&str] = &["DISABLED", "RETRAINED"];

#[test]
fn a_stranded_port_comes_back_by_any_name_with_or_without_a_manager() {
    for health in [Health::Running, Health::Frozen, Health::Dead] {
        for target in [
            "-G 0xf4521403007be0e1 1",
            "-C mlx4_0 -G 0xf4521403007be0e1 1",
            "-C mlx4_0 -P 1 -G 0xf4521403007be0e1 1",
            "-C mlx4_0 -P 2 -G 0xf4521403007be0e1 1",
            "-G 0xf4521403007be0e0 1",
            "38 1",
            "-P 1 38 1",
            "mlx4_0/1",
            "-D 0 1",
            "-C mlx4_0 -D 0 1",
            "-P 1 -D 0 1",
        ] {
            let mut host = pr847::stranded();
            host.fabric.set_managers(health);
            let outcome = changes(
                &mut host,
                &format!("{target} enable"),
                LOCAL.port(1),
                ENABLED,
            );
            let set = outcome.sets()[0];
            assert!(set.is_local() && set.from == LOCAL.port(1), "{outcome:?}");
            host.fabric.settle();
            assert!(host.fabric[LOCAL.port(1)].is_up());
        }
    }
}

#[test]
fn the_only_port_can_be_enabled_again() {
    let (mut host, ..) = chain(Speed::Edr);
    let port = NodeId(0).port(1);
    changes(&mut host, "-D 0 1 disable", port, &["DISABLED"]);
    changes(&mut host, "-D 0 1 enable", port, ENABLED);
}

#[test]
fn a_local_port_is_set_through_its_own_device() {
    for command in ["-D 0 2 disable", "-P 1 -D 0 2 disable", "5 2 disable"] {
        let mut host = managed();
        host.fabric[H1].quirks.rejects_other_port = true;
        changes(&mut host, command, H1.port(2), &["DISABLED"]);
    }
}

#[test]
fn the_first_hop_names_the_local_port() {
    changes(
        &mut pr847::healthy(),
        "-D 0,2 5 disable",
        SWITCH_B.port(5),
        &["DISABLED"],
    );
    changes(
        &mut pr847::healthy(),
        "-D 0,1 5 disable",
        SWITCH_A.port(5),
        &["DISABLED"],
    );
}

#[test]
fn an_unknown_guid_is_named() {
    managed()
        .run("-G 0x0002c903deadbeef 1 disable")
        .exits(1)
        .sends_sets(0)
        .complains(&["deadbeef"]);
}

#[test]
fn a_port_guid_with_another_ports_number_gets_refused() {
    for (guid, code) in [("0x0002c90300003002", 3), ("0x0002c90300001002", 2)] {
        for operation in ["query", "mtu 2"] {
            managed()
                .run(&format!("-G {guid} 1 {operation}"))
                .exits(code)
                .sends_sets(0)
                .complains(&["port 2"]);
        }
    }
}

#[test]
fn a_guid_whose_lid_has_passed_to_another_node_is_not_written_there() {
    let mut host = managed();
    host.fabric[H2].set_guid(0x9000);
    // The SA's records are from before the swap.
    host.fabric.before(Record::is_sa, |fabric| {
        fabric[H2].set_guid(0x0002_c903_0000_2000)
    });
    host.fabric
        .before(|mad| mad.lid == 6, |fabric| fabric[H2].set_guid(0x9000));
    host.run("-G 0x0002c90300002001 1 mtu 2")
        .exits(1)
        .sends_sets(0);
}

#[test]
fn sm_port_names_the_sa() {
    let mut host = managed();
    host.fabric[H1.port(1)].set(MASTER_SM_LID, 99);
    host.run("-P 1 -s 1 -G 0x0002c9030000b000 2")
        .exits(0)
        .that("an SA at LID 1", |outcome| {
            outcome
                .mads
                .iter()
                .any(|mad| mad.is_sa() && mad.fate == Fate::Answered(0))
        });
}

#[test]
fn a_lid_on_two_fabrics_gets_refused_even_with_force() {
    for force in ["", "--force"] {
        pr847::healthy()
            .run(&format!("{force} 2 5 disable"))
            .gets_refused()
            .complains(&[
                "0xf45214030000a000",
                "0xf45214030000b000",
                "-C mlx4_0 -P 1",
                "-C mlx4_0 -P 2",
            ]);
    }
    changes(
        &mut pr847::healthy(),
        "-C mlx4_0 -P 2 2 5 disable",
        SWITCH_B.port(5),
        &["DISABLED"],
    );
}

#[test]
fn a_query_takes_the_first_fabric_and_says_which() {
    pr847::healthy()
        .run("2 1")
        .exits(0)
        .prints(&["switch-a"])
        .mentions(&["mlx4_0/1"]);
}

#[test]
fn a_lid_on_one_fabric_goes_on_and_names_the_silent_port() {
    changes(
        &mut pr847::healthy(),
        "1 1 mtu 2",
        pr847::SM_B.port(1),
        &["NEIGHBOR_MTU"],
    )
    .mentions(&["mlx4_0/1"]);
    pr847::healthy().run("1 1").exits(0).prints(&["sm-b"]);
}

#[test]
fn a_stale_local_lid_counts_as_an_answer() {
    let mut host = pr847::stranded();
    host.fabric[SWITCH_B.port(0)].set(LID, 38);
    host.fabric.sweep();
    host.run("38 1 enable")
        .gets_refused()
        .complains(&["-P 1", "-P 2"]);
    changes(
        &mut host,
        "-C mlx4_0 -P 2 38 5 disable",
        SWITCH_B.port(5),
        &["DISABLED"],
    );
    changes(
        &mut host,
        "-C mlx4_0 -P 1 38 1 enable",
        LOCAL.port(1),
        ENABLED,
    );
}

#[test]
fn a_path_from_two_adapters_is_ambiguous_unless_both_lead_to_one_node() {
    let mut host = managed();
    let second = host.fabric.add_adapter("second", 0x5000, 1, Speed::Edr);
    host.fabric.connect(second.port(1), S1.port(8));
    host.attach("mlx5_1", second);
    changes(&mut host, "-D 0,1 5 disable", S1.port(5), &["DISABLED"]);
    host.run("-D 0 1 disable")
        .gets_refused()
        .complains(&["mlx5_0", "mlx5_1"]);
    host.fabric.move_cable(S1.port(8), S2.port(8));
    host.run("-D 0,1 6 disable")
        .gets_refused()
        .complains(&["-C mlx5_0", "-C mlx5_1"]);
    changes(
        &mut host,
        "-C mlx5_1 -D 0,1 6 disable",
        S2.port(6),
        &["DISABLED"],
    );
}

#[test]
fn one_guid_on_two_fabrics_gets_refused() {
    let mut host = pr847::healthy();
    host.fabric[SWITCH_B].set_guid(0xf452_1403_0000_a000);
    host.run("-G 0xf45214030000a000 5 disable").gets_refused();
}

#[test]
fn a_named_port_is_used_whatever_its_state() {
    pr847::stranded()
        .run("-C mlx4_0 -P 1 2 5 disable")
        .exits(1)
        .sends_sets(0)
        .that("nothing through the other port", |outcome| {
            outcome.mads.iter().all(|mad| mad.from == LOCAL.port(1))
        });
}

/// The usual host, with a device that sorts before its adapter.
fn behind(first: impl FnOnce(&mut Host)) -> Host {
    let mut host = Host::new(managed().fabric);
    first(&mut host);
    host.attach("mlx5_9", H1);
    host
}

/// Attaches a function that is cabled and Active.
fn function(host: &mut Host, smi: Smi, extra_capabilities: u32) {
    let node = host.fabric.add_adapter("function", 0x6000, 1, Speed::Edr);
    host.fabric.connect(node.port(1), S1.port(8));
    host.fabric.sweep();
    let port = &mut host.attach("mlx5_0", node).ports[0];
    (port.smi, port.extra_capabilities) = (smi, extra_capabilities);
}

#[test]
fn ports_that_cannot_send_smps_are_passed_over() {
    let kinds: [fn(&mut Host); 6] = [
        |host| _ = host.attach_roce("bnxt_re0", 0x6000),
        |host| _ = host.attach_omni_path("hfi1_0", 0x6000),
        |host| function(host, Smi::Absent, 0x400),
        |host| function(host, Smi::Absent, 0),
        |host| function(host, Smi::Refused, 0x400),
        |host| {
            function(host, Smi::Refused, 0);
            host.device("mlx5_0").is_virtual = true;
        },
    ];
    for kind in kinds {
        for target in ["3 2", "-D 0,1,3 2", "-G 0x0002c9030000b000 2"] {
            behind(kind).run(target).exits(0).prints(&["s2"]);
            changes(
                &mut behind(kind),
                &format!("{target} disable"),
                S2.port(2),
                &["DISABLED"],
            );
        }
        behind(kind).run("-D 0 1").exits(0).prints(&["h1"]);
        changes(
            &mut behind(kind),
            "-D 0 1 disable",
            H1.port(1),
            &["DISABLED"],
        );
    }
}

#[test]
fn the_capability_bit_alone_does_not_rule_a_port_out() {
    let mut host = Host::new(managed().fabric);
    function(&mut host, Smi::Works, 0x400);
    changes(&mut host, "3 2 disable", S2.port(2), &["DISABLED"]);
}

#[test]
fn the_link_layer_is_checked_port_by_port() {
    let mut host = managed();
    let port = &mut host.device("mlx5_0").ports[0];
    (port.ethernet, port.smi) = (true, Smi::Absent);
    changes(&mut host, "3 2 disable", S2.port(2), &["DISABLED"]);
    host.run("mlx5_0/1 disable")
        .exits(1)
        .sends_sets(0)
        .complains(&["InfiniBand"]);
}

#[test]
fn when_no_port_is_left_each_has_its_reason() {
    let mut host = Host::new(managed().fabric);
    host.attach_roce("rxe_enp161s0np0", 0x7000);
    host.attach_omni_path("hfi1_0", 0x8000);
    function(&mut host, Smi::Absent, 0);
    host.run("3 2").exits(1).complains(&[
        "rxe_enp161s0np0",
        "Ethernet",
        "hfi1_0",
        "Omni-Path",
        "mlx5_0",
    ]);
}

#[test]
fn a_separate_smi_device_is_paired_by_guid() {
    let mut fabric = Fabric::new();
    let switch = fabric.add_switch("quantum", 0x900, 8, Speed::Xdr);
    let adapters = [0x100, 0x200].map(|guid| fabric.add_adapter("cx8", guid, 4, Speed::Xdr));
    let manager = fabric.add_adapter("manager", 0x300, 1, Speed::Xdr);
    fabric.connect(adapters[0].port(1), switch.port(1));
    fabric.connect(adapters[1].port(1), switch.port(2));
    fabric.connect(manager.port(1), switch.port(3));
    fabric.start_manager(manager.port(1));
    let mut host = Host::new(fabric);
    host.attach_multi_plane("mlx5_0", "smi1", adapters[0]);
    host.attach_multi_plane("mlx5_1", "smi0", adapters[1]);

    host.run("list").exits(0).prints(&["mlx5_0", "smi1"]);
    changes(
        &mut host,
        "-C mlx5_1 -G 0x900 5 disable",
        switch.port(5),
        &["DISABLED"],
    )
    .mentions(&["smi0"]);
    let before = host.fabric.snapshot();
    host.run("mlx5_0/1 disable").exits(0).mentions(&["smi1/1"]);
    let planes = [1, 2, 3, 4].map(|plane| adapters[0].port(plane));
    assert_eq!(
        before.changes(&host.fabric),
        planes.map(|plane| (plane, "DISABLED"))
    );
    host.run("-G 0x101 1 enable").exits(0);
    assert!(
        planes
            .iter()
            .all(|&plane| host.fabric[plane].phys() != Phys::Disabled)
    );
}

#[test]
fn device_names_match_exactly() {
    let mut host = Host::new(Fabric::new());
    let long = "x".repeat(63);
    let names = [
        "mlx5_10",
        "mlx5_1",
        "mlx5_bond_0",
        "ibP16p3s0",
        "ibp16p3s0",
        &long,
    ];
    for (guid, name) in (0x100..).step_by(16).zip(names) {
        let node = host.fabric.add_adapter(name, guid, 1, Speed::Edr);
        host.attach(name, node);
    }
    for (node, name) in host.fabric.nodes().zip(names) {
        changes(
            &mut host,
            &format!("{name}/1 disable"),
            node.port(1),
            &["DISABLED"],
        );
        changes(
            &mut host,
            &format!("-C {name} -D 0 1 enable"),
            node.port(1),
            ENABLED,
        );
    }
    for command in ["mlx5/1 disable", "-C mlx5 -D 0 1 disable"] {
        host.run(command)
            .exits(1)
            .sends_nothing()
            .complains(&["mlx5"]);
    }
}

#[test]
fn umad_numbers_need_not_follow_the_devices() {
    let mut host = managed();
    let ports = &mut host.device("mlx5_0").ports;
    (ports[0].umad, ports[1].umad) = (70, 0);
    changes(&mut host, "mlx5_0/1 disable", H1.port(1), &["DISABLED"]);
    changes(&mut host, "mlx5_0/2 disable", H1.port(2), &["DISABLED"]);
}
