//! A second route to a switch, for changing the port that the first one needs.

use std::mem::swap;

use mad_core::port::End;
use mad_core::route::Route;

use super::choice::is_same_port;
use super::{Attempt, Locator};
use crate::failure::{Kind, Outcome};
use crate::session::Session;

/// Surveys the same port by a route that does not use its cable, from any allowed local port.
#[inline(never)]
pub(crate) fn second_route(
    session: &mut Session<'_>,
    first: &mut Attempt,
) -> Outcome<Option<Box<Attempt>>> {
    // The peer is the best proof that the new route ends at the same switch, and not at a twin.
    let mut scope = first.survey.scope();
    scope.peer = true;
    let mut known = first.survey.repeated(scope);
    session.drive(&mut first.channel, &mut known)?;
    let Some(end) = known.near().ok().filter(|end| end.is_external()) else {
        return Ok(None);
    };
    let guid = end.node.node_guid();
    let identity = |end: &End| (end.node.node_guid(), end.port);
    let peer = known.far().ok().map(identity);

    let ports = session.allowed_ports(session.settings.port)?;
    let has_rivals = ports.len() > 1;
    let mut locator = Locator::new(session, end.port, scope, true);
    locator.guid = Some(guid);
    for &port in &ports {
        locator.add(port, &Route::LOCAL);
        // A port is opened only once: ibsim delivers nothing to a second descriptor.
        let is_open = port == first.channel.port;
        if let (true, [attempt]) = (is_open, locator.attempts.as_mut_slice()) {
            swap(&mut attempt.channel, &mut first.channel);
        }
        locator.walk_to(guid, Some((guid, end.port)))?;
        let Some(mut attempt) = locator.attempts.pop() else {
            break;
        };
        if let Some(removal) = attempt
            .channel
            .failure
            .take_if(|failure| failure.kind == Kind::Device)
        {
            return Err(removal);
        }
        let survey = &attempt.survey;
        if attempt.has_answer()
            && attempt.end().is_some_and(|near| is_same_port(near, end))
            && !survey.route_needs_port()
            && (peer.is_none() || survey.far().ok().map(identity) == peer)
        {
            attempt.has_rivals = has_rivals;
            return Ok(Some(attempt));
        }
        if is_open {
            attempt.channel.failure = None;
            swap(&mut attempt.channel, &mut first.channel);
        }
    }
    Ok(None)
}
