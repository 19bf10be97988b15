//! The output of Debian's ibnetdiscover. Scripts depend on its exact text.

use mad_core::types::NodeType;
use mad_core::walk::{Map, Node};

use super::topology::{self, Dialect, Grouping};
use super::{chassis, findings};
use crate::args::View;
use crate::base::text::{Hex, Text, text};
use crate::ops::discover::{MapEnd, sorted_nodes};
use crate::ops::ibnetdiscover::Mapped;
use crate::render::{Page, say};

#[derive(Clone, Copy)]
pub(crate) enum DumpFormat {
    Topology {
        is_grouped: bool,
        shows_hops: bool,
    },
    /// A line for each node, or for each of one type.
    Nodes(Option<NodeType>),
    Ports,
}

pub(crate) fn print(page: &mut Page<'_>, mapped: &Mapped, format: DumpFormat) {
    let report = &mapped.walk;
    match format {
        DumpFormat::Topology {
            is_grouped,
            shows_hops,
        } => {
            for walked in &report.fabrics.walks {
                print_topology(page, mapped, &walked.chart.map(), is_grouped, shows_hops);
            }
        }
        DumpFormat::Nodes(kind) => report.visit(View::Topology, &mut |_, end| {
            if end.is_first() && kind.is_none_or(|kind| kind == end.node.info().node_type()) {
                print_node(page, end);
            }
        }),
        DumpFormat::Ports => report.visit(View::Topology, &mut |_, end| print_port(page, end)),
    }
    super::warn_of_left_out(page, report);
    findings::report(page, &report.fabrics.walks);
}

fn print_topology(
    page: &mut Page<'_>,
    mapped: &Mapped,
    map: &Map<'_>,
    is_grouped: bool,
    shows_hops: bool,
) {
    let Some(local) = map.nodes().first() else {
        return;
    };
    let figures = shows_hops.then(|| {
        text!(
            "# Reported max hops discovered: {}\n# Total MADs used: {}\n",
            most_hops(map),
            mapped.mads_sent
        )
    });
    topology::print_header(page, local, &figures.unwrap_or_default());
    let mut print_record = |page: &mut Page<'_>, node: &Node, grouping| {
        for port in map.ports(node) {
            let end = &MapEnd { map, node, port };
            if end.is_first() {
                topology::print_node(page, end, Dialect::Ibnetdiscover, grouping);
            }
            let codes = (mapped.codes(end))
                .map(|[speed, width, lanes]| text!(" s={} w={} v={}", speed, width, lanes));
            topology::print_cable(
                page,
                end,
                Dialect::Ibnetdiscover,
                &codes.unwrap_or_default(),
            );
        }
    };
    let nodes = sorted_nodes(map);
    if is_grouped {
        return chassis::print(page, &nodes, &mut print_record);
    }
    for node in nodes {
        print_record(page, node, Grouping::Unasked);
    }
}

/// The longest path that ibnetdiscover would try: it looks through each cable of a switch, but for
/// the one that it came by.
fn most_hops(map: &Map<'_>) -> usize {
    let hops_through = |node: &Node| {
        let hops = map.path(node).map_or(0, |path| path.hops().len());
        let cables = map.ports(node).iter().filter_map(|port| map.peer(port));
        hops + usize::from(node.is_switch() && cables.count() > usize::from(hops > 0))
    };
    map.nodes().iter().map(hops_through).max().unwrap_or(0)
}

/// For `-s`: a line for each node, in the order in which they answered.
pub(crate) fn print_finds(page: &mut Page<'_>, mapped: &Mapped) {
    for map in mapped
        .walk
        .fabrics
        .walks
        .iter()
        .map(|walked| walked.chart.map())
    {
        for node in map.nodes() {
            let Some(path) = map.path(node) else { continue };
            let info = node.info();
            let (kind, number) = match info.node_type() {
                NodeType::SWITCH => ("Switch", 0),
                NodeType::ROUTER => ("Router", info.local_port_num()),
                _ => ("Channel Adapter", info.local_port_num()),
            };
            // ibnetdiscover prints this before it has read the LID and the description.
            say!(
                page,
                "DR path slid 0; dlid 0; {} -> new {} {}{}{} portnum {} lid 0-0 \"\"\n",
                &path,
                kind,
                "{",
                Hex(info.node_guid().0, 16),
                "}",
                number
            );
        }
    }
}

fn print_node(page: &mut Page<'_>, end: &MapEnd<'_>) {
    let info = end.node.info();
    say!(
        page,
        "{}\t : {} ports {} devid 0x{} vendid 0x{} \"{}\"\n",
        match info.node_type() {
            NodeType::SWITCH => "Switch",
            NodeType::ROUTER => "Router",
            _ => "Ca",
        },
        info.node_guid(),
        info.num_ports(),
        Hex(info.device_id().into(), 1),
        Hex(info.vendor_id().get().into(), 1),
        Dialect::Ibnetdiscover.name(page.names, end.node)
    );
}

/// It lists a switch's ports but port 0, and those of an adapter that the walk entered by.
fn print_port(page: &mut Page<'_>, end: &MapEnd<'_>) {
    if end.port.number() == 0 || !(end.node.is_switch() || end.port.is_read()) {
        return;
    }
    let names = page.names;
    let name = |end: &MapEnd<'_>| Dialect::Ibnetdiscover.name(names, end.node);
    // It shows the active width and speed even of a port that is down, where they mean nothing.
    let rates = end.port.rates().or_else(|| end.peer()?.port.rates());
    let width = rates.and_then(|rates| rates.width);
    say!(
        page,
        "{} {} {}{}\n",
        identity(end),
        width.map_or_else(|| text!("??"), |width| text!("{}x", width.lanes())),
        rates
            .and_then(|rates| rates.speed)
            .map_or("???", |speed| speed.name()),
        match end.peer() {
            Some(peer) => text!(
                " - {} ( '{}' - '{}' )",
                identity(&peer),
                name(end),
                name(&peer)
            ),
            None => text!("{}'{}'", Text::new().padded(36, ' '), name(end)),
        }
    );
}

/// Such as `SW     2 12 0x0002c90300a00010`.
fn identity(end: &MapEnd<'_>) -> Text {
    let right_aligned = |number: Text, width: usize| {
        text!(
            "{}{}",
            Text::new().padded(width - number.len().min(width), ' '),
            number
        )
    };
    let kind = match end.node.info().node_type() {
        NodeType::SWITCH => "SW",
        NodeType::ROUTER => "RT",
        _ => "CA",
    };
    text!(
        "{} {} {} {}",
        kind,
        right_aligned(Text::of(end.addressed().lid()), 5),
        right_aligned(Text::of(end.port.number()), 2),
        end.guid()
    )
}
