//! Records of nodes, their ports and their links.

use super::id;
use crate::{
    layout::layout,
    smp::{NodeDescription, NodeInfo, PKeyTable, PortInfo, PortInfoExtended, SmInfo},
    types::{Guid, Lid},
};

layout! {
    /// An end port's NodeInfo and NodeDescription.
    pub struct NodeRecord("NodeRecord", 108): sa(id::NODE_RECORD) {
        /// The port's base LID.
        0 16 "LID" LID lid set_lid: Lid = 0;
        16 16 "Reserved" = 1;
        /// The NodeInfo attribute.
        32 320 "NodeInfo" NODE_INFO node_info set_node_info node_info_mut: NodeInfo = 2;
        /// The NodeDescription attribute.
        352 512 "NodeDescription" NODE_DESCRIPTION
            node_description set_node_description node_description_mut: NodeDescription = 14;
    }
}

layout! {
    /// A port's PortInfo, as the SA last read it.
    ///
    /// Never write it back to a port: the SA hides the M_Key, and may alter the speed fields.
    pub struct PortInfoRecord("PortInfoRecord", 68): sa(id::PORT_INFO_RECORD) {
        /// The LID of the port, or of its switch.
        0 16 "EndportLID" ENDPORT_LID endport_lid set_endport_lid: Lid = 0;
        /// The port's number.
        16 8 "PortNum" PORT_NUM port_num set_port_num: u8 = 1;
        /// In a query, 0x80 says that the requester knows extended speeds. Without it, OpenSM
        /// may report such a link as QDR.
        24 8 "Options" OPTIONS options set_options: u8 as Hex = 2;
        /// The PortInfo attribute.
        32 512 "PortInfo" PORT_INFO port_info set_port_info port_info_mut: PortInfo = 3;
    }
}

layout! {
    /// A port's PortInfoExtended. Its component mask is not known.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct PortInfoExtendedRecord("PortInfoExtendedRecord", 68): sa(id::PORT_INFO_EXTENDED_RECORD) {
        /// The LID of the port, or of its switch.
        0 16 "EndportLID" ENDPORT_LID endport_lid set_endport_lid: Lid;
        /// The port's number.
        16 8 "PortNum" PORT_NUM port_num set_port_num: u8;
        /// Flags of a query. No public source gives their meaning for this record.
        24 8 "Options" OPTIONS options set_options: u8 as Hex;
        /// The PortInfoExtended attribute.
        32 512 "PortInfoExtended" PORT_INFO_EXTENDED
            port_info_extended set_port_info_extended port_info_extended_mut: PortInfoExtended;
    }
}

layout! {
    /// One direction of a cable.
    pub struct LinkRecord("LinkRecord", 6): sa(id::LINK_RECORD) {
        /// The LID at this end.
        0 16 "FromLID" FROM_LID from_lid set_from_lid: Lid = 0;
        /// The port at this end.
        16 8 "FromPort" FROM_PORT from_port set_from_port: u8 = 1;
        /// The port at the far end.
        24 8 "ToPort" TO_PORT to_port set_to_port: u8 = 2;
        /// The LID at the far end.
        32 16 "ToLID" TO_LID to_lid set_to_lid: Lid = 3;
    }
}

layout! {
    /// A subnet manager's SMInfo.
    pub struct SmInfoRecord("SMInfoRecord", 25): sa(id::SM_INFO_RECORD) {
        /// The LID of its port.
        0 16 "LID" LID lid set_lid: Lid = 0;
        16 16 "Reserved" = 1;
        /// The SMInfo attribute.
        32 168 "SMInfo" SM_INFO sm_info set_sm_info sm_info_mut: SmInfo = 2;
    }
}

layout! {
    /// A block of a port's GUIDs.
    pub struct GuidInfoRecord("GUIDInfoRecord", 72): sa(id::GUID_INFO_RECORD) {
        /// The port's base LID.
        0 16 "LID" LID lid set_lid: Lid = 0;
        /// The number of the block.
        16 8 "BlockNum" BLOCK_NUM block_num set_block_num: u8 = 1;
        24 8 "Reserved" = 2;
        32 32 "Reserved" = 3;
        /// The GUIDs. Each has its own bit in the component mask.
        64 64[8] "GUIDBlock" GUID_BLOCK guid_block set_guid_block: Guid = 4..=11;
    }
}

layout! {
    /// A block of a port's partition keys.
    pub struct PKeyTableRecord("P_KeyTableRecord", 72): sa(id::P_KEY_TABLE_RECORD) {
        /// The LID of the port, or of its switch.
        0 16 "LID" LID lid set_lid: Lid = 0;
        /// The number of the block. OpenSM on a little-endian host returns it with its bytes
        /// swapped.
        16 16 "BlockNum" BLOCK_NUM block_num set_block_num: u16 = 1;
        /// The port's number.
        32 8 "PortNum" PORT_NUM port_num set_port_num: u8 = 2;
        40 24 "Reserved" = 3;
        /// The P_KeyTable attribute.
        64 512 "P_KeyTable" P_KEY_TABLE p_key_table set_p_key_table p_key_table_mut: PKeyTable = 4;
    }
}
