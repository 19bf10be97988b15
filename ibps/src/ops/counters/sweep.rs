//! One reading of every port of one fabric.

use mad_core::exchange::{Machine, Request, Single};
use mad_core::perf::{self, Counter, Counts, Depth, Job, Jobs, Lane, Sweep, Unread};
use mad_core::route::Route;
use mad_core::smp::{NodeInfo, SmpAttribute};
use mad_core::types::{Guid, Key, Lid, PortState};
use mad_core::walk::Map;

use super::reading;
use crate::base::failure::{Fallible, Kind};
use crate::fabric::{Drivable, Fabric};
use crate::host::LocalPort;
use crate::ops::discover::{LocalFabrics, MapEnd, Walked, lids};

/// How many switches, and how many other nodes, may ignore a limited member before it stops asking.
/// Each request that is in vain can raise a trap.
const MOST_SILENT: u8 = 2;

impl Drivable for Sweep<'_> {}

impl<T, F> Drivable for Single<T, F> where Self: Machine {}

/// A port of the map: its node's position, and then a byte for its number.
pub(crate) type MapIndex = u32;

/// The ports that have errors or could not be read, in order. Every other port is clean.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) ports: Vec<(MapIndex, Result<Box<Counts>, Unread>)>,
    /// Whether they were asked by a limited member of the default partition, which explains silence.
    pub(crate) is_limited: bool,
    /// The ports whose counts came from sysfs.
    pub(crate) local: Vec<MapIndex>,
}

impl Findings {
    pub(crate) fn get(&self, index: MapIndex) -> Option<&Result<Box<Counts>, Unread>> {
        let at = self
            .ports
            .binary_search_by_key(&index, |entry| entry.0)
            .ok()?;
        Some(&self.ports[at].1)
    }
}

pub(crate) fn end_at<'m>(map: &'m Map<'m>, index: MapIndex) -> Option<MapEnd<'m>> {
    let node = map.nodes().get(index as usize >> 8)?;
    let mut ports = map.ports(node).iter();
    let port = ports.find(|port| port.number() == index as u8)?;
    Some(MapEnd { map, node, port })
}

pub(crate) fn index_of(end: &MapEnd<'_>) -> MapIndex {
    (end.map.position(end.node) as MapIndex) << 8 | MapIndex::from(end.port.number())
}

/// How many nodes have ignored a limited member: adapters, then switches. The planes of a port
/// share one count.
#[derive(Default)]
pub(super) struct Silences([u8; 2]);

/// How a LID is known to lead to the port that the map has it at.
enum LidProof {
    /// An SMP by LID, with this key, says who is there.
    Smp(Key),
    /// SMPs by LID do not work here, so it must do that the map has it once. These it has twice.
    Map(Vec<Lid>),
}

struct Pass<'a> {
    fabrics: &'a LocalFabrics,
    map: &'a Map<'a>,
    proof: LidProof,
    /// Whether the local port can reach any agent.
    is_active: bool,
    /// The counts of the local ports that a limited member cannot ask, by port GUID.
    from_sysfs: Vec<(Guid, Box<Counts>)>,
    silences: &'a mut Silences,
    /// The next node, and the next of its ports.
    cursor: (usize, usize),
    /// The first reading, if this is the second.
    earlier: Option<&'a Findings>,
    findings: Findings,
}

impl<'a> Pass<'a> {
    /// The first of the next ports that share an agent, and the number of the last.
    fn next_ports(&mut self) -> Option<(MapEnd<'a>, u8)> {
        let map = self.map;
        loop {
            let (position, index) = self.cursor;
            let node = map.nodes().get(position)?;
            let ports = map.ports(node);
            if node.is_switch() {
                self.cursor = (position + 1, 0);
                if let Some(port) = ports.get(usize::from(!node.has_enhanced_port0())) {
                    return Some((MapEnd { map, node, port }, node.info().num_ports()));
                }
            } else if let Some(port) = ports.get(index) {
                self.cursor.1 += 1;
                let end = MapEnd { map, node, port };
                // Nothing shows that an adapter's other port is on this fabric, and the planes of
                // a port have one agent.
                if end.peer().is_some() && !self.fabrics.is_further_plane(&end) {
                    return Some((end, port.number()));
                }
            } else {
                self.cursor = (position + 1, 0);
            }
        }
    }

    fn is_reachable(&self, end: &MapEnd<'_>) -> bool {
        // For the topology, a cable is read at only one end.
        let has_active_link = |port| {
            let peer = self.map.peer(port).map(|(_, peer)| peer.state());
            peer.is_some_and(|peer| [peer, port.state()].contains(&PortState::ACTIVE))
        };
        self.is_active
            && match end.node.is_switch() {
                true => {
                    self.map.position(end.node) == 0
                        || self.map.ports(end.node).iter().any(has_active_link)
                }
                false => has_active_link(end.port),
            }
    }

    /// Why it would be in vain to ask the agent of these ports, if that is known.
    fn hindrance(&self, end: &MapEnd<'_>) -> Option<Unread> {
        let lid = end.addressed().lid();
        let is_given_up = match self.earlier {
            Some(earlier) => matches!(earlier.get(index_of(end)), Some(Err(Unread::Silent))),
            None => self.silences.0[usize::from(end.node.is_switch())] >= MOST_SILENT,
        };
        match &self.proof {
            _ if !lid.is_unicast() => Some(Unread::NoLid),
            _ if !self.is_reachable(end) => Some(Unread::NotActive),
            LidProof::Map(shared) if shared.contains(&lid) => Some(Unread::WrongPort),
            _ => (is_given_up && self.findings.is_limited).then_some(Unread::Silent),
        }
    }

    fn keep(&mut self, index: MapIndex, reading: Result<&Counts, Unread>) {
        let mut rise;
        let mut result = reading;
        if let (Some(earlier), Ok(later)) = (self.earlier, result) {
            result = match earlier.get(index) {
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
            self.findings.ports.push((index, kept));
        }
    }
}

/// A job's id is the index of its first port. The agent of a multi-plane port calls it port 1.
impl Jobs for Pass<'_> {
    fn next_job(&mut self) -> Option<Job> {
        loop {
            let (end, last) = self.next_ports()?;
            let (index, first) = (index_of(&end), end.port.number());
            if let Some(at) = self.from_sysfs.iter().position(|own| own.0 == end.guid()) {
                let (_, counts) = self.from_sysfs.swap_remove(at);
                self.findings.local.push(index);
                self.keep(index, Ok(&counts));
            } else if let Some(reason) = self.hindrance(&end) {
                for offset in 0..=last - first {
                    self.keep(index + MapIndex::from(offset), Err(reason));
                }
            } else {
                let [first, last] = if end.is_plane() {
                    [1, 1]
                } else {
                    [first, last]
                };
                let mut port = perf::Port::new(end.addressed().lid(), first);
                if let LidProof::Smp(key) = self.proof {
                    (port.node, port.key) = (Some(end.socket().node), key);
                }
                return Some(Job::ports(index, port, last));
            }
        }
    }

    fn record(&mut self, job: u32, port: u8, reading: Result<&Counts, Unread>) {
        let is_switch = end_at(self.map, job).is_some_and(|end| end.node.is_switch());
        let index = match is_switch {
            true => job & !0xff | MapIndex::from(port),
            false => job,
        };
        if index == job && self.findings.is_limited && reading == Err(Unread::Silent) {
            let count = &mut self.silences.0[usize::from(is_switch)];
            *count = count.saturating_add(1);
        }
        self.keep(index, reading);
    }
}

/// An XDR fabric need not route SMPs by LID, whatever the local adapter is, so one is tried.
fn lid_proof(fabric: &mut Fabric<'_>, map: &Map<'_>, start: LocalPort) -> Fallible<LidProof> {
    let key = fabric.header_key(start);
    let mut is_routed = fabric.host.parent(start).is_none();
    let nearest = MapEnd::each(map).find(|end| end.port.number() == 0);
    if let Some(switch) = nearest.filter(|end| is_routed && end.port.lid().is_unicast()) {
        let request = Request::get(0, &Route::Lid(switch.port.lid()), NodeInfo::ID, 0, key);
        let mut probe = Single::new(request, |_| ());
        fabric.drive(start, &mut probe)?;
        is_routed = probe.finish().is_ok();
    }
    let clashes = || lids::clashes(map).into_iter().flat_map(|clash| clash.ends);
    Ok(match is_routed {
        true => LidProof::Smp(key),
        false => LidProof::Map(clashes().map(|end| end.port.lid()).collect()),
    })
}

/// The counts of each rail that sysfs gives them for.
fn local_counts(fabric: &mut Fabric<'_>) -> Fallible<Vec<(Guid, Box<Counts>)>> {
    let mut all = Vec::new();
    for port in fabric.host.rails(&Default::default())?.ports {
        let counts = fabric.host.counts(port, Counter::ALL);
        if Counter::PHYSICAL
            .iter()
            .all(|&counter| counts.get(counter).is_some())
        {
            all.extend(fabric.host.port_guid(port).map(|guid| (guid, counts)));
        }
    }
    Ok(all)
}

/// Reads the counts or, after an `earlier` reading, their rise.
pub(super) fn run(
    fabric: &mut Fabric<'_>,
    fabrics: &LocalFabrics,
    walked: &Walked,
    earlier: Option<&Findings>,
    silences: &mut Silences,
) -> Fallible<Findings> {
    let (map, start) = (&walked.chart.map(), walked.chart.start);
    // A plane carries only SMPs.
    let via = fabric.host.parent(start).unwrap_or(start);
    let is_active = match reading::open(fabric, via) {
        Err(failure) if failure.kind != Kind::NoLink => return Err(failure),
        opened => opened.is_ok(),
    };
    let is_limited = fabric.host.membership(via).is_limited;
    let mut pass = Pass {
        fabrics,
        map,
        proof: match is_active {
            true => lid_proof(fabric, map, start)?,
            false => LidProof::Map(Vec::new()),
        },
        is_active,
        from_sysfs: match is_limited {
            true => local_counts(fabric)?,
            false => Vec::new(),
        },
        silences,
        cursor: (0, 0),
        earlier,
        findings: Findings {
            is_limited,
            ..Findings::default()
        },
    };
    let width = if is_limited {
        MOST_SILENT
    } else {
        fabric.settings.window
    };
    let mut lanes = vec![Lane::IDLE; width.into()];
    fabric.drive(via, &mut Sweep::new(&mut pass, &mut lanes, Depth::Full))?;
    pass.findings.ports.sort_unstable_by_key(|entry| entry.0);
    Ok(pass.findings)
}
