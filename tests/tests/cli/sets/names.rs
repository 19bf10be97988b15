//! Ports that are found by a walk: by name, or by a GUID that no subnet manager knows.

use ibps_tests::model::scenes::eight_rails::{self as rails, leaf, neighbour};

use super::{disabled, disables, undo};
use crate::support::*;

#[test]
fn a_host_is_fenced_by_name_in_one_walk_and_the_undo_survives_recabling() {
    let mut host = rails::healthy();
    let walk = host.run("discover").mads.len();
    let ports: Vec<_> = (0..8).map(|rail| leaf(rail).port(2)).collect();
    let outcome = disables(&mut host, "-N GPU02 peer", &ports).prints(&["gpu02 mlx5_7"]);
    assert!(
        outcome.mads.len() < 2 * walk + 8 * 24,
        "{walk}: {outcome:?}"
    );
    host.fabric.set_managers(Health::Dead);
    host.fabric
        .move_cable(rails::SPINE.port(2), rails::SPINE.port(12));
    host.fabric
        .move_cable(rails::SPINE.port(3), rails::SPINE.port(2));
    host.fabric.settle();
    undo(&mut host, &outcome);
    host.fabric.settle();
    assert!((0..8).all(|rail| host.fabric[neighbour(rail).port(1)].is_up()));
}

#[test]
fn a_guid_costs_one_walk_however_many_local_ports_there_are() {
    let mut host = rails::healthy();
    host.fabric.set_managers(Health::Dead);
    let walk = host.run("discover").mads.len();
    let outcome = host
        .run(&format!("-G {:#x} 4,5 disable", host.fabric[leaf(5)].guid))
        .exits(0);
    let smps = outcome.mads.iter().filter(|mad| mad.is_smp()).count();
    assert!(smps < walk + 40, "{walk}: {outcome:?}");
}

#[test]
fn a_name_is_the_description_or_its_first_word_and_never_a_prefix() {
    let mut host = demo::host();
    for name in ["node07", "NODE07", "node07 mlx5_0"] {
        host.run_words(&["-N", name]).exits(0).prints(&["node07"]);
    }
    for name in ["node0", "node07 mlx5", "mlx5_0"] {
        host.run_words(&["-N", name, "peer", "disable"])
            .exits(1)
            .sends_sets(0);
    }
    host.run("-N leaf-3 disable")
        .gets_refused()
        .complains(&["ports"]);
    host.fabric[demo::SPINE].description = "leaf-3 too".into();
    host.run("-N leaf-3 5 disable")
        .gets_refused()
        .complains(&["0x0002c90300a00010", "0x0002c90300a00020"]);
}

#[test]
fn a_name_with_a_duplicated_guid_is_not_changed() {
    let mut host = unmanaged();
    let twin = host
        .fabric
        .add_adapter("other", 0x0002_c903_0000_2000, 1, Speed::Edr);
    host.fabric.connect(twin.port(1), S1.port(7));
    host.run("-N h2 peer disable").gets_refused();
}

#[test]
fn a_hostile_name_stays_text_and_is_in_no_command() {
    let mut host = managed();
    host.fabric[H2].description = "a;reboot\x1b[2J".into();
    let outcome = host
        .run_words(&["-N", "a;reboot\x1b[2J", "peer", "disable"])
        .exits(0)
        .omits("\x1b");
    assert!(!suggestion(&outcome.stdout).contains("reboot"));
}

#[test]
fn a_fence_that_may_have_missed_an_adapter_is_no_success() {
    let mut host = rails::healthy();
    host.fabric[leaf(3)].quirks.silent = true;
    let outcome = host
        .run("-N gpu02 peer disable")
        .exits(4)
        .sends_sets(7)
        .complains(&["incomplete", "may have more"]);
    undo(&mut host, &outcome);
    assert_eq!(disabled(&host), []);
    // The silent switch could have the same name.
    host.run("-N leaf-4 2 disable").exits(3).sends_sets(0);
}

#[test]
fn adapters_that_share_their_firmwares_description_are_not_one_host() {
    let mut host = managed();
    for node in [H2, H3] {
        host.fabric[node].description = "MT4129 ConnectX7   Mellanox Technologies".into();
    }
    host.run("-N MT4129").exits(0);
    host.run("-N MT4129 peer disable")
        .gets_refused()
        .complains(&["0x0002c90300002000", "0x0002c90300003000"]);
    // Whoever gives them one name in a map knows better.
    host.write_file(
        "map",
        "0x0002c90300002000 \"h\"\n0x0002c90300003000 \"h\"\n",
    );
    let ports = [2, 3, 4].map(|number| S2.port(number));
    disables(&mut host, "--node-name-map map -N h peer", &ports);
}

#[test]
fn a_fenced_host_has_no_name_and_the_message_says_why() {
    let mut host = demo::host();
    disables(&mut host, "-N node07 peer", &[demo::LEAF.port(12)]).prints(&["Enable it with"]);
    host.run("-N node07 peer enable")
        .exits(1)
        .complains(&["no link"]);
}

#[test]
fn hosts_that_were_never_named_are_not_joined_into_one() {
    for (descriptions, name) in [
        (["localhost HCA-1", "localhost mlx5_0"], "localhost"),
        (
            [
                "LOCALHOST.localdomain HCA-1",
                "localhost.localdomain mlx5_0",
            ],
            "localhost.localdomain",
        ),
    ] {
        let mut host = managed();
        host.fabric[H2].description = descriptions[0].into();
        host.fabric[H3].description = descriptions[1].into();
        for operation in ["peer disable", "check"] {
            host.run(&format!("-N {name} {operation}"))
                .gets_refused()
                .complains(&["0x0002c90300002000", "0x0002c90300003000"]);
        }
        host.run_words(&["-N", descriptions[0], "peer", "disable"])
            .exits(0);
    }
}

#[test]
fn descriptions_that_are_matched_alike_are_not_one_hosts() {
    for other in ["NODE07 HCA-1", " node07 hca-1 ", "node07 HCA-1\0left over"] {
        let mut host = managed();
        host.fabric[H2].description = "node07 HCA-1".into();
        host.fabric[H3].description = other.into();
        host.run("-N node07 peer disable").gets_refused();
    }
}
