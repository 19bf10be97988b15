//! A port that is enabled on the baseline's word may let in a node that was not meant. So it is
//! waited for, and disabled again unless what comes up is one of the named hosts.

use mad_core::exchange::Machine;
use mad_core::port::{Action, Change, End, Member, Options, Survey};
use mad_core::types::PhysicalState;

use super::ChangedPort;
use crate::base::facts::Facts;
use crate::base::failure::{Failure, FailureDetail, Kind};
use crate::base::text::{Text, text};
use crate::fabric::PortJob;
use crate::locate::{Lane, Locator};
use crate::ops::result::Verdict;
use crate::ops::run::Run;

/// What was found at the ports that were enabled on trust, each by its member's place in the run.
#[derive(Default)]
pub(super) struct Review {
    newcomers: Vec<(usize, End)>,
    evictions: Vec<Eviction>,
}

/// A port that was to be disabled again.
struct Eviction {
    place: usize,
    failure: Failure,
    /// The port as it was read afterwards, if it is disabled.
    closed: Option<End>,
}

impl Review {
    /// The places of the ports that are disabled again.
    pub(super) fn closed(&self) -> Vec<usize> {
        let closed = self.evictions.iter().filter(|it| it.closed.is_some());
        closed.map(|it| it.place).collect()
    }

    pub(super) fn amend(&self, place: usize, result: &mut ChangedPort) {
        let Some(changed) = &mut result.particulars else {
            return;
        };
        changed.newcomer = (self.newcomers.iter().find(|it| it.0 == place)).map(|it| it.1);
        if let Some(eviction) = self.evictions.iter().find(|it| it.place == place) {
            (result.verdict, result.advice) = (Verdict::CutShort(eviction.failure.clone()), None);
            if let Some(end) = &eviction.closed {
                (changed.latest, result.latest) = (Some(*end), Some(Facts::of(end)));
            }
        }
    }
}

fn is_stopped(end: &End) -> bool {
    let state = end.info.port_physical_state();
    matches!(state, PhysicalState::DISABLED | PhysicalState::SLEEP)
}

/// Whether the change would start a port of whose peer there is only the file's word.
pub(super) fn is_on_trust(lane: &Lane, change: &Change) -> bool {
    lane.saved_peer.is_some()
        && lane.end().is_some_and(is_stopped)
        && change
            .action
            .is_some_and(|action| action != Action::Disable)
}

/// Why a port that was enabled may not stay so, if it may not.
fn objection(
    locator: &Locator<'_, '_>,
    survey: &Survey,
    was_awaited: bool,
) -> Option<(Kind, Text)> {
    let state = survey.near().ok().map(|end| end.info.port_physical_state());
    match (state, survey.far()) {
        (Some(PhysicalState::DISABLED), _) => None,
        (_, Ok(far)) if locator.is_named(far) => None,
        (_, Ok(far)) => {
            let title = locator.fabric.settings.names.title(far);
            Some((
                Kind::OtherNode,
                text!("{}, {}, came up on it", title, far.node.node_guid()),
            ))
        }
        (Some(PhysicalState::POLLING), _) if was_awaited => None,
        (Some(_), _) if was_awaited => Some((
            Kind::OtherNode,
            text!("the node on it did not say who it is"),
        )),
        _ => Some((Kind::Unknown, text!("there was no seeing who is on it"))),
    }
}

/// Looks at each port that the run enabled on trust, and disables those that it must.
pub(super) fn review(
    locator: &mut Locator<'_, '_>,
    lanes: &[&Lane],
    run: &Run,
    change: &Change,
) -> Review {
    let disable = Change::new(Some(Action::Disable));
    let mut scope = Member::scope(&disable);
    scope.glance = false;
    let mut surveys = Vec::new();
    for (place, (lane, member)) in lanes.iter().zip(run.batch.members()).enumerate() {
        if is_on_trust(lane, change) && member.control().has_written() {
            surveys.push((place, lane.survey.repeated(scope)));
        }
    }
    let jobs = surveys
        .iter_mut()
        .map(|(place, survey)| PortJob::new(lanes[*place].carrier.via, survey));
    // After a signal, whatever was not read is disabled again.
    let _ = locator.fabric.drive_all(&mut jobs.collect::<Vec<_>>());

    let (mut newcomers, mut members, mut objections) = (Vec::new(), Vec::new(), Vec::new());
    for (place, survey) in surveys {
        newcomers.extend(survey.far().map(|far| (place, *far)));
        let was_awaited = run.batch.members()[place].control().outcome().is_some();
        if let Some(objection) = objection(locator, &survey, was_awaited) {
            // Only a whole reading of the same switch can be written back. One that a signal cut
            // short would wait for its lost answers for ever.
            let is_same = survey.is_done()
                && survey.node() == lanes[place].survey.node()
                && survey.near().is_ok();
            let survey = if is_same {
                survey
            } else {
                lanes[place].survey.clone()
            };
            members.push((
                Member::after(survey, disable.clone()),
                lanes[place].carrier.via,
            ));
            objections.push((place, objection));
        }
    }
    // Every route was found while these ports were down, so none can need them.
    let mut options = Options::DEFAULT;
    options.force = true;
    let mut closing = Run::new(members, options, None);
    closing.drive(locator.fabric);

    let evict = |((place, (kind, why)), member): ((usize, (Kind, Text)), &Member)| {
        let control = member.control();
        let has_succeeded = control.outcome().is_some_and(|ending| ending.is_success());
        let closed = control
            .latest()
            .filter(|_| has_succeeded && control.has_written())
            .copied();
        let title = lanes[place]
            .end()
            .map(|end| locator.fabric.settings.names.title(end));
        let (kind, outcome, verb) = match closed {
            Some(_) => (
                kind,
                "was disabled again. If it is to be up, enable it with:",
                "enable",
            ),
            None => (
                Kind::Unknown,
                "may still be enabled. Disable it with:",
                "disable",
            ),
        };
        let message = text!("{}, so {} {}", why, title.unwrap_or_default(), outcome);
        let command = text!("{} {}", &lanes[place].lasting_address(), verb);
        Eviction {
            place,
            failure: FailureDetail::new(kind, message).with_remedy(command),
            closed,
        }
    };
    let evictions = objections.into_iter().zip(closing.batch.members());
    Review {
        newcomers,
        evictions: evictions.map(evict).collect(),
    }
}
