//! Records of switches and their routes.

use super::id;
use crate::{
    layout::layout,
    smp::{LinearForwardingTable, MulticastForwardingTable, RandomForwardingTable, SwitchInfo},
    types::{Lid, Uint},
};

layout! {
    /// A switch's SwitchInfo.
    pub struct SwitchInfoRecord("SwitchInfoRecord", 24): sa(id::SWITCH_INFO_RECORD) {
        /// The switch's LID.
        0 16 "LID" LID lid set_lid: Lid = 0;
        16 16 "Reserved" = 1;
        /// The SwitchInfo attribute.
        32 160 "SwitchInfo" SWITCH_INFO switch_info set_switch_info switch_info_mut: SwitchInfo = 2;
    }
}

layout! {
    /// A block of a switch's unicast routes.
    pub struct LinearForwardingTableRecord("LinearForwardingTableRecord", 72): sa(id::LINEAR_FORWARDING_TABLE_RECORD) {
        /// The switch's LID.
        0 16 "LID" LID lid set_lid: Lid = 0;
        /// The block: it holds the routes for the 64 LIDs from 64 times this number.
        16 16 "BlockNum" BLOCK_NUM block_num set_block_num: u16 = 1;
        32 32 "Reserved" = 2;
        /// The LinearForwardingTable attribute.
        64 512 "LinearForwardingTable" LINEAR_FORWARDING_TABLE
            linear_forwarding_table set_linear_forwarding_table
            linear_forwarding_table_mut: LinearForwardingTable = 3;
    }
}

layout! {
    /// A block of a switch's random forwarding table.
    pub struct RandomForwardingTableRecord("RandomForwardingTableRecord", 72): sa(id::RANDOM_FORWARDING_TABLE_RECORD) {
        /// The switch's LID.
        0 16 "LID" LID lid set_lid: Lid = 0;
        /// The block of 16 entries.
        16 16 "BlockNum" BLOCK_NUM block_num set_block_num: u16 = 1;
        32 32 "Reserved" = 2;
        /// The RandomForwardingTable attribute.
        64 512 "RandomForwardingTable" RANDOM_FORWARDING_TABLE
            random_forwarding_table set_random_forwarding_table
            random_forwarding_table_mut: RandomForwardingTable = 3;
    }
}

layout! {
    /// A block of a switch's multicast routes, for 16 of its ports.
    pub struct MulticastForwardingTableRecord("MulticastForwardingTableRecord", 72): sa(id::MULTICAST_FORWARDING_TABLE_RECORD) {
        /// The switch's LID.
        0 16 "LID" LID lid set_lid: Lid = 0;
        /// Which 16 ports the masks are for: those from 16 times this number.
        16 4 "Position" POSITION position set_position: Uint<4> = 1;
        20 3 "Reserved" = 2;
        /// The block: it holds the routes for the 32 LIDs from 0xC000 plus 32 times this number.
        23 9 "BlockNum" BLOCK_NUM block_num set_block_num: Uint<9> = 3;
        32 32 "Reserved" = 4;
        /// The MulticastForwardingTable attribute.
        64 512 "MulticastForwardingTable" MULTICAST_FORWARDING_TABLE
            multicast_forwarding_table set_multicast_forwarding_table
            multicast_forwarding_table_mut: MulticastForwardingTable = 5;
    }
}
