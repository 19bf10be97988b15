//! Messages that are longer than one MAD, which the kernel cuts up and puts together.

use core::{ptr, slice};

use crate::{Address, Device, Errno, HEADER_ROOM, MESSAGE_LIMIT, Message};

/// How often the kernel resends segments that are not acknowledged, two seconds apart.
const RESENDS: u32 = 3;

impl Device {
    /// Sends a response of any length, such as an SA table, which the kernel cuts into RMPP segments.
    ///
    /// `frame` is [`HEADER_ROOM`] bytes, which are overwritten, and then the message: its headers
    /// once, with RMPP's Active flag set, and every record. The class's agent must be
    /// [`with_rmpp`](crate::Class::with_rmpp), and [`receiving`](crate::Class::receiving) the request's
    /// method, since ACKs come by that.
    ///
    /// The kernel resends lost segments for as long as the device is open, and reports
    /// [`Message::TimedOut`] if it gives up. A request, which resending might repeat, gives `EINVAL`,
    /// and a message over [`MESSAGE_LIMIT`] `EFBIG`. Otherwise errors are those of [`send`](Self::send).
    pub fn send_table(&self, to: Address, frame: &mut [u8]) -> Result<(), Errno> {
        match frame.get(HEADER_ROOM..) {
            Some(message) if message.len() > MESSAGE_LIMIT => Err(Errno::EFBIG),
            Some([_, _, _, 0x80..=0xff, ..]) => self.write(to, 0, RESENDS, frame),
            _ => Err(Errno::EINVAL),
        }
    }

    /// Takes the message that [needs a buffer](Message::NeedsBuffer) of `size`, copies as much of it
    /// as fits to the start of `buffer`, and returns its whole length.
    ///
    /// The kernel gives a message whole or not at all, and nothing behind it until then. So where
    /// `buffer` is shorter than `size`, the message passes through pages that are mapped for the call.
    pub fn receive_long(&self, size: usize, buffer: &mut [u8]) -> Result<usize, Errno> {
        if let Some(frame) = buffer.get_mut(..size) {
            let length = self.take(frame)?.len();
            frame.copy_within(self.header_size()..self.header_size() + length, 0);
            return Ok(length);
        }
        let mut pages = Pages::map(size)?;
        let message = self.take(pages.bytes())?;
        (buffer.iter_mut().zip(message)).for_each(|(to, from)| *to = *from);
        Ok(message.len())
    }

    fn take<'a>(&self, frame: &'a mut [u8]) -> Result<&'a [u8], Errno> {
        match self.receive(frame)? {
            Some(Message::Received(message)) => Ok(message),
            _ => Err(Errno::EINVAL),
        }
    }
}

/// Zeroed memory from the kernel, which needs no allocator.
struct Pages(*mut libc::c_void, usize);

impl Pages {
    fn map(size: usize) -> Result<Self, Errno> {
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new anonymous mapping, at an address of the kernel's choice, overlaps nothing.
        match unsafe { libc::mmap(ptr::null_mut(), size, access, kind, -1, 0) } {
            libc::MAP_FAILED => Err(Errno::last()),
            start => Ok(Self(start, size)),
        }
    }

    fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the mapping is this long, zeroed and ours alone, and outlives the borrow.
        unsafe { slice::from_raw_parts_mut(self.0.cast(), self.1) }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and no borrow of it is left.
        unsafe { libc::munmap(self.0, self.1) };
    }
}
