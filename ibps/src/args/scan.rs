//! getopt_long's grammar: clusters, attached values, unique prefixes, and options after operands.

use crate::base::text::split_once;

/// Declares each option with its long name, its letter (a space for none), and its argument.
macro_rules! options {
    ($($option:ident $long:literal $letter:literal $argument:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Opt {
            $($option,)*
        }

        impl Opt {
            pub(crate) const ALL: &'static [Self] = &[$(Self::$option),*];

            /// With its two dashes.
            pub(crate) fn long(self) -> &'static str {
                match self {
                    $(Self::$option => concat!("--", $long),)*
                }
            }

            pub(crate) fn letter(self) -> Option<u8> {
                [$($letter),*].get(self as usize).copied().filter(|&letter| letter != b' ')
            }

            fn argument(self) -> Argument {
                match self {
                    $(Self::$option => Argument::$argument,)*
                }
            }
        }
    };
}

options! {
    Config "config" b'z' Required,
    Device "Ca" b'C' Required,
    Port "Port" b'P' Required,
    Direct "Direct" b'D' None,
    Lid "Lid" b'L' None,
    Guid "Guid" b'G' None,
    Timeout "timeout" b't' Required,
    SmPort "sm_port" b's' Required,
    ShowKeys "show_keys" b'K' None,
    MKey "m_key" b'y' Required,
    Errors "errors" b'e' None,
    Verbose "verbose" b'v' None,
    Debug "debug" b'd' None,
    Help "help" b'h' None,
    Version "version" b'V' None,
    Window "outstanding_smps" b'o' Required,
    Wait "wait" b' ' Optional,
    Until "until" b' ' Required,
    DryRun "dry-run" b' ' None,
    Force "force" b' ' None,
    Json "json" b' ' None,
    Links "links" b' ' None,
    Problems "problems" b' ' None,
    Down "down" b' ' None,
    Counters "counters" b' ' None,
    Diff "diff" b' ' Required,
    Name "name" b'N' Required,
    NameMap "node-name-map" b' ' Required,
    AtLeast "at-least" b' ' Required,
    Rate "rate" b' ' Required,
    Interval "interval" b' ' Required,
    Baseline "baseline" b' ' Required,
    ListDevices "list_of_cas" b'l' None,
    Short "short" b's' None,
    ListPorts "port_list" b'p' None,
    ListNodes "list" b'l' None,
    ListAdapters "Hca_list" b'H' None,
    ListSwitches "Switch_list" b'S' None,
    ListRouters "Router_list" b'R' None,
    PortsReport "ports" b'p' None,
    Full "full" b'f' None,
    Show "show" b's' None,
    Grouping "grouping" b'g' None,
    MaxHops "max_hops" b'm' None,
    PkeyIndex "pkey-idx" b'Y' Required,
}

impl Opt {
    /// The options of `ibps`: all but those that only its other names have, which come last.
    pub(crate) const NATIVE: &'static [Self] = Self::ALL.split_at(Self::ListDevices as usize).0;

    pub(crate) const IBPORTSTATE: &'static [Self] = &[
        Self::Config,
        Self::Device,
        Self::Port,
        Self::Direct,
        Self::Lid,
        Self::Guid,
        Self::Timeout,
        Self::SmPort,
        Self::ShowKeys,
        Self::MKey,
        Self::PkeyIndex,
        Self::Errors,
        Self::Verbose,
        Self::Debug,
        Self::Help,
        Self::Version,
    ];

    pub(crate) const IBSTAT: &'static [Self] = &[
        Self::ListDevices,
        Self::Short,
        Self::ListPorts,
        Self::Config,
        Self::Verbose,
        Self::Debug,
        Self::Help,
        Self::Version,
    ];

    pub(crate) const IBNETDISCOVER: &'static [Self] = &[
        Self::Full,
        Self::Show,
        Self::ListNodes,
        Self::Grouping,
        Self::ListAdapters,
        Self::ListSwitches,
        Self::ListRouters,
        Self::NameMap,
        Self::PortsReport,
        Self::MaxHops,
        Self::Window,
        Self::Config,
        Self::Device,
        Self::Port,
        Self::Timeout,
        Self::MKey,
        Self::Errors,
        Self::Verbose,
        Self::Debug,
        Self::Help,
        Self::Version,
    ];
}

/// A set of options.
#[derive(Clone, Copy)]
pub(crate) struct OptSet(u64);

const _: () = assert!(Opt::ALL.len() <= u64::BITS as usize);

impl OptSet {
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn add(&mut self, option: Opt) {
        self.0 |= 1 << option as u32;
    }

    pub(crate) fn has(self, option: Opt) -> bool {
        self.0 >> option as u32 & 1 != 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Argument {
    None,
    Required,
    /// Only after `=`.
    Optional,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    Operand(&'a [u8]),
    Option(Opt, Option<&'a [u8]>),
    /// A fault, and the whole word that holds it.
    Bad(OptionFault, &'a [u8]),
}

impl Token<'_> {
    /// Whether a tool of infiniband-diags stops here, and looks at no later word.
    pub(crate) fn ends_run(&self) -> bool {
        matches!(
            self,
            Self::Bad(..) | Self::Option(Opt::Help | Opt::Version, _)
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OptionFault {
    UnknownLetter(u8),
    UnknownName,
    AmbiguousName,
    MissingValue(Opt),
    UnexpectedValue(Opt),
}

/// Reads the words from left to right.
#[derive(Clone)]
pub(crate) struct Scanner<'a> {
    known: &'static [Opt],
    words: &'a [&'a [u8]],
    word: &'a [u8],
    /// What is left of a cluster of letters.
    letters: &'a [u8],
    only_operands: bool,
    /// Whether the first operand ends the options, as POSIX has it.
    in_order: bool,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(known: &'static [Opt], words: &'a [&'a [u8]], in_order: bool) -> Self {
        Self {
            known,
            words,
            word: b"",
            letters: b"",
            only_operands: false,
            in_order,
        }
    }

    pub(crate) fn knows(&self, option: Opt) -> bool {
        self.known.contains(&option)
    }

    fn with_value(&mut self, option: Opt, attached: Option<&'a [u8]>) -> Token<'a> {
        match (option.argument(), attached) {
            (Argument::None, Some(_)) => {
                Token::Bad(OptionFault::UnexpectedValue(option), self.word)
            }
            (Argument::Required, None) => match self.words.split_off_first() {
                Some(value) => Token::Option(option, Some(value)),
                None => Token::Bad(OptionFault::MissingValue(option), self.word),
            },
            _ => Token::Option(option, attached),
        }
    }

    fn short(&mut self, letter: u8) -> Token<'a> {
        let Some(&option) = self
            .known
            .iter()
            .find(|option| option.letter() == Some(letter))
        else {
            return Token::Bad(OptionFault::UnknownLetter(letter), self.word);
        };
        let takes_rest = option.argument() == Argument::Required && !self.letters.is_empty();
        let attached = takes_rest.then(|| std::mem::take(&mut self.letters));
        self.with_value(option, attached)
    }

    /// No name is a prefix of another, so an exact match is also a unique one.
    fn long(&mut self, word: &'a [u8]) -> Token<'a> {
        let (name, attached) =
            split_once(word, b'=').map_or((word, None), |(name, value)| (name, Some(value)));
        let mut matches = self
            .known
            .iter()
            .filter(|option| option.long().as_bytes().starts_with(name));
        match (matches.next(), matches.next()) {
            (Some(&option), None) => self.with_value(option, attached),
            (Some(_), Some(_)) => Token::Bad(OptionFault::AmbiguousName, word),
            (None, _) => Token::Bad(OptionFault::UnknownName, word),
        }
    }
}

impl<'a> Iterator for Scanner<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            if let Some(&letter) = self.letters.split_off_first() {
                return Some(self.short(letter));
            }
            let typed = *self.words.split_off_first()?;
            self.word = typed.trim_ascii();
            match self.word {
                _ if self.only_operands => return Some(Token::Operand(typed)),
                b"--" => self.only_operands = true,
                [b'-', b'-', ..] => return Some(self.long(self.word)),
                [b'-', letters @ ..] if !letters.is_empty() => self.letters = letters,
                _ => {
                    self.only_operands = self.in_order;
                    return Some(Token::Operand(typed));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_long_name_is_a_prefix_of_another() {
        for options in [
            Opt::NATIVE,
            Opt::IBPORTSTATE,
            Opt::IBSTAT,
            Opt::IBNETDISCOVER,
        ] {
            for a in options {
                let longer = options.iter().filter(|b| b.long().starts_with(a.long()));
                assert_eq!(longer.count(), 1);
            }
        }
    }

    #[test]
    fn words_are_read_as_getopt_reads_them() {
        let words: &[&[u8]] = &[
            b"-Ky0xdead",
            b"1",
            b"--Dir",
            b"-C",
            b"-G",
            b"--wait",
            b"--d",
            b"--",
            b"-1",
        ];
        let expected = [
            Token::Option(Opt::ShowKeys, None),
            Token::Option(Opt::MKey, Some(b"0xdead")),
            Token::Operand(b"1"),
            Token::Option(Opt::Direct, None),
            Token::Option(Opt::Device, Some(b"-G")),
            Token::Option(Opt::Wait, None),
            Token::Bad(OptionFault::AmbiguousName, b"--d"),
            Token::Operand(b"-1"),
        ];
        assert_eq!(
            Scanner::new(Opt::NATIVE, words, false).collect::<Vec<_>>(),
            expected
        );
    }
}
