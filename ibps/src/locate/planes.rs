//! A named host's multi-plane port is one cable, though each plane is a port of its own to a walk.

use mad_core::route::Route;
use mad_core::types::{Guid, PhysicalState};

use super::name::Charted;
use super::{Lane, Located, Locator};
use crate::base::facts::is_plane;

impl Locator<'_, '_> {
    /// Adds the ports that have a cable and no link: one in Training, and a plane, which is a part
    /// of a cable whose other planes have one.
    pub(super) fn add_linkless_ports(&mut self, lanes: &mut Vec<Lane>, nodes: &[Charted]) {
        for &found in nodes {
            let (map, node) = self.node_of(found);
            let guid = node.info().node_guid();
            let lost: Vec<_> = (map.ports(node).iter())
                .filter(|port| !port.is_up())
                .filter(|port| {
                    port.physical_state() == PhysicalState::TRAINING
                        || port.rates().is_some_and(|own| is_plane(node.info(), own))
                })
                .filter(|port| !lanes.iter().any(|lane| lane.covers(guid, port.number())))
                .filter_map(|port| Some((port.number(), map.path_to_port(node, port)?)))
                .collect();
            for (number, path) in lost {
                let mut lane = self.lane(found.carrier, &Route::Directed(path), number);
                lane.expected = Some(guid);
                lanes.push(lane);
            }
        }
    }
}

/// Makes one port of the planes of each remote adapter.
pub(super) fn join_remote_planes(ports: Vec<Located>) -> Vec<Located> {
    let mut joined: Vec<(Option<Guid>, Located)> = Vec::new();
    for port in ports {
        let adapter = (port.lanes.iter().filter(|lane| !lane.is_local()))
            .find_map(Lane::end)
            .filter(|end| is_plane(&end.node, &end.rates()))
            .map(|end| end.node.node_guid());
        match adapter.and_then(|_| joined.iter_mut().rfind(|row| row.0 == adapter)) {
            Some((_, whole)) => {
                whole.lanes.extend(port.lanes);
                whole.lanes.sort_unstable_by_key(Lane::number);
            }
            None => joined.push((adapter, port)),
        }
    }
    joined.into_iter().map(|row| row.1).collect()
}
