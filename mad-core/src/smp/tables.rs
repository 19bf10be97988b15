//! The tables of a port: GUIDs, partitions and virtual lanes.

use super::{GuidBlockModifier, PKeyBlockModifier, SlToVlModifier, VlArbitrationModifier, id};
use crate::{
    layout::layout,
    types::{Guid, Uint},
};

layout! {
    /// A block of eight of a port's GUIDs.
    pub struct GuidInfo("GUIDInfo", 64): smp(id::GUID_INFO, GuidBlockModifier) {
        /// The GUIDs. The first of block 0 is the port's own, and cannot be changed.
        0 64[8] "GUIDBlock" GUID_BLOCK guid_block set_guid_block: Guid;
    }
}

layout! {
    /// An entry of a P_Key table.
    pub struct PKeyBlockElement("P_KeyBlockElement", 2): element(u16) {
        /// Set for a full member of the partition, clear for a limited one.
        0 1 "MembershipType" MEMBERSHIP_TYPE membership_type set_membership_type: bool;
        /// The partition; 0 in an unused entry.
        1 15 "P_KeyBase" P_KEY_BASE p_key_base set_p_key_base: Uint<15> as Hex;
    }
}

layout! {
    /// A block of 32 of a port's partition keys.
    pub struct PKeyTable("P_KeyTable", 64): smp(id::P_KEY_TABLE, PKeyBlockModifier) {
        /// The entries.
        0 16[32] "P_KeyTableBlock" P_KEY_TABLE_BLOCK
            p_key_table_block set_p_key_table_block: PKeyBlockElement = 0;
    }
}

layout! {
    /// Which virtual lane each service level takes.
    pub struct SlToVlMappingTable("SLtoVLMappingTable", 8): smp(id::SL_TO_VL_MAPPING_TABLE, SlToVlModifier) {
        /// The lane of each service level.
        0 4[16] "SLtoVL" SL_TO_VL sl_to_vl set_sl_to_vl: Uint<4> = 0..=15;
    }
}

layout! {
    /// An SL-to-VL mapping for many ports at once, where SwitchInfo's
    /// OptimizedSLtoVLMappingProgramming has bit 1. It has the id of [`SlToVlMappingTable`], and no
    /// source tells how the modifier selects it.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct SlToVlMappingTablePortMask("SLtoVLMappingTable_PortMask", 64): smp(id::SL_TO_VL_MAPPING_TABLE, u32) {
        /// The lane of each service level.
        0 4[16] "SLtoVL" SL_TO_VL sl_to_vl set_sl_to_vl: Uint<4>;
        64 192 "Reserved";
        /// The input ports that the mapping is for, a bit each.
        256 128 "InputPortMask" INPUT_PORT_MASK input_port_mask set_input_port_mask: u128;
        /// The output ports that the mapping is for, a bit each.
        384 128 "OutputPortMask" OUTPUT_PORT_MASK output_port_mask set_output_port_mask: u128;
    }
}

layout! {
    /// An entry of a VL arbitration table.
    pub struct VlWeightBlockElement("VLWeightBlockElement", 2): element(u16) {
        0 4 "Reserved";
        /// The virtual lane.
        4 4 "VL" VL vl set_vl: Uint<4>;
        /// How much the lane may send in its turn, in units of 64 bytes.
        8 8 "Weight" WEIGHT weight set_weight: u8;
    }
}

layout! {
    /// A block of 32 entries of a port's low- or high-priority arbitration table.
    pub struct VlArbitrationTable("VLArbitrationTable", 64): smp(id::VL_ARBITRATION_TABLE, VlArbitrationModifier) {
        /// The entries, in the order of their turns.
        0 16[32] "VLWeightPairs" VL_WEIGHT_PAIRS
            vl_weight_pairs set_vl_weight_pairs: VlWeightBlockElement = 0;
    }
}
