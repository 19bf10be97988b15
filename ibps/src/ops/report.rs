//! What a query, a change or a check found at each port, and the verdict on them all.

use mad_core::port::{Action, Control, End, Outcome as Ending, Refusal};

use super::advice::Advice;
use super::check::Fault;
use super::counters::LinkCounts;
use crate::args::{Node, Ports, Task};
use crate::base::facts::Facts;
use crate::base::failure::{Failure, Kind};
use crate::base::text::Text;
use crate::locate::{Spot, Spots};

pub(crate) enum Verdict {
    Good,
    /// The port could not be reached or read. No Set was sent.
    Unread(Failure),
    /// The change or the wait ended, and not in success.
    Ended(Ending),
    /// A signal or a failed adapter stopped the change or the wait.
    CutShort(Failure),
    /// Nothing was written, since another port of the set was refused.
    Withheld,
    /// Enough other ports came up, so this one was not waited for.
    LeftWaiting,
    Unhealthy(Fault),
}

/// One plane of a multi-plane port, as it was last seen.
pub(crate) struct Plane {
    pub(crate) name: Text,
    pub(crate) facts: Option<Facts>,
    /// The words that address it alone, if this command disabled it, or may have.
    pub(crate) disabled: Option<Text>,
    /// Whether the placeholder was written to its LID, and to its SM LID.
    pub(crate) placeholders: (bool, bool),
}

pub(crate) struct PortReport {
    pub(crate) spot: Box<Spot>,
    pub(crate) verdict: Verdict,
    /// The change or the wait, if one was begun.
    pub(crate) control: Option<Box<Control>>,
    /// What sysfs shows, where a local port could not be asked.
    pub(crate) sysfs: Option<Facts>,
    pub(crate) advice: Option<Advice>,
    /// The error counts, if they were asked for.
    pub(crate) counts: Option<Box<LinkCounts>>,
    /// Every plane, if the port has several. The rest of the report is about the worst of them.
    pub(crate) planes: Vec<Plane>,
    /// Whether the remedy is this plane's alone, and not that of every plane.
    pub(crate) is_remedy_for_plane: bool,
}

/// Boxed, since moving a whole report takes much code.
pub(crate) type PortReports = Vec<Box<PortReport>>;

impl PortReport {
    /// Good if the port was read.
    pub(super) fn new(spot: Box<Spot>) -> Box<Self> {
        Box::new(Self {
            verdict: match spot.end() {
                Some(_) => Verdict::Good,
                None => Verdict::Unread(spot.read_failure()),
            },
            spot,
            control: None,
            sysfs: None,
            advice: None,
            counts: None,
            planes: Vec::new(),
            is_remedy_for_plane: false,
        })
    }

    pub(super) fn of_each(spots: Spots) -> PortReports {
        let mut reports = PortReports::new();
        for spot in spots {
            reports.push(Self::new(spot));
        }
        reports
    }

    pub(crate) fn is_good(&self) -> bool {
        matches!(self.verdict, Verdict::Good)
    }

    pub(crate) fn has_written(&self) -> bool {
        self.control
            .as_ref()
            .is_some_and(|control| control.has_written())
    }

    /// Whether this command disabled the port, or may have.
    pub(crate) fn has_disabled(&self) -> bool {
        let disables = |control: &Control| {
            control.has_written() && control.plan().action() == Some(Action::Disable)
        };
        matches!(
            self.verdict,
            Verdict::Good | Verdict::Ended(Ending::Unknown | Ending::Fdr10Unknown)
        ) && self.control.as_deref().is_some_and(disables)
    }

    /// Whether the placeholder was written to the LID, and to the SM LID, of the port or any plane.
    pub(crate) fn placeholders(&self) -> (bool, bool) {
        let own = self
            .control
            .as_ref()
            .map_or((false, false), |control| control.placeholder_fields());
        self.planes.iter().fold(own, |(lid, sm_lid), plane| {
            (lid | plane.placeholders.0, sm_lid | plane.placeholders.1)
        })
    }

    /// The port as it was last read. After a Set, only a reading since then counts.
    pub(crate) fn latest(&self) -> Option<&End> {
        match &self.control {
            Some(control) if control.outcome() == Some(Ending::OtherNode) => None,
            Some(control) if control.has_written() || control.latest().is_some() => {
                control.latest()
            }
            _ => self.spot.end(),
        }
    }

    pub(crate) fn facts(&self) -> Option<Facts> {
        self.latest().map(Facts::of).or(self.sysfs)
    }

    /// The kind of failure, unless there is none.
    pub(crate) fn kind(&self) -> Option<Kind> {
        Some(match &self.verdict {
            Verdict::Good | Verdict::Withheld => return None,
            Verdict::Unread(failure) => failure.kind,
            Verdict::CutShort(failure) => match &self.control {
                Some(control) if control.has_written() && !control.is_waiting() => {
                    Kind::Unknown.worst(Some(failure.kind))
                }
                _ => failure.kind,
            },
            Verdict::LeftWaiting | Verdict::Ended(Ending::WaitExpired) => Kind::WaitExpired,
            Verdict::Unhealthy(_) => Kind::Unhealthy,
            Verdict::Ended(Ending::Refused(Refusal::WrongKey)) => Kind::WrongKey,
            Verdict::Ended(Ending::Refused(_)) => Kind::Refused,
            Verdict::Ended(Ending::Rejected(_)) => Kind::Rejected,
            Verdict::Ended(Ending::NotTaken) => Kind::NotTaken,
            Verdict::Ended(Ending::Reverted) => Kind::Reverted,
            Verdict::Ended(Ending::OtherNode) => Kind::OtherNode,
            Verdict::Ended(Ending::Overtaken) => Kind::Overtaken,
            Verdict::Ended(Ending::RolledBack { .. }) => Kind::RolledBack,
            Verdict::Ended(Ending::RollbackFailed) => Kind::RollbackFailed,
            Verdict::Ended(_) => Kind::Unknown,
        })
    }

    /// Whether `--at-least` can excuse its failure: it is only not there, or not well.
    fn is_spare(&self) -> bool {
        matches!(
            self.verdict,
            Verdict::Unread(_)
                | Verdict::LeftWaiting
                | Verdict::Unhealthy(_)
                | Verdict::Ended(Ending::WaitExpired)
        )
    }

    /// Higher for the plane that has more to tell.
    fn weight(&self) -> u8 {
        let is_short = self.facts().is_none_or(|facts| !facts.is_active());
        self.kind().map_or(0, Kind::exit_code) * 4
            + u8::from(self.has_written()) * 2
            + u8::from(is_short)
    }
}

/// Whether `next` is a further plane of the port that `last` is a plane of.
pub(super) fn is_further_plane(last: &Spot, next: &Spot) -> bool {
    last.is_plane_of_target() && next.is_plane_of_target() && last.carrier.port == next.carrier.port
}

/// Makes one report of each port's planes.
pub(super) fn join_planes(reports: PortReports) -> PortReports {
    let mut joined = PortReports::new();
    for mut report in reports {
        let plane = report.spot.is_plane_of_target().then(|| Plane {
            name: report.spot.via_name(),
            facts: report.facts(),
            disabled: report.has_disabled().then(|| report.spot.plane_address()),
            placeholders: report.placeholders(),
        });
        if let Some(mut other) = joined.pop_if(|last| is_further_plane(&last.spot, &report.spot)) {
            let remedy = |report: &PortReport| report.advice.and_then(|advice| advice.remedy);
            let differ = other.is_remedy_for_plane || remedy(&other) != remedy(&report);
            if other.weight() >= report.weight() {
                std::mem::swap(&mut other, &mut report);
            } else {
                std::mem::swap(&mut other.planes, &mut report.planes);
                report.counts = report.counts.take().or(other.counts.take());
            }
            report.is_remedy_for_plane = differ;
        }
        if let Some(plane) = plane {
            report.planes.push(plane);
        }
        joined.push(report);
    }
    joined
}

/// Whether the target has turned out to be of a kind that means one port on any host: an IPoIB
/// interface, or a switch's name with one number.
fn is_always_one(task: &Task, spot: &Spot) -> bool {
    let address = &task.address;
    match (&address.node, &address.ports) {
        _ if address.peer => false,
        (Node::Local(name), _) => *name != spot.device,
        (Node::Name(_), Ports::One(_)) => spot.end().is_some_and(End::is_switch),
        _ => false,
    }
}

pub(crate) struct Report {
    /// Never empty.
    pub(crate) ports: PortReports,
    /// Whether the command names just one port.
    pub(crate) is_single: bool,
    pub(crate) good: usize,
    /// `--at-least`, if fewer ports than that are good.
    pub(crate) unmet: Option<usize>,
    /// The worst failure that counts.
    pub(crate) kind: Option<Kind>,
}

impl Report {
    /// `shortfall` is the failure that it is to have fewer good ports than `--at-least` asks.
    pub(super) fn new(ports: PortReports, task: &Task, shortfall: Kind) -> Self {
        let good = ports.iter().filter(|port| port.is_good()).count();
        let unmet = task.at_least.filter(|&count| good < count);
        let has_enough = task.at_least.is_some() && unmet.is_none();
        let is_withheld = ports
            .iter()
            .any(|port| matches!(port.verdict, Verdict::Ended(Ending::Refused(_))));
        let mut kind = unmet.filter(|_| !is_withheld).map(|_| shortfall);
        for port in ports.iter().filter(|port| !(has_enough && port.is_spare())) {
            kind = port.kind().map(|own| own.worst(kind)).or(kind);
        }
        Self {
            is_single: ports.len() == 1
                && (task.address.is_single() || is_always_one(task, &ports[0].spot)),
            ports,
            good,
            unmet,
            kind,
        }
    }
}
