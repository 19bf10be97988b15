//! Records of paths.

use super::id;
use crate::{
    layout::layout,
    types::{Gid, Lid, NodeType, PathMtu, Rate, Selector, Uint, Uint56},
};

layout! {
    /// A path between two ports, and what packets on it must carry.
    pub struct PathRecord("PathRecord", 64): sa(id::PATH_RECORD) {
        /// The service that the path is for. It takes two bits of the component mask.
        0 64 "ServiceID" SERVICE_ID service_id set_service_id: u64 = 0..=1;
        /// The destination's GID.
        64 128 "DGID" DGID dgid set_dgid: Gid = 2;
        /// The source's GID.
        192 128 "SGID" SGID sgid set_sgid: Gid = 3;
        /// The destination's LID.
        320 16 "DLID" DLID dlid set_dlid: Lid = 4;
        /// The source's LID.
        336 16 "SLID" SLID slid set_slid: Lid = 5;
        /// The path is for raw packets.
        352 1 "RawTraffic" RAW_TRAFFIC raw_traffic set_raw_traffic: bool = 6;
        353 3 "Reserved" = 7;
        /// The flow label of the global route header.
        356 20 "FlowLabel" FLOW_LABEL flow_label set_flow_label: Uint<20> as Hex = 8;
        /// The hop limit of the global route header.
        376 8 "HopLimit" HOP_LIMIT hop_limit set_hop_limit: u8 = 9;
        /// The traffic class of the global route header.
        384 8 "TClass" TCLASS tclass set_tclass: u8 = 10;
        /// The path also works from the destination to the source.
        392 1 "Reversible" REVERSIBLE reversible set_reversible: bool = 11;
        /// In a query, the most paths to return for each pair of ports.
        393 7 "NumbPath" NUMB_PATH numb_path set_numb_path: Uint<7> = 12;
        /// The partition.
        400 16 "P_Key" P_KEY p_key set_p_key: u16 as Hex = 13;
        /// The quality-of-service class.
        416 12 "QoSClass" QOS_CLASS qos_class set_qos_class: Uint<12> = 14;
        /// The service level.
        428 4 "SL" SL sl set_sl: Uint<4> = 15;
        /// How to compare the MTU.
        432 2 "MTUSelector" MTU_SELECTOR mtu_selector set_mtu_selector: Selector = 16;
        /// The largest payload.
        434 6 "MTU" MTU mtu set_mtu: PathMtu = 17;
        /// How to compare the rate.
        440 2 "RateSelector" RATE_SELECTOR rate_selector set_rate_selector: Selector = 18;
        /// The rate.
        442 6 "Rate" RATE rate set_rate: Rate = 19;
        /// How to compare the packet lifetime.
        448 2 "PacketLifeTimeSelector" PACKET_LIFE_TIME_SELECTOR
            packet_life_time_selector set_packet_life_time_selector: Selector = 20;
        /// The longest that a packet is under way: 4.096 µs times two to this power.
        450 6 "PacketLifeTime" PACKET_LIFE_TIME packet_life_time set_packet_life_time: Uint<6> = 21;
        /// The path's rank among those returned; 0 is the best.
        456 8 "Preference" PREFERENCE preference set_preference: u8 = 22;
        /// The P_Key membership of the reverse path. Only python-rdma names this field.
        464 2 "ReversePathPKeyMemberBit" REVERSE_PATH_P_KEY_MEMBER_BIT
            reverse_path_p_key_member_bit set_reverse_path_p_key_member_bit: Uint<2> = 23;
        466 46 "Reserved";
    }
}

layout! {
    /// One node on a path.
    pub struct TraceRecord("TraceRecord", 46): sa(id::TRACE_RECORD) {
        /// The prefix of the node's subnet.
        0 64 "GIDPrefix" GID_PREFIX gid_prefix set_gid_prefix: u64 = 0;
        /// Changes when the ids below change their meaning.
        64 16 "IDGeneration" ID_GENERATION id_generation set_id_generation: u16 = 1;
        80 8 "Reserved" = 2;
        /// Adapter, switch or router.
        88 8 "NodeType" NODE_TYPE node_type set_node_type: NodeType = 3;
        /// Names the node.
        96 64 "NodeID" NODE_ID node_id set_node_id: u64 = 4;
        /// Names the node's chassis.
        160 64 "ChassisID" CHASSIS_ID chassis_id set_chassis_id: u64 = 5;
        /// Names the port that the path comes in by.
        224 64 "EntryPortID" ENTRY_PORT_ID entry_port_id set_entry_port_id: u64 = 6;
        /// Names the port that the path leaves by.
        288 64 "ExitPortID" EXIT_PORT_ID exit_port_id set_exit_port_id: u64 = 7;
        /// The number of the port that the path comes in by.
        352 8 "EntryPort" ENTRY_PORT entry_port set_entry_port: u8 = 8;
        /// The number of the port that the path leaves by.
        360 8 "ExitPort" EXIT_PORT exit_port set_exit_port: u8 = 9;
    }
}

layout! {
    /// A request for the paths between several ports. The ports' GIDs follow it: see
    /// [`gids`](Self::gids).
    pub struct MultiPathRecord("MultiPathRecord", 24): sa(id::MULTI_PATH_RECORD) {
        /// The paths are for raw packets.
        0 1 "RawTraffic" RAW_TRAFFIC raw_traffic set_raw_traffic: bool = 0;
        1 3 "Reserved" = 1;
        /// The flow label of the global route header.
        4 20 "FlowLabel" FLOW_LABEL flow_label set_flow_label: Uint<20> as Hex = 2;
        /// The hop limit of the global route header.
        24 8 "HopLimit" HOP_LIMIT hop_limit set_hop_limit: u8 = 3;
        /// The traffic class of the global route header.
        32 8 "TClass" TCLASS tclass set_tclass: u8 = 4;
        /// The paths must also work from destination to source.
        40 1 "Reversible" REVERSIBLE reversible set_reversible: bool = 5;
        /// The most paths to return.
        41 7 "NumbPath" NUMB_PATH numb_path set_numb_path: Uint<7> = 6;
        /// The partition.
        48 16 "P_Key" P_KEY p_key set_p_key: u16 as Hex = 7;
        /// The quality-of-service class.
        64 12 "QoSClass" QOS_CLASS qos_class set_qos_class: Uint<12> = 8;
        /// The service level.
        76 4 "SL" SL sl set_sl: Uint<4> = 9;
        /// How to compare the MTU.
        80 2 "MTUSelector" MTU_SELECTOR mtu_selector set_mtu_selector: Selector = 10;
        /// The largest payload.
        82 6 "MTU" MTU mtu set_mtu: PathMtu = 11;
        /// How to compare the rate.
        88 2 "RateSelector" RATE_SELECTOR rate_selector set_rate_selector: Selector = 12;
        /// The rate.
        90 6 "Rate" RATE rate set_rate: Rate = 13;
        /// How to compare the packet lifetime.
        96 2 "PacketLifeTimeSelector" PACKET_LIFE_TIME_SELECTOR
            packet_life_time_selector set_packet_life_time_selector: Selector = 14;
        /// The longest that a packet is under way: 4.096 µs times two to this power.
        98 6 "PacketLifeTime" PACKET_LIFE_TIME packet_life_time set_packet_life_time: Uint<6> = 15;
        /// The top 8 bits of the service's id.
        104 8 "ServiceID8MSB" SERVICE_ID8_MSB service_id8_msb set_service_id8_msb: u8 as Hex = 16;
        /// 1 asks for paths that share as little as possible.
        112 2 "IndependenceSelector" INDEPENDENCE_SELECTOR
            independence_selector set_independence_selector: Uint<2> = 17;
        /// The scope of the GIDs. Only Wireshark names this field, and its width is unconfirmed.
        114 6 "GIDScope" GID_SCOPE gid_scope set_gid_scope: Uint<6> = 18;
        /// The number of source GIDs that follow.
        120 8 "SGIDCount" SGID_COUNT sgid_count set_sgid_count: u8 = 19;
        /// The number of destination GIDs that follow those.
        128 8 "DGIDCount" DGID_COUNT dgid_count set_dgid_count: u8 = 20;
        /// The low 56 bits of the service's id.
        136 56 "ServiceID56LSB" SERVICE_ID56_LSB service_id56_lsb set_service_id56_lsb: Uint56 = 21;
        192 128[0] "SDGID" => Gid;
    }
}

impl MultiPathRecord {
    /// The source GIDs and the destination GIDs, from the `data` that starts with this record.
    ///
    /// `None` if the data ends before the GIDs that the record counts.
    pub fn gids<'a>(
        &self,
        data: &'a [u8],
    ) -> Option<(
        impl Iterator<Item = Gid> + use<'a>,
        impl Iterator<Item = Gid> + use<'a>,
    )> {
        let all = data.get(Self::SIZE..)?.as_chunks::<{ super::GID_SIZE }>().0;
        let (sources, rest) = all.split_at_checked(self.sgid_count().into())?;
        let destinations = rest.get(..self.dgid_count().into())?;
        let gid = |bytes: &[u8; super::GID_SIZE]| Gid::from_bits(u128::from_be_bytes(*bytes));
        Some((sources.iter().map(gid), destinations.iter().map(gid)))
    }
}
