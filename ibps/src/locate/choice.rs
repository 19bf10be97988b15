//! Choosing among the answers, or refusing to.

use std::mem::replace;

use mad_core::port::{End, RouteNeed};

use super::{Lane, Locator, Trial};
use crate::base::built;
use crate::base::failure::{Failure, FailureDetail, Fallible, Kind, failure};
use crate::base::text::{Text, put, text};

/// The most ports that cannot send SMPs for a message to name each.
const MOST_UNUSABLE: usize = 3;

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

impl Lane {
    fn rank(&self, is_change: bool) -> Rank {
        match self.end() {
            _ if !self.has_answer() => Rank::NoAnswer,
            None => Rank::PortUnread,
            Some(_) if !is_change || self.is_local() => Rank::Direct,
            Some(end) if end.port_guid().is_none() => Rank::ByOtherPort,
            Some(_) if self.survey.route_need() != RouteNeed::Nothing => Rank::NeedsPort,
            Some(_) => Rank::SparesPort,
        }
    }

    /// Whether its silence may only mean that a node wants the key, which was withheld.
    fn may_want_key(&self) -> bool {
        let is_silence = |why: &Failure| matches!(why.kind, Kind::NoAnswer | Kind::Incomplete);
        self.withheld_key.is_some() && self.trial.failure().is_some_and(is_silence)
    }

    /// Whether this candidate shows that the address could mean a port other than `best`'s.
    fn contradicts(&self, best: &Self) -> bool {
        let guid = |lane: &Self| lane.survey.node().map(|node| node.node_guid());
        match (&self.trial, self.end(), best.end()) {
            (Trial::Answered, Some(a), Some(b)) => !is_same_port(a, b),
            (Trial::Answered, ..) => guid(self) != guid(best),
            // A GUID means one node, whatever other ports might have led to.
            _ if self.expected.is_some() => false,
            (Trial::Broken(_), ..) => true,
            _ if self.may_want_key() => true,
            (Trial::Hidden(_), ..) => self.parent != best.parent,
            // A local port that can never be managed still holds its LID, so a remote node with
            // that LID is on another fabric.
            (Trial::RuledOut(_), ..) => self.is_local() && !best.is_local(),
            (Trial::Unasked | Trial::Silent(_), ..) => false,
        }
    }
}

impl Locator<'_, '_> {
    pub(super) fn choose(&mut self, mut lanes: Vec<Lane>) -> Fallible<Lane> {
        let (mut index, mut best_rank) = (usize::MAX, Rank::NoAnswer);
        for (place, lane) in lanes.iter().enumerate() {
            let rank = lane.rank(self.purpose.writes());
            if rank < best_rank {
                (index, best_rank) = (place, rank);
            }
        }
        let Some(best) = lanes.get(index) else {
            return Err(
                match self.purpose.writes() && lanes.iter().any(Lane::may_want_key) {
                    true => self.ambiguity(&lanes),
                    false => self.no_answer(&mut lanes),
                },
            );
        };
        if self.purpose.writes() && lanes.iter().any(|other| other.contradicts(best)) {
            return Err(self.ambiguity(&lanes));
        }
        let chosen = lanes.swap_remove(index);
        for lane in &lanes {
            // No full stop follows, since the message may end in a command.
            if let Some(failure) = lane.trial.failure()
                && self.purpose.writes()
                && !matches!(failure.kind, Kind::Unusable | Kind::NotFound)
                && (lane.parent.is_none() || lane.parent != chosen.parent)
            {
                let reason = match failure.kind {
                    // Its own message may say how to enable it, which is not for this command to advise.
                    Kind::NoLink => text!("{} cannot reach the fabric", lane.via_name()),
                    _ => failure.message.clone(),
                };
                self.fabric.remark(text!("Passed over: {}", reason));
            }
        }
        if !chosen.is_plane_of_target() && chosen.carrier.port != chosen.carrier.via {
            self.fabric
                .remark(text!("SMPs go through the plane {}.", chosen.via_name()));
        } else if !lanes.is_empty() && !self.purpose.writes() {
            self.fabric.remark(text!(
                "Asked through {}; -C and -P choose another local port.",
                chosen.via_name()
            ));
        }
        Ok(chosen)
    }

    fn ambiguity(&self, lanes: &[Lane]) -> Failure {
        let mut choices = Text::new();
        for lane in lanes {
            let meaning = match (&lane.trial, lane.survey.node()) {
                (Trial::Answered, Some(node)) => {
                    let title = lane.end().map(|end| self.fabric.settings.names.title(end));
                    text!("{} {}", node.node_guid(), title.unwrap_or_default())
                }
                (Trial::Broken(failure) | Trial::Hidden(failure), _) => failure.message.clone(),
                _ if lane.may_want_key() => {
                    text!("no answer without the key, which goes only where it is chosen")
                }
                (Trial::RuledOut(failure), _) if lane.is_local() => failure.message.clone(),
                _ => continue,
            };
            put!(choices, "\n  {}  {}", lane.selection(), meaning);
        }
        failure!(
            Ambiguous,
            "the target is ambiguous: it may mean different ports from here. Add one of:{}",
            choices
        )
    }

    /// Says why each port was passed over, or why the only one gave nothing.
    fn no_answer(&mut self, lanes: &mut [Lane]) -> Failure {
        if built::HINTS {
            self.explain_dead_path(lanes);
        }
        // The kind is that of the port that came nearest to working.
        let distance = |kind| u8::from(kind == Kind::Unusable) * 2 + u8::from(kind == Kind::NoLink);
        let mut reasons = text!("no local port reaches the target:");
        let mut nearest: Option<&Failure> = None;
        let (mut all_alike, mut remedies) = (true, Vec::new());
        let failures = || lanes.iter().filter_map(|lane| lane.trial.failure());
        // A hypervisor has dozens of ports that can never send SMPs, and the first stands for all.
        let unusable = failures().filter(|why| why.kind == Kind::Unusable).count();
        let mut has_told_unusable = false;
        for failure in failures() {
            if failure.kind == Kind::Unusable
                && unusable > MOST_UNUSABLE
                && replace(&mut has_told_unusable, true)
            {
                continue;
            }
            put!(reasons, "\n  {}", &failure.message);
            remedies.extend_from_slice(&failure.remedies);
            all_alike &= nearest.is_none_or(|other| other.message == failure.message);
            if nearest.is_none_or(|other| distance(failure.kind) < distance(other.kind)) {
                nearest = Some(failure);
            }
        }
        if unusable > MOST_UNUSABLE {
            put!(
                reasons,
                "\n  {} more ports cannot send SMPs; see ibps list",
                unusable as u32 - 1
            );
        }
        match nearest {
            Some(failure) if all_alike => failure.clone(),
            _ => {
                let mut failure = FailureDetail::new(
                    nearest.map_or(Kind::NotFound, |failure| failure.kind),
                    reasons,
                );
                failure.remedies = remedies;
                failure
            }
        }
    }
}
