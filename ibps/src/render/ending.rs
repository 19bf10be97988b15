//! How a port's change or wait ended, as a message that names the cause and the next step.

use mad_core::port::{Diagnosis, Outcome};

use super::page::Page;
use super::refusal::refused;
use super::suggestion::value_text;
use super::{advice, change};
use crate::args::operations::field_name;
use crate::base::failure::{Failure, FailureDetail};
use crate::base::names::{rate_name, states, status_words};
use crate::base::text::{Escaped, Text, put, text};
use crate::ops::change::{Changed, ChangedPort};
use crate::ops::result::{PortResult, Verdict};
use crate::ops::suggestion::{Aim, Suggestion};

/// The failure of a port that was to be changed, if it has one.
pub(super) fn failure(page: &mut Page<'_>, port: &ChangedPort) -> Option<Failure> {
    let (Verdict::Ended(ending), Some(changed)) = (&port.verdict, &port.particulars) else {
        return of_reading(port);
    };
    let kind = port.verdict.kind()?;
    // Without its rate, many ports can share it.
    if let Some(advice) = (port.advice.as_ref()).filter(|it| it.diagnosis == Diagnosis::NotActive)
        && page.has_many_ports
        && *ending == Outcome::WaitExpired
    {
        let mut message = text!("the wait ran out: no subnet manager has made it Active.");
        advice::add_remedy(page, &mut message, advice);
        return Some(FailureDetail::new(kind, message));
    }
    let mut message = describe(page, port, changed, *ending);
    if port.advice.is_some() && *ending != Outcome::NotAwaited {
        put!(message, "\n{}", change::sentence(page, port, changed));
    }
    Some(FailureDetail::new(kind, message))
}

/// The failure of a port that was only read or waited for. A check words its own.
pub(super) fn of_reading<T>(port: &PortResult<T>) -> Option<Failure> {
    let message = match &port.verdict {
        Verdict::Good | Verdict::Unhealthy(_) => return None,
        Verdict::Unread(failure) | Verdict::CutShort(failure) => return Some(failure.clone()),
        Verdict::Ended(Outcome::NotAwaited) => text!("not waited for: {}", state(port)),
        Verdict::Ended(Outcome::OtherNode) => text!("another node now answers on the route"),
        Verdict::Ended(_) => text!("the wait ran out: {}", state(port)),
    };
    Some(FailureDetail::new(port.verdict.kind()?, message))
}

fn state<T>(port: &PortResult<T>) -> Text {
    match &port.latest {
        Some(facts) => text!("the port is {}", states(facts)),
        None => text!("the port does not answer"),
    }
}

/// What the last reading shows in place of what was asked.
fn discrepancy(page: &Page<'_>, port: &ChangedPort, changed: &Changed) -> Text {
    let plan = &changed.plan;
    let Some((latest, setting)) =
        (changed.latest.as_ref()).and_then(|end| Some((end, plan.first_unmet(end)?)))
    else {
        return state(port);
    };
    text!(
        "{} is {}, not {}",
        field_name(setting),
        value_text(page, setting, setting.read(latest)),
        value_text(page, setting, plan.values().get(setting).unwrap_or(0))
    )
}

fn describe(page: &mut Page<'_>, port: &ChangedPort, changed: &Changed, ending: Outcome) -> Text {
    let (seen, before) = (discrepancy(page, port, changed), &changed.before);
    match ending {
        // These are no failures, or have verdicts of their own.
        Outcome::Done
        | Outcome::Accepted
        | Outcome::Planned
        | Outcome::Withheld
        | Outcome::Unread(_) => seen,
        Outcome::Refused(refusal) => refused(page.names, &port.seen, changed, refusal),
        Outcome::Rejected(status) => text!(
            "the port rejected the Set: {}; {}",
            status_words(status),
            seen
        ),
        Outcome::NotTaken => text!("the change did not take: {}", seen),
        Outcome::Reverted => {
            let mut message = text!(
                "the change was put back, probably by the subnet manager (SM): {}.",
                seen
            );
            if let Some(rate) = port.latest.as_ref().and_then(rate_name) {
                put!(message, " The link stays at {} until it next trains.", rate);
            }
            message.add(" In OpenSM, set force_link_speed, force_link_speed_ext, force_link_width and fdr10 to 0");
            message
        }
        Outcome::OtherNode => text!(
            "another node, {}, now answers on the route to '{}'; {}",
            changed.stranger.unwrap_or(before.node.node_guid()),
            Escaped(page.names.name(&before.node, &before.description)),
            match changed.has_written {
                true => "the Set may have gone to it, so check both",
                false => "no Set was sent",
            }
        ),
        Outcome::Overtaken if changed.has_route_moved() => text!(
            "the route has moved onto the port itself, so the change was not finished: {}",
            seen
        ),
        Outcome::Overtaken => text!(
            "somebody else changed the port meanwhile, and it was left so: {}",
            seen
        ),
        Outcome::WaitExpired => text!("the wait ran out: {}", seen),
        Outcome::NotAwaited => text!("not waited for: {}", seen),
        Outcome::RolledBack { link_up } => text!(
            "the link did not come up, so the old speed and width were restored (rolled back); it is {}",
            if link_up { "up again" } else { "still down" }
        ),
        Outcome::Fdr10Unknown => text!("FDR10 may still be enabled; the rest is as asked"),
        Outcome::RollbackFailed => text!("the link did not come up, and the rollback failed"),
        Outcome::Unknown => text!(
            "outcome unknown: the Set was sent, but nothing shows what it did ({}). Check with: ibps {}",
            seen,
            page.words_of(&Suggestion::to_look(Aim::Query, port.seen.lasting.clone()))
        ),
    }
}
