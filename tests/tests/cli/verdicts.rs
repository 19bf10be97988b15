//! A verdict covers all that was asked about, and a healthy host gets no alarm: on the recorded hosts.

use ibps_tests::model::scenes::recorded::{self, *};

use crate::support::*;

fn unprivileged(mut host: Host) -> Host {
    host.is_root = false;
    host
}

/// A named adapter's first port, and the words that address it by GUID.
fn remote(host: &Host, name: &str) -> (PortId, String) {
    let node = host.fabric.named(name);
    (node.port(1), format!("-G {:#x} 1", host.fabric[node].guid))
}

fn peer_of(host: &Host, port: PortId) -> PortId {
    host.fabric[port].peer().unwrap()
}

#[test]
fn every_healthy_host_passes_with_and_without_privilege() {
    for (name, scene) in recorded::HEALTHY {
        for is_root in [true, false] {
            let mut host = scene();
            host.is_root = is_root;
            let count = host.rails().len();
            host.run("check")
                .exits(0)
                .prints(&[&format!("{count} of {count} ports pass")]);
            for command in [
                "check --interval 1",
                "check --wait",
                "all --until active",
                "all enable --until active",
                "all enable",
            ] {
                let outcome = host.run(command);
                assert!(
                    outcome.code == 0 && outcome.sets().is_empty(),
                    "{name}, {command}: {outcome:?}"
                );
            }
        }
    }
}

#[test]
fn idle_virtual_functions_and_planes_read_from_sysfs_are_no_alarm() {
    let mut host = hypervisor();
    host.attach_virtual_function("mlx5_42", 0);
    host.run("check").exits(0);
    unprivileged(gb300())
        .run("smi0 check")
        .exits(0)
        .prints(&["4 of 4"]);
}

#[test]
fn without_privilege_a_rail_at_half_rate_is_exit_4_and_names_the_options() {
    for (scene, speed, rate) in [
        (b200 as fn() -> Host, Speed::Hdr, 200),
        (guest, Speed::Edr, 100),
        (gb300, Speed::Ndr, 700),
    ] {
        let mut host = unprivileged(scene());
        host.fabric.cap(host.rails()[0].planes[0], speed);
        host.fabric.settle();
        host.run("check").exits(4).prints(&["--rate", "--baseline"]);
        host.run(&format!("check --rate {rate}")).exits(0);
        host.run(&format!("check --rate {}", rate + 1)).exits(6);
    }
}

#[test]
fn the_top_rate_of_a_recent_virtual_function_goes_by_its_firmware() {
    let mut host = unprivileged(bluefield());
    let device = "/sys/class/infiniband/mlx5_0";
    host.write_file(&format!("{device}/hca_type"), "MT4126\n");
    for (firmware, code) in [("28.47.2526\n", 0), ("40.47.3576\n", 4)] {
        host.write_file(&format!("{device}/fw_ver"), firmware);
        host.run("check").exits(code);
    }
    host.write_file(&format!("{device}/hca_type"), "MT9999\n");
    host.run("check").exits(4).prints(&["unknown chip"]);
}

#[test]
fn one_plane_that_is_down_fails_its_rail_with_or_without_privilege() {
    for mut host in [gb300(), unprivileged(gb300())] {
        host.fabric.pull(host.rails()[1].planes[2]);
        host.run("check")
            .exits(6)
            .prints(&["mlx5_1/1: Polling"])
            .mentions(&["smi1/3 Down"]);
        host.run("all --until active --wait=2").exits(4);
        host.run("check --at-least 3").exits(0);
    }
}

#[test]
fn a_remote_multi_plane_port_is_one_cable() {
    for scene in [gb300, gb300_with_ring] {
        let mut host = scene();
        host.run("-N gpu02 check --rate 800")
            .exits(0)
            .prints(&["1 of 1"]);
        host.run("-N gpu02 check --at-least 2").exits(6);
        host.run("-N gpu02 peer check --rate 800").exits(0);
        host.run("mlx5_0 peer check --rate 800").exits(0);

        let adapter = host.fabric.named("gpu02 mlx5_0");
        host.fabric.cap(adapter.port(2), Speed::Ndr);
        host.fabric.settle();
        host.run("-N gpu02 check --rate 800")
            .exits(6)
            .prints(&["700"]);

        host.fabric.pull(adapter.port(2));
        host.run("-N gpu02 check")
            .exits(6)
            .prints(&["port 2: Polling"]);
        host.run("-N gpu02 check --at-least 1").exits(6);
        host.run("-N gpu02 --until active --wait=2").exits(4);
    }
}

#[test]
fn a_silent_lid_is_not_explained_by_every_virtual_function() {
    let outcome = hypervisor().run("99 1").exits(1);
    assert!(outcome.stderr.contains("more ports cannot send SMPs"));
    assert!(outcome.stderr.lines().count() < 8, "{outcome:?}");
}

#[test]
fn what_is_in_doubt_is_exit_4_unless_something_else_failed() {
    let mut host = unprivileged(b200());
    let rails = host.rails();
    host.fabric.cap(rails[0].planes[0], Speed::Hdr);
    host.fabric.settle();
    for (options, code) in [
        ("", 4),
        ("--at-least 7", 0),
        ("--at-least 8", 4),
        ("--at-least 9", 6),
    ] {
        host.run(&format!("check {options}")).exits(code);
    }
    host.fabric.pull(rails[1].planes[0]);
    host.run("check").exits(6);
}

#[test]
fn a_card_with_no_device_is_a_rail_that_has_failed() {
    let mut host = b200();
    host.devices[6].pci.driver = Driver::CoreOnly;
    host.run("check")
        .exits(6)
        .complains(&["1 of 8", "0000:16:00.0", "modprobe mlx5_ib"]);
    host.run("check --at-least 7")
        .exits(0)
        .mentions(&["0000:16:00.0"]);
    host.run("all --until active --wait=3").exits(4);
    host.run("all enable").exits(1).complains(&["0000:16:00.0"]);
    host.run("all").exits(0).prints(&["0000:16:00.0"]);
    for device in &mut host.devices[4..] {
        device.pci.driver = Driver::Unbound;
    }
    host.run("check")
        .exits(6)
        .complains(&["no driver has the card"]);
}

#[test]
fn a_wait_for_all_waits_for_a_card_whose_driver_is_slow() {
    for command in [
        "all --until active",
        "all enable --until active",
        "check --wait",
    ] {
        let mut host = b200();
        host.devices[11].added_at_ms = host.fabric.now_ms() + 8000;
        host.run(command)
            .exits(0)
            .that("a wait", |outcome| outcome.elapsed_ms >= 8000);
    }
}

#[test]
fn a_pcie_link_below_what_card_and_slot_support_fails_its_rail() {
    for device in ["mlx5_4", "mlx5_0"] {
        let mut host = socket_direct();
        host.device(device).pci.link.lanes = 8;
        for command in ["check", "check --rate 100", "mlx5_4 check"] {
            host.run(command)
                .exits(6)
                .prints(&["mlx5_4/1", "Gen3 x8", "Gen3 x16"]);
        }
        host.device(device).pci.slot = None;
        host.run("check").exits(0);
    }
    let mut host = unprivileged(gb300());
    host.devices[0].pci.link = Pcie::x16(5);
    host.run("check").exits(6).prints(&["Gen5 x16", "Gen6 x16"]);
    host.write_file("/sys/class/infiniband/mlx5_0/device/../vendor", "0x1b36\n");
    host.run("check").exits(0);
}

#[test]
fn a_check_can_wait_for_its_ports_to_pass() {
    for mut host in [b200(), unprivileged(b200())] {
        let port = host.rails()[3].planes[0];
        host.fabric.disable(port);
        let outcome = host.run("check --wait=3").exits(6);
        assert!((3000..4000).contains(&outcome.elapsed_ms), "{outcome:?}");
        host.fabric.after(2000, move |fabric| fabric.enable(port));
        host.run("check --wait --interval 1")
            .exits(0)
            .sends_sets(0)
            .prints(&["8 of 8"]);
    }
    let mut host = tenant();
    let (port, _) = remote(&host, "gpu02 mlx5_0");
    host.fabric.retrain(port);
    host.run("-N gpu02 check --wait").exits(0);
    host.run("check --until active").exits(2);
}

#[test]
fn a_hung_adapter_or_a_port_in_training_keeps_a_named_host_from_passing() {
    let mut host = b200();
    let (port, _) = remote(&host, "gpu02 mlx5_1");
    host.run("-N gpu02 check").exits(0).prints(&["2 of 2"]);
    host.fabric[port.node].quirks.silent = true;
    host.run("-N gpu02 check").exits(4).omits("ports pass");
    host.fabric[port.node].quirks.silent = false;
    host.fabric.stick_in_training(port);
    host.run("-N gpu02 check")
        .exits(4)
        .complains(&["in Training"]);

    let mut host = managed();
    host.fabric.stick_in_training(H3.port(2));
    host.run("-N h3 check")
        .exits(6)
        .prints(&["h3 port 2: Training"]);
}

#[test]
fn a_fence_is_incomplete_if_a_local_fabric_could_not_be_walked() {
    let mut host = socket_direct();
    host.device("mlx5_2").ports[0].smi = Smi::Absent;
    for command in ["-N gpu02 check", "-N gpu02 peer disable"] {
        host.run(command)
            .exits(4)
            .complains(&["the fabric on mlx5_2/1"]);
    }
    socket_direct()
        .run("-N gpu02 peer disable")
        .exits(0)
        .sends_sets(2);
}

#[test]
fn a_hosts_name_does_not_mean_its_nvlink_functions() {
    let mut host = b200();
    host.run("-N gpu01 check").exits(0).prints(&["8 of 8"]);
    host.run("-D 0,1 2").exits(0).omits("nvswitch");
}

#[test]
fn errors_at_the_switchs_end_fail_a_remote_adapter_by_any_address() {
    let mut host = tenant();
    let (port, by_guid) = remote(&host, "gpu02 mlx5_0");
    host.fabric.spoil_cable(peer_of(&host, port), Speed::Edr);
    for address in [by_guid, format!("{} 1", host.fabric.lid(port))] {
        let outcome = host
            .run(&format!("{address} check --interval 1"))
            .exits(6)
            .prints(&["The peer's"]);
        host.run(suggestion(&outcome.stdout))
            .exits(0)
            .prints(&["leaf1", "The cable"]);
    }
}

#[test]
fn an_adapters_other_port_has_its_peer_found_by_the_walk() {
    let mut host = managed();
    host.fabric.cap(S2.port(4), Speed::Fdr);
    host.fabric.settle();
    host.run("7 2 check")
        .exits(6)
        .prints(&["capped at the far end"]);
}

#[test]
fn a_guard_knows_the_peer_of_an_adapter_that_is_addressed_by_lid() {
    let mut host = managed();
    host.fabric[S2.port(2)].support_widths(Width::X4.bit());
    host.run("6 1 width 1x")
        .gets_refused()
        .complains(&["no width in common"]);
}

#[test]
fn a_count_that_fell_was_cleared_and_what_it_shows_is_the_rise() {
    let mut host = b200();
    let port = host.rails()[0].planes[0];
    host.fabric.set_count(port, Counter::SymbolErrors, 500);
    host.fabric.after(1000, move |fabric| {
        fabric.set_count(port, Counter::SymbolErrors, 40)
    });
    host.run("check --interval 2")
        .exits(6)
        .prints(&["rose by 40"]);
}

#[test]
fn a_peer_that_may_be_asked_and_does_not_answer_is_exit_4() {
    let mut host = tenant();
    let leaf = host.fabric.named("leaf1");
    host.fabric[leaf].performance.silent = true;
    host.run("check --interval 1")
        .exits(4)
        .prints(&["The peer's error counts are unknown"]);
    host.fabric[leaf].quirks.silent = true;
    host.run("check --interval 1")
        .exits(4)
        .prints(&["peer could not be read"]);
}

#[test]
fn where_the_peer_may_not_be_asked_the_pass_is_for_this_end() {
    gb300()
        .run("check --interval 1")
        .exits(0)
        .prints(&["this end's", "limited member"]);
    guest()
        .run("check --interval 1")
        .exits(0)
        .prints(&["this end's", "no SMPs"]);
}

#[test]
fn a_port_that_is_down_at_the_end_of_the_interval_fails_remote_or_local() {
    for target in ["-N gpu02", "-N gpu02 peer", "mlx5_0"] {
        let mut host = tenant();
        let ports = [remote(&host, "gpu02 mlx5_0").0, host.rails()[0].planes[0]];
        let port = ports[usize::from(target == "mlx5_0")];
        // No count tells of it.
        host.fabric.after(1500, move |fabric| {
            fabric.pull(port);
            fabric.forget_counts();
        });
        host.run(&format!("{target} check --interval 2"))
            .exits(6)
            .prints(&["fell"]);
    }
}

#[test]
fn an_interrupted_interval_reports_what_rose_so_far() {
    let mut host = tenant();
    host.interrupt_after(3500);
    host.run("check --interval 60")
        .exits(4)
        .complains(&["interrupted after 3 s"]);
    host.fabric
        .spoil_cable(host.rails()[0].planes[0], Speed::Edr);
    host.interrupt_after(3500);
    host.run("mlx5_0/1 counters --interval 60")
        .exits(4)
        .prints(&["SymbolErrorCounter +1"]);
}

#[test]
fn a_containers_copy_of_a_device_has_unknown_counts() {
    let mut host = guest();
    host.devices[0].ports[0].has_counters = false;
    host.run("check --interval 1")
        .exits(4)
        .prints(&["unknown", "container"]);
}

#[test]
fn a_multi_plane_ports_counts_are_asked_for_once_and_blame_no_one_plane() {
    let mut host = scenes::connectx8::with_smi(Planes::Independent);
    host.fabric
        .set_count(scenes::connectx8::LOCAL.port(3), Counter::SymbolErrors, 7);
    let outcome = host
        .run("mlx5_0/1 counters")
        .exits(0)
        .prints(&["what mlx5_0/1 receives"])
        .omits("what smi0");
    let is_own = |mad: &&Record| {
        mad.is_performance() && mad.attribute() == wire::CLASS_PORT_INFO && mad.lid == 11
    };
    assert_eq!(outcome.mads.iter().filter(is_own).count(), 1);
    host.run("smi0/2 counters")
        .exits(0)
        .prints(&["whole port's"]);
    host.run("-N node02 check --interval 1").exits(0);
}

#[test]
fn a_plain_adapter_follows_the_tables_where_smps_by_lid_vanish() {
    let mut host = b200();
    for rail in host.rails() {
        host.fabric[rail.planes[0].node].quirks.no_smps_by_lid = true;
    }
    let (port, _) = remote(&host, "gpu02 mlx5_0");
    host.fabric.set_count(port, Counter::SymbolErrors, 7);
    let address = format!("-C mlx5_4 {} 1", host.fabric.lid(port));
    host.run(&address)
        .exits(0)
        .prints(&["gpu02"])
        .omits("M_Key");
    host.run(&format!("{address} counters"))
        .exits(0)
        .prints(&["SymbolErrorCounter 7 0"]);
}

#[test]
fn a_change_at_one_planes_switch_port_says_that_the_cable_has_others() {
    let mut host = gb300();
    host.run("-N leaf-p2 6 disable")
        .exits(0)
        .prints(&["gpu02", "other planes"]);
    gb300()
        .run("-N gpu02 peer disable")
        .exits(0)
        .sends_sets(4)
        .omits("other planes");
}

#[test]
fn port_0_of_an_unmanaged_quantum_2_is_not_in_training() {
    let mut host = b200();
    host.run("-N leaf1 0")
        .exits(0)
        .prints(&["management port"])
        .omits("train");
    host.run("-N leaf1 0 check --interval 1")
        .omits("train")
        .omits("fell");
    host.run("-N leaf1 0 check").exits(0);
}

#[test]
fn a_gap_in_a_speed_mask_is_shown() {
    let mut host = b200();
    host.run("mlx5_4/1 speed qdr")
        .gets_refused()
        .complains(&["SDR FDR EDR HDR NDR"])
        .omits("up to NDR");
    host.run("mlx5_4/1 speed edr reset --wait").exits(0);
}

#[test]
fn a_link_below_what_is_enabled_may_have_a_cable_that_allows_no_more() {
    storage()
        .run("check")
        .exits(6)
        .prints(&["cable may allow no more", "interrupts traffic"]);
}

#[test]
fn enable_succeeds_from_sysfs_only_where_it_already_holds() {
    let mut host = guest();
    host.run("mlx5_0/1 enable")
        .exits(0)
        .prints(&["Nothing to change", "sysfs"]);
    host.run("mlx5_0/1 speed edr enable").exits(1);
    let port = host.rails()[0].planes[0];
    host.fabric.retrain(port);
    host.run("mlx5_0/1 enable").exits(1);
    host.run("mlx5_0/1 enable --until active")
        .exits(0)
        .prints(&["Active"]);
    host.fabric.disable(port);
    host.run("mlx5_0/1 enable --wait").exits(1);
    bluefield_without_manager()
        .run("all enable --until active --wait=2")
        .exits(4);

    host.attach_virtual_function("mlx5_1", 0);
    host.run("mlx5_1/1 enable")
        .exits(1)
        .complains(&["GUID", "zero"]);
}

#[test]
fn a_rail_that_sends_no_smps_counts_beside_those_that_are_enabled() {
    let mut host = socket_direct();
    host.device("mlx5_2").ports[0].smi = Smi::Absent;
    let rails = host.rails();
    host.fabric.disable(rails[1].planes[0]);
    host.fabric.stick_in_training(rails[2].planes[0]);
    let outcome = host
        .run("all enable --until active --at-least 2")
        .exits(0)
        .sends_sets(1);
    assert!(outcome.elapsed_ms < 10_000, "{outcome:?}");
}

#[test]
fn a_port_that_requires_a_grh_is_told_so() {
    for mut host in [tenant(), guest()] {
        host.devices[0].ports[0].requires_grh = true;
        host.run("mlx5_0/1 reset").exits(1).complains(&["GRH"]);
        host.run("2 1").exits(1).complains(&["GRH"]);
    }
}

#[test]
fn a_fence_counts_the_planes_of_a_port_as_one_cable() {
    gb300()
        .run("-N gpu02 peer disable")
        .exits(0)
        .sends_sets(4)
        .prints(&["Cut 1 cable."]);
}
