//! ibps-mini: the five operations of ibps on one port, for a BMC or the smallest initramfs.
//!
//! It is also a model of how to use mad-core and umad-sys with no heap. It judges nothing itself:
//! every guard, the read-back, the wait and the rollback are mad-core's.
//!
//! A line that it accepts means what it means to ibps. Where ibps would weigh several local ports,
//! walk the fabric or handle planes, it refuses.
//!
//! | Step | In |
//! |---|---|
//! | Read the words | `words` |
//! | Find the one local port that they can mean | `choose`, from what `sysfs` reads |
//! | Read the port through it | `reach` |
//! | Change it | `operate` |
//! | Say what came of it, or why nothing did | `show`, `halt` |
//!
//! The larger steps are `#[inline(never)]`: in one great stack frame each instruction is longer.

#![no_std]
#![forbid(unsafe_code)]

mod choose;
mod halt;
mod operate;
mod reach;
mod show;
mod sysfs;
mod words;

use core::ffi::CStr;
use core::fmt::{self, Write};

use mad_core::client::Transport;
use umad_sys::Errno;
use umad_sys::process::Output;

use halt::Halt;
use words::Invocation;

/// All that the program needs of the machine. The tests put a model in its place.
pub trait Platform {
    /// A local port that is open.
    type Opened: Transport<Error = Errno>
    where
        Self: Sized;

    /// Reads as much of a file as fits, and returns its length.
    fn read(&self, path: &CStr, buffer: &mut [u8]) -> Result<usize, Errno>;

    /// Visits each name in a directory, in any order.
    fn list(&self, path: &CStr, visit: &mut dyn FnMut(&[u8])) -> Result<(), Errno>;

    /// Opens a local port. From then on a signal ends a wait with `EINTR`.
    fn open(&self, device: &str, port: u8) -> Result<Self::Opened, Errno>
    where
        Self: Sized;

    /// Lets that much time pass.
    fn sleep(&self, milliseconds: u32);

    /// Shows a prompt, reads a line without echo, and returns its length.
    fn read_secret(&self, prompt: &str, buffer: &mut [u8]) -> Result<usize, Errno>;

    /// Writes all of `bytes`.
    fn write(&self, stream: Output, bytes: &[u8]) -> Result<(), Errno>;
}

/// Runs one command, given the words after the program's name, and returns its exit code.
pub fn run(platform: &impl Platform, words: &mut dyn Iterator<Item = &[u8]>) -> u8 {
    let screen = &mut Screen::new(platform, Output::Stdout);
    let outcome = words::parse(platform, words).and_then(|invocation| {
        match invocation {
            Invocation::Text(text) => screen.say(format_args!("{text}")),
            Invocation::List => sysfs::list(platform, screen)?,
            Invocation::Port(job) => operate::run(platform, &job, screen)?,
        }
        screen
            .failure
            .map_or(Ok(()), |error| Err(Halt::Output(error)))
    });
    let Err(halt) = outcome else { return 0 };
    Screen::new(platform, Output::Stderr).say(format_args!("ibps-mini: {halt}.\n"));
    halt.exit_code()
}

/// An output stream. A failure to write must not stop a change half way, so it is kept for the end.
struct Screen<'p> {
    platform: &'p dyn Platform,
    stream: Output,
    failure: Option<Errno>,
}

impl<'p> Screen<'p> {
    fn new(platform: &'p dyn Platform, stream: Output) -> Self {
        Self {
            platform,
            stream,
            failure: None,
        }
    }

    fn say(&mut self, text: fmt::Arguments<'_>) {
        let _ = self.write_fmt(text);
    }
}

impl Write for Screen<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        match self.platform.write(self.stream, text.as_bytes()) {
            // A reader such as `head` has seen all that it wants.
            Ok(()) | Err(Errno::EPIPE) => {}
            Err(error) => self.failure = Some(error),
        }
        Ok(())
    }
}
