//! Choosing among the answers, or refusing to.

use mad_core::port::End;

use super::{Attempt, Locator};
use crate::failure::{Cause, Failure, Kind, Outcome, fail};
use crate::render::title;
use crate::session::note;
use crate::text::{Text, put, text};

/// The worst [rank](Attempt::rank).
const NO_ANSWER: u8 = 4;

/// Whether two readings are of one port. Nodes that share a GUID differ in description or LID.
pub(super) fn is_same_port(a: &End, b: &End) -> bool {
    (a.node.node_guid(), a.port, a.management().lid())
        == (b.node.node_guid(), b.port, b.management().lid())
        && a.description == b.description
}

impl Attempt {
    fn reaches_same_port(&self, other: &Self) -> bool {
        match (self.end(), other.end()) {
            (Some(a), Some(b)) => is_same_port(a, b),
            _ => {
                self.survey.node().map(|node| node.node_guid())
                    == other.survey.node().map(|node| node.node_guid())
            }
        }
    }

    /// Lower is better: a port that was read, then a route that a change cannot cut.
    fn rank(&self, is_change: bool) -> u8 {
        match self.end() {
            _ if !self.has_answer() => NO_ANSWER,
            None => 3,
            Some(_) if !is_change || self.is_local() => 0,
            Some(_) => 1 + u8::from(self.survey.route_needs_port()),
        }
    }
}

impl Locator<'_, '_> {
    pub(super) fn choose(&mut self) -> Outcome<Box<Attempt>> {
        let (mut index, mut best_rank) = (usize::MAX, NO_ANSWER);
        for (place, attempt) in self.attempts.iter().enumerate() {
            let rank = attempt.rank(self.is_change);
            if rank < best_rank {
                (index, best_rank) = (place, rank);
            }
        }
        let Some(best) = self.attempts.get(index) else {
            return Err(self.no_answer());
        };
        if self.is_change
            && self
                .attempts
                .iter()
                .any(|other| self.contradicts(best, other))
        {
            return self.refuse_ambiguity();
        }
        let chosen = self.attempts.swap_remove(index);
        let session = &mut *self.session;
        for failure in self
            .attempts
            .iter()
            .filter_map(|attempt| attempt.channel.failure.as_ref())
        {
            if self.is_change && !matches!(failure.kind, Kind::Unusable | Kind::NotFound) {
                note!(session, "Passed over: {}.", &failure.message);
            }
        }
        let name = session.host.name(chosen.channel.port);
        if chosen.channel.via != chosen.channel.port {
            let via = chosen.channel.via;
            note!(
                session,
                "SMPs for {} go through {} (plane {}).",
                name,
                session.host.name(via),
                via.number
            );
        } else if chosen.has_rivals && !self.is_change {
            note!(
                session,
                "Asked through {}; -C and -P choose another local port.",
                name
            );
        }
        Ok(chosen)
    }

    /// Whether `other` shows that the address could mean a port other than `best`'s.
    fn contradicts(&self, best: &Attempt, other: &Attempt) -> bool {
        match &other.channel.failure {
            None => !best.reaches_same_port(other),
            // A local port is known to be there, answer or not, unless it could never be managed.
            // Even then its LID is taken, and a remote node with that LID is on another fabric.
            Some(failure) => {
                let is_claim = failure.kind != Kind::Unusable || !best.is_local();
                other.is_local() && is_claim && self.guid.is_none()
            }
        }
    }

    #[inline(never)]
    fn refuse_ambiguity(&self) -> Outcome<Box<Attempt>> {
        let mut choices = Text::new();
        for attempt in &self.attempts {
            let selection = self.session.host.selection(attempt.channel.port);
            match (
                &attempt.channel.failure,
                attempt.end(),
                attempt.survey.node(),
            ) {
                (None, Some(end), _) => put!(
                    choices,
                    "\n  {}  {}, {}",
                    selection,
                    title(end),
                    end.node.node_guid()
                ),
                (None, _, Some(node)) => put!(choices, "\n  {}  {}", selection, node.node_guid()),
                (Some(failure), ..) if attempt.is_local() => {
                    put!(choices, "\n  {}  {}", selection, &failure.message)
                }
                _ => {}
            }
        }
        fail!(
            Ambiguous,
            "the target is ambiguous: it means different ports from here. Add one of:{}",
            choices
        )
    }

    /// Says why each port was passed over, or why the only one gave nothing.
    #[inline(never)]
    fn no_answer(&mut self) -> Failure {
        self.explain_dead_path();
        // The kind is that of the port that came nearest to working.
        let distance = |kind| u8::from(kind == Kind::Unusable) * 2 + u8::from(kind == Kind::NoLink);
        let mut reasons = text!("no local port reaches the target:");
        let mut nearest: Option<&Failure> = None;
        let mut all_alike = true;
        for attempt in &self.attempts {
            let Some(failure) = &attempt.channel.failure else {
                continue;
            };
            put!(reasons, "\n  {}", &failure.message);
            all_alike &= nearest.is_none_or(|other| other.message == failure.message);
            if nearest.is_none_or(|other| distance(failure.kind) < distance(other.kind)) {
                nearest = Some(failure);
            }
        }
        match nearest {
            Some(failure) if all_alike => failure.clone(),
            _ => Cause::new(
                nearest.map_or(Kind::NotFound, |failure| failure.kind),
                reasons,
            ),
        }
    }
}
