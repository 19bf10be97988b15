//! Reading ports, for every command that changes none.

use mad_core::port::Change;

use super::advice::{Advice, Advisor};
use super::counters::LinkCounts;
use super::result::{Particulars, PortResult, Sighting, Verdict};
use crate::args::{Task, Verb};
use crate::base::coverage::Coverage;
use crate::base::facts::Facts;
use crate::base::failure::{Kind, Outcome};
use crate::base::text::text;
use crate::fabric::Fabric;
use crate::locate::{Lane, Locator, Purpose};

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
pub(super) struct Inspections {
    pub(super) ports: Vec<Vec<Inspection>>,
    pub(super) coverage: Coverage,
}

impl Inspections {
    /// Finds and reads the ports. Each is good if it was read.
    pub(super) fn new(fabric: &mut Fabric<'_>, task: &Task, purpose: Purpose<'_>) -> Outcome<Self> {
        let via = &fabric.settings.via;
        let mut locator = Locator::new(fabric, via, purpose);
        let found = locator.find(&task.address)?.into_iter();
        let inspect = |lanes: Vec<Lane>| lanes.into_iter().map(Inspection::new).collect();
        Ok(Self {
            ports: found.map(|port| inspect(port.lanes)).collect(),
            coverage: locator.coverage,
        })
    }

    /// The same, but sysfs stands in for a local port that cannot be sent SMPs.
    pub(super) fn read(
        fabric: &mut Fabric<'_>,
        task: &Task,
        purpose: Purpose<'_>,
    ) -> Outcome<Self> {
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
    pub(super) fn conclude(self) -> (Vec<Inspected>, Coverage) {
        let port = |lanes: Vec<Inspection>| {
            PortResult::of_lanes(lanes.into_iter().map(Inspection::conclude).collect())
        };
        (
            self.ports.into_iter().filter_map(port).collect(),
            self.coverage,
        )
    }
}

impl Inspection {
    fn new(lane: Lane) -> Self {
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

    fn fall_back_on_sysfs(&mut self, fabric: &mut Fabric<'_>, task: &Task) {
        let Verdict::Unread(failure) = &self.verdict else {
            return;
        };
        let port = self.lane.carrier.port;
        // A plain query of one port is better served by the command that makes its device node.
        let is_plain = task.verb == Verb::Query && task.wait.is_none() && task.address.is_single();
        let cannot_send = match failure.kind {
            Kind::Unusable | Kind::NoPermission | Kind::NoUmad => true,
            Kind::NoDeviceNode => !is_plain,
            // Such as a port that wants its M_Key: sysfs has its counts all the same.
            _ => task.verb == Verb::Counters && self.lane.number() == port.number,
        };
        let facts = fabric.host.facts(port);
        if !cannot_send || facts.state.is_none() || fabric.host.foreign_kind(port).is_some() {
            return;
        }
        fabric.remark(text!(
            "Read from sysfs, which shows neither the peer nor what is enabled: {}",
            &failure.message
        ));
        if facts.guid.is_none() && fabric.host.is_virtual_function(port.device) {
            fabric.remark(text!(
                "The GUID of {} is zero. A virtual function stays Down until it is given one.",
                self.lane.label()
            ));
        }
        (self.sysfs, self.verdict) = (Some(facts), Verdict::Good);
    }
}
