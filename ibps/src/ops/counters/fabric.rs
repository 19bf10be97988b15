//! The error counts of a whole fabric.

use mad_core::perf::{self, Counter, Counts, Depth, Job, Jobs, Judgement};
use mad_core::perf::{Lane, Sweep, Unread};
use mad_core::types::{Key, PortState};
use mad_core::walk::{self, Map, Node};

use super::{Reading, reading};
use crate::args::Discovery;
use crate::base::failure::{Kind, Outcome, failure};
use crate::base::sort::sort;
use crate::fabric::{Chart, Fabric, Progress, Task};
use crate::ops::discover::{self, MapEnd, keep_worst};

impl Task for Sweep<'_> {}

/// A port of the map: its node's position, and then a byte for its number.
pub(crate) type Place = u32;

/// The ports that have errors or could not be read, in order. Every other port is clean.
#[derive(Default)]
pub(crate) struct Findings(pub(crate) Vec<(Place, Result<Box<Counts>, Unread>)>);

impl Findings {
    pub(crate) fn get(&self, place: Place) -> Option<&Result<Box<Counts>, Unread>> {
        let at = self.0.binary_search_by_key(&place, |entry| entry.0).ok()?;
        Some(&self.0[at].1)
    }
}

/// One end of a link that has errors.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    order: [u64; 3],
    pub(crate) place: Place,
}

pub(crate) struct Report {
    pub(crate) walk: discover::Report,
    pub(crate) findings: Findings,
    /// The worst first.
    pub(crate) links: Vec<Rank>,
}

pub(crate) fn end_at<'m>(map: &'m Map<'m>, place: Place) -> Option<MapEnd<'m>> {
    let node = map.nodes().get(place as usize >> 8)?;
    let mut ports = map.ports(node).iter();
    let port = ports.find(|port| port.number() == place as u8)?;
    Some(MapEnd { map, node, port })
}

pub(crate) fn place_of(end: &MapEnd<'_>) -> Place {
    (end.map.position(end.node) as Place) << 8 | Place::from(end.port.number())
}

/// One reading of every port that the map has.
struct Pass<'a> {
    map: &'a Map<'a>,
    /// Whether an SMP can check a LID, and with which key.
    key: Option<Key>,
    /// Whether the local port can reach any agent.
    is_active: bool,
    /// The next node, and the next of its ports.
    cursor: (usize, usize),
    /// The first reading, if this is the second.
    earlier: Option<&'a Findings>,
    findings: Findings,
}

impl Pass<'_> {
    fn is_reachable(&self, node: &Node, ports: &[walk::Port]) -> bool {
        let is_active = |port: &walk::Port| port.state() == PortState::ACTIVE;
        // For the topology, a cable is read at only one end.
        let has_active_link = |port: &walk::Port| match self.map.peer(port) {
            Some((_, peer)) => is_active(port) || is_active(peer),
            None => false,
        };
        let is_local = self.map.position(node) == 0;
        self.is_active && (ports.iter().any(has_active_link) || (is_local && node.is_switch()))
    }
}

impl Jobs for Pass<'_> {
    fn next_job(&mut self) -> Option<Job> {
        loop {
            let (position, index) = self.cursor;
            let node = self.map.nodes().get(position)?;
            let mut ports = self.map.ports(node).get(index..).unwrap_or_default();
            let (Some(first), Some(mut last)) = (ports.first(), ports.last()) else {
                self.cursor = (position + 1, 0);
                continue;
            };
            let mut port = perf::Port::new(first.lid(), first.number());
            if node.is_switch() {
                self.cursor = (position + 1, 0);
                port.number = (!node.has_enhanced_port0()).into();
            } else {
                self.cursor.1 += 1;
                (ports, last) = (std::slice::from_ref(first), first);
                // Nothing shows that an adapter's other port is on this fabric.
                if self.map.peer(first).is_none() {
                    continue;
                }
            }
            port.node = self.key.map(|_| node.info().node_guid());
            port.key = self.key.unwrap_or(Key(0));
            if !port.lid.is_unicast() || self.is_reachable(node, ports) {
                return Some(Job::ports(position as u32, port, last.number()));
            }
            for number in port.number..=last.number() {
                self.record(position as u32, number, Err(Unread::NotActive));
            }
        }
    }

    fn record(&mut self, job: u32, port: u8, reading: Result<&Counts, Unread>) {
        let place = job << 8 | Place::from(port);
        let mut rise;
        let mut result = reading;
        if let (Some(earlier), Ok(later)) = (self.earlier, result) {
            result = match earlier.get(place) {
                Some(Err(reason)) => Err(*reason),
                Some(Ok(earlier)) => {
                    rise = later.since(earlier);
                    // The 64-bit counts went unanswered once.
                    let known = rise.get(Counter::SymbolErrors);
                    known.map(|_| &rise).ok_or(Unread::Silent)
                }
                // Every error count was 0, and the rest was not kept.
                None => {
                    rise = later.clone();
                    rise.forget(Counter::TransmitWait);
                    Ok(&rise)
                }
            };
        }
        if result.map_or(true, Counts::has_errors) {
            let kept = result.map(|counts| Box::new(counts.clone()));
            self.findings.0.push((place, kept));
        }
    }
}

fn sweep(fabric: &mut Fabric<'_>, chart: &Chart, earlier: Option<&Findings>) -> Outcome<Findings> {
    // A plane carries only SMPs, and those need not be routed by LID.
    let parent = fabric.host.parent(chart.start);
    let via = parent.unwrap_or(chart.start);
    let key = fabric.settings.key.unwrap_or(Key(0));
    let mut pass = Pass {
        map: &chart.map(),
        key: parent.is_none().then_some(key),
        is_active: match reading::open(fabric, via) {
            Err(failure) if failure.kind != Kind::NoLink => return Err(failure),
            opened => opened.is_ok(),
        },
        cursor: (0, 0),
        earlier,
        findings: Findings::default(),
    };
    let mut lanes = Vec::new();
    for _ in 0..fabric.settings.window {
        lanes.push(Lane::IDLE);
    }
    fabric.drive(via, &mut Sweep::new(&mut pass, &mut lanes, Depth::Full))?;
    sort(&mut pass.findings.0, |a, b| a.0 < b.0);
    Ok(pass.findings)
}

pub(crate) fn run(fabric: &mut Fabric<'_>, discovery: &Discovery) -> Outcome<Report> {
    let mut walk = discover::run(fabric, discovery, false)?;
    let chart = &walk.walks[0].chart;
    let mut findings = sweep(fabric, chart, None)?;
    if let Some(millis) = discovery.interval_ms {
        fabric.pause(millis, Progress::Interval)?;
        findings = sweep(fabric, chart, Some(&findings))?;
    }
    let links = worst_first(&chart.map(), &findings);
    if walk.verdict.is_ok() && findings.0.iter().any(|entry| entry.1.is_err()) {
        walk.verdict = Err(failure!(Incomplete, "some counts could not be read"));
    }
    if discovery.is_check && !links.is_empty() {
        keep_worst(
            &mut walk.verdict,
            Err(failure!(Unhealthy, "some links have errors")),
        );
    }
    Ok(Report {
        walk,
        findings,
        links,
    })
}

/// Orders links by the gravest cause that they point to, and then by the errors behind it.
fn worst_first(map: &Map<'_>, findings: &Findings) -> Vec<Rank> {
    // Nodes are numbered as they answered, so only a GUID gives the same order each time.
    let name = |end: &MapEnd<'_>| (end.node.info().node_guid().0, place_of(end));
    let mut links = Vec::new();
    for (place, result) in &findings.0 {
        let (Ok(near), Some(end)) = (result, end_at(map, *place)) else {
            continue;
        };
        let (own, mut far) = (name(&end), Reading::UNKNOWN);
        if let Some(peer) = end.peer().as_ref().map(name)
            && let Some(Ok(counts)) = findings.get(peer.1)
        {
            if peer < own {
                continue;
            }
            far = counts;
        }
        let cause = Judgement::of(near, far).gravest();
        let mut errors = 0_u64;
        for &counter in Counter::ALL {
            if Some(counter.cause()) == cause && counter.is_error() && counter.detail_of().is_none()
            {
                errors = (errors.saturating_add(near.get(counter).unwrap_or(0)))
                    .saturating_add(far.get(counter).unwrap_or(0));
            }
        }
        links.push(Rank {
            order: [cause.map_or(u64::MAX, |cause| cause as u64), !errors, own.0],
            place: *place,
        });
    }
    sort(&mut links, |a, b| a < b);
    links
}
