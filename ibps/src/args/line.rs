//! A command line that has been scanned, but of which no value has been read.

use super::scan::{Opt, OptSet, OptionFault, Scanner, Token};
use super::settings::Style;
use super::values::OptionValues;
use super::words::{self, bad};
use super::{config, secrets};
use crate::base::failure::{Failure, FailureDetail, Fallible};
use crate::base::system::System;
use crate::base::text::Text;

pub(crate) struct Line<'a> {
    /// Still at the first word.
    pub(crate) scanner: Scanner<'a>,
    pub(crate) operands: Vec<&'a [u8]>,
    pub(crate) style: Style,
    /// The last of `-L`, `-D` and `-G`.
    pub(crate) address_kind: Option<Opt>,
    words: &'a [&'a [u8]],
    given: OptSet,
    pub(super) fault: Option<(OptionFault, &'a [u8])>,
}

impl<'a> Line<'a> {
    /// Scans for the `known` options. The environment has a say, as it does in infiniband-diags.
    pub(crate) fn scan(
        system: &mut dyn System,
        known: &'static [Opt],
        words: &'a [&'a [u8]],
    ) -> Self {
        let in_order = system.variable(c"POSIXLY_CORRECT").is_some();
        let mut trace_level = system.variable(c"LIBIBMAD_DEBUG_LEVEL").map_or(0, |level| {
            words::number("", &level, 0, 255).unwrap_or(0) as u8
        });
        let scanner = Scanner::new(known, words, in_order);
        let (mut operands, mut given) = (Vec::new(), OptSet::NONE);
        let (mut address_kind, mut first_fault) = (None, None);
        for item in scanner.clone() {
            match item {
                Token::Operand(word) => operands.push(word),
                Token::Bad(fault, word) if first_fault.is_none() => {
                    first_fault = Some((fault, word))
                }
                Token::Bad(..) => {}
                Token::Option(option, _) => {
                    given.add(option);
                    match option {
                        Opt::Lid | Opt::Direct | Opt::Guid => address_kind = Some(option),
                        Opt::Debug => trace_level = trace_level.saturating_add(1),
                        _ => {}
                    }
                }
            }
        }
        let asks_for_help = given.has(Opt::Help)
            || given.has(Opt::Version)
            || operands.first().is_some_and(|word| words::is(word, "help"));
        let style = Style {
            json: given.has(Opt::Json) && !(asks_for_help && first_fault.is_none()),
            show_keys: given.has(Opt::ShowKeys),
            show_errors: given.has(Opt::Errors),
            is_verbose: given.has(Opt::Verbose),
            trace_level,
        };
        Self {
            scanner,
            operands,
            style,
            address_kind,
            words,
            given,
            fault: first_fault,
        }
    }

    pub(crate) fn has(&self, option: Opt) -> bool {
        self.given.has(option)
    }

    /// A message about the line's words, without what may be a key.
    pub(crate) fn without_keys(&self, message: &str) -> Text {
        secrets::hide(self.words, message)
    }

    /// The same for a failure to read the words.
    pub(crate) fn hide_keys(&self, failure: &Failure) -> Failure {
        FailureDetail::new(failure.kind, self.without_keys(&failure.message))
    }

    /// Fails if an option that says what to act on has two values, since one would go unheeded.
    pub(super) fn refuse_repeats(&self) -> Fallible {
        for option in [
            Opt::Name,
            Opt::Device,
            Opt::Port,
            Opt::SmPort,
            Opt::Diff,
            Opt::NameMap,
            Opt::Baseline,
        ] {
            let mut values = self.scanner.clone().filter_map(|item| match item {
                Token::Option(given, value) if given == option => value,
                _ => None,
            });
            let first = values.next();
            if values.any(|value| option == Opt::Name || Some(value) != first) {
                let advice = match option {
                    Opt::Name => "it is given twice; for several nodes, give one list: -N a,b",
                    _ => "it is given twice; run one command for each",
                };
                return Err(bad("option", option.long().as_bytes(), advice));
            }
        }
        Ok(())
    }

    /// Fails if any of these options is given.
    pub(super) fn refuse(&self, options: &[Opt], advice: &str) -> Fallible {
        match options.iter().find(|&&option| self.has(option)) {
            Some(option) => Err(bad("option", option.long().as_bytes(), advice)),
            None => Ok(()),
        }
    }

    /// The options' values in order: the default file's first, and each `-z` file's at its place.
    pub(super) fn values(
        &self,
        system: &mut dyn System,
        with_default_file: bool,
    ) -> Fallible<OptionValues> {
        let mut values = OptionValues::new();
        if with_default_file {
            config::read(system, config::DEFAULT_PATH, &mut values)?;
            values.end_defaults();
        }
        for item in self.scanner.clone() {
            if let Token::Option(option, Some(value)) = item {
                add_typed(system, &mut values, option, value)?;
            }
        }
        Ok(values)
    }
}

/// Takes a value from the command line, where it may name a file to read or ask for a prompt.
pub(super) fn add_typed(
    system: &mut dyn System,
    values: &mut OptionValues,
    option: Opt,
    value: &[u8],
) -> Fallible {
    match option {
        Opt::Config => config::read(system, value.trim_ascii(), values),
        Opt::MKey => values.add(
            option,
            &super::operations::key_word(system, "M_Key: ", value),
        ),
        _ => values.add(option, value),
    }
}
