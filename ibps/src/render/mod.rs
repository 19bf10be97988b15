//! Reports as text and JSON. Nothing here sends anything.

pub(crate) mod change;
pub(crate) mod end;
pub(crate) mod link;
pub(crate) mod outcome;

use mad_core::port::{End, Speed, Speeds, Widths};
use mad_core::smp::{NodeInfo, PortInfo};
use mad_core::types::{NodeType, PhysicalState, PortState};

use crate::text::{Escaped, Text, put, text};

const UNKNOWN: &str = "unknown";

pub(crate) fn state_name(state: Option<PortState>) -> &'static str {
    state.and_then(PortState::name).unwrap_or(UNKNOWN)
}

pub(crate) fn physical_name(state: Option<PhysicalState>) -> &'static str {
    state.and_then(PhysicalState::name).unwrap_or(UNKNOWN)
}

/// Such as "Active, LinkUp".
pub(crate) fn states(info: &PortInfo) -> Text {
    text!(
        "{}, {}",
        state_name(Some(info.port_state())),
        physical_name(Some(info.port_physical_state()))
    )
}

pub(crate) fn node_kind(node: &NodeInfo) -> &'static str {
    match node.node_type() {
        NodeType::CA => "adapter",
        NodeType::SWITCH => "switch",
        NodeType::ROUTER => "router",
        _ => UNKNOWN,
    }
}

/// Such as "leaf-3 port 12 (switch)".
pub(crate) fn title(end: &End) -> Text {
    let mut title = Text::of(Escaped(end.description.text()));
    let space = if title.is_empty() { "" } else { " " };
    put!(title, "{}port {}", space, end.port);
    if end.node.node_type() != NodeType::CA {
        put!(title, " ({})", node_kind(&end.node));
    }
    title
}

/// "up to HDR" if that says it all, or else each speed.
pub(crate) fn speed_list(speeds: Speeds, supported: Speeds) -> Text {
    match speeds.highest() {
        Some(top) if top != Speed::Sdr && speeds == supported.common(Speeds::up_to(top)) => {
            text!("up to {}", top.name())
        }
        _ => list(&mut speeds.iter().map(Speed::name)),
    }
}

pub(crate) fn width_list(widths: Widths) -> Text {
    list(&mut widths.iter().map(|width| width.name()))
}

fn list(names: &mut dyn Iterator<Item = &str>) -> Text {
    let mut text = Text::of(names.next().unwrap_or("none"));
    for name in names {
        put!(text, " {}", name);
    }
    text
}
