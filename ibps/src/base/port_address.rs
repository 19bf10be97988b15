//! Ports as a later command names them.

use mad_core::route::Path;
use mad_core::types::{Guid, Lid};

use super::text::{Show, Text, put};

#[derive(Clone, PartialEq)]
pub(crate) enum NodeBy {
    Device(Text),
    Guid(Guid),
    Path(Path),
    Lid(Lid),
}

/// The options that a later command needs: `-y`, `-C` and `-P`.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct AccessOptions {
    /// Whether it has `-y KEY`, which makes ibps ask for the key.
    pub(crate) asks_key: bool,
    pub(crate) device: Option<Text>,
    pub(crate) port: Option<u8>,
}

/// Some ports of one node.
#[derive(Clone, PartialEq)]
pub(crate) struct PortAddress {
    pub(crate) access: AccessOptions,
    pub(crate) node: NodeBy,
    /// In rising order.
    pub(crate) numbers: Vec<u8>,
}

impl PortAddress {
    pub(crate) fn is_local(&self) -> bool {
        matches!(self.node, NodeBy::Device(_))
    }

    /// Takes in the ports of `other`, if they are the same node's, and says whether it did.
    pub(crate) fn absorb(&mut self, other: &Self) -> bool {
        let is_same_node = self.access == other.access && self.node == other.node;
        if is_same_node {
            self.numbers.extend(&other.numbers);
            self.numbers.sort_unstable();
        }
        is_same_node
    }
}

/// Each option is followed by a space.
impl Show for &AccessOptions {
    fn show(self, text: &mut Text) {
        if self.asks_key {
            text.add("-y KEY ");
        }
        if let Some(device) = &self.device {
            put!(text, "-C {} ", device);
        }
        if let Some(port) = self.port {
            put!(text, "-P {} ", port);
        }
    }
}

impl Show for &PortAddress {
    fn show(self, text: &mut Text) {
        text.add(&self.access);
        match &self.node {
            NodeBy::Device(name) => put!(text, "{}/", name),
            NodeBy::Guid(guid) => put!(text, "-G {} ", *guid),
            NodeBy::Path(path) => put!(text, "-D {} ", path),
            NodeBy::Lid(lid) => put!(text, "{} ", *lid),
        }
        text.add(fold_numbers(&self.numbers));
    }
}

/// Port numbers that rise, as they are typed: `1-8,12`.
pub(crate) fn fold_numbers(numbers: &[u8]) -> Text {
    let (mut list, mut separator) = (Text::new(), "");
    for run in numbers.chunk_by(|a, b| a.checked_add(1) == Some(*b)) {
        match run {
            [first, _, .., last] => put!(list, "{}{}-{}", separator, *first, *last),
            [first, second] => put!(list, "{}{},{}", separator, *first, *second),
            [only] => put!(list, "{}{}", separator, *only),
            [] => {}
        }
        separator = ",";
    }
    list
}
