//! ibportstate's words. What it refuses gets its message; what it would misread gets ours.

use mad_core::port::{Change, Setting};

use super::address::{self, NodeSpec};
use super::line::{Line, add_typed};
use super::operands::Operands;
use super::operations::{self, Operation, operation, setting_word};
use super::scan::{Opt, Token};
use super::settings::Settings;
use super::values::OptionValues;
use super::{config, name_map, words};
use crate::base::built;
use crate::base::failure::{Failure, Fallible, fail, failure};
use crate::base::system::System;
use crate::base::text::{Escaped, Hex};

pub(crate) struct IbportstateCommand {
    pub(crate) node: NodeSpec,
    pub(crate) port: u8,
    pub(crate) change: Change,
}

/// Reads the options up to the first that ends the run: a bad one, `-h` or `-V`.
pub(crate) fn settings(system: &mut dyn System, line: &Line<'_>) -> Fallible<Settings> {
    read_settings(system, line).map_err(|failure| line.hide_keys(&failure))
}

fn read_settings(system: &mut dyn System, line: &Line<'_>) -> Fallible<Settings> {
    const LONGEST_TIMEOUT: u64 = i32::MAX as u64;
    let mut values = OptionValues::new();
    if !line.has(Opt::Help) {
        config::read(system, config::DEFAULT_PATH, &mut values)?;
    }
    for item in line.scanner.clone().take_while(|item| !item.ends_run()) {
        let Token::Option(option, Some(value)) = item else {
            continue;
        };
        let word = Escaped(value);
        add_typed(system, &mut values, option, value).map_err(|failure| match option {
            Opt::Timeout if words::number("", value, 1, LONGEST_TIMEOUT).is_err() => failure!(
                Usage,
                "Invalid timeout \"{}\".  Timeout requires a positive integer value < 2147483647.",
                word
            ),
            Opt::SmPort => failure!(Usage, "cannot resolve SM destination port {}", word),
            Opt::MKey => failure!(Usage, "Bad M_Key"),
            _ => failure,
        })?;
    }
    let (mut settings, mut rest) = values.finish(line);
    if built::WALK && line.scanner.knows(Opt::NameMap) {
        settings.names = name_map::read(system, rest.word(Opt::NameMap).as_deref(), false)?;
    }
    Ok(settings)
}

/// Reads `DEST PORT OP...`.
pub(crate) fn request(
    system: &mut dyn System,
    kind: Option<Opt>,
    [destination, port]: [&[u8]; 2],
    operations: &[&[u8]],
) -> Fallible<IbportstateCommand> {
    // `ibps` takes more spellings, which ibportstate would read as other numbers.
    let is_read_alike = |node: &NodeSpec| match node {
        NodeSpec::Lid(lid) => leading_number(destination) == u64::from(lid.0),
        NodeSpec::Guid(guid) => leading_number(destination) == guid.0,
        _ => true,
    };
    let node = address::node(kind, destination).ok().filter(is_read_alike);
    Ok(IbportstateCommand {
        node: node.ok_or_else(|| unresolved(destination))?,
        port: match leading_number(port) {
            // ibportstate asks for such a port, and fails only because no node has it.
            255..=0xffff => u8::MAX,
            _ => words::port(port)?,
        },
        change: read_operations(system, operations)?,
    })
}

pub(crate) fn unresolved(destination: &[u8]) -> Failure {
    failure!(
        NotFound,
        "can't resolve destination port {}",
        Escaped(destination)
    )
}

fn read_operations(system: &mut dyn System, all: &[&[u8]]) -> Fallible<Change> {
    let mut words = all;
    let mut has_state = false;
    let mut misread = Ok(());
    // The same words, with the answer to a prompt in place of the word that asks for it.
    let mut answered = Vec::new();
    while let Some(&word) = words.split_off_first() {
        answered.push(word.to_vec());
        let name = Escaped(word);
        let is_exact = word.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..));
        match operation(word).filter(|_| is_exact) {
            None | Some(Operation::Value(Setting::ExtSpeed2)) => {
                fail!(Usage, "invalid operation: {}", name)
            }
            Some(Operation::Value(setting)) => {
                let Some(value) = words.split_off_first() else {
                    fail!(Usage, "{} requires an additional parameter", name)
                };
                if setting == Setting::MKey {
                    let key = operations::key_word(system, "New M_Key: ", value);
                    words::key(&key).map_err(|_| failure!(Usage, "Bad new M_Key\n"))?;
                    answered.push(key);
                    continue;
                }
                check_range(setting, leading_number(value))?;
                // A name is refused too: to ibportstate, `width 4x` means 8X.
                if let Err(failure) = words::number(setting_word(setting), value, 0, u64::MAX) {
                    misread = Err(failure);
                }
                answered.push(value.to_vec());
            }
            Some(_) if has_state => fail!(
                Usage,
                "{} only one of: query, enable, disable, reset, down, arm, active, can be specified",
                name
            ),
            Some(_) => has_state = true,
        }
    }
    misread?;
    let answered: Vec<&[u8]> = answered.iter().map(Vec::as_slice).collect();
    operations::parse(system, &mut Operands::new(&answered))
}

fn check_range(setting: Setting, value: u64) -> Fallible {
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

/// The number that C's `strtoull` finds at the start of a word, which is 0 if there is none.
///
/// It tells what the original would have made of a word. No command acts on it unchecked.
pub(crate) fn leading_number(word: &[u8]) -> u64 {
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
