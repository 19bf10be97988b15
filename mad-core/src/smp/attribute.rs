//! Which layout and modifier go with which attribute id.

use super::*;
use crate::{
    layout::{Layout, LayoutInfo, prefix_views},
    mad::AttributeId,
    notice::Notice,
};

/// An attribute that an SMP carries.
pub trait SmpAttribute: Layout {
    /// Its id in the header.
    const ID: AttributeId;

    /// Where several layouts share an id: the bits of the modifier that choose between them.
    const FORM_MASK: u32 = 0;

    /// The value of those bits for this layout.
    const FORM: u32 = 0;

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

    /// Whether an SMP with this id and modifier carries this layout.
    #[inline(always)]
    fn is_selected_by(id: AttributeId, modifier: u32) -> bool {
        id == Self::ID && modifier & Self::FORM_MASK == Self::FORM
    }
}

macro_rules! attributes {
    ($($layout:ident = $id:ident($modifier:ty) $(if $mask:literal is $form:literal)?,)*) => {
        $(impl SmpAttribute for $layout {
            const ID: AttributeId = id::$id;
            $(const FORM_MASK: u32 = $mask; const FORM: u32 = $form;)?
            type Modifier = $modifier;

            prefix_views!($layout, DATA_SIZE);
        })*

        /// Any attribute of an SMP, borrowed from it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Attribute<'a> {
            $(
                #[doc = concat!("A [`", stringify!($layout), "`].")]
                $layout(&'a $layout),
            )*
            /// An attribute with no public layout.
            Raw(&'a [u8; DATA_SIZE]),
        }

        impl<'a> Attribute<'a> {
            /// Views an SMP's data as the attribute that its header names.
            pub fn decode(id: AttributeId, modifier: u32, data: &'a [u8; DATA_SIZE]) -> Self {
                $(if $layout::is_selected_by(id, modifier) {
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

attributes! {
    Notice = NOTICE(()),
    NodeDescription = NODE_DESCRIPTION(()),
    NodeInfo = NODE_INFO(()),
    SwitchInfo = SWITCH_INFO(()),
    GuidInfo = GUID_INFO(GuidBlockModifier),
    PortInfo = PORT_INFO(PortInfoModifier),
    PKeyTable = P_KEY_TABLE(PKeyBlockModifier),
    SlToVlMappingTable = SL_TO_VL_MAPPING_TABLE(SlToVlModifier),
    VlArbitrationTable = VL_ARBITRATION_TABLE(VlArbitrationModifier),
    LinearForwardingTable = LINEAR_FORWARDING_TABLE(ForwardingBlockModifier),
    RandomForwardingTable = RANDOM_FORWARDING_TABLE(ForwardingBlockModifier),
    MulticastForwardingTable = MULTICAST_FORWARDING_TABLE(MulticastBlockModifier),
    LinkSpeedWidthPairsTable = LINK_SPEED_WIDTH_PAIRS_TABLE(u32),
    HierarchyInfo = HIERARCHY_INFO(HierarchyModifier),
    SmInfo = SM_INFO(SmInfoModifier),
    VendorDiag = VENDOR_DIAG(VendorDiagModifier),
    LedInfo = LED_INFO(()),
    PortInfoExtended = PORT_INFO_EXTENDED(PortModifier),
    SwitchPortStateTable = SWITCH_PORT_STATE_TABLE(PortStateBlockModifier),
    EnhQosArbiterInfo = ENH_QOS_ARBITER_INFO(u32),
    EnhPortVlArbiterGroups = ENH_PORT_VL_ARBITER(EnhVlArbiterModifier) if 0x4000_0000 is 0,
    EnhPortVlArbiterVls = ENH_PORT_VL_ARBITER(EnhVlArbiterModifier) if 0x4000_0000 is 0x4000_0000,
    EnhSlArbiter = ENH_SL_ARBITER(PortModifier),
    MlnxGeneralInfoHw = MLNX_GENERAL_INFO(()) if 0xffff_ffff is 0,
    MlnxGeneralInfoFw = MLNX_GENERAL_INFO(()) if 0xffff_ffff is 1,
    MlnxGeneralInfoSw = MLNX_GENERAL_INFO(()) if 0xffff_ffff is 2,
    MlnxGeneralInfoCapabilities = MLNX_GENERAL_INFO(()) if 0xffff_ffff is 4,
    MlnxExtendedPortInfo = MLNX_EXTENDED_PORT_INFO(PortModifier),
    VirtualizationInfo = VIRTUALIZATION_INFO(u32),
    VPortInfo = VPORT_INFO(u32),
    VNodeInfo = VNODE_INFO(u32),
    VPortState = VPORT_STATE(u32),
}

// No source tells which modifier selects this form, so `Attribute` gives the plain table, which is its start.
impl SmpAttribute for SlToVlMappingTablePortMask {
    const ID: AttributeId = id::SL_TO_VL_MAPPING_TABLE;
    type Modifier = u32;

    prefix_views!(SlToVlMappingTablePortMask, DATA_SIZE);
}
