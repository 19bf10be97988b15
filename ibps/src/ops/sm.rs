//! Finding the subnet managers (SMs) of each local fabric, and asking each whether it is alive.

use mad_core::find::{ManagerProbe, Vitals};
use mad_core::route::{Path, Route};
use mad_core::types::{Guid, Lid, SmState};
use mad_core::walk::{Detail, Map};

use super::discover::{Extent, LocalFabrics, MapEnd, Walked, sorted_nodes};
use crate::base::failure::{Fallible, fail, failure};
use crate::base::names::fold_texts;
use crate::base::text::{Text, text};
use crate::fabric::{Drivable, Fabric};

/// How many stale LIDs are named. More would only hide the first.
const MOST_STALE: usize = 8;

impl Drivable for ManagerProbe {}

/// A port that claims to have an SM. A multi-plane port claims it on every plane, and is one.
pub(crate) struct Manager {
    /// Its node's position in the map, and its own among that node's ports.
    place: (usize, usize),
    guid: Guid,
    lid: Lid,
    pub(crate) vitals: Vitals,
}

/// An SM LID at which no live master was found, and how many ports hold it.
pub(crate) struct Stale {
    pub(crate) lid: Lid,
    pub(crate) ports: u32,
}

pub(crate) struct Subnet {
    /// One walk or, if no cable joins them, one for each plane. The managers are in the first's map.
    pub(crate) walks: Vec<Box<Walked>>,
    pub(crate) managers: Vec<Manager>,
    pub(crate) stale: Vec<Stale>,
}

pub(crate) struct ManagerReport {
    pub(crate) subnets: Vec<Subnet>,
    pub(crate) verdict: Fallible,
}

pub(crate) fn run(fabric: &mut Fabric<'_>) -> Fallible<ManagerReport> {
    let mut fabrics = LocalFabrics::walk(fabric, Detail::Links, Extent::Every)?;
    if fabrics.walks.iter().all(|walked| walked.has_no_link()) {
        let no_link = failure!(NoLink, "no usable rail has a link; see ibps list");
        fabrics.coverage.judge(Err(no_link))?;
    }
    let left_out = [fabric.settings.via.narrowing(), fabrics.unlinked_words()];
    for clause in left_out.into_iter().flatten() {
        fabric.remark(text!("Note: {}.", clause));
    }
    let mut found = Vec::new();
    for walked in &fabrics.walks {
        found.push(managers_in(fabric, walked)?);
    }
    // An SM may listen on only one of its planes.
    let all: Vec<_> = found
        .iter()
        .flatten()
        .map(|sm| (sm.guid, sm.vitals))
        .collect();
    let mut stale = Vec::new();
    for (walked, managers) in fabrics.walks.iter().zip(&mut found) {
        let map = &walked.chart.map();
        for manager in managers.iter_mut() {
            if manager.end(map).is_some_and(|end| end.is_plane()) {
                let planes = all.iter().filter(|other| other.0 == manager.guid);
                manager.vitals = planes.fold(manager.vitals, |best, other| livelier(best, other.1));
            }
        }
        stale.push(stale_lids(&fabrics, map, managers));
    }
    let mut subnets = Vec::new();
    for ((walked, managers), stale) in fabrics.walks.drain(..).zip(found).zip(stale) {
        add_subnet(&mut subnets, walked, managers, stale);
    }
    let verdict = fabrics.coverage.judge(worst_verdict(fabric, &subnets));
    Ok(ManagerReport { subnets, verdict })
}

/// Planes that have the same managers are one subnet.
fn add_subnet(
    subnets: &mut Vec<Subnet>,
    walked: Box<Walked>,
    managers: Vec<Manager>,
    stale: Vec<Stale>,
) {
    let guid = |manager: &Manager| manager.guid;
    let is_same = |known: &&mut Subnet| {
        !managers.is_empty()
            && known
                .managers
                .iter()
                .map(guid)
                .eq(managers.iter().map(guid))
    };
    match subnets.iter_mut().find(is_same) {
        Some(known) => {
            known.walks.push(walked);
            for Stale { lid, ports } in stale {
                count_stale(&mut known.stale, lid, ports);
            }
        }
        None => subnets.push(Subnet {
            walks: vec![walked],
            managers,
            stale,
        }),
    }
}

/// The verdict tells of the worst subnet, and a remark of each other one.
fn worst_verdict(fabric: &mut Fabric<'_>, subnets: &[Subnet]) -> Fallible {
    let mut verdict: Fallible = Ok(());
    for failure in subnets.iter().filter_map(|subnet| subnet.verdict().err()) {
        let lesser = match &verdict {
            Err(worst) if worst.kind.exit_code() >= failure.kind.exit_code() => Err(failure),
            _ => std::mem::replace(&mut verdict, Err(failure)),
        };
        if let Err(lesser) = lesser {
            fabric.remark(lesser.message);
        }
    }
    verdict
}

/// Of two answers from the planes of one port, the one that stands for it.
fn livelier(one: Vitals, other: Vitals) -> Vitals {
    let rank = |vitals: &Vitals| match vitals {
        Vitals::Alive { state, .. } => 2 + u8::from(*state == SmState::MASTER),
        Vitals::Dead => 0,
        _ => 1,
    };
    std::cmp::max_by_key(one, other, rank)
}

fn managers_in(fabric: &mut Fabric<'_>, walked: &Walked) -> Fallible<Vec<Manager>> {
    let (map, start) = (&walked.chart.map(), walked.chart.start);
    let mut managers = Vec::<Manager>::new();
    for node in sorted_nodes(map) {
        for (index, port) in map.ports(node).iter().enumerate() {
            if !port.is_sm() {
                continue;
            }
            let (end, position) = (MapEnd { map, node, port }, map.position(node));
            let mut vitals = Vitals::Unreachable;
            if let Some(path) = path_into(&end, start.number) {
                let key = fabric.header_key(start);
                let mut probe = ManagerProbe::new(Route::Directed(path), key);
                fabric.drive(start, &mut probe)?;
                vitals = probe.vitals().unwrap_or(vitals);
            }
            match managers.last_mut() {
                Some(last) if (last.place.0, last.guid) == (position, end.guid()) => {
                    last.vitals = livelier(last.vitals, vitals);
                }
                _ => managers.push(Manager {
                    place: (position, index),
                    guid: end.guid(),
                    lid: port.lid(),
                    vitals,
                }),
            }
        }
    }
    Ok(managers)
}

/// An SM hears only what enters by its own port, so the local adapter's other port is reached
/// through the fabric.
fn path_into(end: &MapEnd<'_>, start: u8) -> Option<Path> {
    let path = end.path()?;
    match end.peer() {
        Some(peer) if path.hops().is_empty() && end.port.number() != start => {
            peer.path()?.then(peer.port.number())
        }
        _ => Some(path),
    }
}

fn stale_lids(fabrics: &LocalFabrics, map: &Map<'_>, managers: &[Manager]) -> Vec<Stale> {
    let mut stale = Vec::new();
    for end in MapEnd::each(map) {
        let lid = end.port.sm_lid();
        let is_answered = managers
            .iter()
            .any(|sm| sm.lid == lid && sm.may_be_master());
        if lid.is_unicast() && !is_answered && !fabrics.is_further_plane(&end) {
            count_stale(&mut stale, lid, 1);
        }
    }
    stale
}

fn count_stale(stale: &mut Vec<Stale>, lid: Lid, ports: u32) {
    if let Some(known) = stale.iter_mut().find(|known| known.lid == lid) {
        known.ports += ports;
    } else if stale.len() < MOST_STALE {
        stale.push(Stale { lid, ports });
    }
}

impl Manager {
    pub(crate) fn end<'m>(&self, map: &'m Map<'m>) -> Option<MapEnd<'m>> {
        let node = map.nodes().get(self.place.0)?;
        let port = map.ports(node).get(self.place.1)?;
        Some(MapEnd { map, node, port })
    }

    fn is_master(&self) -> bool {
        matches!(
            self.vitals,
            Vitals::Alive {
                state: SmState::MASTER,
                ..
            }
        )
    }

    fn is_unknown(&self) -> bool {
        !matches!(self.vitals, Vitals::Alive { .. } | Vitals::Dead)
    }

    fn may_be_master(&self) -> bool {
        self.is_master() || self.is_unknown()
    }
}

impl Subnet {
    /// The local port, or the planes, that it was reached by.
    pub(crate) fn start(&self) -> Text {
        let starts: Vec<_> = self
            .walks
            .iter()
            .map(|walked| walked.start.clone())
            .collect();
        fold_texts(&starts)
    }

    fn verdict(&self) -> Fallible {
        let start = &self.start();
        let has_gap = self
            .walks
            .iter()
            .any(|walked| !walked.chart.map().is_complete());
        let masters = self.managers.iter().filter(|sm| sm.is_master()).count();
        if masters > 1 {
            fail!(
                Unhealthy,
                "the fabric on {} has {} master SMs",
                start,
                masters
            );
        }
        if has_gap || self.managers.iter().any(Manager::is_unknown) {
            fail!(
                Incomplete,
                "not all of the fabric on {} answered, so an SM may be missing",
                start
            );
        }
        if masters == 0 {
            fail!(Unhealthy, "the fabric on {} has no live master SM", start);
        }
        Ok(())
    }
}
