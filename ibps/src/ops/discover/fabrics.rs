//! Walking each fabric that the host's rails lead to, once.

use mad_core::types::{Guid, Key};
use mad_core::walk::{Detail, Gap, Map, Node, Options};

use super::MapEnd;
use crate::base::coverage::Coverage;
use crate::base::failure::{Failure, Fallible, Kind, fail, failure};
use crate::base::text::{Text, text};
use crate::fabric::{Chart, Fabric};
use crate::host::{Carrier, Host};

/// One walk, and how to name its fabric.
pub(crate) struct Walked {
    pub(crate) chart: Chart,
    /// The name of the local port that the walk began at.
    pub(crate) start: Text,
    /// Such as " -C mlx5_0", if an address on this fabric needs it.
    pub(crate) device_option: Text,
    /// Whether a later command would need `-y` too.
    pub(crate) needs_key: bool,
    /// Each adapter and its position in the map, by GUID. One adapter can be in several maps.
    adapters: Vec<(Guid, usize)>,
}

/// The local fabrics. Planes that no cable joins are a fabric each.
#[derive(Default)]
pub(crate) struct LocalFabrics {
    /// Never empty. If no rail has a link, the only walk is of a local adapter alone.
    pub(crate) walks: Vec<Box<Walked>>,
    /// The fabrics that could not be walked.
    pub(crate) coverage: Coverage,
    /// The rails that lead to no fabric, since they have no link.
    pub(crate) unlinked: Vec<Text>,
}

/// How many of the fabrics are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    First,
    Every,
}

impl LocalFabrics {
    /// Fails only if nothing could be walked.
    pub(crate) fn walk(fabric: &mut Fabric<'_>, detail: Detail, reach: Extent) -> Fallible<Self> {
        fabric.host.find_devices()?;
        let rails = fabric.host.rails(&fabric.settings.via)?;
        let mut all = Self {
            coverage: rails.coverage,
            ..Self::default()
        };
        for card in rails.dead {
            all.coverage.miss(card.address.0, card.why);
        }
        let mut carriers = Vec::new();
        for &rail in &rails.ports {
            carriers.extend(fabric.host.carriers_of(rail));
        }
        // A drop-in keeps to the fabric that its original would.
        if reach == Extent::Every {
            carriers = fabric.keyed_first(carriers);
        }
        let (mut unlinked, mut failed) = (Vec::new(), Vec::new());
        for &carrier in &carriers {
            if !fabric.host.has_link(carrier.via) {
                unlinked.push(carrier);
            } else if all.has(&mut fabric.host, carrier) {
                continue;
            } else if reach == Extent::First && !all.walks.is_empty() {
                failed.push((carrier, failure!(NotFound, "-C and -P choose its fabric")));
            } else {
                match Walked::new(fabric, carrier, detail) {
                    // Only a walk can tell whether a plane has a link.
                    Ok(walked) if walked.has_no_link() => unlinked.push(carrier),
                    Ok(walked) => all.walks.push(walked),
                    Err(failure) if failure.kind == Kind::Interrupted => return Err(failure),
                    Err(failure) => failed.push((carrier, failure)),
                }
            }
        }
        if all.walks.is_empty() {
            all.walks
                .push(walk_alone(fabric, &unlinked, &failed, detail)?);
        }
        all.note_unwalked(&mut fabric.host, &carriers, &unlinked, failed);
        Ok(all)
    }

    fn has(&self, host: &mut Host<'_>, carrier: Carrier) -> bool {
        let mut charts = self.walks.iter().map(|walked| &walked.chart);
        charts.any(|chart| chart.place_of(host, carrier.via).is_some())
    }

    /// Accounts for the rails and planes from which no walk was made.
    fn note_unwalked(
        &mut self,
        host: &mut Host<'_>,
        carriers: &[Carrier],
        unlinked: &[Carrier],
        failed: Vec<(Carrier, Failure)>,
    ) {
        for (carrier, failure) in failed {
            // A later walk may have found the port, and so its fabric.
            if !self.has(host, carrier) {
                self.coverage.miss(host.name(carrier.via), failure.message);
            }
        }
        for &Carrier { port, via } in unlinked {
            let is_up = |plane: &Carrier| plane.port == port && !unlinked.contains(plane);
            if !carriers.iter().any(is_up) {
                // Nothing tells a dead rail from a spare port, so it is named and no more.
                let name = host.name(port);
                if !self.unlinked.contains(&name) {
                    self.unlinked.push(name);
                }
            } else if !self.walks.iter().any(|walked| walked.has_plane(via.number)) {
                let why = text!("the plane has no link, and no other port reaches its switches");
                self.coverage.miss(host.name(via), why);
            }
        }
    }

    /// Whether an adapter's port has a cable in any of the maps.
    pub(crate) fn is_cabled(&self, adapter: Guid, number: u8) -> bool {
        self.walks.iter().any(|walked| {
            let map = walked.chart.map();
            walked.adapter(adapter).is_some_and(|node| {
                let mut ports = map.ports(node).iter();
                ports.any(|port| port.number() == number && map.peer(port).is_some())
            })
        })
    }

    /// Whether a port is a plane, and another with a lower number stands for its whole port.
    pub(crate) fn is_further_plane(&self, end: &MapEnd<'_>) -> bool {
        let adapter = end.socket().node;
        end.is_plane() && (1..end.port.number()).any(|lower| self.is_cabled(adapter, lower))
    }

    /// Whether the maps can be trusted, whatever they show.
    pub(crate) fn verdict(&self) -> Fallible {
        let mut verdict = Ok(());
        for walked in &self.walks {
            super::keep_worst(&mut verdict, walked.verdict());
        }
        verdict
    }
}

/// With no fabric to walk: the best reason, or else a map of the first local adapter alone.
fn walk_alone(
    fabric: &mut Fabric<'_>,
    unlinked: &[Carrier],
    failed: &[(Carrier, Failure)],
    detail: Detail,
) -> Fallible<Box<Walked>> {
    let mut failures: Vec<_> = failed.iter().map(|(_, failure)| failure.clone()).collect();
    let could_have_worked = |failure: &Failure| failure.kind != Kind::Unusable;
    for &carrier in unlinked {
        // A port with no link shows nothing of the fabric that a failed port is on.
        if failures.iter().any(could_have_worked) {
            break;
        }
        match Walked::new(fabric, carrier, detail) {
            Ok(walked) => return Ok(walked),
            Err(failure) => failures.push(failure),
        }
    }
    let best = failures.iter().position(could_have_worked).unwrap_or(0);
    let none = || {
        failure!(
            NotFound,
            "no local port is an InfiniBand rail; see ibps list"
        )
    };
    Err(failures.into_iter().nth(best).unwrap_or_else(none))
}

impl Walked {
    fn new(fabric: &mut Fabric<'_>, carrier: Carrier, detail: Detail) -> Fallible<Box<Self>> {
        let mut options = Options::new();
        options.detail = detail;
        fabric.open(carrier.via)?;
        let chart = fabric.walk(carrier.via, options);
        let may_want_other_key = match &chart {
            Ok(chart) => has_silent_node(&chart.map()),
            Err(failure) => failure.kind == Kind::WrongKey,
        };
        if may_want_other_key && fabric.settings.key.is_some_and(|key| key != Key(0)) {
            fabric.remark(text!(
                "A walk has one M_Key, so it cannot cross ports that each have their own."
            ));
        }
        let (chart, host) = (chart?, &fabric.host);
        let nodes = chart.map().nodes().iter().enumerate();
        let mut adapters: Vec<_> = nodes
            .filter(|(_, node)| !node.is_switch())
            .map(|(position, node)| (node.info().node_guid(), position))
            .collect();
        adapters.sort_unstable();
        Ok(Box::new(Self {
            chart,
            adapters,
            start: host.name(carrier.via),
            needs_key: fabric.settings.key_is_typed,
            device_option: match host.device_count() {
                1 => Text::new(),
                _ => text!(" -C {}", host.shown_name(carrier.via.device)),
            },
        }))
    }

    pub(crate) fn adapter(&self, guid: Guid) -> Option<&Node> {
        let found = self.adapters.binary_search_by_key(&guid, |row| row.0);
        self.chart.map().nodes().get(self.adapters[found.ok()?].1)
    }

    /// Whether some adapter's plane of this number has a cable here.
    fn has_plane(&self, number: u8) -> bool {
        let map = self.chart.map();
        let mut ends = MapEnd::each(&map);
        ends.any(|end| end.port.number() == number && end.is_plane() && end.peer().is_some())
    }

    pub(crate) fn has_no_link(&self) -> bool {
        self.verdict()
            .is_err_and(|failure| failure.kind == Kind::NoLink)
    }

    fn verdict(&self) -> Fallible {
        let map = self.chart.map();
        match map.nodes() {
            nodes if nodes.iter().any(|node| map.duplicate(node).is_some()) => fail!(
                DuplicateGuid,
                "a GUID is duplicated. A 12X link with misconfigured lane reversal looks the same"
            ),
            _ if !map.is_complete() => fail!(Incomplete, "the map is incomplete"),
            [local]
                if !local.is_switch()
                    && map.ports(local).iter().all(|port| map.peer(port).is_none()) =>
            {
                fail!(
                    NoLink,
                    "{} has no link, so there is no fabric to walk",
                    &self.start
                )
            }
            _ => Ok(()),
        }
    }
}

fn has_silent_node(map: &Map<'_>) -> bool {
    let mut gaps = MapEnd::each(map).map(|end| end.port.gap());
    map.start_gap() == Some(Gap::Silent) || gaps.any(|gap| gap == Some(Gap::Silent))
}
