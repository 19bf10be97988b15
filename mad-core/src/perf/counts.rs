//! One reading of a port's counts, and the difference between two.

use super::{AnyCounter, Attribute, COUNT_FIELDS, Capabilities, Counter, id};

const _: () = assert!(AnyCounter::COUNT <= 32, "a set of counters is a u32");

/// A port's counts, or their rise between two readings. A count that was not read is unknown, not 0.
///
/// It holds [`Traffic`](super::Traffic) beside the errors, and each method takes either kind.
#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(C)] // Small fields first, for shorter instructions.
pub struct Counts {
    // Sets of counters.
    known: u32,
    saturated: u32,
    wide: u32,
    cleared: u32,
    values: [u64; AnyCounter::COUNT],
}

impl Counts {
    /// No count is known.
    pub const UNKNOWN: Self = Self {
        known: 0,
        saturated: 0,
        wide: 0,
        cleared: 0,
        values: [0; AnyCounter::COUNT],
    };

    /// Records a count of the [narrow](Counter::narrow_bits) kind, as sysfs gives those of errors.
    pub fn set(&mut self, counter: impl Into<AnyCounter>, value: u64) {
        self.record(counter.into(), value, false);
    }

    /// Records a count that is 64 bits wide.
    pub fn set_wide(&mut self, counter: impl Into<AnyCounter>, value: u64) {
        self.record(counter.into(), value, true);
    }

    fn record(&mut self, counter: AnyCounter, value: u64, is_wide: bool) {
        let bits = if is_wide { 64 } else { counter.narrow_bits() };
        let all_ones = u64::MAX.wrapping_shr(64_u32.wrapping_sub(bits.into()));
        self.forget(counter);
        self.known |= bit(counter);
        self.wide |= if is_wide { bit(counter) } else { 0 };
        self.saturated |= if value == all_ones { bit(counter) } else { 0 };
        self.values[counter.index()] = value;
    }

    /// Makes a count unknown.
    pub fn forget(&mut self, counter: impl Into<AnyCounter>) {
        let counter = counter.into();
        let others = !bit(counter);
        self.known &= others;
        self.saturated &= others;
        self.wide &= others;
        self.cleared &= others;
        self.values[counter.index()] = 0;
    }

    /// Records the counts in an attribute, but for those that the agent does not offer. A narrow count
    /// does not replace a wide one, so start each reading from [`UNKNOWN`](Self::UNKNOWN).
    pub fn take(&mut self, attribute: Attribute<'_>, offered: Capabilities) {
        let (id, bytes): (_, &[u8]) = match attribute {
            Attribute::PortCounters(port) => (id::PORT_COUNTERS, port.as_bytes()),
            Attribute::PortCountersExtended(port) => (id::PORT_COUNTERS_EXTENDED, port.as_bytes()),
            Attribute::PortRcvErrorDetails(port) => (id::PORT_RCV_ERROR_DETAILS, port.as_bytes()),
            Attribute::PortXmitDiscardDetails(port) => {
                (id::PORT_XMIT_DISCARD_DETAILS, port.as_bytes())
            }
            _ => return,
        };
        for field in COUNT_FIELDS.iter().filter(|field| field.attribute == id) {
            if field.is_offered(offered) && (field.is_wide() || !self.is_wide(field.counter)) {
                self.record(field.counter, field.read(bytes), field.is_wide());
            }
        }
    }

    /// A count, if it is known.
    pub fn get(&self, counter: impl Into<AnyCounter>) -> Option<u64> {
        let counter = counter.into();
        (self.known & bit(counter) != 0).then_some(self.values[counter.index()])
    }

    /// Whether the counter has stopped at its highest value, so that the truth is at least this.
    pub fn is_saturated(&self, counter: impl Into<AnyCounter>) -> bool {
        self.saturated & bit(counter.into()) != 0
    }

    /// Whether the count was read in 64 bits.
    pub fn is_wide(&self, counter: impl Into<AnyCounter>) -> bool {
        self.wide & bit(counter.into()) != 0
    }

    /// In a rise: whether the count fell, because somebody cleared it. It then rose by at least
    /// what it now shows, which is given as its rise.
    pub fn was_cleared(&self, counter: impl Into<AnyCounter>) -> bool {
        self.cleared & bit(counter.into()) != 0
    }

    /// Whether the count is above 0, or is saturated and so could hide a rise.
    pub fn is_raised(&self, counter: impl Into<AnyCounter>) -> bool {
        let counter = counter.into();
        self.values[counter.index()] != 0 || self.is_saturated(counter)
    }

    /// Whether no error count is known.
    pub fn is_unknown(&self) -> bool {
        errors().all(|counter| self.get(counter).is_none())
    }

    /// Whether any error count [is raised](Self::is_raised).
    pub fn has_errors(&self) -> bool {
        errors().any(|counter| self.is_raised(counter))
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
        for index in 0..AnyCounter::COUNT {
            if rise.known & 1 << index != 0 {
                let difference = self.values[index].checked_sub(earlier.values[index]);
                rise.values[index] = difference.unwrap_or(self.values[index]);
                rise.cleared |= u32::from(difference.is_none()) << index;
            }
        }
        rise
    }
}

/// A counter's bit in a set of them.
fn bit(counter: AnyCounter) -> u32 {
    1 << counter.index()
}

fn errors() -> impl Iterator<Item = Counter> {
    Counter::ALL
        .iter()
        .copied()
        .filter(|counter| counter.is_error())
}
