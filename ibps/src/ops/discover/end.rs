//! One port of a map, and which views it is in.

use mad_core::cabling::Socket;
use mad_core::port::Diagnosis;
use mad_core::route::Path;
use mad_core::types::{Guid, PhysicalState};
use mad_core::walk::{Map, Node, Port};

use crate::args::View;
use crate::base::facts::Facts;
use crate::base::inventory::link_rate;

#[derive(Clone, Copy)]
pub(crate) struct MapEnd<'a> {
    pub(crate) map: &'a Map<'a>,
    pub(crate) node: &'a Node,
    pub(crate) port: &'a Port,
}

impl MapEnd<'_> {
    pub(crate) fn peer(&self) -> Option<Self> {
        let (node, port) = self.map.peer(self.port)?;
        Some(Self {
            node,
            port,
            ..*self
        })
    }

    /// The port that holds this one's LID: itself, or a switch's port 0.
    pub(crate) fn addressed(&self) -> &Port {
        self.map
            .ports(self.node)
            .first()
            .filter(|_| self.node.is_switch())
            .unwrap_or(self.port)
    }

    /// Whether this is its node's lowest port.
    pub(crate) fn is_first(&self) -> bool {
        self.port.number() == u8::from(!self.node.is_switch())
    }

    /// Whether a view lists this port before the other.
    pub(crate) fn precedes(&self, other: &Self) -> bool {
        let key = |end: &Self| (super::rank(end.node), end.port.number());
        key(self) < key(other)
    }

    pub(crate) fn socket(&self) -> Socket {
        Socket::new(self.node.info().node_guid(), self.port.number())
    }

    pub(crate) fn guid(&self) -> Guid {
        match self.node.is_switch() {
            true => self.node.info().port_guid(),
            false => self.port.guid(),
        }
    }

    pub(crate) fn path(&self) -> Option<Path> {
        self.map.path_to_port(self.node, self.port)
    }

    pub(crate) fn facts(&self) -> Facts {
        let port = self.port;
        Facts {
            number: port.number(),
            state: port.is_read().then(|| port.state()),
            physical: port.is_read().then(|| port.physical_state()),
            rate: link_rate(self.map, port),
            lid: Some(self.addressed().lid()).filter(|lid| lid.is_unicast()),
            guid: Some(self.guid()).filter(|guid| guid.0 != 0),
        }
    }

    /// The rate that both ends have enabled, if the link is slower or narrower than that.
    pub(crate) fn allowed_megabits(&self) -> Option<u32> {
        let near = self.port.rates().filter(|_| self.port.is_up())?;
        match Diagnosis::of_rates(near, self.peer()?.port.rates()) {
            Diagnosis::Degraded { allowed_megabits } => Some(allowed_megabits),
            _ => None,
        }
    }

    pub(crate) fn problem(&self) -> Option<Diagnosis> {
        let port = Some(self.port).filter(|port| port.is_read() && port.number() != 0)?;
        let far = self.peer().and_then(|peer| peer.port.rates());
        Diagnosis::problem(port.state(), port.physical_state(), port.rates(), far)
    }

    pub(crate) fn is_in(&self, view: View) -> bool {
        match view {
            View::Topology => true,
            _ if self.port.number() == 0 => false,
            // The states after Polling are Disabled, and those of a port that hears another.
            View::Links => {
                self.port.physical_state() > PhysicalState::POLLING || self.peer().is_some()
            }
            View::Down if self.port.physical_state() == PhysicalState::POLLING => true,
            View::Problems | View::Down => self.problem().is_some(),
            View::Counters | View::Diff => false,
        }
    }
}
