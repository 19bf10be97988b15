//! Reading many ports at once.

use super::{ALL_PORTS, Counts, Depth, Port, Reader, Unread};
use crate::exchange::{Answer, Instant, Machine, Request, count};

/// The most lanes that share one node, since a switch's agent is slow.
const LANES_PER_NODE: usize = 4;

/// Some ports of one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Job {
    /// The caller's own number for it, which comes back with each result.
    pub id: u32,
    /// The first port.
    pub first: Port,
    /// The number of the last port.
    pub last: u8,
}

impl Job {
    /// One port.
    pub const fn port(id: u32, port: Port) -> Self {
        Self::ports(id, port, port.number)
    }

    /// A switch's ports, from `first` to `last`. A range ends at 254 at the latest.
    pub const fn ports(id: u32, first: Port, last: u8) -> Self {
        Self { id, first, last }
    }
}

/// What a sweep reads, and where the results go.
pub trait Jobs {
    /// The next job, or `None` if there are no more.
    fn next_job(&mut self) -> Option<Job>;

    /// Takes one port's result. Each port of each job gets exactly one, in no fixed order.
    fn record(&mut self, job: u32, port: u8, result: Result<&Counts, Unread>);
}

/// Storage for one job in progress.
#[derive(Clone, Debug)]
pub struct Lane(Option<(Job, Reader)>);

impl Lane {
    /// An unused lane.
    pub const IDLE: Self = Self(None);
}

/// The machine that reads many ports: as many nodes at once as it has lanes. Once every node is
/// begun, idle lanes take over some of a switch's ports. It writes nothing.
///
/// Each port is read by itself. A switch's [sum](ALL_PORTS) would be cheaper, but an SX6036 has been
/// seen to leave its ports' symbol errors out of it.
pub struct Sweep<'a> {
    jobs: &'a mut dyn Jobs,
    lanes: &'a mut [Lane],
    depth: Depth,
    has_all_jobs: bool,
}

impl<'a> Sweep<'a> {
    /// A sweep that has sent nothing yet. Lend it as many idle lanes as the exchange has slots.
    pub fn new(jobs: &'a mut dyn Jobs, lanes: &'a mut [Lane], depth: Depth) -> Self {
        Self {
            has_all_jobs: lanes.is_empty(),
            jobs,
            lanes,
            depth,
        }
    }

    fn reader(&mut self, tag: u32) -> Option<&mut Reader> {
        let (_, reader) = self.lanes.get_mut(tag as usize / 2)?.0.as_mut()?;
        Some(reader)
    }

    /// The next request of one lane, which takes new jobs as it finishes them.
    fn advance(&mut self, index: usize, now: Instant) -> Option<Request> {
        loop {
            let Lane(lane) = self.lanes.get_mut(index)?;
            let Some((job, reader)) = lane else {
                let job = (!self.has_all_jobs).then(|| self.jobs.next_job()).flatten();
                self.has_all_jobs = job.is_none();
                let mut job = job?;
                // The next number would ask for the sum.
                job.last = job.last.min(ALL_PORTS - 1);
                *lane = Some((job, Reader::new(job.first, self.depth)));
                continue;
            };
            let request = reader.next_tagged(now, (index as u32) << 1);
            if request.is_some() || !reader.is_done() {
                return request;
            }
            match report(job, reader, self.jobs) {
                Some(port) => {
                    let is_answering = reader.result().is_ok();
                    reader.restart(port);
                    while is_answering && self.has_all_jobs && self.share(index).is_some() {}
                }
                None => *lane = None,
            }
        }
    }

    /// Gives an idle lane the later part of this lane's ports. Its reader must have just restarted.
    fn share(&mut self, index: usize) -> Option<()> {
        let idle = self.lanes.iter().position(|lane| lane.0.is_none())?;
        let lid = self.lanes.get(index)?.0.as_ref()?.0.first.lid;
        let busy = self.lanes.iter().filter_map(|lane| lane.0.as_ref());
        let at_node = count(busy.filter(|(job, _)| job.first.lid == lid));
        // One part for this lane, and one for each that may yet join it.
        let parts = LANES_PER_NODE.checked_sub(at_node)?.checked_add(1)?;
        let (job, reader) = self.lanes.get_mut(index)?.0.as_mut()?;
        let ports = job.last.checked_sub(reader.port().number)?.checked_add(1)?;
        let part = ports.checked_div(parts as u8)?;
        if parts == 1 || part == 0 {
            return None;
        }
        let mut helper = (*job, reader.clone());
        job.last = job.last.wrapping_sub(part);
        helper.1.restart(job.last.wrapping_add(1));
        self.lanes.get_mut(idle)?.0 = Some(helper);
        Some(())
    }
}

/// Hands over what a finished reader found, and gives the port that it should read next.
fn report(job: &Job, reader: &Reader, jobs: &mut dyn Jobs) -> Option<u8> {
    let (mut port, result) = (reader.port().number, reader.result());
    // The other ports would only fail in the same way, one after another.
    let is_shared = reader.impostor.is_some() || result == Err(Unread::Silent);
    loop {
        jobs.record(job.id, port, result);
        port = port.checked_add(1).filter(|&next| next <= job.last)?;
        if !is_shared {
            return Some(port);
        }
    }
}

impl Machine for Sweep<'_> {
    fn next_request(&mut self, now: Instant) -> Option<Request> {
        // A lane that has just shared its ports may have given them to an earlier one. It has a
        // request itself unless time is up, and only then is a second pass of use.
        let lanes = 0..self.lanes.len();
        (lanes.clone().chain(lanes)).find_map(|index| self.advance(index, now))
    }

    fn on_answer(&mut self, now: Instant, tag: u32, answer: Answer<'_>) {
        if let Some(reader) = self.reader(tag) {
            reader.on_answer(now, tag, answer);
        }
    }

    fn is_done(&self) -> bool {
        self.has_all_jobs && self.lanes.iter().all(|lane| lane.0.is_none())
    }
}
