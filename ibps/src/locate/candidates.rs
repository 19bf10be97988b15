//! The local ports through which an address could be meant.

use mad_core::route::{Path, Route};
use mad_core::types::Lid;

use super::{Lane, Locator, SearchStage};
use crate::args::{NodeSpec, Via};
use crate::base::failure::{Fallible, fail};
use crate::host::LocalPort;

impl Locator<'_, '_> {
    /// Surveys one port through the right local port. The node has answered; its port may not have.
    pub(crate) fn find_one(&mut self, node: &NodeSpec, number: u8) -> Fallible<Lane> {
        self.fabric.host.find_devices()?;
        let mut lanes = match node {
            NodeSpec::Path(path) if !path.hops().is_empty() => self.by_path(path, number)?,
            NodeSpec::Lid(lid) => self.by_lid(*lid, number)?,
            NodeSpec::Guid(guid) => return self.find_guid(*guid, number),
            NodeSpec::Local(device) => self.own_ports(&Via::device(device), number)?,
            _ => self.own_ports(self.via, number)?,
        };
        self.has_local_rivals = lanes.iter().filter(|lane| lane.is_local()).count() > 1;
        self.mean_only_port(&lanes);
        self.ask_rivals(&mut lanes)?;
        self.choose(lanes)
    }

    /// Lets the key leave by the local port that all these lanes are of, if there is just one.
    pub(super) fn mean_only_port(&mut self, lanes: &[Lane]) {
        // The first port of a list is not yet known to be its only one.
        if let [first, rest @ ..] = lanes
            && first.is_local()
            && !matches!(self.stage, SearchStage::Node)
            && rest
                .iter()
                .all(|lane| lane.carrier.port == first.carrier.port)
        {
            self.fabric.mean(first.carrier.via);
        }
    }

    /// A local port by a route of no hops, or its first plane.
    pub(super) fn local_lane(&mut self, port: LocalPort, number: u8) -> Lane {
        let carrier = self.fabric.host.first_carrier(port);
        self.lane(carrier, &Route::LOCAL, number)
    }

    /// Adds port `number` of `beside`'s device, unless it was the last to be added.
    ///
    /// Its own umad device is used if it has one: a Set through another port may pass for a Get.
    pub(super) fn add_local(&mut self, lanes: &mut Vec<Lane>, beside: LocalPort, number: u8) {
        let own = LocalPort { number, ..beside };
        let host = &mut self.fabric.host;
        let port = if own == beside || host.ports_of(own.device).contains(&own) {
            own
        } else {
            // The further planes of a multi-plane port are ports of its SMI device.
            let mut planes = host.carriers_of(beside).into_iter().map(|plane| plane.via);
            planes
                .find(|plane| plane.number == number)
                .unwrap_or(beside)
        };
        let lane = self.local_lane(port, number);
        let is_same = |last: &Lane| {
            last.carrier == lane.carrier && last.survey.target() == lane.survey.target()
        };
        if !lanes.last().is_some_and(is_same) {
            lanes.push(lane);
        }
    }

    fn own_ports(&mut self, via: &Via, number: u8) -> Fallible<Vec<Lane>> {
        let host = &mut self.fabric.host;
        let ports =
            match host.whole_ports(via, Some(number).filter(|&number| number != 0).or(via.port)) {
                // A port that sysfs does not list may still answer through one that it does.
                Err(_) if number != 0 => host.whole_ports(via, None)?,
                ports => ports?,
            };
        let mut lanes = Vec::new();
        for &port in &ports {
            lanes.push(self.local_lane(port, number));
        }
        Ok(lanes)
    }

    /// The first hop is the number of the local port, unless that is a switch's port 0.
    fn by_path(&mut self, path: &Path, number: u8) -> Fallible<Vec<Lane>> {
        let hop = path.hops().first().copied().unwrap_or(0);
        let mut lanes = Vec::new();
        for &carrier in &self.fabric.host.carriers(self.via, None)? {
            if carrier.via.number == hop || carrier.via.number == 0 {
                lanes.push(self.lane(carrier, &Route::Directed(*path), number));
            }
        }
        // The first hop chooses a local port just as -P does.
        let choice = Via {
            port: Some(hop),
            ..self.fabric.settings.via.clone()
        };
        let has_key = self.fabric.settings.key.is_some();
        for lane in lanes.iter().filter(|_| has_key) {
            if self.fabric.is_only_way(lane.carrier.port, &choice) {
                self.fabric.mean_alone(lane.carrier.via);
            }
        }
        if lanes.is_empty() {
            fail!(
                NotFound,
                "there is no such local port {}; see ibps list",
                hop
            );
        }
        Ok(lanes)
    }

    /// The local ports that hold the LID come first.
    fn by_lid(&mut self, lid: Lid, number: u8) -> Fallible<Vec<Lane>> {
        let (mut lanes, mut others) = (Vec::new(), Vec::new());
        for &carrier in &self.fabric.host.carriers(self.via, self.via.port)? {
            match self.fabric.host.holds_lid(carrier.port, lid) {
                true => self.add_local(&mut lanes, carrier.port, number),
                false => others.push(carrier),
            }
        }
        for &carrier in &others {
            lanes.push(self.lane(carrier, &Route::Lid(lid), number));
        }
        Ok(lanes)
    }
}
