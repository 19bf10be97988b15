//! Which LIDs a map shows to be in use.

use super::{Gap, Map, Port};
use crate::port::{LidRange, Vacancy};
use crate::types::Guid;

impl Map<'_> {
    /// Whether any port but the one with the GUID `own` answers to one of `lids`.
    ///
    /// The walk must have read [`Detail::Links`](super::Detail::Links) or more.
    pub fn vacancy(&self, lids: LidRange, own: Option<Guid>) -> Vacancy {
        // A cable whose speed alone is unknown hides no LID.
        let hides_nothing = |port: &Port| match port.gap {
            Some(Gap::Unread) => port.is_read() && self.peer(port).is_some(),
            gap => gap.is_none(),
        };
        let is_whole = self.start_gap().is_none()
            && self.nodes.iter().all(|node| node.gap.is_none())
            && self.ports.iter().all(hides_nothing);
        let mut vacancy = match is_whole {
            true => Vacancy::Free,
            false => Vacancy::Unknown,
        };
        for node in self.nodes {
            // An adapter's port with no cable here may be on another fabric, with other LIDs.
            let holders = self
                .ports(node)
                .iter()
                .filter(|port| match node.is_switch() {
                    true => port.number == 0,
                    false => self.peer(port).is_some(),
                });
            // Nodes that share a GUID cannot be told apart by it.
            let is_unique = self.duplicate(node).is_none();
            let is_own = |port: &&Port| {
                let guid = if node.is_switch() {
                    node.info.port_guid()
                } else {
                    port.guid
                };
                is_unique && Some(guid) == own
            };
            for port in holders.filter(|port| !is_own(port)) {
                vacancy = vacancy.max(match LidRange::new(port.lid, port.lmc()) {
                    _ if !port.is_read() => Vacancy::Unknown,
                    Some(held) if held.overlaps(lids) => Vacancy::Taken,
                    _ => Vacancy::Free,
                });
            }
        }
        vacancy
    }
}
