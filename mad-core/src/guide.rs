//! Longer reading. These are pages of the repository's manual, so paths in them start at its root.

/// [layouts]: crate::guide::layouts
///
#[doc = include_str!("../docs/firmware.md")]
pub mod firmware {}

#[doc = include_str!("../docs/layouts.md")]
pub mod layouts {}
