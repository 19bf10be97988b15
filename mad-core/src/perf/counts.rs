//! One reading of a port's counts, and the difference between two.

use super::{Attribute, Capabilities, Counter};

const COUNTERS: usize = Counter::ALL.len();

/// A port's counts, or their rise between two readings. A count that was not read is unknown, not 0.
#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(C)] // Small fields first, for shorter instructions.
pub struct Counts {
    // Sets of counters.
    known: u32,
    saturated: u32,
    wide: u32,
    cleared: u32,
    values: [u64; COUNTERS],
}

impl Counts {
    /// No count is known.
    pub const UNKNOWN: Self = Self {
        known: 0,
        saturated: 0,
        wide: 0,
        cleared: 0,
        values: [0; COUNTERS],
    };

    /// Records a count of the [narrow](Counter::narrow_bits) kind, such as sysfs gives.
    pub fn set(&mut self, counter: Counter, value: u64) {
        self.record(counter, value, false);
    }

    /// Records a count that is 64 bits wide.
    pub fn set_wide(&mut self, counter: Counter, value: u64) {
        self.record(counter, value, true);
    }

    fn record(&mut self, counter: Counter, value: u64, is_wide: bool) {
        let bits = if is_wide { 64 } else { counter.narrow_bits() };
        let all_ones = u64::MAX.wrapping_shr(64_u32.wrapping_sub(bits.into()));
        self.forget(counter);
        self.known |= counter.bit();
        self.wide |= if is_wide { counter.bit() } else { 0 };
        self.saturated |= if value == all_ones { counter.bit() } else { 0 };
        self.values[counter as usize] = value;
    }

    /// Makes a count unknown.
    pub fn forget(&mut self, counter: Counter) {
        let others = !counter.bit();
        self.known &= others;
        self.saturated &= others;
        self.wide &= others;
        self.cleared &= others;
        self.values[counter as usize] = 0;
    }

    /// Records the counts in an attribute, but for those that the agent does not offer.
    pub fn take(&mut self, attribute: Attribute<'_>, offered: Capabilities) {
        match attribute {
            Attribute::PortCounters(port) => {
                let values = [
                    port.symbol_error_counter().into(),
                    port.link_error_recovery_counter().into(),
                    port.link_downed_counter().into(),
                    port.port_rcv_errors().into(),
                    port.port_rcv_remote_physical_errors().into(),
                    port.port_rcv_switch_relay_errors().into(),
                    port.port_xmit_discards().into(),
                    port.port_xmit_constraint_errors().into(),
                    port.port_rcv_constraint_errors().into(),
                    port.local_link_integrity_errors().get().into(),
                    port.excessive_buffer_overrun_errors().get().into(),
                    port.vl15_dropped().into(),
                    port.port_xmit_wait().into(),
                    port.qp1_dropped().into(),
                ];
                self.record_from(Counter::SymbolErrors, &values, false);
            }
            Attribute::PortCountersExtended(port) if offered.wide_errors() => {
                let values = [
                    port.symbol_error_counter(),
                    port.link_error_recovery_counter(),
                    port.link_downed_counter(),
                    port.port_rcv_errors(),
                    port.port_rcv_remote_physical_errors(),
                    port.port_rcv_switch_relay_errors(),
                    port.port_xmit_discards(),
                    port.port_xmit_constraint_errors(),
                    port.port_rcv_constraint_errors(),
                    port.local_link_integrity_errors(),
                    port.excessive_buffer_overrun_errors(),
                    port.vl15_dropped(),
                    port.port_xmit_wait(),
                    port.qp1_dropped(),
                ];
                self.record_from(Counter::SymbolErrors, &values, true);
            }
            Attribute::PortRcvErrorDetails(port) => {
                let values = [
                    port.port_local_physical_errors().into(),
                    port.port_malformed_packet_errors().into(),
                    port.port_buffer_overrun_errors().into(),
                    port.port_dlid_mapping_errors().into(),
                    port.port_vl_mapping_errors().into(),
                    port.port_looping_errors().into(),
                ];
                self.record_from(Counter::DamagedPackets, &values, false);
            }
            Attribute::PortXmitDiscardDetails(port) => {
                let values = [
                    port.port_inactive_discards().into(),
                    port.port_neighbor_mtu_discards().into(),
                    port.port_sw_lifetime_limit_discards().into(),
                    port.port_sw_hoq_lifetime_limit_discards().into(),
                ];
                self.record_from(Counter::InactiveDiscards, &values, false);
            }
            _ => return,
        }
        if !offered.xmit_wait() {
            self.forget(Counter::TransmitWait);
        }
        if !offered.qp1_dropped() {
            self.forget(Counter::Qp1Dropped);
        }
    }

    /// Records `first` and the counters that follow it in its attribute.
    fn record_from(&mut self, first: Counter, values: &[u64], is_wide: bool) {
        let counters = Counter::ALL.get(first as usize..).unwrap_or_default();
        for (&counter, &value) in counters.iter().zip(values) {
            self.record(counter, value, is_wide);
        }
    }

    /// A count, if it is known.
    pub fn get(&self, counter: Counter) -> Option<u64> {
        (self.known & counter.bit() != 0).then_some(self.values[counter as usize])
    }

    /// Whether the counter has stopped at its highest value, so that the truth is at least this.
    pub fn is_saturated(&self, counter: Counter) -> bool {
        self.saturated & counter.bit() != 0
    }

    /// Whether the count was read in 64 bits.
    pub fn is_wide(&self, counter: Counter) -> bool {
        self.wide & counter.bit() != 0
    }

    /// In a rise: whether the count fell, because somebody cleared it. It then rose by at least
    /// what it now shows, which is given as its rise.
    pub fn was_cleared(&self, counter: Counter) -> bool {
        self.cleared & counter.bit() != 0
    }

    /// Whether the count is above 0, or is saturated and so could hide a rise.
    pub fn is_raised(&self, counter: Counter) -> bool {
        self.values[counter as usize] != 0 || self.is_saturated(counter)
    }

    /// Whether no count is known.
    pub fn is_unknown(&self) -> bool {
        self.known == 0
    }

    /// Whether any error count [is raised](Self::is_raised).
    pub fn has_errors(&self) -> bool {
        let mut counters = Counter::ALL.iter();
        counters.any(|&counter| counter.is_error() && self.is_raised(counter))
    }

    /// How far each count has risen since an earlier reading. One that fell
    /// [was cleared](Self::was_cleared), and has risen from 0.
    ///
    /// It is unknown where either reading lacks the count, or only one has it in 64 bits: the two
    /// widths are cleared separately, so they cannot be compared.
    #[must_use]
    pub fn since(&self, earlier: &Self) -> Self {
        let mut rise = Self::UNKNOWN;
        rise.known = self.known & earlier.known & !(self.wide ^ earlier.wide);
        rise.saturated = self.saturated & rise.known;
        rise.wide = self.wide & rise.known;
        for &counter in Counter::ALL {
            let index = counter as usize;
            if rise.known & counter.bit() != 0 {
                let difference = self.values[index].checked_sub(earlier.values[index]);
                rise.values[index] = difference.unwrap_or(self.values[index]);
                if difference.is_none() {
                    rise.cleared |= counter.bit();
                }
            }
        }
        rise
    }
}
