//! From text, in any of the usual hex formats, to blocks of bytes.

use mad_core::mad::MAD_SIZE;

/// The most bytes that `*` lines may stand for in one input.
const REPEAT_LIMIT: usize = 1 << 20;

/// The runs of bytes in the text.
pub(crate) fn blocks(text: &str) -> Result<Vec<Vec<u8>>, String> {
    let mut reader = Dump::default();
    for (number, line) in (1..).zip(text.lines()) {
        reader
            .line(line.trim())
            .map_err(|fault| format!("line {number}: {fault}"))?;
    }
    reader.end_block();
    reader.blocks.retain(|block| !block.is_empty());
    Ok(reader.blocks)
}

#[derive(Default)]
struct Dump {
    blocks: Vec<Vec<u8>>,
    block: Vec<u8>,
    /// The bytes of the line before, if it had an offset.
    previous: Vec<u8>,
    repeats: bool,
    repeated: usize,
}

impl Dump {
    fn line(&mut self, line: &str) -> Result<(), String> {
        // tshark heads a dump with "Frame (290 bytes):".
        if line.is_empty() || line.starts_with('#') || line.ends_with("bytes):") {
            if self.block.len() >= MAD_SIZE {
                self.end_block();
            }
        } else if line == "*" {
            self.repeats = true;
        } else if let Some((offset, bytes)) = self.with_offset(line) {
            self.seek(offset)?;
            self.previous = bytes?;
            self.block.extend(&self.previous);
        } else {
            self.block.extend(plain(line)?);
        }
        Ok(())
    }

    /// The offset and bytes of a line from xxd, hexdump or Wireshark, without its column of text.
    fn with_offset(&self, line: &str) -> Option<(usize, Result<Vec<u8>, String>)> {
        let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
        let digits = first.strip_suffix(':').unwrap_or(first);
        let offset = usize::from_str_radix(digits, 16)
            .ok()
            .filter(|_| digits.len() >= 4)?;
        let hex: Vec<&str> = if digits != first {
            rest.split("  ").take(1).collect()
        } else if rest
            .split_whitespace()
            .next()
            .is_some_and(|word| word.len() == 2)
        {
            let column = rest.trim_start().split("   ").next()?.split('|').next()?;
            column.split_whitespace().take(16).collect()
        } else if rest.is_empty() && !self.previous.is_empty() {
            // hexdump ends with the length alone.
            Vec::new()
        } else {
            return None;
        };
        Some((offset, plain(&hex.join(" "))))
    }

    fn seek(&mut self, offset: usize) -> Result<(), String> {
        if offset == 0 {
            self.end_block();
        }
        if std::mem::take(&mut self.repeats) && !self.previous.is_empty() {
            while self.block.len() < offset && self.repeated < REPEAT_LIMIT {
                self.block.extend(&self.previous);
                self.repeated += self.previous.len();
            }
        }
        match self.block.len() {
            length if length == offset => Ok(()),
            length => Err(format!("offset {offset:#x} where {length:#x} was expected")),
        }
    }

    fn end_block(&mut self) {
        self.blocks.push(std::mem::take(&mut self.block));
        self.previous.clear();
    }
}

/// Pairs of digits, in groups that spaces, commas or colons divide and that may start with `0x`.
pub(crate) fn plain(line: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    for word in line.split([' ', '\t', ',', ':']) {
        let digits = word.trim().trim_start_matches("0x");
        let values: Option<Vec<u32>> = digits.chars().map(|digit| digit.to_digit(16)).collect();
        let shown = || word.chars().take(40).collect::<String>();
        let values = values.ok_or_else(|| format!("{:?} is not hex", shown()))?;
        let (pairs, []) = values.as_chunks() else {
            return Err(format!("{:?} has an odd number of digits", shown()));
        };
        bytes.extend(pairs.iter().map(|[high, low]| (high << 4 | low) as u8));
    }
    Ok(bytes)
}
