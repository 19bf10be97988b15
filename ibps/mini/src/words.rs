//! The command line: a part of that of ibps, in which every word has the same meaning.

use mad_core::port::{Action, Ceiling, Change, Options, Speed, Until, Width};
use mad_core::route::Path;
use mad_core::types::{Guid, Key, Lid};

use crate::Platform;
use crate::halt::{BadWord, Halt};

/// How long a link has before a new rate is rolled back. HDR on active copper can take this long.
const TRAINING_MS: u32 = 120_000;

const HELP: &str = include_str!("help.txt");
const VERSION: &str = concat!("ibps-mini ", env!("CARGO_PKG_VERSION"), "\n");

#[expect(clippy::large_enum_variant, reason = "there is no heap to put it on")]
pub(crate) enum Invocation<'a> {
    Text(&'static str),
    List,
    Port(Errand<'a>),
}

/// The node whose port is meant.
#[derive(Clone, Copy)]
pub(crate) enum Addressee {
    /// A local adapter: `DEV/PORT`, or `-D 0 PORT`.
    Local,
    Path(Path),
    Lid(Lid),
    Guid(Guid),
}

impl Addressee {
    /// The local port that a path leaves by. For any other address it is 0, which means any.
    pub(crate) fn first_hop(&self) -> u8 {
        match self {
            Self::Path(path) => path.hops().first().copied().unwrap_or(0),
            _ => 0,
        }
    }
}

/// What to do, and to which port.
pub(crate) struct Errand<'a> {
    pub(crate) node: Addressee,
    pub(crate) port: u8,
    /// The local device to use, if the words name one.
    pub(crate) via_device: Option<&'a [u8]>,
    /// The number of the local port to use, or 0 for any.
    pub(crate) via_port: u8,
    pub(crate) key: Option<Key>,
    pub(crate) timeout_ms: u32,
    /// Empty for a query.
    pub(crate) change: Change,
    pub(crate) options: Options,
}

#[inline(never)]
pub(crate) fn parse<'a>(
    platform: &dyn Platform,
    words: &mut dyn Iterator<Item = &'a [u8]>,
) -> Result<Invocation<'a>, Halt> {
    let mut errand = Errand {
        node: Addressee::Local,
        port: 0,
        via_device: None,
        via_port: 0,
        key: None,
        timeout_ms: 1000,
        change: Change::new(None),
        options: Options::DEFAULT,
    };
    errand.options.rollback_ms = Some(TRAINING_MS);
    // The longest command is: LID PORT reset speed SPEED width WIDTH.
    let mut operands = heapless::Vec::<&[u8], 7>::new();
    let (mut address_kind, mut has_options) = (None, false);
    while let Some(word) = words.next() {
        has_options |= word.starts_with(b"-");
        match word {
            _ if word == b"-h" || word == b"--help" => return Ok(Invocation::Text(HELP)),
            _ if word == b"-V" || word == b"--version" => return Ok(Invocation::Text(VERSION)),
            &[b'-', letter @ (b'D' | b'G' | b'L')] => address_kind = Some(letter),
            [b'-', letter @ (b'C' | b'P' | b'y' | b't'), attached @ ..] => {
                let value = match attached {
                    [] => words.next().unwrap_or_default(),
                    _ => attached,
                };
                errand.take_value(platform, *letter, value)?;
            }
            [b'-', ..] => errand.take_long_option(word, words)?,
            _ => operands
                .push(word)
                .map_err(|_| Halt::Bad(BadWord::Operation))?,
        }
    }
    if !has_options && operands.len() <= 1 && operands.iter().all(|word| is(word, "list")) {
        return Ok(Invocation::List);
    }
    let operations = errand.take_target(address_kind, &operands)?;
    errand.take_operations(operations)?;
    Ok(Invocation::Port(errand))
}

impl<'a> Errand<'a> {
    pub(crate) fn allows_device(&self, name: &str) -> bool {
        self.via_device.is_none_or(|named| named == name.as_bytes())
    }

    fn take_value(
        &mut self,
        platform: &dyn Platform,
        letter: u8,
        value: &'a [u8],
    ) -> Result<(), Halt> {
        match letter {
            b'C' => self.via_device = Some(device_name(value)?),
            b'P' => self.via_port = port_number(value)?,
            b't' => self.timeout_ms = number(value, 1, 3_600_000, BadWord::Time)? as u32,
            _ => self.key = Some(key(platform, value)?),
        }
        Ok(())
    }

    fn take_long_option(
        &mut self,
        word: &[u8],
        words: &mut dyn Iterator<Item = &'a [u8]>,
    ) -> Result<(), Halt> {
        let options = &mut self.options;
        match split(word, b'=').map_or((word, None), |(name, value)| (name, Some(value))) {
            _ if word == b"--force" => options.force = true,
            _ if word == b"--dry-run" => options.dry_run = true,
            (name, seconds) if name == b"--wait" => {
                options.until = options.until.or(Some(Until::LinkUp));
                if let Some(seconds) = seconds {
                    options.wait_ms = number(seconds, 1, 86_400, BadWord::Time)? as u32 * 1000;
                    options.rollback_ms = None;
                }
            }
            (name, state) if name == b"--until" => {
                options.until = Some(match state.or_else(|| words.next()) {
                    Some(state) if is(state, "linkup") => Until::LinkUp,
                    Some(state) if is(state, "active") => Until::Active,
                    _ => return Err(Halt::Bad(BadWord::Option)),
                });
            }
            _ => return Err(Halt::Bad(BadWord::Option)),
        }
        Ok(())
    }

    /// Takes the first operand or two, and returns the rest.
    #[inline(never)]
    fn take_target<'o>(
        &mut self,
        kind: Option<u8>,
        operands: &'o [&'a [u8]],
    ) -> Result<&'o [&'a [u8]], Halt> {
        if let (None, [first, rest @ ..]) = (kind, operands)
            && let Some((device, port)) = split(first, b'/')
        {
            self.port = port_number(port)?;
            self.may_leave_by(self.port)?;
            let named = self.via_device.replace(device_name(device)?);
            return match named.is_none_or(|named| named == device) {
                true => Ok(rest),
                false => Err(Halt::TwoLocalPorts),
            };
        }
        let [node, port, rest @ ..] = operands else {
            return Err(Halt::Bad(BadWord::Target));
        };
        self.port = port_number(port)?;
        self.node = match kind {
            Some(b'D') => {
                let path = Path::from_ascii(node).map_err(|_| Halt::Bad(BadWord::Target))?;
                let Some(&first_hop) = path.hops().first() else {
                    return Ok(rest);
                };
                self.may_leave_by(first_hop)?;
                Addressee::Path(path)
            }
            // In ibps, sixteen bare digits are hexadecimal.
            Some(b'G') if !node.starts_with(b"0x") => return Err(Halt::Bad(BadWord::Target)),
            Some(b'G') => Addressee::Guid(Guid(number(node, 1, u64::MAX, BadWord::Target)?)),
            _ => Addressee::Lid(Lid(number(node, 1, 0xbfff, BadWord::Target)? as u16)),
        };
        Ok(rest)
    }

    fn may_leave_by(&self, port: u8) -> Result<(), Halt> {
        match self.via_port == 0 || self.via_port == port {
            true => Ok(()),
            false => Err(Halt::TwoLocalPorts),
        }
    }

    #[inline(never)]
    fn take_operations(&mut self, operations: &[&[u8]]) -> Result<(), Halt> {
        let (change, mut words) = (&mut self.change, operations.iter());
        while let Some(&word) = words.next() {
            let actions = [
                ("enable", Action::Enable),
                ("disable", Action::Disable),
                ("reset", Action::Reset),
            ];
            let action = actions.iter().find(|(name, _)| is(word, name));
            if let (Some(&(_, action)), None) = (action, change.action) {
                change.action = Some(action);
            } else if is(word, "speed") && change.speed().is_none() {
                let speed = ceiling(words.next(), Speed::ALL, Speed::name);
                change.limit_speed(speed.ok_or(Halt::Bad(BadWord::Rate))?);
            } else if is(word, "width") && change.width().is_none() {
                let width = ceiling(words.next(), Width::ALL, Width::name);
                change.limit_width(width.ok_or(Halt::Bad(BadWord::Rate))?);
            } else if !(is(word, "query") && operations.len() == 1) {
                return Err(Halt::Bad(BadWord::Operation));
            }
        }
        match (change.action, self.options.until) {
            (Some(Action::Disable), Some(_)) => Err(Halt::WaitsForDisabledPort),
            _ => Ok(()),
        }
    }
}

fn is(word: &[u8], name: &str) -> bool {
    word.len() == name.len()
        && (word.iter().zip(name.as_bytes())).all(|(a, b)| a.eq_ignore_ascii_case(b))
}

fn split(word: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let at = word.iter().position(|&byte| byte == separator)?;
    Some((&word[..at], &word[at + 1..]))
}

fn ceiling<T: Copy>(
    word: Option<&&[u8]>,
    all: &[T],
    name: fn(T) -> &'static str,
) -> Option<Ceiling<T>> {
    let word = word?;
    let named = all.iter().find(|&&rate| is(word, name(rate)));
    named
        .map(|&rate| Ceiling::At(rate))
        .or(is(word, "max").then_some(Ceiling::Max))
}

/// A decimal or `0x` number. One with a leading zero is refused, since it could be meant as octal.
fn number(word: &[u8], lowest: u64, highest: u64, what: BadWord) -> Result<u64, Halt> {
    let (digits, radix) = match word {
        [b'0', b'x' | b'X', hex @ ..] => (hex, 16),
        [b'0', _, ..] => return Err(Halt::Bad(what)),
        _ => (word, 10),
    };
    let value = digits.iter().try_fold(0_u64, |sum, &digit| {
        let digit = char::from(digit).to_digit(radix)?;
        sum.checked_mul(radix.into())?.checked_add(digit.into())
    });
    let fits = |value: &u64| !digits.is_empty() && (lowest..=highest).contains(value);
    value.filter(fits).ok_or(Halt::Bad(what))
}

fn port_number(word: &[u8]) -> Result<u8, Halt> {
    Ok(number(word, 0, 254, BadWord::Port)? as u8)
}

fn device_name(word: &[u8]) -> Result<&[u8], Halt> {
    match word {
        [first, ..] if *first != b'-' && crate::sysfs::is_plain(word) => Ok(word),
        _ => Err(Halt::Bad(BadWord::Device)),
    }
}

/// A key as typed or, for the word `KEY`, from a prompt, which keeps it out of `ps`.
fn key(platform: &dyn Platform, word: &[u8]) -> Result<Key, Halt> {
    let mut line = [0; 64];
    let word = match is(word, "KEY") {
        true => {
            let length = platform.read_secret("M_Key: ", &mut line).unwrap_or(0);
            line[..length].trim_ascii()
        }
        false => word,
    };
    number(word, 0, u64::MAX, BadWord::Key).map(Key)
}
