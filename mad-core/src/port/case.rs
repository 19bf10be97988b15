//! What a change is judged on after each round of reading, and the verdict.

use super::end::End;
use super::outcome::{Outcome, Until};
use super::plan::Plan;
use super::watch::Round;
use crate::exchange::Instant;
use crate::types::PortState;

/// The pause between two rounds of reading.
const READ_INTERVAL_MS: u32 = 100;

/// What is to happen next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NextMove {
    /// Read the port again after this many milliseconds.
    ReadAfter(u32),
    /// Reading adds nothing until a Set has left, or has got its answer.
    AwaitSet,
    /// The Set has taken.
    Met,
    /// Restore the old speeds and widths, if a fresh reading shows the link still down.
    RollBack,
    End(Outcome),
}

impl NextMove {
    pub(super) const KEEP_READING: Self = Self::ReadAfter(READ_INTERVAL_MS);
}

/// How a change affects the route by which the port is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Reach {
    /// It takes the route away, for a while or for good, or it may.
    pub(super) is_cut: bool,
    /// Nothing but this change would silence the route, and this change surely would.
    pub(super) owns_silence: bool,
    /// It changes the LID or the key that the port answers to, so there are two addresses to try.
    pub(super) moves: bool,
    /// The near end of the cable can be read while the route is cut.
    pub(super) has_witness: bool,
}

pub(super) struct Case<'a> {
    /// The change, or its rollback once that has begun.
    pub(super) plan: &'a Plan,
    pub(super) is_rollback: bool,
    /// The port before the first Set.
    pub(super) before: &'a End,
    /// The port as it was last read. That was in the last round only if `round` says so.
    pub(super) latest: &'a End,
    /// Whether somebody else has disabled it.
    pub(super) is_disabled_by_other: bool,
    pub(super) round: Round,
    pub(super) round_began: Instant,
    pub(super) witness_saw_fall: bool,
    pub(super) reach: Reach,
    pub(super) until: Option<Until>,
    /// When the wait for the link ends or, with no such wait, that for a silent port to return.
    pub(super) deadline: Instant,
    pub(super) now: Instant,
}

impl Case<'_> {
    /// Only a round that began after the deadline can show that the time ran out: the process may
    /// have been stopped since an earlier one.
    pub(super) fn has_time(&self) -> bool {
        self.round_began < self.deadline
    }

    /// Whether the last round shows the link up.
    pub(super) fn link_is_up(&self) -> bool {
        // A port that is going down can show Down while it still shows LinkUp.
        let is_falling = self.latest.info.port_state() == PortState::DOWN
            && self.before.info.port_state() != PortState::DOWN
            && self.plan.action.is_some();
        self.round == Round::Read && self.latest.is_up() && !is_falling
    }

    /// What to call it if the port, having held the planned values, no longer does.
    pub(super) fn undoing(&self) -> Option<Outcome> {
        let setting = self.plan.first_unmet(self.latest)?;
        let value = setting.read(self.latest);
        // OpenSM enables all that the port supports, whatever was enabled before.
        let is_put_back = value == setting.read(self.before)
            || Some(value) == setting.supported(self.latest).map(u64::from);
        Some(match setting.is_rate() && is_put_back {
            true => Outcome::Reverted,
            false => Outcome::Overtaken,
        })
    }
}
