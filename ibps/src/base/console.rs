//! The part of the system that a renderer gets.

use umad_sys::Errno;

use super::system::{Stream, System};

/// The two output streams, and nothing else.
pub(crate) struct Console<'a>(&'a mut dyn System);

impl<'a> Console<'a> {
    pub(crate) fn new(system: &'a mut dyn System) -> Self {
        Self(system)
    }

    pub(crate) fn print(&mut self, text: &str) -> Result<(), Errno> {
        self.0.write(Stream::Out, text.as_bytes())
    }

    /// Writes to standard error. Nothing can be done if that fails.
    pub(crate) fn warn(&mut self, text: &str) {
        let _ = self.0.write(Stream::Err, text.as_bytes());
    }

    pub(crate) fn is_terminal(&mut self, stream: Stream) -> bool {
        self.0.is_terminal(stream)
    }
}
