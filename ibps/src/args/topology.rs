//! Reading a topology that ibps or ibnetdiscover saved.
//!
//! ```text
//! Switch  36 "S-0002c90300a00010"   # "leaf-3" base port 0 lid 14 lmc 0
//! [12]    "H-0002c90300a00030"[1](2c90300a00031)   # "node07 mlx5_0" lid 13 4xEDR
//! ```

use mad_core::port::{Speed, Width};
use mad_core::types::NodeType;

use super::inventory::{Inventory, Item, Socket};
use super::text_file;
use super::words::{self, bad, digits, is};
use crate::base::failure::{Outcome, fail};
use crate::base::system::System;
use crate::base::text::{Escaped, split_once};

const LIMIT_MIB: usize = 256;

/// As many as a walk can find, which bounds the memory and time that a file can take.
const MAX_ITEMS: usize = 1 << 21;

/// The first words of lines that say nothing of nodes or cables. The last three are from
/// `ibnetdiscover -g`.
const IGNORED: &str =
    "vendid devid sysimgguid switchguid caguid rtguid Chassis Non-Chassis Hostname:";

pub(super) fn read(system: &mut dyn System, path: &[u8]) -> Outcome<Inventory> {
    let mut items = Vec::new();
    text_file::read(system, path, LIMIT_MIB, &mut |number, line| {
        if let Some(item) = read_line(line, items.last())? {
            if items.len() == MAX_ITEMS {
                fail!(Usage, "the limit is {} nodes and ports", MAX_ITEMS);
            }
            items.push(Item {
                line: number,
                ..item
            });
        }
        Ok(())
    })?;
    if items.is_empty() {
        fail!(
            Usage,
            "{} is not a topology: it has no nodes",
            Escaped(path)
        );
    }
    let inventory = Inventory::new(items);
    for item in inventory.items() {
        if item.is_cable() && inventory.at(item.far.whole_node()).is_none() {
            fail!(
                Usage,
                "{} line {}: the far node has no record; is the file cut short?",
                Escaped(path),
                item.line
            );
        }
    }
    Ok(inventory)
}

/// A port's line belongs to the node of the `previous` item.
fn read_line(line: &[u8], previous: Option<&Item>) -> Outcome<Option<Item>> {
    let (fields, comment) = split_once(line, b'#').unwrap_or((line, b""));
    let mut words = fields.split(|&byte| byte == b'=' || byte.is_ascii_whitespace());
    let first = words.next().unwrap_or_default();
    let mut ignored = IGNORED.as_bytes().split(|&byte| byte == b' ');
    if fields.is_empty() || ignored.any(|word| word.eq_ignore_ascii_case(first)) {
        return Ok(None);
    }
    let item = match first {
        [b'[', ..] => previous.and_then(|previous| port(fields, comment, previous)),
        _ => node(first, fields, comment),
    };
    match item {
        Some(item) => Ok(Some(item)),
        None => Err(bad(
            "line",
            line.get(..40).unwrap_or(line),
            "it is not from a topology that ibps discover or ibnetdiscover wrote",
        )),
    }
}

fn node(record: &[u8], fields: &[u8], comment: &[u8]) -> Option<Item> {
    let kind = match record {
        _ if is(record, "Switch") => NodeType::SWITCH,
        _ if is(record, "Ca") || is(record, "Hca") => NodeType::CA,
        _ if is(record, "Rt") => NodeType::ROUTER,
        _ => return None,
    };
    let mut item = Item::new(Socket::new(words::guid(quoted(fields)?.0)?, 0), kind);
    item.description = unescape(quoted(comment).map_or(b"", |(description, _)| description));
    Some(item)
}

fn port(fields: &[u8], comment: &[u8], previous: &Item) -> Option<Item> {
    let (far_node, after) = quoted(fields)?;
    let at = Socket {
        port: bracketed(fields)?,
        ..previous.at
    };
    let mut item = Item::new(at, previous.kind);
    item.far = Socket::new(words::guid(far_node)?, bracketed(after)?);
    let after_description = quoted(comment).map_or(comment, |(_, after)| after);
    item.rate = after_description
        .split(u8::is_ascii_whitespace)
        .find_map(rate);
    Some(item)
}

/// What is between the first quote and the last, and what follows. ibnetdiscover does not escape
/// the quotes in a description.
fn quoted(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (_, rest) = split_once(text, b'"')?;
    let end = rest.iter().rposition(|&byte| byte == b'"')?;
    Some((rest.get(..end)?, rest.get(end + 1..)?))
}

/// The port number in the `[12]` that a text begins with.
fn bracketed(text: &[u8]) -> Option<u8> {
    let (number, _) = split_once(text.trim_ascii().strip_prefix(b"[")?, b']')?;
    u8::try_from(digits(number, 10)?)
        .ok()
        .filter(|&port| port != 0)
}

/// Such as `4xEDR`. Both programs write something else where they could not read the rate.
fn rate(word: &[u8]) -> Option<(Width, Speed)> {
    let end = word.iter().position(|byte| !byte.is_ascii_digit())?;
    let (width, speed) = word.split_at_checked(end + 1)?;
    Some((
        *Width::ALL.iter().find(|known| is(width, known.name()))?,
        *Speed::ALL.iter().find(|known| is(speed, known.name()))?,
    ))
}

/// Undoes the `\xNN` that ibps writes.
fn unescape(mut text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let [first, rest @ ..] = text {
        let escaped = match text {
            [b'\\', b'x', high, low, rest @ ..] => digits(&[*high, *low], 16).zip(Some(rest)),
            _ => None,
        };
        let (byte, rest) = escaped.map_or((*first, rest), |(code, rest)| (code as u8, rest));
        bytes.push(byte);
        text = rest;
    }
    bytes
}
