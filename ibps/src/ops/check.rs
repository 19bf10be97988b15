//! One verdict on the health of ports. It sends only Gets.

use mad_core::perf::{Counter, Counts};
use mad_core::port::{Diagnosis, End, Scope, Width};

use super::report::{PortReport, PortReports, Report, Verdict, join_planes};
use super::{counters, query};
use crate::args::Task;
use crate::base::built;
use crate::base::facts::Facts;
use crate::base::failure::{Failure, Kind, Outcome, failure};
use crate::fabric::Fabric;

/// Why a port fails a check.
pub(crate) enum Fault {
    Unread(Failure),
    /// The report's advice has the diagnosis.
    Link,
    /// It runs at this many Mb/s, which is less than `--rate`.
    BelowRate(u32),
    /// It runs below what it supports, or at 1X, and its peer could not be read.
    PeerUnknown,
    /// It is no longer Active at the end of the interval.
    Fell,
    /// A physical count rose by this much during the interval; by 0 if it is saturated.
    Errors {
        counter: Counter,
        rise: u64,
        is_at_peer: bool,
    },
}

pub(crate) fn run(fabric: &mut Fabric<'_>, task: &Task) -> Outcome<Report> {
    let mut reports = query::read(fabric, task, Scope::LINK)?;
    for report in &mut reports {
        report.advise();
        let fault = link_fault(report, task.least_megabits.is_none());
        report.fail(fault);
    }
    if built::COUNTERS
        && let Some(millis) = task.interval_ms
    {
        watch(fabric, &mut reports, millis)?;
    }
    let mut reports = join_planes(reports);
    for report in reports.iter_mut().filter(|report| report.is_good()) {
        let megabits = megabits(report);
        let is_slow = task.least_megabits.is_some_and(|least| megabits < least);
        report.fail(is_slow.then_some(Fault::BelowRate(megabits)));
    }
    Ok(Report::new(reports, task, Kind::Unhealthy))
}

/// Fails each good port whose link falls, or counts physical errors, during an interval.
fn watch(fabric: &mut Fabric<'_>, reports: &mut PortReports, millis: u32) -> Outcome {
    counters::measure(fabric, reports, Some(millis))?;
    for report in reports.iter_mut().filter(|report| report.is_good()) {
        let port = report.spot.carrier.port;
        let fault = match &report.counts {
            _ if report.spot.is_local()
                && !report.spot.end().is_some_and(End::is_external)
                && !fabric.host.facts(port).is_active() =>
            {
                Some(Fault::Fell)
            }
            Some(link) => match &link.near.failure {
                Some(why) => Some(Fault::Unread(failure!(
                    Unhealthy,
                    "Its error counts are unknown: {}.",
                    &why.message
                ))),
                None => count_fault(&link.near.counts, false)
                    .or_else(|| count_fault(&link.far.as_ref()?.counts, true)),
            },
            None => count_fault(&Counts::UNKNOWN, false),
        };
        report.fail(fault);
    }
    Ok(())
}

/// A rise comes before a saturated count. A port's own count that is unknown is no pass, but a
/// peer's cannot be read without privilege, and is let be.
fn count_fault(rises: &Counts, is_at_peer: bool) -> Option<Fault> {
    let mut fault = None;
    for &counter in Counter::PHYSICAL {
        let errors = |rise| Fault::Errors {
            counter,
            rise,
            is_at_peer,
        };
        match rises.get(counter) {
            Some(rise @ 1..) => return Some(errors(rise)),
            Some(_) if rises.is_saturated(counter) => fault = Some(errors(0)),
            None if !is_at_peer => {
                let failure = failure!(Unhealthy, "sysfs does not give its {}.", counter.name());
                fault = Some(Fault::Unread(failure));
            }
            _ => {}
        }
    }
    fault
}

impl PortReport {
    fn fail(&mut self, fault: Option<Fault>) {
        if let Some(fault) = fault {
            self.verdict = Verdict::Unhealthy(fault);
        }
    }
}

/// With `wants_best`, the link must also run at the most that both ends support.
fn link_fault(report: &PortReport, wants_best: bool) -> Option<Fault> {
    let Some(facts) = report.facts() else {
        return Some(Fault::Unread(report.spot.read_failure()));
    };
    if !facts.is_active() {
        return Some(Fault::Link);
    }
    let far = report.spot.survey.far().ok().map(End::rates);
    let is_short = |end: &End, far| {
        let (state, physical) = (end.info.port_state(), end.info.port_physical_state());
        Diagnosis::problem(state, physical, Some(&end.rates()), Some(far)).is_some()
    };
    match (report.spot.end(), &far) {
        _ if !wants_best || facts.number == 0 => None,
        (Some(end), Some(far)) => is_short(end, far).then_some(Fault::Link),
        // A port at its own best is at the best of both.
        (Some(end), None) => is_short(end, &end.rates()).then_some(Fault::PeerUnknown),
        // sysfs does not say what a port supports, but every port supports more than one lane.
        (None, _) => matches!(facts.rate, Some((Width::X1, _))).then_some(Fault::PeerUnknown),
    }
}

/// The port's rate: that of all its planes, or 0 if it is unknown.
fn megabits(report: &PortReport) -> u32 {
    let of = |facts: Option<Facts>| facts.and_then(|facts| facts.megabits()).unwrap_or(0);
    match report.planes.is_empty() || report.sysfs.is_some() {
        true => of(report.facts()),
        false => report.planes.iter().map(|plane| of(plane.facts)).sum(),
    }
}
