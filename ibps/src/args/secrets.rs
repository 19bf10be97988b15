//! Keeping a mistyped key out of the message that refuses it. Messages end up in logs and tickets.

use crate::base::text::Text;

/// How a word that introduces a key ends, in lower case. The last has the dash of a word processor.
const MARKERS: [&str; 6] = ["mkey", "_key", "-key", "-y", "-ky", "\u{2013}y"];

/// Hiding anything shorter would garble a message's own numbers.
const SHORTEST_SECRET: usize = 3;

/// What follows the first marker in a word.
fn after_marker(word: &[u8]) -> Option<&[u8]> {
    let lower = word.to_ascii_lowercase();
    let is_marked = |end: &usize| {
        let start = &lower[..*end];
        start == b"key" || (MARKERS.iter()).any(|marker| start.ends_with(marker.as_bytes()))
    };
    (0..=word.len()).find(is_marked).map(|end| &word[end..])
}

/// Each run of letters and digits that could be a key, or much of one.
fn numbers(text: &[u8]) -> impl Iterator<Item = &str> {
    text.split(|byte| !byte.is_ascii_alphanumeric())
        .filter(|run| run.len() >= SHORTEST_SECRET && run.iter().any(u8::is_ascii_digit))
        .filter_map(|run| str::from_utf8(run).ok())
}

/// Whether a name has a key run into it, as in `mlx5_0,m_key=0x5ec2e7`.
pub(super) fn holds_key(name: &[u8]) -> bool {
    after_marker(name).is_some_and(|rest| numbers(rest).any(|run| run.starts_with("0x")))
        || after_marker(name).is_some_and(|rest| matches!(rest, [b'=' | b':' | b' ', ..]))
}

/// A message about these words, without any part of them that may be a key.
///
/// That is what follows a marker in its own word and in the next two: a key may have a space in it.
pub(super) fn hide(words: &[&[u8]], message: &str) -> Text {
    let mut message = String::from(message);
    for (index, &word) in words.iter().enumerate() {
        // `-K` shows keys, and is easily taken for the option that gives one.
        let Some(rest) = after_marker(word).or((word == b"-K").then_some(b"")) else {
            continue;
        };
        // The values of these two operations are no secret.
        if rest.eq_ignore_ascii_case(b"lease") || rest.eq_ignore_ascii_case(b"prot") {
            continue;
        }
        let following = words[index + 1..].iter().take(2).copied();
        let suspects = following.take_while(|word| word.first().is_some_and(u8::is_ascii_digit));
        for secret in [rest].into_iter().chain(suspects).flat_map(numbers) {
            message = message.replace(secret, "***");
        }
    }
    Text::of(&*message)
}
