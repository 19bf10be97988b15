//! The sequence of a change: read, plan, guard, write, read back, wait, roll back.

mod address;
mod steps;
mod undo;

pub use undo::Undo;

use super::change::{Action, Change};
use super::end::End;
use super::guard::{Refusal, Situation};
use super::outcome::{Options, Outcome};
use super::plan::{PLACEHOLDER_LID, Plan};
use super::scope::{Scope, Target};
use super::setting::Setting;
use super::survey::Survey;
use super::wait::Wait;
use super::watch::{Wants, Watch};
use super::write::{SET, SetPart, Write};
use crate::exchange::{Answer, Instant, Machine, Request};
use crate::route::Route;
use crate::smp::{MlnxExtendedPortInfo, PortInfo};
use crate::types::{Lid, PhysicalState};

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
pub struct Control {
    phase: Phase,
    pub(super) options: Options,
    /// When the wait for the link ends or, with no such wait, that for a silent port to return.
    deadline: Instant,
    /// Whether the port is being read by the LID and key that the change gives it.
    is_at_new_address: bool,
    /// Whether any reading has shown the port in a state other than Disabled.
    was_enabled: bool,
    /// Whether it has passed the guards together with other ports, which may have been written to.
    pub(super) is_committed: bool,
    /// Whether another port's change may take the route away meanwhile.
    pub(super) shares_route: bool,
    placeholder: Option<Lid>,
    watch: Watch,
    plan: Plan,
    sent: Sent,
    /// Where the port last answered, or has said that it now is.
    route: Route,
    pub(super) survey: Survey,
    pub(super) change: Change,
    rollback: Option<Rollback>,
}

impl Control {
    /// A change that has sent nothing yet.
    #[cfg_attr(target_os = "none", inline(always))] // Built in place, not on a small stack.
    pub fn new(target: Target, change: Change, options: Options) -> Self {
        let mut scope = Scope::for_change(&change);
        // Only its peer shows that a switch's port is another plane of the local cable.
        scope.peer |= target.by_plane && scope.route;
        Self::after(Survey::new(target, scope), change, options)
    }

    /// A change that begins from a survey, finished or not. See [`Scope::for_change`].
    #[cfg_attr(target_os = "none", inline(always))] // Built in place, not on a small stack.
    pub const fn after(survey: Survey, change: Change, options: Options) -> Self {
        Self {
            phase: Phase::Surveying,
            options,
            deadline: Instant(0),
            is_at_new_address: false,
            was_enabled: false,
            is_committed: false,
            shares_route: false,
            placeholder: Some(PLACEHOLDER_LID),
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

    /// The LID to give a port that refuses a Set without one. At first it is [`PLACEHOLDER_LID`].
    pub fn placeholder(&self) -> Option<Lid> {
        self.placeholder
    }

    /// Chooses that LID. With `None`, a change that comes to need one
    /// [stands still](Self::awaits_placeholder), so that a free one is looked for only then.
    pub fn set_placeholder(&mut self, lid: Option<Lid>) {
        self.placeholder = lid;
    }

    /// Whether it cannot go on until it is given a placeholder.
    pub fn awaits_placeholder(&self) -> bool {
        let end = &self.watch.reader.end;
        self.placeholder.is_none()
            && matches!(&self.phase, Phase::Writing(write)
                if write.is_due && write.placeholders(self.current_plan(), end).0)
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
        let end = &self.presumed();
        let situation = Situation {
            end,
            key,
            ..self.survey.situation()
        };
        situation.allows(change)
    }

    /// The port as it was last read or, if it could not be read back, as the Set would leave it.
    pub fn presumed(&self) -> End {
        if let Some(end) = self.latest()
            && self.outcome() != Some(Outcome::OtherNode)
        {
            return *end;
        }
        let mut end = self.plan.preview(self.before());
        if self.plan.action == Some(Action::Disable) {
            end.info.set_port_physical_state(PhysicalState::DISABLED);
        }
        end
    }

    /// Whether the change has been read back, and only the link is awaited.
    pub fn is_waiting(&self) -> bool {
        matches!(self.phase, Phase::Waiting(_) | Phase::Reconsidering)
    }

    fn before(&self) -> &End {
        &self.survey.near.end
    }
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
                _ if !self.watch.is_fresh(now, part == SetPart::Vendor) => self.refresh(now, part),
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
