//! Records of virtual lanes and their arbiters.

use super::id;
use crate::{
    layout::layout,
    smp::{
        EnhPortVlArbiterGroups, EnhPortVlArbiterVls, EnhQosArbiterInfo, EnhSlArbiter,
        SlToVlMappingTable, VlArbitrationTable,
    },
    types::Lid,
};

layout! {
    /// The SL-to-VL mapping from one port to another.
    ///
    /// The component mask's bits for the table itself are described only by illumos.
    pub struct SlToVlMappingTableRecord("SLtoVLMappingTableRecord", 16): sa(id::SL_TO_VL_MAPPING_TABLE_RECORD) {
        /// The LID of the port, or of its switch.
        0 16 "LID" LID lid set_lid: Lid = 0;
        /// The port that packets come in by.
        16 8 "InputPortNum" INPUT_PORT_NUM input_port_num set_input_port_num: u8 = 1;
        /// The port that packets leave by.
        24 8 "OutputPortNum" OUTPUT_PORT_NUM output_port_num set_output_port_num: u8 = 2;
        32 32 "Reserved" = 3;
        /// The SLtoVLMappingTable attribute.
        64 64 "SLtoVLMappingTable" SL_TO_VL_MAPPING_TABLE
            sl_to_vl_mapping_table set_sl_to_vl_mapping_table
            sl_to_vl_mapping_table_mut: SlToVlMappingTable = 4;
    }
}

layout! {
    /// A block of a port's arbitration tables.
    pub struct VlArbitrationTableRecord("VLArbitrationTableRecord", 72): sa(id::VL_ARBITRATION_TABLE_RECORD) {
        /// The LID of the port, or of its switch.
        0 16 "LID" LID lid set_lid: Lid = 0;
        /// The port that packets leave by.
        16 8 "OutputPortNum" OUTPUT_PORT_NUM output_port_num set_output_port_num: u8 = 1;
        /// 1 and 2 are the halves of the low-priority table, 3 and 4 of the high.
        24 8 "BlockNum" BLOCK_NUM block_num set_block_num: u8 = 2;
        32 32 "Reserved" = 3;
        /// The VLArbitrationTable attribute.
        64 512 "VLArbitrationTable" VL_ARBITRATION_TABLE
            vl_arbitration_table set_vl_arbitration_table
            vl_arbitration_table_mut: VlArbitrationTable = 4;
    }
}

layout! {
    /// A port's EnhQoSArbiterInfo. Its component mask is not known.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct EnhQosArbiterInfoRecord("EnhQoSArbiterInfoRecord", 68): sa(id::ENH_QOS_ARBITER_INFO_RECORD) {
        /// The LID of the port, or of its switch.
        0 16 "LID" LID lid set_lid: Lid;
        16 16 "Reserved";
        /// The EnhQoSArbiterInfo attribute.
        32 512 "EnhQoSArbiterInfo" ENH_QOS_ARBITER_INFO
            enh_qos_arbiter_info set_enh_qos_arbiter_info
            enh_qos_arbiter_info_mut: EnhQosArbiterInfo;
    }
}

layout! {
    /// The bandwidth of a port's groups of lanes. Its component mask is not known.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct EnhVlGroupsArbiterRecord("EnhVLGroupsArbiterRecord", 68): sa(id::ENH_VL_GROUPS_ARBITER_RECORD) {
        /// The LID of the port, or of its switch.
        0 16 "LID" LID lid set_lid: Lid;
        /// The port that packets leave by.
        16 8 "OutputPortNum" OUTPUT_PORT_NUM output_port_num set_output_port_num: u8;
        /// Whether rate limits or minimum bandwidths are given. The bit's place is unconfirmed.
        24 8 "BWTypeAndReserved" BW_TYPE_AND_RESERVED
            bw_type_and_reserved set_bw_type_and_reserved: u8 as Hex;
        /// The EnhPortVLArbiter_Groups attribute.
        32 512 "EnhPortVLArbiter_Groups" ENH_PORT_VL_ARBITER_GROUPS
            enh_port_vl_arbiter_groups set_enh_port_vl_arbiter_groups
            enh_port_vl_arbiter_groups_mut: EnhPortVlArbiterGroups;
    }
}

layout! {
    /// The bandwidth of a port's lanes. Its component mask is not known.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct EnhVlArbiterRecord("EnhVLArbiterRecord", 68): sa(id::ENH_VL_ARBITER_RECORD) {
        /// The LID of the port, or of its switch.
        0 16 "LID" LID lid set_lid: Lid;
        /// The port that packets leave by.
        16 8 "OutputPortNum" OUTPUT_PORT_NUM output_port_num set_output_port_num: u8;
        /// Whether rate limits or minimum bandwidths are given. The bit's place is unconfirmed.
        24 8 "BWTypeAndReserved" BW_TYPE_AND_RESERVED
            bw_type_and_reserved set_bw_type_and_reserved: u8 as Hex;
        /// The EnhPortVLArbiter_VLs attribute.
        32 512 "EnhPortVLArbiter_VLs" ENH_PORT_VL_ARBITER_VLS
            enh_port_vl_arbiter_vls set_enh_port_vl_arbiter_vls
            enh_port_vl_arbiter_vls_mut: EnhPortVlArbiterVls;
    }
}

layout! {
    /// The bandwidth of a port's service levels. Its component mask is not known.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct EnhSlArbiterRecord("EnhSLArbiterRecord", 68): sa(id::ENH_SL_ARBITER_RECORD) {
        /// The LID of the port, or of its switch.
        0 16 "LID" LID lid set_lid: Lid;
        /// The port that packets leave by.
        16 8 "OutputPortNum" OUTPUT_PORT_NUM output_port_num set_output_port_num: u8;
        24 8 "Reserved";
        /// The EnhSLArbiter attribute.
        32 512 "EnhSLArbiter" ENH_SL_ARBITER
            enh_sl_arbiter set_enh_sl_arbiter enh_sl_arbiter_mut: EnhSlArbiter;
    }
}
