//! The real [`System`].

use std::ffi::CStr;

use umad_sys::process::{self, Output};
use umad_sys::{
    Address, Device, Errno, File, HEADER_ROOM, MAD_SIZE, Message, Queue, Watch, sysfs, wait,
};

use super::system::{Destination, Event, Handle, Stream, System};

/// How long a pipe may take to deliver a whole file.
const FILE_TIMEOUT_MS: u64 = 5000;

/// The longest that an interrupt can go unnoticed, if it lands just before a wait begins.
const INTERRUPT_LATENCY_MS: u64 = 500;

/// How long ibsim gets to answer what is left in flight. It answers at once, or never.
const SHIM_DRAIN_MS: u64 = 500;

struct OpenDevice {
    device: Device,
    /// Requests with neither a reply nor a timeout yet.
    in_flight: u32,
}

/// This machine's files, umad devices, clock and terminal.
pub struct Linux {
    devices: Vec<OpenDevice>,
    /// One for each device.
    watches: Vec<Watch>,
    /// The first device that has not been read since the last wait.
    next_ready: usize,
    /// The reads that the device before that one may still have.
    reads_left: u32,
}

impl Linux {
    /// Also makes the process ignore SIGPIPE.
    #[must_use]
    pub fn new() -> Self {
        process::ignore_broken_pipes();
        Self {
            devices: Vec::new(),
            watches: Vec::new(),
            next_ready: 0,
            reads_left: 0,
        }
    }

    fn device(&mut self, handle: Handle) -> Result<&mut OpenDevice, Errno> {
        self.devices.get_mut(handle.0).ok_or(Errno::EBADF)
    }

    /// Reads on through the devices that the last wait found ready, so that one wait serves them
    /// all. Each gets only as many reads as it has requests, so that none starves the rest.
    fn read_ready(&mut self, mad: &mut [u8; MAD_SIZE]) -> Option<Event> {
        loop {
            while self.reads_left == 0 {
                if self.watches.get(self.next_ready)?.is_ready() {
                    self.reads_left = self.devices.get(self.next_ready)?.in_flight.max(1);
                }
                self.next_ready += 1;
            }
            let handle = Handle(self.next_ready - 1);
            let open = self.devices.get_mut(handle.0)?;
            match read_message(&open.device, handle, mad) {
                Ok(Some(event)) => {
                    open.in_flight = open.in_flight.saturating_sub(1);
                    self.reads_left -= 1;
                    return Some(event);
                }
                Ok(None) => self.reads_left = 0,
                Err(error) => {
                    self.reads_left = 0;
                    open.in_flight = 0;
                    *self.watches.get_mut(handle.0)? = Watch::NONE;
                    return Some(Event::Failed(handle, error));
                }
            }
        }
    }
}

/// Copies the start of a device's next message into `mad`, and pads a short one with zeros.
fn read_message(
    device: &Device,
    handle: Handle,
    mad: &mut [u8; MAD_SIZE],
) -> Result<Option<Event>, Errno> {
    let mut table;
    let mut buffer: &mut [u8] = &mut [0; HEADER_ROOM + MAD_SIZE];
    loop {
        let room = buffer.len();
        let (event, bytes) = match device.receive(buffer)? {
            None => return Ok(None),
            Some(Message::Received(bytes)) => (Event::Received(handle), bytes),
            Some(Message::TimedOut(bytes)) => (Event::TimedOut(handle), bytes),
            // It has to be read whole, or it would block the messages behind it.
            Some(Message::NeedsBuffer(size)) if size > room => {
                table = vec![0; size];
                buffer = &mut table;
                continue;
            }
            Some(_) => return Err(Errno::EIO),
        };
        let length = bytes.len().min(MAD_SIZE);
        mad.fill(0);
        mad[..length].copy_from_slice(&bytes[..length]);
        return Ok(Some(event));
    }
}

fn output(stream: Stream) -> Output {
    match stream {
        Stream::Out => Output::Stdout,
        Stream::Err => Output::Stderr,
    }
}

impl Default for Linux {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for Linux {
    fn drop(&mut self) {
        // ibsim's shim crashes or hangs if a reply arrives during a close or an exit. It cannot be
        // loaded into a static binary, and only it and very old kernels need the old interface.
        if cfg!(target_feature = "crt-static") {
            return;
        }
        let deadline_ms = process::now_ms() + SHIM_DRAIN_MS;
        let expects_reply = |open: &OpenDevice| open.in_flight > 0 && open.device.is_legacy();
        while self.devices.iter().any(expects_reply)
            && self.receive(deadline_ms, &mut [0; MAD_SIZE]) != Event::Idle
        {}
    }
}

impl System for Linux {
    fn read_attribute(&mut self, path: &CStr, buffer: &mut [u8]) -> Result<usize, Errno> {
        sysfs::read_attribute(path, buffer)
    }

    fn read_file(&mut self, path: &CStr, take: &mut dyn FnMut(&[u8]) -> bool) -> Result<(), Errno> {
        let file = File::open(path)?;
        let deadline_ms = process::now_ms() + FILE_TIMEOUT_MS;
        let mut buffer = [0; 16 * 1024];
        loop {
            let length = file.read(&mut buffer, deadline_ms)?;
            if length == 0 || !take(&buffer[..length]) {
                return Ok(());
            }
        }
    }

    fn list_directory(&mut self, path: &CStr, visit: &mut dyn FnMut(&[u8])) -> Result<(), Errno> {
        sysfs::list_directory(path, visit)
    }

    fn open(&mut self, path: &CStr) -> Result<Handle, Errno> {
        self.devices.push(OpenDevice {
            device: Device::open(path)?,
            in_flight: 0,
        });
        self.watches.push(Watch::NONE);
        Ok(Handle(self.devices.len() - 1))
    }

    fn register(&mut self, device: Handle, queue: Queue) -> Result<(), Errno> {
        let open = self.device(device)?;
        open.device.register(queue)?;
        let watch = open.device.watch();
        *self.watches.get_mut(device.0).ok_or(Errno::EBADF)? = watch;
        Ok(())
    }

    fn send(&mut self, device: Handle, to: Destination, mad: &[u8; 256]) -> Result<(), Errno> {
        let open = self.device(device)?;
        let mut address = Address::new(to.queue, to.lid, to.sl);
        address.queue_pair = to.queue_pair.unwrap_or(address.queue_pair);
        address.p_key_index = to.p_key_index;
        open.device.send(address, to.timeout_ms, mad)?;
        open.in_flight = open.in_flight.saturating_add(1);
        Ok(())
    }

    fn receive(&mut self, deadline_ms: u64, mad: &mut [u8; 256]) -> Event {
        let mut expired = false;
        loop {
            if process::take_interrupt() {
                return Event::Interrupted;
            }
            if let Some(event) = self.read_ready(mad) {
                return event;
            }
            if expired {
                return Event::Idle;
            }
            let until_ms = deadline_ms.min(process::now_ms() + INTERRUPT_LATENCY_MS);
            self.next_ready = 0;
            // A wait fails only for want of memory. That looks like silence, and ends like it.
            let _ = wait(&mut self.watches, until_ms);
            expired = process::now_ms() >= deadline_ms;
        }
    }

    fn now_ms(&mut self) -> u64 {
        process::now_ms()
    }

    fn catch_interrupts(&mut self) {
        process::catch_interrupts();
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), Errno> {
        output(stream).write_all(bytes)
    }

    fn redirect_output(&mut self, path: &CStr) -> Result<(), Errno> {
        Output::Stdout.redirect(path)
    }

    fn is_terminal(&mut self, stream: Stream) -> bool {
        output(stream).is_terminal()
    }

    fn read_secret(&mut self, prompt: &str, buffer: &mut [u8]) -> Result<usize, Errno> {
        process::read_secret(prompt, buffer)
    }

    fn variable(&mut self, name: &CStr) -> Option<Vec<u8>> {
        process::variable(name, <[u8]>::to_vec)
    }

    fn add_smi(&mut self, parent: &str, name: &str) -> Result<(), Errno> {
        umad_sys::netlink::add_smi(parent.as_bytes(), name.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_until_it_ends_or_is_refused() {
        let (mut linux, mut contents) = (Linux::new(), Vec::new());
        let read = linux.read_file(c"Cargo.toml", &mut |piece| {
            contents.extend_from_slice(piece);
            true
        });
        assert_eq!(
            (read, contents),
            (Ok(()), std::fs::read("Cargo.toml").unwrap())
        );
        assert_eq!(linux.read_file(c"/dev/zero", &mut |_| false), Ok(()));
    }

    #[test]
    fn with_no_agent_a_receive_sleeps_until_its_deadline() {
        let mut linux = Linux::new();
        // Always readable, but it has no agent.
        let device = linux.open(c"/dev/zero").unwrap();
        assert!(linux.register(device, Queue::Smp).is_err());
        let deadline = linux.now_ms() + 30;
        assert_eq!(linux.receive(deadline, &mut [0; 256]), Event::Idle);
        assert!(linux.now_ms() >= deadline);
    }
}
