//! The words for InfiniBand's states, nodes and statuses, for reports and for failures.

use mad_core::port::{Speed, Speeds, Widths};
use mad_core::smp::NodeInfo;
use mad_core::types::{NodeType, PhysicalState, PortState, Status, StatusCode};

use super::facts::Facts;
use super::text::{Hex, Text, put, text};

pub(crate) const UNKNOWN: &str = "unknown";

pub(crate) fn state_name(state: Option<PortState>) -> &'static str {
    state.and_then(PortState::name).unwrap_or(UNKNOWN)
}

pub(crate) fn physical_name(state: Option<PhysicalState>) -> &'static str {
    state.and_then(PhysicalState::name).unwrap_or(UNKNOWN)
}

/// Such as "Active, LinkUp".
pub(crate) fn states(facts: &Facts) -> Text {
    text!(
        "{}, {}",
        state_name(facts.state),
        physical_name(facts.physical)
    )
}

/// Such as "4X HDR".
pub(crate) fn rate_name(facts: &Facts) -> Option<Text> {
    let (width, speed) = facts.rate?;
    Some(text!("{} {}", width.name(), speed.name()))
}

pub(crate) fn node_kind(node: &NodeInfo) -> &'static str {
    match node.node_type() {
        NodeType::CA => "adapter",
        NodeType::SWITCH => "switch",
        NodeType::ROUTER => "router",
        _ => UNKNOWN,
    }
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

/// A port's supported speeds. A ConnectX-7 lacks DDR and QDR, and "up to NDR" would hide that.
pub(crate) fn supported_speed_list(supported: Speeds) -> Text {
    let top = supported.highest();
    let is_gap =
        |&speed: &Speed| Some(speed) < top && speed != Speed::Fdr10 && !supported.contains(speed);
    match Speed::ALL.iter().any(is_gap) {
        true => list(&mut supported.iter().map(Speed::name)),
        false => speed_list(supported, supported),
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

/// Many names in few words, such as `mlx5_[0-7]/1`.
pub(crate) fn fold_texts(names: &[Text]) -> Text {
    let names: Vec<_> = names.iter().map(|name| name.as_bytes()).collect();
    Text::of(str::from_utf8(&super::hostlist::fold(&names)).unwrap_or_default())
}

pub(crate) fn status_words(status: Status) -> Text {
    let words = match status.code() {
        StatusCode::BAD_VERSION => "unsupported version",
        StatusCode::METHOD_UNSUPPORTED => "method not supported",
        StatusCode::ATTRIBUTE_UNSUPPORTED => "attribute not supported",
        StatusCode::INVALID_VALUE => "invalid field or modifier",
        _ if status.busy() => "busy",
        _ if status.redirect() => "redirected",
        _ => "unknown error",
    };
    text!("{} (status 0x{})", words, Hex(status.into_bits().into(), 4))
}
