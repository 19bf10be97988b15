//! From one phase of a change to the next.

use super::{Control, Phase, Rollback};
use crate::exchange::{Answer, Instant, Request};
use crate::port::case::{Case, NextMove};
use crate::port::end::part;
use crate::port::wait::Wait;
use crate::port::watch::Round;
use crate::port::write::{SetPart, Write};
use crate::port::{Action, Ceiling, End, Outcome, PLACEHOLDER_LID, Plan, Refusal, Setting};

/// How long a link that carries the route has to return from a retrain, if nobody asked to wait.
const RETURN_MS: u32 = 60_000;

impl Control {
    /// Whether nothing can go on without a fresh reading, and if so of which attribute.
    pub(super) fn awaited_reading(&self) -> Option<SetPart> {
        match &self.phase {
            _ if !self.watch.is_idle() || self.watch.next_round.is_some() => None,
            Phase::Planning | Phase::Reconsidering => Some(SetPart::Port),
            Phase::Writing(write) if write.is_due && !self.awaits_placeholder() => Some(write.part),
            _ => None,
        }
    }

    pub(super) fn refresh(&mut self, now: Instant, part: SetPart) {
        if let Err(error) = self.watch.refresh(now, part == SetPart::Vendor) {
            self.end(match &self.phase {
                _ if !self.sent.any => Outcome::Unread(error),
                Phase::Writing(write) => write.unsendable(),
                _ => Outcome::WaitExpired,
            });
        }
    }

    /// Plans the change from the survey's reading, and applies the guards of one port.
    #[inline(never)] // The guards need much stack, and so does a request, but never both at once.
    pub(in crate::port) fn vet(&mut self) -> Result<(), Refusal> {
        let (situation, options) = (self.survey.situation(), self.options);
        self.plan.make(
            situation.end,
            situation.peer,
            &self.change,
            options.verbatim,
        )?;
        match options.force {
            true => Ok(()),
            false => situation.check(&self.change, &self.plan),
        }
    }

    pub(super) fn make_plan(&mut self, now: Instant) {
        self.survey.near = self.watch.reader;
        self.was_enabled = !self.before().is_disabled();
        match self.vet() {
            // A refusal would say that nothing was written, and other ports may have been.
            Err(_) if self.is_committed => self.end(Outcome::Overtaken),
            Err(refusal) => self.end(Outcome::Refused(refusal)),
            Ok(()) if self.options.dry_run => self.end(Outcome::Planned),
            Ok(()) => self.begin_writes(now),
        }
    }

    /// Whether the speeds and widths would be put back if the link did not return.
    pub(in crate::port) fn may_roll_back(&self) -> bool {
        self.plan.values.has_rates() && self.before().is_up()
    }

    pub(super) fn current_plan(&self) -> &Plan {
        current_plan(&self.plan, &self.rollback)
    }

    fn begin_writes(&mut self, now: Instant) {
        self.restart_clock(now);
        match self.current_plan().values.get(Setting::Fdr10) {
            Some(_) => self.begin_write(SetPart::Vendor, now),
            None => self.begin_port_write(now),
        }
    }

    fn restart_clock(&mut self, now: Instant) {
        self.deadline = now.after(match self.options.until {
            Some(_) if self.may_roll_back() => {
                self.options.rollback_ms.unwrap_or(self.options.wait_ms)
            }
            Some(_) => self.options.wait_ms,
            None => RETURN_MS,
        });
    }

    fn begin_port_write(&mut self, now: Instant) {
        let plan = self.current_plan();
        let has_values = plan
            .values
            .iter()
            .any(|(setting, _)| setting != Setting::Fdr10 || self.options.verbatim);
        if has_values || plan.action.is_some() {
            self.begin_write(SetPart::Port, now);
        } else {
            self.begin_wait(now);
        }
    }

    fn begin_write(&mut self, part: SetPart, now: Instant) {
        self.phase = Phase::Writing(Write::new(part, &self.watch.reader.end, now));
    }

    /// The Set that is due, from a reading that is fresh.
    #[inline(never)] // As for `make_plan`.
    pub(super) fn send(&mut self, now: Instant) -> Option<Request> {
        let latest = &self.watch.reader.end;
        let is_overtaken = (self.plan).is_overtaken(&self.change.values, self.before(), latest);
        if is_overtaken || self.is_disabled_by_other() {
            self.end(Outcome::Overtaken);
            return None;
        }
        // The link's time begins with the Set that it has to act on, however many were refused.
        self.restart_clock(now);
        // Reading right behind the Set saves a round trip, and catches a quick retrain. But where
        // the address changes, only the Set's answer says which one to try first.
        self.watch.next_round = (!self.reach().moves).then_some(now);
        self.watch.round = None;
        self.watch.end_refreshes();
        // Until the change has taken the old key holds, although a Get may pass with the new one.
        let key = match self.rollback {
            Some(_) => self.watch.key,
            None => self.survey.target.header_key(),
        };
        let Phase::Writing(write) = &mut self.phase else {
            return None;
        };
        let (plan, end) = (
            current_plan(&self.plan, &self.rollback),
            &self.watch.reader.end,
        );
        let (for_lid, for_sm_lid) = write.placeholders(plan, end);
        self.sent.any = true;
        self.sent.placeholders.0 |= for_lid;
        self.sent.placeholders.1 |= for_sm_lid;
        self.sent.reply = None;
        let placeholder = self.placeholder.unwrap_or(PLACEHOLDER_LID);
        Some(write.send(plan, end, key, placeholder, now))
    }

    pub(super) fn on_set_answer(&mut self, now: Instant, answer: Answer<'_>) {
        let moves = self.reach().moves;
        let Phase::Writing(write) = &mut self.phase else {
            return;
        };
        let plan = current_plan(&self.plan, &self.rollback);
        write.on_answer(answer, plan, &self.survey.near.end);
        match (answer, write.part) {
            (Answer::Reply(reply), SetPart::Port) => self.sent.reply = Some(reply.attribute()),
            (Answer::Reply(reply), _) => self.sent.vendor_reply = Some(reply.attribute()),
            _ => {}
        }
        if moves {
            let is_confirmed = write.is_confirmed();
            self.read_at(!matches!(answer, Answer::Refused(_)));
            if is_confirmed {
                self.route = self.watch.reader.end.route;
            }
        }
        if self.watch.is_idle() {
            self.judge(now, false);
        }
    }

    pub(super) fn on_round(&mut self, now: Instant) {
        let reader = &self.watch.reader;
        let is_stranger =
            reader.has(part::NODE) && reader.end.node.node_guid() != self.before().node.node_guid();
        if is_stranger && self.reach().moves && reader.end.route != self.survey.target.route {
            // Another node holds the LID that this one was to get. The Set did not go there.
            self.watch.round = Some(Round::Partial);
        } else if is_stranger {
            self.watch.round = Some(Round::Read);
            return self.end(Outcome::OtherNode);
        }
        if self.watch.round == Some(Round::Read) {
            self.route = self.watch.reader.end.route;
            self.was_enabled |= !self.watch.reader.end.is_disabled();
        }
        self.judge(now, true);
        let is_unheard = is_stranger || self.watch.round == Some(Round::Silent);
        if is_unheard && self.reach().moves {
            self.read_at(!self.is_at_new_address);
        }
    }

    /// Whether the port has been seen enabled, and now is disabled although that was not asked.
    fn is_disabled_by_other(&self) -> bool {
        self.was_enabled
            && self.watch.reader.end.is_disabled()
            && self.plan.action != Some(Action::Disable)
    }

    /// Decides what follows a round of reading, or the Set's own answer.
    fn judge(&mut self, now: Instant, round_is_new: bool) {
        let Some(round) = self.watch.round else {
            self.watch.next_round = Some(now);
            return;
        };
        let case = Case {
            plan: current_plan(&self.plan, &self.rollback),
            is_rollback: self.rollback.is_some(),
            before: &self.survey.near.end,
            latest: &self.watch.reader.end,
            is_disabled_by_other: self.is_disabled_by_other(),
            round,
            round_began: self.watch.began,
            witness_saw_fall: self.watch.witness_saw_fall,
            reach: self.reach(),
            until: self.options.until,
            deadline: self.deadline,
            now,
        };
        let (verdict, is_vendor) = match &mut self.phase {
            Phase::Writing(write) => {
                if round_is_new {
                    write.on_round(&case);
                }
                (write.judge(&case), write.part == SetPart::Vendor)
            }
            Phase::Waiting(wait) => (wait.judge(&case), false),
            _ => return,
        };
        self.watch.next_round = None;
        match verdict {
            NextMove::ReadAfter(pause) => self.watch.next_round = Some(now.after(pause)),
            NextMove::AwaitSet => {}
            NextMove::Met if is_vendor => self.begin_port_write(now),
            NextMove::Met => self.begin_wait(now),
            NextMove::RollBack => self.phase = Phase::Reconsidering,
            NextMove::End(outcome) => self.end(outcome),
        }
    }

    fn begin_wait(&mut self, now: Instant) {
        if self.options.until.is_none() {
            return self.end(Outcome::Done);
        }
        self.watch.end_refreshes();
        self.phase = Phase::Waiting(Wait::new(&self.watch.reader.end, now));
        // The port's answer in this round may be older than the fall that the witness saw.
        if self.watch.witness_saw_fall {
            self.watch.round = None;
        }
        self.judge(now, false);
    }

    /// Judges the wait once more, by a fresh reading, and rolls back if that agrees.
    pub(super) fn reconsider(&mut self, now: Instant) {
        self.phase = Phase::Waiting(Wait::new(self.before(), now));
        self.judge(now, false);
        if !matches!(self.phase, Phase::Reconsidering) {
            return self.watch.end_refreshes();
        }
        let (plan, is_whole) = self.plan.rollback(self.before());
        if plan.values.is_empty() {
            return self.end(Outcome::RollbackFailed);
        }
        self.rollback = Some(Rollback { plan, is_whole });
        self.begin_writes(now);
    }

    /// A speed that was off already is not in the plan, and a manager may have enabled it since.
    fn exceeds_ceiling(&self) -> bool {
        match (self.change.speed, self.latest()) {
            (Some(Ceiling::At(top)), Some(end)) => end.rates().speeds_enabled.highest() > Some(top),
            _ => false,
        }
    }

    pub(in crate::port) fn end(&mut self, outcome: Outcome) {
        self.watch.next_round = None;
        let may_keep_fdr10 = self.change.excludes_fdr10() && self.before().hides_fdr10();
        self.phase = Phase::Ended(match (&self.rollback, outcome) {
            (None, Outcome::Done) if self.exceeds_ceiling() => Outcome::Reverted,
            (None, Outcome::Done | Outcome::Accepted) if may_keep_fdr10 => Outcome::Fdr10Unknown,
            (None, _) | (_, Outcome::OtherNode | Outcome::Overtaken) => outcome,
            (Some(rollback), Outcome::Done | Outcome::WaitExpired) if rollback.is_whole => {
                let link_up = self.latest().is_some_and(End::is_up);
                Outcome::RolledBack { link_up }
            }
            _ => Outcome::RollbackFailed,
        });
    }
}

/// What is being written or waited for. It takes the two fields, to leave the others free.
fn current_plan<'a>(plan: &'a Plan, rollback: &'a Option<Rollback>) -> &'a Plan {
    rollback.as_ref().map_or(plan, |rollback| &rollback.plan)
}

#[cfg(test)]
mod tests {
    use crate::port::rig::*;

    fn weak() -> Rig {
        Rig::switch().weak(SWITCH).waiting(5000)
    }

    #[test]
    fn a_speed_that_does_not_train_is_rolled_back_and_nothing_else_is() {
        let mut rig = weak();
        let both = change(Action::Reset, &[(Setting::Speed, 7), (Setting::Mtu, 2)]);
        assert_eq!(rig.run(both), (Outcome::RolledBack { link_up: true }, 2));
        let info = rig.cable.ends[SWITCH];
        assert_eq!(
            (
                info.link_speed_enabled().into_bits(),
                info.neighbor_mtu().bits()
            ),
            (1, 2)
        );
    }

    #[test]
    fn a_rollback_says_how_far_it_got() {
        let mut rig = weak().at(1000, |cable| cable.carries = 0);
        assert_eq!(
            rig.run(retrain_at(7)),
            (Outcome::RolledBack { link_up: false }, 2)
        );
        let mut rig = weak().sets_meet(&[Fate::Served, Fate::Refused(INVALID)]);
        assert_eq!(rig.run(retrain_at(7)), (Outcome::RollbackFailed, 2));
        let mut rig = weak().down(PhysicalState::POLLING);
        assert_eq!(rig.run(retrain_at(7)), (Outcome::WaitExpired, 1));
    }

    #[test]
    fn a_resend_or_rollback_stops_at_somebody_elses_change() {
        let alter = |cable: &mut Cable| cable.ends[SWITCH].set_neighbor_mtu(Mtu::from_bits(1));
        assert_eq!(
            weak().at(1000, alter).run(retrain_at(7)),
            (Outcome::Overtaken, 1)
        );
        for fate in [Fate::Lost, Fate::Refused(BUSY)] {
            let mut rig = Rig::switch().sets_meet(&[fate]).at(50, alter);
            assert_eq!(rig.run(mtu()), (Outcome::Overtaken, 1));
            let disable = |cable: &mut Cable| cable.drop_link(SWITCH, PhysicalState::DISABLED);
            let mut rig = Rig::switch().sets_meet(&[fate]).at(50, disable);
            assert_eq!(rig.run(reset()), (Outcome::Overtaken, 1));
        }
    }

    #[test]
    fn a_port_that_was_seen_enabled_and_then_disabled_is_not_enabled_again() {
        let to = |physical| move |cable: &mut Cable| cable.drop_link(SWITCH, physical);
        for fate in [Fate::Lost, Fate::Refused(BUSY)] {
            // The state is as asked for a moment, but the MTU never is.
            let rig = Rig::switch().down(PhysicalState::DISABLED);
            let mut rig = rig
                .set_does(fate, to(PhysicalState::POLLING))
                .at(50, to(PhysicalState::DISABLED));
            let enable = change(Action::Enable, &[(Setting::Mtu, 2)]);
            assert_eq!(rig.run(enable), (Outcome::Overtaken, 1), "{fate:?}");
        }
    }

    #[test]
    fn another_node_on_the_route_ends_the_change() {
        let swap = |cable: &mut Cable| cable.nodes[SWITCH].set_node_guid(Guid(9));
        let mut rig = Rig::switch().sets_meet(&[Fate::Lost]).at(50, swap);
        assert_eq!(rig.run(mtu()), (Outcome::OtherNode, 1));
    }

    #[test]
    fn a_dry_run_and_a_refusal_send_no_set_and_force_does() {
        let disable = || change(Action::Disable, &[]);
        let mut rig = Rig::switch().with(|rig| rig.options.dry_run = true);
        assert_eq!(rig.run(disable()), (Outcome::Planned, 0));
        let refused = Outcome::Refused(Refusal::DisablesOwnRoute);
        assert_eq!(Rig::adapter().run(disable()), (refused, 0));
        let mut rig = Rig::adapter().with(|rig| rig.options.force = true);
        assert_eq!(rig.run(disable()), (Outcome::Unknown, 1));
    }

    #[test]
    fn enable_retrains_only_for_a_reason() {
        let enable = |speeds| change(Action::Enable, &[(Setting::Speed, speeds)]);
        assert_eq!(Rig::switch().run(enable(7)), (Outcome::Done, 0));
        assert_eq!(
            Rig::switch().weak(ADAPTER).run(enable(7)),
            (Outcome::Done, 0)
        );
        for pending in [3, 7] {
            let mut rig = Rig::switch().with(|rig| rig.cable.enable_speeds(SWITCH, pending));
            assert_eq!(
                (rig.run(enable(3)), rig.cable.retrains),
                ((Outcome::Done, 1), 1)
            );
        }
    }

    #[test]
    fn a_further_change_is_judged_by_what_this_one_left() {
        let control = Rig::adapter().control(change(None, &[(Setting::Speed, 1)]));
        assert_eq!(control.survey().allows(&reset()), Ok(()));
        assert_eq!(
            control.allows_next(&reset()),
            Err(Refusal::RetrainsOwnRoute)
        );
    }

    #[test]
    fn a_resend_stops_at_another_lid_or_another_way_in() {
        let renumber = |cable: &mut Cable| cable.ends[ADAPTER].set_lid(Lid(7));
        let mut rig = Rig::adapter().set_does(Fate::Lost, renumber);
        assert_eq!(
            rig.run(change(None, &[(Setting::Lid, 9)])),
            (Outcome::Overtaken, 1)
        );
        let recable = |cable: &mut Cable| cable.nodes[SWITCH].set_local_port_num(2);
        let mut rig = Rig::switch().set_does(Fate::Lost, recable);
        assert_eq!(
            rig.run(change(Action::Disable, &[])),
            (Outcome::Overtaken, 1)
        );
    }

    #[test]
    fn a_rollback_carries_the_new_key() {
        let mut rig = weak();
        rig.cable.nodes[SWITCH].set_node_type(NodeType::from_bits(1));
        let both = change(Action::Reset, &[(Setting::Speed, 7), (Setting::MKey, 8)]);
        assert_eq!(rig.run(both), (Outcome::RolledBack { link_up: true }, 2));
        assert_eq!(rig.sets()[1].key, Key(8));
    }
}
