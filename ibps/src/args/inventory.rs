//! A fabric's nodes and cables by GUID, as saved in a file or as just seen.

use mad_core::port::{Speed, Width};
use mad_core::types::{Guid, NodeType};

use crate::base::sort::sort;

/// A port of a node. Port 0 has no cable, and stands for the node itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Socket {
    pub(crate) node: u64,
    pub(crate) port: u8,
}

impl Socket {
    pub(crate) const NOWHERE: Self = Self { node: 0, port: 0 };

    pub(crate) fn new(node: Guid, port: u8) -> Self {
        Self { node: node.0, port }
    }

    pub(crate) fn whole_node(self) -> Self {
        Self { port: 0, ..self }
    }
}

/// A node, a cable as seen from one end, or a port that is known to have no link.
pub(crate) struct Item {
    pub(crate) at: Socket,
    /// The cable's other end, or [`Socket::NOWHERE`].
    pub(crate) far: Socket,
    pub(crate) rate: Option<(Width, Speed)>,
    pub(crate) kind: NodeType,
    /// A node's description.
    pub(crate) description: Vec<u8>,
    /// Where a file has it.
    pub(crate) line: usize,
}

impl Item {
    pub(crate) fn new(at: Socket, kind: NodeType) -> Self {
        Self {
            at,
            far: Socket::NOWHERE,
            rate: None,
            kind,
            description: Vec::new(),
            line: 0,
        }
    }

    pub(crate) fn is_cable(&self) -> bool {
        self.far.port != 0
    }

    fn precedes(&self, at: Socket, far: Socket) -> bool {
        (self.at, self.far) < (at, far)
    }
}

/// Items in order, so that each node is followed by its ports.
pub(crate) struct Inventory(Vec<Item>);

impl Inventory {
    pub(crate) fn new(mut items: Vec<Item>) -> Self {
        sort(&mut items, |one, other| one.precedes(other.at, other.far));
        Self(items)
    }

    pub(crate) fn items(&self) -> &[Item] {
        &self.0
    }

    /// The first item at `at` whose far end is not before `far`, and its index.
    fn search(&self, at: Socket, far: Socket) -> Option<(usize, &Item)> {
        let index = self.0.partition_point(|item| item.precedes(at, far));
        Some((index, self.0.get(index).filter(|item| item.at == at)?))
    }

    /// What is at a port, and its index.
    pub(crate) fn at(&self, socket: Socket) -> Option<(usize, &Item)> {
        self.search(socket, Socket::NOWHERE)
    }

    /// The cable between two ports, and its index. That is the same from either end.
    pub(crate) fn cable(&self, one: Socket, other: Socket) -> Option<(usize, &Item)> {
        let from = |at, far| self.search(at, far).filter(|(_, item)| item.far == far);
        let (low, high) = (one.min(other), one.max(other));
        // A file that was edited may have a cable at one end only.
        from(low, high).or_else(|| from(high, low))
    }
}
