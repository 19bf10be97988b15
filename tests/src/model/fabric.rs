//! The nodes and the clock.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use super::counts::Counts;
use super::faults::Faults;
use super::{Counter, Kind, Manager, Node, NodeId, Phys, Port, PortId, Record, Speed, State};

pub(super) type Hook = Box<dyn FnOnce(&mut Fabric)>;

/// Any number of subnets: nodes that no cable joins are on different ones.
///
/// Index it with a [`NodeId`] or a [`PortId`] to inspect or alter a node or a port.
#[derive(Default)]
pub struct Fabric {
    /// How long a reply takes. [`Fabric::new`] makes it 1.
    pub latency_ms: u64,
    /// The subnet managers, in the order in which they were started.
    pub managers: Vec<Manager>,
    /// Every request, in order.
    pub log: Vec<Record>,
    /// Keeps the log empty, for benchmarks.
    pub skip_log: bool,
    /// Every count that a Set has selected for clearing, in order.
    pub cleared: Vec<(PortId, Counter)>,
    pub(super) counts: Counts,
    pub(super) nodes: Vec<Node>,
    pub(super) faults: Faults,
    pub(super) mads: u64,
    now_ms: u64,
    /// By time, then by order of creation.
    timers: BTreeMap<(u64, u64), Hook>,
    timers_made: u64,
}

impl Fabric {
    /// An empty fabric at time 0.
    pub fn new() -> Self {
        Self {
            latency_ms: 1,
            ..Self::default()
        }
    }

    /// Adds a node that supports every speed of its generation up to `top`, and has no LID.
    ///
    /// Port N of an adapter or router has the GUID `guid + N`.
    pub fn add(&mut self, kind: Kind, name: &str, guid: u64, ports: u8, top: Speed) -> NodeId {
        self.nodes.push(Node::new(kind, name, guid, ports, top));
        NodeId(self.nodes.len() - 1)
    }

    /// Adds an adapter: see [`Fabric::add`].
    pub fn add_adapter(&mut self, name: &str, guid: u64, ports: u8, top: Speed) -> NodeId {
        self.add(Kind::Adapter, name, guid, ports, top)
    }

    /// Adds a switch: see [`Fabric::add`].
    pub fn add_switch(&mut self, name: &str, guid: u64, ports: u8, top: Speed) -> NodeId {
        self.add(Kind::Switch, name, guid, ports, top)
    }

    /// Every node.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes.len()).map(NodeId)
    }

    /// The first node with this description.
    pub fn named(&self, description: &str) -> NodeId {
        let has_it = |&node: &NodeId| self[node].description == description.as_bytes();
        self.nodes().find(has_it).expect("a node of that name")
    }

    /// A port as its node reports it.
    pub fn shown(&self, id: PortId) -> Port {
        let mut port = self[id].clone();
        if self[id.node].quirks.disabled_without_cable && port.peer.is_none() {
            port.set_states(State::Down, Phys::Disabled);
        }
        port
    }

    /// Every port, with each switch's port 0.
    pub fn ports(&self) -> impl Iterator<Item = PortId> + '_ {
        self.nodes()
            .flat_map(|node| self[node].port_numbers().map(move |n| node.port(n)))
    }

    /// The port that holds this one's LID, M_Key and capabilities: itself, or a switch's port 0.
    pub fn end_port(&self, port: PortId) -> PortId {
        if self[port.node].is_switch() {
            port.node.port(0)
        } else {
            port
        }
    }

    /// The LID by which a port is addressed.
    pub fn lid(&self, port: PortId) -> u16 {
        self[self.end_port(port)].lid()
    }

    /// How many requests have been sent, whether logged or not.
    pub fn mad_count(&self) -> u64 {
        self.mads
    }

    /// The virtual time.
    pub fn now_ms(&self) -> u64 {
        self.now_ms
    }

    /// Runs `hook` when that much time has passed.
    pub fn after(&mut self, delay_ms: u64, hook: impl FnOnce(&mut Self) + 'static) {
        self.timers_made += 1;
        self.timers
            .insert((self.now_ms + delay_ms, self.timers_made), Box::new(hook));
    }

    /// When something next happens by itself, such as a step of training or a sweep.
    pub fn next_timer_ms(&self) -> Option<u64> {
        self.timers.first_key_value().map(|(&(time, _), _)| time)
    }

    /// Moves the clock forward, running what falls due. An earlier time does nothing.
    pub fn advance_to(&mut self, time_ms: u64) {
        let time_ms = time_ms.max(self.now_ms);
        while let Some(timer) = self
            .timers
            .first_entry()
            .filter(|timer| timer.key().0 <= time_ms)
        {
            let ((due_ms, _), hook) = timer.remove_entry();
            self.set_clock(due_ms);
            hook(self);
        }
        self.set_clock(time_ms);
    }

    fn set_clock(&mut self, time_ms: u64) {
        self.let_counts_rise(time_ms.saturating_sub(self.now_ms));
        self.now_ms = time_ms;
    }

    /// Lets time pass until nothing more will happen by itself.
    pub fn settle(&mut self) {
        while let Some(time) = self.next_timer_ms() {
            self.advance_to(time);
        }
    }
}

impl Index<NodeId> for Fabric {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.0]
    }
}

impl IndexMut<NodeId> for Fabric {
    fn index_mut(&mut self, node: NodeId) -> &mut Node {
        &mut self.nodes[node.0]
    }
}

impl Index<PortId> for Fabric {
    type Output = Port;

    fn index(&self, port: PortId) -> &Port {
        &self[port.node].ports[usize::from(port.number)]
    }
}

impl IndexMut<PortId> for Fabric {
    fn index_mut(&mut self, port: PortId) -> &mut Port {
        &mut self[port.node].ports[usize::from(port.number)]
    }
}
