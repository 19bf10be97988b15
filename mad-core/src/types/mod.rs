//! The values that fields hold.
//!
//! Each type is exactly as wide as its field, so a setter has nothing to check. Enumerations are
//! open: a value with no name survives a round trip.

mod codes;
mod flags;
mod ids;
mod link;
mod uint;

pub use codes::*;
pub use flags::*;
pub use ids::*;
pub use link::*;
pub use uint::*;

/// Lets a type of `$bits` bits be a field, given its conversions from and to an integer.
macro_rules! value {
    ($ty:ty, $bits:expr, $format:expr, |$raw:ident| $from:expr, |$this:ident| $to:expr) => {
        impl $crate::layout::sealed::Sealed for $ty {}

        impl $crate::layout::Value for $ty {
            const BITS: u32 = $bits;
            const FORMAT: $crate::layout::Format = $format;

            #[inline(always)]
            fn from_raw($raw: u128) -> Self {
                $from
            }

            #[inline(always)]
            fn to_raw(self) -> u128 {
                let $this = self;
                let bits = $to;
                bits as _
            }
        }
    };
}

/// Declares an open enumeration of at most eight bits: a newtype with a constant for each known value.
macro_rules! open_enum {
    ($(
        $(#[$meta:meta])*
        pub struct $name:ident: $bits:literal {
            $($(#[$doc:meta])* $constant:ident = $value:literal $text:literal,)*
        }
    )*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name(u8);

        impl $name {
            $($(#[$doc])* pub const $constant: Self = Self($value);)*

            #[doc = concat!("Takes the low ", $bits, " bits, whether or not the value has a name.")]
            #[inline(always)]
            pub const fn from_bits(bits: u8) -> Self {
                Self(bits & (u8::MAX >> (8 - $bits)))
            }

            /// The value on the wire.
            #[inline(always)]
            pub const fn bits(self) -> u8 {
                self.0
            }

            /// The name of a known value.
            #[inline]
            pub const fn name(self) -> Option<&'static str> {
                match self.0 {
                    $($value => Some($text),)*
                    _ => None,
                }
            }
        }

        impl core::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                match self.name() {
                    Some(name) => f.write_str(name),
                    None => write!(f, concat!(stringify!($name), "({})"), self.0),
                }
            }
        }

        /// Shows the name, or the number of a value that has none.
        impl core::fmt::Display for $name {
            #[inline]
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                match self.name() {
                    Some(name) => f.pad(name),
                    None => core::fmt::Display::fmt(&self.0, f),
                }
            }
        }

        $crate::types::value!(
            $name,
            $bits,
            $crate::layout::Format::Named(|bits| Self::from_bits(bits).name()),
            |raw| Self::from_bits(raw as u8),
            |this| this.0
        );
    )*};
}

/// Lets flag words be fields. Bits above a field's width are not written.
macro_rules! flag_values {
    ($($ty:ty: $bits:literal,)*) => {$(
        $crate::types::value!(
            $ty,
            $bits,
            $crate::layout::Format::Hex,
            |raw| Self::from_bits((raw & ((1 << $bits) - 1)) as _),
            |this| this.into_bits() as u128 & ((1 << $bits) - 1)
        );
    )*};
}

pub(crate) use {flag_values, open_enum, value};

/// The bytes of a text field before its first NUL.
pub(crate) fn until_nul(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or(bytes)
}
