//! infiniband-diags' configuration file.

use super::scan::Opt;
use super::text_file;
use super::values::Values;
use super::words::{bad, is};
use crate::base::failure::{Outcome, fail};
use crate::base::system::System;
use crate::base::text::split_once;

pub(super) const DEFAULT_PATH: &[u8] = b"/etc/infiniband-diags/ibdiag.conf";

const LIMIT_MIB: usize = 1;

/// Adds a file's settings to those so far. Only the default file may be out of reach.
pub(super) fn read(system: &mut dyn System, path: &[u8], values: &mut Values) -> Outcome {
    let read = match path == DEFAULT_PATH {
        true => text_file::read_default,
        false => text_file::read,
    };
    read(system, path, LIMIT_MIB, &mut |_, line| {
        read_line(line, values)
    })
}

fn read_line(line: &[u8], values: &mut Values) -> Outcome {
    let line = split_once(line, b'#')
        .map_or(line, |(code, _)| code)
        .trim_ascii();
    if line.is_empty() {
        return Ok(());
    }
    // The line is not shown, since it could hold a key.
    let Some((key, value)) = split_once(line, b'=') else {
        fail!(Usage, "expected KEY=VALUE")
    };
    let key = key.trim_ascii();
    let value = match value.trim_ascii() {
        [b'"', value @ .., b'"'] | [b'\'', value @ .., b'\''] | value => value,
    };
    if key.iter().any(|byte| !byte.is_ascii()) {
        return Err(bad("key", key, "it is not plain ASCII"));
    }
    if is(key, "MLX_EPI") {
        values.vendor_attribute = is(value, "true");
        if !values.vendor_attribute && !is(value, "false") {
            return Err(bad("MLX_EPI", value, "write true or false"));
        }
    }
    // These keys are spelt like their options.
    for option in [Opt::Device, Opt::Port, Opt::MKey, Opt::Timeout] {
        if is(key, option.long().get(2..).unwrap_or_default()) {
            return values.add(option, value);
        }
    }
    Ok(())
}
