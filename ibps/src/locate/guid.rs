//! Finding a GUID: among the local ports, then through the SA.

use mad_core::exchange::{Answer, Instant, Machine, Request};
use mad_core::route::Route;
use mad_core::sa::{NodeRecord, Query};
use mad_core::smp::NodeInfo;
use mad_core::types::{Guid, Lid, NodeType, PortState};

use super::{Attempt, Locator};
use crate::failure::{Cause, Failure, Kind, Outcome, failure};
use crate::host::{Channel, Job, Port, Task};

const BY_PORT_GUID: u32 = 0;
const BY_NODE_GUID: u32 = 1;

/// Asks one SA for the GUID as a port's and as a node's, both at once.
struct Lookup {
    guid: Guid,
    port: u8,
    sa: Option<Lid>,
    sent: u32,
    answers: u32,
    sa_answered: bool,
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
        self.sa_answered |= !matches!(answer, Answer::Silence);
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

fn wrong_port(kind: Kind, guid: Guid, owner: u8, named: u8) -> Failure {
    Cause::new(
        kind,
        format_args!(
            "{guid} is the GUID of port {owner}, not of port {named}; name one port, or use the node GUID"
        ),
    )
}

impl Locator<'_, '_> {
    pub(super) fn find_guid(&mut self, guid: Guid) -> Outcome<Attempt> {
        self.add_local_guid(guid)?;
        if self.attempts.is_empty() {
            self.ask_administrators(guid)?;
        }
        self.ask()?;
        let chosen = self.choose()?;
        let named = self.address.port;
        match chosen.survey.node() {
            Some(node)
                if node.node_type() != NodeType::SWITCH
                    && node.node_guid() != guid
                    && named != 0
                    && !chosen.is_local()
                    && node.local_port_num() != named =>
            {
                Err(wrong_port(
                    Kind::Refused,
                    guid,
                    node.local_port_num(),
                    named,
                ))
            }
            _ => Ok(chosen),
        }
    }

    /// A GUID is unique, so every device is looked at, whatever `-C` and `-P` say.
    fn add_local_guid(&mut self, guid: Guid) -> Outcome {
        self.session.allowed_devices()?;
        let named = self.address.port;
        let mut other_port = None;
        for device in 0..self.session.host.device_count() {
            let is_node = self.session.node_guid(device) == Some(guid);
            for port in self.session.ports_of(device) {
                if !is_node && self.session.port_guid(port) != Some(guid) {
                    continue;
                }
                match is_node || named == 0 || port.number == 0 || port.number == named {
                    true => self.add_local(port),
                    false => other_port = Some(port.number),
                }
            }
        }
        match other_port {
            Some(owner) if self.attempts.is_empty() => {
                Err(wrong_port(Kind::Usage, guid, owner, named))
            }
            _ => Ok(()),
        }
    }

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

    /// Leaves an attempt for each local port: by the LID that its SA gave, or failed.
    fn ask_administrators(&mut self, guid: Guid) -> Outcome {
        let mut lookups = Vec::new();
        for port in self.session.allowed_ports(self.session.settings.port)? {
            let sa = self.administrator(port);
            let lookup = Lookup {
                guid,
                port: self.address.port,
                sa,
                sent: 0,
                answers: 0,
                sa_answered: false,
                found: None,
            };
            lookups.push((Channel::new(port), lookup));
        }
        let mut jobs = Vec::new();
        for (channel, lookup) in &mut lookups {
            jobs.push(Job {
                channel,
                task: lookup,
            });
        }
        self.session.drive_all(&mut jobs)?;
        for (mut channel, lookup) in lookups {
            self.add(channel.port, Route::Lid(lookup.found.unwrap_or(Lid(0))));
            let name = self.session.host.name(channel.port);
            if lookup.found.is_none() && channel.failure.is_none() {
                channel.failure = Some(match lookup.sa_answered {
                    true => failure!(
                        NotFound,
                        "the subnet manager of {name} does not know {guid}"
                    ),
                    false => failure!(
                        NotFound,
                        "no subnet manager answers {name}, so {guid} is unknown; use -D"
                    ),
                });
            }
            if let Some(attempt) = self.attempts.last_mut() {
                attempt.channel = channel;
            }
        }
        Ok(())
    }
}
