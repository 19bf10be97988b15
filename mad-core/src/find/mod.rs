//! Small machines that find one thing: a GUID's LID, or the way to a LID. They send only Gets.

mod lookup;
mod trace;

pub use lookup::LidLookup;
pub use trace::LidTrace;
