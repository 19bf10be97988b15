//! Changing a set of ports: all or none, and in an order that keeps each within reach.

mod member;
#[cfg(test)]
mod route_tests;
#[cfg(test)]
mod tests;

use core::borrow::BorrowMut;

use member::Turn;
pub use member::{Member, Quorum, Standing};

use super::guard::{Carries, carries};
use super::{Action, Options, Outcome, PLACEHOLDER_LID, Refusal, RouteNeed, Setting};
use crate::exchange::{Answer, Instant, Machine, Request};
use crate::types::Lid;

/// A request's tag holds its member's place above this many bits of the member's own.
const TAG_BITS: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum BatchPhase {
    Surveying,
    Writing,
    Ended,
}

/// The machine that changes a set of ports. One port is a batch of one.
///
/// `S` is an array, slice or vector of [`Member`]. Every port is read first, and if the guards refuse
/// one, none is written. They also refuse to take down a link that the route to another port may
/// need; [forced](Options::force), such a port is written after those behind it. The rest are
/// written and waited for together, so that they share one training time.
///
/// Through one local port, drive it as any [`Machine`]. Through several, drive each member through
/// its own, and call [`advance`](Self::advance) whenever all are done or the
/// [`quorum`](Self::quorum) is met.
#[derive(Debug)]
pub struct Batch<S> {
    members: S,
    at_least: Option<Quorum>,
    phase: BatchPhase,
}

impl<S: BorrowMut<[Member]>> Batch<S> {
    /// The most members that a batch takes. Any more are [abandoned](Member::abandon).
    pub const MAX_MEMBERS: usize = 1 << TAG_BITS;

    /// A batch that has written nothing yet. With `at_least`, the wait for the links ends once so
    /// many ports are there.
    pub fn new(mut members: S, options: Options, at_least: Option<Quorum>) -> Self {
        // Ports that need a placeholder must not all get the same one.
        let mut placeholder = PLACEHOLDER_LID.0.wrapping_sub(1);
        for (place, member) in (0..usize::MAX).zip(members.borrow_mut()) {
            placeholder = placeholder.wrapping_add((place == 0 || !member.is_further_plane).into());
            member.set_placeholder(Some(Lid(placeholder)));
            member.control.options = options;
            if place >= Self::MAX_MEMBERS {
                member.abandon();
            }
        }
        Self {
            members,
            at_least,
            phase: BatchPhase::Surveying,
        }
    }

    /// The members, in the order that they were given in.
    pub fn members(&self) -> &[Member] {
        self.members.borrow()
    }

    /// The same, to be driven.
    pub fn members_mut(&mut self) -> &mut [Member] {
        self.members.borrow_mut()
    }

    /// Whether every port is as asked or, in a dry run, nothing stands in the way.
    pub fn is_success(&self) -> bool {
        let succeeded = |member: &Member| member.control.outcome().is_some_and(Outcome::is_success);
        self.members().iter().all(succeeded)
    }

    /// How many ports are enough for now. None are while any is still to be written, or while giving
    /// up on a link would be to give up on its rollback.
    pub fn quorum(&self) -> Option<Quorum> {
        let must_finish = |member: &Member| member.is_pending() || member.control.may_roll_back();
        self.at_least
            .filter(|_| !self.members().iter().any(must_finish))
    }

    /// Takes the next step, unless some member has work left: applies the guards, or lets more ports
    /// be written. Says whether any member has work now.
    pub fn advance(&mut self) -> bool {
        let standings = self.members().iter().map(Member::standing);
        if self.quorum().is_some_and(|quorum| quorum.is_met(standings)) {
            let is_left = |member: &&mut Member| !member.is_done();
            for member in self.members_mut().iter_mut().filter(is_left) {
                member.end_with(Outcome::NotAwaited);
            }
        }
        if !self.members().iter().all(Member::is_done) {
            return true;
        }
        if self.phase == BatchPhase::Surveying {
            self.guard();
        }
        let has_work = self.release();
        if has_work {
            self.phase = BatchPhase::Writing;
        } else {
            self.phase = BatchPhase::Ended;
            self.mark_stranded();
        }
        has_work
    }

    /// A link that has not returned strands its own port, and each that is behind it.
    fn mark_stranded(&mut self) {
        for place in 0..self.members().len() {
            let is_lost = self.members().get(place).is_some_and(|member| {
                let is_in_the_way = |other: &Member| {
                    other.has_not_returned() && other.cuts_route_of(member) == Carries::Yes
                };
                member.has_not_returned() || self.others(place).any(is_in_the_way)
            });
            if let Some(member) = self.members_mut().get_mut(place) {
                member.is_stranded |= is_lost;
            }
        }
    }

    /// Plans and guards every change. If one is refused, every member ends.
    fn guard(&mut self) {
        let is_set = self.members().len() > 1;
        let mut is_refused = false;
        // The guards of the set go by every plan, also those that are refused for themselves.
        for member in self.members_mut().iter_mut().filter(|m| m.is_pending()) {
            member.control.is_committed = is_set;
            match member.survey().near().err() {
                Some(error) => member.end_with(Outcome::Unread(error)),
                None => {
                    if let Err(refusal) = member.control.vet() {
                        member.end_with(Outcome::Refused(refusal));
                        is_refused = true;
                    }
                }
            }
        }
        for place in 0..self.members().len() {
            is_refused |= self.guard_in_company(place).is_some();
        }
        for member in self.members_mut() {
            if is_refused && member.is_pending() {
                member.end_with(Outcome::Withheld);
            }
        }
    }

    /// Judges a member by what the others do, and gives the refusal that it has ended with, if any.
    fn guard_in_company(&mut self, place: usize) -> Option<Refusal> {
        let member = self.members().get(place).filter(|m| m.is_pending())?;
        let (mut ahead, mut carries_other) = (Carries::No, false);
        let mut is_stranded =
            member.disables() && member.survey().route_need() != RouteNeed::Nothing;
        for other in self.others(place) {
            let carried = other.cuts_route_of(member);
            ahead = ahead.max(carried);
            // A local port can always be enabled again.
            let is_remote = !other.survey().target().route.is_local();
            is_stranded |= carried == Carries::Yes && other.disables() && is_remote;
            carries_other |= member.cuts_route_of(other) == Carries::Yes;
        }
        let refusal = match member.control.options.force {
            _ if self.shares_lid(place, member) => Some(Refusal::SharedLid),
            false if carries_other => Some(Refusal::CarriesOtherRoutes),
            false if ahead != Carries::No => Some(Refusal::BehindOtherPort),
            _ => None,
        };
        let member = self.members_mut().get_mut(place)?;
        (member.control.shares_route, member.is_stranded) = (ahead != Carries::No, is_stranded);
        member.end_with(Outcome::Refused(refusal?));
        refusal
    }

    fn others(&self, place: usize) -> impl Iterator<Item = &Member> {
        let members = (0..usize::MAX).zip(self.members());
        members.filter_map(move |(other, member)| (other != place).then_some(member))
    }

    /// Whether another port is asked to take the same LID. The planes of a port do share one.
    fn shares_lid(&self, place: usize, member: &Member) -> bool {
        let lid = |member: &Member| member.control.change.values.get(Setting::Lid);
        lid(member).is_some()
            && !member.is_further_plane
            && self
                .others(place)
                .any(|other| !other.is_further_plane && lid(other) == lid(member))
    }

    /// Lets each member be written that no other is waiting behind, and says whether there was any.
    fn release(&mut self) -> bool {
        // Only a forced change can have members in each other's way. If all are, no order is safe.
        let is_deadlock = (0..self.members().len()).all(|place| !self.is_next(place));
        for place in 0..self.members().len() {
            let goes = is_deadlock || self.is_next(place);
            if let Some(member) = self.members_mut().get_mut(place)
                && goes
                && member.is_pending()
            {
                member.turn = Turn::Running;
            }
        }
        !self.members().iter().all(Member::is_done)
    }

    fn is_next(&self, place: usize) -> bool {
        self.members().get(place).is_some_and(|member| {
            let is_behind = |other: &Member| {
                let has_work = !other.control.is_done() && other.turn != Turn::Abandoned;
                has_work && member.cuts_route_of(other) > other.cuts_route_of(member)
            };
            member.is_pending()
                && !(member.control.options.force && self.others(place).any(is_behind))
        })
    }
}

impl Member {
    fn disables(&self) -> bool {
        self.control.plan().action() == Some(Action::Disable)
    }

    /// Whether this member's change takes down a link that `other`'s Set has to cross.
    fn cuts_route_of(&self, other: &Self) -> Carries {
        if !self.control.plan().drops_link() || other.control.plan().is_empty() {
            return Carries::No;
        }
        match carries(self.survey(), other.survey()) {
            Carries::Maybe if other.is_detoured => Carries::No,
            carried => carried,
        }
    }
}

impl<S: BorrowMut<[Member]>> Machine for Batch<S> {
    fn next_request(&mut self, now: Instant) -> Option<Request> {
        while self.advance() {
            for (place, member) in (0..u32::MAX).zip(self.members_mut()) {
                let mut next = member.next_request(now);
                if let Some(request) = &mut next {
                    request.retag(place.wrapping_shl(TAG_BITS) | request.tag());
                    return next;
                }
            }
            // A member can end without a request, and those behind it must not be forgotten.
            if !self.members().iter().all(Member::is_done) {
                break;
            }
        }
        None
    }

    fn on_answer(&mut self, now: Instant, tag: u32, answer: Answer<'_>) {
        if let Some(member) = self.members_mut().get_mut((tag >> TAG_BITS) as usize) {
            member.on_answer(now, tag & !(u32::MAX << TAG_BITS), answer);
        }
    }

    fn wake_at(&self) -> Option<Instant> {
        self.members().iter().filter_map(Member::wake_at).min()
    }

    fn is_done(&self) -> bool {
        self.phase == BatchPhase::Ended
    }
}
