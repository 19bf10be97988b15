//! The I/O loop: runs state machines through local ports, several at once.

use mad_core::exchange::{Instant, Machine};
use mad_core::mad::MAD_SIZE;
use mad_core::port::Survey;

use super::Channel;
use super::trace::Step;
use crate::failure::{Outcome, fail};
use crate::session::Session;
use crate::text::{Text, text};
use crate::{Destination, Errno, Event, Handle, Queue, Stream};

/// A command that ends sooner than this shows no progress, and never asks about the terminal.
const PROGRESS_INTERVAL_MS: u32 = 500;

/// A driver may hold a local SMP's write past its deadline, and queue the reply just afterwards.
const GRACE_MS: u32 = 5;

/// A machine that may have something to show while it runs.
pub(crate) trait Task: Machine {
    /// One short line for a terminal.
    fn progress(&self) -> Option<Text> {
        None
    }
}

impl Task for Survey {}

pub(crate) struct Job<'a> {
    pub(crate) channel: &'a mut Channel,
    pub(crate) task: &'a mut dyn Task,
}

impl Job<'_> {
    /// When the job next needs attention, or `None` if it is over.
    fn wake_at(&self) -> Option<Instant> {
        self.channel
            .exchange
            .wake_at(self.task)
            .filter(|_| self.channel.failure.is_none())
    }

    fn listens_to(&self, handle: Handle) -> bool {
        self.channel.smp == Some(handle) || self.channel.own == Some(handle)
    }
}

struct Progress {
    started: Instant,
    due: Instant,
    is_terminal: Option<bool>,
    is_shown: bool,
}

impl Session<'_> {
    /// Runs one machine to its end.
    pub(crate) fn drive(&mut self, channel: &mut Channel, task: &mut dyn Task) -> Outcome {
        self.drive_all(&mut [Job { channel, task }])?;
        channel.check()
    }

    /// Runs each job until it ends or its channel fails. Only an interrupt fails the whole.
    pub(crate) fn drive_all(&mut self, jobs: &mut [Job<'_>]) -> Outcome {
        for job in jobs.iter_mut() {
            self.open(job.channel);
            job.channel.exchange.restart();
        }
        let started = Instant(self.system.now_ms());
        let mut progress = Progress {
            started,
            due: started.after(PROGRESS_INTERVAL_MS),
            is_terminal: None,
            is_shown: false,
        };
        let result = self.run(jobs, &mut progress);
        if progress.is_shown {
            self.warn(text!("\r\x1b[K"));
        }
        result
    }

    fn run(&mut self, jobs: &mut [Job<'_>], progress: &mut Progress) -> Outcome {
        let mut mad = [0; MAD_SIZE];
        let mut now = progress.started;
        // Each pass attends to every job. Within it, a reply costs only its own job's work.
        loop {
            let mut running = 0_usize;
            let mut deadline = progress.due;
            let mut may_extend = true;
            for job in jobs.iter_mut() {
                job.channel.exchange.on_wake(now, job.task);
                self.transmit(job, now);
                if let Some(at) = job.wake_at() {
                    running += 1;
                    deadline = deadline.min(at);
                }
            }
            while running != 0 {
                let event = self.system.receive(deadline.0, &mut mad);
                now = Instant(self.system.now_ms());
                let handle = match event {
                    Event::Idle if may_extend && now > deadline.after(GRACE_MS) => {
                        (deadline, may_extend) = (now.after(GRACE_MS), false);
                        continue;
                    }
                    Event::Idle => break,
                    Event::Interrupted => fail!(Interrupted, "interrupted"),
                    Event::Received(handle)
                    | Event::TimedOut(handle)
                    | Event::Failed(handle, _) => handle,
                };
                let job = jobs
                    .iter_mut()
                    .find(|job| job.listens_to(handle) && job.wake_at().is_some());
                let Some(job) = job else { break };
                let is_expected = self.deliver(job, event, &mad, now);
                self.transmit(job, now);
                match job.wake_at() {
                    Some(at) => deadline = deadline.min(at),
                    None => running -= 1,
                }
                // A flood of strays must not keep requests from timing out.
                if now >= deadline && !is_expected {
                    break;
                }
                self.show_progress(jobs, progress, now);
            }
            if running == 0 {
                return Ok(());
            }
            self.show_progress(jobs, progress, now);
        }
    }

    fn deliver(
        &mut self,
        job: &mut Job<'_>,
        event: Event,
        mad: &[u8; MAD_SIZE],
        now: Instant,
    ) -> bool {
        let channel = &mut *job.channel;
        match event {
            Event::Received(_) => {
                self.trace(channel.via, Step::Received, mad);
                return channel.exchange.on_packet(now, mad, job.task);
            }
            Event::Failed(_, error) => {
                channel.failure = Some(self.device_failure(channel.via, error))
            }
            _ => {
                self.trace(channel.via, Step::TimedOut, mad);
                channel.exchange.on_undelivered(now, mad, job.task);
            }
        }
        false
    }

    fn transmit(&mut self, job: &mut Job<'_>, now: Instant) {
        let channel = &mut *job.channel;
        while channel.failure.is_none()
            && let Some(request) = channel.exchange.next_packet(now, job.task)
        {
            self.trace(channel.via, Step::Sent, request.mad());
            let mut to = Destination {
                queue: Queue::Smp,
                lid: request.destination().0,
                sl: 0,
                timeout_ms: request.timeout_ms(),
            };
            let mut handle = channel.smp.ok_or(Errno::EBADF);
            if !request.is_smp() {
                handle = channel.own.ok_or(Errno::EBADF);
                if channel.sa_level.is_none() {
                    handle =
                        handle.and_then(|own| self.system.register(own, Queue::Sa).map(|()| own));
                    channel.sa_level =
                        Some(self.port_number(channel.port, "sm_sl").unwrap_or(0) as u8 & 15);
                }
                (to.queue, to.sl) = (Queue::Sa, channel.sa_level.unwrap_or(0));
            }
            if let Err(error) =
                handle.and_then(|handle| self.system.send(handle, to, request.mad()))
            {
                channel.failure = Some(self.device_failure(channel.via, error));
            }
        }
    }

    fn show_progress(&mut self, jobs: &[Job<'_>], progress: &mut Progress, now: Instant) {
        if now < progress.due {
            return;
        }
        progress.due = now.after(PROGRESS_INTERVAL_MS);
        if let Some(line) = jobs.first().and_then(|job| job.task.progress())
            && *progress
                .is_terminal
                .get_or_insert_with(|| self.system.is_terminal(Stream::Err))
        {
            progress.is_shown = true;
            self.warn(text!(
                "\r{} ({} s)\x1b[K",
                line,
                now.since(progress.started) / 1000
            ));
        }
    }
}
