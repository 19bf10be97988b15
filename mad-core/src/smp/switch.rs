//! The tables of a switch.

use super::{ForwardingBlockModifier, MulticastBlockModifier, PortStateBlockModifier, id};
use crate::{
    layout::layout,
    types::{Lid, PortState, Uint},
};

layout! {
    /// A block of 64 unicast routes: entry `i` of block `b` is for LID `64 * b + i`.
    pub struct LinearForwardingTable("LinearForwardingTable", 64): smp(id::LINEAR_FORWARDING_TABLE, ForwardingBlockModifier) {
        /// The port to leave by for each LID; 255 drops the packet.
        0 8[64] "PortBlock" PORT_BLOCK port_block set_port_block port_block_mut: [u8; 64] = 0;
    }
}

layout! {
    /// An entry of a random forwarding table.
    pub struct LidPortBlockElement("LIDPortBlockElement", 4): element(u32) {
        /// The base LID.
        0 16 "LID" LID lid set_lid: Lid;
        /// The entry is in use.
        16 1 "Valid" VALID valid set_valid: bool;
        /// The number of low bits of the LID to ignore.
        17 3 "LMC" LMC lmc set_lmc: Uint<3>;
        20 4 "Reserved";
        /// The port to leave by.
        24 8 "Port" PORT port set_port: u8;
    }
}

layout! {
    /// A block of 16 unicast routes, in a switch with no linear table.
    pub struct RandomForwardingTable("RandomForwardingTable", 64): smp(id::RANDOM_FORWARDING_TABLE, ForwardingBlockModifier) {
        /// The entries.
        0 32[16] "LIDPortBlock" LID_PORT_BLOCK
            lid_port_block set_lid_port_block: LidPortBlockElement = 0;
    }
}

layout! {
    /// A block of 32 multicast routes: entry `i` of block `b` is for LID `0xC000 + 32 * b + i`.
    pub struct MulticastForwardingTable("MulticastForwardingTable", 64): smp(id::MULTICAST_FORWARDING_TABLE, MulticastBlockModifier) {
        /// The ports to leave by: at position `p`, bit `n` is port `16 * p + n`.
        0 16[32] "PortMaskBlock" PORT_MASK_BLOCK
            port_mask_block set_port_mask_block: u16 as Hex = 0;
    }
}

layout! {
    /// The logical states of a block of 128 of a switch's ports.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct SwitchPortStateTable("SwitchPortStateTable", 64): smp(id::SWITCH_PORT_STATE_TABLE, PortStateBlockModifier) {
        /// The state of each port.
        0 4[128] "PortState" PORT_STATE port_state set_port_state: PortState;
    }
}
