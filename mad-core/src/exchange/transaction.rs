//! The program's one counter of transaction ids.
//!
//! A reply is known by little more than its id. With a counter in each exchange, two on one port, or
//! one after another, would use the same ids and take each other's replies.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

static LAST_ID: AtomicU32 = AtomicU32::new(0);

/// An id that the program has not used in its last four billion requests.
#[cfg(target_has_atomic = "32")]
pub(super) fn next_id() -> u32 {
    LAST_ID.fetch_add(1, Relaxed).wrapping_add(1)
}

/// The same for a processor with no atomic addition, such as a Cortex-M0. There, exchanges that
/// share a port must not interrupt each other.
#[cfg(not(target_has_atomic = "32"))]
pub(super) fn next_id() -> u32 {
    let id = LAST_ID.load(Relaxed).wrapping_add(1);
    LAST_ID.store(id, Relaxed);
    id
}
