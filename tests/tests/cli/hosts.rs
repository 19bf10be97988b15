//! What real drivers, firmware and subnet managers do: keys, virtual functions, time and load.

use crate::support::*;

fn with_a_key_for_each_port() -> Host {
    let mut host = managed();
    for (key, port) in (0x11..).zip([H1.port(1), H1.port(2), S1.port(0), S2.port(0), H2.port(1)]) {
        host.fabric.protect(port, key, 2);
    }
    host
}

#[test]
fn the_targets_key_is_enough_and_the_undo_works() {
    for target in ["3 2", "-D 0,1,3 2", "-G 0x0002c9030000b000 2"] {
        let mut host = with_a_key_for_each_port();
        host.run(&format!("-P 1 -y 0x14 {target}"))
            .exits(0)
            .prints(&["s2"]);
        let outcome = host.run(&format!("-P 1 -y 0x14 {target} mtu 2")).exits(0);
        assert_eq!(host.fabric[S2.port(2)].get(NEIGHBOR_MTU), 2);
        assert_eq!(host.fabric.key_violations(S2.port(0)), 0, "{outcome:?}");
    }
    let mut host = with_a_key_for_each_port();
    let outcome = host.run("-P 1 -y 0x14 3 2 disable").exits(0);
    host.typed.push_back("0x14".into());
    host.run(suggestion(&outcome.stdout)).exits(0);
    assert_ne!(host.fabric[S2.port(2)].phys(), Phys::Disabled);
}

#[test]
fn a_node_that_ignores_us_gets_one_node_info_and_its_retries() {
    let mut host = with_a_key_for_each_port();
    host.run("-P 1 -y 0x14 3 2").exits(0);
    assert!((1..=3).contains(&host.fabric.key_violations(H2.port(1))));

    let mut host = pr847::healthy();
    host.fabric.protect(pr847::SWITCH_B.port(0), 0x77, 2);
    host.run("2 5 disable").exits(0);
    assert_eq!(host.fabric.key_violations(pr847::SWITCH_B.port(0)), 3);
    host.run("-P 1 2 5 enable").exits(0);
    assert_eq!(host.fabric.key_violations(pr847::SWITCH_B.port(0)), 3);
}

#[test]
fn a_virtual_function_is_queried_and_waited_for_from_sysfs() {
    for smi in [Smi::Absent, Smi::Refused] {
        let mut host = managed();
        let function = host.attach_virtual_function("mlx5_1", 0x6000);
        function.ports[0].smi = smi;
        let port = function.ports[0].port;
        host.fabric.disable(port);
        host.run("mlx5_1/1 --wait=2").exits(4).mentions(&["sysfs"]);
        host.fabric.after(1500, move |fabric| {
            fabric.connect(port, S1.port(8));
            fabric.enable(port);
        });
        host.run("mlx5_1/1 --until active")
            .exits(0)
            .prints(&["Active", "4X", "sysfs", "peer"]);
        host.run("mlx5_1/1 disable")
            .exits(1)
            .complains(&["SMPs"])
            .omits("add-smi");
        changes(&mut host, "-D 0 1 mtu 2", H1.port(1), &["NEIGHBOR_MTU"]);
    }
}

#[test]
fn a_zero_guid_is_named() {
    let mut host = managed();
    host.attach_virtual_function("mlx5_1", 0);
    host.run("mlx5_1/1").exits(0).prints(&["GUID", "zero"]);
}

#[test]
fn a_user_with_no_privilege_and_a_host_with_no_ib_umad_can_query() {
    let mut host = managed();
    host.break_path("/dev/infiniband", libc::EACCES);
    host.run("mlx5_0/1")
        .exits(0)
        .prints(&["Active", "4X EDR", "root"]);
    host.umad_loaded = false;
    host.run("mlx5_0/1 --wait")
        .exits(0)
        .prints(&["Active", "modprobe ib_umad"]);
}

#[test]
fn a_generated_node_guid_is_no_stale_device_node() {
    let mut host = managed();
    let device = host.device("mlx5_0");
    (device.is_virtual, device.generated_guid) = (true, Some(0x0014_0500_1234_5678));
    changes(&mut host, "3 2 disable", S2.port(2), &["DISABLED"]);
    host.device("mlx5_0").is_virtual = false;
    host.run("3 2 enable").exits(1).complains(&["stale"]);
}

#[test]
fn another_network_namespace_is_named() {
    let mut host = managed();
    host.break_path("/dev/infiniband", libc::EPERM);
    host.run("mlx5_0/1 reset")
        .exits(1)
        .complains(&["namespace"]);
}

fn slow_cable(port: PortId, training_ms: u64) -> Host {
    let mut host = managed();
    host.fabric.set_cable(
        port,
        Cable {
            training_ms,
            ..Cable::default()
        },
    );
    host
}

#[test]
fn a_slow_link_has_two_minutes_before_a_rollback_unless_a_wait_is_typed() {
    slow_cable(S2.port(2), 110_000)
        .run("3 2 speed fdr reset --wait")
        .exits(0)
        .sends_sets(1);
    slow_cable(S2.port(2), 110_000)
        .run("3 2 speed fdr reset --wait=60")
        .exits(1)
        .mentions(&["rolled back"]);
}

#[test]
fn a_cut_route_has_a_minute_with_progress() {
    let mut host = slow_cable(S2.port(2), 50_000);
    host.terminal = true;
    host.run("-D 0,1,3,2 1 reset")
        .exits(0)
        .complains(&["Waiting"]);
}

#[test]
fn at_most_four_requests_are_at_one_node() {
    for command in [
        "3 2",
        "3 all",
        "3 5-8 disable",
        "3 2 speed qdr reset --wait",
        "discover --links",
    ] {
        let outcome = managed().run(&format!("-P 1 {command}")).exits(0);
        assert!(
            outcome.peak_at_one_node <= 4 && outcome.peak_in_flight <= 8,
            "{outcome:?}"
        );
    }
    assert!(managed().run("-P 1 -o 8 3 all").peak_at_one_node > 4);
}

#[test]
fn a_speed_that_the_manager_writes_back_is_described_exactly() {
    let mut host = managed();
    host.fabric.managers[0].reverts_speeds = true;
    host.run("3 2 speed fdr reset --wait")
        .exits(1)
        .complains(&["put back", "stays at 4X FDR until"]);
}

#[test]
fn an_sa_that_drops_node_records_costs_no_timeout_and_no_walk() {
    let mut host = managed();
    host.fabric.managers[0].drops_node_records = true;
    let outcome = host.run("-G 0x0002c90300002001 1").exits(0);
    assert!(
        outcome.elapsed_ms < 500 && outcome.mads.len() < 20,
        "{outcome:?}"
    );
}

#[test]
fn a_local_port_that_reads_disabled_may_have_no_cable() {
    pr847::stranded()
        .run("mlx4_0/1")
        .prints(&["no cable or module"]);
    demo::host().run("14 13").exits(0).omits("module");
}

#[test]
fn a_link_that_will_not_train_gets_a_lower_speed_suggested() {
    let mut host = managed();
    host.fabric.set_cable(
        S2.port(2),
        Cable {
            speeds: Speed::Fdr.and_below(),
            ..Cable::default()
        },
    );
    host.fabric.retrain(S2.port(2));
    host.fabric.settle();
    host.run("3 2").exits(0).prints(&["Polling", "cable"]);
    host.run("3 2 speed fdr reset --wait")
        .exits(0)
        .prints(&["4X FDR"]);

    host.fabric.stick_in_training(S1.port(1));
    host.run("mlx5_0/1")
        .exits(0)
        .prints(&["will not train", "speed FDR reset"]);
    let list = host.run("list").stdout;
    let columns: Vec<_> = list.lines().skip(1).map(|line| line.find("0x")).collect();
    assert!(
        list.contains("Training") && columns[0] == columns[1],
        "{list}"
    );
}

#[test]
fn the_placeholder_is_named_by_field_and_marked_afterwards() {
    let mut host = unmanaged();
    host.fabric[H1].quirks.lid_rule = LidRule::Insists;
    host.fabric[H1.port(1)].set(LID, 9);
    host.run("mlx5_0/1 mtu 2")
        .exits(0)
        .prints(&["0x1234 as its SM LID"]);
    host.run("mlx5_0/1").prints(&["9 (SM 4660 placeholder)"]);
}

#[test]
fn a_wait_includes_the_adapter_ib_umad_and_the_device_node() {
    for target in ["mlx4_0/1", "all", "-D 0 1"] {
        let mut host = pr847::stranded();
        let now = host.fabric.now_ms();
        host.umad_at_ms = now + 5000;
        let device = host.device("mlx4_0");
        (device.added_at_ms, device.node_at_ms) = (now + 3000, now + 7000);
        host.run(&format!("{target} enable")).exits(1);
        host.run(&format!("{target} enable --wait")).exits(0);
        assert!(host.fabric[pr847::LOCAL.port(1)].is_up());
    }
    let outcome = managed()
        .run("mlx5_7/1 enable --wait=3")
        .exits(1)
        .complains(&["mlx5_7"]);
    assert!((3000..3200).contains(&outcome.elapsed_ms), "{outcome:?}");
}
