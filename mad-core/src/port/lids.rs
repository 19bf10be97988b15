//! The LIDs that a port answers to, and whether another port has any of them.

use super::change::Change;
use super::end::End;
use super::setting::Setting;
use crate::types::Lid;

/// Whether some LIDs are free on a fabric.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Vacancy {
    /// Every port of the fabric was read, and no other has any of them.
    Free,
    /// No port that was read has any, but some were not read.
    Unknown,
    /// Another port has one of them.
    Taken,
}

/// The LIDs of one port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LidRange {
    first: u16,
    last: u16,
}

impl LidRange {
    /// The LIDs of a port with this base LID and LMC, unless it has none.
    ///
    /// A base LID should have its low `lmc` bits clear. If it has not, hardware that masks those
    /// bits and software that counts up from it disagree, and the range covers what either means.
    pub fn new(base: Lid, lmc: u8) -> Option<Self> {
        let low_bits = !u16::MAX.wrapping_shl((lmc & 7).into());
        base.is_unicast().then_some(Self {
            first: base.0 & !low_bits,
            last: base.0.saturating_add(low_bits),
        })
    }

    /// Whether a LID is in both.
    pub const fn overlaps(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }

    const fn covers(self, other: Self) -> bool {
        self.first <= other.first && other.last <= self.last
    }
}

impl Change {
    /// The LIDs that the port would answer to afterwards, unless it has them all already.
    pub fn new_lids(&self, end: &End) -> Option<LidRange> {
        let (lid, lmc) = (end.info.lid(), end.info.lmc().to_u8());
        let new = LidRange::new(
            (self.values.get(Setting::Lid)).map_or(lid, |lid| Lid(lid as u16)),
            self.values.get(Setting::Lmc).map_or(lmc, |lmc| lmc as u8),
        )?;
        let is_own = LidRange::new(lid, lmc).is_some_and(|own| own.covers(new));
        (!is_own && !end.is_external()).then_some(new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_covers_the_masked_block_and_the_counted_one() {
        let holds = |base, lmc, lid| {
            let one = LidRange::new(Lid(lid), 0).unwrap();
            LidRange::new(Lid(base), lmc).unwrap().overlaps(one)
        };
        assert!((1..20).filter(|&lid| holds(8, 2, lid)).eq(8..=11));
        assert!((1..20).filter(|&lid| holds(9, 2, lid)).eq(8..=12));
        assert_eq!(LidRange::new(Lid(0xffff), 0), None);
    }
}
