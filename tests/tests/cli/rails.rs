//! Which local ports are rails, on the recorded hosts.

use ibps_tests::model::scenes::recorded::{self, *};

use crate::support::*;

/// The ports that `list` calls rails.
fn listed_rails(host: &mut Host) -> Vec<String> {
    let document: serde_json::Value =
        serde_json::from_str(&host.run("list --json").stdout).unwrap();
    let ports = document["ports"].as_array().unwrap().iter();
    let rails = ports.filter(|port| port["rail"] == true);
    rails
        .map(|port| port["device"].as_str().unwrap().into())
        .collect()
}

fn with_unknown_nvlink_board() -> Host {
    let mut host = b200();
    for device in &mut host.devices[..4] {
        device.board_id = "NVD0000000999".into();
    }
    host
}

#[test]
fn list_knows_the_rails_of_every_host_with_or_without_privilege_and_reads_no_vpd() {
    for (name, scene) in recorded::HEALTHY.iter().chain(recorded::FLAWED) {
        for (is_root, umad_loaded) in [(true, true), (false, true), (true, false)] {
            let mut host = scene();
            (host.is_root, host.umad_loaded) = (is_root, umad_loaded);
            let rails: Vec<_> = host.rails().into_iter().map(|rail| rail.device).collect();
            assert_eq!(listed_rails(&mut host), rails, "{name}");
            let paths = host.run("list").exits(0).paths;
            assert!(!paths.iter().any(|path| path.ends_with("vpd")), "{name}");
        }
    }
}

#[test]
fn list_says_why_a_port_is_no_rail() {
    b300().run("list").prints(&["no rail: it manages NVLink"]);
    hypervisor()
        .run("list")
        .prints(&["mlx5_41/1", "no rail: a virtual function"]);
    socket_direct()
        .run("list")
        .prints(&["the same rail as mlx5_4/1", "the same rail as mlx5_5/1"]);
}

#[test]
fn an_unknown_nvlink_board_is_known_by_the_mark_on_some_of_its_functions() {
    let mut host = with_unknown_nvlink_board();
    assert_eq!(listed_rails(&mut host).len(), 8);
    host.is_root = false;
    assert_eq!(listed_rails(&mut host).len(), 8);
    host.run("list").prints(&["only root can tell"]);
    host.is_root = true;
    host.devices
        .iter_mut()
        .for_each(|device| device.pci.has_nvlink_mark = false);
    assert_eq!(listed_rails(&mut host).len(), 12);
}

#[test]
fn a_twin_is_known_by_has_smi_if_its_mask_does_not_say() {
    let mut host = socket_direct();
    let port = "/sys/class/infiniband/mlx5_0/ports/1";
    host.write_file(&format!("{port}/cap_mask"), "0x2651e848\n");
    host.write_file(&format!("{port}/has_smi"), "0\n");
    assert_eq!(listed_rails(&mut host), ["mlx5_2", "mlx5_4", "mlx5_5"]);
}

#[test]
fn a_cards_second_port_is_no_twin_though_it_has_no_smi() {
    let mut host = hypervisor();
    host.device("mlx5_1").ports[0].extra_capabilities = 1 << 10;
    assert_eq!(listed_rails(&mut host), ["mlx5_0", "mlx5_1"]);
}

#[test]
fn all_spares_the_nvlink_subnet_whose_ports_can_still_be_named() {
    let mut host = b200();
    let outcome = host.run("all disable").exits(0).sends_sets(8);
    let rails: Vec<_> = host.rails().iter().map(|rail| rail.planes[0]).collect();
    assert!(
        outcome
            .sets()
            .iter()
            .all(|set| rails.contains(&set.subject.unwrap()))
    );
    host.run("mlx5_1/1").exits(0).prints(&["nvswitch"]);
}

#[test]
fn nothing_else_stands_in_for_a_dead_rail() {
    for (scene, dead) in [
        (b200 as fn() -> Host, 4),
        (hypervisor, 1),
        (socket_direct, 1),
    ] {
        let mut host = scene();
        let rails = host.rails();
        let enough = format!("--at-least {}", rails.len());
        host.run(&format!("check {enough}")).exits(0);
        for rail in &rails[..dead] {
            host.fabric.pull(rail.planes[0]);
        }
        host.run(&format!("check {enough}")).exits(6);
        host.run(&format!("all --until active --wait=3 {enough}"))
            .exits(4);
    }
}

#[test]
fn enabling_all_succeeds_on_a_healthy_host() {
    for scene in [b300, socket_direct, hypervisor, gb300] {
        scene()
            .run("all enable --until active")
            .exits(0)
            .sends_sets(0);
    }
}

#[test]
fn only_a_multi_plane_adapter_is_told_of_add_smi() {
    for (scene, port) in [
        (socket_direct as fn() -> Host, "mlx5_0/1"),
        (b200, "mlx5_2/1"),
        (bluefield, "mlx5_0/1"),
        (guest, "mlx5_0/1"),
    ] {
        let mut host = scene();
        host.run("list").omits("add-smi");
        host.run(&format!("{port} reset")).exits(1).omits("add-smi");
        let outcome = host.run("all add-smi").exits(0);
        assert_eq!(outcome.smi_requests, []);
    }
    let mut host = gb300();
    host.devices.truncate(6);
    host.run("list").prints(&["ibps mlx5_3 add-smi"]);
    assert_eq!(host.run("all add-smi").exits(0).smi_requests.len(), 4);
}

#[test]
fn old_firmware_is_not_said_to_have_no_planes() {
    let mut host = scenes::connectx8::booted(Planes::Independent);
    host.devices[0].has_old_firmware = true;
    for command in ["mlx5_0 add-smi", "all add-smi"] {
        host.run(command)
            .exits(1)
            .complains(&["firmware is too old"]);
    }
}

#[test]
fn a_multi_plane_port_is_listed_with_its_worst_plane_and_their_sum() {
    let row = |host: &mut Host| host.run("list").stdout.lines().nth(1).unwrap().to_owned();
    let mut host = gb300();
    assert!(row(&mut host).contains("800 Gb/sec (4X XDR)"));
    let plane = host.rails()[0].planes[2];
    host.fabric[plane].enable_speeds(Speed::Ndr.and_below());
    host.fabric.retrain(plane);
    host.fabric.settle();
    assert!(row(&mut host).contains("700 Gb/sec"));
    host.fabric.pull(plane);
    assert!(row(&mut host).contains("Down, Polling"));
}

#[test]
fn a_missing_driver_is_told_from_a_missing_card() {
    for (driver, words) in [
        (Driver::Unbound, "no driver has the card"),
        (
            Driver::CoreOnly,
            "mlx5_core has the card, but made no device of it. Run: modprobe mlx5_ib",
        ),
    ] {
        let mut host = b200();
        host.devices[6].pci.driver = driver;
        host.run("list")
            .exits(0)
            .prints(&["0000:16:00.0 Failed", words]);
        let mut host = tenant();
        host.devices[0].pci.driver = driver;
        host.run("list").exits(1).complains(&[words]);
    }
    let mut host = tenant();
    host.remove_after("mlx5_0", 0);
    host.run("list")
        .exits(1)
        .complains(&["the PCI bus has no InfiniBand controller"]);
}

#[test]
fn a_function_that_is_virtual_or_a_guests_or_for_nvlink_is_no_failed_rail() {
    for (scene, device, driver) in [
        (hypervisor as fn() -> Host, "mlx5_9", Driver::Unbound),
        (hypervisor, "mlx5_1", Driver::PassedThrough),
        (b200, "mlx5_3", Driver::Unbound),
    ] {
        let mut host = scene();
        host.device(device).pci.driver = driver;
        host.run("list").exits(0).omits("Failed");
        host.run("check").exits(0);
    }
}

#[test]
fn ibportstate_asks_the_administrator_with_the_p_key_that_is_chosen() {
    for (index, is_heard) in [(0, false), (1, true)] {
        let mut host = tenant();
        let guid = host.fabric[host.fabric.named("leaf1")].guid;
        let outcome = run_as(
            &mut host,
            "ibportstate",
            &format!("-Y {index} -G {guid:#x} 3"),
        );
        let mut asked = outcome.mads.iter().filter(|mad| mad.is_sa());
        let first = asked.next().expect("a request to the SA");
        assert_eq!(matches!(first.fate, Fate::Answered(_)), is_heard);
    }
}

#[test]
fn the_default_partition_is_found_behind_a_tenants_key() {
    let mut host = tenant();
    let guid = host.fabric[host.fabric.named("leaf1")].guid;
    let outcome = host
        .run(&format!("-G {guid:#x} 3 counters"))
        .exits(0)
        .prints(&["either end"]);
    let is_answered = |mad: &Record| matches!(mad.fate, Fate::Answered(_));
    assert!(outcome.mads.iter().any(Record::is_sa) && outcome.mads.iter().all(is_answered));

    let mut host = gb300();
    host.fabric
        .set_p_keys(host.rails()[0].planes[0], &[0x8003, 0, 0x7fff]);
    let outcome = host.run(&format!(
        "-C mlx5_0 -G {:#x} 3",
        host.fabric[NodeId(0)].guid
    ));
    assert!(
        outcome
            .mads
            .iter()
            .any(|mad| mad.is_sa() && is_answered(mad)),
        "{outcome:?}"
    );
}

#[test]
fn a_child_interface_is_its_parents_port() {
    let mut host = b200();
    host.add_interface("ib6.8001", "mlx5_6", 1).parent = Some("ib6".into());
    let port = host.device("mlx5_6").node.port(1);
    changes(&mut host, "ib6.8001 disable", port, &["DISABLED"]);
    // As in a container, where the parent's index is another interface's.
    host.interfaces.last_mut().unwrap().parent = Some("ib7".into());
    host.run("ib6.8001 disable").exits(1).sends_nothing();
}

#[test]
fn a_query_of_one_named_port_does_not_look_at_the_other_adapters() {
    for (scene, port, other) in [
        (b200 as fn() -> Host, "mlx5_4/1", "/mlx5_5/"),
        (gb300, "mlx5_0/1", "/mlx5_1/"),
    ] {
        let paths = scene().run(port).exits(0).paths;
        let is_other = |path: &&String| path.contains(other) || path.contains("/bus/");
        assert_eq!(paths.iter().find(is_other), None);
    }
}
