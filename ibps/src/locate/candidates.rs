//! The local ports through which an address could be meant.

use mad_core::route::{Path, Route};
use mad_core::types::Lid;

use super::{Locator, Spot, Spots};
use crate::args::{Node, Via};
use crate::base::failure::{Outcome, fail};
use crate::host::Port;

impl Locator<'_, '_> {
    /// Surveys one port through the right local port. The node has answered; its port may not have.
    #[inline(never)] // In its caller's large stack frame, every instruction would be longer.
    pub(crate) fn find_one(&mut self, node: &Node, number: u8) -> Outcome<Box<Spot>> {
        self.fabric.host.find_devices()?;
        let mut spots = match node {
            Node::Path(path) if !path.hops().is_empty() => self.by_path(path, number)?,
            Node::Lid(lid) => self.by_lid(*lid, number)?,
            Node::Guid(guid) => return self.find_guid(*guid, number),
            Node::Local(device) => self.own_ports(&Via::device(device), number)?,
            _ => self.own_ports(self.via, number)?,
        };
        self.ask_rivals(&mut spots)?;
        self.choose(spots)
    }

    /// A local port by a route of no hops, or its first plane.
    pub(super) fn local_spot(&mut self, port: Port, number: u8) -> Box<Spot> {
        let carrier = self.fabric.host.first_carrier(port);
        self.spot(carrier, &Route::LOCAL, number)
    }

    /// Adds port `number` of `beside`'s device, unless it was the last to be added.
    ///
    /// Its own umad device is used if it has one: a Set through another port may pass for a Get.
    pub(super) fn add_local(&mut self, spots: &mut Spots, beside: Port, number: u8) {
        let own = Port { number, ..beside };
        let is_listed = own != beside && self.fabric.host.ports_of(own.device).contains(&own);
        let spot = self.local_spot(if is_listed { own } else { beside }, number);
        let is_same = |last: &Spot| {
            last.carrier == spot.carrier && last.survey.target() == spot.survey.target()
        };
        if !spots.last().is_some_and(|last| is_same(last)) {
            spots.push(spot);
        }
    }

    fn own_ports(&mut self, via: &Via, number: u8) -> Outcome<Spots> {
        let host = &mut self.fabric.host;
        let ports =
            match host.whole_ports(via, Some(number).filter(|&number| number != 0).or(via.port)) {
                // A port that sysfs does not list may still answer through one that it does.
                Err(_) if number != 0 => host.whole_ports(via, None)?,
                ports => ports?,
            };
        let mut spots = Spots::new();
        for &port in &ports {
            spots.push(self.local_spot(port, number));
        }
        Ok(spots)
    }

    /// The first hop is the number of the local port, unless that is a switch's port 0.
    fn by_path(&mut self, path: &Path, number: u8) -> Outcome<Spots> {
        let hop = path.hops().first().copied().unwrap_or(0);
        let mut spots = Spots::new();
        for &carrier in &self.fabric.host.carriers(self.via, None)? {
            if carrier.via.number == hop || carrier.via.number == 0 {
                spots.push(self.spot(carrier, &Route::Directed(*path), number));
            }
        }
        if spots.is_empty() {
            fail!(
                NotFound,
                "there is no such local port {}; see ibps list",
                hop
            );
        }
        Ok(spots)
    }

    /// The local ports that hold the LID come first.
    fn by_lid(&mut self, lid: Lid, number: u8) -> Outcome<Spots> {
        let (mut spots, mut others) = (Spots::new(), Vec::new());
        for &carrier in &self.fabric.host.carriers(self.via, self.via.port)? {
            match self.fabric.host.holds_lid(carrier.port, lid) {
                true => self.add_local(&mut spots, carrier.port, number),
                false => others.push(carrier),
            }
        }
        for &carrier in &others {
            spots.push(self.spot(carrier, &Route::Lid(lid), number));
        }
        Ok(spots)
    }
}
