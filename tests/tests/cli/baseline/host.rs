//! A check of this host, and a wait for all its ports, with a baseline.

use ibps_tests::model::scenes::pod::{self, BASELINE, adapter, leaf, switch_port};
use ibps_tests::model::scenes::{connectx8, eight_rails};

use super::changed;
use crate::support::*;

fn unprivileged(mut host: Host) -> Host {
    let ports = host.devices.iter_mut().flat_map(|device| &mut device.ports);
    ports.for_each(|port| port.open_error = Some(libc::EACCES));
    host
}

/// Runs a command as root, and as a user who can send nothing.
fn either_way(scene: impl Fn() -> Host, command: &str) -> [Outcome; 2] {
    [scene(), unprivileged(scene())].map(|mut host| host.run(command))
}

fn saved(mut host: Host) -> Host {
    host.run(&format!("discover > {BASELINE}")).exits(0);
    host
}

#[test]
fn a_spare_port_is_left_out_unless_it_is_named() {
    for outcome in either_way(pod::with_baseline, "check") {
        outcome
            .exits(0)
            .prints(&["10 of 10 ports pass", "mlx5_10/1 is spare"]);
    }
    for command in ["mlx5_10/1 check", "mlx5_10 check", "mlx5_[9-10] check"] {
        pod::with_baseline().run(command).exits(6);
    }
}

#[test]
fn with_no_baseline_a_dead_rail_fails_and_is_told_how_to_be_spare() {
    let mut host = pod::healthy();
    host.run("check")
        .exits(6)
        .mentions(&["mlx5_10/1", "spare", "discover as /etc/ibps/baseline"]);
    host.run("mlx5_[0-7] check --rate 400").exits(0);
}

#[test]
fn a_baseline_costs_no_mad_and_one_reading() {
    let (with, without) = (
        pod::with_baseline().run("check"),
        pod::healthy().run("check"),
    );
    assert!(with.mads.len() <= without.mads.len(), "{with:?}");
    let readings = with.paths.iter().filter(|path| *path == BASELINE);
    assert_eq!(readings.count(), 1);
}

#[test]
fn a_dead_or_slower_rail_fails() {
    for outcome in either_way(|| changed(|fabric| fabric.pull(adapter(1, 3))), "check") {
        outcome.exits(6).prints(&["mlx5_3/1", "leaf3 port 1"]);
    }
    let slowed = || changed(|fabric| fabric.cap(switch_port(1, 8), Speed::Edr));
    for outcome in either_way(slowed, "check") {
        outcome
            .exits(6)
            .prints(&["mlx5_8/1", "100 Gb/s", "baseline", "200 Gb/s"]);
    }
}

#[test]
fn a_rail_that_was_saved_below_its_best_passes_at_that_rate_unless_rate_asks_for_more() {
    let scene = || {
        let mut host = eight_rails::healthy();
        host.fabric.cap(eight_rails::leaf(3).port(1), Speed::Edr);
        host.fabric.settle();
        saved(host)
    };
    for outcome in either_way(scene, "check") {
        outcome.exits(0);
    }
    scene().run("check --rate 400").exits(6);
}

#[test]
fn a_missing_adapter_fails_since_its_name_joins_it_to_this_host() {
    let scene = || {
        let mut host = pod::with_baseline();
        host.devices.remove(5);
        host
    };
    for outcome in either_way(scene, "check") {
        outcome.exits(6).complains(&["gpu01 mlx5_5", "missing"]);
    }
    for narrowed in ["check -C mlx5_0", "mlx5_[0-4] check", "check --at-least 9"] {
        scene().run(narrowed).exits(0);
    }
}

#[test]
fn a_name_that_any_host_may_have_joins_nothing() {
    for unnamed in [
        "localhost mlx5_",
        "LOCALHOST.localdomain mlx5_",
        "MT4129 Mellanox Technologies ",
    ] {
        let mut host = eight_rails::healthy();
        for node in (0..8).flat_map(|rail| [eight_rails::local(rail), eight_rails::neighbour(rail)])
        {
            host.fabric[node].description = format!("{unnamed}{}", node.0).into();
        }
        saved(host).run("check").exits(0).prints(&["8 of 8"]);
    }
}

#[test]
fn a_rail_may_move_to_another_port_of_its_switch_but_not_to_another_switch() {
    changed(|fabric| fabric.move_cable(switch_port(1, 3), leaf(3).port(9)))
        .run("check")
        .exits(0);
    changed(|fabric| fabric.move_cable(switch_port(1, 3), leaf(4).port(9)))
        .run("check")
        .exits(6)
        .prints(&["mlx5_3/1", "leaf4 port 9", "leaf3 port 1"]);
}

#[test]
fn a_link_that_the_file_lacks_is_judged_as_without_one() {
    let mut host = changed(|fabric| fabric.connect(adapter(1, 10), pod::STORE.port(20)));
    host.run("check").exits(0).prints(&["11 of 11"]);
    host.fabric.cap(pod::STORE.port(20), Speed::Edr);
    host.fabric.settle();
    host.run("check").exits(6).prints(&["mlx5_10/1"]);
}

#[test]
fn a_host_that_the_file_lacks_is_judged_as_without_one_and_told_so() {
    let mut host = pod::healthy();
    host.write_file(BASELINE, eight_rails::healthy().run("discover").stdout);
    host.run("check")
        .exits(6)
        .mentions(&["mlx5_10/1", "lacks this host"]);
}

#[test]
fn a_multi_plane_rail_must_have_every_plane_and_needs_no_smi_device_to_pass() {
    let scene = |scene: fn(Planes) -> Host, pulled: Option<u8>| {
        let mut host = scene(Planes::Independent);
        host.write_file(
            BASELINE,
            connectx8::with_smi(Planes::Independent)
                .run("discover")
                .stdout,
        );
        pulled.inspect(|&plane| host.fabric.pull(connectx8::LOCAL.port(plane)));
        host.fabric.settle();
        host
    };
    scene(connectx8::booted, None).run("check").exits(0);
    for outcome in either_way(|| scene(connectx8::with_smi, None), "check") {
        outcome.exits(0);
    }
    for outcome in either_way(|| scene(connectx8::with_smi, Some(3)), "check") {
        outcome.exits(6).prints(&["leaf-p3 port 1"]);
    }
}

#[test]
fn a_wait_for_all_leaves_out_a_spare_port() {
    let stranded =
        || changed(|fabric| (0..=10).for_each(|device| fabric.disable(adapter(1, device))));
    let mut host = stranded();
    host.run("all enable --until active")
        .exits(0)
        .prints(&["mlx5_10/1 is spare"])
        .that("one training time", |outcome| outcome.elapsed_ms < 10_000);
    assert_eq!(host.fabric[adapter(1, 10)].phys(), Phys::Disabled);
    for outcome in either_way(pod::with_baseline, "all --until active") {
        outcome.exits(0);
    }

    let mut host = stranded();
    host.fabric.pull(adapter(1, 2));
    host.run("all enable --wait").exits(4);
    host.run("all enable --wait --at-least 10").exits(4);
}
