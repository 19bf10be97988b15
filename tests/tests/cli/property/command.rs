//! What a command line asks for, as the manual has it. Suggested commands are read the same way.

use super::target::{Kind as Address, Target};
use crate::support::wire::Field;
use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    /// Values alone, or nothing.
    None,
    Enable,
    Disable,
    Reset,
    Down,
    Counters,
    Clear,
    /// `check`, `sm`, `list` and the like.
    Look,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Value {
    Speeds(u16),
    Widths(u8),
    Fdr10(bool),
    /// An Enabled field and its Supported one.
    Mask(Field, Field, u64),
    Raw(Field, u64),
}

#[derive(Clone, Debug)]
pub(super) struct Command {
    pub(super) line: String,
    pub(super) target: Target,
    pub(super) action: Action,
    /// The state that it waits for.
    pub(super) until: Option<State>,
    pub(super) at_least: Option<usize>,
    pub(super) is_forced: bool,
    pub(super) is_dry_run: bool,
    /// Whether it is held to rule 6.
    pub(super) is_verdict: bool,

    values: Vec<Value>,
}

const VALUES: [&str; 10] = [
    "speed", "espeed", "espeed2", "fdr10", "width", "mtu", "vls", "lid", "lmc", "smlid",
];
const STATES: [&str; 6] = ["enable", "on", "disable", "off", "reset", "down"];

pub(super) fn number(word: &str) -> Option<u64> {
    match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => word.parse().ok(),
    }
}

impl Command {
    pub(super) fn parse(line: &str) -> Option<Self> {
        let mut command = Self {
            line: line.into(),
            target: Target::default(),
            action: Action::None,
            until: None,
            at_least: None,
            is_forced: false,
            is_dry_run: false,
            is_verdict: false,

            values: Vec::new(),
        };
        let (mut words, mut operands) = (line.split_whitespace(), Vec::new());
        while let Some(word) = words.next() {
            match word.split('=').next()? {
                "-y" => command.target.key = number(words.next()?)?,
                "-C" => command.target.device = Some(words.next()?.into()),
                "-P" => command.target.local_port = Some(words.next()?.parse().ok()?),
                "-D" => command.target.kind = Address::Path,
                "-G" => command.target.kind = Address::Guid,
                "-N" => command.target.kind = Address::Name,
                "-o" | "--interval" | "--rate" => drop(words.next()?),
                "--wait" => command.until = command.until.or(Some(State::Init)),
                "--until" if words.next()? == "active" => command.until = Some(State::Active),
                "--until" => command.until = Some(State::Init),
                "--at-least" => command.at_least = Some(words.next()?.parse().ok()?),
                "--force" => command.is_forced = true,
                "--dry-run" => command.is_dry_run = true,

                "--problems" | "--counters" | "--links" | "--down" | "query" => {}
                "peer" => command.target.is_peer = true,
                "enable" | "on" => command.action = Action::Enable,
                "disable" | "off" => command.action = Action::Disable,
                "reset" => command.action = Action::Reset,
                "down" => command.action = Action::Down,
                "counters" => command.action = Action::Counters,
                "clear" => command.action = Action::Clear,
                "check" | "sm" | "list" | "discover" | "add-smi" | "--help" => {
                    command.action = Action::Look;
                }
                _ if VALUES.contains(&word) => {
                    command.values.push(Value::parse(word, words.next()?)?)
                }
                _ if word.starts_with('-') => return None,
                _ => operands.push(word),
            }
        }
        command.target.take_operands(&operands)?;
        Some(command)
    }

    /// Two commands that together ask for the same: the values and then the state, or else a list's
    /// first ports and then its others.
    pub(super) fn halves(&self) -> Option<[Self; 2]> {
        let (mut values, mut state) = (Vec::new(), Vec::new());
        let mut words = self.line.split_whitespace();
        while let Some(word) = words.next() {
            match word {
                _ if VALUES.contains(&word) => values.extend([word, words.next()?]),
                "--until" | "--at-least" => state.extend([word, words.next()?]),
                _ if STATES.contains(&word) || word.starts_with("--wait") => state.push(word),
                _ => [&mut values, &mut state]
                    .into_iter()
                    .for_each(|half| half.push(word)),
            }
        }
        let lines = if self.has_values() && self.action != Action::None {
            [values.join(" "), state.join(" ")]
        } else {
            let is_list = |word: &&str| word.contains(',') && !word.starts_with("0,");
            let list = self.line.split(' ').find(is_list)?;
            let halves: [&str; 2] = list.split_once(',')?.into();
            halves.map(|half| {
                self.line
                    .replace(&format!(" {list} "), &format!(" {half} "))
            })
        };
        Some([Self::parse(&lines[0])?, Self::parse(&lines[1])?])
    }

    pub(super) fn has_word(&self, word: &str) -> bool {
        self.line.split(' ').any(|own| own == word)
    }

    /// Whether it asks for any Set.
    pub(super) fn is_change(&self) -> bool {
        !matches!(self.action, Action::None | Action::Counters | Action::Look) || self.has_values()
    }

    pub(super) fn asks_the_same_as(&self, other: &Self) -> bool {
        (self.action, &self.values, self.until) == (other.action, &other.values, other.until)
    }

    pub(super) fn has_values(&self) -> bool {
        !self.values.is_empty()
    }

    pub(super) fn may_roll_back(&self) -> bool {
        self.until.is_some() && self.has_values()
    }

    /// Whether a name from [`Effect::changes`] is among what was asked.
    pub(super) fn may_change(&self, setting: &str) -> bool {
        use Action::*;
        let by_value = |value: &Value| match value {
            Value::Speeds(_) => setting == "FDR10" || setting.starts_with("LINK_SPEED_"),
            Value::Widths(_) => setting == LINK_WIDTH_ENABLED.name,
            Value::Fdr10(_) => setting == "FDR10",
            Value::Mask(field, ..) | Value::Raw(field, _) => setting == field.name,
        };
        match setting {
            "DISABLED" => matches!(self.action, Enable | Disable | Reset),
            "RETRAINED" => matches!(self.action, Enable | Reset | Down) || self.may_roll_back(),
            _ => self.values.iter().any(by_value),
        }
    }

    /// Whether the port has every value that was asked for.
    pub(super) fn values_hold(&self, port: &Port, is_fdr10_unknown: bool) -> bool {
        // ibps cannot set what it cannot read. That may leave FDR10 off, but never above a ceiling.
        let hidden = u16::from(is_fdr10_unknown) * Speed::Fdr10.bit();
        self.values.iter().all(|value| match *value {
            Value::Speeds(set) => {
                (port.enabled_speeds() ^ set & port.supported_speeds()) & !(hidden & set) == 0
            }
            Value::Widths(mask) => {
                port.enabled_widths() == mask & port.get(LINK_WIDTH_SUPPORTED) as u8
            }
            Value::Fdr10(is_on) => port.fdr10_enabled == is_on,
            Value::Mask(_, _, 0) => true,
            // A port that has no extended speeds shows 0 for "none".
            Value::Mask(LINK_SPEED_EXT_ENABLED, _, 30) => port.enabled_speeds() & 0xf0 == 0,
            Value::Mask(field, supported, all) if all == (1 << field.width) - 1 => {
                port.get(field) == port.get(supported)
            }
            Value::Mask(field, _, value) | Value::Raw(field, value) => port.get(field) == value,
        })
    }
}

impl Value {
    fn parse(name: &str, word: &str) -> Option<Self> {
        let is_named = |text: String| text.eq_ignore_ascii_case(word);
        Some(match (name, number(word)) {
            ("speed", None) if word == "max" => Self::Speeds(u16::MAX),
            ("width", None) if word == "max" => Self::Widths(u8::MAX),
            ("speed", None) => {
                let speed = Speed::ALL.iter().find(|s| is_named(format!("{s:?}")))?;
                Self::Speeds(speed.and_below())
            }
            ("width", None) => {
                let width = (Width::ALL.iter()).find(|&&w| is_named(format!("{}x", w as u8)))?;
                Self::Widths(width.and_below())
            }
            ("speed", Some(mask)) => Self::Mask(LINK_SPEED_ENABLED, LINK_SPEED_SUPPORTED, mask),
            ("width", Some(mask)) => Self::Mask(LINK_WIDTH_ENABLED, LINK_WIDTH_SUPPORTED, mask),
            ("espeed", Some(mask)) => {
                Self::Mask(LINK_SPEED_EXT_ENABLED, LINK_SPEED_EXT_SUPPORTED, mask)
            }
            ("espeed2", Some(mask)) => {
                Self::Mask(LINK_SPEED_EXT_ENABLED2, LINK_SPEED_EXT_SUPPORTED2, mask)
            }
            ("fdr10", Some(flag)) => Self::Fdr10(flag != 0),
            ("mtu", Some(bytes @ 256..)) => Self::Raw(NEIGHBOR_MTU, (bytes.ilog2() - 7).into()),
            ("mtu", Some(code)) => Self::Raw(NEIGHBOR_MTU, code),
            ("vls", Some(code)) => Self::Raw(OPERATIONAL_VLS, code),
            ("lid", Some(lid)) => Self::Raw(LID, lid),
            ("lmc", Some(lmc)) => Self::Raw(LMC, lmc),
            ("smlid", Some(lid)) => Self::Raw(MASTER_SM_LID, lid),
            _ => return None,
        })
    }
}
