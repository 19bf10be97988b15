//! Error counts at both ends of links.

mod clear;
pub(crate) mod fabric;
mod reading;
pub(crate) mod sweep;

use mad_core::perf::Depth;
use mad_core::route::Route;

pub(crate) use reading::{Reading, unread_words};

use super::inspect::{Inspection, Inspections};
use super::report::PortsReport;
use super::result::Verdict;
use super::suggestion::{Aim, Suggestion};
use crate::args::{PortCommand, Verb};
use crate::base::coverage::Coverage;
use crate::base::failure::{FailureDetail, Fallible, Kind};
use crate::base::text::text;
use crate::fabric::{Awaited, Fabric, PortJob};
use crate::locate::{Lane, Purpose};
use clear::may_clear;

/// The most that the counts may delay a plain query by.
const GLANCE_MS: u32 = 200;

/// Why a node keeps silent when it is asked for its counts from a port that has only the key 0x7fff.
pub(crate) const LIMITED_MEMBER: &str =
    "this host is a limited member of the default partition, so most nodes may not give it counts";

/// The counts of a port's link.
pub(crate) struct LinkCounts {
    pub(crate) near: Box<Reading>,
    /// `None` if the peer is unknown, or was not asked.
    pub(crate) far: Option<Box<Reading>>,
    /// A retrain at a speed that a faulty cable might carry.
    pub(crate) lower_speed: Option<Suggestion>,
    /// The commands that clear each end, unless they would be refused.
    pub(crate) clear_near: Option<Suggestion>,
    pub(crate) clear_far: Option<Suggestion>,
}

impl LinkCounts {
    fn new(lane: &Lane, near: Box<Reading>, far: Option<Box<Reading>>) -> Self {
        let clear = |target| Suggestion::to_look(Aim::ClearCounts, target);
        let far_end = lane.survey.far().ok().filter(|_| may_clear(lane, true));
        Self {
            near,
            far,
            lower_speed: None,
            clear_near: may_clear(lane, false).then(|| clear(lane.lasting_address())),
            clear_far: far_end.map(|far| clear(lane.lasting_address_of(far))),
        }
    }
}

pub(crate) fn run(
    fabric: &mut Fabric<'_>,
    task: &PortCommand,
) -> Fallible<PortsReport<Option<LinkCounts>>> {
    if task.verb == Verb::ClearCounters {
        return clear::run(fabric, task);
    }
    let purpose = task.interval_ms.map_or(Purpose::Read, |_| Purpose::Watch);
    let mut all = Inspections::read(fabric, task, purpose)?;
    measure(fabric, &mut all, task.interval_ms, &Inspection::is_good)?;
    for one in all.lanes() {
        let lower_speed = lower_speed(one);
        let Some(link) = &mut one.counts else {
            continue;
        };
        link.lower_speed = lower_speed;
        if link.near.is_of_planes || link.far.as_ref().is_some_and(|far| far.is_of_planes) {
            fabric.remark(text!(
                "A multi-plane adapter's counts are its whole port's, and not one plane's."
            ));
        }
        let is_far_read = link.far.as_ref().is_some_and(|far| far.failure.is_none());
        if let Some(failure) = link.near.failure.as_ref().filter(|_| !is_far_read) {
            let message = text!("no count could be read: {}", &failure.message);
            one.verdict = Verdict::Unread(FailureDetail::new(failure.kind, message));
        }
    }
    // Each plane of a multi-plane port has its own peer, and so its own result.
    let results = all.ports.into_iter().flatten().map(Inspection::conclude);
    Ok(PortsReport::new(
        results.collect(),
        all.absent,
        all.coverage,
        task,
        Kind::NoAnswer,
    ))
}

/// An interrupt ends the interval early, so that what has risen so far is still reported.
fn let_interval_pass(fabric: &mut Fabric<'_>, millis: u32, coverage: &mut Coverage) {
    fabric.catch_interrupts();
    let began = fabric.now();
    if fabric.pause(millis, Awaited::Interval).is_err() {
        let why = text!("interrupted after {} s", fabric.now().since(began) / 1000);
        coverage.miss(text!("the rest of the interval"), why);
    }
}

/// Gives each lane that `is_wanted` its link's counts, or their rise over an interval.
pub(super) fn measure(
    fabric: &mut Fabric<'_>,
    all: &mut Inspections,
    interval_ms: Option<u32>,
    is_wanted: &dyn Fn(&Inspection) -> bool,
) -> Fallible {
    let mut readings = Vec::new();
    for one in all.ports.iter_mut().flatten().filter(|one| is_wanted(one)) {
        let lane = &one.lane;
        let near = Reading::new(fabric, lane, lane.end(), lane.is_local());
        let far = (lane.survey.far().ok()).map(|far| Reading::new(fabric, lane, Some(far), false));
        let link = one.counts.insert(LinkCounts::new(lane, near, far));
        readings.push(&mut *link.near);
        if let Some(far) = &mut link.far {
            readings.push(far);
        }
    }
    reading::take(fabric, &mut readings, Depth::Full, false, None)?;
    if let Some(millis) = interval_ms.filter(|_| !readings.is_empty()) {
        let_interval_pass(fabric, millis, &mut all.coverage);
        reading::take(fabric, &mut readings, Depth::Full, true, None)?;
    }
    for reading in readings {
        reading.fall_back();
    }
    Ok(())
}

/// Completes a plain query, whose survey may have left out the peer, with a glance at the counts.
///
/// A query may take four round trips, and only the survey's fourth gives the peer's LID. So the
/// port's counts are read beside the survey, and the peer's only if sysfs has them.
pub(super) fn glance(fabric: &mut Fabric<'_>, one: &mut Inspection) -> Fallible {
    let lane = &mut one.lane;
    let mut near = Reading::new(fabric, lane, lane.end(), lane.is_local());
    near.make_brief(matches!(lane.route(), Route::Directed(_)));
    lane.survey.include_peer();
    let is_read = lane.end().is_some();
    let survey = is_read.then(|| PortJob::new(lane.carrier.via, &mut lane.survey));
    let depth = Depth::Brief(fabric.now().after(GLANCE_MS));
    reading::take(fabric, &mut [&mut near], depth, false, survey)?;
    near.fall_back();

    let mut far = (lane.survey.far().ok())
        .map(|far| Reading::new(fabric, lane, Some(far), false))
        .filter(|far| far.is_local());
    if let Some(far) = &mut far {
        far.make_brief(false);
        reading::take(fabric, &mut [far], depth, false, None)?;
        far.fall_back();
    }
    one.counts = Some(LinkCounts::new(lane, near, far));
    Ok(())
}

fn lower_speed(one: &Inspection) -> Option<Suggestion> {
    let far = one.lane.survey.far().ok()?.rates();
    one.consult(|advisor| {
        let near = advisor.end.rates();
        advisor.speed_below(
            near.speed?,
            near.speeds_enabled.common(far.speeds_enabled).iter(),
        )
    })?
}
