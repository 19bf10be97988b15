//! What all management datagrams share: the size, the common header and its codes.

mod codes;
mod headers;

use core::fmt;

pub use codes::*;
pub use headers::{MadHeader, RmppHeader};
pub(crate) use headers::{mad_layout, rmpp_layout};

use crate::{
    layout::{Format, Split},
    types::value,
};

/// The length of every MAD in bytes.
pub const MAD_SIZE: usize = 256;

/// The only MAD format that InfiniBand defines.
pub const BASE_VERSION: u8 = 1;

/// Names an attribute within a management class: [`smp::id`](crate::smp::id), [`sa::id`](crate::sa::id).
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct AttributeId(pub u16);

impl fmt::Debug for AttributeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AttributeId({:#06x})", self.0)
    }
}

value!(
    AttributeId,
    16,
    Format::Hex,
    |raw| Self(raw as u16),
    |this| this.0
);

/// Lets a header be viewed at the start of a whole MAD.
macro_rules! header_of_mad {
    ($($header:ty),*) => {$(
        impl $header {
            /// Views the header at the start of a MAD.
            #[inline(always)]
            pub fn of(mad: &[u8; MAD_SIZE]) -> &Self {
                let split: &Split<0, { <$header>::SIZE }, { MAD_SIZE - <$header>::SIZE }> =
                    zerocopy::transmute_ref!(mad);
                Self::view(&split.part)
            }

            /// Views the header at the start of a MAD, to change it in place.
            #[inline(always)]
            pub fn of_mut(mad: &mut [u8; MAD_SIZE]) -> &mut Self {
                let split: &mut Split<0, { <$header>::SIZE }, { MAD_SIZE - <$header>::SIZE }> =
                    zerocopy::transmute_mut!(mad);
                Self::view_mut(&mut split.part)
            }
        }
    )*};
}

header_of_mad!(MadHeader, RmppHeader, crate::sa::SaHeader);

/// Declares the attribute ids of a class, and the function that names them.
macro_rules! attribute_ids {
    ($($constant:ident = $id:literal $name:literal,)*) => {
        $(
            #[doc = concat!("`", $name, "`.")]
            pub const $constant: $crate::mad::AttributeId = $crate::mad::AttributeId($id);
        )*

        /// The name of a known attribute.
        #[inline]
        pub const fn name(id: $crate::mad::AttributeId) -> Option<&'static str> {
            match id.0 {
                $($id => Some($name),)*
                _ => None,
            }
        }
    };
}

pub(crate) use attribute_ids;
