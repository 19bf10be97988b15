//! ibportstate's words. What it refuses gets its message; what it would misread gets ours.

use mad_core::port::{Change, Setting};

use super::leading_number;
use crate::args::operations::{self, Operation, operation, setting_word};
use crate::args::options::Gathered;
use crate::args::scan::Opt;
use crate::args::{self, Node, words};
use crate::failure::{Failure, Outcome, fail, failure};
use crate::session::Session;
use crate::text::{Escaped, Hex};

#[inline(never)]
pub(super) fn read_option(
    session: &mut Session<'_>,
    gathered: &mut Gathered,
    option: Opt,
    value: &[u8],
) -> Outcome {
    const LONGEST_TIMEOUT: u64 = i32::MAX as u64;
    let word = Escaped(value);
    args::read_value(session, gathered, option, value).map_err(|failure| match option {
        Opt::Timeout if words::number("", value, 1, LONGEST_TIMEOUT).is_err() => failure!(
            Usage,
            "Invalid timeout \"{}\".  Timeout requires a positive integer value < 2147483647.",
            word
        ),
        Opt::SmPort => failure!(Usage, "cannot resolve SM destination port {}", word),
        Opt::MKey => failure!(Usage, "Bad M_Key"),
        _ => failure,
    })
}

#[inline(never)]
pub(super) fn unresolved(destination: &[u8]) -> Failure {
    failure!(
        NotFound,
        "can't resolve destination port {}",
        Escaped(destination)
    )
}

/// Fails unless ibportstate reads the destination as `ibps` did, which takes more spellings.
#[inline(never)]
pub(super) fn check_destination(node: &Node, destination: &[u8]) -> Outcome {
    let number = match node {
        Node::Lid(lid) => lid.0.into(),
        Node::Guid(guid) => guid.0,
        _ => return Ok(()),
    };
    match number == leading_number(destination) {
        true => Ok(()),
        false => Err(unresolved(destination)),
    }
}

pub(super) fn read_port(word: &[u8]) -> Outcome<u8> {
    match leading_number(word) {
        // ibportstate asks for such a port, and fails only because no node has it.
        255..=0xffff => Ok(u8::MAX),
        _ => words::port(word),
    }
}

#[inline(never)]
pub(super) fn read_operations(session: &mut Session<'_>, all: &[&[u8]]) -> Outcome<Change> {
    let mut words = all;
    let mut has_state = false;
    let mut misread = Ok(());
    while let Some(&word) = words.split_off_first() {
        let name = Escaped(word);
        let is_exact = word.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..));
        match operation(word).filter(|_| is_exact) {
            None | Some(Operation::Value(Setting::ExtSpeed2)) => {
                fail!(Usage, "invalid operation: {}", name)
            }
            Some(Operation::State(_)) if has_state => fail!(
                Usage,
                "{} only one of: query, enable, disable, reset, down, arm, active, can be specified",
                name
            ),
            Some(Operation::State(_)) => has_state = true,
            Some(Operation::Value(setting)) => {
                let Some(value) = words.split_off_first() else {
                    fail!(Usage, "{} requires an additional parameter", name)
                };
                if setting != Setting::MKey {
                    check_range(setting, leading_number(value))?;
                    // A name is refused too: to ibportstate, `width 4x` means 8X.
                    if let Err(failure) = words::number(setting_word(setting), value, 0, u64::MAX) {
                        misread = Err(failure);
                    }
                }
            }
        }
    }
    misread?;
    operations::parse(session.system, all).map_err(|failure| {
        match failure.message.starts_with("bad M_Key") {
            true => failure!(Usage, "Bad new M_Key\n"),
            false => failure,
        }
    })
}

#[inline(never)]
fn check_range(setting: Setting, value: u64) -> Outcome {
    if Change::new(None).set(setting, value).is_ok() {
        return Ok(());
    }
    let word = setting_word(setting);
    let (name, noun) = match setting {
        Setting::Lid | Setting::SmLid => {
            fail!(Usage, "invalid {} value 0x{}", word, Hex(value, 1))
        }
        Setting::ExtSpeed => ("extended", "speed value"),
        Setting::Fdr10 => (word, "speed value"),
        Setting::MKeyLease => ("mkey", "lease time"),
        Setting::MKeyProtect => ("mkey", "protection bit setting"),
        _ => (word, "value"),
    };
    fail!(Usage, "invalid {} {} {}", name, noun, value)
}
