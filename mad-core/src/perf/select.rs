//! Which of an attribute's counts a Set must select to clear its errors.

use super::{Capabilities, PerfAttribute, layouts::*};

/// The first twelve counts, which both PortCounters and PortCountersExtended select in this order.
const TWELVE_ERRORS: u16 = 0x0fff;

/// An attribute that holds error counts, which [`PmHeader::clear_errors`] can clear.
///
/// Nothing else tells errors from traffic, so an attribute without it is refused:
///
/// ```compile_fail,E0277
/// use mad_core::{perf::{Capabilities, PmHeader}, sa::ClassPortInfo};
///
/// PmHeader::clear_errors::<ClassPortInfo>(1, 3, Capabilities::new());
/// ```
pub trait ErrorCounts: PerfAttribute {
    /// Selects each error count that the agent offers, and no other count.
    fn select_errors(&mut self, offered: Capabilities);
}

impl ErrorCounts for PortCounters {
    fn select_errors(&mut self, offered: Capabilities) {
        self.set_counter_select(TWELVE_ERRORS);
        // An agent that lacks QP1Dropped may take its bit for another's, as ibsim does.
        self.set_counter_select2(u8::from(offered.qp1_dropped()) << 1);
    }
}

impl ErrorCounts for PortCountersExtended {
    fn select_errors(&mut self, offered: Capabilities) {
        self.set_counter_select2(u32::from(TWELVE_ERRORS) | u32::from(offered.qp1_dropped()) << 13);
    }
}

impl ErrorCounts for PortRcvErrorDetails {
    fn select_errors(&mut self, _: Capabilities) {
        self.set_counter_select(0x3f);
    }
}

impl ErrorCounts for PortXmitDiscardDetails {
    fn select_errors(&mut self, _: Capabilities) {
        self.set_counter_select(0x0f);
    }
}

impl ErrorCounts for PortVlXmitFlowCtlUpdateErrors {
    fn select_errors(&mut self, _: Capabilities) {
        self.set_counter_select(u16::MAX);
    }
}
