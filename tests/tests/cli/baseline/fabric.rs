//! `discover check` with a baseline.

use ibps_tests::model::scenes::pod::{self, BASELINE, SPINES, adapter, leaf, switch_port};

use super::changed;
use crate::support::*;

/// The check fails with one line of six fields, which has these phrases.
#[track_caller]
fn fails_with_one_line(change: impl FnOnce(&mut Fabric), phrases: &[&str]) -> Host {
    let mut host = changed(change);
    host.run("discover check")
        .exits(6)
        .prints(phrases)
        .that("one line", |outcome| {
            Vec::from_iter(outcome.stdout.lines().map(|line| line.split('\t').count())) == [6]
        });
    host
}

#[test]
fn a_link_at_its_saved_rate_passes_and_so_does_a_disabled_port_that_had_no_cable() {
    let mut host = changed(|fabric| fabric.disable(leaf(2).port(20)));
    host.run("discover check")
        .exits(0)
        .complains(&[BASELINE])
        .omits("nas01");
    host.run("discover check --baseline none")
        .exits(6)
        .prints(&["nas01", "Disabled"]);
    host.run("discover check --rate 200")
        .exits(6)
        .prints(&["nas01"]);
}

#[test]
fn a_pulled_uplink_is_the_only_line_and_its_first_field_addresses_it() {
    let phrases = ["leaf3", "[12]", "Polling", "gone", "spine1"];
    let mut host = fails_with_one_line(|fabric| fabric.pull(leaf(3).port(12)), &phrases);
    let line = host.run("discover check").stdout;
    host.run(line.split('\t').next().unwrap())
        .exits(0)
        .prints(&["leaf3", "port 12"]);
    host.run("discover check --json")
        .prints(&[r#""change":"gone""#, BASELINE]);
}

#[test]
fn a_fenced_rail_has_its_name_and_a_slower_or_moved_cable_fails() {
    fails_with_one_line(
        |fabric| fabric.disable(switch_port(2, 9)),
        &["Disabled", "gpu02 mlx5_9"],
    );
    fails_with_one_line(
        |fabric| fabric.cap(switch_port(3, 1), Speed::Hdr),
        &["4xHDR", "slower", "4xNDR"],
    );
    fails_with_one_line(
        |fabric| fabric.move_cable(switch_port(2, 4), leaf(4).port(9)),
        &["gpu02 mlx5_4", "[9]", "moved", "[2]"],
    );
}

#[test]
fn a_faster_cable_and_a_good_new_one_pass_and_a_slow_new_one_does_not() {
    let mut host = changed(|fabric| {
        fabric.set_cable(pod::NAS.port(1), Cable::default());
        fabric.retrain(pod::NAS.port(1));
        fabric.connect(leaf(0).port(13), SPINES[0].port(13));
    });
    host.run("discover check").exits(0);
    host.fabric.cap(leaf(0).port(13), Speed::Edr);
    host.fabric.settle();
    host.run("discover check").exits(6).prints(&["capped"]);
}

#[test]
fn a_saved_cable_must_still_be_active() {
    changed(|fabric| {
        fabric.set_managers(Health::Dead);
        fabric.retrain(adapter(2, 0));
    })
    .run("discover check")
    .exits(6)
    .prints(&["gpu02 mlx5_0", "Initialize"]);
}

#[test]
fn what_could_not_be_seen_is_exit_4() {
    changed(|fabric| fabric[adapter(2, 0).node].quirks.silent = true)
        .run("discover check")
        .exits(4)
        .prints(&["unseen", "gpu02 mlx5_0"]);
    let mut host = pod::with_baseline();
    host.devices.drain(8..10);
    host.run("discover check").exits(4).complains(&["store"]);
    host.run("discover check -C mlx5_0").exits(0);
}

#[test]
fn a_dead_rail_fails_even_if_it_was_the_only_way_to_its_fabric() {
    changed(|fabric| (8..10).for_each(|device| fabric.pull(adapter(1, device))))
        .run("discover check")
        .exits(6)
        .prints(&["gpu01 mlx5_8", "gone"])
        .omits("gpu02");
}

#[test]
fn a_dead_switch_fails_with_each_of_its_cables() {
    changed(|fabric| (11..=12).for_each(|port| fabric.pull(leaf(5).port(port))))
        .run("discover check -C mlx5_0")
        .exits(6)
        .prints(&["gpu02 mlx5_5", "gpu03 mlx5_5", "spine0", "spine1"]);
}
