//! Walks that cannot see everything, and say so.

use ibps_tests::model::scenes::incumbent::{self, H1, H2, S2};
use ibps_tests::model::wire::{self, node_info};
use ibps_tests::model::{Fault, Loss};
use ibps_tests::topology::Topology;
use mad_core::walk::Gap;

use crate::drive::{Setup, assert_whole, cables, walk};

#[test]
fn with_loss_the_map_is_whole_or_says_that_it_is_not() {
    for (percent, least_whole, least_partial) in [(10, 200, 10), (30, 1, 200)] {
        let (mut whole, mut partial) = (0, 0);
        for seed in 0..300 {
            let mut fabric = Topology::random(seed, 5, 8).to_model();
            fabric.lose_randomly(Loss {
                seed,
                percent,
                spares_third_try: false,
            });
            let summary = walk(&mut fabric);
            assert!(summary.duplicates.is_empty(), "{seed}: {summary:?}");
            assert!(summary.cables.is_subset(&cables(&fabric)), "{seed}");
            if summary.is_complete {
                assert_whole(&summary, &fabric, seed);
                whole += 1;
            } else {
                partial += 1;
            }
        }
        assert!(
            whole >= least_whole && partial >= least_partial,
            "{percent}%: {whole} whole, {partial} partial"
        );
    }
}

#[test]
fn a_silent_node_costs_only_itself() {
    let mut fabric = incumbent::unmanaged().fabric;
    fabric[H2].quirks.silent = true;
    let summary = walk(&mut fabric);
    assert_eq!(summary.gaps, [(Gap::Silent, "0,1,3".into(), Some(2))]);
    assert_eq!((summary.nodes.len(), summary.walks), (5, 1));

    fabric[H1].quirks.silent = true;
    let summary = walk(&mut fabric);
    assert_eq!(summary.gaps, [(Gap::Silent, "0".into(), None)]);
}

#[test]
fn an_attribute_that_is_withheld_is_a_gap_and_the_rest_is_kept() {
    for fault in [Fault::LoseRequest, Fault::Refuse(wire::BAD_VALUE)] {
        for (attribute, modifier, port) in [
            (wire::NODE_DESCRIPTION, 0, None),
            (wire::SWITCH_INFO, 0, None),
            (wire::PORT_INFO, 0, Some(0)),
            (wire::PORT_INFO, 7, Some(7)),
        ] {
            let mut fabric = incumbent::unmanaged().fabric;
            fabric.fail(usize::MAX, fault, move |request| {
                (request.hops(), request.attribute(), request.modifier())
                    == (&[1, 3], attribute, modifier)
            });
            let summary = walk(&mut fabric);
            assert_eq!(summary.gaps, [(Gap::Unread, "0,1,3".into(), port)]);
            assert_eq!(summary.cables, cables(&fabric));
        }
    }
}

#[test]
fn a_chain_of_70_switches_ends_at_the_hop_limit() {
    let summary = walk(&mut Topology::chain(70).to_model());
    assert_eq!(summary.nodes.len(), 64);
    assert_eq!(
        summary.gaps,
        [(Gap::HopLimit, format!("0,1{}", ",2".repeat(62)), Some(2))]
    );

    let mut fabric = Topology::chain(63).to_model();
    assert_whole(&walk(&mut fabric), &fabric, ());
}

#[test]
fn full_tables_give_a_true_part_of_the_map() {
    let limits = (0..6)
        .map(|nodes| (nodes, 24))
        .chain((0..24).map(|ports| (6, ports)));
    for (max_nodes, max_ports) in limits {
        let mut fabric = incumbent::unmanaged().fabric;
        let summary = Setup {
            max_nodes,
            max_ports,
            ..Setup::default()
        }
        .walk(&mut fabric);
        assert!(
            !summary.is_complete && summary.gaps.iter().all(|gap| gap.0 == Gap::Full),
            "{summary:?}"
        );
        assert!(summary.cables.is_subset(&cables(&fabric)));
    }
    let mut fabric = incumbent::unmanaged().fabric;
    assert_whole(
        &Setup {
            max_nodes: 6,
            max_ports: 24,
            ..Setup::default()
        }
        .walk(&mut fabric),
        &fabric,
        (),
    );
}

#[test]
fn an_impossible_node_is_left_out() {
    for (field, value) in [
        (node_info::NODE_TYPE, 0),
        (node_info::NUM_PORTS, 0),
        (node_info::NUM_PORTS, 255),
        (node_info::LOCAL_PORT_NUM, 0),
        (node_info::LOCAL_PORT_NUM, 9),
    ] {
        let mut fabric = incumbent::unmanaged().fabric;
        fabric.tamper(move |request, reply| {
            if request.arrival == Some(S2.port(1)) {
                field.set(&mut reply[wire::SMP_DATA..], value);
            }
        });
        assert_eq!(
            walk(&mut fabric).gaps,
            [(Gap::Malformed, "0,1".into(), Some(3))],
            "{field:?}"
        );
    }
}
