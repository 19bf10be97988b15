//! Fabrics that hold still.

use ibps_tests::model::scenes::incumbent::{self, H3, S2};
use ibps_tests::model::{Fabric, Fate, Kind, Speed};
use ibps_tests::topology::Topology;
use mad_core::port;
use mad_core::types::Guid;
use mad_core::walk::{Detail, Found, Node, Port};

use crate::drive::{Setup, assert_whole, cables, walk};

#[test]
fn irregular_fabrics_are_mapped_alike_in_any_order_of_replies() {
    for seed in 0..150 {
        let topology = Topology::random(seed, 1 + seed as usize % 9, 12);
        let serial = Setup {
            window: 1,
            ..Setup::default()
        }
        .walk(&mut topology.to_model());
        let mut fabric = topology.to_model();
        let parallel = Setup {
            window: 16,
            jitter: Some(seed),
            ..Setup::default()
        }
        .walk(&mut fabric);
        assert_whole(&serial, &fabric, seed);
        assert_whole(&parallel, &fabric, seed);
        assert_eq!(
            (parallel.walks, &parallel.duplicates[..]),
            (1, &[][..]),
            "{seed}"
        );
        assert_eq!(serial.nodes, parallel.nodes, "{seed}");
        assert!(
            fabric
                .log
                .iter()
                .all(|request| request.fate == Fate::Answered(0)),
            "{seed}"
        );
    }
}

/// ibnetdiscover reads both ends of each cable, and asks no switch twice who it is.
#[test]
fn a_fabric_takes_no_more_requests_than_ibnetdiscover_sends() {
    let mut fabric = Topology::two_levels(9, 18, 18).to_model();
    assert_whole(&walk(&mut fabric), &fabric, ());
    assert!(fabric.mad_count() <= 2196, "{}", fabric.mad_count());
}

#[test]
fn the_local_adapter_met_again_is_not_passed_through() {
    let mut fabric = incumbent::unmanaged().fabric;
    assert_whole(&walk(&mut fabric), &fabric, ());
    for request in &fabric.log {
        let hops = request.hops();
        assert!(
            hops.first().is_none_or(|&first| first == 1),
            "left by the other port: {hops:?}"
        );
        assert!(
            !hops.starts_with(&[1, 2]) || hops.len() == 2,
            "went through an adapter: {hops:?}"
        );
    }
}

#[test]
fn a_walk_can_start_on_a_switch_or_a_second_port() {
    for start in [S2.port(0), H3.port(2)] {
        let mut fabric = incumbent::unmanaged().fabric;
        let summary = Setup {
            start,
            ..Setup::default()
        }
        .walk(&mut fabric);
        assert!(summary.is_complete, "{summary:?}");
        assert_eq!((summary.nodes.len(), summary.cables), (6, cables(&fabric)));
    }
}

#[test]
fn adapters_back_to_back_or_looped_or_alone() {
    for cable in [Some([(0, 1), (1, 1)]), Some([(0, 1), (0, 2)]), None] {
        let mut topology = Topology::default();
        for _ in 0..=cable.map_or(0, |[_, (last, _)]| last) {
            topology.add(Kind::Adapter, 2);
        }
        topology.cables.extend(cable);
        let mut fabric = topology.to_model();
        assert_whole(&walk(&mut fabric), &fabric, cable);
    }
}

#[test]
fn fdr10_is_told_from_qdr_unless_the_vendor_attribute_is_off() {
    for (vendor_port_info, speed) in [(true, port::Speed::Fdr10), (false, port::Speed::Qdr)] {
        let mut fabric = Fabric::new();
        let adapter = fabric.add_adapter("a", 0x10, 1, Speed::Fdr);
        let switch = fabric.add_switch("s", 0x20, 1, Speed::Fdr10);
        fabric.connect(adapter.port(1), switch.port(1));
        let mut setup = Setup::default();
        setup.options.detail = Detail::AllPorts;
        setup.options.vendor_port_info = vendor_port_info;
        setup.inspect(&mut fabric, |walk| {
            let map = walk.map();
            let speeds = map
                .nodes()
                .iter()
                .map(|node| map.ports(node).last().unwrap().rates().unwrap().speed);
            assert_eq!(Vec::from_iter(speeds), [Some(speed); 2]);
        });
    }
}

fn path_to(setup: &Setup, fabric: &mut Fabric, guid: u64) -> Option<String> {
    setup.inspect(fabric, |walk| match walk.map().find(Guid(guid)) {
        Found::Once(place) => Some(format!("{} {}", place.path, place.port.number())),
        Found::Nowhere => None,
        Found::Duplicated(paths) => panic!("{paths:?}"),
    })
}

#[test]
fn a_port_guid_is_reached_by_its_own_port() {
    let mut fabric = incumbent::unmanaged().fabric;
    let mut setup = Setup::default();
    setup.options.detail = Detail::Routes;
    let h3 = fabric[H3].guid;
    assert_eq!(path_to(&setup, &mut fabric, h3 + 1).unwrap(), "0,1,3,3 1");
    assert_eq!(path_to(&setup, &mut fabric, h3 + 2).unwrap(), "0,1,3,4 2");
    assert_eq!(path_to(&setup, &mut fabric, h3).unwrap(), "0,1,3,3 1");
    assert_eq!(path_to(&setup, &mut fabric, h3 + 3), None);
    assert_eq!(path_to(&setup, &mut fabric, 0), None);
}

#[test]
fn a_search_stops_at_the_first_match() {
    let mut fabric = incumbent::unmanaged().fabric;
    let mut setup = Setup::default();
    let guid = fabric[S2].guid;
    setup.options.stop_at = Some(Guid(guid));
    assert_eq!(path_to(&setup, &mut fabric, guid).unwrap(), "0,1,3 1");
    assert!(fabric.log.iter().all(|request| request.hops().len() <= 2));
}

#[test]
fn a_whole_subnet_of_nodes_fits() {
    let mut fabric = Topology::two_levels(1, 250, 200).to_model();
    fabric.skip_log = true;
    let summary = walk(&mut fabric);
    assert!(summary.is_complete);
    assert_eq!(summary.nodes.len(), 50_251);
}

/// The stated memory for each node rests on these.
#[test]
fn rows_are_small() {
    assert!(
        size_of::<Node>() <= 128 && size_of::<Port>() <= 32,
        "{:?}",
        (size_of::<Node>(), size_of::<Port>())
    );
}
