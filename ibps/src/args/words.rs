//! Numbers, GUIDs and paths. A word is used whole, or refused with a message that names it.

use mad_core::route::Path;
use mad_core::types::Guid;

use super::secrets;
use crate::base::failure::{Failure, Outcome, fail, failure};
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
pub(crate) fn number(what: &str, word: &[u8], lowest: u64, highest: u64) -> Outcome<u64> {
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
pub(crate) fn port(word: &[u8]) -> Outcome<u8> {
    Ok(number("port", word, 0, 254)? as u8)
}

/// Port numbers and ranges, such as `1-8,12`. They come out in rising order, each once.
pub(crate) fn port_list(word: &[u8]) -> Outcome<Vec<u8>> {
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
pub(crate) fn key(word: &[u8]) -> Outcome<u64> {
    number("", word, 0, u64::MAX)
        .map_err(|_| failure!(Usage, "bad M_Key: it is not a 64-bit number"))
}

/// A rate in Gb/s, such as 200 or 2.5, as Mb/s.
pub(crate) fn megabits(word: &[u8]) -> Outcome<u64> {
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
pub(crate) fn device_name(word: &[u8]) -> Outcome<Text> {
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
    let value = match word.trim_ascii() {
        [b'0', b'x' | b'X', hex @ ..] => digits(hex, 16),
        [kind, b'-', hex @ ..] if matches!(kind | 0x20, b's' | b'h' | b'r') && hex.len() == 16 => {
            digits(hex, 16)
        }
        text if split_once(text, b':').is_some() => colon_groups(text),
        hex if hex.len() == 16 => digits(hex, 16),
        [b'0', ..] => None,
        decimal => digits(decimal, 10),
    };
    value.filter(|&value| value != 0).map(Guid)
}

fn colon_groups(text: &[u8]) -> Option<u64> {
    let groups = || text.split(|&byte| byte == b':');
    let count = groups().count();
    let is_bytes = count == 8 && groups().all(|group| group.len() == 2);
    let is_words = count == 4 && groups().all(|group| group.len() == 4);
    // A GID may have "::" for a run of zeros. At its start, that splits into two empty groups.
    let leading = usize::from(text.starts_with(b"::"));
    let gaps = groups().filter(|group| group.is_empty()).count() - leading;
    let stray_colon = text.ends_with(b":") || (leading == 0 && text.starts_with(b":"));
    let is_gid = !stray_colon && ((gaps == 0 && count == 8) || (gaps == 1 && count - leading <= 8));
    let add = |sum: u64, group: &[u8]| match group.len() {
        0 => Some(sum.unbounded_shl(16 * (9 + leading - count) as u32)),
        1..=4 => Some(sum << if is_bytes { 8 } else { 16 } | digits(group, 16)?),
        _ => None,
    };
    (is_words || is_gid).then(|| groups().try_fold(0, add))?
}

/// A directed route, such as `0,1,3`.
pub(crate) fn path(word: &[u8]) -> Outcome<Path> {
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
    fn every_spelling_of_a_guid_gives_the_same_value() {
        let spellings = [
            "0x2c90300002001",
            "0X0002C90300002001\r",
            "0002c90300002001",
            "783964675514369",
            "0002:c903:0000:2001",
            "00:02:c9:03:00:00:20:01",
            "H-0002c90300002001",
            "fe80::2:c903:0:2001",
            "::2:c903:0:2001",
            "fe80:0000:0000:0000:0002:c903:0000:2001",
            "fe80:0:0:0:2:c903::2001",
        ];
        for spelling in spellings {
            assert_eq!(
                guid(spelling.as_bytes()),
                Some(Guid(0x0002_c903_0000_2001)),
                "{spelling}"
            );
        }
    }

    #[test]
    fn a_near_miss_is_no_guid() {
        let misses = "0 0x 0x2zz 0x10002c90300002001 2c90300002001 2:c903:0:2001 fe80:: : :: :::1 1::2::3 :1:2:3:4:5:6:7 1:2:3:4::5:6:7:8 fe80::12345";
        for miss in misses.split(' ') {
            assert_eq!(guid(miss.as_bytes()), None, "{miss}");
        }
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
