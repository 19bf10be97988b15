//! The options' values, from the configuration files and the command line.

use std::ffi::OsString;

use mad_core::port::Until;
use mad_core::types::{Key, Lid};
use pico_args::Arguments;

use super::scan::Opt;
use super::words::{self, bad};
use crate::failure::Outcome;
use crate::text::Escaped;

/// More requests in flight than this would only overrun the nodes on the way.
const WIDEST_WINDOW: u64 = 128;

/// What the options say, whatever the command.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) device: Option<String>,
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

/// Options that have been checked and rewritten as `--long=value`, the last of each winning.
///
/// pico-args knows nothing of order, clusters or prefixes, so it is given only this plain form.
pub(crate) struct Gathered {
    words: Vec<OsString>,
    pub(crate) vendor_attribute: bool,
}

impl Gathered {
    pub(crate) fn new() -> Self {
        Self {
            words: vec![OsString::new(); Opt::ALL.len()],
            vendor_attribute: true,
        }
    }

    /// Checks an option's value and keeps it. An option with no value is left to the caller.
    pub(crate) fn add(&mut self, option: Opt, value: Option<&[u8]>) -> Outcome {
        let Some(value) = value.map(<[u8]>::trim_ascii) else {
            return Ok(());
        };
        let name = option.long();
        let number = |what, lowest, highest| words::number(what, value, lowest, highest);
        let number = match option {
            Opt::Device => {
                self.keep(option, format!("{name}={}", device_name(value)?));
                return Ok(());
            }
            Opt::Port => number("local port", 0, 254)?,
            Opt::MKey => number("M_Key", 0, u64::MAX)?,
            Opt::SmPort => number("SM LID", 1, 0xbfff)?,
            Opt::Timeout => number("timeout", 1, 3_600_000)?,
            Opt::Window => number(name, 1, u32::MAX.into())?.min(WIDEST_WINDOW),
            Opt::Wait => number(name, 1, 86_400)?,
            Opt::Until if value.eq_ignore_ascii_case(b"linkup") => 0,
            Opt::Until if value.eq_ignore_ascii_case(b"active") => 1,
            _ => return Err(bad(name, value, "write linkup or active")),
        };
        self.keep(option, format!("{name}={number}"));
        Ok(())
    }

    fn keep(&mut self, option: Opt, word: String) {
        if let Some(slot) = self.words.get_mut(option as usize) {
            *slot = word.into();
        }
    }

    /// Fills in the settings that have values, and gives the wait's condition and seconds.
    pub(crate) fn extract(self, settings: &mut Settings) -> (Option<Until>, Option<u32>) {
        let mut arguments = Arguments::from_vec(self.words);
        let mut text = |option: Opt| {
            arguments
                .opt_value_from_str::<_, String>(option.long())
                .ok()
                .flatten()
        };
        settings.device = text(Opt::Device);
        let mut number =
            |option: Opt| words::number("", text(option)?.as_bytes(), 0, u64::MAX).ok();
        // To infiniband-diags, port 0 means any.
        settings.port = number(Opt::Port)
            .map(|port| port as u8)
            .filter(|&port| port != 0);
        settings.key = number(Opt::MKey).map(Key);
        settings.sa_lid = number(Opt::SmPort).map(|lid| Lid(lid as u16));
        settings.timeout_ms =
            number(Opt::Timeout).map_or(settings.timeout_ms, |millis| millis as u32);
        settings.window = number(Opt::Window).map_or(settings.window, |window| window as u8);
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

pub(crate) fn device_name(word: &[u8]) -> Outcome<String> {
    if word.is_empty()
        || !word
            .iter()
            .all(|byte| byte.is_ascii_graphic() && !b"/\"'\\".contains(byte))
    {
        return Err(bad("device", word, "write its name alone, as in mlx5_0"));
    }
    Ok(format!("{}", Escaped(word)))
}
