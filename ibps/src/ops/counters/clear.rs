//! Clearing the error counts of the ports that are named.

use mad_core::perf::{Clear, Cleared, Unread};

use super::reading::unread_failure;
use super::{LinkCounts, Reading};
use crate::args::PortCommand;
use crate::base::failure::{Failure, FailureDetail, Fallible, Kind, fail, failure};
use crate::base::names::status_words;
use crate::base::text::text;
use crate::fabric::{self, Fabric};
use crate::locate::{Lane, Purpose};
use crate::ops::inspect::Inspections;
use crate::ops::report::PortsReport;
use crate::ops::result::Verdict;

impl fabric::Drivable for Clear {}

/// Whether the guard lets a lane's port, or its peer, be cleared. Through a multi-plane adapter, no
/// request can choose a plane or check a LID.
pub(super) fn may_clear(lane: &Lane, is_peer: bool) -> bool {
    lane.parent.is_none() || (lane.is_plane_of_target() && !is_peer)
}

/// Each result's counts are those from before.
pub(super) fn run(
    fabric: &mut Fabric<'_>,
    task: &PortCommand,
) -> Fallible<PortsReport<Option<LinkCounts>>> {
    let mut all = Inspections::new(fabric, task, Purpose::ClearCounts)?;
    for one in all.lanes() {
        match one.lane.parent {
            _ if may_clear(&one.lane, false) => {}
            Some(parent) if one.lane.is_local() => {
                let (plane, whole) = (one.lane.label(), fabric.host.name(parent));
                fail!(
                    Refused,
                    "{} is one plane, and only all of {} can be cleared",
                    plane,
                    whole
                )
            }
            _ if task.force => {}
            _ => fail!(
                Refused,
                "a multi-plane adapter cannot check where a LID leads. Clear the port on its own host, or add --force"
            ),
        }
    }
    fabric.catch_interrupts();
    let mut is_interrupted = false;
    // A switch that ignored one port's request is not waited for again at each of the rest.
    let mut silent = None;
    // The planes of a port have their counts cleared as one.
    let first_planes = all
        .ports
        .iter_mut()
        .filter(|lanes| lanes.iter().all(|one| one.is_good()));
    for one in first_planes.filter_map(|lanes| lanes.first_mut()) {
        let lane = &one.lane;
        let mut near = Reading::new(fabric, lane, lane.end(), lane.is_local());
        let (via, agent) = (near.via, near.reachable_agent(fabric));
        one.verdict = match (agent, &near.failure) {
            _ if is_interrupted => not_sent(&failure!(Interrupted, "interrupted")),
            (_, Some(failure)) => not_sent(failure),
            (Some(port), _) if silent != Some((via, port.lid)) => {
                let mut clear = Clear::new(port);
                clear.set_dry_run(task.dry_run);
                let stop = fabric.drive(via, &mut clear).err();
                is_interrupted = stop
                    .as_ref()
                    .is_some_and(|stop| stop.kind == Kind::Interrupted);
                if clear.outcome() == Some(Cleared::NotSent(Unread::Silent)) {
                    silent = Some((via, port.lid));
                }
                near.counts.clone_from(clear.before());
                verdict(&clear, stop)
            }
            _ => not_sent(&unread_failure(Unread::Silent)),
        };
        if let Verdict::Unread(failure) = &one.verdict {
            near.failure = Some(failure.clone());
        }
        one.counts = Some(LinkCounts::new(&one.lane, near, None));
    }
    Ok(all.report(task, Kind::NoAnswer))
}

fn not_sent(why: &Failure) -> Verdict {
    let message = text!("nothing was cleared: {}", &why.message);
    Verdict::Unread(FailureDetail::new(why.kind, message))
}

/// `stop` is what kept the machine from ending, if anything did.
fn verdict(clear: &Clear, stop: Option<Failure>) -> Verdict {
    Verdict::CutShort(match (clear.outcome(), stop) {
        (Some(Cleared::Done | Cleared::DryRun), _) => return Verdict::Good,
        (Some(Cleared::NotSent(reason)), _) => return not_sent(&unread_failure(reason)),
        (None, Some(stop)) if !clear.has_written() => return not_sent(&stop),
        (None, Some(stop)) => failure!(Unknown, "{}; the outcome is unknown", &stop.message),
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
        _ => failure!(
            Unknown,
            "the port stopped answering; the outcome is unknown"
        ),
    })
}
