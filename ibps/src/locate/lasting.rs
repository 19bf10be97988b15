//! Addresses for later. A path or a LID can mean another node tomorrow, so they go by GUID
//! wherever that will lead to the same node afterwards, also with no subnet manager.

use mad_core::find::LidTrace;
use mad_core::port::{End, Setting};
use mad_core::route::{Path, Route};
use mad_core::types::Guid;
use mad_core::walk::Found;

use super::{Lane, Locator, Purpose};
use crate::base::built;
use crate::base::failure::Fallible;
use crate::base::port_address::{AccessOptions, NodeBy, PortAddress};
use crate::fabric::Chart;

/// How a later command is to find a lane's node.
#[derive(Clone, Copy)]
pub(super) enum Lasting {
    Undecided,
    AsUsed,
    /// The path that its LID was found to take.
    ByPath(Path),
    ByGuid {
        /// Without `-C` and `-P` it also works from another host, so they are left out if they can be.
        selects: bool,
    },
}

impl Lane {
    /// The port, for good.
    pub(crate) fn lasting_address(&self) -> PortAddress {
        match (self.end(), self.lasting) {
            (_, Lasting::ByPath(path)) => self.address_by(&Route::Directed(path), self.number()),
            (Some(end), _) if !self.is_local() => self.lasting_address_of(end),
            _ => self.address(),
        }
    }

    /// Whether an end of its cable is at the adapter that the route left by.
    pub(crate) fn is_home(&self, end: &End) -> bool {
        (self.survey.origin()).is_some_and(|own| own.node_guid() == end.node.node_guid())
    }

    /// Either end of its cable, for good.
    pub(crate) fn lasting_address_of(&self, end: &End) -> PortAddress {
        let guid = end.node.node_guid();
        // A route that comes home ends at one plane, and the adapter's GUID would mean them all.
        if self.is_home(end) && self.parent.is_some() && !self.is_local() {
            return self.address_by(&Route::LOCAL, end.port);
        }
        let selects = match (self.lasting, end.route) {
            (_, route) if route.is_local() || guid == Guid(0) => None,
            (Lasting::ByGuid { selects }, _) => Some(selects),
            // No other words reach the peer of a switch that is addressed by LID.
            (_, Route::Combined { .. }) => Some(self.needs_selection),
            _ => None,
        };
        let Some(selects) = selects else {
            return self.address_by(&end.route, end.port);
        };
        PortAddress {
            access: AccessOptions {
                asks_key: self.asks_key,
                device: selects.then(|| self.device.clone()),
                port: selects.then_some(self.carrier.port.number),
            },
            node: NodeBy::Guid(guid),
            numbers: vec![end.port],
        }
    }
}

impl Locator<'_, '_> {
    /// Decides how each port that was read is to be addressed later. This may ask the fabric, and so
    /// comes before any change. After a further walk, it decides again.
    pub(crate) fn settle_addresses(&mut self, lanes: &mut [&mut Lane]) -> Fallible {
        let mut last = None;
        // A later walk may have shown a GUID to be duplicated.
        let is_open =
            |lane: &Lane| matches!(lane.lasting, Lasting::Undecided | Lasting::ByGuid { .. });
        for lane in lanes
            .iter_mut()
            .filter(|lane| lane.end().is_some() && is_open(lane))
        {
            let way = (lane.carrier.via, *lane.route());
            lane.lasting = match last {
                Some((last_way, lasting)) if last_way == way => lasting,
                _ => self.lasting(lane)?,
            };
            last = Some((way, lane.lasting));
        }
        Ok(())
    }

    fn lasting(&mut self, lane: &Lane) -> Fallible<Lasting> {
        let via = lane.carrier.via;
        let can_walk = built::WALK && !self.fabric.has_refused_key(via) && !self.has_twin(lane);
        let is_guid_enough = match self.purpose {
            Purpose::Unguarded(_) => false,
            // A walk has one key, which would no longer be the port's.
            Purpose::Change { change, .. } if change.values().get(Setting::MKey).is_some() => false,
            // The change may cut off the subnet manager, and its undo must work all the same.
            Purpose::Change { .. } => can_walk && self.has_one_key_all_the_way(lane),
            _ => can_walk || matches!(lane.route(), Route::Lid(_)),
        };
        if is_guid_enough {
            let (configured, host) = (&self.fabric.settings.configured_via, &self.fabric.host);
            let port = lane.carrier.port;
            let is_excluded = configured.port.is_some_and(|number| number != port.number)
                || (configured.device.as_deref())
                    .is_some_and(|name| name != host.device_name(port.device));
            let selects = is_excluded || self.fabric.key_needs_choice(via);
            return Ok(Lasting::ByGuid { selects });
        }
        Ok(match self.purpose {
            Purpose::Change { .. } => self.trace(lane)?.map_or(Lasting::AsUsed, Lasting::ByPath),
            _ => Lasting::AsUsed,
        })
    }

    /// The port, once the route that was used is cut. Nothing shows which local port still leads
    /// there, if any does, so none is named.
    pub(crate) fn address_from_elsewhere(&self, lane: &Lane) -> PortAddress {
        let mut address = lane.lasting_address();
        let guid = lane.survey.node().map(|node| node.node_guid());
        if let Some(guid) = guid.filter(|&guid| guid != Guid(0) && !self.has_twin(lane)) {
            address.node = NodeBy::Guid(guid);
            (address.access.device, address.access.port) = (None, None);
        }
        address
    }

    /// Whether some route to the lane's node passed one that kept silent.
    pub(crate) fn is_behind_silence(&self, lane: &Lane) -> bool {
        (lane.survey.node()).is_some_and(|node| self.behind_silence.contains(&node.node_guid()))
    }

    /// Whether the walks so far have seen the node's GUID twice.
    fn has_twin(&self, lane: &Lane) -> bool {
        let Some(node) = lane.survey.node() else {
            return false;
        };
        let is_twice =
            |chart: &Chart| matches!(chart.map().find(node.node_guid()), Found::Duplicated(_));
        self.charts.iter().any(is_twice)
    }

    /// Whether a walk with the lane's key is known to get as far as its node. To find out would be
    /// to count as an attack at each switch on the way that has another.
    pub(super) fn has_one_key_all_the_way(&mut self, lane: &Lane) -> bool {
        let guid = lane.survey.node().map_or(Guid(0), |node| node.node_guid());
        let is_walked = |chart: &Chart| !matches!(chart.map().find(guid), Found::Nowhere);
        if matches!(lane.route(), Route::Directed(path) if path.hops().len() <= 1)
            || self.charts.iter().any(is_walked)
        {
            return true;
        }
        // A node on the way that kept silent will stop a walk too, or has stopped one.
        let chart = self.charted(lane.carrier.via);
        if self.is_behind_silence(lane) || chart.is_some_and(|at| self.charts[at].met_silence()) {
            return false;
        }
        lane.survey.target().key.is_none_or(|key| key.0 == 0)
            // A key that the local port has too is its whole fabric's.
            || self.fabric.holds_key(lane.carrier.via)
    }

    /// The path of a lane that goes by LID, unless a switch on the way keeps it from being followed.
    fn trace(&mut self, lane: &Lane) -> Fallible<Option<Path>> {
        let (lid, onward) = match lane.route() {
            Route::Lid(lid) => (*lid, Path::LOCAL),
            Route::Combined { switch, path, .. } => (*switch, *path),
            _ => return Ok(None),
        };
        let via = lane.carrier.via;
        let mut trace = LidTrace::new(lid, via.number, self.fabric.header_key(via));
        self.fabric.drive(via, &mut trace)?;
        let mut hops = onward.hops().iter();
        Ok((trace.found()).and_then(|path| hops.try_fold(path, |path, &hop| path.then(hop))))
    }
}
