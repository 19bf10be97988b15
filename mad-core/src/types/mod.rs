//! The values that fields hold.
//!
//! Each type is exactly as wide as its field, so a setter has nothing to check. Enumerations are
//! open: a value with no name survives a round trip. [`open_enum!`](crate::open_enum) and
//! [`flags!`](crate::flags) declare more.

#![allow(clippy::result_unit_err, reason = "bitfield-struct makes such setters")]

mod codes;
mod flags;
mod ids;
mod link;
mod macros;
mod signed;
mod uint;

pub use codes::*;
pub use flags::*;
pub use ids::*;
pub use link::*;
pub use signed::*;
pub use uint::*;

pub(crate) use crate::{__value as value, open_enum};

/// The bytes of a text field before its first NUL.
pub(crate) fn until_nul(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or(bytes)
}
