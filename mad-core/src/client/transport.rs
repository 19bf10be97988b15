//! What a client needs of a board or an operating system.

use crate::exchange::Instant;
use crate::mad::MAD_SIZE;
use crate::types::Lid;

/// One local port: a way to send and receive MADs, and a clock.
pub trait Transport {
    /// Why the port could not be used.
    type Error;

    /// Whether a transfer of several MADs arrives as one message, already acknowledged, as it does
    /// from Linux. If not, the client puts a table together and sends the ACKs itself.
    const REASSEMBLES: bool = false;

    /// The time, on any clock that never goes back.
    fn now(&mut self) -> Instant;

    /// Sends a MAD once, and says whether it left. `false` is for a MAD that the port's own agent
    /// has dropped, as it does one with a wrong M_Key, and spares the wait for its reply.
    ///
    /// # Errors
    /// If the port cannot be used. The client's call ends with this error.
    fn send(&mut self, to: Envelope, mad: &[u8; MAD_SIZE]) -> Result<bool, Self::Error>;

    /// Takes the next message, waiting no later than `deadline`, and copies as much of it as fits to
    /// the start of `buffer`, which has room for at least one MAD.
    ///
    /// A message that has already arrived is taken even if the deadline has passed.
    ///
    /// # Errors
    /// If the port cannot be used, or the caller should stop waiting.
    fn receive(&mut self, deadline: Instant, buffer: &mut [u8]) -> Result<Arrival, Self::Error>;
}

impl<T: Transport> Transport for &mut T {
    type Error = T::Error;

    const REASSEMBLES: bool = T::REASSEMBLES;

    fn now(&mut self) -> Instant {
        T::now(self)
    }

    fn send(&mut self, to: Envelope, mad: &[u8; MAD_SIZE]) -> Result<bool, Self::Error> {
        T::send(self, to, mad)
    }

    fn receive(&mut self, deadline: Instant, buffer: &mut [u8]) -> Result<Arrival, Self::Error> {
        T::receive(self, deadline, buffer)
    }
}

/// Where a MAD goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Envelope {
    /// The destination LID; [`Lid::PERMISSIVE`] for a directed route.
    pub lid: Lid,
    /// The destination's queue pair. An SMP goes from QP0 to 0. Any other MAD leaves from QP1, and
    /// goes to 1 unless it was redirected.
    pub queue_pair: u32,
    /// The service level.
    pub service_level: u8,
    /// How long its reply is awaited; 0 if it gets none.
    pub timeout_ms: u32,
}

/// How a wait for a message ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// A message of this many bytes came, which may be more than the buffer took.
    Message(usize),
    /// No reply will come to the request whose first 24 bytes are in the buffer. A transport that
    /// keeps no track of requests never says this.
    Undelivered,
    /// Nothing came. It is no fault to say so before the deadline.
    Nothing,
}
