//! The map while it is drawn: adding nodes, finding them by GUID, and moving cables.

use super::contradiction::{Checked, Contradiction};
use super::map::{Gap, Map, Node, NodeId, Port, PortId};
use super::{MAX_NODES, Table};
use crate::smp::{NodeDescription, NodeInfo};
use crate::types::Guid;

/// How many ports one walk may visit again. A cable that flaps would otherwise never let it end.
const MAX_REVISITS: u8 = 64;

pub(super) struct MapBuilder<'s> {
    nodes: &'s mut dyn Table<Node>,
    ports: &'s mut dyn Table<Port>,
    /// No port before this one is waiting for a visit.
    pub(super) cursor: PortId,
    /// A second place in the same level, from which another switch's ports are visited meanwhile.
    pub(super) scout: PortId,
    pub(super) start_gap: Option<Gap>,
    revisits: u8,
}

impl<'s> MapBuilder<'s> {
    pub(super) fn new(nodes: &'s mut dyn Table<Node>, ports: &'s mut dyn Table<Port>) -> Self {
        let mut chart = Self {
            nodes,
            ports,
            cursor: PortId(0),
            scout: PortId(0),
            start_gap: None,
            revisits: 0,
        };
        chart.clear();
        chart
    }

    pub(super) fn clear(&mut self) {
        self.nodes.keep_rows(0);
        self.ports.keep_rows(0);
        self.cursor = PortId(0);
        self.scout = PortId(0);
        self.start_gap = None;
        self.revisits = 0;
    }

    pub(super) fn map(&self) -> Map<'_> {
        Map {
            nodes: self.nodes.rows(),
            ports: self.ports.rows(),
            start_gap: self.start_gap,
        }
    }

    #[inline(never)] // Inlined at each of its many uses, it costs 300 bytes.
    pub(super) fn node(&self, id: NodeId) -> Checked<&Node> {
        self.nodes
            .rows()
            .get(usize::from(id.0))
            .ok_or(Contradiction::Unmapped)
    }

    pub(super) fn node_mut(&mut self, id: NodeId) -> Checked<&mut Node> {
        self.nodes
            .rows_mut()
            .get_mut(usize::from(id.0))
            .ok_or(Contradiction::Unmapped)
    }

    #[inline(never)] // Likewise.
    pub(super) fn port(&self, id: PortId) -> Checked<&Port> {
        self.ports
            .rows()
            .get(id.0 as usize)
            .ok_or(Contradiction::Unmapped)
    }

    pub(super) fn port_mut(&mut self, id: PortId) -> Checked<&mut Port> {
        self.ports
            .rows_mut()
            .get_mut(id.0 as usize)
            .ok_or(Contradiction::Unmapped)
    }

    /// The node that has this port.
    pub(super) fn owner(&self, id: PortId) -> Checked<&Node> {
        self.node(self.port(id)?.node)
    }

    /// The port by which the route enters the node that has this port.
    pub(super) fn entry_of(&self, id: PortId) -> PortId {
        self.owner(id).map_or(PortId::NONE, Node::entry_id)
    }

    /// What NodeInfo says to a request that enters by this port.
    pub(super) fn label(&self, id: PortId) -> Option<(Guid, u8)> {
        Some((
            self.owner(id).ok()?.info.node_guid(),
            self.port(id).ok()?.number,
        ))
    }

    /// With no such port, the gap is at the start.
    pub(super) fn note_gap(&mut self, id: PortId, gap: Gap) {
        match self.port_mut(id) {
            Ok(port) => port.gap = Some(gap),
            Err(_) => self.start_gap = Some(gap),
        }
    }

    pub(super) fn owner_mut(&mut self, id: PortId) -> Checked<&mut Node> {
        self.node_mut(self.port(id)?.node)
    }

    /// Gives up on the node that has this port: it is asked nothing more.
    pub(super) fn abandon(&mut self, id: PortId, gap: Gap) {
        if let Ok(node) = self.owner_mut(id) {
            node.gap = Some(gap);
            node.is_abandoned = true;
        }
    }

    /// Adds a node and its ports, or nothing if they do not all fit.
    pub(super) fn add(
        &mut self,
        info: &NodeInfo,
        entry: u8,
        hops: u8,
        rival: PortId,
    ) -> Option<NodeId> {
        let (node_count, port_count) = (self.nodes.rows().len(), self.ports.rows().len());
        let id = NodeId(node_count as u16);
        let node = Node {
            info: *info,
            description: NodeDescription::new(),
            first_port: PortId(port_count as u32),
            rival,
            children: [NodeId::NONE; 2],
            capabilities: None,
            entry,
            hops,
            gap: None,
            has_enhanced_port0: false,
            is_being_described: false,
            is_abandoned: false,
        };
        let mut fits = node_count < MAX_NODES;
        for number in u16::from(node.lowest_port())..u16::from(info.num_ports()).wrapping_add(1) {
            fits = fits && self.ports.push_row(Port::unread(id, number as u8));
        }
        if fits && self.nodes.push_row(node) {
            return Some(id);
        }
        self.ports.keep_rows(port_count);
        None
    }

    /// Descends the search tree for the first node with this GUID from row `first` on.
    ///
    /// It is a digital search tree: a GUID's bits choose the branches, so it needs no table of its
    /// own and no balancing. Nodes that share a GUID lie on one branch, in the order of their rows.
    /// If there is no such node, the error is the free branch at which one would hang.
    pub(super) fn search(&self, guid: Guid, first: u16) -> Result<NodeId, (NodeId, bool)> {
        // A vendor's GUIDs differ in their low bits. The product spreads those over the high ones.
        let mut bits = guid.0.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut branch = (NodeId::NONE, false);
        let mut id = NodeId(0);
        while let Ok(node) = self.node(id) {
            if id.0 >= first && node.info.node_guid() == guid {
                return Ok(id);
            }
            bits = bits.rotate_left(1);
            branch = (id, bits & 1 != 0);
            id = node.children[usize::from(branch.1)];
        }
        Err(branch)
    }

    /// Lets [`search`](Self::search) find a node that was just added. The first is the tree's root.
    pub(super) fn index(&mut self, id: NodeId, guid: Guid) {
        if let Err((parent, side)) = self.search(guid, id.0)
            && let Ok(parent) = self.node_mut(parent)
        {
            parent.children[usize::from(side)] = id;
        }
    }

    /// Records a cable, in place of any other at either end. Fails if a route used that one.
    pub(super) fn link(&mut self, one: PortId, other: PortId) -> Checked {
        let ends = [(one, other), (other, one)];
        for &(end, peer) in &ends {
            let former = self.port(end)?.peer;
            if former != PortId::NONE
                && former != peer
                && (self.entry_of(end) == end || self.entry_of(former) == former)
            {
                return Err(Contradiction::CableReplaced);
            }
        }
        for &(end, peer) in &ends {
            let port = self.port_mut(end)?;
            port.gap
                .take_if(|gap| matches!(gap, Gap::Silent | Gap::Busy));
            let former = core::mem::replace(&mut port.peer, peer);
            // A loopback plug makes a port its own peer.
            if former != peer && former != end {
                self.forget(former);
            }
        }
        Ok(())
    }

    /// Forgets all about a port, and has it visited again. Its peer is the caller's to mend.
    pub(super) fn forget(&mut self, id: PortId) {
        if let Ok(port) = self.port_mut(id) {
            *port = Port::unread(port.node, port.number);
            self.revisit(id);
        }
    }

    /// Has a port visited again, or leaves a gap there if that has happened too often.
    pub(super) fn revisit(&mut self, id: PortId) {
        let is_worn_out = self.is_worn_out();
        self.revisits = self.revisits.saturating_add(1);
        self.cursor.0 = self.cursor.0.min(id.0);
        if let Ok(port) = self.port_mut(id) {
            port.flags.set_is_visited(is_worn_out);
            port.gap = is_worn_out.then_some(Gap::Unsettled);
        }
    }

    pub(super) fn is_worn_out(&self) -> bool {
        self.revisits >= MAX_REVISITS
    }

    /// Gives each node this far away the lowest of its shortest paths, whichever answered first.
    ///
    /// No request may be in flight, since those expect to enter by the old port.
    pub(super) fn choose_routes(&mut self, hops: u8) {
        for row in 0..self.ports.rows().len() {
            if let Some((owner, number)) = self.lower_entry(PortId(row as u32), hops)
                && let Ok(node) = self.node_mut(owner)
            {
                node.entry = number;
            }
        }
    }

    /// This port's node and number, if the node is `hops` away and the port is a lower way in.
    fn lower_entry(&self, id: PortId, hops: u8) -> Option<(NodeId, u8)> {
        let map = self.map();
        let (node, port) = map.end(id)?;
        if node.hops != hops || map.peer(port)?.0.hops >= hops {
            return None;
        }
        let (offered, current) = (map.arrival(id)?, map.path(node)?);
        (offered.hops() < current.hops()).then_some((port.node, port.number))
    }
}
