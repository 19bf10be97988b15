//! The one place where a suggestion becomes words.

use mad_core::port::{Ceiling, Change, Setting};

use super::Page;
use super::table::SCREEN;
use crate::args::operations::{action_word, setting_word};
use crate::base::text::{Hex, Text, put, text};
use crate::ops::suggestion::{Aim, Suggestion};

/// A value as it would be typed. For a hidden key that is a word that makes ibps ask for it.
pub(super) fn value_text(page: &Page<'_>, setting: Setting, value: u64) -> Text {
    match setting {
        Setting::MKey if page.style.show_keys => text!("0x{}", Hex(value, 16)),
        Setting::MKey if value != 0 => text!("KEY"),
        _ => Text::of(value),
    }
}

fn add_ceiling<T>(
    words: &mut Text,
    word: &str,
    ceiling: Option<Ceiling<T>>,
    name: fn(T) -> &'static str,
) {
    match ceiling {
        Some(Ceiling::At(top)) => put!(*words, " {} {}", word, &*name(top).to_ascii_lowercase()),
        Some(Ceiling::Max) => put!(*words, " {} max", word),
        None => {}
    }
}

fn add_change(page: &Page<'_>, words: &mut Text, change: &Change) {
    add_ceiling(words, "speed", change.speed(), |speed| speed.name());
    add_ceiling(words, "width", change.width(), |width| width.name());
    for (setting, value) in change.values().iter() {
        put!(
            *words,
            " {} {}",
            setting_word(setting),
            value_text(page, setting, value)
        );
    }
    if let Some(action) = change.action {
        put!(*words, " {}", action_word(action));
    }
}

impl Page<'_> {
    /// The words after `ibps`. The command is also listed in JSON.
    pub(super) fn words_of(&mut self, suggestion: &Suggestion) -> Text {
        let target = &suggestion.target;
        let (purpose, mut words) = match suggestion.aim {
            Aim::Undo => ("undo", Text::of(target)),
            Aim::UndoElsewhere => ("undo_elsewhere", Text::of(target)),
            Aim::Enable | Aim::Retrain | Aim::LiftCap | Aim::LowerSpeed => {
                ("remedy", Text::of(target))
            }
            Aim::ClearCounts => ("remedy", text!("{} counters clear", target)),
            Aim::Query | Aim::Wait => ("look", Text::of(target)),
            // With no `-C`, it asks on every fabric.
            Aim::FindManager if self.has_many_ports && !target.access.asks_key => {
                ("look", text!("sm"))
            }
            Aim::FindManager => ("look", text!("{}sm", &target.access)),
            Aim::ReadCounts => ("look", text!("{} counters", target)),
            Aim::WatchCounts => ("look", text!("{} counters --interval 10", target)),
        };
        add_change(self, &mut words, suggestion.change());
        for (is_given, option) in [
            (suggestion.waits, " --wait"),
            (suggestion.forces, " --force"),
        ] {
            if is_given {
                words.add(option);
            }
        }
        self.list_command(purpose, text!("ibps {}", &words));
        words
    }

    /// Appends "VERB with: ibps WORDS" to a text.
    pub(super) fn suggest(&mut self, text: &mut Text, verb: &str, suggestion: &Suggestion) {
        suggest(text, verb, &self.words_of(suggestion));
    }
}

/// Appends "VERB with: ibps WORDS". Nothing follows a command on its line, so that it can be pasted.
pub(super) fn suggest(text: &mut Text, verb: &str, words: &str) {
    let used = text.bytes().rev().take_while(|&byte| byte != b'\n').count();
    let lead = text!("{} with:", verb);
    let gap = |used: usize, length: usize| {
        if used + 1 + length > SCREEN {
            "\n"
        } else {
            " "
        }
    };
    let first_gap = if used == 0 { "" } else { gap(used, lead.len()) };
    let used = lead.len() + if first_gap == " " { used + 1 } else { 0 };
    let second_gap = if gap(used, words.len() + 5) == " " {
        " "
    } else {
        "\n  "
    };
    put!(*text, "{}{}{}ibps {}", first_gap, lead, second_gap, words);
}
