//! Mapping the fabric.

mod end;

use mad_core::walk::{self, Detail, Map, Node, Options};

pub(crate) use end::MapEnd;

use crate::args::{Discovery, View};
use crate::base::failure::{Cause, Failure, Kind, Outcome, failure};
use crate::base::sort::sort;
use crate::base::text::{Text, text};
use crate::fabric::{Chart, Fabric};
use crate::host::{Carrier, Host};

pub(crate) struct Report {
    pub(crate) chart: Chart,
    /// The name of the local port that the walk began at.
    pub(crate) start: Text,
    /// Whether the host also has a link to a fabric that the walk did not reach.
    pub(crate) has_other_fabric: bool,
    pub(crate) verdict: Outcome,
}

/// Walks from the first local port that can, trying those with a link before the rest.
///
/// With `reads_all`, every port is read even for the topology.
pub(crate) fn run(
    fabric: &mut Fabric<'_>,
    discovery: &Discovery,
    reads_all: bool,
) -> Outcome<Report> {
    fabric.host.find_devices()?;
    let via = &fabric.settings.via;
    let carriers = fabric.host.carriers(via, via.port)?;
    let mut options = Options::new();
    if discovery.view != View::Topology || reads_all {
        options.detail = Detail::AllPorts;
    }
    // The failure that is kept is the first of a port that could have worked.
    let mut kept: Option<Failure> = None;
    let could_have_worked = |kept: &Option<Failure>| {
        kept.as_ref()
            .is_some_and(|failure| failure.kind != Kind::Unusable)
    };
    for wants_link in [true, false] {
        // A port with no link shows nothing of the fabric that a failed port is on.
        if could_have_worked(&kept) {
            break;
        }
        for carrier in &carriers {
            if fabric.host.has_link(carrier.via) != wants_link {
                continue;
            }
            match fabric
                .open(carrier.via)
                .and_then(|()| fabric.walk(carrier.via, options))
            {
                Ok(chart) => return Ok(report(&mut fabric.host, chart, &carriers)),
                Err(failure) if !could_have_worked(&kept) => kept = Some(failure),
                Err(_) => {}
            }
        }
    }
    Err(kept.unwrap_or_else(|| failure!(NotFound, "sysfs shows no local port")))
}

fn report(host: &mut Host<'_>, chart: Chart, carriers: &[Carrier]) -> Report {
    let map = chart.map();
    let has_other_fabric = carriers.iter().any(|&Carrier { via, .. }| {
        via != chart.start
            && host.has_link(via)
            && host.foreign_kind(via).is_none()
            && host
                .port_guid(via)
                .is_some_and(|guid| matches!(map.find(guid), walk::Found::Nowhere))
    });
    let start = host.name(chart.start);
    Report {
        verdict: verdict(&map, &start),
        start,
        has_other_fabric,
        chart,
    }
}

fn verdict(map: &Map<'_>, start: &Text) -> Outcome {
    let (kind, message) = match map.nodes() {
        nodes if nodes.iter().any(|node| map.duplicate(node).is_some()) => (
            Kind::DuplicateGuid,
            text!(
                "a GUID is duplicated. A 12X link with misconfigured lane reversal looks the same"
            ),
        ),
        _ if !map.is_complete() => (Kind::Incomplete, text!("the map is incomplete")),
        [local]
            if !local.is_switch()
                && map.ports(local).iter().all(|port| map.peer(port).is_none()) =>
        {
            (
                Kind::NoLink,
                text!("{} has no link, so there is no fabric to walk", start),
            )
        }
        _ => return Ok(()),
    };
    Err(Cause::new(kind, message))
}

/// Switches, adapters and then routers, each by GUID: an order that does not depend on which
/// answered first.
pub(crate) fn sorted_nodes<'m>(map: &Map<'m>) -> Vec<&'m Node> {
    fn key(node: &Node) -> (u8, u64) {
        let rank = if node.is_switch() {
            0
        } else {
            node.info().node_type().bits()
        };
        (rank, node.info().node_guid().0)
    }
    let mut nodes = Vec::with_capacity(map.nodes().len());
    for node in map.nodes() {
        nodes.push(node);
    }
    sort(&mut nodes, |a, b| key(a) < key(b));
    nodes
}
