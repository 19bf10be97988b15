//! A process that is stopped for a while, so that time jumps between two of its calls.
//!
//! A pause never comes just before a send: no program can know of one between its last look at
//! the clock and the call itself.

use super::Host;
use crate::model::Record;

pub(super) enum Start {
    AtCall(u64),
    After(Box<dyn FnMut(&Record) -> bool>),
}

impl Host {
    /// Pauses the next command for that long, once it has made `calls` calls.
    pub fn pause_at_call(&mut self, calls: u64, span_ms: u64) {
        self.pauses.push((Start::AtCall(calls), span_ms));
    }

    /// Pauses the next command for that long, once it has sent a request that matches.
    pub fn pause_after(&mut self, when: impl FnMut(&Record) -> bool + 'static, span_ms: u64) {
        self.pauses.push((Start::After(Box::new(when)), span_ms));
    }

    pub(super) fn arm_pauses(&mut self) {
        for (start, _) in &mut self.pauses {
            if let Start::After(when) = start
                && self.fabric.log.last().is_some_and(when)
            {
                *start = Start::AtCall(0);
            }
        }
    }

    pub(super) fn take_pauses(&mut self) {
        let calls = self.process.outcome.calls;
        let is_due =
            |(start, _): &mut (Start, u64)| matches!(start, Start::AtCall(n) if *n < calls);
        let span_ms: u64 = self.pauses.extract_if(.., is_due).map(|(_, ms)| ms).sum();
        if span_ms != 0 {
            self.process.outcome.paused_ms += span_ms;
            self.fabric.advance_to(self.fabric.now_ms() + span_ms);
        }
    }
}
