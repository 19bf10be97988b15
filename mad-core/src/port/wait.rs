//! Waiting for the link, once a change has been read back.

use super::case::{Case, Verdict};
use super::end::End;
use super::outcome::{Outcome, Until};
use super::watch::Round;
use crate::exchange::Instant;
use crate::types::PortState;

/// How long a subnet manager has, once the link is up, to show that it puts the speed back.
const LINGER_MS: u64 = 2_000;

#[derive(Clone, Debug)]
pub(super) struct Wait {
    /// Since when every reading has shown the link as awaited.
    reached_at: Option<Instant>,
    was_disabled: bool,
}

impl Wait {
    /// A wait at a port that now reads as `end`.
    pub(super) fn new(end: &End) -> Self {
        Self {
            reached_at: None,
            was_disabled: end.is_disabled(),
        }
    }

    /// Judges by the last round. A rollback is not itself rolled back.
    pub(super) fn judge(&mut self, case: &Case<'_>) -> Verdict {
        if let Some(outcome) = self.interference(case) {
            return Verdict::End(outcome);
        }
        let is_up = case.link_is_up();
        let is_active = is_up && case.latest.info.port_state() == PortState::ACTIVE;
        let changed_rates = !case.is_rollback && case.plan.values.has_rates();
        if is_active || (is_up && case.until == Some(Until::LinkUp)) {
            // A manager writes its own speeds before it makes a port Active again.
            let manager_may_object =
                changed_rates && !is_active && case.before.info.port_state() == PortState::ACTIVE;
            let reached_at = *self.reached_at.get_or_insert(case.now);
            let is_new = case.round_began.since(reached_at) < LINGER_MS;
            return match manager_may_object && is_new && case.has_time() {
                true => Verdict::KEEP_READING,
                false => Verdict::End(Outcome::Done),
            };
        }
        self.reached_at = None;
        if case.has_time() {
            Verdict::KEEP_READING
        } else if case.round == Round::Read && !is_up && changed_rates && case.before.is_up() {
            Verdict::RollBack
        } else {
            Verdict::End(Outcome::WaitExpired)
        }
    }

    /// How the wait ends if somebody has undone what was written. A wait alone wrote nothing.
    fn interference(&self, case: &Case<'_>) -> Option<Outcome> {
        if case.round != Round::Read || case.plan.is_empty() {
            None
        } else if case.latest.is_disabled() && !self.was_disabled {
            Some(Outcome::Overtaken)
        } else if case.is_rollback && case.link_is_up() {
            // The rollback has done its job, whatever a manager writes afterwards.
            None
        } else {
            case.undoing()
        }
    }
}
