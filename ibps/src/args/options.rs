//! The options' values, from the configuration files and the command line.

use std::convert::Infallible;
use std::ffi::{OsStr, OsString};

use mad_core::port::Until;
use mad_core::types::{Key, Lid};
use pico_args::Arguments;

use super::scan::Opt;
use super::words::{self, bad};
use crate::failure::Outcome;
use crate::text::{Escaped, Text, text};

/// More requests in flight than this would only overrun the nodes on the way.
const WIDEST_WINDOW: u64 = 128;

/// What the options say, whatever the command.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) device: Option<Text>,
    pub(crate) port: Option<u8>,
    pub(crate) key: Option<Key>,
    /// Whether a suggested command would need `-y` too.
    pub(crate) key_is_typed: bool,
    pub(crate) sa_lid: Option<Lid>,
    pub(crate) timeout_ms: u32,
    pub(crate) window: u8,
    /// Whether to ask for Mellanox's ExtendedPortInfo unprompted.
    pub(crate) vendor_attribute: bool,
    pub(crate) show_keys: bool,
    pub(crate) show_errors: bool,
    pub(crate) trace_level: u8,
    pub(crate) json: bool,
}

impl Settings {
    pub(crate) const DEFAULT: Self = Self {
        device: None,
        port: None,
        key: None,
        key_is_typed: false,
        sa_lid: None,
        timeout_ms: 1000,
        window: 8,
        vendor_attribute: true,
        show_keys: false,
        show_errors: false,
        trace_level: 0,
        json: false,
    };
}

/// Options that have been checked and rewritten as `--long value`, the last of each winning.
///
/// pico-args knows nothing of order, clusters or prefixes, so it is given only this plain form.
pub(crate) struct Gathered {
    /// Two for each option, which are empty unless it was given.
    words: Vec<OsString>,
    pub(crate) vendor_attribute: bool,
}

impl Gathered {
    #[inline(never)]
    pub(crate) fn new() -> Self {
        let mut words = Vec::new();
        words.resize_with(2 * Opt::ALL.len(), OsString::new);
        Self {
            words,
            vendor_attribute: true,
        }
    }

    /// Checks an option's value and keeps it.
    pub(crate) fn add(&mut self, option: Opt, value: &[u8]) -> Outcome {
        let value = value.trim_ascii();
        let name = option.long();
        let (what, lowest, highest) = match option {
            Opt::Port => ("local port", 0, 254),
            Opt::MKey => ("M_Key", 0, u64::MAX),
            Opt::SmPort => ("SM LID", 1, 0xbfff),
            Opt::Timeout => ("timeout", 1, 3_600_000),
            Opt::Wait => (name, 1, 86_400),
            _ => (name, 1, u32::MAX.into()),
        };
        let plain = match option {
            Opt::Device => device_name(value)?,
            Opt::Until if words::is(value, "linkup") => text!("0"),
            Opt::Until if words::is(value, "active") => text!("1"),
            Opt::Until => return Err(bad(name, value, "write linkup or active")),
            _ => Text::of(words::number(what, value, lowest, highest)?),
        };
        for (slot, word) in self
            .words
            .iter_mut()
            .skip(2 * option as usize)
            .zip([name, &plain])
        {
            *slot = word.into();
        }
        Ok(())
    }

    /// Fills in the settings that have values, and gives the wait's condition and seconds.
    #[inline(never)]
    pub(crate) fn extract(self, settings: &mut Settings) -> (Option<Until>, Option<u32>) {
        let arguments = &mut Arguments::from_vec(self.words);
        settings.device = take_text(arguments, Opt::Device);
        let mut number = |option| take_number(arguments, option);
        // To infiniband-diags, port 0 means any.
        settings.port = number(Opt::Port)
            .map(|port| port as u8)
            .filter(|&port| port != 0);
        settings.key = number(Opt::MKey).map(Key);
        settings.sa_lid = number(Opt::SmPort).map(|lid| Lid(lid as u16));
        settings.timeout_ms =
            number(Opt::Timeout).map_or(settings.timeout_ms, |millis| millis as u32);
        settings.window =
            number(Opt::Window).map_or(settings.window, |window| window.min(WIDEST_WINDOW) as u8);
        settings.vendor_attribute = self.vendor_attribute;
        let until = number(Opt::Until).map(|active| {
            if active == 1 {
                Until::Active
            } else {
                Until::LinkUp
            }
        });
        (until, number(Opt::Wait).map(|seconds| seconds as u32))
    }
}

#[inline(never)]
fn take_text(arguments: &mut Arguments, option: Opt) -> Option<Text> {
    let copy = |value: &OsStr| Ok::<_, Infallible>(Text::of(Escaped(value.as_encoded_bytes())));
    arguments.opt_value_from_os_str(option.long(), copy).ok()?
}

#[inline(never)]
fn take_number(arguments: &mut Arguments, option: Opt) -> Option<u64> {
    words::digits(take_text(arguments, option)?.as_bytes(), 10)
}

pub(crate) fn device_name(word: &[u8]) -> Outcome<Text> {
    if matches!(word, [] | [b'-', ..])
        || !word
            .iter()
            .all(|byte| byte.is_ascii_graphic() && !matches!(byte, b'/' | b'"' | b'\'' | b'\\'))
    {
        return Err(bad("device", word, "write its name alone, as in mlx5_0"));
    }
    Ok(Text::of(Escaped(word)))
}
