//! Machines to be driven, and how several share one local port.

use mad_core::exchange::{Answer, Instant, Machine, Request};
use mad_core::find::{LidLookup, LidTrace};
use mad_core::port::{Member, Standing, Survey};

use super::Awaited;
use crate::base::facts::Facts;
use crate::base::failure::Failure;
use crate::host::LocalPort;

/// A request's tag holds its job's number above this many bits of the machine's own.
const TAG_BITS: u32 = 16;

/// A machine, and what the loop needs to know of it.
pub(crate) trait Drivable: Machine {
    fn progress(&self) -> Awaited {
        Awaited::Answer
    }

    /// How far it has come, if it is a change.
    fn standing(&self) -> Option<Standing> {
        None
    }

    /// Whether, once it is done, the replies that are still to come are not worth a timeout.
    fn is_impatient(&self) -> bool {
        false
    }
}

impl Drivable for Survey {}

impl Drivable for LidTrace {}

impl Drivable for LidLookup {
    fn is_impatient(&self) -> bool {
        true
    }
}

impl Drivable for Member {
    fn progress(&self) -> Awaited {
        let control = self.control();
        match control.has_written() || control.is_waiting() {
            true => Awaited::Link(control.latest().map(Facts::of)),
            false => Awaited::Answer,
        }
    }

    fn standing(&self) -> Option<Standing> {
        Some(Member::standing(self))
    }
}

/// A machine, and the local port whose umad device its requests go through.
pub(crate) struct PortJob<'a> {
    pub(crate) port: LocalPort,
    pub(crate) task: &'a mut dyn Drivable,
    /// Why the port could not be used, once the job has been driven.
    pub(crate) failure: Option<Failure>,
}

impl<'a> PortJob<'a> {
    pub(crate) fn new(port: LocalPort, task: &'a mut dyn Drivable) -> Self {
        Self {
            port,
            task,
            failure: None,
        }
    }

    /// Gives the machines back, and keeps each job's failure: the first job's last, to be popped.
    pub(crate) fn failures(mut jobs: Vec<Self>) -> Vec<Option<Failure>> {
        let mut failures = Vec::new();
        while let Some(job) = jobs.pop() {
            failures.push(job.failure);
        }
        failures
    }
}

/// The jobs of one port as one machine, so that they share its window. Earlier jobs go first.
pub(super) struct Group<'g, 'a> {
    pub(super) jobs: &'g mut [PortJob<'a>],
    pub(super) port: LocalPort,
}

impl<'a> Group<'_, 'a> {
    fn members(&self) -> impl Iterator<Item = &PortJob<'a>> {
        self.jobs.iter().filter(|job| job.port == self.port)
    }

    /// The machine that a tag belongs to, and its own part of the tag.
    fn owner(&mut self, tag: u32) -> Option<(&mut dyn Drivable, u32)> {
        let job = self.jobs.get_mut((tag >> TAG_BITS) as usize)?;
        Some((&mut *job.task, tag & !(u32::MAX << TAG_BITS)))
    }

    pub(super) fn is_impatient(&self) -> bool {
        self.members()
            .all(|job| job.task.is_done() && job.task.is_impatient())
    }

    pub(super) fn fail(&mut self, failure: &Failure) {
        for job in self.jobs.iter_mut() {
            if job.port == self.port && job.failure.is_none() && !job.task.is_done() {
                job.failure = Some(failure.clone());
            }
        }
    }
}

impl Machine for Group<'_, '_> {
    fn next_request(&mut self, now: Instant) -> Option<Request> {
        for (index, job) in self.jobs.iter_mut().enumerate() {
            if job.port == self.port {
                let mut next = job.task.next_request(now);
                if let Some(request) = &mut next {
                    request.retag((index as u32) << TAG_BITS | request.tag());
                    return next;
                }
            }
        }
        None
    }

    fn on_answer(&mut self, now: Instant, tag: u32, answer: Answer<'_>) {
        if let Some((task, tag)) = self.owner(tag) {
            task.on_answer(now, tag, answer);
        }
    }

    fn wake_at(&self) -> Option<Instant> {
        self.members().filter_map(|job| job.task.wake_at()).min()
    }

    fn is_done(&self) -> bool {
        self.members().all(|job| job.task.is_done())
    }
}
