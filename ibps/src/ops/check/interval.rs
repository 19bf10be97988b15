//! `check --interval`: a link must stay up, and count no physical errors at either end.

use mad_core::perf::Counter;
use mad_core::port::{End, NoPeer, Scope, Survey};
use mad_core::types::PortState;

use super::{Doubt, Fault};
use crate::base::failure::{Fallible, Kind, failure};
use crate::base::text::text;
use crate::fabric::{Fabric, PortJob};
use crate::ops::counters::{self, Reading};
use crate::ops::inspect::{Inspection, Inspections};

/// Watches each port that has not failed already.
pub(super) fn watch(fabric: &mut Fabric<'_>, all: &mut Inspections, millis: u32) -> Fallible {
    let is_watched =
        |one: &Inspection| one.facts().is_some() && one.verdict.kind() != Some(Kind::Unhealthy);
    counters::measure(fabric, all, Some(millis), &is_watched)?;
    let mut watched: Vec<_> = all.lanes().filter(|one| one.counts.is_some()).collect();
    let ends = read_ends_again(fabric, &watched)?;
    for (one, surveys) in watched.iter_mut().zip(ends) {
        let fell = match is_own_adapter(one) {
            true => !fabric.host.facts(one.lane.carrier.port).is_active(),
            false => surveys
                .iter()
                .filter_map(|survey| survey.near().ok())
                .any(is_down),
        };
        one.verdict.fail(fell.then_some(Fault::Fell));
        let Some(link) = &one.counts else { continue };
        one.verdict.fail(count_fault(&link.near, false));
        let far_fault = match (&link.far, one.lane.survey.far()) {
            _ if one.sysfs.is_some() => {
                fabric.remark(text!(
                    "The counts are this end's: with no SMPs, the peer is unknown."
                ));
                None
            }
            (Some(far), _) if far.is_barred => {
                fabric.remark(text!(
                    "The counts are this end's: {}.",
                    counters::LIMITED_MEMBER
                ));
                None
            }
            (Some(far), _) => count_fault(far, true),
            (None, Err(NoPeer::NoLink)) => None,
            (None, _) => Some(Fault::Doubt(Doubt::Unread(failure!(
                Incomplete,
                "Its peer could not be read, so the peer's error counts are unknown."
            )))),
        };
        one.verdict.fail(far_fault);
    }
    Ok(())
}

fn is_own_adapter(one: &Inspection) -> bool {
    one.lane.is_local() && !one.lane.end().is_some_and(End::is_external)
}

fn is_down(end: &End) -> bool {
    end.info.port_state() != PortState::ACTIVE && !end.is_stateless()
}

/// A fresh reading of each port that sysfs does not show. An adapter whose link fell cannot say so,
/// and so its peer is read too.
fn read_ends_again(
    fabric: &mut Fabric<'_>,
    watched: &[&mut Inspection],
) -> Fallible<Vec<Vec<Survey>>> {
    let surveys_of = |one: &&mut Inspection| {
        let (survey, near) = (
            &one.lane.survey,
            one.lane.end().filter(|_| !is_own_adapter(one)),
        );
        let far = near
            .filter(|near| near.is_entrance())
            .and(survey.far().ok());
        let again = |end: &End| survey.redirected(&end.route, end.port, Scope::PORT);
        near.into_iter().chain(far).map(again).collect::<Vec<_>>()
    };
    let mut all: Vec<_> = watched.iter().map(surveys_of).collect();
    let mut jobs = Vec::new();
    for (surveys, one) in all.iter_mut().zip(watched) {
        jobs.extend(
            surveys
                .iter_mut()
                .map(|survey| PortJob::new(one.lane.carrier.via, survey)),
        );
    }
    fabric.drive_all(&mut jobs)?;
    drop(jobs);
    Ok(all)
}

/// A rise comes before a saturated count, and that before one that is unknown.
fn count_fault(reading: &Reading, is_at_peer: bool) -> Option<Fault> {
    let whose = if is_at_peer { "The peer's" } else { "Its" };
    if let Some(why) = &reading.failure {
        let failure = failure!(
            Incomplete,
            "{} error counts are unknown: {}.",
            whose,
            &why.message
        );
        return Some(Fault::Doubt(Doubt::Unread(failure)));
    }
    let (rises, mut fault) = (&reading.counts, None);
    for &counter in Counter::PHYSICAL {
        let errors = |rise| Fault::Errors {
            counter,
            rise,
            is_at_peer,
        };
        match rises.get(counter) {
            Some(rise @ 1..) => return Some(errors(rise)),
            Some(_) if rises.is_saturated(counter) => fault = Some(errors(0)),
            None if fault.is_none() => {
                let failure = failure!(Incomplete, "{} {} is not in sysfs.", whose, counter.name());
                fault = Some(Fault::Doubt(Doubt::Unread(failure)));
            }
            _ => {}
        }
    }
    fault
}
