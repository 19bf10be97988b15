//! Reading, diagnosing and changing ports, with no I/O.
//!
//! [`Survey`] reads a port and its peer. [`Control`] makes a [`Change`]: it surveys, makes a
//! [`Plan`], applies the [guards](Refusal), writes, reads back and, if asked, waits for the link and
//! rolls back. [`Batch`] does that for a set of ports, of which all or none are written. Each is
//! driven by an [`Exchange`](crate::exchange::Exchange).
//!
//! A change is judged by these rules:
//!
//! - Success needs evidence that this change caused it. Where the port was as asked already, only
//!   the Set's own good reply is evidence.
//! - A reading is as old as its request, and each Set is made from a fresh one.
//! - The guards judge what the port will do, with whatever earlier changes left pending.
//! - Somebody else's change stands: a resend or rollback stops rather than overwrite it.

mod batch;
mod case;
mod change;
mod control;
mod diagnosis;
mod display;
mod end;
mod evidence;
mod guard;
mod lids;
mod outcome;
mod plan;
mod rate;
#[cfg(test)]
mod rig;
mod scope;
mod setting;
mod survey;
mod wait;
mod watch;
mod write;

pub use batch::{Batch, Member, Quorum, Standing};
pub use change::{Action, Ceiling, Change, InvalidValue};
pub use control::{Control, Undo};
pub use diagnosis::Diagnosis;
pub use end::{End, ReadError, VendorReading};
pub use guard::{Refusal, RouteNeed};
pub use lids::{LidRange, Vacancy};
pub use outcome::{Options, Outcome, Until};
pub use plan::{PLACEHOLDER_LID, Plan};
pub use rate::{Capabilities, Rates, Speed, Speeds, Width, Widths, has_vendor_port_info};
pub use scope::{Scope, Target, Vendor};
pub use setting::{Setting, Values};
pub use survey::{NoPeer, Survey};
