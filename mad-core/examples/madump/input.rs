//! From the input, whatever its format, to the things in it that can be decoded.

use mad_core::{mad::AttributeId, types::Status};

use crate::{capture, hex, logs};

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

/// `None` for raw bytes.
fn as_text(input: &[u8]) -> Result<Option<String>, String> {
    // Every MAD starts with the byte 1, and every layout's zeros are control characters too.
    let is_binary = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    let starts_as = |mark: [u8; 2], low: usize| {
        let (pairs, _) = input.as_chunks::<2>();
        let is_ascii = |pair: &[u8; 2]| pair[1 - low] == 0 && !is_binary(&pair[low]);
        pairs.len() > 8 && pairs[0] == mark && pairs[1..9].iter().all(is_ascii)
    };
    if starts_as([0xff, 0xfe], 0) || starts_as([0xfe, 0xff], 1) {
        return Err("this is UTF-16 text: save it as UTF-8".into());
    }
    if input.starts_with(&[0x1f, 0x8b, 8]) && input.len() > 64 {
        return Err("this is compressed: unpack it with gunzip".into());
    }
    // A bare layout can lack zeros, as a block of unused routes does, but is not mostly ASCII.
    let ascii = input.iter().filter(|byte| byte.is_ascii()).count();
    if input.iter().any(is_binary) || ascii * 4 < input.len() * 3 {
        return Ok(None);
    }
    let text = String::from_utf8_lossy(input);
    Ok(Some(text.trim_start_matches('\u{feff}').to_owned()))
}
