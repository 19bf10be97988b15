//! Asking each fabric's subnet administrator (SA) for the LID of a GUID.

use mad_core::exchange::{Answer, Instant, Machine, Request};
use mad_core::route::Route;
use mad_core::sa::{NodeRecord, Query};
use mad_core::smp::NodeInfo;
use mad_core::types::{Guid, Lid, PortState};

use super::Locator;
use crate::failure::{Outcome, failure};
use crate::host::{Job, Port, Task};

const BY_PORT_GUID: u32 = 0;
const BY_NODE_GUID: u32 = 1;

/// Asks one SA for the GUID as a port's and as a node's, both at once.
struct Lookup {
    guid: Guid,
    port: u8,
    sa: Option<Lid>,
    sent: u32,
    answers: u32,
    found: Option<Lid>,
}

impl Machine for Lookup {
    fn next_request(&mut self, _: Instant) -> Option<Request> {
        let node_info = NodeRecord::NODE_INFO;
        let tag = self.sent;
        let query = match tag {
            BY_PORT_GUID => Query::new().with(node_info.then(NodeInfo::PORT_GUID), self.guid),
            // An adapter has a record for each port, and a Get must match only one.
            BY_NODE_GUID => Query::new()
                .with(node_info.then(NodeInfo::NODE_GUID), self.guid)
                .with(node_info.then(NodeInfo::LOCAL_PORT_NUM), self.port),
            _ => return None,
        };
        self.sent += 1;
        Some(Request::new(tag, self.sa?, query.get(0)))
    }

    fn on_answer(&mut self, _: Instant, tag: u32, answer: Answer<'_>) {
        self.answers += 1;
        if let Answer::Reply(reply) = answer
            && (tag == BY_NODE_GUID || self.found.is_none())
        {
            self.found = Some(reply.attribute::<NodeRecord>().lid())
                .filter(|lid| lid.is_unicast())
                .or(self.found);
        }
    }

    fn is_done(&self) -> bool {
        self.sa.is_none() || self.answers > BY_NODE_GUID
    }
}

impl Task for Lookup {}

impl Locator<'_, '_> {
    /// The LID of the SA, unless the port cannot talk to one.
    fn administrator(&mut self, port: Port) -> Option<Lid> {
        let session = &mut *self.session;
        session.settings.sa_lid.or_else(|| {
            let is_active = session
                .state(port)
                .is_none_or(|state| state == PortState::ACTIVE);
            is_active.then(|| session.lid(port, "sm_lid"))?
        })
    }

    /// Adds an attempt for each local port: by the LID that its SA gave, or else failed.
    pub(super) fn ask_administrators(&mut self, guid: Guid) -> Outcome {
        let mut lookups = Vec::new();
        for &port in &self.session.allowed_ports(self.session.settings.port)? {
            let sa = self.administrator(port);
            lookups.push(Lookup {
                guid,
                port: self.port,
                sa,
                sent: 0,
                answers: 0,
                found: None,
            });
            self.add(port, &Route::LOCAL);
        }
        let mut jobs = Vec::new();
        for (attempt, task) in self.attempts.iter_mut().zip(&mut lookups) {
            jobs.push(Job {
                channel: &mut attempt.channel,
                task,
            });
        }
        self.session.drive_all(&mut jobs)?;
        for (attempt, lookup) in self.attempts.iter_mut().zip(&lookups) {
            attempt.set_route(&Route::Lid(lookup.found.unwrap_or(Lid::PERMISSIVE)));
            if lookup.found.is_none() {
                attempt
                    .channel
                    .failure
                    .get_or_insert_with(|| failure!(NotFound, "no SA knows it"));
            }
        }
        Ok(())
    }
}
