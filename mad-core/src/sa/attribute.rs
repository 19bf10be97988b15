//! What the SA's attributes have in common, and any one of them.

use super::*;
use crate::{
    layout::{Layout, LayoutInfo},
    mad::AttributeId,
    notice::NoticeSa,
};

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
    ($($layout:ident,)*) => {
        /// Any record of the SA, borrowed from its message.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Attribute<'a> {
            $(
                #[doc = concat!("A [`", stringify!($layout), "`].")]
                $layout(&'a $layout),
            )*
            /// An attribute with no public layout.
            Raw(&'a [u8]),
        }

        impl<'a> Attribute<'a> {
            /// Views the start of `bytes` as the attribute `id`. `None` if they are too few.
            pub fn decode(id: AttributeId, bytes: &'a [u8]) -> Option<Self> {
                Some(match id {
                    $($layout::ID => Self::$layout($layout::view(bytes.first_chunk()?)),)*
                    _ => Self::Raw(bytes),
                })
            }

            /// The description of the layout, unless the attribute is raw.
            pub fn layout(&self) -> Option<&'static LayoutInfo> {
                match self {
                    $(Self::$layout(_) => Some($layout::INFO),)*
                    Self::Raw(_) => None,
                }
            }

            /// The bytes as they are on the wire.
            pub fn bytes(&self) -> &'a [u8] {
                match *self {
                    $(Self::$layout(record) => record.as_bytes(),)*
                    Self::Raw(bytes) => bytes,
                }
            }
        }

        /// The size of the attribute `id`, if its layout is known.
        pub(super) fn record_size(id: AttributeId) -> Option<usize> {
            match id {
                $($layout::ID => Some($layout::SIZE),)*
                _ => None,
            }
        }
    };
}

attributes! {
    ClassPortInfo,
    NoticeSa,
    InformInfo,
    NodeRecord,
    PortInfoRecord,
    SlToVlMappingTableRecord,
    SwitchInfoRecord,
    LinearForwardingTableRecord,
    RandomForwardingTableRecord,
    MulticastForwardingTableRecord,
    SmInfoRecord,
    LinkRecord,
    GuidInfoRecord,
    ServiceRecord,
    PKeyTableRecord,
    PathRecord,
    VlArbitrationTableRecord,
    McMemberRecord,
    TraceRecord,
    MultiPathRecord,
    ServiceAssociationRecord,
    PortInfoExtendedRecord,
    EnhQosArbiterInfoRecord,
    EnhVlGroupsArbiterRecord,
    EnhVlArbiterRecord,
    EnhSlArbiterRecord,
    InformInfoRecord,
}
