//! Every port that an address means: one or many, and each plane of a multi-plane port.

use mad_core::port::ReadError;
use mad_core::route::Route;

use super::planes::join_remote_planes;
use super::{Absent, Lane, Located, Locator, SearchStage, lanes_of};
use crate::args::{Address, NodeSpec, Ports, Via};
use crate::base::built;
use crate::base::failure::{Fallible, Kind, fail};
use crate::base::names::fold_texts;
use crate::base::port_address::fold_numbers;
use crate::base::text::{Text, text};
use crate::host::{DeadCard, LocalPort};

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

/// Leaves out a plane that is there by itself, and also as a part of its whole port.
fn drop_repeated_planes(ports: &mut Vec<Located>) {
    let lanes = ports.iter().flat_map(|port| &port.lanes);
    let planes: Vec<LocalPort> = lanes
        .filter(|lane| lane.is_plane_of_target())
        .map(|lane| lane.carrier.via)
        .collect();
    let is_repeated = |lane: &Lane| lane.is_local() && planes.contains(&lane.carrier.port);
    ports.retain(|port| !port.lanes.iter().any(is_repeated));
}

impl Locator<'_, '_> {
    /// Surveys the ports. Those that could not be read are among them, with their reasons. It is
    /// empty only if something is [absent](Self::absent).
    pub(crate) fn find(&mut self, address: &Address) -> Fallible<Vec<Located>> {
        self.fabric.host.find_devices()?;
        let has_peer = built::WALK && address.peer;
        self.stage = if has_peer {
            SearchStage::NearEnd
        } else {
            SearchStage::Target
        };
        let mut idle_ports = Vec::new();
        let lanes = match (&address.node, self.local_ports(address)?) {
            (_, Some(mut ports)) => {
                if built::WALK {
                    self.apply_baseline(address, &mut ports);
                }
                let mut lanes = Vec::new();
                for &port in &ports {
                    lanes.push(self.local_lane(port, port.number));
                }
                lanes
            }
            (NodeSpec::Name(names), _) if built::WALK => {
                let lanes;
                (lanes, idle_ports) = self.find_names(names, address)?;
                lanes
            }
            (node, _) => self.ports_of_node(node, &address.ports)?,
        };
        // A name, or an address that several local ports answer to, is no choice among them.
        if !matches!(address.node, NodeSpec::Name(_)) && !self.has_local_rivals {
            self.mean_only_port(&lanes);
        }
        let mut ports: Vec<Located> = lanes
            .into_iter()
            .map(|lane| self.with_planes(lane))
            .collect();
        drop_repeated_planes(&mut ports);
        self.ask_each(&mut lanes_of(&mut ports))?;
        self.stage = SearchStage::Target;
        if has_peer {
            ports = self.find_peers(ports, &address.ports)?;
            ports.extend(self.read_idle_ports(idle_ports)?);
            if ports.is_empty() && self.absent.is_empty() {
                fail!(NoLink, "none of those ports has a link, so none has a peer");
            }
        }
        if matches!(address.node, NodeSpec::Lid(_) | NodeSpec::Guid(_)) && !has_peer {
            self.enter_by_own_cables(&mut lanes_of(&mut ports))?;
        }
        self.settle_addresses(&mut lanes_of(&mut ports))?;
        if let (NodeSpec::Name(_), Ports::Unsaid) = (&address.node, &address.ports)
            && built::WALK
            && self.purpose.judges()
        {
            ports = join_remote_planes(ports);
        }
        Ok(ports)
    }

    /// The ports that the address names, if sysfs alone can say.
    pub(crate) fn local_ports(&mut self, address: &Address) -> Fallible<Option<Vec<LocalPort>>> {
        match &address.node {
            NodeSpec::Locals(members) if built::LISTS => self.listed_ports(members).map(Some),
            _ => self.ports_in_sysfs(address),
        }
    }

    /// The ports of a list, each once.
    fn listed_ports(&mut self, members: &[(Text, Ports)]) -> Fallible<Vec<LocalPort>> {
        let (mut ports, mut unknown) = (Vec::new(), Vec::new());
        for (name, numbers) in members {
            let address = Address {
                node: NodeSpec::Local(name.clone()),
                ports: numbers.clone(),
                peer: false,
            };
            match self.ports_in_sysfs(&address) {
                Ok(Some(own)) => ports.extend(own),
                Err(failure) if failure.kind != Kind::NotFound => return Err(failure),
                Ok(None) | Err(_) => unknown.push(match numbers {
                    Ports::One(number) => text!("{}/{}", name, *number),
                    Ports::List(numbers) => text!("{}/{}", name, fold_numbers(numbers)),
                    Ports::All | Ports::Unsaid => name.clone(),
                }),
            }
        }
        let why = "this host has no such InfiniBand port; see ibps list";
        if !unknown.is_empty() && !self.purpose.judges() {
            fail!(NotFound, "{}: {}", fold_texts(&unknown), why);
        }
        self.note_absent_names(&unknown, why);
        ports.sort_unstable_by_key(|port| (port.device, port.number));
        ports.dedup();
        // A plane beside its whole port would be written to twice.
        let (host, all) = (&mut self.fabric.host, ports.clone());
        ports.retain(|&port| host.parent(port).is_none_or(|whole| !all.contains(&whole)));
        Ok(ports)
    }

    /// Each name counts as a port that has failed.
    pub(super) fn note_absent_names(&mut self, names: &[Text], why: &str) {
        self.absent.extend(names.iter().map(|name| Absent {
            label: name.clone(),
            why: Text::of(why),
        }));
    }

    fn ports_in_sysfs(&mut self, address: &Address) -> Fallible<Option<Vec<LocalPort>>> {
        let host = &mut self.fabric.host;
        let all = match (&address.node, &address.ports) {
            (NodeSpec::All, _) => {
                let rails = host.rails(self.via)?;
                self.coverage = rails.coverage;
                let absent = |card: DeadCard| Absent {
                    label: card.address.0,
                    why: card.why,
                };
                self.absent = rails.dead.into_iter().map(absent).collect();
                rails.ports
            }
            (NodeSpec::Local(name), ports) => match host.whole_ports(&Via::device(name), None) {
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
    fn ports_of_node(&mut self, node: &NodeSpec, ports: &Ports) -> Fallible<Vec<Lane>> {
        let many = built::LISTS && !matches!(ports, Ports::One(_));
        // Many ports are all read afterwards, so for now only their node is wanted.
        let stage = self.stage;
        self.stage = if many { SearchStage::Node } else { stage };
        let found = self.find_one(node, ports.highest())?;
        self.stage = stage;
        if let Err(ReadError::NoSuchPort(_)) = found.survey.near() {
            return Err(found.read_failure());
        }
        let mut lanes = Vec::new();
        let Some(info) = found.survey.node().filter(|_| many) else {
            lanes.push(found);
            return Ok(lanes);
        };
        for number in (0..=info.num_ports().min(254)).filter(|&number| ports.contains(number)) {
            if found.is_local() {
                self.add_local(&mut lanes, found.carrier.via, number);
            } else {
                lanes.push(self.beside(&found, found.route(), number));
            }
        }
        Ok(lanes)
    }

    /// Another port of `found`'s node, or the same one by another route from the same local port.
    pub(super) fn beside(&mut self, found: &Lane, route: &Route, number: u8) -> Lane {
        let mut lane = self.lane(found.carrier, route, number);
        lane.needs_selection = found.needs_selection;
        lane.expected = found.survey.node().map(|node| node.node_guid());
        lane
    }

    /// The lane's port, with its other planes if it is local and has any.
    fn with_planes(&mut self, first: Lane) -> Located {
        let (port, has_planes) = (first.carrier.port, first.is_plane_of_target());
        let mut lanes = vec![first];
        if has_planes {
            for &plane in self.fabric.host.carriers_of(port).iter().skip(1) {
                lanes.push(self.lane(plane, &Route::LOCAL, port.number));
            }
        }
        Located { lanes }
    }
}
