//! Reading a file line by line, however an editor has saved it.
//!
//! No failure quotes a line: the file may be one that holds keys, given by mistake.

use umad_sys::Errno;

use crate::base::failure::{Fallible, fail, failure};
use crate::base::system::System;
use crate::base::text::{Escaped, c_string};

/// Only one line is in memory at a time, so this bounds what reading a file takes.
const LINE_LIMIT_MIB: usize = 1;

/// Takes a line's number and its text, without the space around it.
type LineReader<'r> = &'r mut dyn FnMut(usize, &[u8]) -> Fallible;

/// Gives each line to `read_line`, and names the file and the line in a failure.
pub(super) fn read(
    system: &mut dyn System,
    path: &[u8],
    limit_mib: usize,
    read_line: LineReader<'_>,
) -> Fallible {
    read_unless(&[], system, path, limit_mib, read_line)
}

/// The same for a file that nobody asked for, which may be missing or out of reach.
pub(super) fn read_default(
    system: &mut dyn System,
    path: &[u8],
    limit_mib: usize,
    read_line: LineReader<'_>,
) -> Fallible {
    let absent = [Errno::ENOENT, Errno::ENOTDIR, Errno::EACCES];
    read_unless(&absent, system, path, limit_mib, read_line)
}

/// The same for a file that counts as empty if it gives one of these errors.
pub(super) fn read_unless(
    excused: &[Errno],
    system: &mut dyn System,
    path: &[u8],
    limit_mib: usize,
    read_line: LineReader<'_>,
) -> Fallible {
    let mut lines = Lines {
        name: Escaped(path),
        limit_mib,
        read_line,
        size: 0,
        number: 1,
        line: Vec::new(),
        is_after_cr: false,
    };
    let mut outcome = Ok(());
    let read = system.read_file(c_string(&[path, b"\0"].concat()), &mut |piece| {
        outcome = lines.add(piece);
        outcome.is_ok()
    });
    match read {
        Ok(()) => outcome.and_then(|()| lines.end_line()),
        Err(error) if excused.contains(&error) => Ok(()),
        Err(error) => fail!(Usage, "cannot read {}: {}", lines.name, error),
    }
}

/// Cuts the pieces of a file into lines, which end in LF, CRLF or CR.
struct Lines<'a, 'r> {
    name: Escaped<'a>,
    limit_mib: usize,
    read_line: LineReader<'r>,
    /// The bytes so far.
    size: usize,
    /// The number of `line`.
    number: usize,
    line: Vec<u8>,
    is_after_cr: bool,
}

impl Lines<'_, '_> {
    fn add(&mut self, piece: &[u8]) -> Fallible {
        self.size += piece.len();
        if self.size > self.limit_mib << 20 {
            let (name, limit) = (self.name, self.limit_mib);
            fail!(Usage, "{} is too large: the limit is {} MiB", name, limit);
        }
        for part in piece.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            let is_rest_of_crlf = self.is_after_cr && part == b"\n";
            self.is_after_cr = part.ends_with(b"\r");
            if is_rest_of_crlf {
                continue;
            }
            self.line.extend_from_slice(part);
            if self.line.len() > LINE_LIMIT_MIB << 20 {
                fail!(
                    Usage,
                    "{} line {} is too large: the limit is {} MiB",
                    self.name,
                    self.number,
                    LINE_LIMIT_MIB
                );
            }
            if self.is_after_cr || part.ends_with(b"\n") {
                self.end_line()?;
            }
        }
        Ok(())
    }

    fn end_line(&mut self) -> Fallible {
        // Files that were joined have a byte order mark in the middle too.
        let line = (self.line.strip_prefix(b"\xef\xbb\xbf")).unwrap_or(&self.line);
        let outcome = match line.contains(&0) {
            true => Err(failure!(Usage, "not plain text; save the file as UTF-8")),
            false => (self.read_line)(self.number, line.trim_ascii()),
        };
        if let Err(cause) = outcome {
            fail!(
                Usage,
                "{} line {}: {}",
                self.name,
                self.number,
                &cause.message
            );
        }
        self.line.clear();
        self.number += 1;
        Ok(())
    }
}
