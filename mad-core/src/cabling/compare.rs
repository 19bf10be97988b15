//! What has changed between a saved cabling and one that was seen.

use super::{Cabling, Socket, Span};
use crate::port::Speed;
use crate::types::Guid;

/// How a cable or a node differs from what was saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drift {
    /// It was saved, and is not there.
    Gone,
    /// It was saved and was not found, but may be in a part of the fabric that was not seen.
    Unseen,
    /// It is there, and was not saved.
    New,
    /// The near end stayed, and the far end is elsewhere.
    Moved,
    /// The same cable carries less.
    Slower,
    /// The same cable runs at another width or speed, and carries as much or more.
    OtherRate,
}

/// One thing that differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// How it differs.
    pub drift: Drift,
    /// The port, or the node.
    pub near: Socket,
    /// The saved cable at `near`.
    pub before: Option<Span>,
    /// The cable that is there now.
    pub now: Option<Span>,
    /// Whether the node at `near` went or came: alone, or as an adapter does with its cable.
    pub is_of_node: bool,
}

/// What was saved, beside what was seen. Nodes are matched by GUID.
#[derive(Clone, Copy, Debug)]
pub struct Comparison<'a> {
    /// What should be there.
    pub saved: Cabling<'a>,
    /// What is.
    pub seen: Cabling<'a>,
    /// Whether all was seen, so that what `seen` lacks is gone.
    pub is_complete: bool,
}

/// A cable's ends, with an adapter's first, since a cable is thought of as its host's.
fn ends(cabling: Cabling<'_>, one: Socket, other: Socket) -> (Socket, Socket) {
    let rank = |end: Socket| (cabling.is_switch(end.node), end);
    match rank(one) <= rank(other) {
        true => (one, other),
        false => (other, one),
    }
}

/// How the rate of a cable differs. One that could not be read is no difference.
fn rate_drift(before: Span, now: Span) -> Option<Drift> {
    let ((old_width, old_speed), (width, speed)) = (before.rate?, now.rate?);
    // FDR10 is named for the same 10 Gb/s as QDR, but spends less of it on its encoding.
    let worth = |speed: Speed, width| (speed.megabits(width), speed != Speed::Qdr);
    if before.rate == now.rate {
        None
    } else if worth(speed, width) < worth(old_speed, old_width) {
        Some(Drift::Slower)
    } else {
        Some(Drift::OtherRate)
    }
}

/// Whether a node that `here` has is no switch, and is not `there`.
fn is_lone_adapter(node: Guid, here: Cabling<'_>, there: Cabling<'_>) -> bool {
    !here.is_switch(node) && there.node(node).is_none()
}

impl Comparison<'_> {
    /// The saved cables that differ, then the new cables, and then the nodes that went or came.
    ///
    /// Each is told once, so an adapter that went with its one cable is one difference.
    pub fn differences(self) -> impl Iterator<Item = Difference> {
        let is_lower_end = |(at, span): &(Socket, Span)| *at <= span.far;
        let changed = (self.saved.cables().filter(is_lower_end))
            .filter_map(move |(at, span)| self.of_cable(at, span.far));
        let new = (self.seen.cables().filter(is_lower_end))
            .filter_map(move |(at, span)| self.of_new_cable(at, span.far));
        let went = self.nodes_alone(self.saved, self.seen, self.missing(), Self::of_cable);
        let came = self.nodes_alone(self.seen, self.saved, Drift::New, Self::of_new_cable);
        changed.chain(new).chain(went).chain(came)
    }

    /// What became of the saved cable between two ports, unless it is as it was.
    ///
    /// Either end may come first. The answer is told from an adapter's end, if there is one.
    pub fn of_cable(self, one: Socket, other: Socket) -> Option<Difference> {
        let (near, far) = ends(self.saved, one, other);
        let before = self.saved.cable(near, far)?;
        let (drift, [near, far], now) = if let Some(same) = self.seen.cable(near, far) {
            (rate_drift(before, same)?, [near, far], Some(same))
        } else if let now @ Some(_) = self.moved_from(near) {
            (Drift::Moved, [near, far], now)
        } else if let now @ Some(_) = self.moved_from(far) {
            (Drift::Moved, [far, near], now)
        } else if self.seen.at(near).is_some() || self.seen.at(far).is_some() {
            (Drift::Gone, [near, far], None)
        } else {
            (self.missing(), [near, far], None)
        };
        Some(Difference {
            drift,
            near,
            before: Some(Span { far, ..before }),
            now,
            is_of_node: drift == self.missing()
                && is_lone_adapter(near.node, self.saved, self.seen),
        })
    }

    /// What it means that something was not found.
    fn missing(self) -> Drift {
        match self.is_complete {
            true => Drift::Gone,
            false => Drift::Unseen,
        }
    }

    /// A cable that was seen, if it was neither saved nor is a saved one that moved.
    fn of_new_cable(self, one: Socket, other: Socket) -> Option<Difference> {
        let (near, far) = ends(self.seen, one, other);
        let is_known = self.saved.cable(near, far).is_some()
            || self.moved_from(near).is_some()
            || self.moved_from(far).is_some();
        (!is_known).then(|| Difference {
            drift: Drift::New,
            near,
            before: None,
            now: self.seen.cable(near, far),
            is_of_node: is_lone_adapter(near.node, self.seen, self.saved),
        })
    }

    /// The nodes that are only `here`, but for those that `of_cable` tells of with a cable.
    fn nodes_alone(
        self,
        here: Cabling<'_>,
        there: Cabling<'_>,
        drift: Drift,
        of_cable: fn(Self, Socket, Socket) -> Option<Difference>,
    ) -> impl Iterator<Item = Difference> {
        let is_told = move |node| {
            (here.cables_of(node))
                .filter_map(|(at, span)| of_cable(self, at, span.far))
                .any(|told| told.is_of_node && told.near.node == node)
        };
        here.nodes()
            .filter(move |row| there.node(row.at.node).is_none() && !is_told(row.at.node))
            .map(move |row| Difference {
                drift,
                near: row.at,
                before: None,
                now: None,
                is_of_node: true,
            })
    }

    /// The cable that is at a port now, if it was not saved.
    fn unsaved_at(self, port: Socket) -> Option<Span> {
        (self.seen.cable_at(port)).filter(|now| self.saved.cable(port, now.far).is_none())
    }

    /// The cable that is at a port now, if it is taken for the port's saved cable, moved.
    ///
    /// Each of its ends may have had a cable, and it can be only one of those.
    fn moved_from(self, port: Socket) -> Option<Span> {
        let now = self.unsaved_at(port)?;
        let claim = self.claim(port)?;
        let is_best = self.claim(now.far).is_none_or(|rival| claim < rival);
        is_best.then_some(now)
    }

    /// Whether a port's saved cable is looked for at this port, and with what rank: the lower wins.
    ///
    /// A cable is followed from its near end. One between switches is otherwise followed from the
    /// other. A host's is not: another adapter at its switch port has another cable.
    fn claim(self, port: Socket) -> Option<(bool, Socket)> {
        let (near, _) = ends(self.saved, port, self.saved.cable_at(port)?.far);
        let is_near = |end: Socket| {
            let saved = self.saved.cable_at(end);
            saved.is_some_and(|saved| ends(self.saved, end, saved.far).0 == end)
        };
        let is_found_from_near =
            || (self.unsaved_at(near)).is_some_and(|now| near < now.far || !is_near(now.far));
        let is_second_try = port != near;
        (!is_second_try || (self.saved.is_switch(near.node) && !is_found_from_near()))
            .then_some((is_second_try, port))
    }
}
