//! One verdict on the health of ports. It sends only Gets.

mod baseline;
mod interval;

use mad_core::perf::Counter;
use mad_core::port::{Diagnosis, End};

pub(crate) use baseline::Departure;
use baseline::Expected;

use super::counters::LinkCounts;
use super::hardware;
use super::inspect::{Inspection, Inspections};
use super::report::PortsReport;
use super::result::Verdict;
use crate::args::{NodeSpec, PortCommand};
use crate::base::built;
use crate::base::facts::planes_in_cable;
use crate::base::failure::{Failure, Fallible, Kind};
use crate::base::text::text;
use crate::fabric::{Awaited, Fabric};
use crate::host::{Host, LocalPort, SlowPcie};
use crate::locate::Purpose;

/// How often a wait looks again at local ports, and at remote ones, for which it may have to walk.
const LOCAL_POLL_MS: u32 = 250;
const REMOTE_POLL_MS: u32 = 2_000;

type CheckReport = PortsReport<Option<LinkCounts>>;

/// Why a port does not pass a check.
pub(crate) enum Fault {
    /// The port's advice has the diagnosis.
    Link,
    /// It runs at this many Mb/s, which is less than `--rate`.
    BelowRate(u32),
    Baseline(Departure),
    Pcie(SlowPcie),
    /// It is no longer Active at the end of the interval.
    Fell,
    /// A physical count rose by this much during the interval; by 0 if it is saturated.
    Errors {
        counter: Counter,
        rise: u64,
        is_at_peer: bool,
    },
    /// Nothing is known to be wrong, but not all could be examined.
    Doubt(Doubt),
}

pub(crate) enum Doubt {
    /// The port, or the counts at one end, could not be read.
    Unread(Failure),
    /// It runs below what it supports, and its peer could not be read.
    PeerUnknown,
    /// Only sysfs shows it, and it runs below the top rate of its chip, if that is known, in Mb/s.
    BelowChip(Option<u32>),
}

impl Fault {
    pub(super) fn kind(&self) -> Kind {
        match self {
            Self::Doubt(_) => Kind::Incomplete,
            _ => Kind::Unhealthy,
        }
    }
}

impl Verdict {
    /// The first fault stands, but a doubt gives way to what is certain.
    fn fail(&mut self, fault: Option<Fault>) {
        if let Some(fault) = fault
            && self.kind() != Some(Kind::Unhealthy)
            && self.kind() != Some(fault.kind())
        {
            *self = Self::Unhealthy(fault);
        }
    }
}

pub(crate) fn run(fabric: &mut Fabric<'_>, task: &PortCommand) -> Fallible<CheckReport> {
    if task.wait.is_some() {
        let report = wait(fabric, task)?;
        if task.interval_ms.is_none() || !report.passes() {
            return Ok(report);
        }
    }
    examine(fabric, task, task.interval_ms)
}

/// Looks again and again until the ports pass. The last look is begun after the deadline.
fn wait(fabric: &mut Fabric<'_>, task: &PortCommand) -> Fallible<CheckReport> {
    let spent_ms = hardware::wait_for(fabric, task, !task.address.is_local())?;
    let deadline = fabric
        .now()
        .after(hardware::time_left(task, None, spent_ms));
    let poll_ms = if task.address.is_local() {
        LOCAL_POLL_MS
    } else {
        REMOTE_POLL_MS
    };
    let remarks = fabric.remarks.clone();
    loop {
        let now = fabric.now();
        let result = examine(fabric, task, None);
        let is_final = match &result {
            Ok(report) => report.passes(),
            // No wait mends the command itself.
            Err(failure) => {
                matches!(failure.kind.exit_code(), 2 | 3) || failure.kind == Kind::Interrupted
            }
        };
        if is_final || now >= deadline {
            return result;
        }
        let left_ms = deadline.since(fabric.now()).min(poll_ms.into()) as u32;
        fabric.pause(left_ms, Awaited::Link(None))?;
        fabric.forget();
        fabric.remarks.clone_from(&remarks);
    }
}

fn examine(
    fabric: &mut Fabric<'_>,
    task: &PortCommand,
    interval_ms: Option<u32>,
) -> Fallible<CheckReport> {
    let read = Inspections::read(fabric, task, Purpose::Judge);
    let mut all = read.map_err(|failure| blame_dead_cards(fabric, task, failure))?;
    for port in &mut all.ports {
        let expected = match &fabric.settings.baseline {
            Some(baseline) if built::WALK => baseline::expect(fabric, baseline, port),
            _ => Expected::default(),
        };
        judge(&mut fabric.host, port, task.least_megabits, expected);
    }
    if built::WALK {
        note_spare_ports(fabric, task, &all);
    }
    if built::COUNTERS
        && let Some(millis) = interval_ms
    {
        interval::watch(fabric, &mut all, millis)?;
    }
    Ok(all.report(task, Kind::Unhealthy))
}

/// With no baseline, nothing tells a spare port from a dead rail.
fn note_spare_ports(fabric: &mut Fabric<'_>, task: &PortCommand, all: &Inspections) {
    let is_down = |one: &Inspection| one.facts().is_some_and(|facts| !facts.is_up());
    if matches!(task.address.node, NodeSpec::All)
        && task.address.is_local()
        && task.at_least.is_none()
        && fabric.settings.baseline.is_none()
        && all.ports.iter().any(|lanes| lanes.iter().all(is_down))
    {
        fabric.remark(text!(
            "If a port is spare, check only the others. Or, while all is well, save the\noutput of discover as /etc/ibps/baseline."
        ));
    }
}

/// A host whose every rail has failed is unhealthy, where one that has none is not found.
fn blame_dead_cards(fabric: &mut Fabric<'_>, task: &PortCommand, mut failure: Failure) -> Failure {
    if matches!(task.address.node, NodeSpec::All)
        && matches!(failure.kind, Kind::NoAdapter | Kind::NotFound)
        && let Ok(rails) = fabric.host.rails(&fabric.settings.via)
        && let Some(card) = rails.dead.first()
    {
        failure.kind = Kind::Unhealthy;
        failure.message = text!(
            "no rail has a device: at {}, {}",
            &card.address.0,
            &card.why
        );
    }
    failure
}

/// Judges a port: each of its lanes, and then what they have in common.
fn judge(
    host: &mut Host<'_>,
    lanes: &mut [Inspection],
    least_megabits: Option<u32>,
    expected: Expected,
) {
    let wants_best = least_megabits.is_none() && !expected.has_rate;
    for one in lanes.iter_mut() {
        let fault = link_fault(one, wants_best);
        one.verdict = fault.map_or(Verdict::Good, Verdict::Unhealthy);
    }
    // It goes to the lane that will be told of, and says more than that lane's own fault.
    let worst = lanes
        .iter()
        .position(|one| one.facts().is_some_and(|facts| !facts.is_active()));
    if let Some((fault, one)) = expected.fault.zip(lanes.get_mut(worst.unwrap_or(0))) {
        one.verdict = Verdict::Unhealthy(fault);
    }
    let are_active = lanes
        .iter()
        .all(|one| one.facts().is_some_and(|facts| facts.is_active()));
    let megabits = cable_megabits(lanes);
    let rests_on_sysfs = lanes.iter().any(|one| one.sysfs.is_some());
    let Some(first) = lanes.first_mut().filter(|_| are_active) else {
        return;
    };
    let port = first.lane.carrier.port;
    first.verdict.fail(match least_megabits {
        Some(least) => (megabits < least).then_some(Fault::BelowRate(megabits)),
        None if !wants_best || !rests_on_sysfs || port.number == 0 => None,
        // sysfs does not say what a port or its peer supports, but none is faster than its chip.
        None => {
            let top = top_megabits(host, port);
            (top.is_none_or(|top| megabits < top)).then_some(Fault::Doubt(Doubt::BelowChip(top)))
        }
    });
    if first.lane.is_local() && !first.lane.end().is_some_and(End::is_switch) {
        let mut functions = [port].into_iter().chain(host.twins_of(port));
        let slow = functions.find_map(|function| host.slow_pcie(function.device));
        first.verdict.fail(slow.map(Fault::Pcie));
    }
}

/// The sum of the lanes. One plane of a remote cable stands for them all, as in `discover check`.
fn cable_megabits(lanes: &[Inspection]) -> u32 {
    let sum: u32 = lanes.iter().filter_map(|one| one.facts()?.megabits()).sum();
    match lanes {
        [one] if !one.lane.is_local() => {
            let ends = one.lane.end().into_iter().chain(one.lane.survey.far().ok());
            let planes = ends.map(|end| planes_in_cable(&end.rates())).max();
            sum * planes.unwrap_or(1)
        }
        _ => sum,
    }
}

/// A local plane that is named alone has its share.
fn top_megabits(host: &mut Host<'_>, port: LocalPort) -> Option<u32> {
    let planes = host
        .parent(port)
        .map_or(1, |parent| host.planes_of(parent).len());
    Some(host.top_megabits(port.device)? / planes as u32)
}

/// With `wants_best`, the link must also run at the most that both ends support.
fn link_fault(one: &Inspection, wants_best: bool) -> Option<Fault> {
    let Some(facts) = one.facts() else {
        return Some(Fault::Doubt(Doubt::Unread(one.lane.read_failure())));
    };
    if !facts.is_active() {
        return (!one.lane.end().is_some_and(End::is_stateless)).then_some(Fault::Link);
    }
    let end = one.lane.end().filter(|_| wants_best && facts.number != 0)?;
    let is_short = |far| {
        let (state, physical) = (end.info.port_state(), end.info.port_physical_state());
        Diagnosis::of(state, physical, Some(&end.rates()), Some(&far)).is_problem()
    };
    match one.lane.survey.far() {
        Ok(far) => is_short(far.rates()).then_some(Fault::Link),
        // A port at its own best is at the best of both.
        Err(_) => is_short(end.rates()).then_some(Fault::Doubt(Doubt::PeerUnknown)),
    }
}
