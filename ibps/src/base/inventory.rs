//! A fabric's nodes, with their names, and its cables: as saved in a file or as just seen.

use mad_core::cabling::{Cabling, Content, Listing, Socket, Span};
use mad_core::port::{Speed, Width};
use mad_core::types::{Guid, NodeType};
use mad_core::walk::{Map, Port};

/// Add the rows, [`sort`](Self::sort) them, and only then look anything up.
#[derive(Default)]
pub(crate) struct Inventory {
    /// A node's tag is the index of its name, and a port's is its line in a file.
    rows: Vec<Listing>,
    names: Vec<u8>,
    /// Where each name ends in `names`.
    name_ends: Vec<u32>,
}

impl Inventory {
    pub(crate) fn add_node(&mut self, guid: Guid, kind: NodeType, name: &[u8]) {
        self.add(
            Socket::new(guid, 0),
            Content::Node(kind),
            self.name_ends.len(),
        );
        self.names.extend_from_slice(name);
        self.name_ends.push(self.names.len() as u32);
    }

    pub(crate) fn add(&mut self, at: Socket, content: Content, tag: usize) {
        let tag = tag as u32;
        self.rows.push(Listing { at, content, tag });
    }

    /// Adds a map's nodes and cables, and the ports that were seen to have no link.
    pub(crate) fn add_map(&mut self, map: &Map<'_>) {
        for node in map.nodes() {
            let guid = node.info().node_guid();
            self.add_node(guid, node.info().node_type(), node.description().text());
            for port in map.ports(node) {
                let content = match map.peer(port) {
                    Some((far_node, far_port)) => Content::Cable(Span {
                        far: Socket::new(far_node.info().node_guid(), far_port.number()),
                        rate: link_rate(map, port),
                    }),
                    None if port.number() == 0 || !port.is_read() || port.is_up() => continue,
                    None => Content::NoLink,
                };
                self.add(Socket::new(guid, port.number()), content, 0);
            }
        }
    }

    pub(crate) fn sort(&mut self) {
        self.rows.sort_unstable_by_key(Listing::order);
    }

    pub(crate) fn rows(&self) -> &[Listing] {
        &self.rows
    }

    pub(crate) fn cabling(&self) -> Cabling<'_> {
        Cabling::new(&self.rows)
    }

    /// Of several names for one node, the first that was added.
    pub(crate) fn name(&self, guid: Guid) -> Option<&[u8]> {
        let index = self.cabling().at(Socket::new(guid, 0))?.tag as usize;
        let start = index.checked_sub(1).map_or(0, |last| self.name_ends[last]);
        Some(&self.names[start as usize..self.name_ends[index] as usize])
    }
}

/// A port's active width and speed, which mean something only while its link is up.
pub(crate) fn link_rate(map: &Map<'_>, port: &Port) -> Option<(Width, Speed)> {
    // For the topology, a cable is read at only one end.
    let port = match map.peer(port) {
        Some((_, far)) if !port.is_up() => far,
        _ => port,
    };
    let rates = port
        .rates()
        .filter(|_| port.is_up() && port.number() != 0)?;
    rates.width.zip(rates.speed)
}
