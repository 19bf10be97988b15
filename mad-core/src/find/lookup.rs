//! Asking the subnet administrator for the LID of a GUID.

use crate::decode_as;
use crate::exchange::{Answer, Instant, Machine, Request};
use crate::sa::{NodeRecord, PathRecord, Query, SaStatus};
use crate::smp::NodeInfo;
use crate::types::{Gid, Guid, Lid};

// The questions, by tag, in the order in which they are sent.
const BY_NODE_GUID: u32 = 0;
const BY_PORT_GUID: u32 = 1;
const BY_PATH: u32 = 2;

/// Asks the subnet administrator (SA) for the LID of a node's or a port's GUID.
///
/// Some SAs drop a NodeRecord query from a port that they do not trust, so a PathRecord is asked
/// for at the same time. The lookup may thus be [done](Machine::is_done) with requests in flight:
/// [`restart`](crate::exchange::Exchange::restart) the exchange then, rather than wait for them.
#[derive(Clone, Debug)]
pub struct LidLookup {
    guid: Guid,
    source: Gid,
    sa: Lid,
    port: u8,
    sent: u8,
    has_node_answer: bool,
    has_port_answer: bool,
    has_path_answer: bool,
    /// To how many of the two NodeRecord queries the SA has said that it has no such record.
    denials: u8,
    found: Option<Lid>,
}

impl LidLookup {
    /// A lookup at the SA with LID `sa`, from the local port with this GID.
    ///
    /// If `guid` is an adapter's node GUID, the LID is that of its port `port`.
    pub fn new(guid: Guid, port: u8, sa: Lid, source_gid_prefix_and_guid: [u8; 16]) -> Self {
        Self {
            guid,
            source: Gid::from_bits(u128::from_be_bytes(source_gid_prefix_and_guid)),
            sa,
            port,
            sent: 0,
            has_node_answer: false,
            has_port_answer: false,
            has_path_answer: false,
            denials: 0,
            found: None,
        }
    }

    /// The LID that the SA gave. Its records can be stale, so ask the node there who it is.
    pub fn found(&self) -> Option<Lid> {
        self.found
    }
}

impl Machine for LidLookup {
    fn next_request(&mut self, _: Instant) -> Option<Request> {
        if self.is_done() {
            return None;
        }
        let node_info = NodeRecord::NODE_INFO;
        let tag = self.sent.into();
        let mad = match tag {
            // An adapter has a record for each port, and a Get must match only one.
            BY_NODE_GUID => Query::new()
                .with(node_info.then(NodeInfo::NODE_GUID), self.guid)
                .with(node_info.then(NodeInfo::LOCAL_PORT_NUM), self.port)
                .get(0),
            BY_PORT_GUID => Query::new()
                .with(node_info.then(NodeInfo::PORT_GUID), self.guid)
                .get(0),
            BY_PATH => Query::new()
                .with(PathRecord::SGID, self.source)
                .with(PathRecord::DGID, Gid::new(self.source.prefix, self.guid))
                .get(0),
            _ => return None,
        };
        self.sent = self.sent.wrapping_add(1);
        Some(Request::new(tag, self.sa, mad))
    }

    fn on_answer(&mut self, _: Instant, tag: u32, answer: Answer<'_>) {
        if self.is_done() {
            return;
        }
        match tag {
            BY_NODE_GUID => self.has_node_answer = true,
            BY_PORT_GUID => self.has_port_answer = true,
            _ => self.has_path_answer = true,
        }
        let lid = match answer {
            Answer::Reply(reply) if tag == BY_PATH => {
                decode_as(reply.bytes()).map_or(Lid(0), PathRecord::dlid)
            }
            Answer::Reply(reply) => decode_as(reply.bytes()).map_or(Lid(0), NodeRecord::lid),
            Answer::Refused(status)
                if tag != BY_PATH && SaStatus::from(status) == SaStatus::NO_RECORDS =>
            {
                self.denials = self.denials.wrapping_add(1);
                return;
            }
            _ => return,
        };
        // An adapter's GUID can also be that of its first port, and then `port` decides.
        if lid.is_unicast() && (tag == BY_NODE_GUID || self.found.is_none()) {
            self.found = Some(lid);
        }
    }

    fn is_done(&self) -> bool {
        match self.found {
            // With a port's record alone, the node's is on its way and may overrule it. With a path
            // alone, no NodeRecord may ever come.
            Some(_) => self.has_node_answer || (self.has_path_answer && !self.has_port_answer),
            None => {
                self.denials == 2
                    || (self.has_node_answer && self.has_port_answer && self.has_path_answer)
            }
        }
    }
}
