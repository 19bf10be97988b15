//! Numbers, GUIDs and paths. A word is used whole, or refused with a message that names it.

use mad_core::route::Path;
use mad_core::types::Guid;

use super::secrets;
use crate::base::failure::{Failure, Fallible, fail, failure};
use crate::base::text::{Escaped, Text, split_once};

/// The failure for a `word` that is no good as a `what`.
pub(crate) fn bad(what: &str, word: &[u8], advice: &str) -> Failure {
    failure!(Usage, "bad {} '{}': {}", what, Escaped(word), advice)
}

/// Whether a word is `name`, in any letter case.
pub(crate) fn is(word: &[u8], name: &str) -> bool {
    let (word, name) = (word.trim_ascii(), name.as_bytes());
    word.len() == name.len()
        && word
            .iter()
            .zip(name)
            .all(|(typed, known)| typed.eq_ignore_ascii_case(known))
}

pub(super) fn digits(text: &[u8], radix: u8) -> Option<u64> {
    let add = |sum: u64, &byte: &u8| {
        let digit = char::from(byte)
            .to_digit(16)
            .filter(|&digit| digit < radix.into())?;
        sum.checked_mul(radix.into())?.checked_add(digit.into())
    };
    text.iter().try_fold(0, add).filter(|_| !text.is_empty())
}

/// A decimal or `0x` number from `lowest` to `highest`.
pub(crate) fn number(what: &str, word: &[u8], lowest: u64, highest: u64) -> Fallible<u64> {
    let value = match word.trim_ascii() {
        [b'0', b'x' | b'X', hex @ ..] => digits(hex, 16),
        text @ [b'0', ..] if digits(text, 8).is_some_and(|octal| octal > 7) => {
            return Err(bad(
                what,
                word,
                "a leading zero could mean octal; leave it out",
            ));
        }
        text => digits(text, 10),
    };
    match value {
        Some(value) if lowest <= value && value <= highest => Ok(value),
        _ => fail!(
            Usage,
            "bad {} '{}': not a number from {} to {}",
            what,
            Escaped(word),
            lowest,
            highest
        ),
    }
}

/// A port number: 0 is a switch's own port, or the one that a request reaches an adapter by.
pub(crate) fn port(word: &[u8]) -> Fallible<u8> {
    Ok(number("port", word, 0, 254)? as u8)
}

/// Port numbers and ranges, such as `1-8,12`. They come out in rising order, each once.
pub(crate) fn port_list(word: &[u8]) -> Fallible<Vec<u8>> {
    let mut is_listed = [false; 256];
    for part in word.split(|&byte| byte == b',') {
        let (first, last) = split_once(part, b'-').unwrap_or((part, part));
        match (port(first), port(last)) {
            (Ok(first), Ok(last)) if first <= last => {
                is_listed[first.into()..=last.into()].fill(true)
            }
            _ => return Err(bad("ports", word, "write them as in 1-8,12")),
        }
    }
    let mut numbers = Vec::new();
    for number in 0..u8::MAX {
        if is_listed[usize::from(number)] {
            numbers.push(number);
        }
    }
    Ok(numbers)
}

/// A key. It is not repeated in the message, since a mistyped key is most of a key.
pub(crate) fn key(word: &[u8]) -> Fallible<u64> {
    number("", word, 0, u64::MAX)
        .map_err(|_| failure!(Usage, "bad M_Key: it is not a 64-bit number"))
}

/// A rate in Gb/s, such as 200 or 2.5, as Mb/s.
pub(crate) fn megabits(word: &[u8]) -> Fallible<u64> {
    let word = word.trim_ascii();
    let (whole, half) = word
        .strip_suffix(b".5")
        .map_or((word, 0), |whole| (whole, 500));
    match digits(whole, 10) {
        Some(gigabits @ 1..=100_000) => Ok(gigabits * 1000 + half),
        _ => Err(bad("--rate", word, "write it in Gb/s, as in 200")),
    }
}

/// A device's or an interface's name. It must be safe in a path and in a suggested command.
pub(crate) fn device_name(word: &[u8]) -> Fallible<Text> {
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !b"/\"'\\".contains(byte);
    match word.trim_ascii() {
        // Later messages name the device, and cannot know what to hide.
        name if secrets::holds_key(name) => {
            Err(bad("device", word, "a key is a word of its own, after -y"))
        }
        name @ [first, ..] if *first != b'-' && name.iter().all(is_plain) => {
            Ok(Text::of(Escaped(name)))
        }
        _ => Err(bad("device", word, "write its name alone, as in mlx5_0")),
    }
}

/// A GUID in any form that a tool prints, or the low half of a GID.
pub(crate) fn guid(word: &[u8]) -> Option<Guid> {
    Guid::from_ascii(word).ok().filter(|guid| guid.0 != 0)
}

/// A directed route, such as `0,1,3`.
pub(crate) fn path(word: &[u8]) -> Fallible<Path> {
    let mut parts = word.split(|&byte| byte == b',');
    if parts
        .next()
        .and_then(|start| digits(start.trim_ascii(), 10))
        != Some(0)
    {
        return Err(bad(
            "path",
            word,
            "write 0 and then each exit port, with commas, as in 0,1,3",
        ));
    }
    let mut path = Path::LOCAL;
    for part in parts {
        let hop =
            number("hop", part, 1, 254).map_err(|failure| bad("path", word, &failure.message))?;
        path = path
            .then(hop as u8)
            .ok_or_else(|| bad("path", word, "it has more than 63 hops"))?;
    }
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_node_has_guid_0() {
        assert_eq!(
            [&b"0"[..], b"0x0", b"0x7"].map(guid),
            [None, None, Some(Guid(7))]
        );
    }

    #[test]
    fn a_leading_zero_is_refused_only_where_octal_differs() {
        let read = |word: &str| number("n", word.as_bytes(), 0, 99).ok();
        assert_eq!(
            ["07", "08", "010", "0x10", "00"].map(read),
            [Some(7), Some(8), None, Some(16), Some(0)]
        );
    }
}
