//! What a change is judged on after each round of reading, and the verdict.

use super::end::End;
use super::outcome::{Outcome, Until};
use super::plan::Plan;
use crate::exchange::Instant;

/// What one round of reading gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Round {
    Read,
    Partial,
    Silent,
}

pub(super) enum Verdict {
    KeepReading,
    /// The Set has taken.
    Met,
    RollBack,
    End(Outcome),
}

pub(super) struct Case<'a> {
    pub(super) plan: &'a Plan,
    pub(super) before: &'a End,
    pub(super) latest: &'a End,
    /// Whether the change takes the route away, for a while or for good.
    pub(super) cuts_route: bool,
    pub(super) is_rollback: bool,
    pub(super) until: Option<Until>,
    /// When the wait for the link ends or, with no such wait, that for a silent port to return.
    pub(super) deadline: Instant,
    pub(super) round_began: Instant,
    pub(super) now: Instant,
}

impl Case<'_> {
    pub(super) fn has_time(&self) -> bool {
        self.now < self.deadline
    }
}
