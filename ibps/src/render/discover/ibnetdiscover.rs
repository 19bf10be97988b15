//! The output of Debian's ibnetdiscover. Scripts depend on its exact text.

use mad_core::types::NodeType;

use super::findings;
use super::topology::{self, Dialect};
use crate::args::View;
use crate::base::text::{Hex, Text, text};
use crate::ops::discover::{MapEnd, Report};
use crate::render::{Page, say};

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Topology,
    /// A line for each node, or for each of one type.
    Nodes(Option<NodeType>),
    Ports,
}

pub(crate) fn print(page: &mut Page<'_>, report: &Report, format: Format) {
    match format {
        Format::Topology => topology::print(page, report, Dialect::Ibnetdiscover),
        Format::Nodes(kind) => report.visit(View::Topology, &mut |_, end| {
            if end.is_first() && kind.is_none_or(|kind| kind == end.node.info().node_type()) {
                print_node(page, end);
            }
        }),
        Format::Ports => report.visit(View::Topology, &mut |_, end| print_port(page, end)),
    }
    super::warn_of_left_out(page, report);
    findings::report(page, &report.walks);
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
