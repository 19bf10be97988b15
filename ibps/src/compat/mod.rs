//! Standing in for infiniband-diags' `ibportstate` and `ibstat`.
//!
//! Scripts depend on those tools' exact text, so the strings here are an interface, spelling and
//! all. docs/differences.md lists where we part from them on purpose.

mod block;
mod command;
mod ibportstate;
mod ibstat;
mod reach;

use crate::args::options::Gathered;
use crate::args::scan::{Fault, Item, Opt};
use crate::args::{Line, config};
use crate::failure::{Failure, Outcome};
use crate::session::{Session, say};
use crate::text::{Escaped, Text, split_once, text};

const EXIT_USAGE: u8 = 2;
const EXIT_FAILED: u8 = 255;

const IBPORTSTATE_USAGE: &str = "<dest dr_path|lid|guid> <portnum> [<op>]\n\
    Options: -C CA -P PORT -D -L -G -t MS -s LID -K -y KEY -z FILE -e -v -d -h -V\n\
    Operations: query enable disable on off reset down arm active; with a number:\n\
    speed espeed fdr10 width vls mtu lid smlid lmc mkey mkeylease mkeyprot";
const IBSTAT_USAGE: &str =
    "<ca_name> [portnum]\nOptions: -l (names) -s (no ports) -p (port GUIDs) -h -V";

/// Runs the tool that `program` names and gives its exit code, unless it names neither.
#[inline(never)]
pub(crate) fn run(session: &mut Session<'_>, program: &[u8], words: &[&[u8]]) -> Option<u8> {
    let name = program.rsplit(|&byte| byte == b'/').next()?;
    let is_ibstat = name == b"ibstat";
    if !is_ibstat && name != b"ibportstate" {
        return None;
    }
    // Messages name the program as it was called, directory and all.
    let program = &Text::of(Escaped(program));
    let exit_code = run_tool(session, program, is_ibstat, words).unwrap_or_else(|failure| {
        let message = &failure.message;
        match is_ibstat {
            true => log(session, "panic", text!("main: {}", message)),
            false => say!(session, "{}: iberror: failed: {}\n", program, message),
        }
        EXIT_FAILED
    });
    Some(match session.flush() {
        Ok(()) => exit_code,
        Err(failure) => {
            warn_of(session, &failure);
            EXIT_FAILED
        }
    })
}

#[inline(never)]
fn run_tool(
    session: &mut Session<'_>,
    program: &Text,
    is_ibstat: bool,
    words: &[&[u8]],
) -> Outcome<u8> {
    let (options, usage) = match is_ibstat {
        true => (Opt::IBSTAT, IBSTAT_USAGE),
        false => (Opt::IBPORTSTATE, IBPORTSTATE_USAGE),
    };
    let mut line = Line::scan(session, options, words);
    let mut gathered = Gathered::new();
    // Nothing in a configuration file concerns ibstat.
    if !is_ibstat && !line.has(Opt::Help) {
        config::read(session.system, config::DEFAULT_PATH, &mut gathered)?;
    }
    // The first option that ends the run decides how it ends.
    loop {
        match line.scanner.next() {
            Some(Item::Bad(fault, word)) => break complain(session, program, options, fault, word),
            Some(Item::Option(Opt::Help, _)) => break,
            Some(Item::Option(Opt::Version, _)) => {
                session.warn(text!(
                    concat!(
                        "{} BUILD VERSION: 44.0 (ibps ",
                        env!("CARGO_PKG_VERSION"),
                        ")\n"
                    ),
                    program
                ));
                return Ok(0);
            }
            Some(Item::Option(option, Some(value))) if !is_ibstat => {
                command::read_option(session, &mut gathered, option, value)?
            }
            Some(_) => {}
            None => {
                match (is_ibstat, line.operands.len()) {
                    (true, ..=2) => ibstat::run(session, &line)?,
                    (false, 2..) => {
                        gathered.extract(&mut session.settings);
                        ibportstate::run(session, &line)?
                    }
                    _ => break,
                }
                return Ok(0);
            }
        }
    }
    session.warn(text!(
        "\nUsage: {} [options] {}\nThis is ibps under another name: see ibps(8).\n",
        program,
        usage
    ));
    Ok(EXIT_USAGE)
}

/// Says what glibc's getopt says of a bad option.
#[inline(never)]
fn complain(session: &mut Session<'_>, program: &Text, options: &[Opt], fault: Fault, word: &[u8]) {
    let (mut before, mut named, mut after) = ("option", word, "");
    match &fault {
        Fault::UnknownLetter(letter) => {
            (before, named) = ("invalid option --", std::slice::from_ref(letter))
        }
        Fault::UnknownName => before = "unrecognized option",
        Fault::AmbiguousName => after = " is ambiguous; possibilities:",
        Fault::MissingValue(_) if word.get(1) != Some(&b'-') => {
            before = "option requires an argument --";
            named = word.last().map_or(word, std::slice::from_ref);
        }
        Fault::MissingValue(option) | Fault::UnexpectedValue(option) => {
            named = option.long().as_bytes();
            after = match fault {
                Fault::MissingValue(_) => " requires an argument",
                _ => " doesn't allow an argument",
            };
        }
    }
    session.warn(text!(
        "{}: {} '{}'{}",
        program,
        before,
        Escaped(named),
        after
    ));
    if matches!(fault, Fault::AmbiguousName) {
        let prefix = split_once(word, b'=').map_or(word, |(name, _)| name);
        for option in options {
            let name = option.long();
            if name.as_bytes().starts_with(prefix) {
                session.warn(text!(" '{}'", name));
            }
        }
    }
    session.warn(text!("\n"));
}

#[inline(never)]
fn log(session: &mut Session<'_>, severity: &str, text: Text) {
    session.warn(text!("ib{}: [{}] {}\n", severity, std::process::id(), text));
}

/// An `ibwarn` line. The text begins with the name of the function that gives it in the original.
#[inline(never)]
fn warn(session: &mut Session<'_>, text: Text) {
    log(session, "warn", text);
}

/// An `ibwarn` line in our own words.
#[inline(never)]
fn warn_of(session: &mut Session<'_>, failure: &Failure) {
    warn(session, text!("main: {}", &failure.message));
}

/// The number that C's `strtoull` finds at the start of a word, which is 0 if there is none.
///
/// It tells what the original would have made of a word. No command acts on it unchecked.
#[inline(never)]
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
