//! A port and its peer side by side, and the diagnosis.

use mad_core::port::{Diagnosis, End, NoPeer, Survey};
use mad_core::types::Lid;

use super::{end, speed_list, states, title, width_list};
use crate::session::{Session, note, say};
use crate::text::{Gigabits, nth_word, put};

const SCREEN: usize = 80;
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

const ROWS: [Row; 9] = [
    Row::Title,
    Row::Guid,
    Row::Lid,
    Row::State,
    Row::Width,
    Row::Speed,
    Row::Supports,
    Row::Mtu,
    Row::Key,
];
const LABELS: &str = " GUID LID State Width Speed Supports MTU M_Key ";

fn lid_text(lid: Lid) -> String {
    if lid.is_unicast() {
        format!("{lid}")
    } else {
        "none".into()
    }
}

fn cell(end: &End, row: Row) -> String {
    let (rates, management) = (end.rates(), end.management());
    let active = |name: Option<&'static str>| name.filter(|_| end.is_up()).unwrap_or("-");
    let speeds = |speeds| speed_list(speeds, rates.speeds_supported);
    match row {
        Row::Title => title(end),
        Row::Guid => format!("{}", end.port_guid().unwrap_or(end.node.node_guid())),
        Row::Lid => format!(
            "{} (SM {})",
            lid_text(management.lid()),
            lid_text(management.master_smlid())
        ),
        Row::State => states(&end.info),
        Row::Width => format!(
            "{} (enabled {})",
            active(rates.width.map(|width| width.name())),
            width_list(rates.widths_enabled)
        ),
        Row::Speed => format!(
            "{} (enabled {})",
            active(rates.speed.map(|speed| speed.name())),
            speeds(rates.speeds_enabled)
        ),
        Row::Supports => format!(
            "{}, {}",
            width_list(rates.widths_supported),
            speeds(rates.speeds_supported)
        ),
        Row::Mtu => format!(
            "{}, {}",
            end.info.neighbor_mtu().name().unwrap_or("-"),
            end.info.operational_vls().name().unwrap_or("-")
        ),
        Row::Key => format!(
            "0x{:016x} (level {})",
            management.m_key().0,
            management.m_key_protect_bits().get()
        ),
    }
}

/// Cuts a cell to the screen. Bytes are counted, and no character is wider than its bytes.
fn fit(mut cell: String) -> String {
    if cell.len() > SCREEN - LABEL {
        // What follows the description, the port's number above all, must stay.
        let tail = cell.split_off(
            (cell.len() - 20..)
                .find(|&at| cell.is_char_boundary(at))
                .unwrap_or(0),
        );
        while cell.len() > SCREEN - LABEL - 23 {
            cell.pop();
        }
        put!(cell, "...{tail}");
    }
    cell
}

fn print_table(session: &mut Session<'_>, near: &End, far: Option<&End>) {
    for row in ROWS {
        if row == Row::Key && !session.settings.show_keys {
            continue;
        }
        let left = fit(cell(near, row));
        say!(session, "{:11}{left}", nth_word(LABELS, row as usize));
        if let Some(far) = far {
            let right = fit(cell(far, row));
            let column = (LABEL + COLUMN).min(SCREEN - right.len());
            let mut used = LABEL + left.chars().count();
            if LABEL + left.len() >= column {
                say!(session, "\n");
                used = 0;
            }
            say!(session, "{:1$}{right}", "", column - used);
        }
        say!(session, "\n");
    }
}

fn diagnose(near: &End, far: Option<&End>) -> Diagnosis {
    Diagnosis::of(&near.info, &near.rates(), far.map(End::rates).as_ref())
}

/// The diagnosis in a sentence, with the command that may mend it. `address` is the near port's.
pub(super) fn diagnosis_text(near: &End, far: Option<&End>, address: &str) -> String {
    let rate = Gigabits(near.rates().megabits().unwrap_or(0));
    let (mut text, remedy) = match diagnose(near, far) {
        Diagnosis::Disabled => ("Disabled at this end. Enable".into(), "enable"),
        Diagnosis::Polling => (
            "Polling: there is no cable, or the far end is off or disabled.".into(),
            "",
        ),
        Diagnosis::Training => ("The link is training. Wait".into(), "query"),
        Diagnosis::NotActive => (
            format!("Up at {rate}, but no subnet manager (SM) has made it Active yet."),
            "",
        ),
        Diagnosis::Degraded { allowed_megabits } => (
            format!(
                "{rate}, but both ends allow {}. Retrain",
                Gigabits(allowed_megabits)
            ),
            "reset",
        ),
        Diagnosis::Capped {
            near: true,
            supported_megabits,
        } => (
            format!(
                "{rate}, capped at this end; both support {}. Lift it",
                Gigabits(supported_megabits)
            ),
            "speed max width max reset",
        ),
        Diagnosis::Capped {
            supported_megabits, ..
        } => (
            format!(
                "{rate}, capped at the far end; both support {}.",
                Gigabits(supported_megabits)
            ),
            "",
        ),
        Diagnosis::Pending => (
            format!("{rate}, which is more than is now enabled. Retrain"),
            "reset",
        ),
        _ if far.is_some() => (
            format!("Active at {rate}, the most that both ends support."),
            "",
        ),
        _ => (format!("Active at {rate}."), ""),
    };
    if !remedy.is_empty() {
        let command = format!("ibps {address} {remedy} --wait");
        let gap = if text.len() + command.len() + 7 > SCREEN {
            "\n  "
        } else {
            " "
        };
        put!(text, " with:{gap}{command}");
    }
    text
}

fn diagnosis_name(diagnosis: Diagnosis) -> &'static str {
    match diagnosis {
        Diagnosis::Disabled => "disabled",
        Diagnosis::Polling => "polling",
        Diagnosis::Training => "training",
        Diagnosis::NotActive => "not_active",
        Diagnosis::Degraded { .. } => "degraded",
        Diagnosis::Capped { near: true, .. } => "capped_here",
        Diagnosis::Capped { .. } => "capped_at_peer",
        Diagnosis::Pending => "retrain_pending",
        _ => "healthy",
    }
}

/// Remarks on what the survey asked for and did not get.
pub(crate) fn note_gaps(session: &mut Session<'_>, survey: &Survey) {
    let reason = match survey.far() {
        Err(NoPeer::NotForwarded) => "adapters do not forward; address this port by path",
        Err(NoPeer::NoRoute) => "no route reaches it (63 hops, or no local LID)",
        Err(NoPeer::Silent) => "it does not answer",
        _ => "",
    };
    if !reason.is_empty() {
        note!(session, "The peer is unknown: {reason}.");
    }
    if survey.near().is_ok_and(|end| end.vendor_missing) {
        note!(
            session,
            "The vendor's ExtendedPortInfo got no answer, so FDR10 is unknown."
        );
    }
}

/// Prints the view. The session's notes go inside it, so that the diagnosis is the last line.
#[inline(never)]
pub(crate) fn print(session: &mut Session<'_>, survey: &Survey, near: &End, address: &str) {
    let far = survey.far().ok();
    note_gaps(session, survey);
    let diagnosis = diagnosis_text(near, far, address);
    if session.settings.json {
        end::write_json(session, "port", Some(near));
        end::write_json(session, "peer", far);
        let mut json = session.json();
        json.string("diagnosis", diagnosis_name(diagnose(near, far)));
        json.string("summary", &diagnosis);
    } else {
        print_table(session, near, far);
        note!(session, "{diagnosis}");
    }
}
