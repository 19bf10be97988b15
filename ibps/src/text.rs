//! Building text, and making foreign bytes safe to show.

use std::fmt::{self, Display, Write};

/// Appends formatted text to a `String`.
macro_rules! put {
    ($text:expr, $($arguments:tt)*) => {
        $crate::text::append(&mut $text, format_args!($($arguments)*))
    };
}

pub(crate) use put;

#[inline(never)]
pub(crate) fn append(text: &mut String, arguments: fmt::Arguments<'_>) {
    let _cannot_fail = text.write_fmt(arguments);
}

/// A word of a list with one space after each. Such a list is far smaller than an array of slices.
pub(crate) fn nth_word(words: &'static str, index: usize) -> &'static str {
    let word = words
        .as_bytes()
        .split(|&byte| byte == b' ')
        .nth(index)
        .unwrap_or_default();
    str::from_utf8(word).unwrap_or_default()
}

/// The parts before and after the first `separator`.
pub(crate) fn split_once(bytes: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let at = bytes.iter().position(|&byte| byte == separator)?;
    Some((bytes.get(..at)?, bytes.get(at + 1..)?))
}

/// Whether a terminal or a parser might act on the character instead of showing it.
pub(crate) fn is_unsafe(character: char) -> bool {
    let reorders_or_breaks = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    reorders_or_breaks || matches!(character, ..' ' | '"' | '\\' | '\u{7f}'..='\u{9f}')
}

/// Bytes from the fabric, sysfs or the user, with `\xNN` for each that is not plain text.
#[derive(Clone, Copy)]
pub(crate) struct Escaped<'a>(pub(crate) &'a [u8]);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let escape = |f: &mut fmt::Formatter<'_>, bytes: &[u8]| {
            bytes.iter().try_for_each(|byte| write!(f, "\\x{byte:02x}"))
        };
        for chunk in self.0.utf8_chunks() {
            for character in chunk.valid().chars() {
                match is_unsafe(character) {
                    true => escape(f, character.encode_utf8(&mut [0; 4]).as_bytes())?,
                    false => f.write_char(character)?,
                }
            }
            escape(f, chunk.invalid())?;
        }
        Ok(())
    }
}

/// A rate in Mb/s, shown in Gb/s.
pub(crate) struct Gigabits(pub(crate) u32);

impl Display for Gigabits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let half = if self.0.is_multiple_of(1000) {
            ""
        } else {
            ".5"
        };
        write!(f, "{}{half} Gb/s", self.0 / 1000)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_text_passes_unescaped() {
        let shown = Escaped(b"n\xc3\xa9 \x1b[2J\"\\\n\xc2\x9b\xff\xe2\x80\xae").to_string();
        assert_eq!(shown, r"né \x1b[2J\x22\x5c\x0a\xc2\x9b\xff\xe2\x80\xae");
    }
}
