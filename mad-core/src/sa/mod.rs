//! Subnet administration: queries, and the records that answer them.

mod header;
pub mod id;
mod node;
mod path;
mod query;
mod status;

pub use header::*;
pub use node::*;
pub use path::*;
pub use query::*;
pub use status::*;

use crate::{
    layout::{Layout, Split},
    mad::{AttributeId, MAD_SIZE},
};

/// The version of the subnet administration class.
pub const CLASS_VERSION: u8 = 2;

/// The bytes of records that one MAD holds.
pub const DATA_SIZE: usize = MAD_SIZE - SaHeader::SIZE;

/// The data of an SA MAD, after its headers.
#[inline(always)]
pub fn data(mad: &[u8; MAD_SIZE]) -> &[u8; DATA_SIZE] {
    let split: &Split<{ SaHeader::SIZE }, DATA_SIZE, 0> = zerocopy::transmute_ref!(mad);
    &split.part
}

/// The data of an SA MAD, to change it in place.
#[inline(always)]
pub fn data_mut(mad: &mut [u8; MAD_SIZE]) -> &mut [u8; DATA_SIZE] {
    let split: &mut Split<{ SaHeader::SIZE }, DATA_SIZE, 0> = zerocopy::transmute_mut!(mad);
    &mut split.part
}

/// A record, or another attribute that the SA's MADs carry.
pub trait SaAttribute: Layout {
    /// Its id in the header.
    const ID: AttributeId;

    /// The AttributeOffset to send with it: its size in units of 8 bytes, rounded up.
    const ATTRIBUTE_OFFSET: u16 = size_of::<Self>().div_ceil(8) as u16;

    /// Views the record at the start of a MAD's [`data`].
    fn of(data: &[u8; DATA_SIZE]) -> &Self;

    /// Views the record at the start of a MAD's data, to change it in place.
    fn of_mut(data: &mut [u8; DATA_SIZE]) -> &mut Self;
}

macro_rules! attributes {
    ($($layout:ident = $id:ident,)*) => {$(
        impl SaAttribute for $layout {
            const ID: AttributeId = id::$id;

            #[inline(always)]
            fn of(data: &[u8; DATA_SIZE]) -> &Self {
                let split: &Split<0, { $layout::SIZE }, { DATA_SIZE - $layout::SIZE }> =
                    zerocopy::transmute_ref!(data);
                Self::view(&split.part)
            }

            #[inline(always)]
            fn of_mut(data: &mut [u8; DATA_SIZE]) -> &mut Self {
                let split: &mut Split<0, { $layout::SIZE }, { DATA_SIZE - $layout::SIZE }> =
                    zerocopy::transmute_mut!(data);
                Self::view_mut(&mut split.part)
            }
        }
    )*};
}

attributes! {
    NodeRecord = NODE_RECORD,
    PathRecord = PATH_RECORD,
}
