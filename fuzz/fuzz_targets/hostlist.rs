//! Slurm's notation for lists of hosts and devices.
//!
//! A word means the names that a plain reading with the standard library gives, within the limits,
//! or else is refused. Names that are folded into a list expand to themselves again.

#![no_main]

#[allow(dead_code)]
#[path = "../../ibps/src/base/hostlist.rs"]
mod hostlist;

use hostlist::{LONGEST_NAME, MOST_NAMES, expand, fold};
use libfuzzer_sys::fuzz_target;

fn number(digits: &str) -> Option<u64> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

/// Adds the names of `pattern`, each after `start`. Gives up at any fault, or past a limit.
fn add_names(start: &str, pattern: &str, names: &mut Vec<String>) -> Option<()> {
    let (text, rest) = pattern.split_once('[').unwrap_or((pattern, ""));
    (!text.contains(']') && start.len() + text.len() <= LONGEST_NAME).then_some(())?;
    if text == pattern {
        names.push(format!("{start}{text}"));
        return (names.len() <= MOST_NAMES).then_some(());
    }
    let (ranges, rest) = rest.split_once(']')?;
    for range in ranges.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (first, last) = (first.trim_ascii(), last.trim_ascii());
        let (low, high, width) = (number(first)?, number(last)?, first.len());
        (low <= high && width <= LONGEST_NAME).then_some(())?;
        for value in low..=high {
            add_names(&format!("{start}{text}{value:0width$}"), rest, names)?;
        }
    }
    Some(())
}

fn reference(word: &str) -> Option<Vec<String>> {
    let (mut names, mut pattern) = (Vec::new(), String::new());
    for piece in word.split(',') {
        pattern.push_str(piece);
        if pattern.rfind('[') > pattern.rfind(']') {
            pattern.push(',');
            continue;
        }
        let whole = std::mem::take(&mut pattern);
        let whole = Some(whole.trim_ascii()).filter(|whole| !whole.is_empty())?;
        add_names("", whole, &mut names)?;
    }
    pattern.is_empty().then_some(names)
}

fuzz_target!(|word: &[u8]| {
    let names = expand(word).ok();
    if let Ok(text) = str::from_utf8(word) {
        let expected = reference(text).map(|all| all.into_iter().map(Vec::from).collect());
        assert_eq!(names, expected, "{text:?}");
    }
    if let Some(names) = names {
        let list = fold(&Vec::from_iter(names.iter().map(Vec::as_slice)));
        assert_eq!(expand(&list), Ok(names), "{}", list.escape_ascii());
    }
});
