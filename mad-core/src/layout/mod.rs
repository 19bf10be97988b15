//! What all layouts share: typed field constants, and descriptor tables for tools.
//!
//! A layout is a newtype over its wire bytes. Each field has a getter, a setter that takes a type
//! exactly as wide as the field, and a [`Field`] constant. None of them can panic. Bit offsets count
//! from the most significant bit of the first byte, as the specification does.
//!
//! [`Layout::INFO`] describes the same fields at run time. A program that never asks for it, and
//! never formats a layout with `Debug`, carries no table.
//!
//! [`layout!`](macro@crate::layout) declares a layout of your own.

mod bits;
mod by_name;
mod catalogue;
mod field;
mod flag_names;
mod heading;
mod info;
mod macros;
mod rows;
mod show;
mod write;

#[doc(hidden)]
pub mod expansion;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

pub(crate) use bits::{Split, store};
pub use catalogue::{LAYOUTS, LayoutVisitor, visit_layouts};
pub use field::{Field, OutOfRange};
pub use flag_names::FlagNames;
pub(crate) use heading::Heading;
pub use info::{FieldInfo, Format, LayoutInfo};
pub(crate) use macros::layout;
pub use write::WriteError;

pub(crate) mod sealed {
    /// Keeps a public trait to this crate's types and to those that `layout!` makes, so that it can grow.
    pub trait Sealed {}
}

/// A header, attribute or record with a fixed wire format.
pub trait Layout:
    sealed::Sealed + Copy + Eq + FromBytes + IntoBytes + Immutable + KnownLayout + Unaligned + 'static
{
    /// The name, size and fields.
    const INFO: &'static LayoutInfo;

    /// Hands each field's own getter and setter to `visit`, so that one test can cover them all.
    #[doc(hidden)]
    fn accessors(visit: impl FnMut(Accessor<Self>));
}

/// A field's getter and setter with their types erased. A borrowed field is indexed by the byte.
#[doc(hidden)]
pub struct Accessor<L> {
    pub offset: usize,
    pub get: fn(&L, usize) -> Option<u128>,
    pub set: fn(&mut L, usize, u128) -> Option<()>,
}

/// A type that a field holds by value.
pub trait Value: sealed::Sealed + Copy {
    /// The width on the wire.
    const BITS: u32;
    /// How tools should show it.
    const FORMAT: Format;

    /// Takes the low [`BITS`](Self::BITS) bits of `raw`.
    fn from_raw(raw: u128) -> Self;

    /// The bits on the wire.
    fn to_raw(self) -> u128;
}

/// A type that a field holds by reference: a byte array, or an embedded layout.
pub trait Part: sealed::Sealed + Copy + FromBytes + IntoBytes + Immutable + 'static {
    /// The description of an embedded layout; `None` for a byte array.
    const LAYOUT: Option<&'static LayoutInfo>;

    #[doc(hidden)]
    fn byte(&self, index: usize) -> Option<u128> {
        self.as_bytes().get(index).map(|&byte| byte.into())
    }

    #[doc(hidden)]
    fn with_byte(mut self, index: usize, raw: u128) -> Option<Self> {
        *self.as_mut_bytes().get_mut(index)? = raw as u8;
        Some(self)
    }
}

impl<const N: usize> sealed::Sealed for [u8; N] {}

impl<const N: usize> Part for [u8; N] {
    const LAYOUT: Option<&'static LayoutInfo> = None;
}

/// Implements `of` and `of_mut`, which view a layout at the start of a longer array.
#[doc(hidden)]
#[macro_export]
macro_rules! __prefix_views {
    ($(#[$doc:meta])* $vis:vis $layout:ty, $outer:expr) => {
        $(#[$doc])*
        #[inline(always)]
        $vis fn of(bytes: &[u8; $outer]) -> &Self {
            let split: &$crate::layout::expansion::Split<0, { <$layout>::SIZE }, { $outer - <$layout>::SIZE }> =
                $crate::layout::expansion::zerocopy::transmute_ref!(bytes);
            Self::view(&split.part)
        }

        $(#[$doc])*
        #[inline(always)]
        $vis fn of_mut(bytes: &mut [u8; $outer]) -> &mut Self {
            let split: &mut $crate::layout::expansion::Split<0, { <$layout>::SIZE }, { $outer - <$layout>::SIZE }> =
                $crate::layout::expansion::zerocopy::transmute_mut!(bytes);
            Self::view_mut(&mut split.part)
        }
    };
}

pub(crate) use __prefix_views as prefix_views;

/// Copies as much of `from` as fits. Unlike `copy_from_slice`, it has no panic to link.
#[inline]
pub(crate) fn copy(to: &mut [u8], from: &[u8]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
}
