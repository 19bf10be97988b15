//! The options' values, from the configuration files and the command line, read by pico-args.
//!
//! pico-args knows nothing of clusters or prefixes, so the scan hands it `--long value` pairs.

use std::convert::Infallible;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;

use mad_core::types::{Key, Lid};
use pico_args::Arguments;

use super::line::Line;
use super::scan::Opt;
use super::settings::{Settings, Via};
use super::words::{self, bad, number};
use crate::base::failure::Fallible;
use crate::base::name_map::NameMap;

/// More requests in flight than this would only overrun the nodes on the way.
const WIDEST_WINDOW: u64 = 128;

/// SMPs have no flow control. OpenSM keeps four on the wire.
const DEFAULT_WINDOW: u8 = 8;
const DEFAULT_NODE_WINDOW: u8 = 4;

/// Reads a number. A bad one is a result like any other, since pico-args's own errors would bring
/// in all of `core::fmt`.
type Parser = fn(&OsStr) -> Result<Fallible<u64>, Infallible>;

/// How an option's value is read, if it is a number.
fn parser(option: Opt) -> Option<Parser> {
    fn ranged(
        what: &str,
        word: &OsStr,
        lowest: u64,
        highest: u64,
    ) -> Result<Fallible<u64>, Infallible> {
        Ok(number(what, word.as_encoded_bytes(), lowest, highest))
    }
    const DAY_SECONDS: u64 = 86_400;
    Some(match option {
        Opt::Port => |word| ranged("local port", word, 0, 254),
        Opt::SmPort => |word| ranged("SM LID", word, 1, 0xbfff),
        Opt::PkeyIndex => |word| ranged("P_Key index", word, 0, 0xffff),
        Opt::Timeout => |word| ranged("timeout", word, 1, 3_600_000),
        Opt::Wait => |word| ranged("--wait", word, 1, DAY_SECONDS),
        Opt::Interval => |word| ranged("--interval", word, 1, DAY_SECONDS),
        Opt::Window | Opt::AtLeast => |word| ranged("count", word, 1, u32::MAX.into()),
        Opt::Rate => |word| Ok(words::megabits(word.as_encoded_bytes())),
        Opt::MKey => |word| Ok(words::key(word.as_encoded_bytes())),
        _ => return None,
    })
}

pub(super) fn os_string(word: &[u8]) -> OsString {
    OsString::from_vec(word.to_vec())
}

pub(super) fn bytes(word: &OsStr) -> Result<Vec<u8>, Infallible> {
    Ok(word.as_encoded_bytes().to_vec())
}

/// The values so far: the last of each option.
pub(super) struct OptionValues {
    /// Two for each option, its name and its value, which are empty unless it was given.
    words: Vec<OsString>,
    pub(super) vendor_attribute: bool,
    configured_via: Via,
}

impl OptionValues {
    pub(super) fn new() -> Self {
        let mut words = Vec::new();
        words.resize_with(2 * Opt::ALL.len(), OsString::new);
        Self {
            words,
            vendor_attribute: true,
            configured_via: Via::default(),
        }
    }

    /// Keeps a value. It is checked now, so that a bad one is blamed on its file and line.
    pub(super) fn add(&mut self, option: Opt, value: &[u8]) -> Fallible {
        let word = os_string(value.trim_ascii());
        if let Some(parse) = parser(option) {
            let Ok(number) = parse(&word);
            number?;
        } else if option == Opt::Device {
            words::device_name(value)?;
        } else if matches!(value.trim_ascii(), [] | [b'-', b'-', ..]) {
            return Err(bad("option", option.long().as_bytes(), "it needs a value"));
        }
        if let Some([name, slot, ..]) = self.words.get_mut(2 * option as usize..) {
            (*name, *slot) = (os_string(option.long().as_bytes()), word);
        }
        Ok(())
    }

    /// Notes that all values so far are the default configuration file's.
    pub(super) fn end_defaults(&mut self) {
        self.configured_via = Rest(Arguments::from_vec(self.words.clone())).via();
    }

    /// The settings, and the values that are left for the command.
    pub(super) fn finish(self, line: &Line<'_>) -> (Settings, Rest) {
        let mut rest = Rest(Arguments::from_vec(self.words));
        let key = rest.number(Opt::MKey).map(Key);
        let window = rest
            .number(Opt::Window)
            .map(|window| window.min(WIDEST_WINDOW) as u8);
        let settings = Settings {
            via: Via {
                is_device_configured: !line.has(Opt::Device),
                ..rest.via()
            },
            configured_via: self.configured_via,
            key,
            key_is_typed: key.is_some() && (line.has(Opt::MKey) || line.has(Opt::Config)),
            sa_lid: rest.number(Opt::SmPort).map(|lid| Lid(lid as u16)),
            pkey_index: rest.number(Opt::PkeyIndex).map(|index| index as u16),
            timeout_ms: rest.number(Opt::Timeout).unwrap_or(1000) as u32,
            window: window.unwrap_or(DEFAULT_WINDOW),
            node_window: window.unwrap_or(DEFAULT_NODE_WINDOW),
            vendor_attribute: self.vendor_attribute,
            names: NameMap::default(),
            baseline: None,
            baseline_fault: None,
        };
        (settings, rest)
    }
}

/// Values that have all been checked. Each can be taken once.
pub(super) struct Rest(Arguments);

impl Rest {
    fn via(&mut self) -> Via {
        let (device, port) = (self.word(Opt::Device), self.number(Opt::Port));
        Via {
            device: device.and_then(|name| words::device_name(&name).ok()),
            is_device_configured: true,
            // To infiniband-diags, port 0 means any.
            port: port.map(|port| port as u8).filter(|&port| port != 0),
        }
    }

    pub(super) fn number(&mut self, option: Opt) -> Option<u64> {
        self.0
            .opt_value_from_os_str(option.long(), parser(option)?)
            .ok()??
            .ok()
    }

    pub(super) fn word(&mut self, option: Opt) -> Option<Vec<u8>> {
        self.0.opt_value_from_os_str(option.long(), bytes).ok()?
    }
}
