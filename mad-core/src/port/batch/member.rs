//! One port of a batch, or one plane of a port.

use crate::exchange::{Answer, Instant, Machine, Request};
use crate::port::{Change, Control, Options, Outcome, RouteNeed, Scope, Survey, Target, Until};
use crate::types::Lid;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Turn {
    /// It may read, but not write.
    Held,
    Running,
    /// Its caller could not drive it to an end.
    Abandoned,
}

/// A change that takes its turn in a [`Batch`](super::Batch).
///
/// As a [`Machine`], it is done when it has nothing to do until the batch
/// [advances](super::Batch::advance).
#[derive(Clone, Debug)]
pub struct Member {
    /// Whether this is a further plane of the port of the member before it.
    pub is_further_plane: bool,
    /// Whether its route is a [detour](crate::walk::Detours) around the cables of the batch.
    pub is_detoured: bool,
    pub(super) turn: Turn,
    pub(super) is_stranded: bool,
    pub(super) control: Control,
}

impl Member {
    /// A member that has sent nothing yet.
    #[cfg_attr(target_os = "none", inline(always))] // Built in place, not on a small stack.
    pub fn new(target: Target, change: Change) -> Self {
        Self::after(Survey::new(target, Self::scope(&change)), change)
    }

    /// A member that begins from a survey, finished or not. See [`scope`](Self::scope).
    #[cfg_attr(target_os = "none", inline(always))] // Built in place, not on a small stack.
    pub const fn after(survey: Survey, change: Change) -> Self {
        Self {
            is_further_plane: false,
            is_detoured: false,
            turn: Turn::Held,
            is_stranded: false,
            control: Control::after(survey, change, Options::DEFAULT),
        }
    }

    /// What it takes to guard this change as one of several: also both ends of the port's cable,
    /// and of its route.
    pub fn scope(change: &Change) -> Scope {
        let mut scope = Scope::for_change(change);
        scope.glance |= !scope.peer;
        (scope.peer, scope.origin) = (true, true);
        scope
    }

    /// The change: its plan, its readings, its outcome and its undo.
    pub fn control(&self) -> &Control {
        &self.control
    }

    /// Gives it a wait of its own, in place of the batch's: see [`Options::until`].
    pub fn set_wait(&mut self, until: Option<Until>, wait_ms: u32) {
        (self.control.options.until, self.control.options.wait_ms) = (until, wait_ms);
    }

    /// As [`Control::set_placeholder`].
    pub fn set_placeholder(&mut self, lid: Option<Lid>) {
        self.control.set_placeholder(lid);
    }

    /// Takes it out of the batch, since its local port has failed. It then has no outcome.
    pub fn abandon(&mut self) {
        if !self.control.is_done() {
            self.turn = Turn::Abandoned;
        }
    }

    /// Whether the route to it is gone, so that its undo must come by another: a forced change
    /// disables a remote port that the route needs, or such a link has not returned from a retrain.
    pub fn is_stranded(&self) -> bool {
        self.is_stranded
    }

    /// Whether it took down a link that its own route needs, and has not been heard from since.
    pub(super) fn has_not_returned(&self) -> bool {
        let control = &self.control;
        control.plan().drops_link()
            && self.survey().route_need() != RouteNeed::Nothing
            && control.latest().is_none()
            && match control.outcome() {
                Some(Outcome::Unknown | Outcome::WaitExpired) => true,
                // At its old rate it will be back in a moment.
                Some(Outcome::Accepted) => control.plan().values().has_rates(),
                _ => false,
            }
    }

    /// How far it has come, for a [`Quorum`].
    pub fn standing(&self) -> Standing {
        let stage = match self.control.outcome() {
            Some(outcome) if outcome.is_success() => Stage::There,
            None if self.turn != Turn::Abandoned && !self.control.is_waiting() => Stage::Writing,
            _ => Stage::NotThere,
        };
        Standing {
            stage,
            is_further_plane: self.is_further_plane,
        }
    }

    /// Whether it has been read, and is still to be written to.
    pub(super) fn is_pending(&self) -> bool {
        self.turn == Turn::Held && !self.control.is_done()
    }

    pub(super) fn survey(&self) -> &Survey {
        self.control.survey()
    }

    pub(super) fn end_with(&mut self, outcome: Outcome) {
        self.control.end(outcome);
    }
}

impl Machine for Member {
    fn next_request(&mut self, now: Instant) -> Option<Request> {
        match self.turn {
            _ if self.is_done() => None,
            Turn::Held => self.control.survey.next_request(now),
            _ => self.control.next_request(now),
        }
    }

    fn on_answer(&mut self, now: Instant, tag: u32, answer: Answer<'_>) {
        self.control.on_answer(now, tag, answer);
    }

    fn wake_at(&self) -> Option<Instant> {
        self.control.wake_at().filter(|_| !self.is_done())
    }

    fn is_done(&self) -> bool {
        match self.turn {
            Turn::Held => self.survey().is_done(),
            Turn::Running => self.control.is_done(),
            Turn::Abandoned => true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    /// Stopping now could leave a Set unchecked.
    Writing,
    NotThere,
    There,
}

/// How far one [`Member`] has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Standing {
    stage: Stage,
    is_further_plane: bool,
}

impl Standing {
    /// The same for a member that is about to be [abandoned](Member::abandon).
    #[must_use]
    pub const fn abandoned(self) -> Self {
        Self {
            stage: Stage::NotThere,
            ..self
        }
    }
}

/// How many ports of a batch are enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quorum(pub usize);

impl Quorum {
    /// Whether so many ports are as asked, each in all its planes, and every Set has been checked.
    /// Give the standing of every member, in order.
    pub fn is_met(self, standings: impl Iterator<Item = Standing>) -> bool {
        let (mut count, mut is_there) = (0_usize, false);
        for standing in standings {
            if standing.stage == Stage::Writing {
                return false;
            }
            if !standing.is_further_plane {
                count = count.saturating_add(is_there.into());
                is_there = true;
            }
            is_there &= standing.stage == Stage::There;
        }
        count.saturating_add(is_there.into()) >= self.0
    }
}
