//! One verdict on the health of ports. It sends only Gets.

use mad_core::port::{Diagnosis, End, Width};

use super::query;
use super::report::{PortReport, Report, Verdict, join_planes};
use crate::args::Task;
use crate::base::facts::Facts;
use crate::base::failure::{Failure, Kind, Outcome};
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
}

pub(crate) fn run(fabric: &mut Fabric<'_>, task: &Task) -> Outcome<Report> {
    let mut reports = query::read(fabric, task)?;
    for report in &mut reports {
        report.advise();
        let fault = link_fault(report, task.least_megabits.is_none());
        report.fail(fault);
    }
    let mut reports = join_planes(reports);
    for report in reports.iter_mut().filter(|report| report.is_good()) {
        let megabits = megabits(report);
        let is_slow = task.least_megabits.is_some_and(|least| megabits < least);
        report.fail(is_slow.then_some(Fault::BelowRate(megabits)));
    }
    Ok(Report::new(reports, task, Kind::Unhealthy))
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
