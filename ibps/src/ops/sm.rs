//! Finding the subnet managers (SMs) of each local fabric, and asking each whether it is alive.

use mad_core::find::{ManagerProbe, Vitals};
use mad_core::route::{Path, Route};
use mad_core::types::{Key, Lid, SmState};
use mad_core::walk::{Detail, Map};

use super::discover::{MapEnd, Walked, sorted_nodes};
use crate::base::failure::{Kind, Outcome, fail, failure};
use crate::fabric::{Fabric, Task};

/// How many stale LIDs are named. More would only hide the first.
const MOST_STALE: usize = 8;

impl Task for ManagerProbe {}

/// A port that claims to have an SM.
pub(crate) struct Manager {
    /// Its node's position in the map, and its own among that node's ports.
    place: (usize, usize),
    lid: Lid,
    pub(crate) vitals: Vitals,
}

/// An SM LID at which no live master was found, and how many ports hold it.
pub(crate) struct Stale {
    pub(crate) lid: Lid,
    pub(crate) ports: u32,
}

pub(crate) struct Subnet {
    pub(crate) walked: Box<Walked>,
    pub(crate) managers: Vec<Manager>,
    pub(crate) stale: Vec<Stale>,
}

pub(crate) struct Report {
    pub(crate) subnets: Vec<Box<Subnet>>,
    pub(crate) verdict: Outcome,
}

pub(crate) fn run(fabric: &mut Fabric<'_>) -> Outcome<Report> {
    fabric.host.find_devices()?;
    let via = &fabric.settings.via;
    let mut subnets = Vec::<Box<Subnet>>::new();
    let mut verdict: Outcome = Ok(());
    let mut no_fabric = failure!(NoLink, "no local port has a link");
    for &carrier in &fabric.host.carriers(via, via.port)? {
        let host = &mut fabric.host;
        // A plane's state in sysfs may be another plane's.
        let is_down = carrier.port == carrier.via && !host.has_link(carrier.via);
        if is_down
            || subnets
                .iter()
                .any(|subnet| subnet.walked.chart.place_of(host, carrier.via).is_some())
        {
            continue;
        }
        let outcome = Walked::new(fabric, carrier, Detail::Links).and_then(|walked| {
            if walked.has_no_link() {
                return Ok(());
            }
            let subnet = survey(fabric, walked)?;
            let outcome = subnet.verdict();
            subnets.push(subnet);
            outcome
        });
        match outcome {
            Ok(()) => {}
            Err(failure) if failure.kind == Kind::Interrupted => return Err(failure),
            Err(failure) if failure.kind == Kind::Unusable => no_fabric = failure,
            Err(failure) => {
                // The verdict tells of the worst fabric, and a remark of each other one.
                let lesser = match &mut verdict {
                    Err(worst) if worst.kind.exit_code() >= failure.kind.exit_code() => {
                        Err(failure)
                    }
                    _ => std::mem::replace(&mut verdict, Err(failure)),
                };
                if let Err(lesser) = lesser {
                    fabric.remark(lesser.message);
                }
            }
        }
    }
    if subnets.is_empty() {
        return Err(verdict.err().unwrap_or(no_fabric));
    }
    Ok(Report { subnets, verdict })
}

fn survey(fabric: &mut Fabric<'_>, walked: Box<Walked>) -> Outcome<Box<Subnet>> {
    let (map, start) = (&walked.chart.map(), walked.chart.start);
    let mut managers = Vec::new();
    for node in sorted_nodes(map) {
        for (index, port) in map.ports(node).iter().enumerate() {
            if !port.is_sm() {
                continue;
            }
            let end = MapEnd { map, node, port };
            let mut vitals = None;
            if let Some(path) = path_into(&end, start.number) {
                let key = fabric.settings.key.unwrap_or(Key(0));
                let mut probe = ManagerProbe::new(Route::Directed(path), key);
                fabric.drive(start, &mut probe)?;
                vitals = probe.vitals();
            }
            managers.push(Manager {
                place: (map.position(node), index),
                lid: port.lid(),
                vitals: vitals.unwrap_or(Vitals::Unreachable),
            });
        }
    }
    Ok(Box::new(Subnet {
        stale: stale_lids(map, &managers),
        managers,
        walked,
    }))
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

fn stale_lids(map: &Map<'_>, managers: &[Manager]) -> Vec<Stale> {
    let mut stale = Vec::<Stale>::new();
    for node in map.nodes() {
        for port in map.ports(node) {
            let lid = port.sm_lid();
            if !lid.is_unicast()
                || managers
                    .iter()
                    .any(|sm| sm.lid == lid && sm.may_be_master())
            {
                continue;
            }
            if let Some(known) = stale.iter_mut().find(|known| known.lid == lid) {
                known.ports += 1;
            } else if stale.len() < MOST_STALE {
                stale.push(Stale { lid, ports: 1 });
            }
        }
    }
    stale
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
    fn verdict(&self) -> Outcome {
        let start = &self.walked.start;
        let masters = self.managers.iter().filter(|sm| sm.is_master()).count();
        if masters > 1 {
            fail!(
                Unhealthy,
                "the fabric on {} has {} master SMs",
                start,
                masters
            );
        }
        if !self.walked.chart.map().is_complete() || self.managers.iter().any(Manager::is_unknown) {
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
