//! Building text from templates, and making foreign bytes safe to show.
//!
//! This stands in for `format!` and `String`, with which the static binary is 10 KB larger: a
//! [`Text`] is one word, and each value reaches it in registers and not through a table on the stack.

use std::ffi::CStr;
use std::ops::Deref;

use mad_core::route::Path;
use mad_core::types::{Guid, Lid};
use umad_sys::Errno;

/// Makes a [`Text`] from a template, with a value that implements [`Show`] for each `{}`.
macro_rules! text {
    ($template:expr $(,)?) => {{
        const { assert!($crate::base::text::count_holes($template) == 0) };
        $crate::base::text::Text::begin($template)
    }};
    ($template:expr, $first:expr $(, $value:expr)* $(,)?) => {{
        const {
            let values = 1 + <[&str]>::len(&[$(stringify!($value)),*]);
            assert!($crate::base::text::count_holes($template) == values);
        };
        $crate::base::text::Text::begin_with($template, $first)$(.fill($value))*
    }};
}

/// Appends to a [`Text`], as [`text!`] would make it.
macro_rules! put {
    ($text:expr, $($arguments:tt)*) => {{
        let more = $crate::base::text::text!($($arguments)*);
        $text.add(more)
    }};
}

pub(crate) use {put, text};

/// Panics on a hole such as `{:x}`, which in [`text!`] fails the build.
pub(crate) const fn count_holes(template: &str) -> usize {
    let (mut rest, mut count) = (template.as_bytes(), 0);
    while let [first, after @ ..] = rest {
        if *first == b'{' {
            assert!(matches!(after, [b'}', ..]), "a hole takes no format");
            count += 1;
        }
        rest = after;
    }
    count
}

#[derive(Debug)]
pub(crate) struct Text(Box<Parts>);

#[derive(Debug)]
struct Parts {
    done: String,
    /// What follows the template's next hole.
    rest: &'static str,
}

impl Text {
    #[inline(never)]
    pub(crate) fn new() -> Self {
        Self::begin("")
    }

    /// A text of this one value.
    pub(crate) fn of(value: impl Show) -> Self {
        Self::begin_with("", value)
    }

    #[inline(never)]
    pub(crate) fn begin(template: &'static str) -> Self {
        Self(Box::new(Parts {
            done: String::new(),
            rest: template,
        }))
        .copy_to_next_hole()
    }

    /// One call in place of two, which over all messages saves 2 KB.
    #[inline(never)]
    pub(crate) fn begin_with(template: &'static str, value: impl Show) -> Self {
        Self::begin(template).fill(value)
    }

    #[inline(never)]
    pub(crate) fn fill(mut self, value: impl Show) -> Self {
        self.add(value);
        self.copy_to_next_hole()
    }

    #[inline(never)]
    fn copy_to_next_hole(mut self) -> Self {
        let rest = self.0.rest;
        let hole = rest
            .bytes()
            .position(|byte| byte == b'{')
            .unwrap_or(rest.len());
        self.add(rest.get(..hole).unwrap_or_default());
        self.0.rest = rest.get(hole + 2..).unwrap_or_default();
        self
    }

    pub(crate) fn add(&mut self, value: impl Show) {
        value.show(self);
    }

    #[inline(never)]
    pub(crate) fn push(&mut self, character: char) {
        self.0.done.push(character);
    }

    pub(crate) fn clear(&mut self) {
        self.0.done.clear();
    }

    /// Appends `filler` until the text is `width` bytes long.
    #[inline(never)]
    pub(crate) fn padded(mut self, width: usize, filler: char) -> Self {
        while self.len() < width {
            self.push(filler);
        }
        self
    }

    /// The lowest digits in a radix up to 16: all that are not leading zeros, and at least `least`.
    #[inline(never)]
    fn add_digits(&mut self, value: u64, radix: u8, least: u8) {
        let (higher, digit) = (value / u64::from(radix), (value % u64::from(radix)) as u8);
        if higher != 0 || least > 1 {
            self.add_digits(higher, radix, least.saturating_sub(1));
        }
        self.push(char::from(
            digit + if digit < 10 { b'0' } else { b'a' - 10 },
        ));
    }
}

impl Default for Text {
    fn default() -> Self {
        Self::new()
    }
}

impl Clone for Text {
    fn clone(&self) -> Self {
        Self::of(self)
    }
}

impl PartialEq for Text {
    #[inline(never)]
    fn eq(&self, other: &Self) -> bool {
        self.0.done == other.0.done
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0.done
    }
}

/// A value that can fill a hole in a template.
pub(crate) trait Show {
    fn show(self, text: &mut Text);
}

/// Implements [`Show`] for each type by an expression.
macro_rules! show {
    ($($type:ty: |$value:pat_param, $text:ident| $body:expr;)*) => {$(
        impl Show for $type {
            #[inline(never)]
            fn show(self, $text: &mut Text) {
                let $value = self;
                $body
            }
        }
    )*};
}

/// Bytes from the fabric, sysfs or the user, with `\xNN` for each that is not plain text.
#[derive(Clone, Copy)]
pub(crate) struct Escaped<'a>(pub(crate) &'a [u8]);

/// A number in hexadecimal, without `0x`, and the least number of digits.
pub(crate) struct Hex(pub(crate) u64, pub(crate) u8);

/// A rate in Mb/s, shown in Gb/s.
#[derive(Clone, Copy)]
pub(crate) struct Gigabits(pub(crate) u32);

show! {
    &str: |word, text| text.0.done.push_str(word);
    &Text: |other, text| text.add(&**other);
    Text: |other, text| text.add(&other);
    u64: |number, text| text.add_digits(number, 10, 1);
    usize: |number, text| text.add(number as u64);
    u32: |number, text| text.add(u64::from(number));
    u8: |number, text| text.add(u64::from(number));
    Lid: |lid, text| text.add(u64::from(lid.0));
    Hex: |Hex(number, least), text| text.add_digits(number, 16, least);
    Guid: |guid, text| put!(text, "0x{}", Hex(guid.0, 16));
    Gigabits: |Gigabits(megabits), text| {
        put!(text, "{}{} Gb/s", megabits / 1000, if megabits % 1000 == 0 { "" } else { ".5" })
    };
    &Path: |path, text| {
        text.push('0');
        path.hops().iter().for_each(|&hop| put!(text, ",{}", hop))
    };
    Errno: |error, text| match error.words() {
        Some(words) => text.add(words),
        None => put!(text, "errno {}", error.0 as u32),
    };
    Escaped<'_>: |Escaped(bytes), text| escape(text, bytes, |text, bytes, _| {
        bytes.iter().for_each(|&byte| put!(text, "\\x{}", Hex(byte.into(), 2)))
    });
}

/// Whether a terminal or a parser might act on the character instead of showing it.
fn is_unsafe(character: char) -> bool {
    /// Controls, and what has no width, reorders text or breaks a line.
    const INVISIBLE: [(u32, u32); 11] = [
        (0x00, 0x1f),
        (0x7f, 0x9f),
        (0xad, 0xad),
        (0x061c, 0x061c),
        (0x180e, 0x180e),
        (0x200b, 0x200f),
        (0x2028, 0x202e),
        (0x2060, 0x206f),
        (0xfeff, 0xfeff),
        (0xfff9, 0xfffb),
        (0xe0000, 0xe007f),
    ];
    let is_within = |&(first, last): &(u32, u32)| (first..=last).contains(&character.into());
    matches!(character, '"' | '\\') || INVISIBLE.iter().any(is_within)
}

/// Appends `bytes`, but has `spell` write each unsafe character from its bytes and its code. A byte
/// that is not UTF-8 counts as U+FFFD.
pub(crate) fn escape(text: &mut Text, bytes: &[u8], spell: fn(&mut Text, &[u8], char)) {
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match is_unsafe(character) {
                true => spell(
                    text,
                    character.encode_utf8(&mut [0; 4]).as_bytes(),
                    character,
                ),
                false => text.push(character),
            }
        }
        for byte in chunk.invalid() {
            spell(
                text,
                std::slice::from_ref(byte),
                char::REPLACEMENT_CHARACTER,
            );
        }
    }
}

/// The bytes up to the first NUL, or an empty string if there is none.
pub(crate) fn c_string(bytes: &[u8]) -> &CStr {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default()
}

/// The parts before and after the first `separator`.
pub(crate) fn split_once(bytes: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let at = bytes.iter().position(|&byte| byte == separator)?;
    Some((bytes.get(..at)?, bytes.get(at + 1..)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_text_passes_unescaped() {
        let shown = Text::of(Escaped(b"n\xc3\xa9 \x1b[2J\"\\\n\xc2\x9b\xff\xe2\x80\xae"));
        assert_eq!(&*shown, r"né \x1b[2J\x22\x5c\x0a\xc2\x9b\xff\xe2\x80\xae");
    }

    #[test]
    fn values_read_as_the_standard_library_writes_them() {
        let path = Path::new(&[1, 254]).unwrap();
        for number in [0, 9, 10, 255, 1 << 32, u64::MAX] {
            let (guid, error) = (Guid(number), Errno(number as u8 as i32));
            let ours = text!(
                "{}{} {} {} {} {}.",
                number,
                Hex(number, 1),
                Hex(number, 4),
                guid,
                &path,
                error
            );
            assert_eq!(
                &*ours,
                format!("{number}{number:x} {number:04x} {guid} {path} {error}.")
            );
        }
    }

    #[test]
    fn marks_of_no_width_are_escaped() {
        for mark in ["\u{200b}", "\u{200f}", "\u{61c}", "\u{feff}", "\u{e0041}"] {
            assert!(Text::of(Escaped(mark.as_bytes())).starts_with("\\x"));
        }
    }

    #[test]
    #[should_panic = "a hole takes no format"]
    fn a_hole_with_a_format_is_refused() {
        count_holes("{:x}");
    }

    #[test]
    fn a_brace_in_a_value_is_not_a_hole() {
        assert_eq!(&*text!("{}, {}", "{}", text!("a{}", 1_u8)), "{}, a1");
    }
}
