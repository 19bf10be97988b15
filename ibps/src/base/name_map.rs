//! Other names for nodes, from `--node-name-map`.

use mad_core::port::End;
use mad_core::smp::{NodeDescription, NodeInfo};
use mad_core::types::{Guid, NodeType};

use super::built;
use super::names::node_kind;
use super::sort::sort;
use super::text::{Escaped, Text, put};

pub(crate) struct Entry {
    pub(crate) guid: Guid,
    /// Where the file has it.
    pub(crate) line: usize,
    pub(crate) name: Vec<u8>,
}

#[derive(Default)]
pub(crate) struct NameMap {
    /// In order of node GUID, and then of line.
    entries: Vec<Entry>,
    /// Why the default file, which nobody asked for, was left out.
    pub(crate) fault: Option<Text>,
}

impl NameMap {
    pub(crate) fn new(mut entries: Vec<Entry>) -> Self {
        sort(&mut entries, |one, other| {
            (one.guid.0, one.line) < (other.guid.0, other.line)
        });
        Self {
            entries,
            fault: None,
        }
    }

    /// The name for a node GUID. Of several the first counts, as in infiniband-diags.
    pub(crate) fn get(&self, guid: u64) -> Option<&[u8]> {
        if !built::WALK {
            return None;
        }
        let index = self.entries.partition_point(|entry| entry.guid.0 < guid);
        let entry = self
            .entries
            .get(index)
            .filter(|entry| entry.guid.0 == guid)?;
        Some(&entry.name)
    }

    /// A node's name: the map's, or else its own description.
    pub(crate) fn name<'a>(
        &'a self,
        node: &NodeInfo,
        description: &'a NodeDescription,
    ) -> &'a [u8] {
        self.get(node.node_guid().0).unwrap_or(description.text())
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
