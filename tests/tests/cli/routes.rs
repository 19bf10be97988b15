//! No change cuts the route to its own port or to another of its set, and no advice does harm.

use ibps_tests::model::scenes::connectx8::{self, LEAVES, NODE02};
use ibps_tests::model::scenes::eight_rails as rails;
use serde_json::Value;

use crate::support::*;

#[test]
fn a_pending_rate_on_another_plane_of_the_local_cable_is_neither_trained_nor_suggested() {
    let mut host = connectx8::with_smi(Planes::Coupled);
    host.fabric.connect(LEAVES[0].port(5), LEAVES[1].port(5));
    // Only a plane of several lanes can be given a lower rate: XDR cannot be turned off.
    for end in [connectx8::LOCAL.port(1), LEAVES[0].port(1)] {
        host.fabric[end].set(LINK_WIDTH_SUPPORTED, 3);
        host.fabric[end].set(LINK_WIDTH_ENABLED, 3);
    }
    host.fabric.retrain(LEAVES[0].port(1));
    host.fabric.settle();
    let port = "-C smi0 -P 2 -D 0,2,5 1";
    host.run(&format!("{port} width 1x reset")).gets_refused();
    host.run(&format!("{port} width 1x"))
        .exits(0)
        .omits("reset");
    host.run(port).exits(0).omits("reset");
    host.run(&format!("{port} reset")).gets_refused();
}

/// Whether each Set reached its node.
fn loses_no_set(outcome: &Outcome) -> bool {
    outcome.sets().iter().all(|set| set.effect.is_some())
}

#[test]
fn each_port_of_an_adapter_is_reset_by_its_own_cable() {
    for target in ["7 all", "8 all", "-D 0,1,3,3 1,2", "-N h3"] {
        let mut host = managed();
        let before = host.fabric.snapshot();
        host.run(&format!("{target} reset"))
            .exits(0)
            .that("no lost Set", loses_no_set);
        let expected = [1, 2].map(|number| (H3.port(number), "RETRAINED"));
        assert_eq!(before.changes(&host.fabric), expected);
    }
}

#[test]
fn a_port_with_no_cable_of_its_own_is_not_reset_beside_the_one_that_it_is_reached_by() {
    let mut host = managed();
    host.fabric.pull(H3.port(2));
    host.run("7 all reset")
        .gets_refused()
        .complains(&["h3 port 1", "route"]);
}

#[test]
fn the_peers_of_a_switch_are_not_reset_together_with_the_way_to_them() {
    for switch in ["2", "3"] {
        managed()
            .run(&format!("{switch} all peer reset"))
            .gets_refused();
    }
    managed()
        .run("3 2-4 peer reset")
        .exits(0)
        .that("no lost Set", loses_no_set);
}

#[test]
fn forced_they_are_reset_before_the_way_to_them() {
    for switch in ["2", "3"] {
        managed()
            .run(&format!("{switch} all peer reset --force"))
            .exits(0)
            .that("no lost Set", loses_no_set);
    }
}

#[test]
fn the_rate_of_a_multi_plane_port_is_that_of_all_its_planes() {
    let mut host = connectx8::with_smi(Planes::Coupled);
    host.run("mlx5_0/1")
        .exits(0)
        .prints(&["Active at 800 Gb/s"]);
    host.run("all").exits(0).prints(&["4X XDR"]);
    let mut document =
        |command| -> Value { serde_json::from_str(&host.run(command).stdout).unwrap() };
    let query = document("mlx5_0/1 --json");
    assert_eq!(query["port"]["rate_mbps"], 800_000);
    assert_eq!(query["planes"][0]["rate_mbps"], 200_000);
    let change = document("mlx5_0/1 reset --wait --json");
    assert_eq!(change["after"]["rate_mbps"], 800_000);
}

#[test]
fn the_peer_of_a_remote_multi_plane_port_is_every_planes() {
    for target in [
        "-G 0x0002c90300c80010 1",
        "12 1",
        "-D 0,2,2 2",
        "-N node02 3",
    ] {
        let mut host = connectx8::with_smi(Planes::Independent);
        let before = host.fabric.snapshot();
        host.run(&format!("{target} peer disable")).exits(0);
        let expected = LEAVES.map(|leaf| (leaf.port(2), "DISABLED"));
        assert_eq!(before.changes(&host.fabric), expected, "{target}");
    }
}

#[test]
fn a_plane_that_the_fence_cannot_reach_is_named() {
    let mut host = connectx8::with_smi(Planes::Independent);
    host.fabric.pull(connectx8::LOCAL.port(4));
    host.run("-G 0x0002c90300c80010 1 peer disable")
        .exits(4)
        .complains(&["port 4", "another plane"]);
    assert!(host.fabric[NODE02.port(4)].is_up());
}

#[test]
fn a_polling_rail_is_told_of_the_cable_and_the_far_end_and_not_of_a_lower_speed() {
    let mut host = rails::healthy();
    host.fabric.disable(rails::leaf(3).port(1));
    host.fabric.settle();
    for command in ["mlx5_3/1", "check", "mlx5_3/1 enable --wait=5"] {
        host.run(command)
            .mentions(&["Check the cable", "far end"])
            .omits("reset");
    }
    host.run("all").exits(0).prints(&["Polling - - polling"]);
}
