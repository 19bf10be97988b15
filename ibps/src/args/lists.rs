//! Words that name several hosts or local ports, such as `gpu[01-16]` and `mlx5_0,mlx5_4`.

use super::address::{Ports, ports};
use super::words::{self, bad, is};
use crate::base::built;
use crate::base::failure::{Failure, Fallible};
use crate::base::hostlist::{self, LONGEST_NAME, ListFault, MOST_NAMES};
use crate::base::node_name::NameSet;
use crate::base::text::{Escaped, Text, text};

/// What `-N` was given.
#[derive(Clone)]
pub(crate) struct Names {
    /// The word as one name. If a node has that, it is no list.
    pub(crate) whole: NameSet,
    pub(crate) listed: Option<NameSet>,
}

fn explain(word: &[u8], fault: ListFault<'_>) -> Failure {
    let cause = match fault {
        ListFault::EmptyName => text!("a name in it is empty"),
        ListFault::UnpairedBracket => {
            text!("a bracket has no partner; write it as in gpu[01-16,20]")
        }
        ListFault::NoRange(part) => text!(
            "[{}] is no range of numbers, such as [01-16]",
            Escaped(part)
        ),
        ListFault::Backwards(part) => text!("[{}] runs backwards", Escaped(part)),
        ListFault::TooManyNames => text!("the limit is {} names", MOST_NAMES),
        ListFault::LongName => text!("the limit is {} bytes for a name", LONGEST_NAME),
    };
    bad("list", word, &cause)
}

pub(super) fn names(word: &[u8]) -> Fallible<Names> {
    let listed = match hostlist::is_list(word).then(|| hostlist::expand(word)) {
        None => None,
        // It is a description that happens to have brackets.
        Some(Err(ListFault::UnpairedBracket | ListFault::NoRange(_))) if is_phrase(word) => None,
        Some(names) => {
            built::require(built::LISTS, "lists")?;
            Some(NameSet::new(names.map_err(|fault| explain(word, fault))?))
        }
    };
    let whole = NameSet::new(vec![word.to_vec()]);
    Ok(Names { whole, listed })
}

/// Whether, before any comma or bracket, it has what no host's name can, such as a space.
fn is_phrase(word: &[u8]) -> bool {
    let mut start = word.iter().take_while(|byte| !b",[]".contains(byte));
    start.any(|byte| !byte.is_ascii_alphanumeric() && !b".-_".contains(byte))
}

/// `DEV/PORTS` or `DEV:PORTS` in its two parts.
fn split_ports(word: &[u8]) -> Option<(&[u8], &[u8])> {
    let at = word.iter().rposition(|byte| matches!(byte, b'/' | b':'))?;
    Some((&word[..at], &word[at + 1..]))
}

/// Whether a local target is more than one device with its ports.
pub(super) fn is_local_list(word: &[u8]) -> bool {
    match split_ports(word) {
        Some((device, numbers)) => {
            let is_device = |piece: &[u8]| begins_with_letter(piece) && !is(piece, "all");
            hostlist::is_list(device)
                || numbers.contains(&b'[')
                || numbers.split(|&byte| byte == b',').skip(1).any(is_device)
        }
        None => hostlist::is_list(word),
    }
}

fn begins_with_letter(piece: &[u8]) -> bool {
    (piece.trim_ascii().first()).is_some_and(u8::is_ascii_alphabetic)
}

/// Each device or interface of a list, with the ports that are given for it.
pub(super) fn local_list(word: &[u8]) -> Fallible<Vec<(Text, Ports)>> {
    built::require(built::LISTS, "lists")?;
    hostlist::expand(word).map_err(|fault| explain(word, fault))?;
    // The 2 of `mlx5_[0-1]/1,2` is a port of each device.
    let mut patterns: Vec<Vec<u8>> = Vec::new();
    for piece in hostlist::patterns(word) {
        match patterns.last_mut() {
            Some(last) if !begins_with_letter(piece) && split_ports(last).is_some() => {
                last.extend([b",", piece].concat());
            }
            _ => patterns.push(piece.to_vec()),
        }
    }
    let mut members = Vec::new();
    for pattern in &patterns {
        let (devices, ports) = match split_ports(pattern) {
            Some((devices, [b'[', numbers @ .., b']'] | numbers)) => (devices, ports(numbers)?),
            None => (&pattern[..], Ports::Unsaid),
        };
        for device in hostlist::expand(devices).map_err(|fault| explain(word, fault))? {
            if is(&device, "all") || !begins_with_letter(&device) {
                return Err(bad("list", word, "write only devices and interfaces in it"));
            }
            members.push((words::device_name(&device)?, ports.clone()));
        }
    }
    Ok(members)
}
