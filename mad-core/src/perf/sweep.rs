//! Reading many ports at once.

use super::{ALL_PORTS, Counter, Counts, Depth, Port, Reader, Unread};
use crate::exchange::{Answer, Instant, Machine, Request};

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

    /// A switch's ports, from `first` to `last`. If the switch can sum its counts, and the sum has
    /// no error, one request serves them all. A range ends at 254 at the latest.
    pub const fn ports(id: u32, first: Port, last: u8) -> Self {
        Self { id, first, last }
    }
}

/// What a sweep reads, and where the results go.
pub trait Jobs {
    /// The next job, or `None` if there are no more.
    fn next_job(&mut self) -> Option<Job>;

    /// Takes one port's result. Each port of each job gets exactly one.
    fn record(&mut self, job: u32, port: u8, result: Result<&Counts, Unread>);
}

/// Storage for one job in progress.
#[derive(Clone, Debug)]
pub struct Lane(Option<(Job, Reader)>);

impl Lane {
    /// An unused lane.
    pub const IDLE: Self = Self(None);
}

/// The machine that reads many ports: as many nodes at once as it has lanes, and each node's ports
/// in turn, since a switch's agent is slow. It writes nothing.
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
}

/// Hands over what a finished reader found, and gives the port that it should read next.
fn report(job: &Job, reader: &Reader, jobs: &mut dyn Jobs) -> Option<u8> {
    let mut sum;
    let (read, mut result) = (reader.port().number, reader.result());
    let is_sum = read == ALL_PORTS && job.first.number < job.last;
    // The next number would ask for the sum again, and so start the range over.
    let last = job.last.min(ALL_PORTS - 1);
    let (mut port, is_shared) = match result {
        Ok(counts) if is_sum && !counts.has_errors() => {
            sum = counts.clone();
            if sum.is_raised(Counter::TransmitWait) {
                sum.forget(Counter::TransmitWait);
            }
            result = Ok(&sum);
            (job.first.number, true)
        }
        // Without even the agent's ClassPortInfo, its ports would only time out one after another.
        Err(Unread::Silent) if is_sum && !reader.offered().all_ports() => (job.first.number, true),
        _ if is_sum => return Some(job.first.number),
        _ => (read, result == Err(Unread::Silent)),
    };
    loop {
        jobs.record(job.id, port, result);
        port = port.checked_add(1).filter(|&next| next <= last)?;
        if !is_shared {
            return Some(port);
        }
    }
}

impl Machine for Sweep<'_> {
    fn next_request(&mut self, now: Instant) -> Option<Request> {
        for (index, Lane(lane)) in self.lanes.iter_mut().enumerate() {
            loop {
                let Some((job, reader)) = lane else {
                    if self.has_all_jobs {
                        break;
                    }
                    let Some(job) = self.jobs.next_job() else {
                        self.has_all_jobs = true;
                        break;
                    };
                    let mut port = job.first;
                    if port.number < job.last {
                        port.number = ALL_PORTS;
                    }
                    *lane = Some((job, Reader::new(port, self.depth)));
                    continue;
                };
                if let request @ Some(_) = reader.next_tagged(now, (index as u32) << 1) {
                    return request;
                }
                if !reader.is_done() {
                    break;
                }
                match report(job, reader, self.jobs) {
                    Some(port) => reader.restart(port),
                    None => *lane = None,
                }
            }
        }
        None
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
