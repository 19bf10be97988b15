//! Nodes that share a GUID.

use std::collections::BTreeSet;

use ibps_tests::model::{Fabric, Kind, NodeId};
use ibps_tests::topology::Topology;
use mad_core::types::Guid;
use mad_core::walk::{Detail, Found, Gap};

use crate::drive::{Setup, Summary, assert_whole, follow, walk};

fn assert_reported(
    summary: &Summary,
    fabric: &Fabric,
    twins: [usize; 2],
    case: impl std::fmt::Debug,
) {
    let [paths] = summary.duplicates[..] else {
        panic!("{case:?}: {summary:?}")
    };
    let reached = BTreeSet::from(paths.map(|path| follow(fabric, path.hops())));
    assert_eq!(
        reached,
        BTreeSet::from(twins.map(NodeId)),
        "{case:?}: {summary:?}"
    );
}

/// Adapters, routers and switches, alike or not, entered by the same port or by different ones.
#[test]
fn every_pair_of_nodes_given_one_guid_is_reported_with_both_routes() {
    let seeds = std::env::var("IBPS_WALK_SEEDS").map_or(25, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let topology = Topology::random(seed, 1 + seed as usize % 5, 6);
        for second in 1..topology.devices.len() {
            for first in 0..second {
                let mut planted = topology.clone();
                planted.devices[second].guid = planted.devices[first].guid;
                let mut fabric = planted.to_model();
                let mut setup = Setup {
                    window: [1, 8][second % 2],
                    jitter: Some(seed),
                    ..Setup::default()
                };
                let summary = setup.walk(&mut fabric);
                let case = (seed, first, second);
                assert_reported(&summary, &fabric, [first, second], case);
                assert_whole(&summary, &fabric, case);

                setup.options.detail = Detail::Routes;
                let guid = Guid(planted.devices[first].guid);
                let is_duplicated = setup.inspect(&mut fabric, |walk| {
                    matches!(walk.map().find(guid), Found::Duplicated(_))
                });
                assert!(is_duplicated, "{case:?}");
            }
        }
    }
}

#[test]
fn twin_switches_cabled_to_each_other_are_not_one_switch_with_a_loop() {
    for cables in [&[[5, 5]][..], &[[5, 6]], &[[5, 6], [6, 5]], &[[5, 1]]] {
        let mut topology = Topology::default();
        let [local, near, far, behind] = [
            (Kind::Adapter, 1),
            (Kind::Switch, 8),
            (Kind::Switch, 8),
            (Kind::Adapter, 1),
        ]
        .map(|(kind, ports)| topology.add(kind, ports));
        topology.devices[far].guid = topology.devices[near].guid;
        topology.cables = vec![[(local, 1), (near, 1)], [(far, 8), (behind, 1)]];
        topology.cables.extend(
            cables
                .iter()
                .map(|&[one, other]| [(near, one), (far, other)]),
        );
        let mut fabric = topology.to_model();
        let summary = walk(&mut fabric);
        assert_reported(&summary, &fabric, [near, far], cables);
        assert_whole(&summary, &fabric, cables);
    }
}

#[test]
fn a_twin_cabled_to_the_local_node_by_the_same_port_is_not_a_loopback_plug() {
    for (kind, start) in [(Kind::Switch, 0), (Kind::Adapter, 1)] {
        for detail in [Detail::Routes, Detail::Links] {
            let mut topology = Topology::default();
            let [local, twin] = [(); 2].map(|()| topology.add(kind, 2));
            topology.devices[twin].guid = topology.devices[local].guid;
            topology.cables.push([(local, 1), (twin, 1)]);
            let mut fabric = topology.to_model();
            let mut setup = Setup {
                start: NodeId(local).port(start),
                ..Setup::default()
            };
            setup.options.detail = detail;
            assert_reported(
                &setup.walk(&mut fabric),
                &fabric,
                [local, twin],
                (kind, detail),
            );
        }
    }
}

#[test]
fn a_batch_of_adapters_with_one_guid_is_listed_in_full() {
    let mut topology = Topology::two_levels(2, 3, 10);
    for device in topology
        .devices
        .iter_mut()
        .filter(|device| device.kind == Kind::Adapter)
    {
        device.guid = 0;
    }
    let mut fabric = topology.to_model();
    let summary = walk(&mut fabric);
    assert_whole(&summary, &fabric, ());
    assert_eq!(summary.duplicates.len(), 29);
}

#[test]
fn a_chain_of_switches_with_one_guid_is_followed_through_eight() {
    let mut topology = Topology::chain(12);
    for device in &mut topology.devices[1..] {
        device.guid = 0x100;
    }
    let summary = walk(&mut topology.to_model());
    assert_eq!(summary.duplicates.len(), 8, "{summary:?}");
    assert_eq!(
        summary.gaps,
        [(Gap::Indistinct, "0,1,2,2,2,2,2,2,2,2".into(), None)]
    );
}
