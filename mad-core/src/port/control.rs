//! The sequence of a change: read, plan, guard, write, read back, wait, roll back.

use super::case::{Case, Round, Verdict};
use super::change::{Action, Change};
use super::end::{End, Reader, part};
use super::guard::{self, Refusal};
use super::outcome::{Options, Outcome};
use super::plan::Plan;
use super::setting::Setting;
use super::survey::{Scope, Survey, Target};
use super::wait::Wait;
use super::write::{Sending, Write};
use crate::exchange::{Answer, Instant, Machine, Request};
use crate::route::Route;
use crate::smp::{MlnxExtendedPortInfo, PortInfo};
use crate::types::Key;

const READ: u32 = 0x1000;
const SET: u32 = 0x2000;

/// A reading older than this is not fit to be written back.
const FRESH_MS: u64 = 500;
const READ_INTERVAL_MS: u32 = 100;
/// How long a link that carries the route has to return from a retrain, if nobody asked to wait.
const RETURN_MS: u32 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Surveying,
    Refreshing,
    Writing,
    Waiting,
    Ended(Outcome),
}

/// The machine that changes one port, and judges the result by reading it back.
///
/// It writes only what it has just read with the asked fields altered, and sends a Set again only
/// when the same node shows that the first did not take. A retrain is never sent again.
#[derive(Clone, Debug)]
#[repr(C)] // Small fields first, for shorter instructions.
pub struct Control {
    phase: Phase,
    round: Option<Round>,
    has_written: bool,
    used_placeholder: bool,
    options: Options,
    /// The key for reading, which differs from the target's while the key is being changed.
    read_key: Key,
    round_began: Instant,
    next_round: Option<Instant>,
    deadline: Instant,
    wait: Wait,
    write: Write,
    plan: Plan,
    latest: Reader,
    survey: Survey,
    change: Change,
    rollback: Option<Plan>,
    vendor_reply: Option<MlnxExtendedPortInfo>,
}

impl Control {
    /// A change that has sent nothing yet.
    #[cfg_attr(target_os = "none", inline(always))] // Built in place, not on a small stack.
    pub fn new(target: Target, change: Change, options: Options) -> Self {
        Self::after(
            Survey::new(target, Scope::for_change(&change)),
            change,
            options,
        )
    }

    /// A change that begins from a survey, finished or not. See [`Scope::for_change`].
    #[cfg_attr(target_os = "none", inline(always))] // Built in place, not on a small stack.
    pub const fn after(survey: Survey, change: Change, options: Options) -> Self {
        Self {
            latest: Reader::new(survey.target.route, survey.target.port),
            survey,
            change,
            options,
            phase: Phase::Surveying,
            plan: Plan::NOTHING,
            rollback: None,
            wait: Wait::NEW,
            write: Write::new(false),
            vendor_reply: None,
            read_key: Key(0),
            round: None,
            round_began: Instant(0),
            next_round: None,
            deadline: Instant(0),
            has_written: false,
            used_placeholder: false,
        }
    }

    /// How it ended, once it has.
    pub fn outcome(&self) -> Option<Outcome> {
        match self.phase {
            Phase::Ended(outcome) => Some(outcome),
            _ => None,
        }
    }

    /// The port and its peer before the change.
    pub fn survey(&self) -> &Survey {
        &self.survey
    }

    /// What is to be written. It is empty until the port has been read.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The last reading of the port, unless that got no answer or a Set has been sent since.
    ///
    /// After [`Outcome::OtherNode`], its node is that other one.
    pub fn latest(&self) -> Option<&End> {
        (self.round == Some(Round::Read)).then_some(&self.latest.end)
    }

    /// The port's good reply to the last Set of PortInfo. It may show the state before the Set.
    pub fn reply(&self) -> Option<&PortInfo> {
        self.write.reply.as_ref()
    }

    /// The port's good reply to the last Set of the vendor attribute.
    pub fn vendor_reply(&self) -> Option<&MlnxExtendedPortInfo> {
        self.vendor_reply.as_ref()
    }

    /// Whether any Set has been sent.
    pub fn has_written(&self) -> bool {
        self.has_written
    }

    /// Whether [`PLACEHOLDER_LID`](super::PLACEHOLDER_LID) was sent.
    pub fn used_placeholder(&self) -> bool {
        self.used_placeholder
    }

    /// Whether the placeholder was sent as the LID, and as the SM's LID.
    pub fn placeholder_fields(&self) -> (bool, bool) {
        let info = &self.survey.near.end.info;
        let is_filled = |lid: crate::types::Lid| self.used_placeholder && !lid.is_unicast();
        (is_filled(info.lid()), is_filled(info.master_smlid()))
    }

    /// Where the port is now addressed. After a change of the LID that it was addressed by, that
    /// is the new LID.
    pub fn route(&self) -> &Route {
        &self.latest.end.route
    }

    /// Whether the plan and the guards would let a further `change` be made to the port as it was
    /// last read. They know only what the survey's [`Scope`] covered.
    pub fn allows_next(&self, change: &Change) -> Result<(), Refusal> {
        let end = self.latest().unwrap_or(&self.survey.near.end);
        guard::allows(&self.survey, end, self.survey.target.key, change)
    }

    /// Whether the change has been read back, and only the link is awaited.
    pub fn is_waiting(&self) -> bool {
        self.phase == Phase::Waiting
    }

    fn current_plan(&self) -> &Plan {
        self.rollback.as_ref().unwrap_or(&self.plan)
    }

    fn cuts_route(&self) -> bool {
        let plan = self.current_plan();
        let end = &self.survey.near.end;
        let drops_link = plan.retrains() || plan.action == Some(Action::Disable);
        let moves_lid = matches!(end.route, Route::Lid(_))
            && !end.is_external()
            && plan.values.get(Setting::Lid).is_some();
        !self.write.is_vendor && (moves_lid || (drops_link && self.survey.route_needs_port()))
    }

    /// A new key, unless it is 0: a port with no key answers to any, the old one included.
    fn new_key(&self) -> Option<Key> {
        self.plan
            .values
            .get(Setting::MKey)
            .filter(|&key| key != 0 && !self.write.is_vendor)
            .map(Key)
    }

    /// Whether the change turns XDR on, which no known code takes back.
    fn leaves_xdr_on(&self) -> bool {
        let new = self.plan.values.get(Setting::ExtSpeed2).unwrap_or(0);
        new != 0 && Setting::ExtSpeed2.read(&self.survey.near.end) == 0
    }

    fn end(&mut self, outcome: Outcome) {
        self.next_round = None;
        self.phase = Phase::Ended(match outcome {
            _ if self.rollback.is_none() => outcome,
            Outcome::Done | Outcome::WaitExpired if self.leaves_xdr_on() => Outcome::RollbackFailed,
            Outcome::Done => Outcome::RolledBack { link_up: true },
            Outcome::WaitExpired => Outcome::RolledBack {
                link_up: self.round == Some(Round::Read) && self.latest.end.is_up(),
            },
            Outcome::OtherNode => outcome,
            _ => Outcome::RollbackFailed,
        });
    }

    fn after_survey(&mut self, now: Instant) {
        self.latest = self.survey.near;
        self.read_key = self.survey.target.header_key();
        match self.survey.near() {
            Err(error) => self.end(Outcome::Unread(error)),
            Ok(_) if now.since(self.survey.read_at) > FRESH_MS => {
                self.phase = Phase::Refreshing;
                self.next_round = Some(now);
            }
            Ok(_) => self.begin(now),
        }
    }

    fn begin(&mut self, now: Instant) {
        let planned = self
            .plan
            .make(&self.survey.near.end, &self.change, self.options.verbatim);
        let guarded = planned.and_then(|()| match self.options.force {
            true => Ok(()),
            false => guard::check(&self.survey, &self.change, &self.plan),
        });
        match guarded {
            Err(refusal) => self.end(Outcome::Refused(refusal)),
            Ok(()) if self.options.dry_run => self.end(Outcome::Planned),
            Ok(()) => self.begin_writes(now),
        }
    }

    fn begin_writes(&mut self, now: Instant) {
        self.deadline = now.after(if self.options.until.is_some() {
            self.options.wait_ms
        } else {
            RETURN_MS
        });
        match self.current_plan().values.get(Setting::Fdr10) {
            Some(_) => self.begin_write(true),
            None => self.begin_port_write(now),
        }
    }

    fn begin_port_write(&mut self, now: Instant) {
        let plan = self.current_plan();
        let has_values = plan
            .values
            .iter()
            .any(|(setting, _)| setting != Setting::Fdr10 || self.options.verbatim);
        if has_values || plan.action.is_some() {
            self.begin_write(false);
        } else {
            self.begin_wait(now);
        }
    }

    fn begin_write(&mut self, is_vendor: bool) {
        self.phase = Phase::Writing;
        self.write = Write::new(is_vendor);
        self.round = None;
        self.next_round = None;
    }

    fn begin_wait(&mut self, now: Instant) {
        if self.options.until.is_none() {
            return self.end(Outcome::Done);
        }
        self.phase = Phase::Waiting;
        self.round = Some(Round::Read);
        self.judge(now, false);
    }

    fn begin_rollback(&mut self, now: Instant) {
        let mut values = self.plan.undo(&self.survey.near.end).values;
        for &setting in Setting::ALL.iter().filter(|setting| !setting.is_rate()) {
            values.put(setting, None);
        }
        if values.is_empty() {
            return self.end(Outcome::RollbackFailed);
        }
        // The link is down, so unlike a reset this Set to Polling can safely be sent again.
        self.rollback = Some(Plan {
            action: Some(Action::Enable),
            values,
        });
        self.begin_writes(now);
    }

    fn on_round(&mut self, now: Instant) {
        let (latest, before) = (&self.latest, &self.survey.near.end);
        if latest.has(part::NODE) && latest.end.node.node_guid() != before.node.node_guid() {
            self.round = Some(Round::Read);
            return self.end(Outcome::OtherNode);
        }
        let lacks_vendor =
            self.phase == Phase::Writing && self.write.is_vendor && !latest.has(part::VENDOR);
        let round = match latest.result() {
            Ok(_) if !lacks_vendor => Round::Read,
            Err(error) if self.phase == Phase::Refreshing => {
                return self.end(Outcome::Unread(error));
            }
            _ if latest.has(part::NODE) || latest.has(part::PORT) => Round::Partial,
            _ => Round::Silent,
        };
        self.round = Some(round);
        // Where nothing answers, the vendor attribute's silence is no reason to stop asking for it.
        self.latest.end.vendor_missing &= round == Round::Read || self.latest.end.vendor.is_none();
        match self.phase {
            Phase::Refreshing => {
                self.survey.near = self.latest;
                self.begin(now);
            }
            _ => self.judge(now, true),
        }
    }

    /// Decides what follows a round of reading, or the Set's own answer.
    fn judge(&mut self, now: Instant, round_is_new: bool) {
        let old_key = self.survey.target.header_key();
        let is_waiting = self.phase == Phase::Waiting;
        let case = Case {
            plan: self.rollback.as_ref().unwrap_or(&self.plan),
            before: &self.survey.near.end,
            latest: &self.latest.end,
            cuts_route: self.cuts_route(),
            is_rollback: self.rollback.is_some(),
            until: self.options.until,
            deadline: self.deadline,
            round_began: self.round_began,
            now,
        };
        let verdict = match self.round {
            Some(round) if is_waiting => self.wait.judge(&case, round),
            // The port may have kept its old key, and then ignores the new one.
            Some(Round::Silent) if self.read_key != old_key => {
                self.read_key = old_key;
                Verdict::KeepReading
            }
            Some(round) => {
                if round_is_new {
                    self.write.observe(&case, round);
                }
                self.write.judge(&case, round)
            }
            None => Verdict::KeepReading,
        };
        match verdict {
            Verdict::KeepReading => {
                let pause = if self.round.is_some() {
                    READ_INTERVAL_MS
                } else {
                    0
                };
                self.next_round =
                    (is_waiting || self.write.wants_reading()).then(|| now.after(pause));
            }
            Verdict::Met if self.write.is_vendor => self.begin_port_write(now),
            Verdict::Met => self.begin_wait(now),
            Verdict::RollBack => self.begin_rollback(now),
            Verdict::End(outcome) => self.end(outcome),
        }
    }

    fn set_request(&mut self, now: Instant) -> Request {
        // After a change of key, only a rollback is left to write, and that needs the new one.
        let key = if self.rollback.is_some() {
            self.read_key
        } else {
            self.survey.target.header_key()
        };
        let request = self
            .write
            .request(SET, self.current_plan(), &self.latest.end, key);
        self.has_written = true;
        self.used_placeholder |= self.write.uses_placeholder;
        self.write.on_sent(now);
        self.round = None;
        // Reading right behind the Set saves a round trip, and catches a quick retrain. With a new
        // key it could overtake the Set and count as a violation.
        self.next_round = self.new_key().is_none().then_some(now);
        self.read_key = self.new_key().unwrap_or(key);
        request
    }

    fn read_request(&mut self, now: Instant) -> Option<Request> {
        if self.next_round.take_if(|at| *at <= now).is_some() {
            let end = &self.latest.end;
            let vendor = if end.vendor.is_some() && (!end.vendor_missing || self.write.is_vendor) {
                part::VENDOR
            } else {
                0
            };
            self.latest.reread(part::NODE | part::PORT | vendor);
            self.round_began = now;
        }
        let mut request = self.latest.next_request(READ, self.read_key)?;
        if self.phase == Phase::Writing && self.cuts_route() {
            // Silence is the evidence here, and must be noticed before the link is back.
            let round_trip = self.survey.round_trip_ms().min(u16::MAX.into()) as u32;
            request.limit_timeout(round_trip.wrapping_mul(4).wrapping_add(READ_INTERVAL_MS));
        }
        Some(request)
    }
}

impl Machine for Control {
    fn next_request(&mut self, now: Instant) -> Option<Request> {
        if self.phase == Phase::Surveying {
            if !self.survey.is_done() {
                return self.survey.next_request(now);
            }
            self.after_survey(now);
        }
        match self.phase {
            Phase::Ended(_) => None,
            Phase::Writing if self.write.sending == Sending::Due => Some(self.set_request(now)),
            _ => self.read_request(now),
        }
    }

    fn on_answer(&mut self, now: Instant, tag: u32, answer: Answer<'_>) {
        match self.phase {
            Phase::Surveying => self.survey.on_answer(now, tag, answer),
            Phase::Ended(_) => {}
            _ if tag == SET => {
                if let (true, Answer::Reply(reply)) = (self.write.is_vendor, answer) {
                    self.vendor_reply = Some(reply.attribute());
                }
                self.write.on_answer(answer);
                if self.latest.is_idle() {
                    self.judge(now, false);
                }
            }
            _ => {
                self.latest.on_answer(tag, answer);
                if self.latest.is_idle() {
                    self.on_round(now);
                }
            }
        }
    }

    fn wake_at(&self) -> Option<Instant> {
        self.next_round
    }

    fn is_done(&self) -> bool {
        self.outcome().is_some()
    }
}
