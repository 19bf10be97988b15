//! The umad devices: what `ib_umad` and the MAD layer add to the wire.

use ibps::{Destination, Errno, Event, Handle, Queue};

use super::{DevicePort, Host, Killed, Smi};
use crate::model::wire::{self, PERMISSIVE, header};
use crate::model::{Fate, Fault, NodeId};

/// A process's open devices and its requests in flight.
#[derive(Default)]
pub(super) struct Files {
    open: Vec<File>,
    pending: Vec<Pending>,
    /// The longest chain of round trips that has ended.
    depth: u32,
}

impl Files {
    fn in_flight(&self) -> impl Iterator<Item = &Pending> {
        self.pending.iter().filter(|pending| !pending.is_stray)
    }
}

struct File {
    device: usize,
    port: DevicePort,
    queues: Vec<Queue>,
    failed: bool,
}

#[derive(Clone, Copy)]
struct Pending {
    due_ms: u64,
    handle: Handle,
    /// The reply, or the request if it is to time out.
    mad: [u8; 256],
    answered: bool,
    depth: u32,
    /// The node that the request reached.
    node: Option<NodeId>,
    /// A reply to a request that has already ended.
    is_stray: bool,
}

/// The kernel hands a reply only to the agent of its class.
fn carries(queue: Queue, class: u8) -> bool {
    match queue {
        Queue::Smp => matches!(class, wire::CLASS_LID_ROUTED | wire::CLASS_DIRECTED),
        Queue::Sa => class == wire::CLASS_SA,
        _ => class == wire::CLASS_PERFORMANCE,
    }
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
            .filter(|&(device, _)| self.devices[device].node_at_ms <= self.fabric.now_ms())
            .ok_or(Errno(libc::ENOENT))?;
        if self.process.umad.open.len() >= self.open_limit {
            return Err(Errno(libc::EMFILE));
        }
        if let Some(errno) = port.open_error.or((!self.is_root).then_some(libc::EACCES)) {
            return Err(Errno(errno));
        }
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
            _ if queue != Queue::Smp && !file.port.has_gsi => libc::EPROTONOSUPPORT,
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
            requires_grh,
            ..
        } = file.port;
        let is_duplicate = files.in_flight().any(|other| {
            other.handle == handle && other.mad[1] == mad[1] && other.mad[12..16] == mad[12..16]
        });
        let is_directed = mad[1] == wire::CLASS_DIRECTED;
        let is_local = is_directed && stays_local(mad, port.number)?;
        if is_duplicate || ethernet || requires_grh || is_local && smi == Smi::Refused {
            return Err(Errno(libc::EINVAL));
        }

        let mut request = *mad;
        header::TID_HIGH.set(&mut request, (8 + handle.0 * 32 + agent) as u64);
        if is_local {
            header::HOP_COUNT.set(&mut request, 0);
        }
        let is_smp = to.queue == Queue::Smp;
        let vanishes = match smi {
            Smi::Refused => is_smp,
            Smi::NeverAnswers => is_local,
            _ => false,
        };
        if let (Smi::Slow(ms), true) = (smi, is_local) {
            self.fabric.advance_to(self.fabric.now_ms() + ms);
        }
        let (mut result, mut node) = (Err(Fate::NoRoute), None);
        if !vanishes && carries(to.queue, mad[1]) {
            let p_key = self.fabric[port].p_keys.get(usize::from(to.p_key_index));
            let p_key = p_key.copied().unwrap_or(0);
            result = self.fabric.exchange_in(p_key, port, to.lid, &request);
            node = self.fabric.log.last().and_then(|r| Some(r.arrival?.node));
        }
        // The driver fails an SMP that its own port rejects, and `write` passes that on.
        if is_local && matches!(result, Err(Fate::WrongKey)) {
            return Err(Errno(libc::EINVAL));
        }
        let now_ms = self.fabric.now_ms();
        let timeout = Pending {
            due_ms: now_ms + u64::from(to.timeout_ms),
            handle,
            mad: request,
            answered: false,
            depth: self.process.umad.depth + 1,
            node,
            is_stray: false,
        };
        // The kernel keeps no timer for a local SMP, nor for a timeout of 0.
        let mut end = Some(timeout).filter(|_| !is_local && to.timeout_ms != 0);
        if let Ok(mut reply) = result {
            if is_directed {
                header::HOP_POINTER.set(&mut reply.mad, is_local.into());
            }
            let mut answer = Pending {
                due_ms: now_ms + reply.delay_ms,
                mad: reply.mad,
                answered: true,
                ..timeout
            };
            let is_in_time = is_local || answer.due_ms < timeout.due_ms;
            if is_in_time {
                end = Some(answer);
            } else if let Some(record) = self.fabric.log.last_mut() {
                record.answer = None;
            }
            let stray_after_ms = match reply.fault {
                Some(Fault::Late(_)) if !is_in_time => Some(0),
                Some(Fault::Double(ms)) if is_in_time => Some(ms.max(1)),
                _ => None,
            };
            if let Some(ms) = stray_after_ms {
                (answer.due_ms, answer.is_stray) = (answer.due_ms + ms, true);
                self.process.umad.pending.push(answer);
            }
        }
        if let Some(end) = end {
            self.await_end(end);
        }
        Ok(())
    }

    fn await_end(&mut self, request: Pending) {
        let (files, outcome) = (&mut self.process.umad, &mut self.process.outcome);
        files.pending.push(request);
        outcome.round_trips = outcome.round_trips.max(request.depth);
        outcome.peak_in_flight = outcome.peak_in_flight.max(files.in_flight().count());
        let is_there = |other: &&Pending| other.node.is_some() && other.node == request.node;
        let at_node = files.in_flight().filter(is_there).count();
        outcome.peak_at_one_node = outcome.peak_at_one_node.max(at_node);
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
