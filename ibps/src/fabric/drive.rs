//! The I/O loop: runs state machines through local ports, many at once.

use mad_core::exchange::{Instant, Request};
use mad_core::mad::{MAD_SIZE, Method, MgmtClass};
use mad_core::smp::SmpDirectedRoute;
use umad_sys::{Errno, Queue};

use super::job::Group;
use super::{Awaited, Drivable, Fabric, MadEvent, PortJob};
use crate::base::built;
use crate::base::console::Console;
use crate::base::failure::{Fallible, fail};
use crate::base::system::{Destination, Event};
use crate::host::LocalPort;

/// A driver may hold a local SMP's write past its deadline, and queue the reply just afterwards.
const GRACE_MS: u32 = 5;

/// How long an impatient job still waits for replies, so that they do not crowd the next job.
const STRAGGLER_MS: u32 = 50;

/// How many stray replies are read past a deadline, in search of good ones behind them.
const MOST_STRAYS: u32 = 64;

/// A port that has jobs to run, and its channel.
#[derive(Clone, Copy)]
struct Outlet {
    port: LocalPort,
    channel: usize,
}

/// The agent that sends a class.
fn queue_of(class: MgmtClass) -> Queue {
    match class {
        MgmtClass::SUBN_LID_ROUTED | MgmtClass::SUBN_DIRECTED_ROUTE => Queue::Smp,
        MgmtClass::SUBN_ADM => Queue::Sa,
        _ => Queue::Performance,
    }
}

/// Whether the local driver answers the request, and not the wire.
fn has_no_hops(request: &Request) -> bool {
    request.class() == MgmtClass::SUBN_DIRECTED_ROUTE
        && SmpDirectedRoute::view(request.mad()).hop_count() == 0
}

impl Fabric<'_> {
    /// Runs one machine to its end.
    pub(crate) fn drive(&mut self, port: LocalPort, task: &mut dyn Drivable) -> Fallible {
        let mut jobs = [PortJob::new(port, task)];
        self.drive_all(&mut jobs)?;
        jobs[0].failure.take().map_or(Ok(()), Err)
    }

    /// Runs each job until it ends or its port fails. Only an interrupt fails the whole.
    pub(crate) fn drive_all(&mut self, jobs: &mut [PortJob<'_>]) -> Fallible {
        self.drive_until(jobs, &|_| false)
    }

    /// The same, but stops early once `is_enough`.
    pub(crate) fn drive_until(
        &mut self,
        jobs: &mut [PortJob<'_>],
        is_enough: &dyn Fn(&[PortJob<'_>]) -> bool,
    ) -> Fallible {
        let mut outlets = self.open_outlets(jobs);
        let mut mad = [0; MAD_SIZE];
        let mut now = self.now();
        // Each pass attends to every outlet. Within it, a reply costs only its own outlet's work.
        loop {
            let mut deadline = now.after(Awaited::INTERVAL_MS);
            outlets.retain(|&outlet| {
                let group = &mut Group {
                    jobs,
                    port: outlet.port,
                };
                self.channels[outlet.channel].exchange.on_wake(now, group);
                self.transmit(outlet, group, &mut now, &mut deadline)
            });
            let (mut may_extend, mut strays) = (true, 0);
            loop {
                if outlets.is_empty() || is_enough(jobs) {
                    return Ok(());
                }
                if built::HINTS
                    && let Some(job) = jobs.iter().find(|job| !job.task.is_done())
                {
                    self.show(now, job.task.progress());
                }
                let event = self.host.system.receive(deadline.0, &mut mad);
                now = self.now();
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
                self.note_removal(event);
                let listens = |outlet: &Outlet| self.channels[outlet.channel].handle == handle;
                let Some(at) = outlets.iter().position(listens) else {
                    break;
                };
                let outlet = outlets[at];
                let group = &mut Group {
                    jobs,
                    port: outlet.port,
                };
                let is_expected = self.deliver(outlet, group, event, &mad, now);
                may_extend |= is_expected;
                if !self.transmit(outlet, group, &mut now, &mut deadline) {
                    outlets.remove(at);
                }
                // A flood of strays must not keep requests from timing out.
                strays += u32::from(now >= deadline && !is_expected);
                if strays > MOST_STRAYS {
                    break;
                }
            }
        }
    }

    /// Lets time pass. Only an interrupt fails.
    pub(crate) fn pause(&mut self, millis: u32, progress: Awaited) -> Fallible {
        let mut now = self.now();
        let end = now.after(millis);
        while now < end {
            self.show(now, progress);
            let until = end.min(now.after(Awaited::INTERVAL_MS));
            match self.host.system.receive(until.0, &mut [0; MAD_SIZE]) {
                Event::Interrupted => fail!(Interrupted, "interrupted"),
                event => self.note_removal(event),
            }
            now = self.now();
        }
        Ok(())
    }

    fn open_outlets(&mut self, jobs: &mut [PortJob<'_>]) -> Vec<Outlet> {
        let mut outlets: Vec<Outlet> = Vec::new();
        for job in jobs {
            if outlets.iter().all(|outlet| outlet.port != job.port) {
                match self.channel(job.port) {
                    Ok(channel) => {
                        self.channels[channel].exchange.restart();
                        self.channels[channel].leave_at = None;
                        outlets.push(Outlet {
                            port: job.port,
                            channel,
                        });
                    }
                    Err(failure) => job.failure = Some(failure),
                }
            }
        }
        outlets
    }

    /// A removal is reported only once, perhaps while the channel has no job.
    fn note_removal(&mut self, event: Event) {
        for channel in &mut self.channels {
            if let Event::Failed(handle, error) = event
                && handle == channel.handle
            {
                channel.fatal = Some(error);
            }
        }
    }

    /// Says whether the event was the reply to a request in flight.
    fn deliver(
        &mut self,
        outlet: Outlet,
        group: &mut Group<'_, '_>,
        event: Event,
        mad: &[u8; MAD_SIZE],
        now: Instant,
    ) -> bool {
        match event {
            Event::Received(_) => {
                self.trace(outlet.port, MadEvent::Received, mad);
                return self.channels[outlet.channel]
                    .exchange
                    .on_packet(now, mad, group);
            }
            Event::TimedOut(_) => self.give_up(outlet, group, mad, now),
            _ => {}
        }
        false
    }

    fn give_up(
        &mut self,
        outlet: Outlet,
        group: &mut Group<'_, '_>,
        mad: &[u8; MAD_SIZE],
        now: Instant,
    ) {
        self.trace(outlet.port, MadEvent::TimedOut, mad);
        self.channels[outlet.channel]
            .exchange
            .on_undelivered(now, mad, group);
    }

    /// Sends all that the outlet has to send. Says whether it is still at work, and if so brings
    /// `deadline` forward to when it next needs attention.
    fn transmit(
        &mut self,
        outlet: Outlet,
        group: &mut Group<'_, '_>,
        now: &mut Instant,
        deadline: &mut Instant,
    ) -> bool {
        let mut error = self.channels[outlet.channel].fatal;
        while error.is_none()
            && let Some(request) = self.channels[outlet.channel]
                .exchange
                .next_packet(*now, group)
                .cloned()
        {
            let smp = SmpDirectedRoute::view(request.mad());
            let local_key = has_no_hops(&request).then(|| smp.m_key());
            let sent =
                match local_key.is_some() && local_key == self.channels[outlet.channel].wrong_key {
                    true => Err(Errno::EINVAL),
                    false => self.send(outlet, &request),
                };
            match sent {
                // The driver failed this one request, as it does for a wrong M_Key.
                Err(Errno::EINVAL)
                    if local_key.is_some() && !self.may_not_send_smps(outlet.port) =>
                {
                    if smp.method() == Method::GET {
                        self.channels[outlet.channel].wrong_key = local_key;
                    }
                    self.give_up(outlet, group, request.mad(), *now)
                }
                sent => error = sent.err(),
            }
            // A write can block, and a machine must not take its reading for fresher than it is.
            *now = self.now();
        }
        if let Some(error) = error {
            group.fail(&self.device_failure(outlet.port, error));
            return false;
        }
        let channel = &mut self.channels[outlet.channel];
        let Some(at) = channel.exchange.wake_at(group) else {
            return false;
        };
        *deadline = at.min(*deadline);
        if !group.is_impatient() {
            return true;
        }
        let leave_at = *channel.leave_at.get_or_insert(now.after(STRAGGLER_MS));
        *deadline = leave_at.min(*deadline);
        *now < leave_at
    }

    fn send(&mut self, outlet: Outlet, request: &Request) -> Result<(), Errno> {
        let queue = queue_of(request.class());
        let usual_level = self.agent(outlet.channel, outlet.port, queue)?;
        let to = Destination {
            queue,
            lid: request.destination().0,
            sl: request
                .redirection()
                .map_or(usual_level, |(_, level)| level),
            p_key_index: match (queue, self.settings.pkey_index) {
                (Queue::Smp, _) => 0,
                (_, Some(index)) => index,
                (_, None) => self.host.membership(outlet.port).index,
            },
            queue_pair: request.redirection().map(|(queue_pair, _)| queue_pair),
            timeout_ms: request.timeout_ms(),
        };
        let sent = self
            .host
            .system
            .send(self.channels[outlet.channel].handle, to, request.mad());
        // Only now, since a blocked standard error must not hold up a Set that has been judged fresh.
        self.trace(outlet.port, MadEvent::Sent, request.mad());
        self.mads_sent = self.mads_sent.saturating_add(1);
        sent
    }

    fn show(&mut self, now: Instant, progress: Awaited) {
        if built::HINTS {
            self.observer
                .on_progress(Console::new(self.host.system), now, progress);
        }
    }

    fn trace(&mut self, port: LocalPort, step: MadEvent, mad: &[u8; MAD_SIZE]) {
        if built::TRACE && self.observer.wants_mads() {
            let name = self.host.name(port);
            self.observer
                .on_mad(Console::new(self.host.system), &name, step, mad);
        }
    }
}
