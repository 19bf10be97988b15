//! Which layout goes with which attribute id.

use super::*;
use crate::{
    layout::{Layout, LayoutInfo, prefix_views},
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
    ($($layout:ident = $id:ident,)*) => {
        $(impl SaAttribute for $layout {
            const ID: AttributeId = id::$id;

            prefix_views!($layout, DATA_SIZE);
        })*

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
                    $(id::$id => Self::$layout($layout::view(bytes.first_chunk()?)),)*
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
                $(id::$id => Some($layout::SIZE),)*
                _ => None,
            }
        }
    };
}

attributes! {
    ClassPortInfo = CLASS_PORT_INFO,
    NoticeSa = NOTICE,
    InformInfo = INFORM_INFO,
    NodeRecord = NODE_RECORD,
    PortInfoRecord = PORT_INFO_RECORD,
    SlToVlMappingTableRecord = SL_TO_VL_MAPPING_TABLE_RECORD,
    SwitchInfoRecord = SWITCH_INFO_RECORD,
    LinearForwardingTableRecord = LINEAR_FORWARDING_TABLE_RECORD,
    RandomForwardingTableRecord = RANDOM_FORWARDING_TABLE_RECORD,
    MulticastForwardingTableRecord = MULTICAST_FORWARDING_TABLE_RECORD,
    SmInfoRecord = SM_INFO_RECORD,
    LinkRecord = LINK_RECORD,
    GuidInfoRecord = GUID_INFO_RECORD,
    ServiceRecord = SERVICE_RECORD,
    PKeyTableRecord = P_KEY_TABLE_RECORD,
    PathRecord = PATH_RECORD,
    VlArbitrationTableRecord = VL_ARBITRATION_TABLE_RECORD,
    McMemberRecord = MC_MEMBER_RECORD,
    TraceRecord = TRACE_RECORD,
    MultiPathRecord = MULTI_PATH_RECORD,
    ServiceAssociationRecord = SERVICE_ASSOCIATION_RECORD,
    PortInfoExtendedRecord = PORT_INFO_EXTENDED_RECORD,
    EnhQosArbiterInfoRecord = ENH_QOS_ARBITER_INFO_RECORD,
    EnhVlGroupsArbiterRecord = ENH_VL_GROUPS_ARBITER_RECORD,
    EnhVlArbiterRecord = ENH_VL_ARBITER_RECORD,
    EnhSlArbiterRecord = ENH_SL_ARBITER_RECORD,
    InformInfoRecord = INFORM_INFO_RECORD,
}
