//! The shape that every state machine shares.

use super::{Answer, Request};

/// A time in milliseconds, on any clock of the caller's that never goes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant(pub u64);

impl Instant {
    /// This time and `millis` more.
    #[must_use]
    pub const fn after(self, millis: u32) -> Self {
        Self(self.0.saturating_add(millis as u64))
    }

    /// The milliseconds from `earlier` to this time: 0 if it is not earlier.
    pub const fn since(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0)
    }
}

/// A conversation with the fabric that does no I/O and reads no clock.
///
/// An [`Exchange`](super::Exchange) drives it, and gives each of its requests exactly one answer.
pub trait Machine {
    /// The next request, if there is one to send now. Called whenever the window has room.
    fn next_request(&mut self, now: Instant) -> Option<Request>;

    /// What became of the request with this tag.
    fn on_answer(&mut self, now: Instant, tag: u32, answer: Answer<'_>);

    /// When [`next_request`](Self::next_request) should be called although no answer has come.
    fn wake_at(&self) -> Option<Instant> {
        None
    }

    /// Whether the result is final.
    fn is_done(&self) -> bool;
}
