//! From the input, whatever its format, to the things in it that can be decoded.

use mad_core::{
    mad::{AttributeId, BASE_VERSION},
    smp,
    types::Status,
};

use crate::{capture, hex, logs};

const GZIP: &[u8] = &[0x1f, 0x8b, 8];

/// One thing in the input.
pub(crate) enum Block {
    /// Bytes that nothing explains: one or more MADs, perhaps behind a header, or a bare layout.
    Bytes(Vec<u8>),
    /// One MAD from a capture file, and where and between whom it was seen.
    Captured { origin: String, mad: Vec<u8> },
    /// The data of a MAD without its headers, as some tools print it.
    Data { bytes: Vec<u8>, label: Label },
    /// A part of the input that cannot be read. What came before it is still worth showing.
    Fault(String),
}

/// What the tool that printed a MAD's data said about it.
#[derive(Clone, Copy)]
pub(crate) enum Label {
    None,
    Status(Status),
    Smp { id: AttributeId, modifier: u32 },
    Sa(AttributeId),
}

pub(crate) fn blocks(input: Vec<u8>) -> Result<Vec<Block>, String> {
    if let Some(blocks) = capture::blocks(&input) {
        return blocks;
    }
    let Some(text) = as_text(&input)? else {
        return Ok(vec![Block::Bytes(input)]);
    };
    let blocks = match logs::blocks(&text)? {
        Some(blocks) => blocks,
        None => hex::blocks(&text)?.into_iter().map(Block::Bytes).collect(),
    };
    if blocks.is_empty() {
        return Err("no bytes to decode".into());
    }
    Ok(blocks)
}

/// `None` for raw bytes. Damaged text is refused, since `--as` would decode it as raw bytes.
fn as_text(input: &[u8]) -> Result<Option<String>, String> {
    if is_utf16(input) {
        return Err("this is UTF-16 text: save it as UTF-8".into());
    }
    // An attribute of an SMP can hold anything, such as 63 letters and a NUL.
    let is_longer_than_an_attribute = input.len() > smp::DATA_SIZE;
    if input.starts_with(GZIP) && is_longer_than_an_attribute {
        return Err("this is compressed: unpack it with gunzip".into());
    }
    let text = String::from_utf8_lossy(input);
    let is_control = |c: char| c.is_control() && !c.is_whitespace();
    let odd = text
        .chars()
        .filter(|&c| is_control(c) || c == char::REPLACEMENT_CHARACTER)
        .count();
    let most_odd = if is_longer_than_an_attribute {
        input.len() / 10
    } else {
        0
    };
    if odd > most_odd || input.first() == Some(&BASE_VERSION) {
        return Ok(None);
    }
    let text = text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    match text.lines().position(|line| line.contains(is_control)) {
        Some(index) => Err(format!(
            "line {}: remove the colour codes or other control characters",
            index + 1
        )),
        None => Ok(Some(text.replace('\u{a0}', " "))),
    }
}

/// A byte order mark, and then ASCII. The mark alone could be the start of a P_Key table.
fn is_utf16(input: &[u8]) -> bool {
    let Some((mark, letters)) = input
        .as_chunks()
        .0
        .first_chunk::<9>()
        .and_then(|start| start.split_first())
    else {
        return false;
    };
    [u16::from_le_bytes, u16::from_be_bytes].iter().any(|read| {
        read(*mark) == 0xfeff
            && letters
                .iter()
                .all(|&letter| matches!(read(letter), 9..=126))
    })
}
