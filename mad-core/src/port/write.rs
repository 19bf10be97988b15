//! One Set: making it, judging what it did, and deciding whether to send it again.

use super::case::{Case, NextMove};
use super::change::Action;
use super::end::End;
use super::evidence::Evidence;
use super::guard::check_values;
use super::outcome::Outcome;
use super::plan::Plan;
use super::setting::Setting;
use super::watch::Round;
use crate::exchange::{Answer, Instant, Request};
use crate::smp::{MlnxExtendedPortInfo, PortInfo, SmpAttribute};
use crate::types::{Key, Lid, Status};

pub(super) const SET: u32 = 0x2000;

/// How often a Set that did not arrive is sent again.
const MAX_RESENDS: u8 = 2;

/// A Set that is answered BUSY is sent again after this pause, which doubles each time: 3.1 s in all.
const BUSY_PAUSE_MS: u32 = 100;
const MAX_BUSY_RESENDS: u8 = 5;

/// The one bad status with which a port may have applied a part of the Set, or even all of it.
const INVALID_FIELD: Status = Status::from_bits(0x1c);

/// The attribute that a Set writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SetPart {
    /// Mellanox's ExtendedPortInfo. It goes first, so that a retrain sees it.
    Vendor,
    Port,
}

/// What became of the last Set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sending {
    Unsent,
    InFlight,
    Accepted,
    Rejected(Status),
    /// It got no reply, and may or may not have arrived.
    Lost,
}

#[derive(Clone, Debug)]
pub(super) struct Write {
    pub(super) part: SetPart,
    /// Whether the Set is to leave, for the first time or again, once there is a fresh reading.
    pub(super) is_due: bool,
    sending: Sending,
    /// No reading could show that the Set took, since the port was already as it would leave it.
    needs_reply: bool,
    uses_placeholder: bool,
    resends: u8,
    busy_resends: u8,
    evidence: Evidence,
}

impl Write {
    /// A Set that is due, for a port that now reads as `end`.
    pub(super) fn new(part: SetPart, end: &End, now: Instant) -> Self {
        Self {
            part,
            is_due: true,
            sending: Sending::Unsent,
            needs_reply: false,
            uses_placeholder: false,
            resends: 0,
            busy_resends: 0,
            evidence: Evidence::new(&end.info, now),
        }
    }

    /// Whether the Set, made from `end`, has the placeholder for its LID, and for its SM's LID.
    pub(super) fn placeholders(&self, plan: &Plan, end: &End) -> (bool, bool) {
        match self.uses_placeholder {
            true => missing_lids(plan, end),
            false => (false, false),
        }
    }

    /// Makes the Set from `end`, which must be fresh, and takes it to leave now.
    pub(super) fn send(
        &mut self,
        plan: &Plan,
        end: &End,
        key: Key,
        placeholder: Lid,
        now: Instant,
    ) -> Request {
        const SUPPORTS_EXTENDED_SPEEDS: u32 = 1 << 31;
        (self.is_due, self.sending) = (false, Sending::InFlight);
        self.evidence = Evidence::new(&end.info, now);
        // A link that is not up reads the same after a retrain, whatever values come with it.
        self.needs_reply = self.shows_state(plan, end, false)
            && (self.retrains(plan) || self.shows_values(plan, end));

        let mut modifier = u32::from(end.port);
        let (attribute, data) = match plan.vendor_info(end) {
            Some(vendor) if self.part == SetPart::Vendor => {
                (MlnxExtendedPortInfo::ID, *vendor.as_bytes())
            }
            _ => {
                let mut info = plan.port_info(end, key);
                let (for_lid, for_sm_lid) = self.placeholders(plan, end);
                if for_lid {
                    info.set_lid(placeholder);
                }
                if for_sm_lid {
                    info.set_master_smlid(placeholder);
                }
                if end.capabilities().extended_speeds() {
                    modifier |= SUPPORTS_EXTENDED_SPEEDS;
                }
                (PortInfo::ID, *info.as_bytes())
            }
        };
        let mut request = Request::get(SET, &end.route, attribute, modifier, key);
        request.make_set(&data);
        request
    }

    pub(super) fn on_answer(&mut self, answer: Answer<'_>, plan: &Plan, before: &End) {
        self.sending = match answer {
            Answer::Reply(reply) => {
                if self.part == SetPart::Port {
                    let info = reply.attribute();
                    let shows_values = plan.first_unmet_in(before, &info).is_none();
                    self.evidence.on_reply(&info, shows_values);
                }
                Sending::Accepted
            }
            Answer::Refused(status) => Sending::Rejected(status),
            _ => Sending::Lost,
        };
    }

    /// Takes the evidence of a round that has just ended.
    pub(super) fn on_round(&mut self, case: &Case<'_>) {
        let shows_values = self.shows_values(case.plan, case.latest);
        self.evidence.on_round(case, shows_values);
    }

    /// Whether the Set's own good reply showed every planned value.
    pub(super) fn is_confirmed(&self) -> bool {
        self.evidence.reply_shows_values
    }

    /// How it ends if the Set is due, and there is no fresh reading to make it from.
    pub(super) fn unsendable(&self) -> Outcome {
        match self.sending {
            Sending::Rejected(status) => Outcome::Rejected(status),
            _ => Outcome::Unknown,
        }
    }

    /// Judges by the Set's answer and the last round.
    pub(super) fn judge(&mut self, case: &Case<'_>) -> NextMove {
        let is_as_asked = self.is_as_asked(case);
        match self.sending {
            Sending::InFlight if is_as_asked => NextMove::AwaitSet,
            Sending::InFlight => NextMove::KEEP_READING,
            _ if is_as_asked && self.is_cause(case) => NextMove::Met,
            _ if self.is_due => NextMove::AwaitSet,
            // A busy agent has not acted, so even a retrain can be sent again.
            Sending::Rejected(status) if status.busy() && self.busy_resends < MAX_BUSY_RESENDS => {
                let pause = BUSY_PAUSE_MS.wrapping_shl(self.busy_resends.into());
                self.busy_resends = self.busy_resends.wrapping_add(1);
                self.is_due = true;
                NextMove::ReadAfter(pause)
            }
            Sending::Rejected(status) if status != INVALID_FIELD => {
                NextMove::End(Outcome::Rejected(status))
            }
            _ => match case.round {
                Round::Silent if case.reach.is_cut => self.judge_cut(case),
                _ if !self.evidence.is_settled(case) => NextMove::KEEP_READING,
                Round::Read if self.is_readable(case.latest) => self.judge_unmet(case),
                _ if case.reach.is_cut && case.has_time() => NextMove::KEEP_READING,
                _ => NextMove::End(Outcome::Unknown),
            },
        }
    }

    /// Whether the last round shows the port as the Set should leave it.
    fn is_as_asked(&self, case: &Case<'_>) -> bool {
        // Lost packets look like a cut route too, so silence counts only for want of anything
        // better, and never after the port has said no.
        let silence_counts = case.reach.owns_silence
            && !case.reach.has_witness
            && !matches!(self.sending, Sending::Rejected(_));
        let retrained =
            self.evidence.saw_fall || (silence_counts && self.evidence.silent_rounds != 0);
        case.round == Round::Read
            && self.shows_values(case.plan, case.latest)
            && self.shows_state(case.plan, case.latest, retrained)
    }

    /// Whether it is this Set that made the port as it was asked to be.
    fn is_cause(&self, case: &Case<'_>) -> bool {
        match self.sending {
            // An adapter may take a Set of its other port for a Get, and answer it as one.
            Sending::Accepted => {
                !(self.needs_reply && self.retrains(case.plan) && case.latest.is_other_port())
            }
            Sending::Lost | Sending::Rejected(INVALID_FIELD) => !self.needs_reply,
            _ => false,
        }
    }

    /// The port fell silent, as this change should make it.
    fn judge_cut(&self, case: &Case<'_>) -> NextMove {
        let evidence = &self.evidence;
        // An adapter may answer a Set for another of its ports as though it were a Get.
        let accepted = evidence.reply_shows_values
            && !case.before.is_other_port()
            && (evidence.saw_fall || !case.reach.has_witness);
        let may_return = case.plan.action != Some(Action::Disable) && case.has_time();
        if accepted && case.until.is_none() {
            NextMove::End(Outcome::Accepted)
        } else if may_return {
            NextMove::KEEP_READING
        } else if accepted || (evidence.saw_fall && case.plan.values.is_empty()) {
            NextMove::End(Outcome::WaitExpired)
        } else {
            NextMove::End(Outcome::Unknown)
        }
    }

    /// The same node has had its time, and nothing shows that the Set took.
    fn judge_unmet(&mut self, case: &Case<'_>) -> NextMove {
        let (plan, latest, evidence) = (case.plan, case.latest, &self.evidence);
        if case.is_disabled_by_other {
            return NextMove::End(Outcome::Overtaken);
        }
        let shows_values = self.shows_values(plan, latest);
        if evidence.saw_values && !shows_values {
            return NextMove::End(case.undoing().unwrap_or(Outcome::Overtaken));
        }
        // A finished retrain looks like none, so its absence proves nothing.
        let may_have_retrained = self.retrains(plan) && shows_values && evidence.basis.is_up();
        // The port held the values for a moment, if its reply said so or it trained by them.
        let had_values = evidence.reply_shows_values || evidence.has_new_rate(&latest.info);
        NextMove::End(match self.sending {
            // Some ports reject the LID and retrain all the same.
            Sending::Rejected(_)
                if may_have_retrained && evidence.was_blind && lacks_lid(plan, latest) =>
            {
                Outcome::Unknown
            }
            Sending::Rejected(_) if self.may_want_lid(case) => {
                (self.uses_placeholder, self.is_due) = (true, true);
                return NextMove::AwaitSet;
            }
            Sending::Rejected(status) => Outcome::Rejected(status),
            Sending::Lost if self.may_resend(case) => {
                (self.resends, self.is_due) = (self.resends.wrapping_add(1), true);
                return NextMove::AwaitSet;
            }
            _ if may_have_retrained && evidence.reply_shows_fall => return NextMove::Met,
            _ if may_have_retrained || self.is_as_asked(case) => Outcome::Unknown,
            _ if had_values && case.undoing() == Some(Outcome::Reverted) => Outcome::Reverted,
            _ => Outcome::NotTaken,
        })
    }

    /// Whether a Set that got no reply can be repeated with no risk of bouncing a link twice.
    fn may_resend(&self, case: &Case<'_>) -> bool {
        let would_bounce = self.part == SetPart::Port
            && case.plan.action == Some(Action::Enable)
            && case.latest.is_up();
        self.resends < MAX_RESENDS && !self.retrains(case.plan) && !would_bounce
    }

    /// Whether an unassigned LID is a likely reason for a rejection.
    fn may_want_lid(&self, case: &Case<'_>) -> bool {
        let (plan, end) = (case.plan, case.latest);
        // These are rejected for reasons of their own, and a rejected Set can still store the LID.
        let has_other_cause = matches!(plan.action, Some(Action::Arm | Action::Activate))
            || end.is_other_port()
            || check_values(end, plan).is_err();
        let evidence = &self.evidence;
        let may_have_fallen = evidence.saw_fall || (evidence.was_blind && evidence.basis.is_up());
        let already_tried = self.uses_placeholder || (may_have_fallen && self.retrains(plan));
        self.part == SetPart::Port && lacks_lid(plan, end) && !has_other_cause && !already_tried
    }

    fn retrains(&self, plan: &Plan) -> bool {
        self.part == SetPart::Port && plan.retrains()
    }

    /// The last copy of an attribute that has since gone unanswered shows nothing.
    fn is_readable(&self, end: &End) -> bool {
        self.part == SetPart::Port || !end.vendor.is_missing()
    }

    fn shows_values(&self, plan: &Plan, end: &End) -> bool {
        match self.part {
            SetPart::Vendor => {
                self.is_readable(end)
                    && plan.values.get(Setting::Fdr10) == Some(Setting::Fdr10.read(end))
            }
            SetPart::Port => plan.first_unmet(end).is_none(),
        }
    }

    fn shows_state(&self, plan: &Plan, end: &End, retrained: bool) -> bool {
        match (self.part, plan.action) {
            (SetPart::Port, Some(action)) => {
                self.evidence.shows_state(action, &end.info, retrained)
            }
            _ => true,
        }
    }
}

/// Whether the Set would carry no LID, and no LID of an SM. A switch uses them only in port 0.
fn missing_lids(plan: &Plan, end: &End) -> (bool, bool) {
    let lacks = |setting, lid: Lid| {
        !end.is_external() && !lid.is_unicast() && plan.values.get(setting).is_none()
    };
    (
        lacks(Setting::Lid, end.info.lid()),
        lacks(Setting::SmLid, end.info.master_smlid()),
    )
}

fn lacks_lid(plan: &Plan, end: &End) -> bool {
    missing_lids(plan, end) != (false, false)
}

#[cfg(test)]
mod tests {
    use crate::port::rig::*;

    #[test]
    fn a_set_that_gets_no_reply_is_sent_again_only_if_it_did_not_take() {
        let run = |fates| Rig::switch().sets_meet(fates).run(mtu());
        assert_eq!(run(&[Fate::ReplyLost]), (Outcome::Done, 1));
        assert_eq!(run(&[Fate::Lost]), (Outcome::Done, 2));
        assert_eq!(run(&[Fate::Lost; 9]), (Outcome::NotTaken, 3));
        assert_eq!(run(&[Fate::Ignored]), (Outcome::NotTaken, 1));
    }

    #[test]
    fn a_retrain_is_sent_again_only_after_busy() {
        let run = |fates| Rig::switch().sets_meet(fates).run(reset());
        assert_eq!(run(&[Fate::Lost]), (Outcome::Unknown, 1));
        assert_eq!(run(&[Fate::Refused(INVALID)]), (rejected(INVALID), 1));
        assert_eq!(run(&[Fate::Refused(BUSY); 2]), (Outcome::Done, 3));
        let mut rig = Rig::switch().sets_meet(&[Fate::Refused(BUSY); 9]);
        assert_eq!(rig.run(reset()), (rejected(BUSY), 6));
        assert!(rig.cable.now > 3000, "the tries are spread over time");
    }

    #[test]
    fn a_retrain_of_a_link_that_is_down_needs_a_good_reply() {
        for action in [Action::Reset, Action::Down] {
            for (fate, outcome) in [
                (Fate::Served, Outcome::Done),
                (Fate::ReplyLost, Outcome::Unknown),
                (Fate::Refused(INVALID), rejected(INVALID)),
            ] {
                let mut rig = Rig::switch()
                    .down(PhysicalState::POLLING)
                    .sets_meet(&[fate]);
                assert_eq!(rig.run(change(action, &[])), (outcome, 1));
            }
        }
    }

    #[test]
    fn so_does_writing_what_already_holds() {
        let run = |physical, action, fates| {
            let rig = Rig::switch().down(physical).sets_meet(fates);
            rig.with(|rig| rig.options.verbatim = true)
                .run(change(action, &[]))
        };
        let disable = |fates| run(PhysicalState::DISABLED, Action::Disable, fates);
        assert_eq!(disable(&[Fate::Lost]), (Outcome::Done, 2));
        assert_eq!(disable(&[Fate::Lost; 9]), (Outcome::Unknown, 3));
        assert_eq!(disable(&[Fate::Refused(INVALID)]), (rejected(INVALID), 1));
    }

    #[test]
    fn a_bad_status_other_than_an_invalid_field_means_that_nothing_was_done() {
        let run = |status| {
            Rig::switch()
                .sets_meet(&[Fate::Complained(status)])
                .run(reset())
        };
        assert_eq!(run(INVALID), (Outcome::Done, 1));
        assert_eq!(run(0x0c), (rejected(0x0c), 1));
    }

    #[test]
    fn silence_shows_a_retrain_only_for_want_of_anything_better() {
        let run = |rig: Rig, set, gets| {
            let rig = rig.sets_meet(&[set]);
            rig.gets_meet(ADAPTER, gets, 2..1500).run(reset()).0
        };
        let by_lid = Rig::adapter_by_lid;
        assert_eq!(run(by_lid(), Fate::Lost, Fate::Lost), Outcome::Done);
        assert_eq!(
            run(by_lid(), Fate::Lost, Fate::Refused(BUSY)),
            Outcome::Unknown
        );
        assert_eq!(
            run(by_lid(), Fate::Refused(INVALID), Fate::Lost),
            rejected(INVALID)
        );
        assert_eq!(
            run(Rig::adapter(), Fate::Lost, Fate::Lost),
            Outcome::Unknown
        );
    }

    #[test]
    fn a_cut_route_ends_by_what_was_seen_of_it() {
        let never_back = |rig: Rig| rig.with(|rig| rig.cable.carries = 0);
        let replying = |rig: Rig| rig.with(|rig| rig.cable.replies_first = true);
        assert_eq!(Rig::adapter().run(reset()).0, Outcome::Done);
        assert_eq!(replying(Rig::adapter()).run(reset()).0, Outcome::Accepted);
        assert_eq!(
            never_back(Rig::adapter()).run(reset()).0,
            Outcome::WaitExpired
        );
        let mut rig = never_back(Rig::adapter_by_lid());
        assert_eq!(rig.run(reset()).0, Outcome::Unknown);
        assert!((60_000..61_000).contains(&rig.cable.now));
    }

    #[test]
    fn the_placeholder_goes_only_where_a_lid_is_missing() {
        let fields = |rig: Rig, end: usize| {
            let mut rig = rig.sets_meet(&[Fate::Refused(INVALID)]);
            rig.cable.ends[end].set_master_smlid(Lid(0));
            let fields = rig.control(mtu()).placeholder_fields();
            let info = rig.cable.ends[end];
            (fields, info.lid(), info.master_smlid())
        };
        assert_eq!(
            fields(Rig::adapter(), ADAPTER),
            ((false, true), Lid(4), PLACEHOLDER_LID)
        );
        assert_eq!(
            fields(Rig::switch(), SWITCH),
            ((false, false), Lid(4), Lid(0))
        );
    }

    #[test]
    fn a_set_that_needs_a_placeholder_waits_until_one_is_chosen() {
        let mut rig = Rig::adapter().sets_meet(&[Fate::Refused(INVALID)]);
        rig.cable.ends[ADAPTER].set_lid(Lid(0));
        let mut control = Control::new(rig.target, mtu(), rig.options);
        control.set_placeholder(None);
        rig.drive(&mut control);
        assert!(control.awaits_placeholder());
        assert_eq!(rig.sets().len(), 1);
        control.set_placeholder(Some(Lid(77)));
        rig.drive(&mut control);
        assert_eq!(control.outcome(), Some(Outcome::Done));
        assert_eq!(rig.cable.ends[ADAPTER].lid(), Lid(77));
    }

    #[test]
    fn a_retrain_that_could_hide_behind_a_late_reply_is_not_sent_again() {
        let mut rig = Rig::switch().with(|rig| rig.cable.training_ms = 300);
        rig.cable.nodes[SWITCH].set_node_type(NodeType::CA);
        rig.cable.nodes[SWITCH].set_local_port_num(2);
        rig.cable.ends[SWITCH].set_master_smlid(Lid(0));
        // The Set is rejected for its LID, and each reply that follows is late.
        let mut rig = rig.sets_meet(&[Fate::Refused(INVALID)]).gets_meet(
            SWITCH,
            Fate::Delayed(120),
            2..u64::MAX,
        );
        assert_eq!(rig.run(reset()), (Outcome::Unknown, 1));
    }

    #[test]
    fn fdr10_takes_a_set_of_its_own_first() {
        let mut rig = Rig::switch();
        let fdr10 = change(Action::Reset, &[(Setting::Fdr10, 1)]);
        assert_eq!(rig.run(fdr10), (Outcome::Done, 2));
        assert_eq!(rig.sets()[0].attribute, MlnxExtendedPortInfo::ID);
    }

    #[test]
    fn silence_is_no_evidence_where_the_route_is_not_cut() {
        let rig = Rig::switch().sets_meet(&[Fate::Lost]);
        assert_eq!(
            rig.gets_meet(SWITCH, Fate::Lost, 2..3000).run(reset()).0,
            Outcome::Unknown
        );
    }

    #[test]
    fn a_good_reply_is_not_believed_against_the_near_end() {
        let rig = Rig::adapter().sets_meet(&[Fate::Ignored]);
        assert_eq!(
            rig.gets_meet(ADAPTER, Fate::Lost, 2..1500).run(reset()).0,
            Outcome::Unknown
        );
    }

    #[test]
    fn a_port_that_returns_busy_is_waited_for() {
        let mut rig = Rig::adapter().gets_meet(ADAPTER, Fate::Refused(BUSY), 4000..7000);
        assert_eq!(rig.run(reset()), (Outcome::Done, 1));
    }

    #[test]
    fn a_port_that_does_not_return_leaves_its_values_unknown() {
        let mut rig = Rig::adapter().with(|rig| (rig.options.force, rig.cable.carries) = (true, 0));
        assert_eq!(rig.run(retrain_at(3)).0, Outcome::Unknown);
        let mut rig = Rig::adapter().with(|rig| rig.options.force = true);
        assert_eq!(rig.run(change(Action::Disable, &[])).0, Outcome::Unknown);
        assert!(rig.cable.now < 2000, "a disabled port is not waited for");
    }

    #[test]
    fn a_value_that_was_seen_and_then_undone_is_not_written_again() {
        let set_mtu = |bits| {
            move |cable: &mut Cable| cable.ends[SWITCH].set_neighbor_mtu(Mtu::from_bits(bits))
        };
        let mut rig = Rig::switch()
            .set_does(Fate::Lost, set_mtu(2))
            .at(500, set_mtu(4));
        let slow_disable = change(Action::Disable, &[(Setting::Mtu, 2)]);
        assert_eq!(rig.run(slow_disable), (Outcome::Overtaken, 1));
    }

    #[test]
    fn an_enable_is_not_repeated_once_the_link_is_up() {
        let mut rig = Rig::switch().sets_meet(&[Fate::Lost]);
        (rig.options.verbatim, rig.cable.training_ms) = (true, 1000);
        rig.cable.drop_link(SWITCH, PhysicalState::POLLING);
        assert_eq!(rig.run(change(Action::Enable, &[])), (Outcome::Unknown, 1));
    }

    #[test]
    fn a_rejection_that_has_another_cause_gets_no_placeholder() {
        let lacking =
            || Rig::adapter().with(|rig| rig.cable.ends[ADAPTER].set_master_smlid(Lid(0)));
        let refusing = || lacking().sets_meet(&[Fate::Refused(INVALID)]);
        let once = (rejected(INVALID), 1);
        assert_eq!(refusing().run(change(Action::Arm, &[])), once);
        assert_eq!(refusing().with(|rig| rig.target.port = 2).run(mtu()), once);
        // A second Set would bounce the link a second time.
        let retrain = |cable: &mut Cable| cable.ends[ADAPTER].set_port_state(PortState::INITIALIZE);
        let mut rig = lacking().set_does(Fate::Refused(INVALID), retrain);
        assert_eq!(rig.run(change(Action::Reset, &[(Setting::Mtu, 2)])), once);
    }

    #[test]
    fn fdr10_is_neither_written_nor_judged_by_an_old_copy_of_its_attribute() {
        let fdr10 = || change(None, &[(Setting::Fdr10, 1)]);
        let silent_from = |time| {
            Rig::switch().script(move |_, sent| {
                let is_get = sent.attribute == MlnxExtendedPortInfo::ID && sent.set.is_none();
                if is_get && sent.at >= time {
                    Fate::Lost
                } else {
                    Fate::Served
                }
            })
        };
        assert_eq!(silent_from(2).run(fdr10()), (Outcome::Unknown, 1));
        let mut rig = silent_from(2).gets_meet(SWITCH, Fate::Delayed(900), 1..2);
        assert_eq!(
            rig.run(fdr10()),
            (Outcome::Unread(ReadError::PortSilent), 0)
        );
    }
}
