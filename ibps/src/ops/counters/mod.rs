//! Error counts at both ends of links.

mod clear;
pub(crate) mod fabric;
mod reading;
pub(crate) mod sweep;

use mad_core::perf::Depth;
use mad_core::port::{Action, Ceiling, Change, Scope, Speed};
use mad_core::route::Route;

pub(crate) use clear::may_clear;
pub(crate) use reading::{Reading, unread_words};

use super::report::{PortReport, PortReports, Report, Verdict};
use crate::args::{Task, Verb};
use crate::base::coverage::Coverage;
use crate::base::failure::{Cause, Kind, Outcome};
use crate::base::text::text;
use crate::fabric::{Fabric, Job, Progress};

/// The most that the counts may delay a plain query by.
const GLANCE_MS: u32 = 200;

/// Why a node keeps silent when it is asked for its counts from a port that has only the key 0x7fff.
pub(crate) const LIMITED_MEMBER: &str =
    "this host is a limited member of the default partition, so most nodes may not give it counts";

/// The counts of a report's link.
pub(crate) struct LinkCounts {
    pub(crate) near: Box<Reading>,
    /// `None` if the peer is unknown, or was not asked.
    pub(crate) far: Option<Box<Reading>>,
    /// A speed that the port may be set to, and that a faulty cable might carry.
    pub(crate) lower_speed: Option<Speed>,
}

impl LinkCounts {
    fn new(near: Box<Reading>, far: Option<Box<Reading>>) -> Box<Self> {
        Box::new(Self {
            near,
            far,
            lower_speed: None,
        })
    }
}

/// Each plane of a multi-plane port has its own peer, and so its own report.
pub(crate) fn run(fabric: &mut Fabric<'_>, task: &Task) -> Outcome<Report> {
    if task.verb == Verb::ClearCounters {
        return clear::run(fabric, task);
    }
    let mut scope = Scope::LINK;
    // A retrain that is suggested must be known to be safe.
    scope.route = task.interval_ms.is_some();
    let mut reports = super::query::read(fabric, task, scope)?;
    measure(fabric, &mut reports, task.interval_ms)?;
    for report in &mut reports {
        let lower_speed = lower_speed(report);
        let Some(link) = &mut report.counts else {
            continue;
        };
        link.lower_speed = lower_speed;
        if report.spot.parent.is_some() {
            fabric.remark(text!(
                "A request by LID cannot choose a plane, so remote counts may be another's."
            ));
        }
        let is_far_read = link.far.as_ref().is_some_and(|far| far.failure.is_none());
        if let Some(failure) = link.near.failure.as_ref().filter(|_| !is_far_read) {
            let message = text!("no count could be read: {}", &failure.message);
            report.verdict = Verdict::Unread(Cause::new(failure.kind, message));
        }
    }
    Ok(Report::new(reports, task, Kind::NoAnswer))
}

/// An interrupt ends the interval early, so that what has risen so far is still reported.
fn let_interval_pass(fabric: &mut Fabric<'_>, millis: u32, coverage: &mut Coverage) {
    fabric.catch_interrupts();
    let began = fabric.now();
    if fabric.pause(millis, Progress::Interval).is_err() {
        let why = text!("interrupted after {} s", fabric.now().since(began) / 1000);
        coverage.miss(text!("the rest of the interval"), why);
    }
}

/// Gives each good report its link's counts, or their rise over an interval.
pub(super) fn measure(
    fabric: &mut Fabric<'_>,
    reports: &mut PortReports,
    interval_ms: Option<u32>,
) -> Outcome {
    let mut readings = Vec::new();
    for report in reports.iter_mut().filter(|report| report.is_good()) {
        let spot = &report.spot;
        let near = Reading::new(fabric, spot, spot.end(), spot.is_local());
        let far = (spot.survey.far().ok()).map(|far| Reading::new(fabric, spot, Some(far), false));
        let link = report.counts.insert(LinkCounts::new(near, far));
        readings.push(&mut *link.near);
        if let Some(far) = &mut link.far {
            readings.push(far);
        }
    }
    reading::take(fabric, &mut readings, Depth::Full, false, None)?;
    if let Some(millis) = interval_ms.filter(|_| !readings.is_empty()) {
        fabric.pause(millis, Progress::Interval)?;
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
pub(super) fn glance(fabric: &mut Fabric<'_>, report: &mut PortReport) -> Outcome {
    let spot = &mut *report.spot;
    let mut near = Reading::new(fabric, spot, spot.end(), spot.is_local());
    near.make_brief(matches!(spot.route(), Route::Directed(_)));
    spot.survey.include_peer();
    let is_read = spot.end().is_some();
    let survey = is_read.then(|| Job::new(spot.carrier.via, &mut spot.survey));
    let depth = Depth::Brief(fabric.now().after(GLANCE_MS));
    reading::take(fabric, &mut [&mut near], depth, false, survey)?;
    near.fall_back();

    let mut far = (spot.survey.far().ok())
        .map(|far| Reading::new(fabric, spot, Some(far), false))
        .filter(|far| far.is_local());
    if let Some(far) = &mut far {
        far.make_brief(false);
        reading::take(fabric, &mut [far], depth, false, None)?;
        far.fall_back();
    }
    report.counts = Some(LinkCounts::new(near, far));
    Ok(())
}

fn lower_speed(report: &PortReport) -> Option<Speed> {
    let end = report.spot.end().filter(|end| end.port_guid().is_some())?;
    let rates = end.rates();
    let active = rates.speed.filter(|_| end.is_up())?;
    let far = report.spot.survey.far().ok()?.rates();
    let speed = (rates.speeds_enabled.common(far.speeds_enabled).iter())
        .filter(|&speed| speed < active && speed != Speed::Fdr10)
        .last()?;
    let mut change = Change::new(Some(Action::Reset));
    change.limit_speed(Ceiling::At(speed));
    report.allows(&change).then_some(speed)
}
