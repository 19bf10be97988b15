//! What a change did, or would do.

use mad_core::port::{Action, Control, End, Options, Outcome, PLACEHOLDER_LID, Plan, Setting};

use super::link::{diagnosis_text, note_gaps};
use super::{end, speed_list, states, title, width_list};
use crate::args::operations::{action_word, setting_word};
use crate::session::{Session, note, say};
use crate::text::{Hex, Text, nth_word, put, text};

/// In the order of [`Setting::ALL`].
const FIELD_NAMES: &str = "LinkSpeedEnabled LinkSpeedExtEnabled LinkSpeedExtEnabled2 Mlnx.LinkSpeedEnabled \
    LinkWidthEnabled OperationalVLs NeighborMTU LID MasterSMLID LMC M_Key M_KeyLeasePeriod M_KeyProtectBits ";

pub(super) fn field_name(setting: Setting) -> &'static str {
    nth_word(FIELD_NAMES, setting as usize)
}

/// A value as it would be typed. For a hidden key that is a word that makes ibps ask for it.
pub(super) fn value_text(session: &Session<'_>, setting: Setting, value: u64) -> Text {
    match setting {
        Setting::MKey if session.settings.show_keys => text!("0x{}", Hex(value, 16)),
        Setting::MKey => text!("KEY"),
        _ => Text::of(value),
    }
}

/// Adds what cannot be taken back, and the command that undoes the rest.
pub(crate) fn add_undo(
    session: &Session<'_>,
    message: &mut Text,
    plan: &Plan,
    before: &End,
    address: &Text,
) {
    let undo = plan.undo(before);
    let (mut what, mut words) = ("change", Text::new());
    for (setting, _) in plan.values().iter() {
        let old = value_text(session, setting, setting.read(before));
        if undo.values().get(setting).is_some() {
            put!(words, " {} {}", setting_word(setting), old);
        } else {
            what = "rest";
            put!(
                *message,
                ". {} cannot be set back to {}",
                field_name(setting),
                old
            );
        }
    }
    if undo.action.is_some() {
        put!(words, " {}", action_word(undo.action));
    }
    if !undo.is_empty() {
        put!(
            *message,
            ". Undo the {} with: ibps {}{}",
            what,
            address,
            words
        );
    }
}

/// The port as it was last read, if that reading shows what the change did.
fn after(control: &Control) -> Option<&End> {
    let is_seen = !matches!(
        control.outcome()?,
        Outcome::Planned | Outcome::Refused(_) | Outcome::OtherNode
    );
    control.latest().filter(|_| is_seen)
}

#[inline(never)]
pub(crate) fn print(
    session: &mut Session<'_>,
    control: &Control,
    before: &End,
    options: Options,
    address: &Text,
) {
    note_gaps(session, control.survey());
    if control.used_placeholder() {
        note!(
            session,
            "The port rejected a Set without a LID, so it was sent again with the placeholder LID 0x{}.",
            Hex(PLACEHOLDER_LID.0.into(), 1)
        );
    }
    note_next_step(session, control, before, options, address);
    if session.settings.json {
        write_json(session, control, before, options);
    } else if control.has_written() || control.outcome().is_some_and(Outcome::is_success) {
        print_rows(session, control, before);
    }
}

fn note_next_step(
    session: &mut Session<'_>,
    control: &Control,
    before: &End,
    options: Options,
    address: &Text,
) {
    let plan = control.plan();
    match (control.outcome(), control.latest()) {
        (Some(Outcome::Planned), _) => {
            return note!(session, "Dry run of {}: no Set was sent.", address);
        }
        (Some(Outcome::Accepted), _) => {
            return note!(
                session,
                "The port accepted the Set. That took the route away, so it was not read back."
            );
        }
        (Some(Outcome::Done), Some(latest)) if options.until.is_some() => {
            note!(
                session,
                "{}",
                diagnosis_text(latest, control.survey().far().ok(), address)
            );
        }
        (Some(Outcome::Done), _) if plan.action() == Some(Action::Disable) => {
            note!(session, "Enable it with: ibps {} enable", address)
        }
        (Some(Outcome::Done), Some(latest)) if plan.action().is_some() && !latest.is_up() => {
            note!(
                session,
                "The link is not up yet. Wait with: ibps {} --wait",
                address
            );
        }
        (Some(Outcome::Done), _) => {}
        _ => return,
    }
    if plan.values().has_rates() && !plan.retrains() && plan.action() != Some(Action::Enable) {
        let retrain = if before.is_up() {
            text!(" Retrain with: ibps {} reset --wait", address)
        } else {
            Text::new()
        };
        note!(
            session,
            "This takes effect at the next link training.{}",
            retrain
        );
    }
}

fn print_rows(session: &mut Session<'_>, control: &Control, before: &End) {
    let plan = control.plan();
    let verb = match control.outcome() {
        _ if plan.is_empty() => "Nothing to change at",
        Some(Outcome::Planned) => "Would change",
        Some(Outcome::Done | Outcome::Accepted) => "Changed",
        _ => "Tried to change",
    };
    say!(
        session,
        "{} {}, {}\n",
        verb,
        title(before),
        before.port_guid().unwrap_or(before.node.node_guid())
    );
    let mut row = |label: &str, old: &str, new: &str| {
        let (arrow, new) = if old == new { ("", "") } else { (" -> ", new) };
        say!(
            session,
            "{} {}{}{}\n",
            Text::of(label).padded(21, ' '),
            old,
            arrow,
            new
        );
    };
    let old_state = states(&before.info);
    let new_state = match (after(control), plan.action()) {
        (Some(after), _) => states(&after.info),
        (None, None) => old_state.clone(),
        (None, action) => Text::of(action_word(action)),
    };
    row("State", &old_state, &new_state);
    let (old, new) = (before.rates(), plan.preview(before).rates());
    if old.widths_enabled != new.widths_enabled {
        row(
            "Widths enabled",
            &width_list(old.widths_enabled),
            &width_list(new.widths_enabled),
        );
    }
    if old.speeds_enabled != new.speeds_enabled {
        let supported = old.speeds_supported;
        row(
            "Speeds enabled",
            &speed_list(old.speeds_enabled, supported),
            &speed_list(new.speeds_enabled, supported),
        );
    }
    for (setting, value) in plan.values().iter() {
        let (old, new) = (
            value_text(session, setting, setting.read(before)),
            value_text(session, setting, value),
        );
        say!(
            session,
            "{} {} -> {}\n",
            Text::of(field_name(setting)).padded(21, ' '),
            old,
            new
        );
    }
    if let Some(after) = after(control).filter(|after| after.is_up() && plan.action().is_some())
        && let rates = after.rates()
        && let (Some(width), Some(speed)) = (rates.width, rates.speed)
    {
        say!(
            session,
            "{} {} {}\n",
            Text::of("Link").padded(21, ' '),
            width.name(),
            speed.name()
        );
    }
}

fn write_json(session: &mut Session<'_>, control: &Control, before: &End, options: Options) {
    let show_keys = session.settings.show_keys;
    let plan = control.plan();
    end::write_json(session, "port", Some(before));
    end::write_json(session, "peer", control.survey().far().ok());
    end::write_json(session, "after", after(control));
    let json = session.json();
    json.flag("dry_run", options.dry_run);
    json.flag("set_sent", control.has_written());
    json.flag("placeholder_lid", control.used_placeholder());
    json.string_or_null(
        "action",
        plan.action().map(|action| action_word(Some(action))),
    );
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
