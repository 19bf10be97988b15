//! The DataDetails of each generic trap.

use crate::{
    layout::layout,
    mad::AttributeId,
    types::{CapabilityMask, CapabilityMask2, Gid, Guid, Key, Lid, Uint},
};

layout! {
    /// Details of traps 64 to 67: a GID came into or went out of service, or a multicast group was
    /// created or deleted.
    pub struct Trap64_67("Trap64_67", 54) {
        0 48 "Reserved";
        /// The port's or group's GID.
        48 128 "GIDADDR" GIDADDR gidaddr set_gidaddr: Gid;
        176 256 "Padding";
    }
}

layout! {
    /// Details of traps 68 and 69: paths are no longer valid, or have changed. Only the start is
    /// known.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct Trap68_69("Trap68_69", 54) {
        /// The PathRecord components that select the paths.
        0 64 "COMP_MASK" COMP_MASK comp_mask set_comp_mask: u64;
        /// A trap 69 will follow.
        64 1 "WAIT_FOR_REPATH" WAIT_FOR_REPATH wait_for_repath set_wait_for_repath: bool;
        65 367 "Unknown";
    }
}

layout! {
    /// Details of trap 128: a link of a switch went up or down.
    pub struct Trap128("Trap128", 54) {
        /// The switch's LID.
        0 16 "LIDADDR" LIDADDR lidaddr set_lidaddr: Lid;
        16 416 "Padding";
    }
}

layout! {
    /// Details of traps 129 to 131: a link's integrity, buffer overrun or flow control threshold
    /// was reached.
    pub struct Trap129_131("Trap129_131", 54) {
        0 16 "Reserved";
        /// The LID of the port or its switch.
        16 16 "LIDADDR" LIDADDR lidaddr set_lidaddr: Lid;
        /// The port's number.
        32 8 "PORTNO" PORTNO portno set_portno: u8;
        40 392 "Padding";
    }
}

layout! {
    /// Details of trap 144: a port's capabilities or another local setting changed.
    pub struct Trap144("Trap144", 54) {
        0 16 "Reserved";
        /// The port's LID.
        16 16 "LIDADDR" LIDADDR lidaddr set_lidaddr: Lid;
        32 15 "Reserved";
        /// The flags of other changes are valid.
        47 1 "OtherLocalChanges" OTHER_LOCAL_CHANGES
            other_local_changes set_other_local_changes: bool;
        /// The new capability mask.
        48 32 "CAPABILITYMASK" CAPABILITYMASK capabilitymask set_capabilitymask: CapabilityMask;
        80 10 "Reserved";
        /// CapabilityMask2 changed. NVIDIA's OpenSM takes this bit to mean that
        /// LinkSpeedExtEnabled changed, so read PortInfo again to know which.
        90 1 "CapabilityMask2Change" CAPABILITY_MASK2_CHANGE
            capability_mask2_change set_capability_mask2_change: bool;
        /// HierarchyInfo changed.
        91 1 "HierarchyInfoChange" HIERARCHY_INFO_CHANGE
            hierarchy_info_change set_hierarchy_info_change: bool;
        /// The priority of the port's subnet manager changed.
        92 1 "SMPriorityChange" SM_PRIORITY_CHANGE sm_priority_change set_sm_priority_change: bool;
        /// LinkSpeedEnabled changed.
        93 1 "LinkSpeedEnabledChange" LINK_SPEED_ENABLED_CHANGE
            link_speed_enabled_change set_link_speed_enabled_change: bool;
        /// LinkWidthEnabled changed.
        94 1 "LinkWidthEnabledChange" LINK_WIDTH_ENABLED_CHANGE
            link_width_enabled_change set_link_width_enabled_change: bool;
        /// NodeDescription changed.
        95 1 "NodeDescriptionChange" NODE_DESCRIPTION_CHANGE
            node_description_change set_node_description_change: bool;
        /// The new second capability mask.
        96 16 "CAPABILITYMASK2" CAPABILITYMASK2
            capabilitymask2 set_capabilitymask2: CapabilityMask2;
        112 320 "Padding";
    }
}

layout! {
    /// Details of trap 145: a node's SystemImageGUID changed.
    pub struct Trap145("Trap145", 54) {
        0 16 "Reserved";
        /// The LID of the port whose SystemImageGUID changed.
        16 16 "LIDADDR" LIDADDR lidaddr set_lidaddr: Lid;
        32 16 "Reserved";
        /// The new GUID.
        48 64 "SYSTEMIMAGEGUID" SYSTEMIMAGEGUID systemimageguid set_systemimageguid: Guid;
        112 320 "Padding";
    }
}

layout! {
    /// Details of trap 256: a request had the wrong M_Key.
    pub struct Trap256("Trap256", 54) {
        0 16 "Reserved";
        /// The source LID of the request.
        16 16 "LIDADDR" LIDADDR lidaddr set_lidaddr: Lid;
        /// Its DrSLID, if it came by directed route.
        32 16 "DRSLID" DRSLID drslid set_drslid: Lid;
        /// Its R bit and method.
        48 8 "METHOD" METHOD method set_method: u8 as Hex;
        56 8 "Reserved";
        /// Its attribute.
        64 16 "ATTRIBUTEID" ATTRIBUTEID attributeid set_attributeid: AttributeId;
        /// Its modifier.
        80 32 "ATTRIBUTEMODIFIER" ATTRIBUTEMODIFIER
            attributemodifier set_attributemodifier: u32 as Hex;
        /// The key that it offered.
        112 64 "MKEY" MKEY mkey set_mkey: Key;
        176 8 "Reserved";
        /// It came by directed route, and the route's fields are valid.
        184 1 "DRNotice" DR_NOTICE dr_notice set_dr_notice: bool;
        /// Its return path did not fit.
        185 1 "DRPathTruncated" DR_PATH_TRUNCATED dr_path_truncated set_dr_path_truncated: bool;
        /// The length of its return path.
        186 6 "DRHopCount" DR_HOP_COUNT dr_hop_count set_dr_hop_count: Uint<6>;
        /// Its return path.
        192 8[30] "DRNoticeReturnPath" DR_NOTICE_RETURN_PATH
            dr_notice_return_path set_dr_notice_return_path dr_notice_return_path_mut: [u8; 30];
    }
}

layout! {
    /// Details of traps 257 and 258: a packet had the wrong P_Key or Q_Key.
    pub struct Trap257_258("Trap257_258", 54) {
        0 16 "Reserved";
        /// The packet's source LID.
        16 16 "LIDADDR1" LIDADDR1 lidaddr1 set_lidaddr1: Lid;
        /// The packet's destination LID.
        32 16 "LIDADDR2" LIDADDR2 lidaddr2 set_lidaddr2: Lid;
        /// The Q_Key, or the P_Key in the low half.
        48 32 "KEY" KEY key set_key: u32 as Hex;
        /// The packet's service level.
        80 4 "SL" SL sl set_sl: Uint<4>;
        84 4 "Reserved";
        /// The packet's source queue pair.
        88 24 "QP1" QP1 qp1 set_qp1: Uint<24>;
        112 8 "Reserved";
        /// The packet's destination queue pair.
        120 24 "QP2" QP2 qp2 set_qp2: Uint<24>;
        /// The packet's source GID.
        144 128 "GIDADDR1" GIDADDR1 gidaddr1 set_gidaddr1: Gid;
        /// The packet's destination GID.
        272 128 "GIDADDR2" GIDADDR2 gidaddr2 set_gidaddr2: Gid;
        400 32 "Padding";
    }
}

layout! {
    /// Details of trap 259: a packet had the wrong P_Key at a switch's external port.
    pub struct Trap259("Trap259", 54) {
        /// Which of the other fields are valid. No public source gives the bits.
        0 16 "DataValid" DATA_VALID data_valid set_data_valid: u16 as Hex;
        /// The packet's source LID.
        16 16 "LIDADDR1" LIDADDR1 lidaddr1 set_lidaddr1: Lid;
        /// The packet's destination LID.
        32 16 "LIDADDR2" LIDADDR2 lidaddr2 set_lidaddr2: Lid;
        /// The packet's P_Key.
        48 16 "PKEY" PKEY pkey set_pkey: u16 as Hex;
        /// The packet's service level.
        64 4 "SL" SL sl set_sl: Uint<4>;
        68 4 "Reserved";
        /// The packet's source queue pair.
        72 24 "QP1" QP1 qp1 set_qp1: Uint<24>;
        96 8 "Reserved";
        /// The packet's destination queue pair.
        104 24 "QP2" QP2 qp2 set_qp2: Uint<24>;
        /// The packet's source GID.
        128 128 "GIDADDR1" GIDADDR1 gidaddr1 set_gidaddr1: Gid;
        /// The packet's destination GID.
        256 128 "GIDADDR2" GIDADDR2 gidaddr2 set_gidaddr2: Gid;
        /// The switch's LID.
        384 16 "SWLIDADDR" SWLIDADDR swlidaddr set_swlidaddr: Lid;
        /// The number of the switch's port that refused the packet.
        400 8 "PORTNO" PORTNO portno set_portno: u8;
        408 24 "Padding";
    }
}
