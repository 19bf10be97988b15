//! A meter for the performance agent, whose totals a test sets.

use std::collections::BTreeMap;

use mad_core::{agent::Meter, perf::AnyCounter};

#[derive(Default)]
pub(crate) struct Totals {
    counts: BTreeMap<(u8, AnyCounter), u64>,
    /// What the hardware does not count.
    pub(crate) lacks: Vec<AnyCounter>,
}

impl Totals {
    pub(crate) fn set(&mut self, port: u8, counter: impl Into<AnyCounter>, total: u64) {
        self.counts.insert((port, counter.into()), total);
    }
}

impl Meter for Totals {
    fn total(&mut self, port: u8, counter: AnyCounter) -> Option<u64> {
        let total = self.counts.get(&(port, counter)).copied().unwrap_or(0);
        (!self.lacks.contains(&counter)).then_some(total)
    }
}
