//! Reading ports, and waiting for their links.

use mad_core::exchange::Instant;
use mad_core::port::{Change, Options, Outcome, Until};

use super::counters::{self, LinkCounts};
use super::hardware::{self, POLL_MS};
use super::inspect::{Inspection, Inspections};
use super::report::PortsReport;
use super::result::Verdict;
use super::run::{Run, members_of};
use crate::args::PortCommand;
use crate::base::built;
use crate::base::coverage::Coverage;
use crate::base::failure::{Fallible, Kind};
use crate::fabric::{Awaited, Fabric, PortJob};
use crate::locate::Purpose;

pub(crate) fn run(
    fabric: &mut Fabric<'_>,
    task: &PortCommand,
) -> Fallible<PortsReport<Option<LinkCounts>>> {
    let spent_ms = hardware::wait_for(fabric, task, !task.address.is_local())?;
    let has_counts = built::COUNTERS && task.wait.is_none() && task.address.is_single();
    let purpose = match task.wait {
        Some(_) => Purpose::Judge,
        None if has_counts => Purpose::Glance,
        None => Purpose::Read,
    };
    let mut all = Inspections::read(fabric, task, purpose)?;
    if has_counts {
        finish_glance(fabric, &mut all)?;
    }
    if let Some(wait) = task.wait.filter(|_| !task.dry_run) {
        let wait_ms = hardware::time_left(task, None, spent_ms);
        let deadline = fabric.now().after(wait_ms);
        wait_by_smp(fabric, &mut all, task, wait_ms)?;
        wait_by_sysfs(fabric, &mut all, task.at_least, wait.until, deadline)?;
    }
    // A query gives no verdict, but a wait does.
    if task.wait.is_none() {
        all.coverage = Coverage::default();
    }
    Ok(all.report(task, Kind::WaitExpired))
}

/// Reads the peers, and the counts of the first lane beside its own.
fn finish_glance(fabric: &mut Fabric<'_>, all: &mut Inspections) -> Fallible {
    for one in all.lanes().skip(1).filter(|one| one.lane.end().is_some()) {
        one.lane.survey.include_peer();
        fabric.drive(one.lane.carrier.via, &mut one.lane.survey)?;
    }
    match all.lanes().next().filter(|first| first.is_good()) {
        Some(first) => counters::glance(fabric, first),
        None => Ok(()),
    }
}

/// Waits for the links, and then reads both their ends again.
fn wait_by_smp(
    fabric: &mut Fabric<'_>,
    all: &mut Inspections,
    task: &PortCommand,
    wait_ms: u32,
) -> Fallible {
    let mut options = Options::DEFAULT;
    (options.until, options.wait_ms) = (task.wait.map(|wait| wait.until), wait_ms);
    let nothing = Change::new(None);
    let members = |port: &Vec<Inspection>| members_of(port.iter().map(|one| &one.lane), &nothing);
    let members = all.ports.iter().flat_map(members).collect();
    let mut run = Run::new(members, options, task.at_least);
    run.drive(fabric);
    let mut jobs = Vec::new();
    for (index, one) in all.lanes().enumerate() {
        if one.lane.end().is_some() {
            one.verdict = run.verdict(index, &one.lane);
            let survey = &mut one.lane.survey;
            *survey = survey.repeated(survey.scope());
            jobs.push(PortJob::new(one.lane.carrier.via, survey));
        }
    }
    fabric.drive_all(&mut jobs)?;
    drop(jobs);
    for one in all.lanes() {
        if one.is_good() && one.facts().is_none() {
            one.verdict = Verdict::Unread(one.lane.read_failure());
        }
    }
    Ok(())
}

/// Waits for the ports that sysfs stands in for, until `at_least` of all the ports are good.
pub(super) fn wait_by_sysfs(
    fabric: &mut Fabric<'_>,
    all: &mut Inspections,
    at_least: Option<usize>,
    until: Until,
    deadline: Instant,
) -> Fallible {
    loop {
        // The last reading is begun after the deadline.
        let is_last = fabric.now() >= deadline;
        let mut awaited = None;
        for one in all.lanes() {
            if let Some(facts) = &mut one.sysfs {
                *facts = fabric.host.facts_of(one.lane.carrier);
                one.verdict = Verdict::Good;
                if !facts.has_reached(until) {
                    awaited = Some(*facts);
                    one.verdict = Verdict::Ended(Outcome::WaitExpired);
                }
            }
        }
        let is_there = |port: &&Vec<Inspection>| port.iter().all(Inspection::is_good);
        let there = all.ports.iter().filter(is_there).count();
        if awaited.is_none() || is_last || at_least.is_some_and(|count| there >= count) {
            return Ok(());
        }
        fabric.pause(POLL_MS, Awaited::Link(awaited))?;
    }
}
