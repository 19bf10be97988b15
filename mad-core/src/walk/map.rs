//! What a walk found.

use core::fmt;

use bitfield_struct::bitfield;

use crate::port::{Capabilities, Rates};
use crate::route::Path;
use crate::smp::{NodeDescription, NodeInfo};
use crate::types::{Guid, Lid, NodeType, PhysicalState, PortState};

/// A row of the node table. `NONE` is past the end of any, so looking it up finds nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct NodeId(pub(super) u16);

/// A row of the port table, likewise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PortId(pub(super) u32);

impl NodeId {
    pub(super) const NONE: Self = Self(u16::MAX);
}

impl PortId {
    pub(super) const NONE: Self = Self(u32::MAX);

    pub(super) fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }
}

/// Why part of the map is missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Gap {
    /// The link is up, but nothing answers beyond it.
    Silent,
    /// The node answers, but did not give its description or this port's state or speed.
    Unread,
    /// The next node is more than 63 hops away.
    HopLimit,
    /// The tables have no room for the next node.
    Full,
    /// The next node gave an impossible type or port number.
    Malformed,
    /// The fabric changed here, or stopped answering, on the last walk allowed.
    Unsettled,
    /// Too many switches share this one's GUID to tell them apart, so it was not explored.
    Indistinct,
    /// The node answered BUSY for as long as it was asked. At a port, it is the node beyond.
    Busy,
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Silent => "the link is up, but nothing answers beyond it",
            Self::Unread => "some attributes could not be read",
            Self::HopLimit => "the next node is more than 63 hops away",
            Self::Full => "there is no room for another node",
            Self::Malformed => "the next node's NodeInfo is impossible",
            Self::Unsettled => "the fabric kept changing here",
            Self::Indistinct => "too many switches share this GUID",
            Self::Busy => "the node stayed busy",
        })
    }
}

impl core::error::Error for Gap {}

/// A switch, adapter or router. Nodes that share a GUID are separate nodes.
#[derive(Clone, Debug)]
pub struct Node {
    pub(super) info: NodeInfo,
    pub(super) description: NodeDescription,
    pub(super) first_port: PortId,
    /// The port of another node with this GUID, which answered while this one did.
    pub(super) rival: PortId,
    /// The branches of the search tree by GUID.
    pub(super) children: [NodeId; 2],
    /// A switch's, from its port 0.
    pub(super) capabilities: Option<Capabilities>,
    /// The port by which the route enters. Its peer is the parent link.
    pub(super) entry: u8,
    pub(super) hops: u8,
    pub(super) gap: Option<Gap>,
    pub(super) has_enhanced_port0: bool,
    pub(super) is_being_described: bool,
    /// Whether the walk has given up on it, for the reason in `gap`.
    pub(super) is_abandoned: bool,
}

impl Node {
    /// Its NodeInfo. The port GUID and number in it are those of the port by which it was first met.
    pub fn info(&self) -> &NodeInfo {
        &self.info
    }

    /// Its description; empty if that was not read.
    pub fn description(&self) -> &NodeDescription {
        &self.description
    }

    /// Whether it is a switch.
    pub fn is_switch(&self) -> bool {
        self.info.node_type() == NodeType::SWITCH
    }

    /// Whether it is a switch with an enhanced port 0.
    pub fn has_enhanced_port0(&self) -> bool {
        self.has_enhanced_port0
    }

    /// What is missing about the node itself. Its ports have their own gaps.
    pub fn gap(&self) -> Option<Gap> {
        self.gap
    }

    /// Only switches forward, and the local adapter sends by its own port alone.
    pub(super) fn is_exit(&self, number: u8) -> bool {
        if self.is_switch() {
            number != 0
        } else {
            self.hops == 0 && number == self.entry
        }
    }

    /// Only a switch has a port 0.
    pub(super) fn lowest_port(&self) -> u8 {
        (!self.is_switch()).into()
    }

    /// The caller has checked that the node has this port.
    pub(super) fn port_id(&self, number: u8) -> PortId {
        PortId(
            self.first_port
                .0
                .wrapping_add(number.wrapping_sub(self.lowest_port()).into()),
        )
    }

    pub(super) fn last_port(&self) -> PortId {
        self.port_id(self.info.num_ports())
    }

    pub(super) fn entry_id(&self) -> PortId {
        self.port_id(self.entry)
    }
}

/// A port of a node. Until [`is_read`](Self::is_read), its states and LID are zero.
#[derive(Clone, Debug)]
pub struct Port {
    pub(super) guid: Guid,
    pub(super) peer: PortId,
    pub(super) node: NodeId,
    pub(super) rates: Option<Rates>,
    pub(super) lid: Lid,
    pub(super) sm_lid: Lid,
    pub(super) number: u8,
    pub(super) states: u8,
    pub(super) gap: Option<Gap>,
    pub(super) flags: PortFlags,
}

// The port table is most of a walk's memory.
const _: () = assert!(size_of::<Port>() <= 32);

/// A port's small fields, which share a byte.
#[bitfield(u8)]
pub(super) struct PortFlags {
    #[bits(3)]
    pub(super) lmc: u8,
    pub(super) is_sm: bool,
    pub(super) is_read: bool,
    pub(super) is_visited: bool,
    #[bits(2)]
    __: u8,
}

impl Port {
    pub(super) const fn unread(node: NodeId, number: u8) -> Self {
        Self {
            guid: Guid(0),
            peer: PortId::NONE,
            node,
            rates: None,
            lid: Lid(0),
            sm_lid: Lid(0),
            number,
            states: 0,
            gap: None,
            flags: PortFlags::new(),
        }
    }

    /// Its number.
    pub fn number(&self) -> u8 {
        self.number
    }

    /// Its GUID, which a switch's ports share. Zero unless the walk entered by this port.
    pub fn guid(&self) -> Guid {
        self.guid
    }

    /// Whether its PortInfo was read.
    pub fn is_read(&self) -> bool {
        self.flags.is_read()
    }

    /// Its LID. A switch's is on port 0.
    pub fn lid(&self) -> Lid {
        self.lid
    }

    /// How many low bits of the LID select a path.
    pub fn lmc(&self) -> u8 {
        self.flags.lmc()
    }

    /// The LID at which it believes the master subnet manager to be. A switch's is on port 0.
    pub fn sm_lid(&self) -> Lid {
        self.sm_lid
    }

    /// Whether it claims that a subnet manager runs behind it. A switch's claim is on port 0.
    pub fn is_sm(&self) -> bool {
        self.flags.is_sm()
    }

    /// Its logical state.
    pub fn state(&self) -> PortState {
        PortState::from_bits(self.states)
    }

    /// Its physical state.
    pub fn physical_state(&self) -> PhysicalState {
        PhysicalState::from_bits(self.states >> 4)
    }

    /// Whether its link is physically up.
    pub fn is_up(&self) -> bool {
        self.physical_state() == PhysicalState::LINK_UP
    }

    /// Its speeds and widths, if they were read.
    pub fn rates(&self) -> Option<&Rates> {
        self.rates.as_ref()
    }

    /// What is missing at or beyond this port.
    pub fn gap(&self) -> Option<Gap> {
        self.gap
    }
}

/// Where a GUID was found.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Place<'m> {
    /// The node.
    pub node: &'m Node,
    /// The port by which the path enters it. For an adapter's port GUID, it is that port.
    pub port: &'m Port,
    /// The way there.
    pub path: Path,
}

/// The result of looking for a GUID.
#[derive(Clone, Copy, Debug)]
pub enum Found<'m> {
    /// It is not in the map, which may be [incomplete](Map::is_complete).
    Nowhere,
    /// One node has it.
    Once(Place<'m>),
    /// The nodes at both of these paths have it, and perhaps more.
    Duplicated([Path; 2]),
}

/// The nodes and cables that a walk found. Give its methods only its own nodes and ports.
#[derive(Clone, Copy, Debug)]
pub struct Map<'m> {
    pub(super) nodes: &'m [Node],
    pub(super) ports: &'m [Port],
    pub(super) start_gap: Option<Gap>,
}

impl<'m> Map<'m> {
    /// The map in the tables that a walk has filled, with that walk's [`start_gap`](Self::start_gap).
    pub const fn from_tables(nodes: &'m [Node], ports: &'m [Port], start_gap: Option<Gap>) -> Self {
        Self {
            nodes,
            ports,
            start_gap,
        }
    }

    /// The index of a node in [`nodes`](Self::nodes), in constant time.
    pub fn position(&self, node: &Node) -> usize {
        let first_port = self.ports.get(node.first_port.0 as usize);
        first_port.map_or(self.nodes.len(), |port| port.node.0.into())
    }

    /// Every node: the local one first, and the rest as they answered.
    pub fn nodes(&self) -> &'m [Node] {
        self.nodes
    }

    /// A node's ports in order, from 0 on a switch and otherwise from 1.
    pub fn ports(&self, node: &Node) -> &'m [Port] {
        self.ports
            .get(node.first_port.0 as usize..node.last_port().next().0 as usize)
            .unwrap_or_default()
    }

    /// The other end of a port's cable.
    pub fn peer(&self, port: &Port) -> Option<(&'m Node, &'m Port)> {
        self.end(port.peer)
    }

    /// A shortest path to a node, unless a correction has since made a shorter one.
    pub fn path(&self, node: &Node) -> Option<Path> {
        self.arrival(node.entry_id())
    }

    /// The path by which to address a port. A remote adapter is entered by that port, if it can be.
    pub fn path_to_port(&self, node: &Node, port: &Port) -> Option<Path> {
        let id = if node.hops == 0 {
            node.entry_id()
        } else {
            node.port_id(port.number)
        };
        self.reach(id)
    }

    /// The path to a port's node: by that port if it is an adapter's and has a cable.
    fn reach(&self, id: PortId) -> Option<Path> {
        let (node, port) = self.end(id)?;
        self.arrival(if node.is_switch() || port.peer == PortId::NONE {
            node.entry_id()
        } else {
            id
        })
    }

    /// If `node` has the GUID of an earlier node: the paths to that one and to this.
    pub fn duplicate(&self, node: &Node) -> Option<[Path; 2]> {
        let first_met = node.port_id(node.info.local_port_num());
        Some([self.reach(node.rival)?, self.reach(first_met)?])
    }

    /// Why not even the local node is in the map.
    pub fn start_gap(&self) -> Option<Gap> {
        self.start_gap
    }

    /// Whether there is no gap: not at the start, and in no node or port.
    pub fn is_complete(&self) -> bool {
        self.start_gap.is_none()
            && self.nodes.iter().all(|node| node.gap.is_none())
            && self.ports.iter().all(|port| port.gap.is_none())
    }

    /// Looks for a node GUID, or the GUID of a cabled port.
    pub fn find(&self, guid: Guid) -> Found<'m> {
        let mut found = Found::Nowhere;
        for node in self.nodes {
            let Some(place) = self.place_of(node, guid) else {
                continue;
            };
            if let Found::Once(first) = found {
                return Found::Duplicated(self.duplicate(node).unwrap_or([first.path, place.path]));
            }
            found = Found::Once(place);
        }
        found
    }

    fn place_of(&self, node: &'m Node, guid: Guid) -> Option<Place<'m>> {
        let named = self
            .ports(node)
            .iter()
            .find(|port| port.guid == guid && guid != Guid(0));
        let port = match named {
            Some(port) if !node.is_switch() => port,
            None if node.info.node_guid() != guid => return None,
            _ => self.end(node.entry_id())?.1,
        };
        Some(Place {
            node,
            port,
            path: self.path_to_port(node, port)?,
        })
    }

    pub(super) fn end(&self, id: PortId) -> Option<(&'m Node, &'m Port)> {
        let port = self.ports.get(id.0 as usize)?;
        Some((self.nodes.get(usize::from(port.node.0))?, port))
    }

    /// The path that enters a node by this port, found by going from parent to parent.
    pub(super) fn arrival(&self, mut id: PortId) -> Option<Path> {
        let mut hops_back = heapless::Vec::<u8, { Path::MAX_HOPS }>::new();
        loop {
            let (node, port) = self.end(id)?;
            if node.hops == 0 && port.number == node.entry {
                let mut path = Path::LOCAL;
                hops_back.iter().rev().try_for_each(|&hop| path.push(hop))?;
                return Some(path);
            }
            let (parent, exit) = self.end(port.peer)?;
            hops_back.push(exit.number).ok()?;
            id = parent.entry_id();
        }
    }
}
