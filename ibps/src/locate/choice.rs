//! Choosing among the answers, or refusing to.

use mad_core::port::End;

use super::{Fate, Locator, Spot, Spots};
use crate::base::built;
use crate::base::failure::{Cause, Failure, Kind, Outcome, failure};
use crate::base::text::{Text, put, text};

/// Whether two readings are of one port. Nodes that share a GUID differ in description or LID.
pub(super) fn is_same_port(a: &End, b: &End) -> bool {
    (a.node.node_guid(), a.port, a.management().lid())
        == (b.node.node_guid(), b.port, b.management().lid())
        && a.description == b.description
}

/// How good a way to the port a candidate is, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Direct,
    SparesPort,
    NeedsPort,
    /// An adapter may take a Set only for the port that it arrives by.
    ByOtherPort,
    PortUnread,
    NoAnswer,
}

impl Spot {
    fn rank(&self, is_change: bool) -> Rank {
        match self.end() {
            _ if !self.has_answer() => Rank::NoAnswer,
            None => Rank::PortUnread,
            Some(_) if !is_change || self.is_local() => Rank::Direct,
            Some(end) if end.port_guid().is_none() && self.parent.is_some() => Rank::ByOtherPort,
            Some(_) if self.needs_port() => Rank::NeedsPort,
            Some(_) => Rank::SparesPort,
        }
    }

    /// Whether this candidate shows that the address could mean a port other than `best`'s.
    fn contradicts(&self, best: &Self) -> bool {
        let guid = |spot: &Self| spot.survey.node().map(|node| node.node_guid());
        match (&self.fate, self.end(), best.end()) {
            (Fate::Answered, Some(a), Some(b)) => !is_same_port(a, b),
            (Fate::Answered, ..) => guid(self) != guid(best),
            // A GUID means one node, whatever other ports might have led to.
            _ if self.expected.is_some() => false,
            (Fate::Broken(_), ..) => true,
            (Fate::Hidden(_), ..) => self.parent != best.parent,
            // A local port that can never be managed still holds its LID, so a remote node with
            // that LID is on another fabric.
            (Fate::RuledOut(_), ..) => self.is_local() && !best.is_local(),
            (Fate::Unasked | Fate::Silent(_), ..) => false,
        }
    }
}

impl Locator<'_, '_> {
    pub(super) fn choose(&mut self, mut spots: Spots) -> Outcome<Box<Spot>> {
        let (mut index, mut best_rank) = (usize::MAX, Rank::NoAnswer);
        for (place, spot) in spots.iter().enumerate() {
            let rank = spot.rank(self.is_change);
            if rank < best_rank {
                (index, best_rank) = (place, rank);
            }
        }
        let Some(best) = spots.get(index) else {
            return Err(self.no_answer(&mut spots));
        };
        if self.is_change && spots.iter().any(|other| other.contradicts(best)) {
            return Err(self.ambiguity(&spots));
        }
        let chosen = spots.swap_remove(index);
        for spot in &spots {
            // No full stop follows, since the message may end in a command.
            if let Some(failure) = spot.fate.failure()
                && self.is_change
                && !matches!(failure.kind, Kind::Unusable | Kind::NotFound)
                && (spot.parent.is_none() || spot.parent != chosen.parent)
            {
                let reason = match failure.kind {
                    // Its own message may say how to enable it, which is not for this command to advise.
                    Kind::NoLink => text!("{} cannot reach the fabric", spot.via_name()),
                    _ => failure.message.clone(),
                };
                self.fabric.remark(text!("Passed over: {}", reason));
            }
        }
        if !chosen.is_plane_of_target() && chosen.carrier.port != chosen.carrier.via {
            self.fabric
                .remark(text!("SMPs go through the plane {}.", chosen.via_name()));
        } else if !spots.is_empty() && !self.is_change {
            self.fabric.remark(text!(
                "Asked through {}; -C and -P choose another local port.",
                chosen.via_name()
            ));
        }
        Ok(chosen)
    }

    fn ambiguity(&self, spots: &Spots) -> Failure {
        let mut choices = Text::new();
        for spot in spots {
            let meaning = match (&spot.fate, spot.survey.node()) {
                (Fate::Answered, Some(node)) => {
                    let title = spot.end().map(|end| self.fabric.settings.names.title(end));
                    text!("{} {}", node.node_guid(), title.unwrap_or_default())
                }
                (Fate::Broken(failure) | Fate::Hidden(failure), _) => failure.message.clone(),
                (Fate::RuledOut(failure), _) if spot.is_local() => failure.message.clone(),
                _ => continue,
            };
            put!(choices, "\n  {}  {}", spot.selection(), meaning);
        }
        failure!(
            Ambiguous,
            "the target is ambiguous: it may mean different ports from here. Add one of:{}",
            choices
        )
    }

    /// Says why each port was passed over, or why the only one gave nothing.
    fn no_answer(&mut self, spots: &mut Spots) -> Failure {
        if built::HINTS {
            self.explain_dead_path(spots);
        }
        // The kind is that of the port that came nearest to working.
        let distance = |kind| u8::from(kind == Kind::Unusable) * 2 + u8::from(kind == Kind::NoLink);
        let mut reasons = text!("no local port reaches the target:");
        let mut nearest: Option<&Failure> = None;
        let mut all_alike = true;
        for failure in spots.iter().filter_map(|spot| spot.fate.failure()) {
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
