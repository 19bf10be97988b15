//! Waiting for the link, once a change has been read back.

use super::case::{Case, NextMove};
use super::end::End;
use super::evidence::SETTLE_MS;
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
    began: Instant,
}

impl Wait {
    /// A wait at a port that now reads as `end`.
    pub(super) fn new(end: &End, now: Instant) -> Self {
        Self {
            reached_at: None,
            was_disabled: end.is_disabled(),
            began: now,
        }
    }

    /// Judges by the last round. A rollback is not itself rolled back.
    pub(super) fn judge(&mut self, case: &Case<'_>) -> NextMove {
        if let Some(outcome) = self.interference(case) {
            return NextMove::End(outcome);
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
            let may_not_last = (manager_may_object && is_new) || self.may_precede_set(case);
            return match may_not_last && case.has_time() {
                true => NextMove::KEEP_READING,
                false => NextMove::End(Outcome::Done),
            };
        }
        self.reached_at = None;
        if case.has_time() {
            NextMove::KEEP_READING
        } else if !is_up && changed_rates && case.before.is_up() {
            NextMove::RollBack
        } else {
            NextMove::End(Outcome::WaitExpired)
        }
    }

    /// A link that was training already may come up before a slow port acts on the Set, and fall again.
    fn may_precede_set(&self, case: &Case<'_>) -> bool {
        let was_training = !case.before.is_up() && !case.before.is_disabled();
        was_training && case.plan.action.is_some() && case.round_began.since(self.began) < SETTLE_MS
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

#[cfg(test)]
mod tests {
    use crate::port::rig::*;

    #[test]
    fn a_wait_ends_with_the_link_or_the_time() {
        let mut rig = Rig::switch().waiting(9000);
        assert_eq!(rig.run(reset()), (Outcome::Done, 1));
        assert!((4000..4200).contains(&rig.cable.now));
        assert_eq!(
            Rig::switch().waiting(3000).run(reset()),
            (Outcome::WaitExpired, 1)
        );
        let mut rig = Rig::switch().waiting(9000);
        rig.options.until = Some(Until::Active);
        assert_eq!(rig.run(retrain_at(3)), (Outcome::WaitExpired, 1));
    }

    #[test]
    fn a_reading_from_before_the_deadline_does_not_end_it() {
        let rig = Rig::switch().waiting(3900);
        let mut rig = rig.gets_meet(SWITCH, Fate::Delayed(900), 3700..3900);
        assert_eq!(rig.run(reset()), (Outcome::Done, 1));
    }

    #[test]
    fn somebody_elses_change_ends_it() {
        let run = |act: fn(&mut Cable)| {
            let rig = Rig::switch().weak(SWITCH).waiting(9000);
            rig.at(1000, act).run(retrain_at(3))
        };
        let disable = |cable: &mut Cable| cable.drop_link(SWITCH, PhysicalState::DISABLED);
        assert_eq!(run(disable), (Outcome::Overtaken, 1));
        assert_eq!(
            run(|cable| cable.enable_speeds(SWITCH, 5)),
            (Outcome::Overtaken, 1)
        );
        assert_eq!(
            run(|cable| cable.enable_speeds(SWITCH, 1)),
            (Outcome::Reverted, 1)
        );
        assert_eq!(
            run(|cable| cable.enable_speeds(SWITCH, 7)),
            (Outcome::Reverted, 1)
        );
    }

    #[test]
    fn a_manager_has_two_seconds_to_put_the_speeds_back() {
        let run = |time| {
            let rig = Rig::switch().waiting(9000);
            rig.at(time, |cable| cable.enable_speeds(SWITCH, 7))
                .run(retrain_at(3))
                .0
        };
        assert_eq!((run(5900), run(6500)), (Outcome::Reverted, Outcome::Done));
    }

    #[test]
    fn a_port_that_shows_down_while_still_link_up_is_not_back() {
        let fall = |cable: &mut Cable| cable.ends[SWITCH].set_port_state(PortState::DOWN);
        let rig = Rig::switch().waiting(9000).set_does(Fate::Ignored, fall);
        let mut rig = rig.at(500, |cable| cable.drop_link(SWITCH, PhysicalState::POLLING));
        assert_eq!(rig.run(reset()).0, Outcome::Done);
        assert!(rig.cable.now >= 4500);
    }

    #[test]
    fn only_a_speed_or_width_is_said_to_be_reverted() {
        let put_back = |cable: &mut Cable| cable.ends[SWITCH].set_neighbor_mtu(Mtu::from_bits(4));
        let mut rig = Rig::switch().waiting(9000).at(1000, put_back);
        assert_eq!(
            rig.run(change(Action::Reset, &[(Setting::Mtu, 2)])).0,
            Outcome::Overtaken
        );
    }

    #[test]
    fn a_port_that_was_disabled_all_along_was_not_overtaken() {
        let mut rig = Rig::switch().down(PhysicalState::DISABLED).waiting(1000);
        assert_eq!(rig.run(mtu()), (Outcome::WaitExpired, 1));
    }

    #[test]
    fn neither_lost_gets_at_the_deadline_nor_a_manager_spoil_a_rollback() {
        let weak = || Rig::switch().weak(SWITCH).waiting(5000);
        let rolled_back = (Outcome::RolledBack { link_up: true }, 2);
        let mut rig = weak().gets_meet(SWITCH, Fate::Lost, 5004..8000);
        assert_eq!(rig.run(retrain_at(7)), rolled_back);
        let mut rig = weak().script(|cable, sent| {
            if cable.is_up() && sent.at > 5000 {
                cable.enable_speeds(SWITCH, 7);
            }
            Fate::Served
        });
        assert_eq!(rig.run(retrain_at(7)), rolled_back);
    }
}
