//! The record of multicast membership.

use super::id;
use crate::{
    layout::layout,
    types::{Gid, JoinState, Lid, PathMtu, Rate, Selector, Uint},
};

layout! {
    /// A port's membership of a multicast group, and what the group's packets must carry.
    pub struct McMemberRecord("MCMemberRecord", 52): sa(id::MC_MEMBER_RECORD) {
        /// The group's GID.
        0 128 "MGID" MGID mgid set_mgid: Gid = 0;
        /// The member's GID.
        128 128 "PortGID" PORT_GID port_gid set_port_gid: Gid = 1;
        /// The group's Q_Key.
        256 32 "Q_Key" Q_KEY q_key set_q_key: u32 as Hex = 2;
        /// The group's LID.
        288 16 "MLID" MLID mlid set_mlid: Lid = 3;
        /// How to compare the MTU.
        304 2 "MTUSelector" MTU_SELECTOR mtu_selector set_mtu_selector: Selector = 4;
        /// The largest payload.
        306 6 "MTU" MTU mtu set_mtu: PathMtu = 5;
        /// The traffic class of the global route header.
        312 8 "TClass" TCLASS tclass set_tclass: u8 = 6;
        /// The partition.
        320 16 "P_Key" P_KEY p_key set_p_key: u16 as Hex = 7;
        /// How to compare the rate.
        336 2 "RateSelector" RATE_SELECTOR rate_selector set_rate_selector: Selector = 8;
        /// The rate.
        338 6 "Rate" RATE rate set_rate: Rate = 9;
        /// How to compare the packet lifetime.
        344 2 "PacketLifeTimeSelector" PACKET_LIFE_TIME_SELECTOR
            packet_life_time_selector set_packet_life_time_selector: Selector = 10;
        /// The longest that a packet is under way: 4.096 µs times two to this power.
        346 6 "PacketLifeTime" PACKET_LIFE_TIME packet_life_time set_packet_life_time: Uint<6> = 11;
        /// The service level.
        352 4 "SL" SL sl set_sl: Uint<4> = 12;
        /// The flow label of the global route header.
        356 20 "FlowLabel" FLOW_LABEL flow_label set_flow_label: Uint<20> as Hex = 13;
        /// The hop limit of the global route header.
        376 8 "HopLimit" HOP_LIMIT hop_limit set_hop_limit: u8 = 14;
        /// How far the group reaches; 2 is the subnet.
        384 4 "Scope" SCOPE scope set_scope: Uint<4> = 15;
        /// How the port belongs to the group.
        388 4 "JoinState" JOIN_STATE join_state set_join_state: JoinState = 16;
        /// Another port asked for the membership. OpenSM on a little-endian host uses bit 399
        /// instead.
        392 1 "ProxyJoin" PROXY_JOIN proxy_join set_proxy_join: bool = 17;
        393 23 "Reserved" = 18;
    }
}
