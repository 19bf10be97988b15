//! Changing or waiting for many ports at once, so that they share one training time.

use mad_core::port::Outcome as Ending;

use super::report::{PortReport, Verdict, is_further_plane};
use crate::fabric::{Fabric, Job, Standing};

/// How many ports are there, if the wait for the rest can be given up safely.
///
/// `is_last_plane` has an entry for each job. A port is there when each of its planes is.
fn ports_there(jobs: &[Job<'_>], is_last_plane: &[bool]) -> usize {
    let (mut count, mut is_there) = (0, true);
    for (job, &is_last) in jobs.iter().zip(is_last_plane) {
        let standing = job.task.standing();
        if standing == Standing::Working && job.failure.is_none() {
            return 0;
        }
        is_there &= standing == Standing::Succeeded;
        if is_last {
            count += usize::from(std::mem::replace(&mut is_there, true));
        }
    }
    count
}

/// Drives the control of each report that `is_chosen`, and sets its verdict. With `enough`, the
/// wait ends once so many ports are there. Says whether it went without an interrupt.
pub(super) fn drive(
    fabric: &mut Fabric<'_>,
    reports: &mut [Box<PortReport>],
    is_chosen: &dyn Fn(&PortReport) -> bool,
    enough: Option<usize>,
) -> bool {
    let is_driven = |report: &PortReport| report.control.is_some() && is_chosen(report);
    let mut is_last_plane = Vec::new();
    for (at, report) in reports.iter().enumerate() {
        if is_driven(report) {
            let next = reports.get(at + 1);
            is_last_plane.push(next.is_none_or(|next| !is_further_plane(&report.spot, &next.spot)));
        }
    }
    let mut jobs = Vec::new();
    for report in reports.iter_mut() {
        if is_driven(report)
            && let Some(control) = &mut report.control
        {
            jobs.push(Job::new(report.spot.carrier.via, &mut **control));
        }
    }
    let is_enough =
        |jobs: &[Job<'_>]| enough.is_some_and(|count| ports_there(jobs, &is_last_plane) >= count);
    let interrupt = fabric.drive_until(&mut jobs, &is_enough).err();
    let mut failures = Job::failures(jobs);
    for report in reports.iter_mut() {
        if is_driven(report)
            && let Some(control) = &report.control
        {
            report.verdict = match (
                control.outcome(),
                failures.pop().flatten().or(interrupt.clone()),
            ) {
                (Some(ending), _) if ending.is_success() => Verdict::Good,
                (Some(Ending::Unread(error)), _) if !control.has_written() => {
                    Verdict::Unread(report.spot.explain(error))
                }
                (Some(ending), _) => Verdict::Ended(ending),
                (None, Some(failure)) => Verdict::CutShort(failure),
                (None, None) => Verdict::LeftWaiting,
            };
        }
    }
    interrupt.is_none()
}
