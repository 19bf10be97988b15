//! Every port that an address means: one or many, and each plane of a multi-plane port.

use mad_core::port::ReadError;
use mad_core::route::Route;

use super::{Locator, Spot, Spots};
use crate::args::{Address, Node, Ports, Via};
use crate::base::built;
use crate::base::failure::{Outcome, fail};
use crate::host::Port;

impl Ports {
    /// Whether a port is among them. Where none were given, every port is.
    pub(super) fn contains(&self, number: u8) -> bool {
        match self {
            Self::One(only) => *only == number,
            Self::List(numbers) => numbers.contains(&number),
            Self::All | Self::Unsaid => number != 0,
        }
    }

    /// The highest that is named by number, or else 1, which every node has.
    pub(super) fn highest(&self) -> u8 {
        match self {
            Self::One(number) => *number,
            Self::List(numbers) => numbers.last().copied().unwrap_or(1),
            Self::All | Self::Unsaid => 1,
        }
    }
}

impl Locator<'_, '_> {
    /// Surveys the ports. Those that could not be read are among them, with their reasons, and the
    /// planes of a port follow one another. It is never empty.
    pub(crate) fn find(&mut self, address: &Address) -> Outcome<Spots> {
        self.fabric.host.find_devices()?;
        let scope = self.scope;
        if built::WALK && address.peer {
            (self.scope.peer, self.scope.glance) = (true, false);
        }
        let mut spots = match (&address.node, self.local_ports(address)?) {
            (_, Some(ports)) => {
                let mut spots = Spots::new();
                for &port in &ports {
                    spots.push(self.local_spot(port, port.number));
                }
                spots
            }
            (Node::Name(name), _) if built::WALK => self.find_name(name, &address.ports)?,
            (node, _) => self.ports_of_node(node, &address.ports)?,
        };
        spots = self.with_planes(spots);
        self.ask_each(&mut spots)?;
        self.scope = scope;
        if built::WALK && address.peer {
            spots = self.find_peers(spots, &address.ports)?;
        }
        Ok(spots)
    }

    /// The ports that the address names, if sysfs alone can say.
    pub(crate) fn local_ports(&mut self, address: &Address) -> Outcome<Option<Vec<Port>>> {
        let host = &mut self.fabric.host;
        let all = match (&address.node, &address.ports) {
            (Node::All, _) => host.rails(self.via)?.ports,
            (Node::Local(name), ports) => match host.whole_ports(&Via::device(name), None) {
                Err(failure) if matches!(ports, Ports::Unsaid) => {
                    vec![host.port_under(name).ok_or(failure)?]
                }
                listed => listed?,
            },
            _ => return Ok(None),
        };
        let mut ports = Vec::new();
        for &port in &all {
            let is_meant = match address.ports {
                Ports::One(_) | Ports::List(_) => address.ports.contains(port.number),
                _ => {
                    self.via.port.is_none_or(|number| number == port.number)
                        && host.foreign_kind(port).is_none()
                }
            };
            if is_meant {
                ports.push(port);
            }
        }
        let is_switch = all.first().is_some_and(|port| port.number == 0);
        match &address.ports {
            // The node itself must say whether it has a port that sysfs does not list.
            Ports::One(_) if ports.is_empty() => Ok(None),
            Ports::List(numbers) if numbers.len() != ports.len() => Ok(None),
            Ports::All if is_switch => Ok(None),
            _ if ports.is_empty() => {
                fail!(NotFound, "no local InfiniBand port is meant; see ibps list")
            }
            _ => Ok(Some(ports)),
        }
    }

    /// Finds the node once, and its other ports by the same route.
    fn ports_of_node(&mut self, node: &Node, ports: &Ports) -> Outcome<Spots> {
        let many = built::LISTS && !matches!(ports, Ports::One(_));
        // Many ports are all read afterwards, so for now only their node is wanted.
        let wants_peer = self.scope.peer;
        self.scope.peer &= !many;
        let found = self.find_one(node, ports.highest())?;
        self.scope.peer = wants_peer;
        if let Err(ReadError::NoSuchPort(_)) = found.survey.near() {
            return Err(found.read_failure());
        }
        let mut spots = Spots::new();
        let Some(info) = found.survey.node().filter(|_| many) else {
            spots.push(found);
            return Ok(spots);
        };
        for number in (0..=info.num_ports().min(254)).filter(|&number| ports.contains(number)) {
            if found.is_local() {
                self.add_local(&mut spots, found.carrier.via, number);
            } else {
                spots.push(self.beside(&found, found.route(), number));
            }
        }
        Ok(spots)
    }

    /// Another port of `found`'s node, or the same one by another route from the same local port.
    pub(super) fn beside(&mut self, found: &Spot, route: &Route, number: u8) -> Box<Spot> {
        let mut spot = self.spot(found.carrier, route, number);
        spot.needs_selection = found.needs_selection;
        spot.expected = found.survey.node().map(|node| node.node_guid());
        spot
    }

    /// Adds the other planes of each local port that has several.
    fn with_planes(&mut self, spots: Spots) -> Spots {
        let mut all = Spots::new();
        for spot in spots {
            let (port, has_planes) = (spot.carrier.port, spot.is_plane_of_target());
            all.push(spot);
            if has_planes {
                for &plane in self.fabric.host.carriers_of(port).iter().skip(1) {
                    all.push(self.spot(plane, &Route::LOCAL, port.number));
                }
            }
        }
        all
    }
}
