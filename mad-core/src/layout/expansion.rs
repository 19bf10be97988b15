//! What the expansion of `layout!` needs in another crate. None of it is a stable interface.

pub use bitfield_struct::bitfield;
pub use zerocopy::{self, FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::bits::Window;
pub use super::{
    bits::{Split, load, store},
    heading::Heading,
    sealed::Sealed,
};

/// Whether [`load`] and [`store`] can reach a field through one window inside the layout.
pub const fn fits_one_load(size: usize, offset: usize, width: usize) -> bool {
    offset % 8 + width <= 128 && Window::smallest(size, offset, width).len <= size
}

/// Checks, at compile time, that each row starts where the one before it ends.
pub struct Tiling {
    next: usize,
    /// What to say if the rows so far are all, and do not fill the layout.
    unfilled: &'static str,
}

impl Tiling {
    /// No rows yet.
    pub const fn new(unfilled: &'static str) -> Self {
        Self { next: 0, unfilled }
    }

    /// Takes the next row, with the messages that name it, since a constant cannot format one.
    #[track_caller]
    pub const fn place(
        &mut self,
        offset: usize,
        bits: usize,
        [gap, overlap, unfilled]: [&'static str; 3],
    ) {
        assert!(offset <= self.next, "{}", gap);
        assert!(offset >= self.next, "{}", overlap);
        *self = Self {
            next: offset + bits,
            unfilled,
        };
    }

    /// Takes the layout's size in bytes.
    #[track_caller]
    pub const fn finish(self, size: usize) {
        assert!(self.next == size * 8, "{}", self.unfilled);
    }
}
