//! Records of paths.

use crate::{
    layout::layout,
    types::{Gid, Lid, PathMtu, Rate, Selector, Uint},
};

layout! {
    /// A path between two ports, and what packets on it must carry.
    pub struct PathRecord("PathRecord", 64) {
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
