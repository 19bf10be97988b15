//! Reading a file line by line, however an editor has saved it.

use umad_sys::Errno;

use crate::base::failure::{Outcome, fail, failure};
use crate::base::system::System;
use crate::base::text::{Escaped, c_string, split_once};

/// Takes a line's number and its text, without the space around it.
type Reader<'r> = &'r mut dyn FnMut(usize, &[u8]) -> Outcome;

/// Gives each line to `read_line`, and names the file and the line in a failure.
pub(super) fn read(
    system: &mut dyn System,
    path: &[u8],
    limit_mib: usize,
    read_line: Reader<'_>,
) -> Outcome {
    read_lines(
        path,
        contents(system, path, limit_mib),
        limit_mib,
        read_line,
    )
}

/// The same for a file that nobody asked for, which may be missing or out of reach.
pub(super) fn read_default(
    system: &mut dyn System,
    path: &[u8],
    limit_mib: usize,
    read_line: Reader<'_>,
) -> Outcome {
    match contents(system, path, limit_mib) {
        Err(Errno::ENOENT | Errno::ENOTDIR | Errno::EACCES) => Ok(()),
        contents => read_lines(path, contents, limit_mib, read_line),
    }
}

fn contents(system: &mut dyn System, path: &[u8], limit_mib: usize) -> Result<Vec<u8>, Errno> {
    let mut terminated = path.to_vec();
    terminated.push(0);
    system.read_file(c_string(&terminated), limit_mib << 20)
}

fn read_lines(
    path: &[u8],
    contents: Result<Vec<u8>, Errno>,
    limit_mib: usize,
    read_line: Reader<'_>,
) -> Outcome {
    let name = Escaped(path);
    let contents = match contents {
        Ok(contents) => contents,
        Err(Errno::EFBIG) => fail!(
            Usage,
            "{} is too large: the limit is {} MiB",
            name,
            limit_mib
        ),
        Err(error) => fail!(Usage, "cannot read {}: {}", name, error),
    };
    let line_end = match split_once(&contents, b'\n') {
        Some(_) => b'\n',
        None => b'\r',
    };
    for (index, line) in contents.split(|&byte| byte == line_end).enumerate() {
        // Files that were joined have a byte order mark in the middle too.
        let line = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line);
        let outcome = match split_once(line, 0) {
            Some(_) => Err(failure!(Usage, "not plain text; save the file as UTF-8")),
            None => read_line(index + 1, line.trim_ascii()),
        };
        outcome
            .map_err(|cause| failure!(Usage, "{} line {}: {}", name, index + 1, &cause.message))?;
    }
    Ok(())
}
