//! What a link's counts point to.

use super::{Counter, Counts};

/// What a raised count points to. The gravest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// Bits arrive damaged at this end: the cable, a connector, the peer's transmitter or this
    /// receiver.
    Signal,
    /// The link retrained without falling, so the signal is marginal in one direction or the other.
    Retraining,
    /// The link was down. A reboot or a reset does that too.
    LinkFell,
    /// Packets arrive that were damaged before they reached this link.
    EarlierLink,
    /// A switch has no route for some packets: stale LIDs or tables.
    Routing,
    /// Partitions, MTUs or lanes do not match.
    Configuration,
    /// Packets wait, or are dropped, because the way ahead is full.
    Congestion,
    /// Management packets came faster than the node could take them.
    ManagementLoad,
    /// The counts cannot show that the link is clean: an error count had already stopped at its
    /// highest value, which hides its rise, or neither end was read.
    Unknown,
}

impl Cause {
    /// Every cause, the gravest first.
    pub const ALL: &[Self] = &[
        Self::Signal,
        Self::Retraining,
        Self::LinkFell,
        Self::EarlierLink,
        Self::Routing,
        Self::Configuration,
        Self::Congestion,
        Self::ManagementLoad,
        Self::Unknown,
    ];

    const fn bit(self) -> u16 {
        1 << self as u8
    }
}

/// The way in which a cable damages bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From the far end to the near end. The other way is clean, or was not read.
    ToNear,
    /// From the near end to the far end, likewise.
    ToFar,
    /// Both ways.
    Both,
    /// The link retrained, and neither end counted what damaged it.
    Unknown,
}

/// What the counts at the two ends of a link, or their rises, point to.
///
/// Counts have no age, and no thresholds are agreed. So any count above 0 is taken as a sign, and
/// only a [rise](Counts::since) shows that its cause is still there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Judgement {
    near: u16,
    far: u16,
}

impl Judgement {
    /// Judges a link. An end that was not read is [`Counts::UNKNOWN`].
    pub fn of(near: &Counts, far: &Counts) -> Self {
        let is_unread = near.is_unknown() && far.is_unknown();
        Self {
            near: causes(near) | if is_unread { Cause::Unknown.bit() } else { 0 },
            far: causes(far),
        }
    }

    /// Whether either end points to this cause.
    pub fn points_to(self, cause: Cause) -> bool {
        (self.near | self.far) & cause.bit() != 0
    }

    /// The gravest cause that either end points to. `None` only if what was read is clean.
    pub fn gravest(self) -> Option<Cause> {
        let first = (self.near | self.far).trailing_zeros();
        Cause::ALL.get(first as usize).copied()
    }

    /// The direction in which the cable is at fault, if it is.
    pub fn cable(self) -> Option<Direction> {
        let signal = Cause::Signal.bit();
        match (self.near & signal != 0, self.far & signal != 0) {
            (true, true) => Some(Direction::Both),
            (true, false) => Some(Direction::ToNear),
            (false, true) => Some(Direction::ToFar),
            (false, false) => (self.points_to(Cause::Retraining)).then_some(Direction::Unknown),
        }
    }
}

fn causes(counts: &Counts) -> u16 {
    let value = |counter| counts.get(counter).unwrap_or(0);
    let mut causes = 0;
    for &counter in Counter::ALL {
        let total = counter.detail_of().unwrap_or(counter);
        let mut detailed = 0_u64;
        for &detail in Counter::ALL {
            if detail.detail_of() == Some(total) {
                detailed = detailed.saturating_add(value(detail));
            }
        }
        // Details that account for all of a total speak in its place. Those that exceed it are
        // stale: other tools clear a total and leave its details.
        let speaks = match counter == total {
            true => detailed != value(total),
            false => detailed <= value(total),
        };
        if speaks && value(counter) != 0 {
            causes |= counter.cause().bit();
        }
        if counter.is_error() && counts.is_saturated(counter) && value(counter) == 0 {
            causes |= Cause::Unknown.bit();
        }
    }
    causes
}
