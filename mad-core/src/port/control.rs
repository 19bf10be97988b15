//! The sequence of a change: read, plan, guard, write, read back, wait, roll back.

use super::case::{Case, Reach, Verdict};
use super::change::{Action, Change};
use super::end::{End, part};
use super::guard::{self, Refusal};
use super::outcome::{Options, Outcome};
use super::plan::Plan;
use super::scope::{Scope, Target};
use super::setting::Setting;
use super::survey::Survey;
use super::wait::Wait;
use super::watch::{Round, Wants, Watch};
use super::write::{Part, SET, Write};
use crate::exchange::{Answer, Instant, Machine, Request};
use crate::route::Route;
use crate::smp::{MlnxExtendedPortInfo, PortInfo};
use crate::types::{Key, Lid};

/// How long a link that carries the route has to return from a retrain, if nobody asked to wait.
const RETURN_MS: u32 = 60_000;

#[derive(Clone, Debug)]
enum Phase {
    Surveying,
    /// Getting a fresh reading to plan from, if the survey's is too old.
    Planning,
    Writing(Write),
    Waiting(Wait),
    /// The wait ran out. Getting a fresh reading, to be sure that the link is still down.
    Reconsidering,
    Ended(Outcome),
}

/// Writing and waiting for a second time, to bring back a link that the change keeps down.
#[derive(Clone, Debug)]
struct Rollback {
    plan: Plan,
    is_whole: bool,
}

/// What has been sent, and what the port said to it.
#[derive(Clone, Debug)]
struct Sent {
    any: bool,
    placeholders: (bool, bool),
    reply: Option<PortInfo>,
    vendor_reply: Option<MlnxExtendedPortInfo>,
}

/// The machine that changes one port, and judges the result by reading it back.
///
/// It writes only what it has just read with the asked fields altered, and sends a Set again only
/// when the same node refused the first or shows that it did not take. A retrain that may have
/// taken is never sent again. No node has more than four of its requests at a time.
#[derive(Clone, Debug)]
#[repr(C)] // Small fields first, for shorter instructions.
pub struct Control {
    phase: Phase,
    options: Options,
    /// See [`Case::deadline`].
    deadline: Instant,
    /// Whether the port is being read by the LID and key that the change gives it.
    is_at_new_address: bool,
    watch: Watch,
    plan: Plan,
    sent: Sent,
    /// Where the port last answered, or has said that it now is.
    route: Route,
    survey: Survey,
    change: Change,
    rollback: Option<Rollback>,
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
            phase: Phase::Surveying,
            options,
            deadline: Instant(0),
            is_at_new_address: false,
            watch: Watch::new(&survey),
            plan: Plan::NOTHING,
            sent: Sent {
                any: false,
                placeholders: (false, false),
                reply: None,
                vendor_reply: None,
            },
            route: survey.target.route,
            survey,
            change,
            rollback: None,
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
        self.watch.latest()
    }

    /// The port's good reply to the last Set of PortInfo. It may show the state before the Set.
    pub fn reply(&self) -> Option<&PortInfo> {
        self.sent.reply.as_ref()
    }

    /// The port's good reply to the last Set of the vendor attribute.
    pub fn vendor_reply(&self) -> Option<&MlnxExtendedPortInfo> {
        self.sent.vendor_reply.as_ref()
    }

    /// Whether any Set has been sent.
    pub fn has_written(&self) -> bool {
        self.sent.any
    }

    /// Whether [`PLACEHOLDER_LID`](super::PLACEHOLDER_LID) was sent.
    pub fn used_placeholder(&self) -> bool {
        self.sent.placeholders != (false, false)
    }

    /// Whether the placeholder was sent as the LID, and as the SM's LID.
    pub fn placeholder_fields(&self) -> (bool, bool) {
        self.sent.placeholders
    }

    /// Where the port is now addressed. After a change of the LID that it was addressed by, that
    /// is the new LID.
    pub fn route(&self) -> &Route {
        &self.route
    }

    /// Whether the plan and the guards would let a further `change` be made to the port as it was
    /// last read. They know only what the survey's [`Scope`] covered.
    pub fn allows_next(&self, change: &Change) -> Result<(), Refusal> {
        let key = match self.is_at_new_address {
            true => self.new_key().or(self.survey.target.key),
            false => self.survey.target.key,
        };
        match self.latest() {
            Some(end) => guard::allows(&self.survey, end, key, change),
            // A port that could not be read back may hold what was written.
            None => guard::allows(&self.survey, &self.plan.preview(self.before()), key, change),
        }
    }

    /// Whether the change has been read back, and only the link is awaited.
    pub fn is_waiting(&self) -> bool {
        matches!(self.phase, Phase::Waiting(_) | Phase::Reconsidering)
    }
}

/// Where and how the port can be read, once the change has taken.
impl Control {
    fn before(&self) -> &End {
        &self.survey.near.end
    }

    /// The LID that takes the place of the one by which the port is addressed.
    fn new_lid(&self) -> Option<Lid> {
        let (end, values) = (self.before(), &self.plan.values);
        let Route::Lid(old) = end.route else {
            return None;
        };
        let new = match values.get(Setting::Lid) {
            Some(lid) => Lid(lid as u16),
            // Whatever the LMC becomes, the port keeps its base LID.
            None => values.get(Setting::Lmc).map(|_| end.info.lid())?,
        };
        (new != old && !end.is_external() && !end.is_other_port()).then_some(new)
    }

    /// A new key, unless it is 0: a port with no key answers to any, the old one included.
    fn new_key(&self) -> Option<Key> {
        let key = self.plan.values.get(Setting::MKey);
        key.filter(|&key| key != 0).map(Key)
    }

    /// How the Set that is under way affects the route. Only the change's own PortInfo can: a
    /// rollback begins with the link down and the port within reach.
    fn reach(&self) -> Reach {
        let applies = self.rollback.is_none()
            && matches!(&self.phase, Phase::Writing(write) if write.part == Part::Port);
        let retrains = self.plan.retrains();
        let drops_link = retrains || self.plan.action == Some(Action::Disable);
        let moves_lid = self.new_lid().is_some();
        Reach {
            is_cut: applies && (moves_lid || (drops_link && self.survey.route_needs_port())),
            moves: applies && (moves_lid || self.new_key().is_some()),
            has_witness: applies && retrains && self.survey.witness().is_some(),
        }
    }

    /// Reads from now on by the LID and key that the change gives the port, or by the old ones.
    fn read_at(&mut self, new_address: bool) {
        let (lid, key) = match new_address {
            true => (self.new_lid(), self.new_key()),
            false => (None, None),
        };
        self.is_at_new_address = new_address;
        self.watch.key = key.unwrap_or(self.survey.target.header_key());
        self.watch
            .reader
            .redirect(lid.map_or(self.survey.target.route, Route::Lid));
    }
}

/// From one phase to the next.
impl Control {
    /// Whether nothing can go on without a fresh reading, and if so of which attribute.
    fn awaited_reading(&self) -> Option<Part> {
        match &self.phase {
            _ if !self.watch.is_idle() || self.watch.next_round.is_some() => None,
            Phase::Planning | Phase::Reconsidering => Some(Part::Port),
            Phase::Writing(write) if write.is_due => Some(write.part),
            _ => None,
        }
    }

    fn refresh(&mut self, now: Instant, part: Part) {
        if let Err(error) = self.watch.refresh(now, part == Part::Vendor) {
            self.end(match &self.phase {
                _ if !self.sent.any => Outcome::Unread(error),
                Phase::Writing(write) => write.unsendable(),
                _ => Outcome::WaitExpired,
            });
        }
    }

    #[inline(never)] // The guards need much stack, and so does a request, but never both at once.
    fn make_plan(&mut self, now: Instant) {
        self.survey.near = self.watch.reader;
        let (survey, options) = (&self.survey, self.options);
        let peer = survey.far().ok();
        let mut guarded = self
            .plan
            .make(&survey.near.end, peer, &self.change, options.verbatim);
        if guarded.is_ok() && !options.force {
            guarded = guard::check(survey, &self.change, &self.plan);
        }
        match guarded {
            Err(refusal) => self.end(Outcome::Refused(refusal)),
            Ok(()) if options.dry_run => self.end(Outcome::Planned),
            Ok(()) => self.begin_writes(now),
        }
    }

    fn current_plan(&self) -> &Plan {
        current_plan(&self.plan, &self.rollback)
    }

    fn begin_writes(&mut self, now: Instant) {
        self.restart_clock(now);
        match self.current_plan().values.get(Setting::Fdr10) {
            Some(_) => self.begin_write(Part::Vendor, now),
            None => self.begin_port_write(now),
        }
    }

    fn restart_clock(&mut self, now: Instant) {
        self.deadline = now.after(match self.options.until {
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
            self.begin_write(Part::Port, now);
        } else {
            self.begin_wait(now);
        }
    }

    fn begin_write(&mut self, part: Part, now: Instant) {
        self.phase = Phase::Writing(Write::new(part, &self.watch.reader.end, now));
    }

    /// The Set that is due, from a reading that is fresh.
    #[inline(never)] // As for `make_plan`.
    fn send(&mut self, now: Instant) -> Option<Request> {
        if self
            .plan
            .is_overtaken(self.before(), &self.watch.reader.end)
        {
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
        Some(write.send(plan, end, key, now))
    }

    fn on_set_answer(&mut self, now: Instant, answer: Answer<'_>) {
        let moves = self.reach().moves;
        let Phase::Writing(write) = &mut self.phase else {
            return;
        };
        let plan = current_plan(&self.plan, &self.rollback);
        write.on_answer(answer, plan, &self.survey.near.end);
        match (answer, write.part) {
            (Answer::Reply(reply), Part::Port) => self.sent.reply = Some(reply.attribute()),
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

    fn on_round(&mut self, now: Instant) {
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
        }
        self.judge(now, true);
        let is_unheard = is_stranger || self.watch.round == Some(Round::Silent);
        if is_unheard && self.reach().moves {
            self.read_at(!self.is_at_new_address);
        }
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
                (write.judge(&case), write.part == Part::Vendor)
            }
            Phase::Waiting(wait) => (wait.judge(&case), false),
            _ => return,
        };
        self.watch.next_round = None;
        match verdict {
            Verdict::ReadAfter(pause) => self.watch.next_round = Some(now.after(pause)),
            Verdict::AwaitSet => {}
            Verdict::Met if is_vendor => self.begin_port_write(now),
            Verdict::Met => self.begin_wait(now),
            Verdict::RollBack => self.phase = Phase::Reconsidering,
            Verdict::End(outcome) => self.end(outcome),
        }
    }

    fn begin_wait(&mut self, now: Instant) {
        if self.options.until.is_none() {
            return self.end(Outcome::Done);
        }
        self.watch.end_refreshes();
        self.phase = Phase::Waiting(Wait::new(&self.watch.reader.end));
        self.judge(now, false);
    }

    /// Judges the wait once more, by a fresh reading, and rolls back if that agrees.
    fn reconsider(&mut self, now: Instant) {
        self.phase = Phase::Waiting(Wait::new(self.before()));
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

    fn end(&mut self, outcome: Outcome) {
        self.watch.next_round = None;
        self.phase = Phase::Ended(match (&self.rollback, outcome) {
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

impl Machine for Control {
    fn next_request(&mut self, now: Instant) -> Option<Request> {
        if matches!(self.phase, Phase::Surveying) {
            if !self.survey.is_done() {
                return self.survey.next_request(now);
            }
            self.watch.continue_from(&self.survey);
            self.phase = match self.survey.near() {
                Ok(_) => Phase::Planning,
                Err(error) => Phase::Ended(Outcome::Unread(error)),
            };
        }
        // A reading's age is checked here, because a request leaves when it is given out.
        while let Some(part) = self.awaited_reading() {
            match self.phase {
                _ if !self.watch.is_fresh(now, part == Part::Vendor) => self.refresh(now, part),
                Phase::Planning => self.make_plan(now),
                Phase::Reconsidering => self.reconsider(now),
                _ => return self.send(now),
            }
        }
        let reach = self.reach();
        let is_set_out = matches!(&self.phase, Phase::Writing(write) if !write.is_due);
        let wants = Wants {
            vendor: self.plan.values.get(Setting::Fdr10).is_some(),
            haste: is_set_out && reach.is_cut,
            witness: is_set_out && reach.has_witness,
        };
        self.watch.next_request(now, &self.survey, wants)
    }

    fn on_answer(&mut self, now: Instant, tag: u32, answer: Answer<'_>) {
        match self.phase {
            Phase::Surveying => self.survey.on_answer(now, tag, answer),
            Phase::Ended(_) => {}
            _ if tag == SET => self.on_set_answer(now, answer),
            _ if self.watch.on_answer(now, tag, answer) => self.on_round(now),
            _ => {}
        }
    }

    fn wake_at(&self) -> Option<Instant> {
        self.watch.next_round
    }

    fn is_done(&self) -> bool {
        self.outcome().is_some()
    }
}
