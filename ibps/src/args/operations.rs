//! The words after the port: a change of state, and values.

use mad_core::port::{Action, Ceiling, Change, Setting, Speed, Width};

use super::operands::Operands;
use super::words::{self, bad, is};
use crate::base::failure::{Fallible, fail};
use crate::base::names::UNKNOWN;
use crate::base::system::System;
use crate::base::text::Escaped;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Query,
    State(Action),
    Value(Setting),
}

/// Declares each operation with its word and, for a value, the name of its field.
macro_rules! operations {
    ($($word:literal $kind:ident $(($what:path))? $($field:literal)?,)*) => {
        const OPERATIONS: &[Operation] = &[$(Operation::$kind $(($what))?),*];
        const WORDS: &[&str] = &[$($word),*];
        const FIELDS: &[&str] = &[$(concat!($($field)?)),*];
    };
}

operations! {
    "query" Query,
    "enable" State(Action::Enable),
    "on" State(Action::EnableIfDisabled),
    "disable" State(Action::Disable),
    "off" State(Action::Disable),
    "reset" State(Action::Reset),
    "down" State(Action::Down),
    "arm" State(Action::Arm),
    "active" State(Action::Activate),
    "speed" Value(Setting::Speed) "LinkSpeedEnabled",
    "espeed" Value(Setting::ExtSpeed) "LinkSpeedExtEnabled",
    "espeed2" Value(Setting::ExtSpeed2) "LinkSpeedExtEnabled2",
    "fdr10" Value(Setting::Fdr10) "Mlnx.LinkSpeedEnabled",
    "width" Value(Setting::Width) "LinkWidthEnabled",
    "vls" Value(Setting::VirtualLanes) "OperationalVLs",
    "mtu" Value(Setting::Mtu) "NeighborMTU",
    "lid" Value(Setting::Lid) "LID",
    "smlid" Value(Setting::SmLid) "MasterSMLID",
    "lmc" Value(Setting::Lmc) "LMC",
    "mkey" Value(Setting::MKey) "M_Key",
    "mkeylease" Value(Setting::MKeyLease) "M_KeyLeasePeriod",
    "mkeyprot" Value(Setting::MKeyProtect) "M_KeyProtectBits",
}

fn look_up(list: &[&'static str], operation: Operation) -> &'static str {
    let row = OPERATIONS.iter().position(|&known| known == operation);
    row.map_or(UNKNOWN, |row| list[row])
}

pub(crate) fn action_word(action: Action) -> &'static str {
    look_up(WORDS, Operation::State(action))
}

pub(crate) fn setting_word(setting: Setting) -> &'static str {
    look_up(WORDS, Operation::Value(setting))
}

pub(crate) fn field_name(setting: Setting) -> &'static str {
    look_up(FIELDS, Operation::Value(setting))
}

pub(super) fn operation(word: &[u8]) -> Option<Operation> {
    let row = WORDS.iter().position(|known| is(word, known))?;
    OPERATIONS.get(row).copied()
}

/// A key as typed or, for a word such as `ask`, from a prompt, which keeps it out of `ps`.
pub(super) fn key_word(system: &mut dyn System, prompt: &str, word: &[u8]) -> Vec<u8> {
    let asks = word
        .trim_ascii()
        .first()
        .is_some_and(u8::is_ascii_alphabetic);
    if !asks || operation(word).is_some() {
        return word.to_vec();
    }
    let mut answer = vec![0; 64];
    let length = system.read_secret(prompt, &mut answer).unwrap_or(0);
    answer.truncate(length);
    answer
}

/// Reads operations to the end of the line. For a query, the change is empty.
pub(super) fn parse(system: &mut dyn System, operands: &mut Operands) -> Fallible<Change> {
    let mut change = Change::new(None);
    let mut state_word: Option<Vec<u8>> = None;
    let mut seen = 0_u32;
    while let Some(word) = operands.take() {
        match operation(&word) {
            Some(Operation::Value(setting)) => {
                if seen & 1 << setting as u32 != 0 {
                    return Err(bad("operation", &word, "it is given twice"));
                }
                seen |= 1 << setting as u32;
                let Some(value) = operands.take() else {
                    return Err(bad("operation", &word, "it needs a value"));
                };
                read_value(system, &mut change, setting, &value)?;
            }
            Some(state) => {
                if let Some(first) = &state_word {
                    fail!(
                        Usage,
                        "'{}' cannot go with '{}': give one of them",
                        Escaped(&word),
                        Escaped(first)
                    );
                }
                if let Operation::State(action) = state {
                    change.action = Some(action);
                }
                state_word = Some(word);
            }
            None if word.first().is_some_and(u8::is_ascii_digit) => {
                let advice = "a number follows its word, as in mtu 4 or --wait=30";
                return Err(bad("operation", &word, advice));
            }
            None => return Err(bad("operation", &word, "see ibps --help")),
        }
    }
    match state_word {
        Some(word) if change.action.is_none() && seen != 0 => {
            Err(bad("operation", &word, "it cannot go with a change"))
        }
        _ => Ok(change),
    }
}

fn read_value(
    system: &mut dyn System,
    change: &mut Change,
    setting: Setting,
    word: &[u8],
) -> Fallible {
    let name = setting_word(setting);
    let speed = Speed::ALL.iter().find(|speed| is(word, speed.name()));
    let width = Width::ALL.iter().find(|width| is(word, width.name()));
    let is_max = is(word, "max");
    let number = match setting {
        Setting::Speed if is_max || speed.is_some() => {
            change.limit_speed(speed.copied().map_or(Ceiling::Max, Ceiling::At));
            return Ok(());
        }
        Setting::Width if is_max || width.is_some() => {
            change.limit_width(width.copied().map_or(Ceiling::Max, Ceiling::At));
            return Ok(());
        }
        Setting::MKey => Some(words::key(&key_word(system, "New M_Key: ", word))?),
        _ => words::number(name, word, 0, u64::MAX).ok(),
    };
    let code = match number {
        // An MTU in bytes, as ibps prints it. The code for 256 is 1.
        Some(bytes @ 256..) if setting == Setting::Mtu && bytes.is_power_of_two() => {
            Some((bytes.ilog2() - 7).into())
        }
        code => code,
    };
    if code.is_some_and(|code| change.set(setting, code).is_ok()) {
        return Ok(());
    }
    let (lowest, highest) = setting.range();
    words::number(name, word, lowest, highest)
        .map(drop)
        .map_err(|mut failure| {
            failure.message.add(match setting {
                Setting::Width => "; or write width 1x, 2x, 4x, 8x, 12x or max",
                Setting::Mtu => "; or write 256, 512, 1024, 2048 or 4096",
                _ if setting.is_rate() => {
                    "; or write speed sdr, ddr, qdr, fdr10, fdr, edr, hdr, ndr, xdr or max"
                }
                _ => "",
            });
            failure
        })
}
