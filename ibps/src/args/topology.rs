//! Reading a topology that ibps or ibnetdiscover saved.
//!
//! ```text
//! Switch  36 "S-0002c90300a00010"   # "leaf-3" base port 0 lid 14 lmc 0
//! [12]    "H-0002c90300a00030"[1](2c90300a00031)   # "node07 mlx5_0" lid 13 4xEDR
//! ```

use mad_core::cabling::{Content, Socket, Span};
use mad_core::port::{Speed, Width};
use mad_core::types::NodeType;
use umad_sys::Errno;

use super::text_file;
use super::words::{self, digits, is};
use crate::base::failure::{Fallible, fail, failure};
use crate::base::inventory::Inventory;
use crate::base::system::System;
use crate::base::text::{Escaped, split_once};

const LIMIT_MIB: usize = 256;

/// As many as a walk can find, which bounds the memory and time that a file can take.
const MAX_ITEMS: usize = 1 << 21;

/// Twice a node's own description, since a name map may have given a longer one.
const LONGEST_NAME: usize = 128;

/// The first words of lines that say nothing of nodes or cables. The last three are from
/// `ibnetdiscover -g`.
const IGNORED: &str =
    "vendid devid sysimgguid switchguid caguid rtguid Chassis Non-Chassis Hostname:";

pub(super) fn read(system: &mut dyn System, path: &[u8]) -> Fallible<Inventory> {
    let inventory = read_unless(&[], system, path)?;
    if inventory.rows().is_empty() {
        fail!(
            Usage,
            "{} is not a topology: it has no nodes",
            Escaped(path)
        );
    }
    Ok(inventory)
}

/// The same for a file that may have no nodes, or give one of these errors.
pub(super) fn read_unless(
    excused: &[Errno],
    system: &mut dyn System,
    path: &[u8],
) -> Fallible<Inventory> {
    let mut inventory = Inventory::default();
    text_file::read_unless(excused, system, path, LIMIT_MIB, &mut |number, line| {
        read_line(&mut inventory, number, line)
    })?;
    complete(&mut inventory, path)?;
    Ok(inventory)
}

/// Sorts the rows, and gives each cable both its ends: a file that was edited may have only one.
fn complete(inventory: &mut Inventory, path: &[u8]) -> Fallible {
    inventory.sort();
    let (cabling, mut lacking) = (inventory.cabling(), Vec::new());
    for row in inventory.rows() {
        let Some(span) = row.span() else { continue };
        if cabling.cable(span.far, row.at).is_some() {
            continue;
        }
        if cabling.node(span.far.node).is_none() {
            fail!(
                Usage,
                "{} line {}: the far node has no record, as if the file were cut short",
                Escaped(path),
                row.tag
            );
        }
        lacking.push((
            span.far,
            Span {
                far: row.at,
                ..span
            },
        ));
    }
    if !lacking.is_empty() {
        for (at, span) in lacking {
            inventory.add(at, Content::Cable(span), 0);
        }
        inventory.sort();
    }
    Ok(())
}

fn read_line(inventory: &mut Inventory, number: usize, line: &[u8]) -> Fallible {
    let (fields, comment) = split_once(line, b'#').unwrap_or((line, b""));
    let mut words = fields.split(|&byte| byte == b'=' || byte.is_ascii_whitespace());
    let first = words.next().unwrap_or_default();
    let mut ignored = IGNORED.as_bytes().split(|&byte| byte == b' ');
    if fields.is_empty() || ignored.any(|word| word.eq_ignore_ascii_case(first)) {
        return Ok(());
    }
    if inventory.rows().len() == MAX_ITEMS {
        fail!(Usage, "the limit is {} nodes and ports", MAX_ITEMS);
    }
    let added = match first {
        [b'[', ..] => add_port(inventory, number, fields, comment),
        _ => add_node(inventory, first, fields, comment),
    };
    added.ok_or_else(|| failure!(Usage, "no topology has such a line"))
}

fn add_node(inventory: &mut Inventory, record: &[u8], fields: &[u8], comment: &[u8]) -> Option<()> {
    let kind = match record {
        _ if is(record, "Switch") => NodeType::SWITCH,
        _ if is(record, "Ca") || is(record, "Hca") => NodeType::CA,
        _ if is(record, "Rt") => NodeType::ROUTER,
        _ => return None,
    };
    let mut description = unescape(quoted(comment).unwrap_or_default().0);
    description.truncate(LONGEST_NAME);
    inventory.add_node(words::guid(quoted(fields)?.0)?, kind, &description);
    Some(())
}

/// A port belongs to the node whose record it is in.
fn add_port(inventory: &mut Inventory, number: usize, fields: &[u8], comment: &[u8]) -> Option<()> {
    let at = Socket {
        node: inventory.rows().last()?.at.node,
        port: bracketed(fields)?,
    };
    let (far_node, after) = quoted(fields)?;
    let far = Socket::new(words::guid(far_node)?, bracketed(after)?);
    let after_description = quoted(comment).map_or(comment, |(_, after)| after);
    let rate = after_description
        .split(u8::is_ascii_whitespace)
        .find_map(rate);
    inventory.add(at, Content::Cable(Span { far, rate }), number);
    Some(())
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
