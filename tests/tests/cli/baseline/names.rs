//! `-N` with a baseline, which may be stale.

use ibps_tests::model::scenes::pod::{self, BASELINE, CABLED, adapter, leaf, switch_port};

use super::changed;
use crate::support::*;

/// How many of a server's saved switch ports are in this state.
fn count(host: &Host, server: usize, state: Phys) -> usize {
    let ports = (0..CABLED).map(|device| switch_port(server, device));
    ports
        .filter(|&port| host.fabric[port].phys() == state)
        .count()
}

/// The pod with `gpu02` fenced, and then changed.
fn fenced(change: impl FnOnce(&mut Fabric)) -> Host {
    changed(|fabric| {
        (0..CABLED).for_each(|device| fabric.disable(switch_port(2, device)));
        change(fabric);
    })
}

/// Puts another adapter in the place of `gpu02 mlx5_3`.
fn replace(fabric: &mut Fabric, description: &str) -> NodeId {
    let node = fabric.add_adapter(description, 0x7700, 1, Speed::Ndr);
    fabric.pull(adapter(2, 3));
    fabric.connect(node.port(1), switch_port(2, 3));
    node
}

#[test]
fn a_fence_takes_the_rail_that_is_down_and_the_hosts_come_back_by_name() {
    let mut host = changed(|fabric| fabric.disable(adapter(3, 5)));
    host.run("-N gpu[02-03] peer disable")
        .exits(0)
        .sends_sets(20)
        .prints(&["cut 20 cables", BASELINE]);
    assert_eq!(
        [1, 2, 3].map(|server| count(&host, server, Phys::Disabled)),
        [0, 10, 10]
    );

    host.fabric.enable(adapter(3, 5));
    host.fabric.settle();
    host.run("-N gpu[02-03] peer enable --wait --baseline none")
        .exits(1)
        .sends_sets(0);
    host.run("-N gpu[02-03] peer enable --wait")
        .exits(0)
        .sends_sets(20)
        .prints(&["leaf5[3] gpu03 mlx5_5[1]", "20 ports: No subnet manager"]);
    assert_eq!(
        [2, 3].map(|server| count(&host, server, Phys::LinkUp)),
        [10, 10]
    );
}

#[test]
fn a_check_fails_each_cable_that_is_missing_or_slower() {
    changed(|_| {}).run("-N gpu02,nas01 check").exits(0);
    changed(|fabric| fabric.pull(adapter(2, 6)))
        .run("-N gpu02 check")
        .exits(6)
        .complains(&["gpu02 mlx5_6", "leaf6 port 2"]);
    fenced(|_| {})
        .run("-N gpu02 check")
        .exits(6)
        .complains(&["mlx5_9", "Disabled"]);
    changed(|fabric| fabric.cap(switch_port(2, 6), Speed::Hdr))
        .run("-N gpu02 check --rate 200")
        .exits(6)
        .prints(&["gpu02 mlx5_6", "400 Gb/s"]);
}

#[test]
fn a_check_of_a_switch_passes_its_empty_ports_and_fails_a_lost_uplink() {
    changed(|_| {}).run("-N leaf3 all check").exits(0);
    changed(|fabric| fabric.pull(leaf(3).port(12)))
        .run("-N leaf3 all check")
        .exits(6)
        .prints(&["port 12", "spine1"]);
}

#[test]
fn a_port_that_now_leads_to_another_node_is_named_and_left_alone() {
    let mut host = changed(|fabric| _ = replace(fabric, "stranger mlx5_0"));
    host.run("-N gpu02 peer disable")
        .exits(4)
        .sends_sets(9)
        .mentions(&["leaf3 port 2", "stranger"]);
    assert!(host.fabric[switch_port(2, 3)].is_up());
}

#[test]
fn a_port_whose_node_does_not_answer_is_left_alone() {
    let mut host = changed(|fabric| fabric[adapter(2, 3).node].quirks.silent = true);
    host.run("-N gpu02 peer disable")
        .exits(4)
        .sends_sets(9)
        .mentions(&["leaf3 port 2", "does not answer"]);
}

#[test]
fn a_cable_is_fenced_where_it_is_now() {
    let mut host = changed(|fabric| fabric.move_cable(switch_port(2, 3), leaf(3).port(9)));
    host.run("-N gpu02 peer disable").exits(0).sends_sets(10);
    assert_eq!(host.fabric[leaf(3).port(9)].phys(), Phys::Disabled);
    assert_eq!(host.fabric[switch_port(2, 3)].phys(), Phys::Polling);
}

#[test]
fn an_adapter_that_has_lost_its_name_is_still_its_hosts() {
    let mut host = changed(|fabric| {
        for device in 0..CABLED {
            fabric[adapter(2, device).node].description =
                "MT4129 ConnectX7   Mellanox Technologies".into();
        }
    });
    host.run("-N gpu02 peer disable").exits(0).sends_sets(10);
    host.run("-N gpu02 peer enable").exits(0).sends_sets(10);
}

#[test]
fn a_host_that_was_renamed_is_left_alone_with_its_rail_that_is_down() {
    let mut host = changed(|fabric| {
        for device in 0..CABLED {
            fabric[adapter(2, device).node].description = format!("gpu09 mlx5_{device}").into();
        }
        fabric.disable(adapter(2, 5));
    });
    host.run("-N gpu02,gpu03 peer disable")
        .exits(1)
        .sends_sets(0)
        .complains(&["gpu02", "gpu09"]);
}

#[test]
fn a_stranger_on_a_fenced_port_is_shut_out_again_even_with_no_wait() {
    for is_silent in [false, true] {
        let mut host = fenced(|fabric| {
            let stranger = replace(fabric, "stranger mlx5_0");
            fabric[stranger].quirks.silent = is_silent;
        });
        host.run("-N gpu02 peer enable")
            .exits(1)
            .mentions(&["leaf3 port 2", "disabled again"]);
        assert_eq!(host.fabric[switch_port(2, 3)].phys(), Phys::Disabled);
        assert_eq!(count(&host, 2, Phys::LinkUp), 9);
    }
}

#[test]
fn a_new_adapter_with_the_hosts_name_is_let_in() {
    let mut host = fenced(|fabric| _ = replace(fabric, "gpu02 mlx5_3"));
    host.run("-N gpu02 peer enable --wait").exits(0);
    assert_eq!(count(&host, 2, Phys::LinkUp), 10);
}

#[test]
fn a_port_on_which_nothing_comes_up_stays_enabled_with_exit_4() {
    let mut host = fenced(|fabric| fabric.pull(adapter(2, 3)));
    host.run("-N gpu02 peer enable --wait=20").exits(4);
    assert_eq!(host.fabric[switch_port(2, 3)].phys(), Phys::Polling);
}

#[test]
fn an_interrupt_leaves_no_port_open_to_whoever_is_there() {
    let mut host = fenced(|fabric| _ = replace(fabric, "stranger mlx5_0"));
    host.interrupt_after(1500);
    host.run("-N gpu02 peer enable --wait").exits(4);
    host.fabric.settle();
    assert_eq!(count(&host, 2, Phys::Disabled), 10);
}

#[test]
fn a_signal_while_the_newcomers_are_read_shuts_out_one_that_has_not_answered() {
    let scene = || {
        fenced(|fabric| {
            let stranger = replace(fabric, "stranger mlx5_0");
            fabric[stranger].quirks.silent = true;
        })
    };
    let whole_ms = scene().run("-N gpu02 peer enable").elapsed_ms;
    let mut host = scene();
    host.interrupt_after(whole_ms - 500);
    host.run("-N gpu02 peer enable")
        .that("a failure", |outcome| outcome.code != 0);
    assert_eq!(host.fabric[switch_port(2, 3)].phys(), Phys::Disabled);
}

#[test]
fn a_dry_run_lists_the_ports_on_the_files_word_and_sends_no_set() {
    fenced(|_| {})
        .run("-N gpu02 peer enable --dry-run")
        .exits(0)
        .sends_sets(0)
        .prints(&["leaf7", "store"]);
}

#[test]
fn a_host_cannot_fence_itself_on_the_files_word_either() {
    changed(|fabric| fabric.disable(adapter(1, 3)))
        .run("-N gpu01 peer disable")
        .gets_refused();
}

#[test]
fn a_change_at_a_host_that_lacks_a_saved_rail_is_exit_4() {
    changed(|fabric| fabric.pull(adapter(2, 6)))
        .run("-N gpu02 counters clear")
        .exits(4)
        .complains(&["mlx5_6"]);
}

#[test]
fn a_saved_switch_that_is_out_of_reach_is_exit_4_unless_another_fabric_was_chosen() {
    let scene = || changed(|fabric| (8..10).for_each(|device| fabric.pull(adapter(1, device))));
    scene()
        .run("-N gpu02 peer disable")
        .exits(4)
        .sends_sets(8)
        .complains(&["store"]);
    scene()
        .run("-N gpu02 peer disable -C mlx5_0")
        .exits(0)
        .sends_sets(8);
    pod::with_baseline()
        .run("-N gpu02 check -C mlx5_8")
        .exits(0);
}
