//! What a change did, or would do.

use mad_core::port::{Action, Diagnosis, End, Outcome, Setting};

use super::page::{Page, note, say};
use super::ports::{print_all, whole_rate, write_all};
use super::suggestion::value_text;
use super::{advice, change_table, ending, link, port, undo};
use crate::args::operations::{action_word, field_name, setting_word};
use crate::base::digest::Digest;
use crate::base::facts::Facts;
use crate::base::failure::Fallible;
use crate::base::names::{speed_list, states, width_list};
use crate::base::text::{Hex, Text, put, text};
use crate::ops::change::{ChangeReport, Changed, ChangedPort};
use crate::ops::result::Verdict;
use crate::ops::suggestion::{Aim, Suggestion};

pub(crate) fn print(page: &mut Page<'_>, report: &ChangeReport) -> Fallible {
    let is_table = report.ports.ports.len() > 1 && !page.style.is_verbose;
    let (mut unchanged, mut remarks) = (Digest::default(), Digest::default());
    let result = print_all(page, &report.ports, &mut |page, port| {
        match &port.particulars {
            Some(changed) if is_table => add_remarks(page, &mut remarks, port, changed),
            Some(changed) => {
                note_course(page, report, port, changed);
                if is_shown(port, changed) {
                    print_rows(page, port, changed);
                }
            }
            None => {
                if let Some(facts) = port.latest.filter(|_| port.is_good()) {
                    let line = text!(
                        "Nothing to change at {}: {}",
                        &port.seen.label,
                        states(&facts)
                    );
                    unchanged.add(&port.seen.label, &line);
                }
            }
        }
        ending::failure(page, port)
    });
    if is_table {
        let ports = report.ports.ports.iter();
        let rows = ports.filter_map(|port| Some((port, port.particulars.as_ref()?)));
        let rows: Vec<_> = rows
            .filter(|(port, changed)| is_shown(port, changed))
            .collect();
        change_table::print(page, &rows);
        remarks
            .counted_sentences()
            .for_each(|remark| page.note(remark));
        page.is_tight = true;
    }
    unchanged
        .sentences()
        .for_each(|line| say!(page, "{}\n", line));
    note_ending(page, report);
    result
}

pub(crate) fn write(page: &mut Page<'_>, report: &ChangeReport) -> Fallible {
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
    note_ending(page, report);
    result
}

fn is_shown(port: &ChangedPort, changed: &Changed) -> bool {
    changed.has_written || port.is_good()
}

/// How many cables a fence cut, what rests on the baseline, and the way back.
fn note_ending(page: &mut Page<'_>, report: &ChangeReport) {
    let plural = |count| if count == 1 { "" } else { "s" };
    let cut = report.cables_written();
    let is_fence = report.is_fence && cut > 0 && !report.ports.is_single;
    let summary = match &report.on_trust {
        Some((count, path)) if is_fence => {
            text!(
                "Cut {} cable{}, {} on the word of {}.",
                cut,
                plural(cut),
                *count,
                path
            )
        }
        Some((count, path)) => text!(
            "Took {} port{} on the word of {}.",
            *count,
            plural(*count),
            path
        ),
        None if is_fence => text!("Cut {} cable{}.", cut, plural(cut)),
        None => Text::new(),
    };
    page.note(summary);
    undo::note(page, &report.way_back, report.ports.is_single);
}

/// What there is to say of a port beyond its row in the table.
fn add_remarks(page: &mut Page<'_>, remarks: &mut Digest, port: &ChangedPort, changed: &Changed) {
    note_gaps(page, port, changed, false);
    let label = change_table::label(page, port);
    if (port.seen.far.as_ref()).is_ok_and(|far| is_managers(&changed.before, far))
        && is_shown(port, changed)
    {
        remarks.add_labelled(&label, "Its peer is the subnet manager's port.");
    }
    let diagnosis = port.advice.as_ref().map(|advice| advice.diagnosis);
    // The row shows that the link is down, and no one command waits for ports of several nodes.
    let is_plain_wait = port.advice.is_none() && !port.seen.is_local && changed.after().is_some();
    match course(page, port, changed) {
        _ if changed.ending == Some(Outcome::Planned) => note!(page, "Dry run: no Set was sent."),
        remark if remark.is_empty() || is_plain_wait => {}
        _ if diagnosis == Some(Diagnosis::Healthy) => {}
        // Without its rate, which the row has, every port can share it.
        _ if diagnosis == Some(Diagnosis::NotActive) => {
            let mut remark = text!("No subnet manager has made it Active yet.");
            port.advice
                .iter()
                .for_each(|it| advice::add_remedy(page, &mut remark, it));
            remarks.add_labelled(&label, &remark);
        }
        remark => remarks.add_labelled(&label, &remark),
    }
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

fn note_gaps(page: &mut Page<'_>, port: &ChangedPort, changed: &Changed, is_single: bool) {
    note_placeholder(page, port, changed, is_single);
    if changed.needs_peer {
        link::note_missing_peer(page, &port.seen.far);
    }
    link::note_missing_vendor_info(page, &changed.before);
}

fn note_course(page: &mut Page<'_>, report: &ChangeReport, port: &ChangedPort, changed: &Changed) {
    let is_single = report.ports.is_single;
    note_gaps(page, port, changed, is_single);
    // What to do next is the last thing to be said.
    if is_single {
        undo::note(page, &report.way_back, true);
    }
    match changed.ending {
        Some(Outcome::Planned) if is_single => {
            note!(page, "Dry run of {}: no Set was sent.", &port.seen.address)
        }
        Some(Outcome::Planned) => note!(page, "Dry run: no Set was sent."),
        _ => {
            let note = course(page, port, changed);
            note_about(page, port, &note, report.ports.ports.len() == 1);
        }
    }
}

/// Where a change that succeeded has left the link, and what to do next.
fn course(page: &mut Page<'_>, port: &ChangedPort, changed: &Changed) -> Text {
    let mut note = Text::new();
    let is_down = port.latest.is_some_and(|facts| !facts.is_up());
    match (changed.ending, changed.plan.action()) {
        _ if !port.is_good() => {}
        (Some(Outcome::Planned), _) => {}
        (Some(Outcome::Accepted), _) => note
            .add("The port accepted the Set. That took the route away, so it was not read back."),
        _ if port.advice.is_some() => note.add(sentence(page, port, changed)),
        (_, Some(action)) if action != Action::Disable && is_down => {
            note.add("The link is not up yet.");
            let wait = Suggestion::to_look(Aim::Wait, port.seen.lasting.clone());
            page.suggest(&mut note, "Wait", &wait);
        }
        _ => {}
    }
    note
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

/// The far end before the change, or else the one that was seen to come up.
pub(super) fn peer<'p>(port: &'p ChangedPort, changed: &'p Changed) -> Option<&'p End> {
    port.seen.far.as_ref().ok().or(changed.newcomer.as_ref())
}

/// Whether the change was made, whatever became of the wait.
pub(super) fn is_done(port: &ChangedPort) -> bool {
    let only_wait_failed = matches!(
        port.verdict,
        Verdict::Ended(Outcome::NotAwaited | Outcome::WaitExpired)
    );
    port.is_good() || (only_wait_failed && port.latest.is_some())
}

/// Each value that changes, with its old and new. A raw field needs `-v` if words say the same.
pub(super) fn value_changes(page: &Page<'_>, changed: &Changed) -> Vec<(&'static str, Text, Text)> {
    let (plan, before, mut changes) = (&changed.plan, &changed.before, Vec::new());
    let (old, new) = (before.rates(), plan.preview(before).rates());
    let has_widths = old.widths_enabled != new.widths_enabled;
    let has_speeds = old.speeds_enabled != new.speeds_enabled;
    if has_widths {
        changes.push((
            "Widths enabled",
            width_list(old.widths_enabled),
            width_list(new.widths_enabled),
        ));
    }
    if has_speeds {
        let list = |speeds| speed_list(speeds, old.speeds_supported);
        changes.push((
            "Speeds enabled",
            list(old.speeds_enabled),
            list(new.speeds_enabled),
        ));
    }
    for (setting, value) in plan.values().iter() {
        let is_in_words = match setting {
            Setting::Width => has_widths,
            _ => setting.is_rate() && has_speeds,
        };
        if page.style.is_verbose || !is_in_words {
            let old = value_text(page, setting, setting.read(before));
            changes.push((field_name(setting), old, value_text(page, setting, value)));
        }
    }
    changes
}

fn print_rows(page: &mut Page<'_>, port: &ChangedPort, changed: &Changed) {
    let (plan, before) = (&changed.plan, &changed.before);
    let verb = match changed.ending {
        _ if plan.is_empty() => "Nothing to change at",
        Some(Outcome::Planned) => "Would change",
        _ if is_done(port) => "Changed",
        _ => "Tried to change",
    };
    let guid = before.port_guid().unwrap_or(before.node.node_guid());
    say!(page, "{} {}, {}\n", verb, page.names.title(before), guid);
    if let Some(far) = peer(port, changed) {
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
    for (field, old, new) in value_changes(page, changed) {
        print_row(page, field, old, Some(new));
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
