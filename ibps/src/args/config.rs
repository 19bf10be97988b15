//! infiniband-diags' configuration file.

use umad_sys::Errno;

use super::scan::Opt;
use super::values::Values;
use super::words::{bad, is};
use crate::base::failure::{Outcome, fail, failure};
use crate::base::system::System;
use crate::base::text::{Escaped, c_string, split_once};

pub(super) const DEFAULT_PATH: &[u8] = b"/etc/infiniband-diags/ibdiag.conf";

const SIZE_LIMIT: usize = 1 << 20;

/// Adds a file's settings to those so far. Only the default file may be out of reach.
pub(super) fn read(system: &mut dyn System, path: &[u8], values: &mut Values) -> Outcome {
    let name = Escaped(path);
    let mut terminated = path.to_vec();
    terminated.push(0);
    let contents = system.read_file(c_string(&terminated), SIZE_LIMIT);
    let contents = match contents {
        Ok(contents) => contents,
        Err(Errno::ENOENT | Errno::ENOTDIR | Errno::EACCES) if path == DEFAULT_PATH => {
            return Ok(());
        }
        Err(Errno::EFBIG) => fail!(Usage, "{} is too large: the limit is 1 MiB", name),
        Err(error) => fail!(Usage, "cannot read {}: {}", name, error),
    };
    let text = contents.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&contents);
    let line_end = if split_once(text, b'\n').is_some() {
        b'\n'
    } else {
        b'\r'
    };
    for (index, line) in text.split(|&byte| byte == line_end).enumerate() {
        read_line(line, values)
            .map_err(|cause| failure!(Usage, "{} line {}: {}", name, index + 1, &cause.message))?;
    }
    Ok(())
}

fn read_line(line: &[u8], values: &mut Values) -> Outcome {
    if split_once(line, 0).is_some() {
        fail!(Usage, "not plain text; save the file as UTF-8");
    }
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
