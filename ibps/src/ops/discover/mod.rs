//! Mapping the fabric.

mod end;

use mad_core::cabling::{Comparison, Difference, Drift};
use mad_core::types::Key;
use mad_core::walk::{Detail, Found, Gap, Map, Node, Options};

pub(crate) use end::MapEnd;

use crate::args::{Discovery, View};
use crate::base::failure::{Failure, Kind, Outcome, fail, failure};
use crate::base::inventory::Inventory;
use crate::base::sort::sort;
use crate::base::text::{Text, put, text};
use crate::fabric::{Chart, Fabric};
use crate::host::{Carrier, Host};

/// One walk, and how to name its fabric.
pub(crate) struct Walked {
    pub(crate) chart: Chart,
    carrier: Carrier,
    /// The name of the local port that the walk began at.
    pub(crate) start: Text,
    /// Such as " -C mlx5_0", if an address on this fabric needs it.
    pub(crate) device_option: Text,
    /// Whether a later command would need `-y` too.
    pub(crate) needs_key: bool,
}

pub(crate) struct Report {
    /// One walk, or one for each plane of a multi-plane adapter.
    pub(crate) walks: Vec<Box<Walked>>,
    /// What the host has a link to that was not walked, in a sentence.
    pub(crate) left_out: Option<Text>,
    /// For `--diff`: the map's nodes and cables, and how they differ from the file's.
    pub(crate) seen: Inventory,
    pub(crate) differences: Vec<Difference>,
    pub(crate) verdict: Outcome,
}

/// With `reads_all`, every port is read even for the topology.
pub(crate) fn run(
    fabric: &mut Fabric<'_>,
    discovery: &Discovery,
    reads_all: bool,
) -> Outcome<Report> {
    fabric.host.find_devices()?;
    let via = &fabric.settings.via;
    let carriers = fabric.host.carriers(via, via.port)?;
    let detail = match discovery.view {
        View::Topology if !reads_all => Detail::Links,
        View::Diff | View::Counters => Detail::Links,
        _ => Detail::AllPorts,
    };
    let walked = walk_first(fabric, &carriers, detail)?;
    let first = walked.carrier;
    let mut report = Report {
        verdict: walked.verdict(),
        left_out: other_fabric(&mut fabric.host, &walked, first, &carriers),
        walks: vec![walked],
        seen: Inventory::default(),
        differences: Vec::new(),
    };
    let mut unwalked_planes = Text::new();
    for &Carrier { port, via } in &carriers {
        if port != first.port || via == first.via {
            continue;
        }
        if matches!(discovery.view, View::Problems | View::Down) {
            let walked = Walked::new(fabric, Carrier { port, via }, detail)?;
            keep_worst(&mut report.verdict, walked.verdict());
            report.walks.push(walked);
        } else {
            put!(unwalked_planes, " {}", fabric.host.name(via));
        }
    }
    if !unwalked_planes.is_empty() {
        report.left_out = Some(text!(
            "walked the plane {}, and not{}; -C and -P choose another",
            fabric.host.name(first.via),
            unwalked_planes
        ));
    }
    let health = match &discovery.saved {
        Some(saved) => report.compare(saved),
        None if discovery.is_check && discovery.view != View::Counters => {
            report.check(discovery.view)
        }
        None => Ok(()),
    };
    keep_worst(&mut report.verdict, health);
    Ok(report)
}

/// Walks from the first local port that can, trying those with a link before the rest.
fn walk_first(
    fabric: &mut Fabric<'_>,
    carriers: &[Carrier],
    detail: Detail,
) -> Outcome<Box<Walked>> {
    // The failure that is kept is the first of a port that could have worked.
    let mut kept: Option<Failure> = None;
    let mut unlinked = None;
    let could_have_worked = |kept: &Option<Failure>| {
        kept.as_ref()
            .is_some_and(|failure| failure.kind != Kind::Unusable)
    };
    for wants_link in [true, false] {
        // A port with no link shows nothing of the fabric that a failed port is on.
        if could_have_worked(&kept) {
            break;
        }
        for &carrier in carriers {
            if fabric.host.has_link(carrier.via) != wants_link {
                continue;
            }
            match Walked::new(fabric, carrier, detail) {
                // Only a walk can tell whether a plane has a link.
                Ok(walked) if carrier.port != carrier.via && walked.has_no_link() => {
                    unlinked.get_or_insert(walked);
                }
                Ok(walked) => return Ok(walked),
                Err(failure) if failure.kind == Kind::Interrupted => return Err(failure),
                Err(failure) if !could_have_worked(&kept) => kept = Some(failure),
                Err(_) => {}
            }
        }
        if !could_have_worked(&kept)
            && let Some(walked) = unlinked
        {
            return Ok(walked);
        }
    }
    Err(kept.unwrap_or_else(|| failure!(NotFound, "sysfs shows no local port")))
}

/// Says so if the host also has a link to a fabric that the walk did not reach.
fn other_fabric(
    host: &mut Host<'_>,
    walked: &Walked,
    first: Carrier,
    carriers: &[Carrier],
) -> Option<Text> {
    let map = walked.chart.map();
    let is_elsewhere = |&Carrier { port, via }: &Carrier| {
        port != first.port
            && host.has_link(via)
            && host.foreign_kind(via).is_none()
            && host
                .port_guid(via)
                .is_some_and(|guid| matches!(map.find(guid), Found::Nowhere))
    };
    carriers.iter().any(is_elsewhere).then(|| {
        text!(
            "walked from {}; -C and -P choose another local port",
            &walked.start
        )
    })
}

/// Replaces a verdict by another, if that has a higher exit code.
pub(super) fn keep_worst(verdict: &mut Outcome, other: Outcome) {
    let code = |outcome: &Outcome| {
        outcome
            .as_ref()
            .err()
            .map(|failure| failure.kind.exit_code())
    };
    if code(&other) > code(verdict) {
        *verdict = other;
    }
}

impl Walked {
    pub(super) fn new(
        fabric: &mut Fabric<'_>,
        carrier: Carrier,
        detail: Detail,
    ) -> Outcome<Box<Self>> {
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
        let host = &fabric.host;
        Ok(Box::new(Self {
            chart: chart?,
            carrier,
            start: host.name(carrier.via),
            needs_key: fabric.settings.key_is_typed,
            device_option: match host.device_count() {
                1 => Text::new(),
                _ => text!(" -C {}", host.shown_name(carrier.via.device)),
            },
        }))
    }

    pub(super) fn has_no_link(&self) -> bool {
        self.verdict()
            .is_err_and(|failure| failure.kind == Kind::NoLink)
    }

    /// Whether the map can be trusted, whatever it shows.
    pub(super) fn verdict(&self) -> Outcome {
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
    let mut gaps = map
        .nodes()
        .iter()
        .flat_map(|node| map.ports(node))
        .map(|port| port.gap());
    map.start_gap() == Some(Gap::Silent) || gaps.any(|gap| gap == Some(Gap::Silent))
}

impl Report {
    /// Visits each port that a view lists, plane by plane, in the order of [`sorted_nodes`].
    pub(crate) fn visit(&self, view: View, visit: &mut dyn FnMut(&Walked, &MapEnd<'_>)) {
        for (index, walked) in self.walks.iter().enumerate() {
            let map = &walked.chart.map();
            for node in sorted_nodes(map) {
                for port in map.ports(node) {
                    let end = MapEnd { map, node, port };
                    if end.is_in(view) && !self.is_for_other_walk(index, &end) {
                        visit(walked, &end);
                    }
                }
            }
        }
    }

    /// Each plane's walk reads all the planes of an adapter. One with a link is left to its own
    /// walk, and one without to the first walk that met the adapter.
    fn is_for_other_walk(&self, index: usize, end: &MapEnd<'_>) -> bool {
        let has_node = |earlier: &Walked| {
            !matches!(
                earlier.chart.map().find(end.node.info().node_guid()),
                Found::Nowhere
            )
        };
        self.walks.len() > 1
            && !end.node.is_switch()
            && end.peer().is_none()
            && (end.port.is_up()
                || self
                    .walks
                    .iter()
                    .take(index)
                    .any(|earlier| has_node(earlier)))
    }

    fn check(&self, view: View) -> Outcome {
        let mut verdict = Ok(());
        self.visit(view, &mut |_, _| {
            if verdict.is_ok() {
                verdict = Err(failure!(Unhealthy, "the fabric has problems"));
            }
        });
        verdict
    }

    fn compare(&mut self, saved: &Inventory) -> Outcome {
        if let Some(walked) = self.walks.first() {
            let map = walked.chart.map();
            self.seen.add_map(&map);
            self.seen.sort();
            let comparison = Comparison {
                saved: saved.cabling(),
                seen: self.seen.cabling(),
                is_complete: map.is_complete(),
            };
            self.differences = comparison.differences().collect();
        }
        if self
            .differences
            .iter()
            .any(|difference| difference.drift != Drift::Unseen)
        {
            fail!(Unhealthy, "the fabric differs from the saved topology");
        }
        Ok(())
    }
}

/// Switches, adapters and then routers, each by GUID: an order that does not depend on which
/// answered first.
pub(crate) fn sorted_nodes<'m>(map: &Map<'m>) -> Vec<&'m Node> {
    let mut nodes = Vec::with_capacity(map.nodes().len());
    for node in map.nodes() {
        nodes.push(node);
    }
    sort(&mut nodes, |one, other| rank(one) < rank(other));
    nodes
}

fn rank(node: &Node) -> (u8, u64) {
    let kind = match node.is_switch() {
        true => 0,
        false => node.info().node_type().bits(),
    };
    (kind, node.info().node_guid().0)
}
