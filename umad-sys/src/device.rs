//! An open `/dev/infiniband/umadN`.

use core::ffi::{CStr, c_void};

use crate::header::{self, OldRegistration, Registration};
use crate::{Errno, File, Queue, Watch};

/// The size of one MAD.
pub const MAD_SIZE: usize = 256;

/// The room that a receive buffer needs for the kernel's header, besides the message.
pub const HEADER_ROOM: usize = header::NEW_SIZE;

/// The longest message that is read: 16 MiB, three times the NodeRecords of a full subnet.
pub const MESSAGE_LIMIT: usize = 16 << 20;

/// Where a MAD goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Address {
    /// The queue pair that sends it, and that it is sent to.
    pub queue: Queue,
    /// The destination LID; 0xffff for a directed route.
    pub lid: u16,
    /// The service level.
    pub sl: u8,
}

impl Address {
    /// An address on the local subnet, in the partition at P_Key index 0.
    pub const fn new(queue: Queue, lid: u16, sl: u8) -> Self {
        Self { queue, lid, sl }
    }
}

/// What a device had to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Message<'a> {
    /// A MAD, or an SA table: 56 bytes of headers and then every record, so perhaps under 256 bytes.
    Received(&'a [u8]),
    /// The kernel gave up on a request. This is at least its first 24 bytes.
    TimedOut(&'a [u8]),
    /// An SA table needs a buffer of this size. It stays queued, ahead of all later messages.
    NeedsBuffer(usize),
}

/// One port's umad device. No call waits for the fabric.
///
/// ibsim's shim can crash or hang if the device is dropped, or the process exits, while a reply
/// is in flight.
#[derive(Debug)]
pub struct Device {
    file: File,
    /// Fixed by the first registration, and 0 until then.
    header_size: u8,
    /// The kernel's id for each queue's agent.
    agents: [Option<u32>; 3],
}

impl Device {
    /// Opens a device node.
    pub fn open(path: &CStr) -> Result<Self, Errno> {
        File::open_with(path, libc::O_RDWR | libc::O_NONBLOCK | libc::O_CLOEXEC).map(|file| Self {
            file,
            header_size: 0,
            agents: [None; 3],
        })
    }

    /// Registers the agent that sends on a queue, unless it is registered already.
    ///
    /// A port without QP0 gives `EPROTONOSUPPORT`, and a removed adapter `EPIPE`.
    pub fn register(&mut self, queue: Queue) -> Result<(), Errno> {
        if self.agents[queue as usize].is_some() {
            return Ok(());
        }
        let (agent, header_size) = match usize::from(self.header_size) {
            header::OLD_SIZE => self.register_old(queue),
            header::NEW_SIZE => self.register_new(queue),
            _ => match self.register_new(queue) {
                // Kernels before 3.17, and ibsim's shim.
                Err(Errno::ENOTTY | Errno::EINVAL) => self.register_old(queue),
                other => other,
            },
        }?;
        self.header_size = header_size as u8;
        self.agents[queue as usize] = Some(agent);
        Ok(())
    }

    /// Whether registering fell back to the old interface, as under ibsim or before Linux 3.17.
    pub fn is_legacy(&self) -> bool {
        usize::from(self.header_size) == header::OLD_SIZE
    }

    fn register_new(&self, queue: Queue) -> Result<(u32, usize), Errno> {
        let mut request = Registration::new(queue);
        // SAFETY: this request reads and writes one `Registration`.
        unsafe { self.ioctl(header::REGISTER_AGENT2, (&raw mut request).cast()) }?;
        Ok((request.id, header::NEW_SIZE))
    }

    fn register_old(&self, queue: Queue) -> Result<(u32, usize), Errno> {
        let mut request = OldRegistration::new(queue);
        loop {
            // SAFETY: this request reads and writes one `OldRegistration`.
            unsafe { self.ioctl(header::REGISTER_AGENT, (&raw mut request).cast()) }?;
            if request.class != header::CLASS_DIRECTED {
                return Ok((request.id, header::OLD_SIZE));
            }
            // ibsim's shim crashes on a reply of a class that was not registered by name.
            request.class = header::CLASS_LID_ROUTED;
        }
    }

    /// # Safety
    ///
    /// `argument` must point to the structure that `request` reads and writes.
    unsafe fn ioctl(&self, request: u32, argument: *mut c_void) -> Result<usize, Errno> {
        // SAFETY: the caller vouches for the argument.
        Errno::check(unsafe { libc::ioctl(self.file.0, request as _, argument) } as isize)
    }

    /// Sends one MAD, once. A reply that takes longer than `timeout_ms` is discarded.
    ///
    /// `EINVAL` means no agent for the queue, a bad route, a transaction id that is still pending,
    /// or a local request that the driver refused. A removed adapter gives `EIO`.
    pub fn send(&self, to: Address, timeout_ms: u32, mad: &[u8; MAD_SIZE]) -> Result<(), Errno> {
        let agent = self.agents[to.queue as usize].ok_or(Errno::EINVAL)?;
        let mut frame = [0; HEADER_ROOM + MAD_SIZE];
        frame[HEADER_ROOM..].copy_from_slice(mad);
        let unused = HEADER_ROOM - usize::from(self.header_size);
        let frame = frame.get_mut(unused..).ok_or(Errno::EINVAL)?;
        let header = frame.first_chunk_mut().ok_or(Errno::EINVAL)?;
        header::encode(header, agent, to, timeout_ms);
        // SAFETY: the pointer and length are those of a live slice.
        let written = unsafe { libc::write(self.file.0, frame.as_ptr().cast(), frame.len()) };
        if Errno::check(written)? == frame.len() {
            Ok(())
        } else {
            Err(Errno::EIO)
        }
    }

    /// Takes the next message, if one has arrived.
    ///
    /// The buffer needs at least [`HEADER_ROOM`] + [`MAD_SIZE`] bytes. A table over
    /// [`MESSAGE_LIMIT`] gives `EFBIG`, and a removed adapter `EIO`; after either, close the device.
    pub fn receive<'a>(&self, buffer: &'a mut [u8]) -> Result<Option<Message<'a>>, Errno> {
        if buffer.len() < HEADER_ROOM + MAD_SIZE || self.header_size == 0 {
            return Err(Errno::EINVAL);
        }
        let header_size = usize::from(self.header_size);
        let room = buffer.len().min(header_size + MESSAGE_LIMIT);
        let outcome = self.file.read_now(&mut buffer[..room]);
        interpret(outcome, buffer, header_size)
    }

    /// An entry for [`wait`](crate::wait), which is of use for as long as the device is open.
    pub fn watch(&self) -> Watch {
        Watch::new(self.file.0, libc::POLLIN)
    }
}

fn interpret(
    outcome: Result<usize, Errno>,
    buffer: &[u8],
    header_size: usize,
) -> Result<Option<Message<'_>>, Errno> {
    let header = buffer.first_chunk().ok_or(Errno::EINVAL)?;
    match outcome {
        Ok(length) => {
            let mad = buffer.get(header_size..length).ok_or(Errno::EIO)?;
            Ok(Some(match header::status(header) {
                0 => Message::Received(mad),
                _ => Message::TimedOut(mad),
            }))
        }
        Err(Errno::EAGAIN) => Ok(None),
        // The read failed, yet the kernel has filled in the header.
        Err(Errno::ENOSPC) => match header::length(header) as usize {
            needed if needed > header_size + MESSAGE_LIMIT => Err(Errno::EFBIG),
            needed => Ok(Some(Message::NeedsBuffer(needed))),
        },
        Err(error) => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use std::os::fd::IntoRawFd;
    use std::os::unix::net::UnixDatagram;

    use super::*;
    use crate::{process, wait};

    /// A registered device whose kernel is played by the other end of a socket.
    fn device(header_size: usize) -> (Device, UnixDatagram) {
        let (near, far) = UnixDatagram::pair().unwrap();
        near.set_nonblocking(true).unwrap();
        let device = Device {
            file: File(near.into_raw_fd()),
            header_size: header_size as u8,
            agents: [Some(7), None, None],
        };
        (device, far)
    }

    #[test]
    fn a_request_is_one_write_under_either_header() {
        for header_size in [56, 64] {
            let (device, kernel) = device(header_size);
            let to = Address::new(Queue::Smp, 0x0102, 0);
            device.send(to, 200, &[0xab; 256]).unwrap();
            let mut frame = [0; 400];
            assert_eq!(kernel.recv(&mut frame).unwrap(), header_size + 256);
            assert_eq!(frame[..4], 7_u32.to_ne_bytes());
            assert_eq!(frame[20..30], [0, 0, 0, 0, 0, 0, 0, 0, 1, 2]);
            assert!(frame[30..header_size].iter().all(|&byte| byte == 0));
            assert_eq!(frame[header_size..][..256], [0xab; 256]);
        }
    }

    #[test]
    fn a_queue_without_an_agent_sends_nothing() {
        let (device, kernel) = device(64);
        let sent = device.send(Address::new(Queue::Sa, 1, 0), 200, &[0; 256]);
        assert_eq!(sent, Err(Errno::EINVAL));
        kernel.set_nonblocking(true).unwrap();
        assert!(kernel.recv(&mut [0; 400]).is_err());
    }

    #[test]
    fn a_timeout_is_not_mistaken_for_a_reply() {
        for header_size in [56, 64] {
            let (device, kernel) = device(header_size);
            let mut buffer = [0; 320];
            assert_eq!(device.receive(&mut buffer), Ok(None));
            assert_eq!(wait(&mut [device.watch()], 0), Ok(false));

            let mut frame = [vec![0; header_size], vec![9; 256]].concat();
            kernel.send(&frame).unwrap();
            frame[4..8].copy_from_slice(&libc::ETIMEDOUT.to_ne_bytes());
            kernel.send(&frame[..header_size + 24]).unwrap();

            let mut watches = [Watch::NONE, device.watch()];
            assert_eq!(wait(&mut watches, process::now_ms() + 5000), Ok(true));
            assert_eq!(watches.map(|watch| watch.is_ready()), [false, true]);
            let reply = Some(Message::Received(&[9; 256]));
            assert_eq!(device.receive(&mut buffer), Ok(reply));
            let timeout = Some(Message::TimedOut(&[9; 24]));
            assert_eq!(device.receive(&mut buffer), Ok(timeout));
        }
    }

    #[test]
    fn a_short_buffer_or_message_is_an_error() {
        let (device, kernel) = device(64);
        kernel.send(&[0; 63]).unwrap();
        assert_eq!(device.receive(&mut [0; 319]), Err(Errno::EINVAL));
        assert_eq!(device.receive(&mut [0; 320]), Err(Errno::EIO));
    }

    #[test]
    fn a_long_table_asks_for_room_up_to_the_limit() {
        let limit = 64 + MESSAGE_LIMIT;
        for (length, expected) in [
            (22520, Ok(Some(Message::NeedsBuffer(22520)))),
            (limit, Ok(Some(Message::NeedsBuffer(limit)))),
            (limit + 1, Err(Errno::EFBIG)),
        ] {
            let mut buffer = [0; 320];
            buffer[16..20].copy_from_slice(&(length as u32).to_ne_bytes());
            assert_eq!(interpret(Err(Errno::ENOSPC), &buffer, 64), expected);
        }
    }

    #[test]
    fn another_kind_of_file_takes_no_agent_and_no_request() {
        assert_eq!(Device::open(c"/no/umad0").err(), Some(Errno::ENOENT));
        let mut device = Device::open(c"/dev/null").unwrap();
        assert!(device.register(Queue::Smp).is_err());
        let sent = device.send(Address::new(Queue::Smp, 1, 0), 200, &[0; 256]);
        assert_eq!(sent, Err(Errno::EINVAL));
    }
}
