//! Multi-plane adapters, such as ConnectX-8. Each port of such a node is a plane of one cable.

use super::{Fabric, NodeId, PortId, Speed};

/// What firmware does with a Set(PortInfo) to one plane. Which is true is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Planes {
    /// It applies it to that plane alone.
    Independent,
    /// It applies it to every plane.
    Coupled,
}

impl Fabric {
    /// Adds an XDR adapter whose `count` planes all have the port GUID `guid + 1`.
    pub fn add_multi_plane(&mut self, name: &str, guid: u64, count: u8, planes: Planes) -> NodeId {
        let node = self.add_adapter(name, guid, count, Speed::Xdr);
        self[node].planes = Some(planes);
        for number in 1..=count {
            self[node.port(number)].guid = guid + 1;
        }
        node
    }

    /// Every plane of the cable that this port is one plane of; for an ordinary port, itself.
    pub fn planes_of(&self, port: PortId) -> Vec<PortId> {
        let node = &self[port.node];
        match node.planes {
            Some(_) => node.port_numbers().map(|n| port.node.port(n)).collect(),
            None => vec![port],
        }
    }

    /// The ports that a Set to this one reaches.
    pub fn coupled_with(&self, port: PortId) -> Vec<PortId> {
        match self[port.node].planes {
            Some(Planes::Coupled) => self.planes_of(port),
            _ => vec![port],
        }
    }

    /// The plane that is furthest from Active, whose state the adapter's own device shows.
    pub fn worst_plane(&self, port: PortId) -> PortId {
        let planes = self.planes_of(port).into_iter();
        let worst = planes.min_by_key(|&plane| self[plane].state());
        worst.expect("at least one plane")
    }
}
