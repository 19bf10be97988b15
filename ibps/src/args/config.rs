//! infiniband-diags' configuration file.

use std::ffi::CString;

use super::options::Gathered;
use super::scan::Opt;
use crate::failure::{Outcome, fail, failure};
use crate::text::{Escaped, split_once};
use crate::{Errno, System};

pub(crate) const DEFAULT_PATH: &[u8] = b"/etc/infiniband-diags/ibdiag.conf";

const SIZE_LIMIT: usize = 1 << 20;

/// Adds a file's settings to those gathered so far. Only the default file may be out of reach.
pub(crate) fn read(system: &mut dyn System, path: &[u8], gathered: &mut Gathered) -> Outcome {
    let name = Escaped(path);
    let contents = CString::new(path).map_or(Err(Errno::EINVAL), |path| {
        system.read_file(&path, SIZE_LIMIT)
    });
    let contents = match contents {
        Ok(contents) => contents,
        Err(Errno::ENOENT | Errno::ENOTDIR | Errno::EACCES) if path == DEFAULT_PATH => {
            return Ok(());
        }
        Err(Errno::EFBIG) => fail!(Usage, "{name} is too large: the limit is 1 MiB"),
        Err(error) => fail!(Usage, "cannot read {name}: {error}"),
    };
    let text = contents.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&contents);
    let line_end = if text.contains(&b'\n') { b'\n' } else { b'\r' };
    for (index, line) in text.split(|&byte| byte == line_end).enumerate() {
        read_line(line, gathered)
            .map_err(|cause| failure!(Usage, "{name} line {}: {}", index + 1, cause.message))?;
    }
    Ok(())
}

fn read_line(line: &[u8], gathered: &mut Gathered) -> Outcome {
    if line.contains(&0) {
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
    if !key.is_ascii() {
        return Err(super::words::bad("key", key, "it is not plain ASCII"));
    }
    if key.eq_ignore_ascii_case(b"MLX_EPI") {
        gathered.vendor_attribute = value.eq_ignore_ascii_case(b"true");
        if !gathered.vendor_attribute && !value.eq_ignore_ascii_case(b"false") {
            return Err(super::words::bad("MLX_EPI", value, "write true or false"));
        }
    }
    // These keys are spelt like their options.
    for option in [Opt::Device, Opt::Port, Opt::MKey, Opt::Timeout] {
        if option
            .long()
            .as_bytes()
            .get(2..)
            .is_some_and(|name| key.eq_ignore_ascii_case(name))
        {
            return match gathered.add(option, Some(value)) {
                Err(_) if option == Opt::MKey => fail!(Usage, "m_key is not a 64-bit number"),
                result => result,
            };
        }
    }
    Ok(())
}
