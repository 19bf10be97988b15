//! What the attributes of SMPs have in common, and any one of them.

use super::*;
use crate::{
    layout::{Layout, LayoutInfo},
    mad::AttributeId,
    notice::Notice,
};

/// An attribute that an SMP carries.
pub trait SmpAttribute: Layout {
    /// [`AttributeId`], or [`Form`] for a layout that shares its id with others, since the id alone
    /// would ask for one of those.
    type Id: Into<Form> + Copy;

    /// What a request for it names.
    const ID: Self::Id;

    /// The same, as one type for every attribute.
    const FORM: Form;

    /// What the rest of the modifier means.
    type Modifier: Modifier;

    /// Views the attribute at the start of an SMP's data.
    fn of(data: &[u8; DATA_SIZE]) -> &Self;

    /// Views the attribute at the start of an SMP's data, to change it in place.
    fn of_mut(data: &mut [u8; DATA_SIZE]) -> &mut Self;

    /// The attribute as an SMP's data, padded with zeros.
    #[inline]
    fn to_data(&self) -> [u8; DATA_SIZE] {
        let mut data = [0; DATA_SIZE];
        *Self::of_mut(&mut data) = *self;
        data
    }
}

macro_rules! attributes {
    ($($layout:ident,)*) => {
        /// Any attribute of an SMP, borrowed from it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Attribute<'a> {
            $(
                #[doc = concat!("A [`", stringify!($layout), "`].")]
                $layout(&'a $layout),
            )*
            /// An attribute with no public layout, or the data of a refusal, which means nothing.
            Raw(&'a [u8; DATA_SIZE]),
        }

        impl<'a> Attribute<'a> {
            /// Views an SMP's data as the attribute that its header names.
            pub fn decode(id: AttributeId, modifier: u32, data: &'a [u8; DATA_SIZE]) -> Self {
                $(if $layout::FORM.is_named_by(id, modifier) {
                    return Self::$layout($layout::of(data));
                })*
                Self::Raw(data)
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
                    $(Self::$layout(attribute) => attribute.as_bytes(),)*
                    Self::Raw(data) => data,
                }
            }
        }
    };
}

// No source tells which modifier selects `SlToVlMappingTablePortMask`, so `Attribute` gives the plain
// table, which is its start.
attributes! {
    Notice,
    NodeDescription,
    NodeInfo,
    SwitchInfo,
    GuidInfo,
    PortInfo,
    PKeyTable,
    SlToVlMappingTable,
    VlArbitrationTable,
    LinearForwardingTable,
    RandomForwardingTable,
    MulticastForwardingTable,
    LinkSpeedWidthPairsTable,
    HierarchyInfo,
    SmInfo,
    VendorDiag,
    LedInfo,
    PortInfoExtended,
    SwitchPortStateTable,
    EnhQosArbiterInfo,
    EnhPortVlArbiterGroups,
    EnhPortVlArbiterVls,
    EnhSlArbiter,
    MlnxGeneralInfoHw,
    MlnxGeneralInfoFw,
    MlnxGeneralInfoSw,
    MlnxGeneralInfoCapabilities,
    MlnxExtendedPortInfo,
    VirtualizationInfo,
    VPortInfo,
    VNodeInfo,
    VPortState,
}
