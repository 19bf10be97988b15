//! NVIDIA's attributes of virtual ports.

use super::id;
use crate::{
    layout::layout,
    types::{Guid, Lid, PortState},
};

layout! {
    /// The virtual ports of a physical port.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct VirtualizationInfo("VirtualizationInfo", 64): smp(id::VIRTUALIZATION_INFO, u32) {
        /// The number of virtual ports that it can have.
        0 16 "VPortCap" VPORT_CAP vport_cap set_vport_cap: u16;
        /// The highest index in use.
        16 16 "VPortIndexTop" VPORT_INDEX_TOP vport_index_top set_vport_index_top: u16;
        /// Virtual ports are enabled.
        32 1 "VirtualizationEnable" VIRTUALIZATION_ENABLE
            virtualization_enable set_virtualization_enable: bool;
        /// A command: the clients of all virtual ports must register with the SA again.
        33 1 "VClientReregister" VCLIENT_REREGISTER vclient_reregister set_vclient_reregister: bool;
        /// A virtual port has changed state.
        34 1 "VPortStateChange" VPORT_STATE_CHANGE vport_state_change set_vport_state_change: bool;
        35 13 "Reserved";
        /// The revision of these attributes.
        48 8 "VirtualizationRevision" VIRTUALIZATION_REVISION
            virtualization_revision set_virtualization_revision: u8;
        /// The capability bits of virtualization.
        56 8 "CapabilityMask" CAPABILITY_MASK capability_mask set_capability_mask: u8 as Hex;
        64 448 "Reserved";
    }
}

layout! {
    /// The state and settings of a virtual port.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct VPortInfo("VPortInfo", 64): smp(id::VPORT_INFO, u32) {
        /// The logical state.
        0 4 "VPortState" VPORT_STATE vport_state set_vport_state: PortState;
        /// A command: the port's clients must register with the SA again.
        4 1 "ClientReregister" CLIENT_REREGISTER client_reregister set_client_reregister: bool;
        /// The virtual port needs a LID of its own.
        5 1 "LIDRequired" LID_REQUIRED lid_required set_lid_required: bool;
        6 2 "Reserved";
        /// The number of entries in its GUID table.
        8 8 "GUIDCap" GUID_CAP guid_cap set_guid_cap: u8;
        /// Its capability bits.
        16 16 "CapabilityMask" CAPABILITY_MASK capability_mask set_capability_mask: u16 as Hex;
        /// The number of packets with a wrong P_Key.
        32 16 "P_KeyViolations" P_KEY_VIOLATIONS p_key_violations set_p_key_violations: u16;
        /// The number of packets with a wrong Q_Key.
        48 16 "Q_KeyViolations" Q_KEY_VIOLATIONS q_key_violations set_q_key_violations: u16;
        /// Its LID, if it has one of its own.
        64 16 "VPortLID" VPORT_LID vport_lid set_vport_lid: Lid;
        /// The virtual port whose LID it shares otherwise.
        80 16 "LIDByVPortIndex" LID_BY_VPORT_INDEX lid_by_vport_index set_lid_by_vport_index: u16;
        /// Its GUID.
        96 64 "PortGUID" PORT_GUID port_guid set_port_guid: Guid;
        /// Its profile.
        160 64 "PortProfile" PORT_PROFILE port_profile set_port_profile: u64;
        224 288 "Reserved";
    }
}

layout! {
    /// The virtual node that a virtual port belongs to.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct VNodeInfo("VNodeInfo", 64): smp(id::VNODE_INFO, u32) {
        /// The number of entries in the virtual port's P_Key table.
        0 16 "PartitionCap" PARTITION_CAP partition_cap set_partition_cap: u16;
        /// The virtual port's number in the node.
        16 8 "LocalPortNum" LOCAL_PORT_NUM local_port_num set_local_port_num: u8;
        /// The number of the node's ports.
        24 8 "NumPorts" NUM_PORTS num_ports set_num_ports: u8;
        /// The node's GUID.
        32 64 "VNodeGUID" VNODE_GUID vnode_guid set_vnode_guid: Guid;
        96 416 "Reserved";
    }
}

layout! {
    /// The logical states of a block of 128 virtual ports.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct VPortState("VPortState", 64): smp(id::VPORT_STATE, u32) {
        /// The state of each virtual port.
        0 4[128] "VPortState" VPORT_STATE vport_state set_vport_state: PortState;
    }
}
