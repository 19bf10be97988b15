//! Integers as wide as their fields.

use core::fmt;

use super::value;
use crate::layout::{Format, Value, sealed::Sealed};

value!(bool, 1, Format::Decimal, |raw| raw & 1 != 0, |this| this);
value!(u8, 8, Format::Decimal, |raw| raw as u8, |this| this);
value!(u16, 16, Format::Decimal, |raw| raw as u16, |this| this);
value!(u32, 32, Format::Decimal, |raw| raw as u32, |this| this);
value!(u64, 64, Format::Hex, |raw| raw as u64, |this| this);
value!(u128, 128, Format::Hex, |raw| raw, |this| this);

/// An unsigned integer of `BITS` bits, from 1 to 32.
///
/// ```
/// use mad_core::types::Uint;
///
/// assert_eq!(Uint::<3>::new(7).map(Uint::get), Some(7));
/// assert_eq!(Uint::<3>::new(9), None);
/// assert_eq!(Uint::<3>::truncate(9).get(), 1);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Uint<const BITS: u32>(u32);

impl<const BITS: u32> Uint<BITS> {
    /// Zero.
    pub const ZERO: Self = Self(0);
    /// The largest value.
    pub const MAX: Self = Self(u32::MAX >> (32 - BITS));

    /// `None` if `value` does not fit.
    #[inline(always)]
    pub const fn new(value: u32) -> Option<Self> {
        if value <= Self::MAX.0 {
            Some(Self(value))
        } else {
            None
        }
    }

    /// Takes the low `BITS` bits.
    #[inline(always)]
    pub const fn truncate(value: u32) -> Self {
        Self(value & Self::MAX.0)
    }

    /// The value.
    #[inline(always)]
    pub const fn get(self) -> u32 {
        self.0
    }

    /// The value as a byte. Using this with more than eight bits fails the build.
    #[inline(always)]
    pub const fn to_u8(self) -> u8 {
        const { assert!(BITS <= 8, "the value may not fit a byte") };
        self.0 as u8
    }
}

impl<const BITS: u32> fmt::Debug for Uint<BITS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

impl<const BITS: u32> fmt::Display for Uint<BITS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl<const BITS: u32> Sealed for Uint<BITS> {}

impl<const BITS: u32> Value for Uint<BITS> {
    const BITS: u32 = BITS;
    const FORMAT: Format = Format::Decimal;

    #[inline(always)]
    fn from_raw(raw: u128) -> Self {
        Self::truncate(raw as u32)
    }

    #[inline(always)]
    fn to_raw(self) -> u128 {
        self.0 as u128
    }
}

/// An unsigned integer of 56 bits: the low part of a service id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Uint56(u64);

impl Uint56 {
    /// Takes the low 56 bits.
    #[inline(always)]
    pub const fn truncate(value: u64) -> Self {
        Self(value & (u64::MAX >> 8))
    }

    /// The value.
    #[inline(always)]
    pub const fn get(self) -> u64 {
        self.0
    }
}

value!(
    Uint56,
    56,
    Format::Hex,
    |raw| Self::truncate(raw as u64),
    |this| this.0
);
