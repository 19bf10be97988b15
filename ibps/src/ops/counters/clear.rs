//! Clearing the error counts of the ports that are named.

use mad_core::perf::{Clear, Cleared, Depth};
use mad_core::port::Scope;

use super::reading::{self, unread_failure};
use crate::args::Task;
use crate::base::failure::{Cause, Failure, Kind, Outcome, fail, failure};
use crate::base::names::status_words;
use crate::base::text::text;
use crate::fabric::{self, Fabric, Job};
use crate::locate::Locator;
use crate::ops::report::{PortReport, Report, Verdict, join_planes};

impl fabric::Task for Clear {}

/// Each report's counts are those from before.
pub(super) fn run(fabric: &mut Fabric<'_>, task: &Task) -> Outcome<Report> {
    let via = &fabric.settings.via;
    let spots = Locator::new(fabric, via, Scope::PORT, true).find(&task.address)?;
    let mut reports = join_planes(PortReport::of_each(spots));
    for report in reports.iter_mut().filter(|report| report.is_good()) {
        if report.spot.parent.is_some() && !report.spot.is_local() && !task.force {
            fail!(
                Refused,
                "through a multi-plane adapter, nothing can check which port a LID leads to. Clear it on its own host, or add --force"
            );
        }
        super::prepare(fabric, report, false);
    }
    if task.dry_run {
        let mut readings = super::readings(&mut reports);
        reading::take(fabric, &mut readings, Depth::Full, false, None)?;
    }

    let mut machines = Vec::new();
    for report in &mut reports {
        let Some(link) = &mut report.counts else {
            continue;
        };
        match (link.near.reachable_agent(fabric), &link.near.failure) {
            (_, Some(failure)) => report.verdict = not_sent(failure),
            (Some(port), _) if !task.dry_run => {
                machines.push((link.near.via, Box::new(Clear::new(port)), report))
            }
            _ => {}
        }
    }
    let mut jobs = Vec::new();
    for (via, clear, _) in &mut machines {
        jobs.push(Job::new(*via, &mut **clear));
    }
    fabric.catch_interrupts();
    let interruption = fabric.drive_all(&mut jobs).err();
    let mut failures = Job::failures(jobs);
    for (_, clear, report) in machines {
        let stop = failures.pop().flatten().or_else(|| interruption.clone());
        report.verdict = verdict(&clear, stop);
        if let Some(link) = &mut report.counts {
            link.near.counts.clone_from(clear.before());
        }
    }
    Ok(Report::new(reports, task, Kind::NoAnswer))
}

fn not_sent(why: &Failure) -> Verdict {
    let message = text!("nothing was cleared: {}", &why.message);
    Verdict::Unread(Cause::new(why.kind, message))
}

/// `stop` is what kept the machine from ending, if anything did.
fn verdict(clear: &Clear, stop: Option<Failure>) -> Verdict {
    Verdict::CutShort(match (clear.outcome(), stop) {
        (Some(Cleared::Done), _) => return Verdict::Good,
        (Some(Cleared::NotSent(reason)), _) => return not_sent(&unread_failure(reason)),
        (None, Some(stop)) if !clear.has_written() => return not_sent(&stop),
        (None, Some(stop)) => Cause::new(Kind::Unknown, stop.message),
        (Some(Cleared::Refused(status)), _) => failure!(
            Rejected,
            "the port rejected a Set: {}; some counts may be cleared",
            status_words(status)
        ),
        (Some(Cleared::NoLower(counter)), _) => failure!(
            NotTaken,
            "{} is no lower: it was not cleared, or has risen again already",
            counter.name()
        ),
        _ => failure!(Unknown, "a Set got no reply"),
    })
}
