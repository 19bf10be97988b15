//! Loads and stores of big-endian bit fields.
//!
//! Everything here is forced inline: an accessor passes constants, so what is left of it, even at
//! `opt-level = "z"`, is one load of 1, 2, 4, 8 or 16 bytes, a shift and a mask.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

/// The bytes that one load takes, and where the field lies in them.
pub(super) struct Window {
    pub(super) start: usize,
    pub(super) len: usize,
    pub(super) shift: u32,
}

impl Window {
    /// The window of `len` bytes that holds a field, moved back where it would pass the layout's end.
    #[inline(always)]
    pub(super) const fn sized(len: usize, size: usize, offset: usize, width: usize) -> Self {
        let last_start = size.saturating_sub(len);
        let start = if offset / 8 < last_start {
            offset / 8
        } else {
            last_start
        };
        let end = start.wrapping_add(len).wrapping_mul(8);
        let shift = end.wrapping_sub(offset).wrapping_sub(width) as u32;
        Self { start, len, shift }
    }

    /// The smallest window that holds a field.
    #[inline(always)]
    pub(super) const fn smallest(size: usize, offset: usize, width: usize) -> Self {
        let len = match (offset % 8).wrapping_add(width) {
            0..=8 => 1,
            9..=16 => 2,
            17..=32 => 4,
            33..=64 => 8,
            _ => 16,
        };
        Self::sized(len, size, offset, width)
    }
}

/// Runs `$body` with `$word` naming the unsigned integer of `$len` bytes.
macro_rules! with_word {
    ($len:expr, $word:ident => $body:expr) => {
        match $len {
            1 => {
                type $word = u8;
                $body
            }
            2 => {
                type $word = u16;
                $body
            }
            4 => {
                type $word = u32;
                $body
            }
            8 => {
                type $word = u64;
                $body
            }
            _ => {
                type $word = u128;
                $body
            }
        }
    };
}

/// Reads `width` bits at bit `offset`. The field must lie inside `bytes`, as `layout!` proves of each row.
#[inline(always)]
pub fn load(bytes: &[u8], offset: usize, width: usize) -> u128 {
    let Window { start, len, shift } = Window::smallest(bytes.len(), offset, width);
    with_word!(len, Word => {
        let ones = Word::MAX.wrapping_shr(Word::BITS.wrapping_sub(width as u32));
        match chunk(bytes, start) {
            Some(window) => (Word::from_be_bytes(*window).wrapping_shr(shift) & ones) as _,
            None => 0,
        }
    })
}

/// Writes the low `width` bits of `value` at bit `offset`, and changes no other bit.
#[inline(always)]
pub fn store(bytes: &mut [u8], offset: usize, width: usize, value: u128) {
    // A field of three whole bytes is written directly. The general way loads four, and the processor
    // stalls on that load if the neighbouring byte has just been written.
    if width == 24 && offset.is_multiple_of(8) {
        let [.., high, middle, low] = value.to_be_bytes();
        if let Some(field) = chunk_mut(bytes, offset / 8) {
            *field = [high, middle, low];
        }
        return;
    }
    let Window { start, len, shift } = Window::smallest(bytes.len(), offset, width);
    with_word!(len, Word => {
        let mask = Word::MAX.wrapping_shr(Word::BITS.wrapping_sub(width as u32)).wrapping_shl(shift);
        if let Some(window) = chunk_mut(bytes, start) {
            let kept = Word::from_be_bytes(*window) & !mask;
            *window = (kept | ((value as Word).wrapping_shl(shift) & mask)).to_be_bytes();
        }
    })
}

#[inline(always)]
pub(crate) fn chunk<const N: usize>(bytes: &[u8], start: usize) -> Option<&[u8; N]> {
    match bytes.split_at_checked(start) {
        Some((_, rest)) => rest.first_chunk(),
        None => None,
    }
}

#[inline(always)]
pub(crate) fn chunk_mut<const N: usize>(bytes: &mut [u8], start: usize) -> Option<&mut [u8; N]> {
    match bytes.split_at_mut_checked(start) {
        Some((_, rest)) => rest.first_chunk_mut(),
        None => None,
    }
}

/// A layout cut in three, so that its middle can be borrowed by a cast that cannot fail.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C, packed)]
pub struct Split<const BEFORE: usize, const LEN: usize, const AFTER: usize> {
    before: [u8; BEFORE],
    /// The middle.
    pub part: [u8; LEN],
    after: [u8; AFTER],
}
