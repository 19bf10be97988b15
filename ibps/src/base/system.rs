//! Everything that the command line needs from outside.

use std::ffi::CStr;

use umad_sys::{Errno, Queue};

/// An open umad device. The values are the implementation's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle(pub usize);

/// Where a MAD goes, and how long the kernel waits for its reply. It is never resent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Destination {
    /// The agent that sends it.
    pub queue: Queue,
    /// The destination LID; 0xffff for a directed route.
    pub lid: u16,
    /// The service level.
    pub sl: u8,
    /// The entry of the local port's P_Key table that names the partition. SMPs need none.
    pub p_key_index: u16,
    /// The queue pair, where a redirect has named one other than the queue's own.
    pub queue_pair: Option<u32>,
    /// After this long a reply is discarded.
    pub timeout_ms: u32,
}

/// How a wait ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The buffer holds a MAD that this device received.
    Received(Handle),
    /// The kernel gave up on a request, whose first 24 bytes are in the buffer.
    TimedOut(Handle),
    /// The device is unusable, and is not waited on again. Removal gives `EIO`.
    Failed(Handle, Errno),
    /// A signal asked the process to stop. Reported once for each signal.
    Interrupted,
    /// The deadline passed with nothing to read.
    Idle,
}

/// An output stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Standard output.
    Out,
    /// Standard error.
    Err,
}

/// Files, umad devices, the clock and the terminal.
pub trait System {
    /// Reads a sysfs attribute with one call that never blocks, and returns its length.
    fn read_attribute(&mut self, path: &CStr, buffer: &mut [u8]) -> Result<usize, Errno>;

    /// Gives a file or pipe to `take` piece by piece, until it ends or `take` returns false.
    fn read_file(&mut self, path: &CStr, take: &mut dyn FnMut(&[u8]) -> bool) -> Result<(), Errno>;

    /// Visits each name in a directory but `.` and `..`, in any order.
    fn list_directory(&mut self, path: &CStr, visit: &mut dyn FnMut(&[u8])) -> Result<(), Errno>;

    /// Opens a umad device node. It stays open until the command ends.
    fn open(&mut self, path: &CStr) -> Result<Handle, Errno>;

    /// Registers the agent for a queue, which must precede a send on it.
    fn register(&mut self, device: Handle, queue: Queue) -> Result<(), Errno>;

    /// Sends one MAD.
    fn send(&mut self, device: Handle, to: Destination, mad: &[u8; 256]) -> Result<(), Errno>;

    /// Waits on every device that has an agent, or just sleeps if none has.
    ///
    /// What has already arrived is returned even if the deadline has passed.
    fn receive(&mut self, deadline_ms: u64, mad: &mut [u8; 256]) -> Event;

    /// Milliseconds on a clock that never goes back.
    fn now_ms(&mut self) -> u64;

    /// From now on, SIGINT, SIGTERM and SIGHUP give [`Event::Interrupted`].
    fn catch_interrupts(&mut self);

    /// Writes all of `bytes`. A closed pipe gives `EPIPE`.
    fn write(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), Errno>;

    /// Creates or empties a file, which from now on is [`Stream::Out`].
    fn redirect_output(&mut self, path: &CStr) -> Result<(), Errno>;

    /// Whether the stream is a terminal.
    fn is_terminal(&mut self, stream: Stream) -> bool;

    /// Shows a prompt and reads one line without echo. Returns its length, less the newline.
    fn read_secret(&mut self, prompt: &str, buffer: &mut [u8]) -> Result<usize, Errno>;

    /// The value of an environment variable.
    fn variable(&mut self, name: &CStr) -> Option<Vec<u8>>;

    /// Asks the kernel to give a multi-plane adapter a device called `name` for its SMPs.
    ///
    /// The error is the kernel's.
    fn add_smi(&mut self, parent: &str, name: &str) -> Result<(), Errno>;
}
