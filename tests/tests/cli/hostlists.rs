//! Lists of local ports and of hosts, and the short names of managed switches.

use ibps_tests::model::scenes::pod::{self, adapter, leaf, switch_port};
use ibps_tests::topology::Topology;

use crate::support::*;

/// The ports that a command disables.
#[track_caller]
fn disabled(mut host: Host, words: &[&str]) -> Vec<PortId> {
    host.run_words(words).exits(0);
    let ports = host.fabric.ports();
    ports
        .filter(|&port| host.fabric[port].phys() == Phys::Disabled)
        .collect()
}

#[test]
fn a_list_of_devices_interfaces_or_ports_means_each_once() {
    for list in [
        "mlx5_0,mlx5_4,mlx5_5",
        "mlx5_[0,4-5]",
        "mlx5_[0,4-5]/1",
        "ib[0,4-5]",
        "mlx5_0/1,1,ib4, mlx5_[4-5]:1",
    ] {
        let expected = [0, 4, 5].map(|device| adapter(1, device));
        assert_eq!(
            disabled(pod::healthy(), &[list, "disable"]),
            expected,
            "{list}"
        );
    }
    pod::healthy().run("mlx5_0,ib0 disable").sends_sets(1);
}

#[test]
fn a_list_of_hosts_means_each_once_in_any_letter_case() {
    let mut expected = Vec::from_iter((0..10).flat_map(|n| [switch_port(2, n), switch_port(3, n)]));
    expected.sort();
    for list in ["gpu02,gpu03", "GPU[02-03]", "gpu0[2,3], gpu02"] {
        assert_eq!(
            disabled(pod::healthy(), &["-N", list, "peer", "disable"]),
            expected
        );
    }
}

#[test]
fn a_name_that_is_not_there_fails_a_check_and_stops_a_change() {
    let mut host = pod::healthy();
    for (target, absent) in [
        ("-N gpu[02-05]", "gpu[04-05]"),
        ("mlx5_[0,11-12]", "mlx5_[11-12]"),
    ] {
        host.run(&format!("{target} check"))
            .exits(6)
            .mentions(&[absent]);
        host.run(&format!("{target} peer disable"))
            .exits(1)
            .sends_sets(0)
            .complains(&[absent]);
    }
    host.run("-N gpu[2-3] check").exits(6);
    host.run("mlx5_[0-1]/2 disable").exits(1).sends_sets(0);
    host.run("mlx5_[0,11] check --at-least 1").exits(0);
}

#[test]
fn a_bad_list_is_refused_with_its_cause_before_anything_is_sent() {
    for (list, cause) in [
        ("gpu[03-02]", "[03-02] runs backwards"),
        ("gpu[a-c]", "[a-c] is no range"),
        ("gpu[01-02", "bracket"),
        ("gpu02,,gpu03", "empty"),
        ("gpu[1-4097]", "4096"),
        ("gpu[1-99999][1-99999]", "4096"),
    ] {
        for command in [format!("-N {list} peer disable"), format!("{list} disable")] {
            pod::healthy()
                .run(&command)
                .exits(2)
                .sends_nothing()
                .complains(&[cause]);
        }
    }
    pod::healthy().run("mlx5_0,all disable").exits(2);
}

#[test]
fn a_description_that_is_the_whole_word_comes_before_the_list() {
    for word in ["gpu02,gpu03", "rack [top] nas"] {
        let mut host = pod::healthy();
        host.fabric[pod::NAS].description = word.into();
        let ports = disabled(host, &["-N", word, "peer", "disable"]);
        assert_eq!(ports, [pod::STORE.port(11)]);
    }
}

#[test]
fn a_managed_switch_is_found_and_shown_by_its_own_name() {
    for name in ["leaf3", "LEAF3", "MF0;leaf3:MQM9700/U1"] {
        let ports = disabled(pod::healthy(), &["-N", name, "2", "disable"]);
        assert_eq!(ports, [leaf(3).port(2)]);
    }
    let ports = disabled(pod::healthy(), &["-N", "leaf[3-4]", "2", "disable"]);
    assert_eq!(ports, [leaf(3).port(2), leaf(4).port(2)]);
    let mut host = pod::healthy();
    host.terminal = true;
    for command in ["mlx5_[0-7]", "discover --problems"] {
        host.run(command).omits("MF0").omits("...");
    }
}

#[test]
fn the_chips_of_a_director_share_a_name_which_is_ambiguous() {
    let mut host = pod::healthy();
    host.fabric[leaf(4)].description = "MF0;leaf3:MQM9700/L02/U1".into();
    host.run("-N leaf3 2 disable").gets_refused();
}

#[test]
fn no_suggested_command_holds_a_nodes_name() {
    let mut host = pod::healthy();
    host.fabric[leaf(3)].description = "MF0;a$(b):MQM9700/U1".into();
    for command in ["2 disable", "2", "1 disable", "3 speed edr", ""] {
        let outcome = host.run(&format!("-N a$(b) {command} -C mlx5_3"));
        for line in outcome.stdout.lines().chain(outcome.stderr.lines()) {
            let suggested = line.rsplit_once("ibps -").map_or("", |(_, words)| words);
            assert!(!suggested.contains(['$', ';', '(']), "{line}");
        }
    }
}

#[test]
fn a_hundred_hosts_cost_one_walk() {
    let topology = Topology::two_levels(4, 8, 18);
    let adapters =
        (1..topology.devices.len()).filter(|&n| topology.devices[n].kind == Kind::Adapter);
    let numbers = Vec::from_iter(adapters.take(100).map(|node| node.to_string()));
    let mut host = Host::new(topology.to_model());
    host.attach("mlx5_0", NodeId(0));
    let outcome = host.run(&format!("-N n[{}] peer disable", numbers.join(",")));
    let last = NodeId(topology.devices.len() - 1);
    let is_question_to_last = |mad: &&Record| {
        mad.attribute() == wire::NODE_DESCRIPTION && mad.arrival.is_some_and(|at| at.node == last)
    };
    assert_eq!(outcome.mads.iter().filter(is_question_to_last).count(), 1);
    outcome.exits(0).sends_sets(100);
}
