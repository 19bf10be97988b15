//! What a command found at one port: plain values, in which everything is decided.

use mad_core::port::{End, NoPeer, Outcome, Refusal};

use super::advice::Advice;
use super::check::Fault;
use crate::base::facts::Facts;
use crate::base::failure::{Failure, Kind};
use crate::base::port_address::PortAddress;
use crate::base::text::{Text, text};
use crate::locate::Lane;

pub(crate) enum Verdict {
    Good,
    /// The port could not be reached or read. No Set was sent.
    Unread(Failure),
    /// The change or the wait ended, and not in success.
    Ended(Outcome),
    /// A signal or a failed adapter stopped the change or the wait, or a stranger came up on the port.
    CutShort(Failure),
    /// It does not pass a check.
    Unhealthy(Fault),
}

impl Verdict {
    pub(crate) fn is_good(&self) -> bool {
        matches!(self, Self::Good)
    }

    /// The kind of failure, unless there is none.
    pub(crate) fn kind(&self) -> Option<Kind> {
        Some(match self {
            Self::Good => return None,
            Self::Unread(failure) | Self::CutShort(failure) => failure.kind,
            Self::Unhealthy(fault) => fault.kind(),
            Self::Ended(ending) => match ending {
                Outcome::Done | Outcome::Accepted | Outcome::Planned | Outcome::Withheld => {
                    return None;
                }
                Outcome::Unread(_) => Kind::NoAnswer,
                Outcome::NotAwaited | Outcome::WaitExpired => Kind::WaitExpired,
                Outcome::Refused(Refusal::WrongKey) => Kind::WrongKey,
                Outcome::Refused(_) => Kind::Refused,
                Outcome::Rejected(_) => Kind::Rejected,
                Outcome::NotTaken => Kind::NotTaken,
                Outcome::Reverted => Kind::Reverted,
                Outcome::OtherNode => Kind::OtherNode,
                Outcome::Overtaken => Kind::Overtaken,
                Outcome::RolledBack { .. } => Kind::RolledBack,
                Outcome::RollbackFailed => Kind::RollbackFailed,
                Outcome::Unknown | Outcome::Fdr10Unknown => Kind::Unknown,
            },
        })
    }

    pub(crate) fn refusal(&self) -> Option<Refusal> {
        match self {
            Self::Ended(Outcome::Refused(refusal)) => Some(*refusal),
            _ => None,
        }
    }

    /// Whether `--at-least` can excuse it: the port is only not there, or not well.
    pub(super) fn is_excusable(&self) -> bool {
        matches!(
            self,
            Self::Unread(_)
                | Self::Unhealthy(_)
                | Self::Ended(Outcome::NotAwaited | Outcome::WaitExpired)
        )
    }
}

/// How a port was reached, and both ends of its link before any change.
pub(crate) struct Sighting {
    /// A short name among others.
    pub(crate) label: Text,
    /// The local port that the requests left by.
    pub(crate) local_port: Text,
    pub(crate) is_local: bool,
    /// The port's number, as it is typed.
    pub(crate) number: u8,
    /// By the route that was used, and for good.
    pub(crate) address: PortAddress,
    pub(crate) lasting: PortAddress,
    /// If this is one plane of a local port that was named as a whole: that plane alone.
    pub(crate) plane: Option<PortAddress>,
    pub(crate) near: Option<End>,
    pub(crate) far: Result<End, NoPeer>,
    /// What sysfs shows, where a local port could not be asked.
    pub(crate) sysfs: Option<Facts>,
}

impl Sighting {
    pub(super) fn of(lane: &Lane, sysfs: Option<Facts>) -> Self {
        Self {
            label: lane.label(),
            local_port: lane.via_name(),
            is_local: lane.is_local(),
            number: lane.number(),
            address: lane.address(),
            lasting: lane.lasting_address(),
            plane: lane.is_plane_of_target().then(|| lane.plane_address()),
            near: lane.end().copied(),
            far: lane.survey.far().copied(),
            sysfs,
        }
    }

    pub(crate) fn facts(&self) -> Option<Facts> {
        self.near.as_ref().map(Facts::of).or(self.sysfs)
    }
}

/// One plane of a multi-plane port.
pub(crate) struct Plane {
    pub(crate) name: Text,
    pub(crate) before: Option<Facts>,
    pub(crate) latest: Option<Facts>,
}

/// What a command has to tell of a port beyond what all of them do.
pub(crate) trait Particulars {
    /// Whether the port was written to, which makes it the plane to tell of.
    fn has_written(&self) -> bool;

    /// Takes in what must not be lost with a plane that is not the one to tell of.
    fn take_in(&mut self, lesser: Self);
}

pub(crate) struct PortResult<T> {
    pub(crate) seen: Sighting,
    /// The port as it was last read. After a Set, only a reading since then counts.
    pub(crate) latest: Option<Facts>,
    pub(crate) verdict: Verdict,
    pub(crate) advice: Option<Advice>,
    /// Every plane, if the port has several. The rest of the result is about the worst of them.
    pub(crate) planes: Vec<Plane>,
    pub(crate) particulars: T,
}

impl<T> PortResult<T> {
    pub(crate) fn is_good(&self) -> bool {
        self.verdict.is_good()
    }

    /// The rate of the whole port as it was last read, in Mb/s.
    pub(crate) fn megabits(&self) -> Option<u32> {
        self.rate_of(self.latest, |plane| plane.latest)
    }

    /// The same before any change.
    pub(crate) fn megabits_before(&self) -> Option<u32> {
        self.rate_of(self.seen.facts(), |plane| plane.before)
    }

    /// How many planes share the port's rate.
    pub(crate) fn plane_count(&self) -> u32 {
        self.planes.len().max(1) as u32
    }

    fn rate_of(&self, own: Option<Facts>, of: fn(&Plane) -> Option<Facts>) -> Option<u32> {
        let own = own?.megabits()?;
        let planes = self.planes.iter().filter_map(|plane| of(plane)?.megabits());
        Some(if self.plane_count() > 1 {
            planes.sum()
        } else {
            own
        })
    }
}

impl<T: Particulars> PortResult<T> {
    /// One result for a port, from those of its lanes.
    pub(super) fn of_lanes(mut lanes: Vec<Self>) -> Option<Self> {
        let plane = |lane: &Self| Plane {
            name: match lane.seen.is_local {
                true => lane.seen.local_port.clone(),
                false => text!("port {}", lane.seen.number),
            },
            before: lane.seen.facts(),
            latest: lane.latest,
        };
        let planes = lanes
            .iter()
            .filter(|lane| lane.seen.plane.is_some() || lanes.len() > 1);
        let planes: Vec<Plane> = planes.map(plane).collect();
        // Of equals, the first.
        let worst = (0..lanes.len())
            .rev()
            .max_by_key(|&at| lanes[at].weight())?;
        let mut port = lanes.remove(worst);
        let remedy = port
            .advice
            .as_mut()
            .and_then(|advice| advice.remedy.as_mut());
        if let (Some(remedy), Some(plane)) = (remedy, &port.seen.plane) {
            let wants_same = |lane: &Self| {
                let own = lane
                    .advice
                    .as_ref()
                    .and_then(|advice| advice.remedy.as_ref());
                own.is_some_and(|own| own.is_like(remedy))
            };
            // What mends one plane could take down another that is well.
            if remedy.target == port.seen.lasting && !lanes.iter().all(wants_same) {
                remedy.target.node = plane.node.clone();
                remedy.target.numbers.clone_from(&plane.numbers);
            }
        }
        for lesser in lanes {
            port.particulars.take_in(lesser.particulars);
        }
        port.planes = planes;
        Some(port)
    }

    /// Higher for the plane that has more to tell.
    fn weight(&self) -> (u8, bool, bool) {
        (
            self.verdict.kind().map_or(0, Kind::exit_code),
            self.particulars.has_written(),
            self.latest.is_none_or(|facts| !facts.is_active()),
        )
    }
}
