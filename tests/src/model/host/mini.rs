//! The host behind ibps-mini's trait, by way of the one that ibps has.

use std::cell::RefCell;
use std::ffi::{CStr, CString};

use ibps::{Destination, Errno, Event, Handle, Queue, Stream, System};
use ibps_mini::Platform;
use mad_core::client::{Arrival, Envelope, Transport};
use mad_core::exchange::Instant;
use umad_sys::process::Output;

use super::{Host, Outcome};
use crate::model::wire::{self, header};

impl Host {
    /// Runs `ibps-mini` with these space-separated arguments.
    pub fn run_mini(&mut self, command: &str) -> Outcome {
        let umads: Vec<_> = (self.devices.iter())
            .flat_map(|device| {
                let umad =
                    |port: &super::DevicePort| (device.name.clone(), port.port.number, port.umad);
                device.ports.iter().map(umad)
            })
            .collect();
        let words = &mut command.split_whitespace().map(str::as_bytes);
        self.run_with(|system| {
            let system = &RefCell::new(system);
            ibps_mini::run(&ModelPlatform { system, umads }, words)
        })
    }
}

type Shared<'a, 's> = &'a RefCell<&'s mut dyn System>;

struct ModelPlatform<'a, 's> {
    system: Shared<'a, 's>,
    /// Each port's device and number, and the number of its umad device.
    umads: Vec<(String, u8, usize)>,
}

impl<'a, 's> Platform for ModelPlatform<'a, 's> {
    type Opened = ModelUmad<'a, 's>;

    fn read(&self, path: &CStr, buffer: &mut [u8]) -> Result<usize, Errno> {
        self.system.borrow_mut().read_attribute(path, buffer)
    }

    fn list(&self, path: &CStr, visit: &mut dyn FnMut(&[u8])) -> Result<(), Errno> {
        self.system.borrow_mut().list_directory(path, visit)
    }

    fn open(&self, device: &str, port: u8) -> Result<Self::Opened, Errno> {
        let mut system = self.system.borrow_mut();
        let found = (self.umads.iter()).find(|umad| umad.0 == device && umad.1 == port);
        let path = format!("/dev/infiniband/umad{}", found.ok_or(Errno::ENODEV)?.2);
        let handle = system.open(&CString::new(path).expect("no NUL"))?;
        system.catch_interrupts();
        Ok(ModelUmad {
            system: self.system,
            handle,
            queues: Vec::new(),
        })
    }

    fn sleep(&self, milliseconds: u32) {
        let mut system = self.system.borrow_mut();
        let deadline_ms = system.now_ms() + u64::from(milliseconds);
        system.receive(deadline_ms, &mut [0; 256]);
    }

    fn read_secret(&self, prompt: &str, buffer: &mut [u8]) -> Result<usize, Errno> {
        self.system.borrow_mut().read_secret(prompt, buffer)
    }

    fn write(&self, stream: Output, bytes: &[u8]) -> Result<(), Errno> {
        let stream = match stream {
            Output::Stdout => Stream::Out,
            Output::Stderr => Stream::Err,
        };
        self.system.borrow_mut().write(stream, bytes)
    }
}

/// Behaves as mad-core's transport over a real umad device does.
struct ModelUmad<'a, 's> {
    system: Shared<'a, 's>,
    handle: Handle,
    queues: Vec<Queue>,
}

impl Transport for ModelUmad<'_, '_> {
    type Error = Errno;

    fn now(&mut self) -> Instant {
        Instant(self.system.borrow_mut().now_ms())
    }

    fn send(&mut self, to: Envelope, mad: &[u8; 256]) -> Result<bool, Errno> {
        let (mut system, queue) = (self.system.borrow_mut(), Queue::of_class(mad[1]));
        if !self.queues.contains(&queue) {
            system.register(self.handle, queue)?;
            self.queues.push(queue);
        }
        let to = Destination {
            queue,
            lid: to.lid.0,
            sl: to.service_level,
            p_key_index: 0,
            queue_pair: None,
            timeout_ms: to.timeout_ms,
        };
        let is_local = mad[1] == wire::CLASS_DIRECTED && header::HOP_COUNT.get(mad) == 0;
        match system.send(self.handle, to, mad) {
            Err(Errno::EINVAL) if is_local => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    fn receive(&mut self, deadline: Instant, buffer: &mut [u8]) -> Result<Arrival, Errno> {
        let mad = buffer.first_chunk_mut().expect("room for a MAD");
        match self.system.borrow_mut().receive(deadline.0, mad) {
            Event::Received(_) => Ok(Arrival::Message(mad.len())),
            Event::TimedOut(_) => Ok(Arrival::Undelivered),
            Event::Failed(_, error) => Err(error),
            Event::Interrupted => Err(Errno::EINTR),
            _ => Ok(Arrival::Nothing),
        }
    }
}
