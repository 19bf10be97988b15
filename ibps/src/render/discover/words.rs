//! How the views of a fabric write a node, a port and a rate.

use mad_core::cabling::Socket;
use mad_core::port::{Speed, Width};
use mad_core::types::{Guid, NodeType};
use mad_core::walk::Node;

use crate::base::inventory::Inventory;
use crate::base::name_map::NameMap;
use crate::base::node_name;
use crate::base::text::{Escaped, Hex, Text, text};
use crate::ops::discover::MapEnd;
use crate::render::table::{add_cell, fit};

/// The width of a column of [`Place::short`].
pub(super) const PLACE_WIDTH: usize = 24;

/// A port, or with port 0 a node, whether it is in the map or only in a file.
pub(super) struct Place<'a> {
    pub(super) socket: Socket,
    pub(super) kind: NodeType,
    pub(super) name: &'a [u8],
}

impl<'a> Place<'a> {
    pub(super) fn of(names: &'a NameMap, end: &MapEnd<'a>) -> Self {
        let info = end.node.info();
        Self {
            socket: end.socket(),
            kind: info.node_type(),
            name: names.name(info, end.node.description()),
        }
    }

    /// A port that may be only in a file. A node that was seen has the name that it has now.
    pub(super) fn at(
        socket: Socket,
        names: &'a NameMap,
        seen: &'a Inventory,
        saved: &'a Inventory,
    ) -> Self {
        let known = match seen.cabling().node(socket.node) {
            Some(_) => seen,
            None => saved,
        };
        Self {
            socket,
            kind: known.cabling().node(socket.node).unwrap_or(NodeType::CA),
            name: (names.get(socket.node).or(known.name(socket.node))).unwrap_or_default(),
        }
    }

    fn port(&self) -> Text {
        match self.socket.port {
            0 => Text::new(),
            number => text!("[{}]", number),
        }
    }

    /// Such as `S-0002c90300a00010[12] "leaf-3"`.
    pub(super) fn long(&self) -> Text {
        text!(
            "{}{} \"{}\"",
            id(self.kind, self.socket.node),
            self.port(),
            Escaped(self.name)
        )
    }

    /// Such as `leaf-3[12]`, cut to fit a column.
    pub(super) fn short(&self) -> Text {
        fit(text!("{}{}", self.node_name(), self.port()), PLACE_WIDTH)
    }

    pub(super) fn node_name(&self) -> Text {
        match node_name::short(self.name) {
            [] => id(self.kind, self.socket.node),
            name => Text::of(Escaped(name)),
        }
    }
}

/// Appends the two columns of a cable's ends to a row.
pub(super) fn add_ends(row: Text, near: &Place<'_>, far: Option<&Place<'_>>) -> Text {
    let row = add_cell(row, Some(near.short()), PLACE_WIDTH);
    add_cell(row, far.map(Place::short), PLACE_WIDTH)
}

/// Such as `S-0002c90300a00010`.
fn id(kind: NodeType, guid: Guid) -> Text {
    let letter = match kind {
        NodeType::CA => "H",
        NodeType::SWITCH => "S",
        NodeType::ROUTER => "R",
        _ => "?",
    };
    text!("{}-{}", letter, Hex(guid.0, 16))
}

pub(super) fn node_id(node: &Node) -> Text {
    id(node.info().node_type(), node.info().node_guid())
}

pub(super) fn or_dash(text: Option<Text>) -> Text {
    text.unwrap_or_else(|| text!("-"))
}

/// Such as `4xHDR`.
pub(super) fn rate(rate: Option<(Width, Speed)>) -> Text {
    or_dash(rate.map(|(width, speed)| text!("{}x{}", width.lanes(), speed.name())))
}
