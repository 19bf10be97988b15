//! The output of infiniband-diags' tools.
//!
//! Scripts depend on those tools' exact text, so the strings here are an interface, spelling and
//! all. docs/differences.md lists where we part from them on purpose.

mod block;
pub(crate) mod ibportstate;
pub(crate) mod ibstat;
pub(crate) mod ibstatus;

use super::Page;
use crate::args::scan::{Opt, OptionFault};
use crate::base::failure::Failure;
use crate::base::text::{Escaped, Text, put, split_once, text};

/// What glibc's getopt says of a bad option.
pub(crate) fn complaint(program: &Text, options: &[Opt], fault: OptionFault, word: &[u8]) -> Text {
    let (mut before, mut named, mut after) = ("option", word, "");
    match &fault {
        OptionFault::UnknownLetter(letter) => {
            (before, named) = ("invalid option --", std::slice::from_ref(letter))
        }
        OptionFault::UnknownName => before = "unrecognized option",
        OptionFault::AmbiguousName => after = " is ambiguous; possibilities:",
        OptionFault::MissingValue(_) if word.get(1) != Some(&b'-') => {
            before = "option requires an argument --";
            named = word.last().map_or(word, std::slice::from_ref);
        }
        OptionFault::MissingValue(option) | OptionFault::UnexpectedValue(option) => {
            named = option.long().as_bytes();
            after = match fault {
                OptionFault::MissingValue(_) => " requires an argument",
                _ => " doesn't allow an argument",
            };
        }
    }
    let mut text = text!("{}: {} '{}'{}", program, before, Escaped(named), after);
    if matches!(fault, OptionFault::AmbiguousName) {
        let prefix = split_once(word, b'=').map_or(word, |(name, _)| name);
        for option in options {
            let name = option.long();
            if name.as_bytes().starts_with(prefix) {
                put!(text, " '{}'", name);
            }
        }
    }
    text.push('\n');
    text
}

pub(crate) fn log(page: &mut Page<'_>, severity: &str, text: Text) {
    page.warn(text!("ib{}: [{}] {}\n", severity, std::process::id(), text));
}

/// An `ibwarn` line. The text begins with the name of the function that gives it in the original.
pub(crate) fn warn(page: &mut Page<'_>, text: Text) {
    log(page, "warn", text);
}

/// An `ibwarn` line in our own words.
pub(crate) fn warn_of(page: &mut Page<'_>, failure: &Failure) {
    warn(page, text!("main: {}", &failure.message));
}
