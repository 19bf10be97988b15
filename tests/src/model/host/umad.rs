//! The umad devices: what `ib_umad` and the MAD layer add to the wire.

use ibps::{Destination, Errno, Event, Handle, Queue};

use super::{DevicePort, Host, Killed, Smi};
use crate::model::wire::{self, PERMISSIVE, header};

/// A process's open devices and its requests in flight.
#[derive(Default)]
pub(super) struct Files {
    open: Vec<File>,
    pending: Vec<Pending>,
    /// The longest chain of round trips that has ended.
    depth: u32,
}

struct File {
    device: usize,
    port: DevicePort,
    queues: Vec<Queue>,
    failed: bool,
}

struct Pending {
    due_ms: u64,
    handle: Handle,
    /// The reply, or the request if it is to time out.
    mad: [u8; 256],
    answered: bool,
    depth: u32,
}

/// Checks a directed route as the kernel does, and returns whether the local driver gets it.
fn stays_local(mad: &[u8; 256], port: u8) -> Result<bool, Errno> {
    let (pointer, count) = (mad[6], mad[7]);
    if header::DR_SLID.get(mad) != PERMISSIVE.into() {
        return Ok(false);
    }
    let ends_directed = header::DR_DLID.get(mad) == PERMISSIVE.into();
    match count {
        64.. => Err(Errno(libc::EINVAL)),
        _ if pointer == count && ends_directed => Ok(true),
        1.. if pointer == 0 && (port == 0 || mad[wire::FIRST_HOP] == port) => Ok(false),
        _ => Err(Errno(libc::EINVAL)),
    }
}

impl Host {
    pub(super) fn open_umad(&mut self, path: &str) -> Result<Handle, Errno> {
        assert!(
            !path.contains("issm"),
            "opening {path} would announce a subnet manager"
        );
        self.injected_error(path)?;
        let number = path.strip_prefix("/dev/infiniband/umad");
        let (device, port) = number
            .and_then(|n| self.find_umad(n))
            .ok_or(Errno(libc::ENOENT))?;
        let file = File {
            device,
            port: port.clone(),
            queues: Vec::new(),
            failed: false,
        };
        self.process.umad.open.push(file);
        Ok(Handle(self.process.umad.open.len() - 1))
    }

    fn is_unplugged(&self, handle: Handle) -> bool {
        !self.is_present(&self.devices[self.process.umad.open[handle.0].device])
    }

    pub(super) fn register_agent(&mut self, handle: Handle, queue: Queue) -> Result<(), Errno> {
        let unplugged = self.is_unplugged(handle);
        let file = &mut self.process.umad.open[handle.0];
        let errno = match (queue, file.port.smi) {
            _ if unplugged => libc::EPIPE,
            (Queue::Smp, Smi::Absent) => libc::EPROTONOSUPPORT,
            (Queue::Smp, Smi::Forbidden) => libc::EACCES,
            (Queue::Sa, _) if !file.port.has_gsi => libc::EPROTONOSUPPORT,
            _ if file.queues.len() == 32 => libc::ENOMEM,
            _ => {
                file.queues.push(queue);
                return Ok(());
            }
        };
        Err(Errno(errno))
    }

    pub(super) fn write_mad(
        &mut self,
        handle: Handle,
        to: Destination,
        mad: &[u8; 256],
    ) -> Result<(), Errno> {
        let files = &self.process.umad;
        let file = &files.open[handle.0];
        let agent = file.queues.iter().position(|&queue| queue == to.queue);
        let agent = agent
            .filter(|_| !self.is_unplugged(handle))
            .ok_or(Errno(libc::EIO))?;
        let DevicePort {
            port,
            smi,
            ethernet,
            ..
        } = file.port;
        let is_duplicate = files.pending.iter().any(|other| {
            other.handle == handle && other.mad[1] == mad[1] && other.mad[12..16] == mad[12..16]
        });
        let is_directed = mad[1] == wire::CLASS_DIRECTED;
        let is_local = is_directed && stays_local(mad, port.number)?;
        if is_duplicate || ethernet || is_local && smi == Smi::Refused {
            return Err(Errno(libc::EINVAL));
        }

        let mut request = *mad;
        header::TID_HIGH.set(&mut request, (8 + handle.0 * 32 + agent) as u64);
        if is_local {
            header::HOP_COUNT.set(&mut request, 0);
        }
        let is_smp = to.queue == Queue::Smp;
        let on_wrong_queue = is_smp == (mad[1] == wire::CLASS_SA);
        let vanishes = match smi {
            Smi::Refused => is_smp,
            Smi::NeverAnswers => is_local,
            _ => false,
        };
        if let (Smi::Slow(ms), true) = (smi, is_local) {
            self.fabric.advance_to(self.fabric.now_ms() + ms);
        }
        let timeout_ms = u64::from(to.timeout_ms);
        let reply = (!vanishes && !on_wrong_queue)
            .then(|| self.fabric.transmit(port, to.lid, &request))
            .flatten()
            .filter(|reply| is_local || reply.delay_ms < timeout_ms);
        let answered = reply.is_some();
        let (delay_ms, mut mad) = match reply {
            Some(reply) => (reply.delay_ms, reply.mad),
            // The kernel keeps no timer for a local SMP, nor for a timeout of 0.
            None if is_local || timeout_ms == 0 => return Ok(()),
            None => (timeout_ms, request),
        };
        if answered && is_directed {
            header::HOP_POINTER.set(&mut mad, is_local.into());
        }
        let (files, outcome) = (&mut self.process.umad, &mut self.process.outcome);
        let (due_ms, depth) = (self.fabric.now_ms() + delay_ms, files.depth + 1);
        files.pending.push(Pending {
            due_ms,
            handle,
            mad,
            answered,
            depth,
        });
        outcome.round_trips = outcome.round_trips.max(depth);
        outcome.peak_in_flight = outcome.peak_in_flight.max(files.pending.len());
        Ok(())
    }

    /// Lets time pass until the first of a signal, a removal, a packet and the deadline.
    pub(super) fn poll(&mut self, deadline_ms: u64, buffer: &mut [u8; 256]) -> Event {
        let files = &self.process.umad;
        let watched = files
            .open
            .iter()
            .enumerate()
            .filter(|(_, f)| !f.failed && !f.queues.is_empty());
        let removal = watched
            .filter_map(|(at, f)| Some((self.devices[f.device].removed_at_ms?, at)))
            .min();
        let packet = files
            .pending
            .iter()
            .enumerate()
            .map(|(at, p)| (p.due_ms, at))
            .min();
        let signal = self.interrupts.front().copied();
        let times = [signal, removal.map(|r| r.0), packet.map(|p| p.0)];
        self.fabric
            .advance_to(times.into_iter().flatten().fold(deadline_ms, u64::min));

        let now = self.fabric.now_ms();
        let files = &mut self.process.umad;
        if signal.is_some_and(|time| time <= now) {
            self.interrupts.pop_front();
            if !self.process.catches_interrupts {
                std::panic::resume_unwind(Box::new(Killed));
            }
            Event::Interrupted
        } else if let Some((_, at)) = removal.filter(|&(time, _)| time <= now) {
            files.open[at].failed = true;
            files.pending.retain(|pending| pending.handle != Handle(at));
            Event::Failed(Handle(at), Errno(libc::EIO))
        } else if let Some((_, at)) = packet.filter(|&(time, _)| time <= now) {
            let Pending {
                handle,
                mad,
                answered,
                depth,
                ..
            } = files.pending.remove(at);
            files.depth = files.depth.max(depth);
            let length = if answered { 256 } else { 24 };
            buffer[..length].copy_from_slice(&mad[..length]);
            if answered {
                Event::Received(handle)
            } else {
                Event::TimedOut(handle)
            }
        } else {
            Event::Idle
        }
    }
}
