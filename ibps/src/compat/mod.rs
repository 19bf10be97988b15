//! Standing in for infiniband-diags' `ibportstate` and `ibstat`.
//!
//! Scripts depend on those tools' exact text, so the strings here are an interface, spelling and
//! all. docs/differences.md lists where we part from them on purpose.

mod block;
mod command;
mod ibportstate;
mod ibstat;
mod reach;

use std::fmt;

use crate::args::options::Gathered;
use crate::args::scan::{Fault, Item, Opt};
use crate::args::{Line, config};
use crate::failure::Outcome;
use crate::session::{Session, say};
use crate::text::{Escaped, put};

const EXIT_USAGE: u8 = 2;
const EXIT_FAILED: u8 = 255;

const IBPORTSTATE_USAGE: &str = "<dest dr_path|lid|guid> <portnum> [<op>]\n\n\
    Operations: query enable disable on off reset down arm active\n\
    With a number: speed espeed fdr10 width vls mtu lid smlid lmc mkey mkeylease mkeyprot";
const IBSTAT_USAGE: &str = "<ca_name> [portnum]";

/// One run under another name.
struct Tool<'a> {
    /// The program as it was called, directory and all.
    program: Escaped<'a>,
    is_ibstat: bool,
}

/// Runs the tool that `program` names and gives its exit code, unless it names neither.
pub(crate) fn run(session: &mut Session<'_>, program: &[u8], words: &[&[u8]]) -> Option<u8> {
    let name = program.rsplit(|&byte| byte == b'/').next()?;
    let is_ibstat = name == b"ibstat";
    if !is_ibstat && name != b"ibportstate" {
        return None;
    }
    let program = Escaped(program);
    let result = Tool { program, is_ibstat }.run(session, words);
    if let Err(failure) = &result {
        let message = &failure.message;
        match is_ibstat {
            true => log(session, "panic", format_args!("main: {message}")),
            false => say!(session, "{program}: iberror: failed: {message}\n"),
        }
    }
    if let Err(failure) = session.flush() {
        warn(session, format_args!("main: {}", failure.message));
        return Some(EXIT_FAILED);
    }
    Some(result.unwrap_or(EXIT_FAILED))
}

impl Tool<'_> {
    fn options(&self) -> &'static [Opt] {
        if self.is_ibstat {
            Opt::IBSTAT
        } else {
            Opt::IBPORTSTATE
        }
    }

    fn run(&self, session: &mut Session<'_>, words: &[&[u8]]) -> Outcome<u8> {
        let line = Line::scan(session, self.options(), words);
        let mut gathered = Gathered::new();
        // Nothing in a configuration file concerns ibstat, and a bad one must not hide the help.
        let configured = match self.is_ibstat {
            true => Ok(()),
            false => config::read(session.system, config::DEFAULT_PATH, &mut gathered),
        };
        // The first option that ends the run decides how it ends.
        for item in line.scanner.clone() {
            match item {
                Item::Bad(fault, word) => {
                    let complaint = self.complaint(fault, word);
                    session.warn(format_args!("{}: {complaint}\n", self.program));
                    return self.usage(session);
                }
                Item::Option(Opt::Help, _) => return self.usage(session),
                Item::Option(Opt::Version, _) => {
                    session.warn(format_args!(
                        concat!(
                            "{} BUILD VERSION: 44.0 (ibps ",
                            env!("CARGO_PKG_VERSION"),
                            ")\n"
                        ),
                        self.program
                    ));
                    return Ok(0);
                }
                Item::Option(option, Some(value)) if !self.is_ibstat => {
                    command::read_option(session, &mut gathered, option, value)?
                }
                _ => {}
            }
        }
        match (self.is_ibstat, line.operands.as_slice()) {
            (true, [] | [_] | [_, _]) => ibstat::run(session, &line)?,
            (false, [destination, port, operations @ ..]) => {
                configured?;
                gathered.extract(&mut session.settings);
                ibportstate::run(session, &line, destination, port, operations)?
            }
            _ => return self.usage(session),
        }
        Ok(0)
    }

    /// What glibc's getopt says of a bad option.
    fn complaint(&self, fault: Fault, word: &[u8]) -> String {
        let (before, option, after) = match fault {
            Fault::UnknownLetter(ref letter) => {
                ("invalid option --", std::slice::from_ref(letter), "")
            }
            Fault::UnknownName => ("unrecognized option", word, ""),
            Fault::AmbiguousName => ("option", word, " is ambiguous; possibilities:"),
            Fault::UnexpectedValue(option) => (
                "option",
                option.long().as_bytes(),
                " doesn't allow an argument",
            ),
            Fault::MissingValue(option) if word.starts_with(b"--") => {
                ("option", option.long().as_bytes(), " requires an argument")
            }
            Fault::MissingValue(_) => (
                "option requires an argument --",
                word.last_chunk::<1>().map_or(word, |letter| letter),
                "",
            ),
        };
        let mut text = format!("{before} '{}'{after}", Escaped(option));
        let prefix = word.split(|&byte| byte == b'=').next().unwrap_or_default();
        for option in self.options() {
            if fault == Fault::AmbiguousName && option.long().as_bytes().starts_with(prefix) {
                put!(text, " '{}'", option.long());
            }
        }
        text
    }

    fn usage(&self, session: &mut Session<'_>) -> Outcome<u8> {
        let operands = if self.is_ibstat {
            IBSTAT_USAGE
        } else {
            IBPORTSTATE_USAGE
        };
        let mut text = String::new();
        for option in self.options() {
            put!(text, "  {}, -", option.long());
            text.extend(option.letter().map(char::from));
            text.push('\n');
        }
        session.warn(format_args!(
            "\nUsage: {} [options] {operands}\n\nOptions:\n{text}\nThis is ibps under another name: see ibps(8).\n",
            self.program
        ));
        Ok(EXIT_USAGE)
    }
}

fn log(session: &mut Session<'_>, severity: &str, text: fmt::Arguments<'_>) {
    session.warn(format_args!(
        "ib{severity}: [{}] {text}\n",
        std::process::id()
    ));
}

/// An `ibwarn` line. The text begins with the name of the function that gives it in the original.
#[inline(never)]
fn warn(session: &mut Session<'_>, text: fmt::Arguments<'_>) {
    log(session, "warn", text);
}

/// The number that C's `strtoull` finds at the start of a word, which is 0 if there is none.
///
/// It tells what the original would have made of a word. No command acts on it unchecked.
fn leading_number(word: &[u8]) -> u64 {
    let mut word = word.trim_ascii();
    let is_negative = word.first() == Some(&b'-');
    if let [b'-' | b'+', rest @ ..] = word {
        word = rest;
    }
    let (radix, digits) = match word {
        [b'0', b'x' | b'X', hex @ ..] => (16, hex),
        [b'0', ..] => (8, word),
        _ => (10, word),
    };
    let mut number = 0_u64;
    for &byte in digits {
        match char::from(byte).to_digit(16).map(u64::from) {
            Some(digit) if digit < radix => {
                number = number.saturating_mul(radix).saturating_add(digit)
            }
            _ => break,
        }
    }
    if is_negative && number != u64::MAX {
        number.wrapping_neg()
    } else {
        number
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_leading_number_is_read_as_c_reads_it() {
        let words = [
            "",
            "foo",
            "08",
            "010",
            "0x1fz",
            " +5.9",
            "-1",
            "99999999999999999999",
        ];
        assert_eq!(
            words.map(|word| leading_number(word.as_bytes())),
            [0, 0, 0, 8, 31, 5, u64::MAX, u64::MAX]
        );
    }
}
