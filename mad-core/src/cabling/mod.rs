//! A fabric's nodes and cables by GUID, and what has become of them since they were saved.
//!
//! A [`Cabling`] is a sorted table of the caller's. It may come from a file, from a
//! [walk](crate::walk), or from the few ports that a program has read. A [`Comparison`] of two sends
//! nothing and keeps no state, so it can be asked about one cable or about all.
//!
//! ```
//! use mad_core::cabling::{Cabling, Comparison, Content, Drift, Listing, Socket, Span};
//! use mad_core::types::{Guid, NodeType};
//!
//! let (host, leaf) = (Socket::new(Guid(1), 1), Socket::new(Guid(2), 7));
//! let row = |at, content| Listing { at, content, tag: 0 };
//! let saved = [
//!     row(host.of_node(), Content::Node(NodeType::CA)),
//!     row(host, Content::Cable(Span { far: leaf, rate: None })),
//!     row(leaf.of_node(), Content::Node(NodeType::SWITCH)),
//!     row(leaf, Content::Cable(Span { far: host, rate: None })),
//! ];
//! let seen = [row(leaf.of_node(), Content::Node(NodeType::SWITCH)), row(leaf, Content::NoLink)];
//!
//! let comparison = Comparison {
//!     saved: Cabling::new(&saved),
//!     seen: Cabling::new(&seen),
//!     is_complete: true,
//! };
//! assert!(comparison.differences().map(|it| (it.drift, it.near)).eq([(Drift::Gone, host)]));
//! ```

mod compare;
#[cfg(test)]
mod tests;

pub use compare::{Comparison, Difference, Drift};

use crate::port::{Speed, Width};
use crate::types::{Guid, NodeType};

/// A port of a node. Port 0 has no cable, and stands for the node itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Socket {
    /// The node's GUID.
    pub node: Guid,
    /// The port's number.
    pub port: u8,
}

impl Socket {
    /// That port of that node.
    pub const fn new(node: Guid, port: u8) -> Self {
        Self { node, port }
    }

    /// The socket that stands for this port's node.
    pub const fn of_node(self) -> Self {
        Self::new(self.node, 0)
    }
}

/// A cable, as seen from one end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// The other end.
    pub far: Socket,
    /// The link's width and speed, if they are known.
    pub rate: Option<(Width, Speed)>,
}

/// What is known to be at a socket.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// A node of this type, at its port 0.
    Node(NodeType),
    /// A port that was seen to have no link. A port that was not seen has no row.
    NoLink,
    /// One end of a cable.
    Cable(Span),
}

/// A row of a [`Cabling`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Listing {
    /// The port, or the node.
    pub at: Socket,
    /// What is there.
    pub content: Content,
    /// The caller's own, such as the line of a file. Of rows that are alike, the lowest tag counts.
    pub tag: u32,
}

impl Listing {
    /// The cable, if this row is the end of one.
    pub const fn span(&self) -> Option<Span> {
        match self.content {
            Content::Cable(span) => Some(span),
            Content::Node(_) | Content::NoLink => None,
        }
    }

    /// What the rows are sorted by. It puts each node before its ports.
    pub fn order(&self) -> impl Ord + use<> {
        (self.at, self.far(), self.tag)
    }

    fn far(&self) -> Option<Socket> {
        self.span().map(|span| span.far)
    }
}

/// Nodes, cables, and ports with no link.
///
/// A node or a cable may be listed twice, as by the walks of two fabrics, and then counts once.
#[derive(Clone, Copy, Debug)]
pub struct Cabling<'a> {
    rows: &'a [Listing],
}

impl<'a> Cabling<'a> {
    /// The rows must be sorted by [`Listing::order`], and have each cable at both of its ends.
    /// Otherwise the answers are wrong, but nothing panics.
    pub const fn new(rows: &'a [Listing]) -> Self {
        Self { rows }
    }

    /// The rows from the first that is not before this cable.
    fn rows_from(self, at: Socket, far: Option<Socket>) -> &'a [Listing] {
        let start = (self.rows).partition_point(|row| (row.at, row.far()) < (at, far));
        self.rows.get(start..).unwrap_or_default()
    }

    /// What is at a socket, if that is known.
    pub fn at(self, socket: Socket) -> Option<&'a Listing> {
        (self.rows_from(socket, None).first()).filter(|row| row.at == socket)
    }

    /// The type of a node, if it is listed.
    pub fn node(self, guid: Guid) -> Option<NodeType> {
        match self.at(Socket::new(guid, 0))?.content {
            Content::Node(kind) => Some(kind),
            Content::NoLink | Content::Cable(_) => None,
        }
    }

    /// Whether a node is listed as a switch.
    pub fn is_switch(self, guid: Guid) -> bool {
        self.node(guid) == Some(NodeType::SWITCH)
    }

    /// The cable from `near` to `far`, if there is one.
    pub fn cable(self, near: Socket, far: Socket) -> Option<Span> {
        let row = self.rows_from(near, Some(far)).first()?;
        row.span().filter(|span| row.at == near && span.far == far)
    }

    /// The cable at a port. Only a duplicated GUID or an edited file gives a port several.
    pub fn cable_at(self, near: Socket) -> Option<Span> {
        let rows = self.rows_from(near, None).iter();
        rows.take_while(|row| row.at == near)
            .find_map(Listing::span)
    }

    /// Every node's row, by GUID.
    pub fn nodes(self) -> impl Iterator<Item = &'a Listing> {
        distinct(self.rows).filter(|row| matches!(row.content, Content::Node(_)))
    }

    /// Every cable, once from each end.
    pub fn cables(self) -> impl Iterator<Item = (Socket, Span)> {
        distinct(self.rows).filter_map(|row| Some((row.at, row.span()?)))
    }

    /// One node's cables, by port.
    pub fn cables_of(self, node: Guid) -> impl Iterator<Item = (Socket, Span)> {
        distinct(self.rows_from(Socket::new(node, 0), None))
            .take_while(move |row| row.at.node == node)
            .filter_map(|row| Some((row.at, row.span()?)))
    }
}

/// The first of each run of rows that are alike.
fn distinct(rows: &[Listing]) -> impl Iterator<Item = &Listing> {
    let mut last = None;
    rows.iter().filter(move |row| {
        let key = (row.at, row.far());
        last.replace(key) != Some(key)
    })
}
