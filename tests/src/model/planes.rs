//! Multi-plane adapters, such as ConnectX-8. Each port of such a node is a plane of one cable.

use super::{Fabric, NodeId, PortId, Speed, Width};

/// What firmware does with a Set(PortInfo) to one plane. Which is true is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Planes {
    /// It applies it to that plane alone.
    Independent,
    /// It applies it to every plane.
    Coupled,
}

impl Fabric {
    /// Adds an XDR adapter whose `count` planes share four lanes and the port GUID `guid + 1`.
    pub fn add_multi_plane(&mut self, name: &str, guid: u64, count: u8, planes: Planes) -> NodeId {
        let node = self.add_adapter(name, guid, count, Speed::Xdr);
        self[node].planes = Some(planes);
        let width = if count > 2 { Width::X1 } else { Width::X2 };
        for number in 1..=count {
            self[node.port(number)].guid = guid + 1;
            self[node.port(number)].support_widths(width.and_below());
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

    /// Whether two ports are one, or planes of one.
    pub(super) fn is_same_cable(&self, one: PortId, other: PortId) -> bool {
        one == other || (one.node == other.node && self[one.node].planes.is_some())
    }

    /// The plane by which a packet from QP1 leaves. It is assumed to find one that leads to its LID.
    pub(super) fn plane_towards(&self, from: PortId, lid: u16) -> PortId {
        let leads_there = |&plane: &PortId| self.follow_lid(plane, lid, true).is_some();
        match self[from.node].planes {
            Some(_) => self
                .planes_of(from)
                .into_iter()
                .find(leads_there)
                .unwrap_or(from),
            None => from,
        }
    }
}
