//! Reading ports, for every command that changes none.

use std::mem::take;

use mad_core::port::Change;

use super::advice::{Advice, Advisor};
use super::counters::LinkCounts;
use super::report::PortsReport;
use super::result::{Particulars, PortResult, Sighting, Verdict};
use crate::args::{PortCommand, Verb};
use crate::base::coverage::Coverage;
use crate::base::facts::Facts;
use crate::base::failure::{Fallible, Kind};
use crate::base::text::text;
use crate::fabric::Fabric;
use crate::locate::{Absent, Lane, Locator, Purpose};

/// A port that has been inspected. It has its error counts, if they were asked for.
pub(crate) type Inspected = PortResult<Option<LinkCounts>>;

impl Particulars for Option<LinkCounts> {
    fn has_written(&self) -> bool {
        false
    }

    fn take_in(&mut self, lesser: Self) {
        *self = self.take().or(lesser);
    }
}

/// What has been learnt of one lane so far.
pub(super) struct Inspection {
    pub(super) lane: Lane,
    pub(super) verdict: Verdict,
    /// What sysfs shows, where a local port could not be asked.
    pub(super) sysfs: Option<Facts>,
    pub(super) counts: Option<LinkCounts>,
}

/// The inspections of a command, with those of one port's lanes together.
#[derive(Default)]
pub(super) struct Inspections {
    pub(super) ports: Vec<Vec<Inspection>>,
    pub(super) absent: Vec<Absent>,
    pub(super) coverage: Coverage,
}

impl Inspections {
    /// Finds and reads the ports. Each is good if it was read.
    pub(super) fn new(
        fabric: &mut Fabric<'_>,
        task: &PortCommand,
        purpose: Purpose<'_>,
    ) -> Fallible<Self> {
        let via = &fabric.settings.via;
        let mut locator = Locator::new(fabric, via, purpose);
        let found = locator.find(&task.address)?.into_iter();
        let inspect = |lanes: Vec<Lane>| lanes.into_iter().map(Inspection::new).collect();
        Ok(Self {
            ports: found.map(|port| inspect(port.lanes)).collect(),
            absent: locator.absent,
            coverage: locator.coverage,
        })
    }

    /// The same, but sysfs stands in for a local port that cannot be sent SMPs.
    pub(super) fn read(
        fabric: &mut Fabric<'_>,
        task: &PortCommand,
        purpose: Purpose<'_>,
    ) -> Fallible<Self> {
        let mut all = Self::new(fabric, task, purpose)?;
        for one in all.lanes().filter(|_| task.address.is_local()) {
            one.fall_back_on_sysfs(fabric, task);
        }
        Ok(all)
    }

    pub(super) fn lanes(&mut self) -> impl Iterator<Item = &mut Inspection> {
        self.ports.iter_mut().flatten()
    }

    /// One result for each port.
    pub(super) fn conclude(self) -> Vec<Inspected> {
        let port = |lanes: Vec<Inspection>| {
            PortResult::of_lanes(lanes.into_iter().map(Inspection::conclude).collect())
        };
        self.ports.into_iter().filter_map(port).collect()
    }

    /// `shortfall` is the failure that it is to have too few good ports.
    pub(super) fn report(
        mut self,
        task: &PortCommand,
        shortfall: Kind,
    ) -> PortsReport<Option<LinkCounts>> {
        let (absent, coverage) = (take(&mut self.absent), take(&mut self.coverage));
        PortsReport::new(self.conclude(), absent, coverage, task, shortfall)
    }
}

impl Inspection {
    pub(super) fn new(lane: Lane) -> Self {
        Self {
            verdict: match lane.end() {
                Some(_) => Verdict::Good,
                None => Verdict::Unread(lane.read_failure()),
            },
            lane,
            sysfs: None,
            counts: None,
        }
    }

    pub(super) fn is_good(&self) -> bool {
        self.verdict.is_good()
    }

    pub(super) fn facts(&self) -> Option<Facts> {
        self.lane.end().map(Facts::of).or(self.sysfs)
    }

    /// What `decide` makes of the port, unless SMPs have not read it.
    pub(super) fn consult<T>(&self, decide: impl FnOnce(&Advisor<'_>) -> T) -> Option<T> {
        Some(decide(&Advisor {
            lane: &self.lane,
            end: self.lane.end()?,
            guard: &|change: &Change| self.lane.survey.allows(change),
            has_retrained: false,
        }))
    }

    pub(super) fn conclude(self) -> Inspected {
        let advise =
            |advisor: &Advisor<'_>| advisor.advise(advisor.diagnose(advisor.end.info.port_state()));
        PortResult {
            seen: Sighting::of(&self.lane, self.sysfs),
            latest: self.facts(),
            advice: (self.consult(advise)).or_else(|| Advice::from_sysfs(self.sysfs.as_ref()?)),
            verdict: self.verdict,
            planes: Vec::new(),
            particulars: self.counts,
        }
    }

    pub(super) fn fall_back_on_sysfs(&mut self, fabric: &mut Fabric<'_>, task: &PortCommand) {
        if let Some(facts) = stand_in(fabric, task, &self.lane) {
            let remark = text!(
                "Read from sysfs, which shows neither the peer nor what is enabled: {}",
                &self.lane.read_failure().message
            );
            fabric.remarks.add(&self.lane.via_name(), &remark);
            (self.sysfs, self.verdict) = (Some(facts), Verdict::Good);
        }
    }
}

/// What sysfs shows of a local lane, if it cannot be sent SMPs.
pub(super) fn stand_in(fabric: &mut Fabric<'_>, task: &PortCommand, lane: &Lane) -> Option<Facts> {
    let port = lane.carrier.port;
    // A plain query of one port is better served by the command that makes its device node.
    let is_plain = task.verb == Verb::Query && task.wait.is_none() && task.address.is_single();
    let cannot_send = match lane.read_failure().kind {
        _ if lane.end().is_some() => false,
        Kind::Unusable | Kind::NoPermission | Kind::NoUmad => true,
        Kind::NoDeviceNode => !is_plain,
        // Such as a port that wants its M_Key: sysfs has its counts all the same.
        _ => task.verb == Verb::Counters,
    };
    // sysfs says nothing of a port that it does not list.
    if !cannot_send
        || ![0, port.number].contains(&lane.number())
        || fabric.host.foreign_kind(port).is_some()
    {
        return None;
    }
    let facts = Some(fabric.host.facts_of(lane.carrier)).filter(|facts| facts.state.is_some())?;
    if facts.guid.is_none() && fabric.host.is_virtual_function(port.device) {
        fabric.remark(text!(
            "The GUID of {} is zero. A virtual function stays Down until it is given one.",
            lane.label()
        ));
    }
    Some(facts)
}
