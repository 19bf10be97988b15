//! The words after the port: a change of state, and values.

use mad_core::port::{Action, Ceiling, Change, Setting, Speed, Width};

use super::words::{self, bad, is};
use crate::System;
use crate::failure::{Outcome, fail};
use crate::text::{Escaped, nth_word};

const ACTION_WORDS: &str = "query enable on disable off reset down arm active ";
const ACTIONS: [Option<Action>; 9] = [
    None,
    Some(Action::Enable),
    Some(Action::EnableIfDisabled),
    Some(Action::Disable),
    Some(Action::Disable),
    Some(Action::Reset),
    Some(Action::Down),
    Some(Action::Arm),
    Some(Action::Activate),
];

/// In the order of [`Setting::ALL`].
const SETTING_WORDS: &str =
    "speed espeed espeed2 fdr10 width vls mtu lid smlid lmc mkey mkeylease mkeyprot ";

pub(crate) fn action_word(action: Option<Action>) -> &'static str {
    nth_word(
        ACTION_WORDS,
        ACTIONS
            .iter()
            .position(|&known| known == action)
            .unwrap_or(0),
    )
}

pub(crate) fn setting_word(setting: Setting) -> &'static str {
    nth_word(SETTING_WORDS, setting as usize)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    /// `None` is `query`.
    State(Option<Action>),
    Value(Setting),
}

pub(crate) fn operation(word: &[u8]) -> Option<Operation> {
    let state = ACTIONS
        .iter()
        .enumerate()
        .find(|&(index, _)| is(word, nth_word(ACTION_WORDS, index)));
    let value = || {
        Setting::ALL
            .iter()
            .find(|&&setting| is(word, setting_word(setting)))
    };
    state
        .map(|(_, &action)| Operation::State(action))
        .or_else(|| value().copied().map(Operation::Value))
}

/// A key as typed or, for a word such as `ask`, from a prompt, which keeps it out of `ps`.
pub(crate) fn key(system: &mut dyn System, prompt: &str, word: &[u8]) -> Outcome<u64> {
    if word
        .trim_ascii()
        .first()
        .is_none_or(|first| !first.is_ascii_alphabetic())
        || operation(word).is_some()
    {
        return words::number("M_Key", word, 0, u64::MAX);
    }
    let mut buffer = [0; 64];
    let length = system.read_secret(prompt, &mut buffer).unwrap_or(0);
    words::number("", buffer.get(..length).unwrap_or_default(), 0, u64::MAX).map_err(|_| {
        bad(
            "M_Key",
            word,
            "neither it nor the answer to the prompt is a number",
        )
    })
}

#[inline(never)]
pub(crate) fn parse(system: &mut dyn System, mut words: &[&[u8]]) -> Outcome<Change> {
    let mut change = Change::new(None);
    let mut state_word = None;
    let mut seen = 0_u16;
    while let Some(&word) = words.split_off_first() {
        let setting = match operation(word) {
            Some(Operation::Value(setting)) => setting,
            Some(Operation::State(action)) => {
                if let Some(first) = state_word.replace(word) {
                    fail!(
                        Usage,
                        "'{}' cannot go with '{}': give one of them",
                        Escaped(word),
                        Escaped(first)
                    );
                }
                change.action = action;
                continue;
            }
            None if word.first().is_some_and(u8::is_ascii_digit) => {
                return Err(bad(
                    "operation",
                    word,
                    "a number follows its word, as in mtu 4 or --wait=30",
                ));
            }
            None => return Err(bad("operation", word, "see ibps --help")),
        };
        if seen & 1 << setting as u16 != 0 {
            return Err(bad("operation", word, "it is given twice"));
        }
        seen |= 1 << setting as u16;
        let Some(value) = words.split_off_first() else {
            return Err(bad("operation", word, "it needs a value"));
        };
        read_value(system, &mut change, setting, value)?;
    }
    match state_word {
        Some(word) if change.action.is_none() && seen != 0 => {
            Err(bad("operation", word, "it cannot go with a change"))
        }
        _ => Ok(change),
    }
}

fn read_value(
    system: &mut dyn System,
    change: &mut Change,
    setting: Setting,
    word: &[u8],
) -> Outcome {
    let name = setting_word(setting);
    let speed = Speed::ALL
        .iter()
        .copied()
        .find(|speed| is(word, speed.name()));
    let width = Width::ALL
        .iter()
        .copied()
        .find(|width| is(word, width.name()));
    let is_max = is(word, "max");
    let (lowest, highest) = setting.range();
    let number = match setting {
        Setting::Speed if is_max || speed.is_some() => {
            change.limit_speed(speed.map_or(Ceiling::Max, Ceiling::At));
            return Ok(());
        }
        Setting::Width if is_max || width.is_some() => {
            change.limit_width(width.map_or(Ceiling::Max, Ceiling::At));
            return Ok(());
        }
        Setting::MKey => key(system, "New M_Key: ", word),
        Setting::Width => words::number(name, word, 255, 255)
            .or_else(|_| words::number(name, word, lowest, highest)),
        _ => words::number(name, word, lowest, highest),
    };
    let number = number.map_err(|mut failure| {
        failure.message.add(match setting {
            Setting::Width => "; or write width 1x, 2x, 4x, 8x, 12x or max",
            _ if setting.is_rate() => {
                "; or write speed sdr, ddr, qdr, fdr10, fdr, edr, hdr, ndr, xdr or max"
            }
            _ => "",
        });
        failure
    })?;
    change
        .set(setting, number)
        .map_err(|_| bad(name, word, "out of range"))
}
