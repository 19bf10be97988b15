//! Reading ports, and waiting for their links.

use mad_core::exchange::Instant;
use mad_core::port::{Change, Options, Outcome as Ending, Scope, Until};

use super::hardware::{self, POLL_MS};
use super::report::{PortReport, PortReports, Report, Verdict, join_planes};
use super::{counters, together};
use crate::args::{Node, Task, Verb};
use crate::base::built;
use crate::base::failure::{Kind, Outcome};
use crate::base::text::text;
use crate::fabric::{Fabric, Job, Progress};
use crate::locate::Locator;

pub(crate) fn run(fabric: &mut Fabric<'_>, task: &Task) -> Outcome<Report> {
    let spent_ms = hardware::wait_for(fabric, task, !task.address.is_local())?;
    let has_counts = built::COUNTERS && task.wait.is_none() && task.address.is_single();
    let mut scope = Scope::LINK;
    // The peer is then read later, beside the counts.
    scope.peer = !has_counts;
    let mut reports = read(fabric, task, scope)?;
    if has_counts && let [first, other_planes @ ..] = &mut reports[..] {
        for plane in other_planes
            .iter_mut()
            .filter(|plane| plane.spot.end().is_some())
        {
            plane.spot.survey.include_peer();
            fabric.drive(plane.spot.carrier.via, &mut plane.spot.survey)?;
        }
        if first.is_good() {
            counters::glance(fabric, first)?;
        }
    }
    if let Some(wait) = task.wait.filter(|_| !task.dry_run) {
        let wait_ms = hardware::time_left(task, None, spent_ms);
        let deadline = fabric.now().after(wait_ms);
        wait_by_smp(fabric, &mut reports, task, wait_ms)?;
        wait_by_sysfs(fabric, &mut reports, task, wait.until, deadline)?;
    }
    for report in &mut reports {
        report.advise();
    }
    Ok(Report::new(join_planes(reports), task, Kind::WaitExpired))
}

/// Reads each port. sysfs stands in for a local one that cannot be sent SMPs.
pub(super) fn read(fabric: &mut Fabric<'_>, task: &Task, mut scope: Scope) -> Outcome<PortReports> {
    // A path may loop through the port, and a retrain that is suggested must be known to be safe.
    scope.route |= matches!(task.address.node, Node::Path(_));
    let via = &fabric.settings.via;
    let spots = Locator::new(fabric, via, scope, false).find(&task.address)?;
    let mut reports = PortReport::of_each(spots);
    // A plain query of one port is better served by the command that makes its device node.
    let is_plain = task.verb == Verb::Query && task.wait.is_none() && task.address.is_single();
    for report in reports.iter_mut().filter(|_| task.address.is_local()) {
        let port = report.spot.carrier.port;
        let Verdict::Unread(failure) = &report.verdict else {
            continue;
        };
        let cannot_send = match failure.kind {
            Kind::Unusable | Kind::NoPermission | Kind::NoUmad => true,
            Kind::NoDeviceNode => !is_plain,
            // Such as a port that wants its M_Key: sysfs has its counts all the same.
            _ => task.verb == Verb::Counters && report.spot.number() == port.number,
        };
        let facts = fabric.host.facts(port);
        if cannot_send && facts.state.is_some() && fabric.host.foreign_kind(port).is_none() {
            let remark = text!(
                "Read from sysfs, which shows neither the peer nor what is enabled: {}",
                &failure.message
            );
            fabric.remark(remark);
            if facts.guid.is_none() && fabric.host.is_virtual_function(port.device) {
                fabric.remark(text!(
                    "The GUID of {} is zero. A virtual function stays Down until it is given one.",
                    report.spot.label()
                ));
            }
            (report.sysfs, report.verdict) = (Some(facts), Verdict::Good);
        }
    }
    Ok(reports)
}

/// Waits for the links, and then reads both their ends again.
fn wait_by_smp(
    fabric: &mut Fabric<'_>,
    reports: &mut PortReports,
    task: &Task,
    wait_ms: u32,
) -> Outcome {
    let mut options = Options::DEFAULT;
    (options.until, options.wait_ms) = (task.wait.map(|wait| wait.until), wait_ms);
    for report in reports
        .iter_mut()
        .filter(|report| report.spot.end().is_some())
    {
        report.begin(&Change::new(None), options);
    }
    together::drive(fabric, reports, &|_| true, task.at_least);
    let mut jobs = Vec::new();
    for report in reports.iter_mut() {
        if report.control.take().is_some() {
            let spot = &mut *report.spot;
            spot.survey = spot.survey.repeated(spot.survey.scope());
            jobs.push(Job::new(spot.carrier.via, &mut spot.survey));
        }
    }
    fabric.drive_all(&mut jobs)?;
    drop(jobs);
    for report in reports {
        if report.is_good() && report.facts().is_none() {
            report.verdict = Verdict::Unread(report.spot.read_failure());
        }
    }
    Ok(())
}

fn wait_by_sysfs(
    fabric: &mut Fabric<'_>,
    reports: &mut PortReports,
    task: &Task,
    until: Until,
    deadline: Instant,
) -> Outcome {
    loop {
        // The last reading is begun after the deadline.
        let is_last = fabric.now() >= deadline;
        let (mut awaited, mut there, mut last_port) = (None, 0, None);
        for report in reports.iter_mut() {
            let port = report.spot.carrier.port;
            if let Some(facts) = &mut report.sysfs {
                *facts = fabric.host.facts(port);
                report.verdict = Verdict::Good;
                if !(facts.is_active() || (until == Until::LinkUp && facts.is_up())) {
                    awaited = Some(*facts);
                    report.verdict = Verdict::Ended(Ending::WaitExpired);
                }
            }
            let is_further_plane =
                report.spot.is_plane_of_target() && last_port.replace(port) == Some(port);
            there += usize::from(report.is_good() && !is_further_plane);
        }
        if awaited.is_none() || is_last || task.at_least.is_some_and(|count| there >= count) {
            return Ok(());
        }
        fabric.pause(POLL_MS, Progress::Link(awaited))?;
    }
}
