//! An open `/dev/infiniband/umadN`.

use core::ffi::{CStr, c_int, c_void};

use crate::class::{self, AgentKey};
use crate::header::{self, OldRegistration, Registration};
use crate::{Class, Errno, File, Queue, Watch};

/// The size of one MAD.
pub const MAD_SIZE: usize = 256;

/// The room that a receive buffer needs for the kernel's header, besides the message.
pub const HEADER_ROOM: usize = header::NEW_SIZE;

/// The longest message that is read: 16 MiB, three times the NodeRecords of a full subnet.
pub const MESSAGE_LIMIT: usize = 16 << 20;

/// How many classes can be registered on one device. The kernel allows as many agents.
const AGENTS: usize = 32;

const LID_ROUTED: Class = Class::new(class::LID_ROUTED, 1);

/// Where a MAD goes, or came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Address {
    /// The queue pair that sends it, and that it is sent to.
    pub queue: Queue,
    /// The destination LID; 0xffff for a directed route.
    pub lid: u16,
    /// The service level.
    pub sl: u8,
    /// Which entry of the local port's P_Key table names the partition. SMPs need none.
    pub p_key_index: u16,
    /// The remote queue pair, which differs from the usual only after a redirection.
    pub queue_pair: u32,
}

impl Address {
    /// An address on the local subnet, in the partition at P_Key index 0.
    pub const fn new(queue: Queue, lid: u16, sl: u8) -> Self {
        Self {
            queue,
            lid,
            sl,
            p_key_index: 0,
            queue_pair: !matches!(queue, Queue::Smp) as u32,
        }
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
    /// How many of `agents` are in use.
    registered: u8,
    /// Each class that may be sent, and the kernel's id for its agent.
    agents: [(AgentKey, u32); AGENTS],
}

impl Device {
    /// Opens a device node.
    pub fn open(path: &CStr) -> Result<Self, Errno> {
        File::open_with(path, libc::O_RDWR | libc::O_NONBLOCK | libc::O_CLOEXEC).map(|file| Self {
            file,
            header_size: 0,
            registered: 0,
            agents: [(AgentKey(0), 0); AGENTS],
        })
    }

    /// Registers the agent that sends on a queue, unless it is registered already.
    ///
    /// A port without QP0 gives `EPROTONOSUPPORT`, a removed adapter `EPIPE`, and [`Queue::Other`]
    /// `EINVAL`.
    pub fn register(&mut self, queue: Queue) -> Result<(), Errno> {
        let class = Class::of(queue).ok_or(Errno::EINVAL)?;
        if self.agent(class.key()).is_none() {
            self.register_class(&class)?;
        }
        if queue != Queue::Smp || self.agent(LID_ROUTED.key()).is_some() {
            return Ok(());
        }
        match self.agent(class.key()) {
            // In Linux one agent sends both SMP classes, and gets their replies.
            Some(agent) if !self.is_legacy() => self.remember(&LID_ROUTED, agent),
            // ibsim's shim crashes on a reply of a class that was not registered by name.
            _ => self.register_class(&LID_ROUTED),
        }
    }

    /// Registers the agent that sends this MAD, by its class, version and OUI, unless there is one.
    ///
    /// Errors are those of [`register`](Self::register) and [`register_class`](Self::register_class).
    pub fn register_for(&mut self, mad: &[u8; MAD_SIZE]) -> Result<(), Errno> {
        let class = Class::new(mad[1], mad[2]).with_oui([mad[37], mad[38], mad[39]]);
        match Queue::of_class(class.number) {
            Queue::Other if self.agent(class.key()).is_some() => Ok(()),
            Queue::Other => self.register_class(&class),
            queue => self.register(queue),
        }
    }

    /// Registers an agent for any class.
    ///
    /// `EINVAL` means that the kernel refuses the class, as it does a vendor's with no OUI, or that
    /// another agent on the port receives one of its methods. The 33rd class gives `ENOMEM`.
    pub fn register_class(&mut self, class: &Class) -> Result<(), Errno> {
        let (agent, header_size) = match usize::from(self.header_size) {
            header::OLD_SIZE => self.register_old(class),
            header::NEW_SIZE => self.register_new(class),
            _ => match self.register_new(class) {
                // Kernels before 3.17, and ibsim's shim.
                Err(Errno::ENOTTY | Errno::EINVAL) => self.register_old(class),
                other => other,
            },
        }?;
        self.header_size = header_size as u8;
        self.remember(class, agent)
    }

    fn remember(&mut self, class: &Class, agent: u32) -> Result<(), Errno> {
        let free = self.agents.get_mut(usize::from(self.registered));
        *free.ok_or(Errno::ENOMEM)? = (class.key(), agent);
        self.registered += 1;
        Ok(())
    }

    fn agent(&self, wanted: AgentKey) -> Option<u32> {
        let agents = self.agents.get(..self.registered.into())?;
        Some(agents.iter().find(|(key, _)| *key == wanted)?.1)
    }

    pub(crate) fn header_size(&self) -> usize {
        self.header_size.into()
    }

    /// Whether registering fell back to the old interface, as under ibsim or before Linux 3.17.
    pub fn is_legacy(&self) -> bool {
        usize::from(self.header_size) == header::OLD_SIZE
    }

    fn register_new(&self, class: &Class) -> Result<(u32, usize), Errno> {
        let mut request = Registration::new(class);
        // SAFETY: this request reads and writes one `Registration`.
        unsafe { self.ioctl(header::REGISTER_AGENT2, (&raw mut request).cast()) }?;
        Ok((request.id, header::NEW_SIZE))
    }

    fn register_old(&self, class: &Class) -> Result<(u32, usize), Errno> {
        let mut request = OldRegistration::new(class);
        // SAFETY: this request reads and writes one `OldRegistration`.
        unsafe { self.ioctl(header::REGISTER_AGENT, (&raw mut request).cast()) }?;
        Ok((request.id, header::OLD_SIZE))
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
    /// A response or a TrapRepress, which gets no reply, takes a timeout of 0.
    ///
    /// `EINVAL` means a class that is not registered or is not the queue's, a P_Key index on the
    /// [old interface](Self::is_legacy), a bad route, a transaction id that is still pending, or a
    /// local request that the driver refused. A removed adapter gives `EIO`.
    pub fn send(&self, to: Address, timeout_ms: u32, mad: &[u8; MAD_SIZE]) -> Result<(), Errno> {
        let mut frame = [0; HEADER_ROOM + MAD_SIZE];
        frame[HEADER_ROOM..].copy_from_slice(mad);
        self.write(to, timeout_ms, 0, &mut frame)
    }

    /// Sends the message that follows [`HEADER_ROOM`] bytes of `frame`.
    pub(crate) fn write(
        &self,
        to: Address,
        timeout_ms: u32,
        resends: u32,
        frame: &mut [u8],
    ) -> Result<(), Errno> {
        let (room, message) =
            (frame.split_first_chunk_mut::<HEADER_ROOM>()).ok_or(Errno::EINVAL)?;
        let headers = message.first_chunk().ok_or(Errno::EINVAL)?;
        let agent = self.agent(AgentKey::of(headers)).ok_or(Errno::EINVAL)?;
        if class::is_smp(headers[1]) != (to.queue == Queue::Smp)
            || (to.p_key_index != 0 && self.is_legacy())
        {
            return Err(Errno::EINVAL);
        }
        room.fill(0);
        room[header::P_KEY_INDEX].copy_from_slice(&to.p_key_index.to_ne_bytes());
        let unused = HEADER_ROOM - self.header_size();
        let frame = frame.get_mut(unused..).ok_or(Errno::EINVAL)?;
        let header = frame.first_chunk_mut().ok_or(Errno::EINVAL)?;
        header::encode(header, agent, to, timeout_ms);
        header[header::RETRIES].copy_from_slice(&resends.to_ne_bytes());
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
        let outcome = self.read(buffer);
        interpret(outcome, buffer, self.header_size.into())
    }

    /// Like [`receive`](Self::receive), and also says where the message came from. That is where to
    /// answer a trap or a request: see [`Class::receiving`].
    pub fn receive_from<'a>(
        &self,
        buffer: &'a mut [u8],
    ) -> Result<Option<(Message<'a>, Address)>, Errno> {
        let outcome = self.read(buffer);
        let header_size = usize::from(self.header_size);
        let message = interpret(outcome, buffer, header_size)?;
        Ok(message.zip(header::source(buffer, header_size)))
    }

    fn read(&self, buffer: &mut [u8]) -> Result<usize, Errno> {
        if buffer.len() < HEADER_ROOM + MAD_SIZE || self.header_size == 0 {
            return Err(Errno::EINVAL);
        }
        let room = buffer
            .len()
            .min(usize::from(self.header_size) + MESSAGE_LIMIT);
        self.file.read_now(&mut buffer[..room])
    }

    /// The file descriptor, for an event loop. It is readable when there is a message to take.
    ///
    /// The device still owns it. Under ibsim it is a number that only `poll` understands.
    pub fn descriptor(&self) -> c_int {
        self.file.0
    }

    /// An entry for [`wait`](crate::wait), which is of use for as long as the device is open.
    pub fn watch(&self) -> Watch {
        Watch::new(self.file.0, libc::POLLIN)
    }
}

/// It needs the `std` feature. Under ibsim the descriptor is one that only `poll` understands.
#[cfg(feature = "std")]
impl std::os::fd::AsFd for Device {
    fn as_fd(&self) -> std::os::fd::BorrowedFd<'_> {
        // SAFETY: the descriptor is open until the device is dropped, which the borrow prevents.
        unsafe { std::os::fd::BorrowedFd::borrow_raw(self.file.0) }
    }
}

/// It needs the `std` feature.
#[cfg(feature = "std")]
impl std::os::fd::AsRawFd for Device {
    fn as_raw_fd(&self) -> c_int {
        self.file.0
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
            registered: 1,
            agents: [(LID_ROUTED.key(), 7); AGENTS],
        };
        (device, far)
    }

    #[test]
    fn a_request_is_one_write_under_either_header() {
        for header_size in [56, 64] {
            let (device, kernel) = device(header_size);
            let to = Address::new(Queue::Smp, 0x0102, 0);
            let mut mad = [0xab; 256];
            mad[1] = 0x01;
            device.send(to, 200, &mad).unwrap();
            let mut frame = [0; 400];
            assert_eq!(kernel.recv(&mut frame).unwrap(), header_size + 256);
            assert_eq!(frame[..4], 7_u32.to_ne_bytes());
            assert_eq!(frame[20..30], [0, 0, 0, 0, 0, 0, 0, 0, 1, 2]);
            assert!(frame[30..header_size].iter().all(|&byte| byte == 0));
            assert_eq!(frame[header_size..][..256], mad);
        }
    }

    #[test]
    fn a_table_is_one_write_that_the_kernel_may_resend_and_a_request_is_none() {
        for header_size in [56, 64] {
            let (mut device, kernel) = device(header_size);
            device.remember(&Class::new(3, 2), 9).unwrap();
            let to = Address::new(Queue::Sa, 5, 0);
            let mut frame = [0xab; HEADER_ROOM + 1000];
            frame[HEADER_ROOM..][..4].copy_from_slice(&[1, 3, 2, 0x12]);
            assert_eq!(device.send_table(to, &mut frame), Err(Errno::EINVAL));
            frame[HEADER_ROOM + 3] = 0x92;
            assert_eq!(device.send_table(to, &mut frame[..70]), Err(Errno::EINVAL));
            device.send_table(to, &mut frame).unwrap();
            let mut sent = [0; 2000];
            assert_eq!(kernel.recv(&mut sent).unwrap(), header_size + 1000);
            assert_eq!(
                sent[..20],
                *[9, 0, 0, 3, 0].map(u32::to_ne_bytes).as_flattened()
            );
            assert!(sent[30..header_size].iter().all(|&byte| byte == 0));
            assert_eq!(sent[header_size..][..1000], frame[HEADER_ROOM..]);
        }
    }

    #[test]
    fn a_long_message_is_taken_whole_whatever_fits() {
        let (device, kernel) = device(64);
        let message: Vec<u8> = (0..1000).map(|index| (index % 251) as u8).collect();
        for room in [256, 1000, 1064, 2000] {
            kernel.send(&[&[0; 64], &message[..]].concat()).unwrap();
            let mut buffer = vec![0; room];
            assert_eq!(device.receive_long(1064, &mut buffer), Ok(1000));
            assert_eq!(buffer[..room.min(1000)], message[..room.min(1000)]);
        }
    }

    #[test]
    #[cfg(feature = "std")]
    fn the_descriptor_can_be_borrowed() {
        use std::os::fd::AsFd;
        let (device, kernel) = device(64);
        let twin = UnixDatagram::from(device.as_fd().try_clone_to_owned().unwrap());
        kernel.send(b"MAD").unwrap();
        assert_eq!(twin.recv(&mut [0; 8]).unwrap(), 3);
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
    fn only_a_registered_class_and_oui_is_sent_and_only_on_its_queue() {
        let (mut device, kernel) = device(64);
        let vendors = Class::new(0x32, 1).with_oui([0, 0x14, 5]);
        device.remember(&vendors, 9).unwrap();
        let send = |queue, class, oui| {
            let mut mad = [0; 256];
            (mad[1], mad[38], mad[39]) = (class, 0x14, oui);
            device.send(Address::new(queue, 1, 0), 200, &mad)
        };
        for (queue, class, oui) in [
            (Queue::Smp, 0x04, 0),
            (Queue::Performance, 0x04, 0),
            (Queue::Other, 0x01, 0),
            (Queue::Smp, 0x32, 5),
            (Queue::Other, 0x32, 6),
        ] {
            assert_eq!(send(queue, class, oui), Err(Errno::EINVAL));
        }
        send(Queue::Other, 0x32, 5).unwrap();
        let mut frame = [0; 400];
        kernel.recv(&mut frame).unwrap();
        assert_eq!((&frame[..4], frame[23]), (&9_u32.to_ne_bytes()[..], 1));
    }

    #[test]
    fn a_source_is_the_address_that_reaches_it() {
        for (header_size, p_key_index) in [(56, 0), (64, 0x0102)] {
            let (mut device, kernel) = device(header_size);
            device.remember(&Class::new(4, 1), 9).unwrap();
            let mut to = Address::new(Queue::Performance, 0x1234, 5);
            (to.queue_pair, to.p_key_index) = (0x0a0b0c, p_key_index);
            device.send(to, 0, &[4; 256]).unwrap();
            let mut frame = [0; 320];
            let length = kernel.recv(&mut frame).unwrap();
            assert_eq!(frame[20..24], [0, 0x0a, 0x0b, 0x0c]);
            assert!(header_size == 56 || frame[56..58] == p_key_index.to_ne_bytes());
            kernel.send(&frame[..length]).unwrap();
            let expected = Some((Message::Received(&[4; 256]), to));
            assert_eq!(device.receive_from(&mut frame), Ok(expected));

            to.p_key_index = 1;
            assert_eq!(device.send(to, 0, &[4; 256]).is_ok(), header_size == 64);
        }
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
