//! Performance management: a port's counters, and what they say about its link.
//!
//! | To | See |
//! |---|---|
//! | Build or read one MAD | [`PmHeader`], [`decode`](crate::decode) |
//! | Read a port's counts of errors and traffic | [`Reader`] |
//! | Read a link's corrected errors | [`PmHeader::fec_counts`] |
//! | Read many ports, or a fabric | [`Sweep`] |
//! | Clear a port's error counts | [`Clear`] |
//! | Compare two readings, from the wire or from sysfs | [`Counts`] |
//! | Say what the counts at both ends point to | [`Judgement`] |
//! | Answer such requests | [`PerfAgent`](crate::agent::PerfAgent) |
//!
//! These MADs are routed by LID, so they need Active links and forwarding tables. They need no
//! running subnet manager.
//!
//! ```
//! use mad_core::perf::{Counter, Counts, Direction, Judgement};
//!
//! let (mut before, mut after) = (Counts::UNKNOWN, Counts::UNKNOWN);
//! before.set(Counter::SymbolErrors, 7);
//! after.set(Counter::SymbolErrors, 19);
//!
//! let rise = after.since(&before);
//! assert_eq!(rise.get(Counter::SymbolErrors), Some(12));
//! assert_eq!(rise.get(Counter::LinkDowned), None);
//! assert_eq!(Judgement::of(&rise, &Counts::UNKNOWN).cable(), Some(Direction::ToNear));
//! ```

mod clear;
mod counter;
mod counts;
mod fields;
mod judge;
mod layouts;
mod packet;
mod read;
mod select;
mod sweep;
#[cfg(test)]
mod tests;
mod traffic;

pub use clear::{Clear, Cleared};
pub use counter::Counter;
pub use counts::Counts;
pub(crate) use fields::COUNT_FIELDS;
pub use judge::{Cause, Direction, Judgement};
pub use layouts::*;
pub use packet::{ALL_PORTS, Attribute, CLASS_VERSION, Capabilities, PerfAttribute, id};
pub use read::{Depth, Port, Reader, Unread};
pub use select::ErrorCounts;
pub use sweep::{Job, Jobs, Lane, Sweep};
pub use traffic::{AnyCounter, Traffic};
