//! Slurm's notation for many names, such as `gpu[01-16,20],login1`.
//!
//! This file uses nothing else of the crate, so that a fuzz target can compile it alone.

pub(crate) const MOST_NAMES: usize = 4096;

/// As for a host's name in DNS. With [`MOST_NAMES`], it bounds what a short word can grow to.
pub(crate) const LONGEST_NAME: usize = 255;

/// Why a word is no list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ListFault<'a> {
    EmptyName,
    UnpairedBracket,
    /// This part, between brackets, is neither a number nor two with a dash between them.
    NoRange(&'a [u8]),
    Backwards(&'a [u8]),
    TooManyNames,
    LongName,
}

/// Whether a word has any of the notation. If not, it can only be one name.
pub(crate) fn is_list(word: &[u8]) -> bool {
    word.iter().any(|byte| matches!(byte, b',' | b'[' | b']'))
}

/// The parts between the commas that are not in brackets.
pub(crate) fn patterns(word: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut is_in_brackets = false;
    word.split(move |&byte| {
        is_in_brackets = byte == b'[' || (is_in_brackets && byte != b']');
        byte == b',' && !is_in_brackets
    })
}

/// Every name that a word means, in the order written. Space around a name or a number is dropped.
pub(crate) fn expand(word: &[u8]) -> Result<Vec<Vec<u8>>, ListFault<'_>> {
    let mut names = Vec::new();
    for pattern in patterns(word) {
        names.extend(expand_one(pattern.trim_ascii(), MOST_NAMES - names.len())?);
    }
    Ok(names)
}

/// The names of a pattern such as `rack[1-2]-gpu[1-4]`, of which there may be `room`.
fn expand_one(mut pattern: &[u8], room: usize) -> Result<Vec<Vec<u8>>, ListFault<'_>> {
    if pattern.is_empty() {
        return Err(ListFault::EmptyName);
    }
    let mut names = vec![Vec::new()];
    while !pattern.is_empty() {
        let (text, rest) = split_at_bracket(pattern);
        let (endings, rest) = match rest {
            _ if !text.is_empty() => (vec![text.to_vec()], rest),
            [b'[', rest @ ..] => match split_at_bracket(rest) {
                (ranges, [b']', rest @ ..]) => (numbers(ranges)?, rest),
                _ => return Err(ListFault::UnpairedBracket),
            },
            _ => return Err(ListFault::UnpairedBracket),
        };
        if names.len() * endings.len() > room {
            return Err(ListFault::TooManyNames);
        }
        let mut longer = Vec::new();
        for name in &names {
            for ending in &endings {
                if name.len() + ending.len() > LONGEST_NAME {
                    return Err(ListFault::LongName);
                }
                longer.push([name.as_slice(), ending].concat());
            }
        }
        (names, pattern) = (longer, rest);
    }
    Ok(names)
}

fn split_at_bracket(text: &[u8]) -> (&[u8], &[u8]) {
    let bracket = text.iter().position(|byte| matches!(byte, b'[' | b']'));
    text.split_at(bracket.unwrap_or(text.len()))
}

/// The numbers of `01-16,20`. Each of a range has at least as many digits as its first.
fn numbers(ranges: &[u8]) -> Result<Vec<Vec<u8>>, ListFault<'_>> {
    let mut numbers = Vec::new();
    for range in ranges.split(|&byte| byte == b',') {
        let mut ends = range
            .splitn(2, |&byte| byte == b'-')
            .map(<[u8]>::trim_ascii);
        let first = ends.next().unwrap_or_default();
        let (Some(low), Some(high)) = (value(first), value(ends.next().unwrap_or(first))) else {
            return Err(ListFault::NoRange(range));
        };
        if low > high {
            return Err(ListFault::Backwards(range));
        }
        if high - low >= (MOST_NAMES - numbers.len()) as u64 {
            return Err(ListFault::TooManyNames);
        }
        if first.len() > LONGEST_NAME {
            return Err(ListFault::LongName);
        }
        let mut number = first.to_vec();
        for _ in low..=high {
            numbers.push(number.clone());
            count_up(&mut number);
        }
    }
    Ok(numbers)
}

fn value(digits: &[u8]) -> Option<u64> {
    let add = |sum: u64, &byte: &u8| {
        let digit = char::from(byte).to_digit(10)?;
        sum.checked_mul(10)?.checked_add(digit.into())
    };
    digits
        .iter()
        .try_fold(0, add)
        .filter(|_| !digits.is_empty())
}

/// Adds one to a decimal number, and keeps its leading zeros.
fn count_up(digits: &mut Vec<u8>) {
    for digit in digits.iter_mut().rev() {
        if *digit != b'9' {
            *digit += 1;
            return;
        }
        *digit = b'0';
    }
    digits.insert(0, b'1');
}

/// Writes names in the notation, in their order: `mlx5_[0-3,5]/1,smi0/2`.
pub(crate) fn fold(mut names: &[&[u8]]) -> Vec<u8> {
    let mut list = Vec::new();
    while let Some((&first, others)) = names.split_first() {
        if !list.is_empty() {
            list.push(b',');
        }
        let Some((before, after)) = others.first().and_then(|next| frame(first, next)) else {
            list.extend_from_slice(first);
            names = others;
            continue;
        };
        let numbers: Vec<_> = (names.iter())
            .map_while(|name| number_in(name, before, after))
            .collect();
        names = &names[numbers.len()..];
        list.extend_from_slice(before);
        let mut separator = b'[';
        for run in numbers.chunk_by(|number, next| {
            let mut successor = number.to_vec();
            count_up(&mut successor);
            successor == *next
        }) {
            list.push(std::mem::replace(&mut separator, b','));
            list.extend_from_slice(run[0]);
            if let [_, .., last] = run {
                list.push(b'-');
                list.extend_from_slice(last);
            }
        }
        list.push(b']');
        list.extend_from_slice(after);
    }
    list
}

/// If two names differ in one number alone, what comes before it and what comes after.
fn frame<'a>(one: &'a [u8], other: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let shared = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let start = (one[..shared]
        .iter()
        .rposition(|byte| !byte.is_ascii_digit()))
    .map_or(0, |at| at + 1);
    let (before, rest) = one.split_at(start);
    let after = &rest[rest.iter().take_while(|byte| byte.is_ascii_digit()).count()..];
    number_in(one, before, after).and(number_in(other, before, after))?;
    Some((before, after))
}

fn number_in<'a>(name: &'a [u8], before: &[u8], after: &[u8]) -> Option<&'a [u8]> {
    let number = name.strip_prefix(before)?.strip_suffix(after)?;
    value(number).and(Some(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(word: &str) -> Result<String, ListFault<'_>> {
        Ok(String::from_utf8(expand(word.as_bytes())?.join(&b' ')).unwrap())
    }

    #[test]
    fn a_range_keeps_the_zeros_of_its_first_number() {
        for (word, names) in [
            ("gpu[08-10,3]", "gpu08 gpu09 gpu10 gpu3"),
            ("gpu[9-10]", "gpu9 gpu10"),
            ("n[099-100],login", "n099 n100 login"),
            ("r[1-2]-n[1,3]x", "r1-n1x r1-n3x r2-n1x r2-n3x"),
            (" a , b[ 1 - 2, 4 ]", "a b1 b2 b4"),
        ] {
            assert_eq!(expanded(word), Ok(names.into()));
        }
    }

    #[test]
    fn each_fault_is_told_apart() {
        for (word, fault) in [
            ("a,,b", ListFault::EmptyName),
            ("a,", ListFault::EmptyName),
            ("a[1", ListFault::UnpairedBracket),
            ("a1]", ListFault::UnpairedBracket),
            ("a[[1]]", ListFault::UnpairedBracket),
            ("a[]", ListFault::NoRange(b"")),
            ("a[1,x-y]", ListFault::NoRange(b"x-y")),
            ("a[1-2-3]", ListFault::NoRange(b"1-2-3")),
            ("a[5-1]", ListFault::Backwards(b"5-1")),
            ("a[1-4097]", ListFault::TooManyNames),
            ("a[1-4096],b", ListFault::TooManyNames),
            ("a[1-64][1-65]", ListFault::TooManyNames),
            ("a[0-18446744073709551615]", ListFault::TooManyNames),
            (&"a".repeat(256), ListFault::LongName),
        ] {
            assert_eq!(expanded(word), Err(fault), "{word}");
        }
        assert_eq!(expand(b"a[1-4096]").unwrap().len(), MOST_NAMES);
    }

    #[test]
    fn names_fold_back_into_their_list() {
        for word in [
            "mlx5_[0-3,5,9-10]/1,smi0/[1-4]",
            "gpu[01-02],head,head",
            "a1",
        ] {
            let names = expand(word.as_bytes()).unwrap();
            let names: Vec<_> = names.iter().map(Vec::as_slice).collect();
            assert_eq!(fold(&names), word.as_bytes());
        }
    }
}
