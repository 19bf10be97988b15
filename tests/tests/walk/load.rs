//! What a walk asks of the fabric, and how it bears a node that is busy.

use std::collections::BTreeMap;

use ibps_tests::model::scenes::incumbent::{self, S1, S2};
use ibps_tests::model::{Fabric, Fault, NodeId, wire};
use ibps_tests::topology::Topology;
use mad_core::walk::Gap;

use crate::drive::{assert_whole, cables, walk};

const BUSY: Fault = Fault::Refuse(1);

/// Every reply takes as long, so the requests in flight together are those sent together.
fn peak_at_one_node(fabric: &Fabric) -> usize {
    let mut loads = BTreeMap::new();
    for request in &fabric.log {
        let node = request.arrival.expect("every request arrives").node;
        *loads.entry((request.at_ms, node)).or_insert(0) += 1;
    }
    loads.into_values().max().unwrap()
}

/// The time is the model's. ibnetdiscover keeps two requests in flight, and sends as many as given.
#[test]
fn four_at_a_node_still_take_under_a_third_of_ibnetdiscovers_round_trips() {
    for (topology, their_requests) in [
        (Topology::two_levels(9, 18, 18), 2196),
        (Topology::random(1, 100, 150), 2101),
        (Topology::fat_tree(3), 13_446),
    ] {
        let mut fabric = topology.to_model();
        fabric.latency_ms = 2;
        let start = fabric.now_ms();
        let summary = walk(&mut fabric);
        let round_trips = (fabric.now_ms() - start) / 2;
        assert_whole(&summary, &fabric, ());
        assert!(round_trips * 3 <= their_requests / 2, "{round_trips}");
        assert!(peak_at_one_node(&fabric) <= 4);
    }
}

/// A fabric with a cycle, in which a node is busy for a while from the request with this number on.
fn with_busy_spell(first: usize, millis: u64, node: NodeId) -> Fabric {
    let mut fabric = incumbent::unmanaged().fabric;
    fabric.connect(S1.port(7), S2.port(8));
    fabric.settle();
    let (mut numbers, mut since) = (0.., None);
    fabric.add_fault(move |request| {
        if numbers.next() == Some(first) {
            since = Some(request.at_ms);
        }
        let is_busy = request.at_ms - since? < millis && request.arrival?.node == node;
        is_busy.then_some(BUSY)
    });
    fabric
}

#[test]
fn busy_at_any_moment_is_waited_out_or_named() {
    for node in incumbent::unmanaged().fabric.nodes() {
        let mut named = 0;
        for first in 0..60 {
            let mut fabric = with_busy_spell(first, 100, node);
            assert_whole(&walk(&mut fabric), &fabric, (node, first));

            let mut fabric = with_busy_spell(first, u64::MAX, node);
            let summary = walk(&mut fabric);
            assert!(
                summary.gaps.iter().all(|gap| gap.0 == Gap::Busy)
                    && summary.walks == 1
                    && summary.duplicates.is_empty()
                    && summary.cables.is_subset(&cables(&fabric)),
                "{node:?} {first}: {summary:?}"
            );
            if summary.is_complete {
                assert_whole(&summary, &fabric, (node, first));
            }
            named += summary.gaps.len();
        }
        assert_ne!(named, 0);
    }
}

#[test]
fn one_busy_attribute_leaves_the_rest_of_the_switch() {
    let mut fabric = incumbent::unmanaged().fabric;
    fabric.fail(usize::MAX, BUSY, |request| {
        (request.hops(), request.attribute()) == (&[1, 3], wire::NODE_DESCRIPTION)
    });
    let summary = walk(&mut fabric);
    assert_eq!(summary.gaps, [(Gap::Busy, "0,1,3".into(), None)]);
    assert_eq!(summary.cables, cables(&fabric));
}
