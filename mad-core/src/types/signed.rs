//! Signed integers, in two's complement. No layout of the specification has one, but a sensor's does.

use core::fmt;

use super::value;
use crate::layout::{Format, Value, sealed::Sealed};

value!(i8, 8, Format::Signed, |raw| raw as i8, |this| this as u8);
value!(i16, 16, Format::Signed, |raw| raw as i16, |this| this
    as u16);
value!(i32, 32, Format::Signed, |raw| raw as i32, |this| this
    as u32);
value!(i64, 64, Format::Signed, |raw| raw as i64, |this| this
    as u64);

/// A signed integer of `BITS` bits, from 1 to 32.
///
/// ```
/// use mad_core::types::Int;
///
/// assert_eq!(Int::<9>::new(-40).map(Int::get), Some(-40));
/// assert_eq!(Int::<9>::new(256), None);
/// assert_eq!(Int::<9>::saturate(-1000).get(), -256);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Int<const BITS: u32>(i32);

impl<const BITS: u32> Int<BITS> {
    const UNUSED_BITS: u32 = 32 - BITS;

    /// Zero.
    pub const ZERO: Self = Self(0);
    /// The lowest value.
    pub const MIN: Self = Self(i32::MIN >> Self::UNUSED_BITS);
    /// The highest value.
    pub const MAX: Self = Self(i32::MAX >> Self::UNUSED_BITS);

    /// `None` if `value` does not fit.
    #[inline(always)]
    pub const fn new(value: i32) -> Option<Self> {
        if Self::saturate(value).0 == value {
            Some(Self(value))
        } else {
            None
        }
    }

    /// The nearest value that fits.
    #[inline(always)]
    pub const fn saturate(value: i32) -> Self {
        if value < Self::MIN.0 {
            Self::MIN
        } else if value > Self::MAX.0 {
            Self::MAX
        } else {
            Self(value)
        }
    }

    /// The value.
    #[inline(always)]
    pub const fn get(self) -> i32 {
        self.0
    }
}

impl<const BITS: u32> fmt::Debug for Int<BITS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

impl<const BITS: u32> fmt::Display for Int<BITS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl<const BITS: u32> Sealed for Int<BITS> {}

impl<const BITS: u32> Value for Int<BITS> {
    const BITS: u32 = BITS;
    const FORMAT: Format = Format::Signed;

    #[inline(always)]
    fn from_raw(raw: u128) -> Self {
        Self(((raw as i32) << Self::UNUSED_BITS) >> Self::UNUSED_BITS)
    }

    #[inline(always)]
    fn to_raw(self) -> u128 {
        (self.0 as u32 & (u32::MAX >> Self::UNUSED_BITS)).into()
    }
}
