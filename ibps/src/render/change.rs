//! What a change did, or would do.

use mad_core::port::{Action, End, Outcome as Ending, Setting};

use super::page::{Page, note, say};
use super::ports::{print_all, whole_rate, write_all};
use super::suggestion::value_text;
use super::{advice, ending, link, port, undo};
use crate::args::operations::{action_word, field_name, setting_word};
use crate::base::facts::Facts;
use crate::base::failure::Outcome;
use crate::base::names::{speed_list, states, width_list};
use crate::base::text::{Hex, Text, put, text};
use crate::ops::change::{ChangeReport, Changed, ChangedPort};
use crate::ops::result::Verdict;
use crate::ops::suggestion::{Aim, Suggestion};

pub(crate) fn print(page: &mut Page<'_>, report: &ChangeReport) -> Outcome {
    let is_single = report.ports.is_single;
    let result = print_all(page, &report.ports, &mut |page, port| {
        if let Some(changed) = &port.particulars {
            note_course(page, report, port, changed);
            if changed.has_written || port.is_good() {
                print_rows(page, port, changed);
            }
        } else if let Some(facts) = port.latest.filter(|_| port.is_good()) {
            say!(
                page,
                "Nothing to change at {}: {}\n",
                &port.seen.label,
                states(&facts)
            );
        }
        ending::failure(page, port)
    });
    undo::note(page, &report.way_back, is_single);
    result
}

pub(crate) fn write(page: &mut Page<'_>, report: &ChangeReport) -> Outcome {
    let is_single = report.ports.is_single;
    let result = write_all(page, &report.ports, &mut |page, port| {
        match &port.particulars {
            Some(changed) => {
                note_course(page, report, port, changed);
                write_port(page, port, changed, report.is_dry_run);
            }
            None if port.seen.sysfs.is_some() => {
                port::write_link(page, port, None);
                page.json().flag("set_sent", false);
            }
            None if !is_single => port::write_link(page, port, None),
            None => {}
        }
        ending::failure(page, port)
    });
    undo::note(page, &report.way_back, is_single);
    result
}

/// The link's diagnosis after the change, with the command that may mend it.
pub(super) fn sentence(page: &mut Page<'_>, port: &ChangedPort, changed: &Changed) -> Text {
    match &port.advice {
        Some(advice) if changed.awaits_training => {
            let mut text = text!("This takes effect at the next link training.");
            advice::add_remedy(page, &mut text, advice);
            text
        }
        _ => advice::sentence(page, port),
    }
}

fn note_course(page: &mut Page<'_>, report: &ChangeReport, port: &ChangedPort, changed: &Changed) {
    let is_single = report.ports.is_single;
    note_placeholder(page, port, changed, is_single);
    if changed.needs_peer {
        link::note_missing_peer(page, &port.seen.far);
    }
    link::note_missing_vendor_info(page, &changed.before);
    // What to do next is the last thing to be said.
    if is_single {
        undo::note(page, &report.way_back, true);
    }
    let mut note = Text::new();
    let is_down = port.latest.is_some_and(|facts| !facts.is_up());
    match (changed.ending, changed.plan.action()) {
        _ if !port.is_good() => {}
        (Some(Ending::Planned), _) if is_single => {
            put!(note, "Dry run of {}: no Set was sent.", &port.seen.address)
        }
        (Some(Ending::Planned), _) => return note!(page, "Dry run: no Set was sent."),
        (Some(Ending::Accepted), _) => note
            .add("The port accepted the Set. That took the route away, so it was not read back."),
        _ if port.advice.is_some() => note.add(sentence(page, port, changed)),
        (_, Some(action)) if action != Action::Disable && is_down => {
            note.add("The link is not up yet.");
            let wait = Suggestion::to_look(Aim::Wait, port.seen.lasting.clone());
            page.suggest(&mut note, "Wait", &wait);
        }
        _ => {}
    }
    note_about(page, port, &note, is_single);
}

fn note_placeholder(page: &mut Page<'_>, port: &ChangedPort, changed: &Changed, is_single: bool) {
    let Some(placeholder) = changed.placeholder else {
        return;
    };
    let note = text!(
        "The port rejected a Set without a LID, so it was sent again with the placeholder 0x{} as its {}.",
        Hex(placeholder.lid.0.into(), 1),
        match (placeholder.as_lid, placeholder.as_sm_lid) {
            (true, true) => "LID and SM LID",
            (true, false) => "LID",
            (false, _) => "SM LID",
        }
    );
    note_about(page, port, &note, is_single);
}

fn note_about(page: &mut Page<'_>, port: &ChangedPort, note: &Text, is_single: bool) {
    let note = note.trim_ascii_end();
    match is_single || note.is_empty() {
        true => note!(page, "{}", note),
        false => note!(page, "{}: {}", &port.seen.label, note),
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

fn print_rows(page: &mut Page<'_>, port: &ChangedPort, changed: &Changed) {
    let (plan, before) = (&changed.plan, &changed.before);
    let is_done = matches!(
        port.verdict,
        Verdict::Good | Verdict::Ended(Ending::NotAwaited | Ending::WaitExpired)
    );
    let verb = match changed.ending {
        _ if plan.is_empty() => "Nothing to change at",
        Some(Ending::Planned) => "Would change",
        _ if is_done && (port.is_good() || port.latest.is_some()) => "Changed",
        _ => "Tried to change",
    };
    let guid = before.port_guid().unwrap_or(before.node.node_guid());
    say!(page, "{} {}, {}\n", verb, page.names.title(before), guid);
    if let Ok(far) = &port.seen.far {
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
    let after = changed.after().map(Facts::of);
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
    if let Some(mut rate) = whole_rate(port).filter(|_| after.is_some() && plan.action().is_some())
    {
        if plan.retrains() && port.is_good() {
            rate.add(", retrained");
        }
        print_row(page, "Link", rate, None);
    }
}

fn write_port(page: &mut Page<'_>, port: &ChangedPort, changed: &Changed, is_dry_run: bool) {
    let (plan, before, show_keys) = (&changed.plan, &changed.before, page.style.show_keys);
    port::write_link(page, port, Some(before));
    port::write_end(page, "after", changed.after(), port.megabits());
    let json = page.json();
    json.flag("dry_run", is_dry_run);
    json.flag("set_sent", changed.has_written);
    json.flag("placeholder_lid", changed.placeholder.is_some());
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
