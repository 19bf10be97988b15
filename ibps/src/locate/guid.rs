//! Finding a GUID: among the local ports, then through the SA, then by a walk.

use mad_core::route::{Path, Route};
use mad_core::types::{Guid, NodeType};

use super::{Attempt, Locator};
use crate::discover::{Found, search};
use crate::failure::{Cause, Failure, Kind, Outcome, fail, failure};
use crate::session::note;
use crate::text::text;

fn wrong_port(kind: Kind, guid: Guid, owner: u8, named: u8) -> Failure {
    Cause::new(
        kind,
        text!(
            "{} is the GUID of port {}, not of port {}; name one port, or use the node GUID",
            guid,
            owner,
            named
        ),
    )
}

impl Locator<'_, '_> {
    #[inline(never)]
    pub(super) fn find_guid(&mut self, guid: Guid) -> Outcome<Box<Attempt>> {
        self.guid = Some(guid);
        self.add_local_guid(guid)?;
        let is_remote = self.attempts.is_empty();
        if is_remote {
            self.ask_administrators(guid)?;
        }
        self.ask()?;
        if is_remote && !self.attempts.iter().any(|attempt| attempt.has_answer()) {
            self.walk_to(guid, None)?;
        }
        let chosen = self.choose()?;
        let named = self.port;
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
        let named = self.port;
        let mut other_port = None;
        for device in 0..self.session.host.device_count() {
            let is_node = self.session.node_guid(device) == Some(guid);
            for &port in &self.session.ports_of(device) {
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

    /// Walks from the port of each attempt that can still be used, and asks by the paths found.
    pub(super) fn walk_to(&mut self, guid: Guid, avoid: Option<(Guid, u8)>) -> Outcome {
        let mut attempts = std::mem::take(&mut self.attempts);
        let mut is_wanted = true;
        for attempt in &mut attempts {
            let channel = &mut attempt.channel;
            channel.failure.take_if(|failure| {
                matches!(failure.kind, Kind::NotFound | Kind::NoAnswer | Kind::NoLink)
            });
            if channel.failure.is_none() {
                channel.failure = self.link_hindrance(channel.port, false).err();
            }
            if channel.failure.is_some() || !is_wanted {
                channel
                    .failure
                    .get_or_insert_with(|| failure!(NotFound, "not searched"));
                continue;
            }
            let name = self.session.host.name(channel.port);
            let path = match search(
                self.session,
                channel,
                guid,
                self.port,
                self.is_change,
                avoid,
            ) {
                Ok(Found::Duplicated([first, second])) if self.is_change => fail!(
                    Ambiguous,
                    "{} is a duplicate GUID: from {} it is at {} and at {}. Address one with -D",
                    guid,
                    name,
                    &first,
                    &second
                ),
                Ok(Found::At {
                    path,
                    is_complete: false,
                }) if self.is_change => {
                    note!(
                        self.session,
                        "The walk from {} was incomplete, so a duplicate GUID could have been missed.",
                        name
                    );
                    path
                }
                Ok(Found::At { path, .. } | Found::Duplicated([path, _])) => path,
                Ok(Found::Missing { is_complete }) => {
                    let (kind, walk) = if is_complete {
                        (Kind::NotFound, "a whole")
                    } else {
                        (Kind::Incomplete, "an incomplete")
                    };
                    channel.failure = Some(Cause::new(
                        kind,
                        text!(
                            "{} was not found from {}, by the SA or by {} walk",
                            guid,
                            name,
                            walk
                        ),
                    ));
                    Path::LOCAL
                }
                Err(failure) if channel.failure.is_none() => return Err(failure),
                Err(_) => Path::LOCAL,
            };
            is_wanted = self.is_change || channel.failure.is_some();
            attempt.set_route(&Route::Directed(path));
        }
        self.attempts = attempts;
        self.ask()
    }
}
