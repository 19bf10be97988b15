//! A port and its peer side by side.

use mad_core::port::{End, NoPeer, PLACEHOLDER_LID};
use mad_core::types::Lid;

use super::page::{Page, note, say};
use super::table::{SCREEN, fit};
use crate::base::facts::Facts;
use crate::base::name_map::NameMap;
use crate::base::names::{speed_list, states, supported_speed_list, width_list};
use crate::base::text::{Hex, Text, text};

const LABEL: usize = 11;
const COLUMN: usize = 35;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Row {
    Title,
    Guid,
    Lid,
    State,
    Width,
    Speed,
    Supports,
    Mtu,
    Key,
}

const ROWS: [(Row, &str); 9] = [
    (Row::Title, ""),
    (Row::Guid, "GUID"),
    (Row::Lid, "LID"),
    (Row::State, "State"),
    (Row::Width, "Width"),
    (Row::Speed, "Speed"),
    (Row::Supports, "Supports"),
    (Row::Mtu, "MTU"),
    (Row::Key, "M_Key"),
];

fn lid_text(lid: Lid) -> Text {
    match lid {
        PLACEHOLDER_LID => text!("{} placeholder", lid),
        _ if lid.is_unicast() => Text::of(lid),
        _ => text!("none"),
    }
}

fn cell(names: &NameMap, end: &End, row: Row) -> Text {
    let (rates, management) = (end.rates(), end.management());
    let active = |name: Option<&'static str>| name.filter(|_| end.is_up()).unwrap_or("-");
    let speeds = |speeds| speed_list(speeds, rates.speeds_supported);
    match row {
        Row::Title => names.title(end),
        Row::Guid => Text::of(end.port_guid().unwrap_or(end.node.node_guid())),
        Row::Lid => text!(
            "{} (SM {})",
            lid_text(management.lid()),
            lid_text(management.master_smlid())
        ),
        Row::State if end.is_stateless() => text!("none"),
        Row::State => states(&Facts::of(end)),
        Row::Width => text!(
            "{} (enabled {})",
            active(rates.width.map(|width| width.name())),
            width_list(rates.widths_enabled)
        ),
        Row::Speed => text!(
            "{} (enabled {})",
            active(rates.speed.map(|speed| speed.name())),
            speeds(rates.speeds_enabled)
        ),
        Row::Supports => text!(
            "{}, {}",
            width_list(rates.widths_supported),
            supported_speed_list(rates.speeds_supported)
        ),
        Row::Mtu => text!(
            "{}, {}",
            end.info.neighbor_mtu().name().unwrap_or("-"),
            end.info.operational_vls().name().unwrap_or("-")
        ),
        Row::Key => text!(
            "0x{} (level {})",
            Hex(management.m_key().0, 16),
            management.m_key_protect_bits().get()
        ),
    }
}

pub(super) fn print_table(page: &mut Page<'_>, near: &End, far: Option<&End>) {
    for &(row, label) in &ROWS {
        if row == Row::Key && !page.style.show_keys {
            continue;
        }
        let far = far.map(|far| cell(page.names, far, row));
        print_row(page, label, cell(page.names, near, row), far);
    }
}

/// One row of the view. The far end's cell moves to a line of its own if it must.
pub(super) fn print_row(page: &mut Page<'_>, label: &str, near: Text, far: Option<Text>) {
    let mut line = Text::of(label).padded(LABEL, ' ');
    line.add(fit(near, SCREEN - LABEL));
    if let Some(far) = far {
        let right = fit(far, SCREEN - LABEL);
        let column = (LABEL + COLUMN).min(SCREEN - right.len());
        if line.len() >= column {
            say!(page, "{}\n", &line);
            line.clear();
        }
        line = line.padded(column, ' ');
        line.add(right);
    }
    say!(page, "{}\n", line);
}

/// Remarks on a peer that was asked for and not read.
pub(super) fn note_missing_peer(page: &mut Page<'_>, far: &Result<End, NoPeer>) {
    let reason = match far {
        Err(NoPeer::NotForwarded) => {
            "adapters do not forward, and no path through this port was taken; check and counters look for one"
        }
        Err(NoPeer::NoRoute) => "no route reaches it (63 hops, or no local LID)",
        Err(NoPeer::Silent) => "it does not answer",
        _ => return,
    };
    note!(page, "The peer is unknown: {}.", reason);
}

pub(super) fn note_missing_vendor_info(page: &mut Page<'_>, end: &End) {
    if end.vendor.is_missing() {
        note!(
            page,
            "The vendor's ExtendedPortInfo got no answer, so FDR10 is unknown."
        );
    }
}
