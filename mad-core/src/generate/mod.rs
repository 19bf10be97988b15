//! Turns any bytes into a valid MAD, for fuzzers and property tests.
//!
//! Random bytes almost never pass a decoder's first checks. These MADs always do: the versions, the
//! method, the route and the modifier are legal, the status is good, and reserved bits and padding are
//! zero. All other fields come from the input, so their values need not make sense together.
//!
//! So they are for what lies behind a decoder. Test accessors on raw bytes, since a mask that takes in
//! a reserved bit reads the right value here.
//!
//! ```
//! use mad_core::{decode, generate, layout::Layout, smp::PortInfo};
//!
//! let any = generate::mad(b"whatever the fuzzer gives");
//! assert!(decode(any.bytes()).is_ok());
//!
//! let port = generate::mad_of(PortInfo::INFO, &[0xff; 80]).unwrap();
//! assert!(PortInfo::INFO.is_carried_by(port.bytes()));
//! assert_eq!(PortInfo::INFO.field("LMC").unwrap().read(port.contents()), Some(7));
//! ```
//!
//! A change to one byte of the input makes a small change to the MAD, as a fuzzer needs. The input is:
//!
//! | Bytes | Give |
//! |---|---|
//! | 1, for [`mad`] only | The layout, as an index into [`LAYOUTS`] |
//! | 1 | The method, and the form of an SMP |
//! | 1 | Any other choice: the number of a trap, the length of a table, the attribute behind a header |
//! | As many as the layout has | The layout |
//! | 256 | The rest of the MAD |
//!
//! Missing bytes are zeros. A later release may make another MAD of the same input.

mod place;
mod repair;

use core::fmt;

use crate::{
    layout::{LAYOUTS, LayoutInfo, copy},
    mad::MAD_SIZE,
};
use place::Placement;

/// A valid MAD, and where in it the layout lies that it was made for.
#[derive(Clone, Copy)]
pub struct Generated {
    bytes: [u8; MAD_SIZE],
    layout: &'static LayoutInfo,
    offset: usize,
}

impl Generated {
    /// The whole MAD.
    pub const fn bytes(&self) -> &[u8; MAD_SIZE] {
        &self.bytes
    }

    /// The layout that it was made for.
    pub const fn layout(&self) -> &'static LayoutInfo {
        self.layout
    }

    /// Where the layout starts in the MAD, in bytes.
    pub const fn offset(&self) -> usize {
        self.offset
    }

    /// The bytes of the layout.
    pub fn contents(&self) -> &[u8] {
        let from_start = self.bytes.get(self.offset..).unwrap_or(&[]);
        from_start.get(..self.layout.size()).unwrap_or(from_start)
    }
}

impl fmt::Debug for Generated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.layout.debug(self.contents(), f)
    }
}

/// A valid MAD that holds one of [`LAYOUTS`]: the one that the first byte picks.
pub fn mad(input: &[u8]) -> Generated {
    let (&index, input) = input.split_first().unwrap_or((&0, &[]));
    let (choices, input) = Choices::take(input);
    let placed = pick(LAYOUTS.iter(), index).and_then(|&layout| Placement::of(layout, choices));
    build(
        placed.unwrap_or(Placement::vendor_header(choices)),
        choices,
        input,
    )
}

/// A valid MAD that holds `layout`, which may be [one of your own](macro@crate::layout).
///
/// `None` if no MAD is known to hold it: it is not in [`LAYOUTS`], and names no class.
pub fn mad_of(layout: &'static LayoutInfo, input: &[u8]) -> Option<Generated> {
    let (choices, input) = Choices::take(input);
    Some(build(Placement::of(layout, choices)?, choices, input))
}

fn build(place: Placement, choices: Choices, input: &[u8]) -> Generated {
    let Placement { layout, offset, .. } = place;
    let (own, rest) = input
        .split_at_checked(layout.size())
        .unwrap_or((input, &[]));
    let mut bytes = [0; MAD_SIZE];
    copy(&mut bytes, rest);
    copy(bytes.get_mut(offset..).unwrap_or(&mut []), own);
    repair::make_valid(&mut bytes, &place, choices);
    Generated {
        bytes,
        layout,
        offset,
    }
}

/// The bytes of the input that decide the shape of the MAD.
#[derive(Clone, Copy)]
struct Choices {
    is_directed: bool,
    method: u8,
    other: u8,
}

impl Choices {
    fn take(input: &[u8]) -> (Self, &[u8]) {
        let mut first = [0; 2];
        copy(&mut first, input);
        let [shape, other] = first;
        let choices = Self {
            is_directed: shape & 1 == 1,
            method: shape >> 1,
            other,
        };
        (choices, input.get(2..).unwrap_or(&[]))
    }
}

/// One of `options`, whatever `choice` is. `None` if there are none.
fn pick<T>(mut options: impl Iterator<Item = T> + Clone, choice: u8) -> Option<T> {
    // `count` could panic on overflow, for all that the compiler can tell.
    let count = options
        .clone()
        .fold(0usize, |count, _| count.wrapping_add(1));
    let index = usize::from(choice).checked_rem(count)?;
    options.nth(index)
}
