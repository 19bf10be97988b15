//! Attributes of a whole node.

use super::id;
use crate::{
    layout::{copy, layout},
    types::{Guid, Lid, NodeType, Uint, until_nul},
};

layout! {
    /// A node's name for people.
    pub struct NodeDescription("NodeDescription", 64): smp(id::NODE_DESCRIPTION, ()) {
        /// UTF-8 by convention, but from the fabric, so it may hold anything. It need not end in a
        /// NUL.
        0 8[64] "NodeString" NODE_STRING
            node_string set_node_string node_string_mut: [u8; 64] as Text = 0;
    }
}

layout! {
    /// What a node is, and which of its ports the request came in by.
    pub struct NodeInfo("NodeInfo", 40): smp(id::NODE_INFO, ()) {
        /// The MAD format that the node supports.
        0 8 "BaseVersion" BASE_VERSION base_version set_base_version: u8 = 0;
        /// The version of subnet management that the node supports.
        8 8 "ClassVersion" CLASS_VERSION class_version set_class_version: u8 = 1;
        /// Adapter, switch or router.
        16 8 "NodeType" NODE_TYPE node_type set_node_type: NodeType = 2;
        /// The number of physical ports. A switch's port 0 is not counted.
        24 8 "NumPorts" NUM_PORTS num_ports set_num_ports: u8 = 3;
        /// Shared by the nodes of one system, such as a chassis.
        32 64 "SystemImageGUID" SYSTEM_IMAGE_GUID system_image_guid set_system_image_guid: Guid = 4;
        /// The node's GUID.
        96 64 "NodeGUID" NODE_GUID node_guid set_node_guid: Guid = 5;
        /// The GUID of the port that answered. All of a switch's ports share port 0's.
        160 64 "PortGUID" PORT_GUID port_guid set_port_guid: Guid = 6;
        /// The number of entries in an end port's P_Key table.
        224 16 "PartitionCap" PARTITION_CAP partition_cap set_partition_cap: u16 = 7;
        /// The manufacturer's id of the device.
        240 16 "DeviceID" DEVICE_ID device_id set_device_id: u16 as Hex = 8;
        /// The manufacturer's revision of the device.
        256 32 "Revision" REVISION revision set_revision: u32 as Hex = 9;
        /// The port that the request came in by.
        288 8 "LocalPortNum" LOCAL_PORT_NUM local_port_num set_local_port_num: u8 = 10;
        /// The manufacturer's IEEE OUI.
        296 24 "VendorID" VENDOR_ID vendor_id set_vendor_id: Uint<24> as Hex = 11;
    }
}

layout! {
    /// A switch's capacities and forwarding settings.
    pub struct SwitchInfo("SwitchInfo", 20): smp(id::SWITCH_INFO, ()) {
        /// The number of entries that the linear forwarding table can hold.
        0 16 "LinearFDBCap" LINEAR_FDB_CAP linear_fdb_cap set_linear_fdb_cap: u16 = 0;
        /// The number of entries that the random forwarding table can hold.
        16 16 "RandomFDBCap" RANDOM_FDB_CAP random_fdb_cap set_random_fdb_cap: u16 = 1;
        /// The number of entries that the multicast forwarding table can hold.
        32 16 "MulticastFDBCap" MULTICAST_FDB_CAP multicast_fdb_cap set_multicast_fdb_cap: u16 = 2;
        /// The highest LID in use in the linear forwarding table.
        48 16 "LinearFDBTop" LINEAR_FDB_TOP linear_fdb_top set_linear_fdb_top: Lid = 3;
        /// Where packets go whose LID is not in the random forwarding table.
        64 8 "DefaultPort" DEFAULT_PORT default_port set_default_port: u8 = 4;
        /// Where multicast packets go whose LID is not in the table.
        72 8 "DefaultMulticastPrimaryPort" DEFAULT_MULTICAST_PRIMARY_PORT
            default_multicast_primary_port set_default_multicast_primary_port: u8 = 5;
        /// Where such packets go if they came in by the primary port.
        80 8 "DefaultMulticastNotPrimaryPort" DEFAULT_MULTICAST_NOT_PRIMARY_PORT
            default_multicast_not_primary_port set_default_multicast_not_primary_port: u8 = 6;
        /// How long a packet may stay in the switch: 4.096 µs times two to this power.
        88 5 "LifeTimeValue" LIFE_TIME_VALUE life_time_value set_life_time_value: Uint<5> = 7;
        /// A port went up or down. Writing it back set clears it, which hides the change from the
        /// subnet manager.
        93 1 "PortStateChange" PORT_STATE_CHANGE port_state_change set_port_state_change: bool = 8;
        /// Bit 0: one Set can map all ports. Bit 1: one Set can map a mask of ports.
        94 2 "OptimizedSLtoVLMappingProgramming" OPTIMIZED_SL_TO_VL_MAPPING_PROGRAMMING
            optimized_sl_to_vl_mapping_programming set_optimized_sl_to_vl_mapping_programming: Uint<2> = 9;
        /// The number of LID ranges that each port can have in the random forwarding table.
        96 16 "LIDsPerPort" LIDS_PER_PORT lids_per_port set_lids_per_port: u16 = 10;
        /// The number of entries in an external port's P_Key table.
        112 16 "PartitionEnforcementCap" PARTITION_ENFORCEMENT_CAP
            partition_enforcement_cap set_partition_enforcement_cap: u16 = 11;
        /// The switch can check the P_Keys of packets it receives.
        128 1 "InboundEnforcementCap" INBOUND_ENFORCEMENT_CAP
            inbound_enforcement_cap set_inbound_enforcement_cap: bool = 12;
        /// The switch can check the P_Keys of packets it sends.
        129 1 "OutboundEnforcementCap" OUTBOUND_ENFORCEMENT_CAP
            outbound_enforcement_cap set_outbound_enforcement_cap: bool = 13;
        /// The switch can drop raw packets it receives.
        130 1 "FilterRawInboundCap" FILTER_RAW_INBOUND_CAP
            filter_raw_inbound_cap set_filter_raw_inbound_cap: bool = 14;
        /// The switch can drop raw packets it would send.
        131 1 "FilterRawOutboundCap" FILTER_RAW_OUTBOUND_CAP
            filter_raw_outbound_cap set_filter_raw_outbound_cap: bool = 15;
        /// Port 0 has the functions of an adapter's port.
        132 1 "EnhancedPort0" ENHANCED_PORT0 enhanced_port0 set_enhanced_port0: bool = 16;
        133 3 "Reserved" = 17;
        136 8 "Reserved" = 18;
        /// The highest LID in use in the multicast forwarding table.
        144 16 "MulticastFDBTop" MULTICAST_FDB_TOP
            multicast_fdb_top set_multicast_fdb_top: Lid = 19;
    }
}

impl NodeDescription {
    /// The description `text`, padded with NULs. `None` if it is longer than 64 bytes.
    #[inline]
    pub fn from_text(text: &[u8]) -> Option<Self> {
        let mut description = Self::new();
        copy(description.node_string_mut().get_mut(..text.len())?, text);
        Some(description)
    }

    /// The description up to its first NUL. It comes from the fabric: escape it before showing it.
    #[inline]
    pub fn text(&self) -> &[u8] {
        until_nul(self.node_string())
    }
}
