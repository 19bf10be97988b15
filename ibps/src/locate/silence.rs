//! Explaining why a port could not be read.

use mad_core::port::{ReadError, Scope};
use mad_core::route::{Path, Route};
use mad_core::types::{PhysicalState, Status, StatusCode};

use super::{Attempt, Locator};
use crate::failure::{Failure, Kind, Outcome, fail, failure};
use crate::host::Port;
use crate::render::{physical_name, title};
use crate::session::Session;
use crate::text::{Hex, Text, put, text};

pub(crate) fn status_words(status: Status) -> Text {
    let words = match status.code() {
        StatusCode::BAD_VERSION => "unsupported version",
        StatusCode::METHOD_UNSUPPORTED => "method not supported",
        StatusCode::ATTRIBUTE_UNSUPPORTED => "attribute not supported",
        StatusCode::INVALID_VALUE => "invalid field or modifier",
        _ if status.busy() => "busy",
        _ if status.redirect() => "redirected",
        _ => "unknown error",
    };
    text!("{} (status 0x{})", words, Hex(status.into_bits().into(), 4))
}

pub(crate) fn read_failure(session: &Session<'_>, attempt: &Attempt, error: ReadError) -> Failure {
    let target = attempt.survey.target();
    let mut node = match target.route {
        Route::Lid(lid) => text!("LID {} through ", lid),
        Route::Directed(path) if !attempt.is_local() => text!("path {} through ", &path),
        _ => Text::new(),
    };
    node.add(session.host.name(attempt.channel.port));
    match error {
        ReadError::NoSuchPort(count) => failure!(
            NotFound,
            "{} has no port {}: its last is {}",
            node,
            target.port,
            count
        ),
        ReadError::Refused(status) => failure!(
            Rejected,
            "{} refused the query: {}",
            node,
            status_words(status)
        ),
        _ => failure!(
            NoAnswer,
            "no answer from {} (if it has an M_Key, give that with -y)",
            node
        ),
    }
}

impl Locator<'_, '_> {
    /// Fails if sysfs shows that nothing can come back by this route.
    pub(super) fn hindrance(&mut self, port: Port, route: &Route) -> Outcome {
        match route.is_local() {
            true => Ok(()),
            false => self.link_hindrance(port, matches!(route, Route::Lid(_))),
        }
    }

    pub(super) fn link_hindrance(&mut self, port: Port, needs_lid: bool) -> Outcome {
        let session = &mut *self.session;
        let state = session
            .physical_state(port)
            .filter(|&state| state != PhysicalState::LINK_UP && port.number != 0);
        let lacks_lid = needs_lid
            && state.is_none()
            && matches!(session.port_number(port, "lid"), Some(0 | 0xffff));
        // Opening the port will give the better reason.
        if (state.is_none() && !lacks_lid) || session.foreign_kind(port).is_some() {
            return Ok(());
        }
        let name = session.host.name(port);
        match state {
            Some(PhysicalState::DISABLED) => fail!(
                NoLink,
                "{} is Disabled (to enable it: ibps {} enable)",
                &name,
                &name
            ),
            Some(state) => fail!(
                NoLink,
                "{} has no link: it is {}",
                name,
                physical_name(Some(state))
            ),
            None => fail!(
                NoLink,
                "{} has no LID, so no subnet manager has run: use -D or -G instead of a LID",
                name
            ),
        }
    }

    /// Follows the first silent path hop by hop, and adds where it ends to that attempt's failure.
    pub(super) fn explain_dead_path(&mut self) {
        for attempt in &mut self.attempts {
            if let Route::Directed(path) = *attempt.route()
                && let Some(mut failure) = attempt
                    .channel
                    .failure
                    .take_if(|failure| failure.kind == Kind::NoAnswer)
            {
                if let Some((hop, reason)) = dead_hop(self.session, attempt, &path) {
                    put!(failure.message, ". Hop {} is dead: {}", hop, reason);
                }
                attempt.channel.failure = Some(failure);
                return;
            }
        }
    }
}

/// The first hop, counting from 1, that leads nowhere.
#[inline(never)]
fn dead_hop(
    session: &mut Session<'_>,
    attempt: &mut Attempt,
    path: &Path,
) -> Option<(usize, Text)> {
    let mut silent_beyond = None;
    for (count, &exit) in path.hops().iter().enumerate() {
        let so_far = path.prefix(count);
        let mut survey = attempt
            .survey
            .redirected(&Route::Directed(so_far), exit, Scope::PORT);
        session.drive(&mut attempt.channel, &mut survey).ok()?;
        let (reason, goes_on) = match survey.near() {
            Err(ReadError::NoSuchPort(_)) => {
                (text!("the node at {} has no port {}", &so_far, exit), false)
            }
            Err(_) => break,
            Ok(end) => {
                let (state, goes_on) = match end.is_up() {
                    _ if count != 0 && !end.is_switch() => {
                        ("not on a switch, and only switches forward", false)
                    }
                    true => ("up, but nothing answers beyond it", true),
                    false => (physical_name(Some(end.info.port_physical_state())), false),
                };
                (text!("{} at {} is {}", title(end), &so_far, state), goes_on)
            }
        };
        silent_beyond = Some((count + 1, reason));
        if !goes_on {
            break;
        }
    }
    silent_beyond
}
