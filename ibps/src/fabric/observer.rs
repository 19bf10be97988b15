//! The sink for what happens while a command runs.

use mad_core::exchange::Instant;
use mad_core::mad::MAD_SIZE;

use crate::base::console::Console;
use crate::base::facts::Facts;

/// What is being waited for.
#[derive(Clone, Copy)]
pub(crate) enum Awaited {
    Answer,
    /// A link, which was last seen so.
    Link(Option<Facts>),
    /// An adapter, `ib_umad` or a device node.
    Hardware,
    /// The second reading of the counters.
    Interval,
    /// A walk that has found this many nodes.
    Walk(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MadEvent {
    Sent,
    Received,
    TimedOut,
}

pub(crate) trait Observer {
    /// Called often, and at least every [`Awaited::INTERVAL_MS`], for as long as ibps waits.
    fn on_progress(&mut self, console: Console<'_>, now: Instant, progress: Awaited);

    /// Whether [`on_mad`](Self::on_mad) is to be called.
    fn wants_mads(&self) -> bool;

    fn on_mad(&mut self, console: Console<'_>, port: &str, step: MadEvent, mad: &[u8; MAD_SIZE]);
}

impl Awaited {
    pub(crate) const INTERVAL_MS: u32 = 500;
}
