//! A port and its peer side by side, and the diagnosis.

use mad_core::port::{Diagnosis, End, NoPeer, Survey};
use mad_core::types::Lid;

use super::{end, speed_list, states, title, width_list};
use crate::session::{Session, note, say};
use crate::text::{Gigabits, Hex, Text, nth_word, put, text};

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

fn lid_text(lid: Lid) -> Text {
    if lid.is_unicast() {
        Text::of(lid)
    } else {
        text!("none")
    }
}

fn cell(end: &End, row: Row) -> Text {
    let (rates, management) = (end.rates(), end.management());
    let active = |name: Option<&'static str>| name.filter(|_| end.is_up()).unwrap_or("-");
    let speeds = |speeds| speed_list(speeds, rates.speeds_supported);
    match row {
        Row::Title => title(end),
        Row::Guid => Text::of(end.port_guid().unwrap_or(end.node.node_guid())),
        Row::Lid => text!(
            "{} (SM {})",
            lid_text(management.lid()),
            lid_text(management.master_smlid())
        ),
        Row::State => states(&end.info),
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
            speeds(rates.speeds_supported)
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

/// Cuts a cell to the screen. Bytes are counted, and no character is wider than its bytes.
#[inline(never)]
fn fit(cell: Text) -> Text {
    // What follows the description, the port's number above all, must stay.
    const TAIL: usize = 20;
    if cell.len() <= SCREEN - LABEL {
        return cell;
    }
    let head = (0..=SCREEN - LABEL - TAIL - 3)
        .rev()
        .find_map(|end| cell.get(..end));
    let tail = (cell.len() - TAIL..cell.len()).find_map(|start| cell.get(start..));
    text!(
        "{}...{}",
        head.unwrap_or_default(),
        tail.unwrap_or_default()
    )
}

fn print_table(session: &mut Session<'_>, near: &End, far: Option<&End>) {
    for &row in &ROWS {
        if row == Row::Key && !session.settings.show_keys {
            continue;
        }
        let mut line = Text::of(nth_word(LABELS, row as usize)).padded(LABEL, ' ');
        line.add(fit(cell(near, row)));
        if let Some(far) = far {
            let right = fit(cell(far, row));
            let column = (LABEL + COLUMN).min(SCREEN - right.len());
            if line.len() >= column {
                say!(session, "{}\n", &line);
                line.clear();
            }
            line = line.padded(column, ' ');
            line.add(right);
        }
        say!(session, "{}\n", line);
    }
}

fn diagnose(near: &End, far: Option<&End>) -> Diagnosis {
    Diagnosis::of(&near.info, &near.rates(), far.map(End::rates).as_ref())
}

/// The diagnosis in a sentence, with the command that may mend it. `address` is the near port's.
pub(super) fn diagnosis_text(near: &End, far: Option<&End>, address: &Text) -> Text {
    let rate = Gigabits(near.rates().megabits().unwrap_or(0));
    let (mut text, remedy) = match diagnose(near, far) {
        Diagnosis::Disabled => (text!("Disabled at this end. Enable"), "enable"),
        Diagnosis::Polling => (
            text!("Polling: there is no cable, or the far end is off or disabled."),
            "",
        ),
        Diagnosis::Training => (text!("The link is training. Wait"), "query"),
        Diagnosis::NotActive => (
            text!(
                "Up at {}, but no subnet manager (SM) has made it Active yet.",
                rate
            ),
            "",
        ),
        Diagnosis::Degraded { allowed_megabits } => (
            text!(
                "{}, but both ends allow {}. Retrain",
                rate,
                Gigabits(allowed_megabits)
            ),
            "reset",
        ),
        Diagnosis::Capped {
            near: true,
            supported_megabits,
        } => (
            text!(
                "{}, capped at this end; both support {}. Lift it",
                rate,
                Gigabits(supported_megabits)
            ),
            "speed max width max reset",
        ),
        Diagnosis::Capped {
            supported_megabits, ..
        } => (
            text!(
                "{}, capped at the far end; both support {}.",
                rate,
                Gigabits(supported_megabits)
            ),
            "",
        ),
        Diagnosis::Pending => (
            text!("{}, which is more than is now enabled. Retrain", rate),
            "reset",
        ),
        _ if far.is_some() => (
            text!("Active at {}, the most that both ends support.", rate),
            "",
        ),
        _ => (text!("Active at {}.", rate), ""),
    };
    if !remedy.is_empty() {
        let command = text!("ibps {} {} --wait", address, remedy);
        let gap = if text.len() + command.len() + 7 > SCREEN {
            "\n  "
        } else {
            " "
        };
        put!(text, " with:{}{}", gap, command);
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
        note!(session, "The peer is unknown: {}.", reason);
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
pub(crate) fn print(session: &mut Session<'_>, survey: &Survey, near: &End, address: &Text) {
    let far = survey.far().ok();
    note_gaps(session, survey);
    let diagnosis = diagnosis_text(near, far, address);
    if session.settings.json {
        end::write_json(session, "port", Some(near));
        end::write_json(session, "peer", far);
        let json = session.json();
        json.string("diagnosis", diagnosis_name(diagnose(near, far)));
        json.string("summary", &diagnosis);
    } else {
        print_table(session, near, far);
        note!(session, "{}", diagnosis);
    }
}
