//! Waiting for the link, once a change has been read back.

use super::case::{Case, Round, Verdict};
use super::outcome::{Outcome, Until};
use crate::exchange::Instant;
use crate::types::PortState;

/// How long a subnet manager has, once the link is up, to show that it puts the speed back.
const LINGER_MS: u64 = 2_000;

#[derive(Clone, Debug)]
pub(super) struct Wait {
    /// Since when every reading has shown the link as awaited.
    reached_at: Option<Instant>,
}

impl Wait {
    pub(super) const NEW: Self = Self { reached_at: None };

    /// Judges by the last round. A rollback is not itself rolled back.
    pub(super) fn judge(&mut self, case: &Case<'_>, round: Round) -> Verdict {
        let (before, latest) = (case.before, case.latest);
        let (old_state, state) = (before.info.port_state(), latest.info.port_state());
        let is_read = round == Round::Read;
        if is_read && let Some(setting) = case.plan.first_unmet(latest) {
            return Verdict::End(if setting.is_rate() {
                Outcome::Reverted
            } else {
                Outcome::NotTaken
            });
        }
        // A port that is going down can show Down while it still shows LinkUp.
        let is_falling =
            state == PortState::DOWN && old_state != PortState::DOWN && case.plan.action.is_some();
        let is_up = is_read && latest.is_up() && !is_falling;
        let is_active = is_up && state == PortState::ACTIVE;
        let changed_rates = !case.is_rollback && case.plan.values.has_rates();
        let has_time = case.has_time();
        if is_active || (is_up && case.until == Some(Until::LinkUp)) {
            let manager_may_object = changed_rates && !is_active && old_state == PortState::ACTIVE;
            let is_new = case.now.since(*self.reached_at.get_or_insert(case.now)) < LINGER_MS;
            return if manager_may_object && is_new && has_time {
                Verdict::KeepReading
            } else {
                Verdict::End(Outcome::Done)
            };
        }
        self.reached_at = None;
        if has_time || (round == Round::Partial && case.round_began < case.deadline) {
            Verdict::KeepReading
        } else if is_read && !is_up && changed_rates && before.is_up() {
            Verdict::RollBack
        } else {
            Verdict::End(Outcome::WaitExpired)
        }
    }
}
