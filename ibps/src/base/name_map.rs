//! Other names for nodes, from `--node-name-map`.

use mad_core::port::End;
use mad_core::smp::{NodeDescription, NodeInfo};
use mad_core::types::{Guid, NodeType};

use super::built;
use super::inventory::Inventory;
use super::names::node_kind;
use super::node_name;
use super::text::{Escaped, Text, put, text};

#[derive(Default)]
pub(crate) struct NameMap {
    pub(crate) nodes: Inventory,
    /// Why the default file, which nobody asked for, was left out.
    pub(crate) fault: Option<Text>,
}

impl NameMap {
    /// The name for a node GUID. Of several the first counts, as in infiniband-diags.
    pub(crate) fn get(&self, guid: Guid) -> Option<&[u8]> {
        if built::WALK {
            self.nodes.name(guid)
        } else {
            None
        }
    }

    /// A node's name: the map's, or else its own description.
    pub(crate) fn name<'a>(
        &'a self,
        node: &NodeInfo,
        description: &'a NodeDescription,
    ) -> &'a [u8] {
        self.get(node.node_guid()).unwrap_or(description.text())
    }

    /// The name of a port's node, as a table shows it.
    pub(crate) fn short(&self, end: &End) -> Text {
        Text::of(Escaped(node_name::short(
            self.name(&end.node, &end.description),
        )))
    }

    /// Such as "leaf-3[12]".
    pub(crate) fn brief(&self, end: &End) -> Text {
        match self.short(end) {
            name if name.is_empty() => text!("{}[{}]", end.node.node_guid(), end.port),
            name => text!("{}[{}]", name, end.port),
        }
    }

    /// Such as "leaf-3 port 12 (switch)".
    pub(crate) fn title(&self, end: &End) -> Text {
        let mut title = self.short(end);
        let space = if title.is_empty() { "" } else { " " };
        put!(title, "{}port {}", space, end.port);
        if end.node.node_type() != NodeType::CA {
            put!(title, " ({})", node_kind(&end.node));
        }
        title
    }
}
