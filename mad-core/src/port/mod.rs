//! Reading, diagnosing and changing one port, with no I/O.
//!
//! [`Survey`] reads a port and its peer. [`Control`] makes a [`Change`]: it surveys, makes a
//! [`Plan`], applies the [guards](check), writes, reads back and, if asked, waits for the link and
//! rolls back. Both are driven by an [`Exchange`](crate::exchange::Exchange).

mod case;
mod change;
mod control;
mod diagnosis;
mod end;
mod guard;
mod outcome;
mod plan;
mod rate;
mod setting;
mod survey;
mod wait;
mod write;

pub use change::{Action, Ceiling, Change, InvalidValue};
pub use control::Control;
pub use diagnosis::Diagnosis;
pub use end::{End, ReadError};
pub use guard::{Refusal, check};
pub use outcome::{Options, Outcome, Until};
pub use plan::{PLACEHOLDER_LID, Plan};
pub use rate::{Capabilities, Rates, Speed, Speeds, Width, Widths, has_vendor_port_info};
pub use setting::{Setting, Values};
pub use survey::{NoPeer, Scope, Survey, Target, Vendor};
