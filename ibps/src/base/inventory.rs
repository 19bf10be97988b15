//! A fabric's nodes and cables by GUID, as saved in a file or as just seen.

use mad_core::port::{Speed, Width};
use mad_core::types::{Guid, NodeType};

use super::sort::sort;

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
}

/// A node, a cable as seen from one end, or a port that is known to have no link.
#[derive(Clone, Copy)]
pub(crate) struct Item {
    pub(crate) at: Socket,
    /// The cable's other end, or [`Socket::NOWHERE`].
    pub(crate) far: Socket,
    pub(crate) rate: Option<(Width, Speed)>,
    /// A node's type.
    pub(crate) kind: NodeType,
    /// Where a file has it.
    pub(crate) line: u32,
    /// Where a node's name begins and ends in the inventory's `names`.
    name: (u32, u32),
}

impl Item {
    fn precedes(&self, at: Socket, far: Socket, line: u32) -> bool {
        (self.at, self.far, self.line) < (at, far, line)
    }
}

/// Add the items, [`sort`](Self::sort) them, and only then look anything up.
#[derive(Default)]
pub(crate) struct Inventory {
    items: Vec<Item>,
    names: Vec<u8>,
}

impl Inventory {
    pub(crate) fn add_node(&mut self, guid: Guid, kind: NodeType, name: &[u8], line: usize) {
        let start = self.names.len() as u32;
        self.names.extend_from_slice(name);
        self.add_port(Socket::new(guid, 0), Socket::NOWHERE, None, line);
        if let Some(node) = self.items.last_mut() {
            (node.kind, node.name) = (kind, (start, self.names.len() as u32));
        }
    }

    pub(crate) fn add_port(
        &mut self,
        at: Socket,
        far: Socket,
        rate: Option<(Width, Speed)>,
        line: usize,
    ) {
        self.items.push(Item {
            at,
            far,
            rate,
            kind: NodeType::CA,
            line: line as u32,
            name: (0, 0),
        });
    }

    /// Puts each node before its ports, and items that are alike in the order of their lines.
    pub(crate) fn sort(&mut self) {
        sort(&mut self.items, |one, other| {
            one.precedes(other.at, other.far, other.line)
        });
    }

    pub(crate) fn items(&self) -> &[Item] {
        &self.items
    }

    /// The first item at `at` whose far end is not before `far`, and its index.
    fn search(&self, at: Socket, far: Socket) -> Option<(usize, &Item)> {
        let index = self.items.partition_point(|item| item.precedes(at, far, 0));
        Some((index, self.items.get(index).filter(|item| item.at == at)?))
    }

    /// What is at a port, and its index.
    pub(crate) fn at(&self, socket: Socket) -> Option<(usize, &Item)> {
        self.search(socket, Socket::NOWHERE)
    }

    /// The node that has a port, and its index.
    pub(crate) fn node(&self, socket: Socket) -> Option<(usize, &Item)> {
        self.at(Socket { port: 0, ..socket })
    }

    pub(crate) fn is_switch(&self, socket: Socket) -> bool {
        self.node(socket)
            .is_some_and(|(_, node)| node.kind == NodeType::SWITCH)
    }

    pub(crate) fn name(&self, guid: u64) -> Option<&[u8]> {
        let (start, end) = self.at(Socket::new(Guid(guid), 0))?.1.name;
        self.names.get(start as usize..end as usize)
    }

    /// The cable that joins the same ports as `like`, and its index. Either end gives the same.
    pub(crate) fn cable(&self, like: &Item) -> Option<(usize, &Item)> {
        if like.far == Socket::NOWHERE {
            return None;
        }
        let from = |at, far| self.search(at, far).filter(|(_, item)| item.far == far);
        let (low, high) = (like.at.min(like.far), like.at.max(like.far));
        // A file that was edited may have a cable at one end only.
        from(low, high).or_else(|| from(high, low))
    }
}
