//! One verdict on the health of ports. It sends only Gets.

use mad_core::perf::{Counter, Counts};
use mad_core::port::{Diagnosis, End, Width};

use super::counters::{self, LinkCounts};
use super::inspect::{Inspection, Inspections};
use super::report::PortsReport;
use super::result::Verdict;
use crate::args::Task;
use crate::base::built;
use crate::base::failure::{Failure, Kind, Outcome, failure};
use crate::fabric::Fabric;
use crate::locate::Purpose;

/// Why a port fails a check.
pub(crate) enum Fault {
    Unread(Failure),
    /// The port's advice has the diagnosis.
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

pub(crate) fn run(
    fabric: &mut Fabric<'_>,
    task: &Task,
) -> Outcome<PortsReport<Option<LinkCounts>>> {
    let mut all = Inspections::read(fabric, task, Purpose::Read)?;
    for one in all.lanes() {
        let fault = link_fault(one, task.least_megabits.is_none());
        one.verdict.fail(fault);
    }
    if built::COUNTERS
        && let Some(millis) = task.interval_ms
    {
        watch(fabric, &mut all, millis)?;
    }
    let (mut ports, coverage) = all.conclude();
    for port in ports.iter_mut().filter(|port| port.is_good()) {
        let megabits = port.megabits().unwrap_or(0);
        let is_slow = task.least_megabits.is_some_and(|least| megabits < least);
        port.verdict
            .fail(is_slow.then_some(Fault::BelowRate(megabits)));
    }
    Ok(PortsReport::new(ports, coverage, task, Kind::Unhealthy))
}

/// Fails each good port whose link falls, or counts physical errors, during an interval.
fn watch(fabric: &mut Fabric<'_>, all: &mut Inspections, millis: u32) -> Outcome {
    counters::measure(fabric, all, Some(millis))?;
    for one in all.lanes().filter(|one| one.is_good()) {
        let port = one.lane.carrier.port;
        let fault = match &one.counts {
            _ if one.lane.is_local()
                && !one.lane.end().is_some_and(End::is_external)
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
        one.verdict.fail(fault);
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

impl Verdict {
    fn fail(&mut self, fault: Option<Fault>) {
        if let Some(fault) = fault {
            *self = Self::Unhealthy(fault);
        }
    }
}

/// With `wants_best`, the link must also run at the most that both ends support.
fn link_fault(one: &Inspection, wants_best: bool) -> Option<Fault> {
    let Some(facts) = one.facts() else {
        return Some(Fault::Unread(one.lane.read_failure()));
    };
    if !facts.is_active() {
        return Some(Fault::Link);
    }
    let far = one.lane.survey.far().ok().map(End::rates);
    let is_short = |end: &End, far| {
        let (state, physical) = (end.info.port_state(), end.info.port_physical_state());
        Diagnosis::of(state, physical, Some(&end.rates()), Some(far)).is_problem()
    };
    match (one.lane.end(), &far) {
        _ if !wants_best || facts.number == 0 => None,
        (Some(end), Some(far)) => is_short(end, far).then_some(Fault::Link),
        // A port at its own best is at the best of both.
        (Some(end), None) => is_short(end, &end.rates()).then_some(Fault::PeerUnknown),
        // sysfs does not say what a port supports, but every port supports more than one lane.
        (None, _) => matches!(facts.rate, Some((Width::X1, _))).then_some(Fault::PeerUnknown),
    }
}
