//! One Set, and the evidence of what it did.

use super::case::{Case, Round, Verdict};
use super::change::Action;
use super::end::End;
use super::guard::check_values;
use super::outcome::Outcome;
use super::plan::{PLACEHOLDER_LID, Plan, is_stopped};
use super::setting::Setting;
use crate::exchange::{Answer, Instant, Request};
use crate::smp::{MlnxExtendedPortInfo, PortInfo, SmpAttribute};
use crate::types::{Key, Lid, PhysicalState, PortState, Status};

/// Adapters go on showing the old state for a while after a Set.
const SETTLE_MS: u64 = 2_000;

/// A whole retrain could hide between two readings that are further apart than this.
const BLIND_MS: u64 = 250;

const MAX_SENDS: u8 = 3;

const INVALID_FIELD: Status = Status::from_bits(0x1c);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sending {
    Due,
    InFlight,
    Accepted,
    Rejected(Status),
    Lost,
}

#[derive(Clone, Debug)]
#[repr(C)] // Small fields first, for shorter instructions.
pub(super) struct Write {
    sent_at: Instant,
    pub(super) sending: Sending,
    /// Whether this is the Set of the vendor attribute, which goes first so that a retrain sees it.
    pub(super) is_vendor: bool,
    pub(super) uses_placeholder: bool,
    sends: u8,
    silent_rounds: u8,
    retrained: bool,
    met: bool,
    pub(super) reply: Option<PortInfo>,
    /// When the port was last read, or else when the Set was sent.
    seen_at: Instant,
    was_blind: bool,
}

impl Write {
    pub(super) const fn new(is_vendor: bool) -> Self {
        Self {
            is_vendor,
            sending: Sending::Due,
            uses_placeholder: false,
            reply: None,
            sends: 0,
            sent_at: Instant(0),
            seen_at: Instant(0),
            was_blind: false,
            silent_rounds: 0,
            retrained: false,
            met: false,
        }
    }

    /// Reading adds nothing once the port is as asked, or before the Set has been sent again.
    pub(super) fn wants_reading(&self) -> bool {
        !self.met && self.sending != Sending::Due
    }

    pub(super) fn on_sent(&mut self, now: Instant) {
        self.sending = Sending::InFlight;
        self.sends = self.sends.saturating_add(1);
        self.sent_at = now;
        self.seen_at = now;
    }

    pub(super) fn on_answer(&mut self, answer: Answer<'_>) {
        self.sending = match answer {
            Answer::Reply(reply) => {
                self.reply = (!self.is_vendor).then(|| reply.attribute());
                Sending::Accepted
            }
            Answer::Refused(status) => Sending::Rejected(status),
            Answer::Silence => Sending::Lost,
        };
    }

    /// The Set, made from the last reading of the port.
    pub(super) fn request(&self, tag: u32, plan: &Plan, end: &End, key: Key) -> Request {
        const SUPPORTS_EXTENDED_SPEEDS: u32 = 1 << 31;
        let mut modifier = u32::from(end.port);
        let (attribute, data) = match plan.vendor_info(end).filter(|_| self.is_vendor) {
            Some(vendor) => (MlnxExtendedPortInfo::ID, *vendor.as_bytes()),
            None => {
                let mut info = plan.port_info(end, key);
                if self.uses_placeholder && !info.lid().is_unicast() {
                    info.set_lid(PLACEHOLDER_LID);
                }
                if self.uses_placeholder && !info.master_smlid().is_unicast() {
                    info.set_master_smlid(PLACEHOLDER_LID);
                }
                if end.capabilities().extended_speeds() {
                    modifier |= SUPPORTS_EXTENDED_SPEEDS;
                }
                (PortInfo::ID, *info.as_bytes())
            }
        };
        let mut request = Request::get(tag, &end.route, attribute, modifier, key);
        request.make_set(&data);
        request
    }

    /// Takes the evidence of a round that has just ended.
    pub(super) fn observe(&mut self, case: &Case<'_>, round: Round) {
        let now = case.now;
        match round {
            Round::Silent => self.silent_rounds = self.silent_rounds.saturating_add(1),
            Round::Partial => {}
            Round::Read => {
                self.was_blind |= now.since(self.seen_at) > BLIND_MS;
                self.seen_at = now;
                let came_back = case.cuts_route && self.silent_rounds != 0;
                self.retrained |= came_back || shows_retrain(case.before, &case.latest.info);
                self.met = self.values_met(case) && (self.is_vendor || self.state_met(case));
            }
        }
    }

    /// Judges by the last round, once the Set has its answer.
    pub(super) fn judge(&mut self, case: &Case<'_>, round: Round) -> Verdict {
        let settled = case.round_began.since(self.sent_at) >= SETTLE_MS;
        match round {
            _ if self.sending == Sending::InFlight => Verdict::KeepReading,
            _ if self.met => Verdict::Met,
            Round::Silent if case.cuts_route => self.judge_cut(case),
            _ if !settled => Verdict::KeepReading,
            Round::Read => self.judge_unmet(case),
            _ if case.cuts_route && case.has_time() => Verdict::KeepReading,
            _ => Verdict::End(Outcome::Unknown),
        }
    }

    /// The port fell silent, as this change should make it.
    fn judge_cut(&self, case: &Case<'_>) -> Verdict {
        let accepted = self.reply_shows_values(case);
        let may_return = case.plan.retrains() && case.has_time();
        match accepted {
            true if case.until.is_none() => Verdict::End(Outcome::Accepted),
            _ if may_return => Verdict::KeepReading,
            true => Verdict::End(Outcome::WaitExpired),
            false => Verdict::End(Outcome::Unknown),
        }
    }

    /// The same node has had its time, and is not as asked.
    fn judge_unmet(&mut self, case: &Case<'_>) -> Verdict {
        let retrains = !self.is_vendor && case.plan.retrains();
        // A finished retrain looks like none, so its absence proves nothing.
        let only_retrain_unseen = retrains && case.before.is_up() && self.values_met(case);
        let resend = !retrains && self.sends < MAX_SENDS;
        let outcome = match self.sending {
            // Some ports reject the LID and retrain all the same.
            Sending::Rejected(INVALID_FIELD) if only_retrain_unseen && self.was_blind => {
                Some(Outcome::Unknown)
            }
            Sending::Rejected(INVALID_FIELD) if self.may_want_lid(case) => {
                self.uses_placeholder = true;
                None
            }
            Sending::Rejected(status) if status.busy() && resend => None,
            Sending::Rejected(status) => Some(Outcome::Rejected(status)),
            Sending::Lost if resend => None,
            _ if only_retrain_unseen => {
                let replied_down = |reply: &PortInfo| {
                    reply.port_state() != PortState::NOP && shows_retrain(case.before, reply)
                };
                if self.reply.as_ref().is_some_and(replied_down) {
                    return Verdict::Met;
                }
                Some(Outcome::Unknown)
            }
            _ if self.reply_shows_values(case)
                && case
                    .plan
                    .first_unmet(case.latest)
                    .is_some_and(Setting::is_rate) =>
            {
                Some(Outcome::Reverted)
            }
            _ => Some(Outcome::NotTaken),
        };
        outcome.map_or_else(
            || {
                self.sending = Sending::Due;
                Verdict::KeepReading
            },
            Verdict::End,
        )
    }

    /// Whether an unassigned LID is a likely reason for a rejection.
    fn may_want_lid(&self, case: &Case<'_>) -> bool {
        let end = case.latest;
        let lacks =
            |setting, lid: Lid| !lid.is_unicast() && case.plan.values.get(setting).is_none();
        // These are rejected for reasons of their own, and a rejected Set can still store the LID.
        let has_other_cause = matches!(case.plan.action, Some(Action::Arm | Action::Activate))
            || (!end.is_switch() && end.node.local_port_num() != end.port)
            || check_values(end, case.plan).is_err();
        let already_tried = self.uses_placeholder || (self.retrained && case.plan.retrains());
        (lacks(Setting::Lid, end.info.lid()) || lacks(Setting::SmLid, end.info.master_smlid()))
            && !(self.is_vendor || has_other_cause || already_tried)
    }

    fn reply_shows_values(&self, case: &Case<'_>) -> bool {
        self.reply
            .as_ref()
            .is_some_and(|reply| case.plan.first_unmet_in(case.latest, reply).is_none())
    }

    fn values_met(&self, case: &Case<'_>) -> bool {
        match self.is_vendor {
            true => case.plan.values.get(Setting::Fdr10) == Some(Setting::Fdr10.read(case.latest)),
            false => case.plan.first_unmet(case.latest).is_none(),
        }
    }

    fn state_met(&self, case: &Case<'_>) -> bool {
        let info = &case.latest.info;
        match case.plan.action {
            None => true,
            Some(Action::Disable) => info.port_physical_state() == PhysicalState::DISABLED,
            Some(Action::Down) if !case.before.is_up() => info.port_state() != PortState::ACTIVE,
            Some(Action::Down) => self.retrained,
            Some(Action::Reset) if case.before.is_up() => {
                self.retrained && !is_stopped(info.port_physical_state())
            }
            Some(Action::Enable | Action::EnableIfDisabled | Action::Reset) => {
                !is_stopped(info.port_physical_state())
            }
            // An armed port turns Active by itself with the first packet from an active peer.
            Some(Action::Arm) if case.before.info.port_state() == PortState::INITIALIZE => {
                matches!(info.port_state(), PortState::ARMED | PortState::ACTIVE)
            }
            Some(Action::Arm) => info.port_state() == PortState::ARMED,
            Some(Action::Activate) => info.port_state() == PortState::ACTIVE,
        }
    }
}

/// Whether `info` could only have come about by the link's going down since `before`.
fn shows_retrain(before: &End, info: &PortInfo) -> bool {
    let active = |info: &PortInfo| (info.link_width_active(), info.link_speed_ext_active());
    info.port_physical_state() != PhysicalState::LINK_UP
        || info.port_state().bits()
            < before
                .info
                .port_state()
                .bits()
                .min(PortState::ACTIVE.bits())
        || active(info) != active(&before.info)
}
