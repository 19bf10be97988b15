//! Waiting on several devices.

use core::ffi::{c_int, c_short};

use crate::{Errno, process};

/// One entry of a [`wait`].
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Watch(libc::pollfd);

impl Watch {
    /// An entry that is never ready.
    pub const NONE: Self = Self::new(-1, 0);

    pub(crate) const fn new(fd: c_int, events: c_short) -> Self {
        Self(libc::pollfd {
            fd,
            events,
            revents: 0,
        })
    }

    /// Whether the last wait found a message or an error to read.
    pub fn is_ready(&self) -> bool {
        self.0.revents != 0
    }
}

/// Waits until an entry is ready, and says whether one is.
///
/// It also returns when [`process::now_ms`] reaches the deadline, or early if a signal is caught.
pub fn wait(watches: &mut [Watch], deadline_ms: u64) -> Result<bool, Errno> {
    let timeout = deadline_ms.saturating_sub(process::now_ms());
    let timeout = c_int::try_from(timeout).unwrap_or(c_int::MAX);
    // ibsim's shim leaves the flags of an idle entry as they were.
    for watch in &mut *watches {
        watch.0.revents = 0;
    }
    // SAFETY: `Watch` is a transparent `pollfd`, and the pointer and length are those of a slice.
    let ready = unsafe { libc::poll(watches.as_mut_ptr().cast(), watches.len() as _, timeout) };
    match Errno::check(ready as isize) {
        Err(Errno::EINTR) => Ok(false),
        outcome => Ok(outcome? > 0),
    }
}
