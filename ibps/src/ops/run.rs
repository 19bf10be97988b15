//! Driving a batch, each of whose members goes through its own local port.

use mad_core::exchange::Machine;
use mad_core::port::{Batch, Change, Member, Options, Outcome, Quorum, Standing};

use super::result::Verdict;
use crate::base::failure::{Failure, FailureDetail, Kind, failure};
use crate::base::text::text;
use crate::fabric::{Fabric, PortJob};
use crate::host::LocalPort;
use crate::locate::Lane;

/// A member for each of a port's lanes. One that was not read takes no part.
pub(super) fn members_of<'a>(
    lanes: impl IntoIterator<Item = &'a Lane>,
    change: &Change,
) -> Vec<(Member, LocalPort)> {
    let member = |(plane, lane): (usize, &Lane)| {
        let mut member = Member::after(lane.survey.clone(), change.clone());
        (member.is_further_plane, member.is_detoured) = (plane != 0, lane.is_detoured);
        if lane.end().is_none() {
            member.abandon();
        }
        (member, lane.carrier.via)
    };
    lanes.into_iter().enumerate().map(member).collect()
}

pub(super) struct Run {
    pub(super) batch: Batch<Vec<Member>>,
    /// For each member, its local port, and why that could not see it to its end.
    outlets: Vec<(LocalPort, Option<Failure>)>,
}

impl Run {
    /// The guards are applied at once, and nothing is sent.
    pub(super) fn new(
        members: Vec<(Member, LocalPort)>,
        options: Options,
        at_least: Option<usize>,
    ) -> Self {
        let outlets = members.iter().map(|&(_, via)| (via, None)).collect();
        let members = members.into_iter().map(|(member, _)| member).collect();
        let mut batch = Batch::new(members, options, at_least.map(Quorum));
        batch.advance();
        Self { batch, outlets }
    }

    /// Goes on until the batch ends, or else gives the index of a member that needs a placeholder.
    pub(super) fn drive(&mut self, fabric: &mut Fabric<'_>) -> Option<usize> {
        while self.batch.advance() {
            let awaits =
                |member: &Member| !member.is_done() && member.control().awaits_placeholder();
            if let Some(index) = self.batch.members().iter().position(awaits) {
                return Some(index);
            }
            self.drive_members(fabric);
        }
        None
    }

    /// Gives up on every member that has not ended.
    pub(super) fn stop(&mut self, why: &Failure) {
        for (member, (_, stop)) in self.batch.members_mut().iter_mut().zip(&mut self.outlets) {
            member.abandon();
            stop.get_or_insert_with(|| why.clone());
        }
    }

    fn drive_members(&mut self, fabric: &mut Fabric<'_>) {
        let quorum = self.batch.quorum();
        let before: Vec<Standing> = self.batch.members().iter().map(Member::standing).collect();
        let (mut jobs, mut places) = (Vec::new(), Vec::new());
        for (place, member) in self.batch.members_mut().iter_mut().enumerate() {
            if !member.is_done() {
                jobs.push(PortJob::new(self.outlets[place].0, member));
                places.push(place);
            }
        }
        let is_enough = |jobs: &[PortJob<'_>]| {
            quorum.is_some_and(|quorum| {
                let mut standings = before.clone();
                for (job, &place) in jobs.iter().zip(&places) {
                    let standing = job.task.standing().unwrap_or(before[place]);
                    standings[place] = match job.failure {
                        Some(_) => standing.abandoned(),
                        None => standing,
                    };
                }
                quorum.is_met(standings.into_iter())
            })
        };
        let interrupt = fabric.drive_until(&mut jobs, &is_enough).err();
        let has_run_out = interrupt.is_none() && !is_enough(&jobs);
        let failures: Vec<Option<Failure>> = jobs.into_iter().map(|job| job.failure).collect();
        for (mut failure, place) in failures.into_iter().zip(places) {
            let member = &mut self.batch.members_mut()[place];
            // It awaits an answer that nobody will give, so driving it again would only spin.
            if has_run_out && !member.is_done() && !member.control().awaits_placeholder() {
                failure.get_or_insert_with(|| failure!(Unknown, "its reading was cut short"));
            }
            if failure.is_some() {
                member.abandon();
                self.outlets[place].1 = failure;
            }
        }
        if let Some(interrupt) = interrupt {
            self.stop(&interrupt);
        }
    }

    /// How it went at the member of this index, which is `lane`'s.
    pub(super) fn verdict(&self, index: usize, lane: &Lane) -> Verdict {
        let control = self.batch.members()[index].control();
        match (control.outcome(), &self.outlets[index].1) {
            _ if lane.end().is_none() => Verdict::Unread(lane.read_failure()),
            (Some(ending), _) if ending.is_success() => Verdict::Good,
            (Some(Outcome::Unread(error)), _) => Verdict::Unread(lane.explain(error)),
            (Some(ending), _) => Verdict::Ended(ending),
            // A Set has left, and has not been read back.
            (None, Some(stop)) if control.has_written() && !control.is_waiting() => {
                let message = text!("{}; the outcome is unknown", &stop.message);
                Verdict::CutShort(FailureDetail::new(
                    Kind::Unknown.worst(Some(stop.kind)),
                    message,
                ))
            }
            (None, Some(stop)) => Verdict::CutShort(stop.clone()),
            (None, None) => Verdict::Unread(failure!(Refused, "too many ports for one command")),
        }
    }
}
