//! Other names for nodes, from `--node-name-map`.

use mad_core::port::End;
use mad_core::smp::{NodeDescription, NodeInfo};
use mad_core::types::{Guid, NodeType};

use super::built;
use super::names::node_kind;
use super::text::{Escaped, Text, put};

#[derive(Default)]
pub(crate) struct NameMap {
    /// In order of node GUID.
    pub(crate) entries: Vec<(Guid, Vec<u8>)>,
}

impl NameMap {
    /// A node's name: the map's, or else its own description.
    pub(crate) fn name<'a>(
        &'a self,
        node: &NodeInfo,
        description: &'a NodeDescription,
    ) -> &'a [u8] {
        if built::WALK
            && let Ok(at) = self
                .entries
                .binary_search_by_key(&node.node_guid().0, |entry| entry.0.0)
        {
            return &self.entries[at].1;
        }
        description.text()
    }

    /// Such as "leaf-3 port 12 (switch)".
    pub(crate) fn title(&self, end: &End) -> Text {
        let mut title = Text::of(Escaped(self.name(&end.node, &end.description)));
        let space = if title.is_empty() { "" } else { " " };
        put!(title, "{}port {}", space, end.port);
        if end.node.node_type() != NodeType::CA {
            put!(title, " ({})", node_kind(&end.node));
        }
        title
    }
}
