//! What a change did, or would do.

use mad_core::port::{Action, Control, End, Outcome as Ending, PLACEHOLDER_LID, Setting};

use super::advice::{self, suggest};
use super::outcome::{for_each_port, value_text};
use super::page::{Page, note, say};
use super::{link, port};
use crate::args::operations::{action_word, field_name, setting_word};
use crate::base::built;
use crate::base::facts::Facts;
use crate::base::failure::Outcome;
use crate::base::names::{rate_name, speed_list, states, width_list};
use crate::base::text::{Hex, Text, put, text};
use crate::ops::report::{PortReport, Report, Verdict};

pub(crate) fn print(page: &mut Page<'_>, report: &Report, dry_run: bool) -> Outcome {
    let result = for_each_port(page, report, &mut |page, port| {
        note_placeholders(page, port, report.is_single);
        let Some(control) = &port.control else {
            if page.style.is_json() && !report.is_single {
                port::write_link(page, port, None);
            }
            return;
        };
        let Ok(before) = control.survey().near() else {
            return;
        };
        note_course(page, port, control, report.is_single);
        if page.style.is_json() {
            write_json(page, port, control, before, dry_run);
        } else if control.has_written() || port.is_good() {
            print_rows(page, port, control, before);
        }
    });
    note_how_to_enable(page, report);
    result
}

/// The port as it was last read, if that reading shows what the change did.
fn after<'r>(report: &'r PortReport, control: &Control) -> Option<&'r End> {
    let is_seen = match control.outcome() {
        Some(Ending::Planned | Ending::Refused(_)) => false,
        Some(_) => true,
        None => matches!(report.verdict, Verdict::LeftWaiting),
    };
    report.latest().filter(|_| is_seen)
}

fn note_course(page: &mut Page<'_>, report: &PortReport, control: &Control, is_single: bool) {
    let spot = &report.spot;
    if !spot.survey.scope().glance {
        link::note_missing_peer(page, &spot.survey);
    }
    spot.end()
        .inspect(|end| link::note_missing_vendor_info(page, end));
    let mut note = Text::new();
    let is_down = report.facts().is_some_and(|facts| !facts.is_up());
    match (control.outcome(), control.plan().action()) {
        _ if !report.is_good() => {}
        (Some(Ending::Planned), _) if is_single => {
            put!(note, "Dry run of {}: no Set was sent.", spot.address())
        }
        (Some(Ending::Planned), _) => return note!(page, "Dry run: no Set was sent."),
        (Some(Ending::Accepted), _) => note
            .add("The port accepted the Set. That took the route away, so it was not read back."),
        _ if report.advice.is_some() => note.add(advice::sentence(report)),
        (_, Some(action)) if action != Action::Disable && is_down => {
            note.add("The link is not up yet.");
            suggest(
                &mut note,
                "Wait",
                &text!("{} --wait", spot.lasting_address()),
            );
        }
        _ => {}
    }
    note_about(page, report, &note, is_single);
}

/// Any plane of the port may have needed one, even where the first could not be read.
fn note_placeholders(page: &mut Page<'_>, report: &PortReport, is_single: bool) {
    let fields = match report.placeholders() {
        (true, true) => "LID and SM LID",
        (true, false) => "LID",
        (false, true) => "SM LID",
        (false, false) => return,
    };
    let note = text!(
        "The port rejected a Set without a LID, so it was sent again with the placeholder 0x{} as its {}.",
        Hex(PLACEHOLDER_LID.0.into(), 1),
        fields
    );
    note_about(page, report, &note, is_single);
}

fn note_about(page: &mut Page<'_>, report: &PortReport, note: &Text, is_single: bool) {
    let note = note.trim_ascii_end();
    match is_single || note.is_empty() {
        true => note!(page, "{}", note),
        false => note!(page, "{}: {}", report.spot.label(), note),
    }
}

/// The commands that enable what this one disabled, or may have: one for each node.
fn note_how_to_enable(page: &mut Page<'_>, report: &Report) {
    const BETWEEN: &str = " enable\n  ibps ";
    let (mut commands, mut last_node) = (Text::new(), Text::new());
    for port in &report.ports {
        // A plane that was disabled before stays so.
        if port.planes.iter().any(|plane| plane.disabled.is_none()) {
            for address in port
                .planes
                .iter()
                .filter_map(|plane| plane.disabled.as_ref())
            {
                put!(commands, "{}{}", BETWEEN, address);
            }
            last_node.clear();
        // Nothing reaches a port that has taken its own route away.
        } else if let Some(end) = port.spot.end()
            && port.has_disabled()
            && !port.spot.needs_port()
        {
            let node = port.spot.lasting_node(end);
            match built::LISTS && node == last_node {
                true => commands.push(','),
                false => put!(commands, "{}{}", BETWEEN, &node),
            }
            commands.add(port.spot.number());
            last_node = node;
        }
    }
    match commands.get(BETWEEN.len()..) {
        None => {}
        Some(command) if report.ports.len() == 1 && !command.contains('\n') => {
            note!(page, "Enable it with: ibps {} enable", command)
        }
        Some(commands) => note!(page, "Enable them with:\n  ibps {} enable", commands),
    }
}

fn print_row(page: &mut Page<'_>, label: &str, old: Text, new: Option<Text>) {
    let mut row = Text::of(label).padded(22, ' ');
    row.add(old);
    if let Some(new) = new {
        put!(row, " -> {}", new);
    }
    say!(page, "{}\n", row);
}

/// Whether the subnet manager runs behind the far port, or the near one has it down as doing so.
fn is_managers(near: &End, far: &End) -> bool {
    let has_its_lid =
        far.info.lid().is_unicast() && far.info.lid() == near.management().master_smlid();
    !far.is_switch() && (far.info.capability_mask().is_sm() || has_its_lid)
}

fn print_rows(page: &mut Page<'_>, report: &PortReport, control: &Control, before: &End) {
    let plan = control.plan();
    let is_done = report.is_good()
        || matches!(
            report.verdict,
            Verdict::LeftWaiting | Verdict::Ended(Ending::WaitExpired)
        );
    let verb = match control.outcome() {
        _ if plan.is_empty() => "Nothing to change at",
        Some(Ending::Planned) => "Would change",
        _ if is_done && (report.is_good() || report.latest().is_some()) => "Changed",
        _ => "Tried to change",
    };
    let guid = before.port_guid().unwrap_or(before.node.node_guid());
    say!(page, "{} {}, {}\n", verb, page.names.title(before), guid);
    if let Ok(far) = control.survey().far() {
        let remark = if is_managers(before, far) {
            ", the subnet manager's port"
        } else {
            ""
        };
        print_row(
            page,
            "Peer",
            text!("{}{}", page.names.title(far), remark),
            None,
        );
    }
    let after = after(report, control).map(Facts::of);
    let old_state = states(&Facts::of(before));
    let new_state = after
        .as_ref()
        .map(states)
        .or(plan.action().map(|action| Text::of(action_word(action))));
    let new_state = new_state.filter(|new| *new != old_state);
    print_row(page, "State", old_state, new_state);
    let (old, new) = (before.rates(), plan.preview(before).rates());
    if old.widths_enabled != new.widths_enabled {
        print_row(
            page,
            "Widths enabled",
            width_list(old.widths_enabled),
            Some(width_list(new.widths_enabled)),
        );
    }
    if old.speeds_enabled != new.speeds_enabled {
        let list = |speeds| speed_list(speeds, old.speeds_supported);
        print_row(
            page,
            "Speeds enabled",
            list(old.speeds_enabled),
            Some(list(new.speeds_enabled)),
        );
    }
    for (setting, value) in plan.values().iter() {
        let (old, new) = (
            value_text(page, setting, setting.read(before)),
            value_text(page, setting, value),
        );
        print_row(page, field_name(setting), old, Some(new));
    }
    if let Some(mut rate) = after
        .as_ref()
        .and_then(rate_name)
        .filter(|_| plan.action().is_some())
    {
        if plan.retrains() && report.is_good() {
            rate.add(", retrained");
        }
        print_row(page, "Link", rate, None);
    }
}

fn write_json(
    page: &mut Page<'_>,
    report: &PortReport,
    control: &Control,
    before: &End,
    dry_run: bool,
) {
    let (plan, show_keys) = (control.plan(), page.style.show_keys);
    port::write_link(page, report, Some(before));
    port::write_end(page, "after", after(report, control));
    let json = page.json();
    json.flag("dry_run", dry_run);
    json.flag("set_sent", control.has_written());
    json.flag("placeholder_lid", report.placeholders() != (false, false));
    json.string_or_null("action", plan.action().map(action_word));
    json.open("changes", '[');
    for (setting, value) in plan.values().iter() {
        json.open("", '{');
        json.string("operation", setting_word(setting));
        json.string("field", field_name(setting));
        for (key, value) in [("old", setting.read(before)), ("new", value)] {
            match setting {
                Setting::MKey => json.hex(key, Some(value).filter(|_| show_keys)),
                _ => json.number(key, value as u32),
            }
        }
        json.close('}');
    }
    json.close(']');
}
