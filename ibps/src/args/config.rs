//! infiniband-diags' configuration file.

use super::scan::Opt;
use super::text_file;
use super::values::OptionValues;
use super::words::is;
use crate::base::failure::{Fallible, fail};
use crate::base::system::System;
use crate::base::text::split_once;

pub(super) const DEFAULT_PATH: &[u8] = b"/etc/infiniband-diags/ibdiag.conf";

const LIMIT_MIB: usize = 1;

/// The keys that stand for options, and what each takes.
const KEYS: [(&str, Opt, &str); 4] = [
    ("CA", Opt::Device, "a device's name"),
    (
        "Port",
        Opt::Port,
        "a number from 0 to 254, with no leading zero",
    ),
    ("m_key", Opt::MKey, "a 64-bit number"),
    (
        "timeout",
        Opt::Timeout,
        "a number from 1 to 3600000, with no leading zero",
    ),
];

/// Adds a file's settings to those so far. Only the default file may be out of reach.
pub(super) fn read(system: &mut dyn System, path: &[u8], values: &mut OptionValues) -> Fallible {
    let read = match path == DEFAULT_PATH {
        true => text_file::read_default,
        false => text_file::read,
    };
    read(system, path, LIMIT_MIB, &mut |_, line| {
        read_line(line, values)
    })
}

fn read_line(line: &[u8], values: &mut OptionValues) -> Fallible {
    let line = split_once(line, b'#')
        .map_or(line, |(code, _)| code)
        .trim_ascii();
    if line.is_empty() {
        return Ok(());
    }
    let Some((key, value)) = split_once(line, b'=') else {
        fail!(Usage, "expected KEY=VALUE")
    };
    let key = key.trim_ascii();
    let value = match value.trim_ascii() {
        [b'"', value @ .., b'"'] | [b'\'', value @ .., b'\''] | value => value,
    };
    if key.iter().any(|byte| !byte.is_ascii()) {
        fail!(Usage, "the KEY is not plain ASCII");
    }
    if is(key, "MLX_EPI") {
        values.vendor_attribute = is(value, "true");
        if !values.vendor_attribute && !is(value, "false") {
            fail!(Usage, "MLX_EPI takes true or false");
        }
    }
    match KEYS.iter().find(|(name, ..)| is(key, name)) {
        Some(&(name, option, takes)) if values.add(option, value).is_err() => {
            fail!(Usage, "{} takes {}, and nothing after it", name, takes)
        }
        _ => Ok(()),
    }
}
