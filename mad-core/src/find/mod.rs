//! Small machines that find one thing: a GUID's LID, the way to a LID, or whether a subnet manager
//! is alive. They send only Gets.

mod lookup;
mod manager;
mod trace;

pub use lookup::LidLookup;
pub use manager::{ManagerProbe, Vitals};
pub use trace::LidTrace;
