//! The output of smpdump, and the debug output of any tool that uses libibmad.

use std::str::Lines;

use mad_core::{mad::AttributeId, sa, smp, types::Status};

use crate::{
    hex::plain,
    input::{Block, Label},
};

/// The headings of whole MADs, which libibmad prints from `-dd` up.
const WHOLE: &[&str] = &["send buf", "rcv buf", "mad respond pkt"];

/// The headings of a reply's data, which older releases of libibmad print at `-d`.
const REPLY_DATA: &[&str] = &["mad data", "rmpp mad data"];

/// The heading of the data of a trap or another MAD that waits for no reply, also at `-d`.
const SENT_DATA: &str = "mad send data";

const SMPDUMP_STATUS: &str = "SMP status:";

/// `None` if the text is from none of these tools.
pub(crate) fn blocks(text: &str) -> Result<Option<Vec<Block>>, String> {
    let has = |is_it: &dyn Fn(&str) -> bool| text.lines().map(str::trim).any(is_it);
    let blocks = if has(&|line| WHOLE.contains(&line)) {
        whole_mads(text)
    } else if has(&|line| REPLY_DATA.contains(&line) || line == SENT_DATA) {
        data_only(text)
    } else if has(&|line| line.starts_with(SMPDUMP_STATUS)) {
        smpdump(text)?
    } else if has(&is_debug_message) {
        return Err("this debug output holds no bytes: run the tool again with -dd".into());
    } else {
        return Ok(None);
    };
    Ok(Some(blocks))
}

fn is_debug_message(line: &str) -> bool {
    line.starts_with("ibwarn:") || line.starts_with("ibdebug:")
}

/// The bytes of the lines of hex that come next.
fn hex_after(lines: &Lines<'_>) -> Vec<u8> {
    lines
        .clone()
        .map_while(|line| plain(line).ok())
        .flatten()
        .collect()
}

fn whole_mads(text: &str) -> Vec<Block> {
    let (mut blocks, mut lines) = (Vec::new(), text.lines());
    while lines.any(|line| WHOLE.contains(&line.trim())) {
        let bytes = hex_after(&lines);
        if !bytes.is_empty() {
            blocks.push(Block::Bytes(bytes));
        }
    }
    blocks
}

fn data_only(text: &str) -> Vec<Block> {
    let (mut blocks, mut asked) = (Vec::new(), Label::None);
    let mut lines = text.lines();
    while let Some(line) = lines.next().map(str::trim) {
        if REPLY_DATA.contains(&line) || line == SENT_DATA {
            let bytes = hex_after(&lines);
            // A request may have got no reply, and this data may belong to a later one of another class.
            let label = match (std::mem::replace(&mut asked, Label::None), bytes.len()) {
                _ if line == SENT_DATA => Label::None,
                (label @ Label::Smp { .. }, smp::DATA_SIZE)
                | (label @ Label::Sa(_), sa::DATA_SIZE) => label,
                _ => Label::None,
            };
            blocks.push(Block::Data { bytes, label });
        } else if line.contains(" attr 0x") {
            asked = request(line).unwrap_or(Label::None);
        }
    }
    blocks
}

/// Reads a line such as `ibwarn: [71] smp_query_via: attr 0x15 mod 0x3 route Lid 2`.
fn request(line: &str) -> Option<Label> {
    let (before, after) = line.split_once(": attr ")?;
    let [id, "mod", modifier, ..] = after.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    let (id, modifier) = (AttributeId(number(id)?.try_into().ok()?), number(modifier)?);
    match before.rsplit(' ').next()?.split_once('_')?.0 {
        "smp" => Some(Label::Smp { id, modifier }),
        "sa" => Some(Label::Sa(id)),
        _ => None,
    }
}

fn number(hex: &str) -> Option<u32> {
    u32::from_str_radix(hex.trim().strip_prefix("0x")?, 16).ok()
}

/// Each run of smpdump prints the 64 bytes of the data, and then the status.
fn smpdump(text: &str) -> Result<Vec<Block>, String> {
    let (mut blocks, mut bytes) = (Vec::new(), Vec::new());
    for (line_number, line) in (1..).zip(text.lines().map(str::trim)) {
        let fault = |what: &str| format!("line {line_number}: {what}");
        if let Some(status) = line.strip_prefix(SMPDUMP_STATUS) {
            let bits = number(status).and_then(|bits| u16::try_from(bits).ok());
            let bits = bits.ok_or_else(|| fault("the status is not a number"))?;
            if bytes.len() != smp::DATA_SIZE {
                return Err(fault(&format!(
                    "{} bytes where smpdump prints 64",
                    bytes.len()
                )));
            }
            // On a directed route, the top bit is the direction.
            let label = Label::Status(Status::from_bits(bits & 0x7fff));
            blocks.push(Block::Data {
                bytes: std::mem::take(&mut bytes),
                label,
            });
        } else if !(is_debug_message(line)
            || line.starts_with('#')
            || line.ends_with("bytes received"))
        {
            bytes.extend(plain(line).map_err(|what| fault(&what))?);
        }
    }
    if !bytes.is_empty() {
        blocks.push(Block::Fault(
            "the last bytes have no status after them".into(),
        ));
    }
    Ok(blocks)
}
