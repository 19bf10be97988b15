//! The layouts of performance management: here, the header and the counts that a `Reader` reads.

mod congestion;
mod fec;
mod samples;
mod traffic;

pub use congestion::*;
pub use fec::*;
pub use samples::*;
pub use traffic::*;

use super::id;
use crate::{
    layout::layout,
    mad::{AttributeId, Method, MgmtClass, mad_layout},
    types::{Status, Uint},
};

mad_layout! {
    /// A whole MAD of performance management.
    pub struct PmHeader("PMHeader", 256) {
        192 320 "Reserved";
        /// The attribute, padded with zeros.
        512 8[192] "Data" DATA data set_data data_mut: [u8; 192] as Payload;
    }
}

layout! {
    /// A port's error and traffic counts. Each stops at all ones.
    pub struct PortCounters("PortCounters", 44): perf(id::PORT_COUNTERS) {
        0 8 "Reserved";
        /// The port that is meant; 255 for the sum of all, where that is offered.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        /// In a Set, the counts to clear: a bit each, in their order, less the two that
        /// CounterSelect2 has.
        16 16 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u16 as Hex;
        /// Bit errors that arrived on any lane.
        32 16 "SymbolErrorCounter" SYMBOL_ERROR_COUNTER
            symbol_error_counter set_symbol_error_counter: u16;
        /// Times that the link retrained and stayed up.
        48 8 "LinkErrorRecoveryCounter" LINK_ERROR_RECOVERY_COUNTER
            link_error_recovery_counter set_link_error_recovery_counter: u8;
        /// Times that the link fell, for whatever reason.
        56 8 "LinkDownedCounter" LINK_DOWNED_COUNTER
            link_downed_counter set_link_downed_counter: u8;
        /// Packets that arrived damaged or malformed, or overran a buffer.
        64 16 "PortRcvErrors" PORT_RCV_ERRORS port_rcv_errors set_port_rcv_errors: u16;
        /// Packets that arrived already marked as bad.
        80 16 "PortRcvRemotePhysicalErrors" PORT_RCV_REMOTE_PHYSICAL_ERRORS
            port_rcv_remote_physical_errors set_port_rcv_remote_physical_errors: u16;
        /// Packets that a switch dropped because it could not forward them.
        96 16 "PortRcvSwitchRelayErrors" PORT_RCV_SWITCH_RELAY_ERRORS
            port_rcv_switch_relay_errors set_port_rcv_switch_relay_errors: u16;
        /// Packets dropped on the way out, because the port was down or congested.
        112 16 "PortXmitDiscards" PORT_XMIT_DISCARDS
            port_xmit_discards set_port_xmit_discards: u16;
        /// Packets not sent because of a partition or raw-packet filter.
        128 8 "PortXmitConstraintErrors" PORT_XMIT_CONSTRAINT_ERRORS
            port_xmit_constraint_errors set_port_xmit_constraint_errors: u8;
        /// Packets dropped on arrival by a partition or raw-packet filter.
        136 8 "PortRcvConstraintErrors" PORT_RCV_CONSTRAINT_ERRORS
            port_rcv_constraint_errors set_port_rcv_constraint_errors: u8;
        /// In a Set, bit 0 clears PortXmitWait and bit 1 QP1Dropped.
        144 8 "CounterSelect2" COUNTER_SELECT2 counter_select2 set_counter_select2: u8 as Hex;
        /// Times that physical errors came faster than PortInfo's LocalPhyErrors allows.
        152 4 "LocalLinkIntegrityErrors" LOCAL_LINK_INTEGRITY_ERRORS
            local_link_integrity_errors set_local_link_integrity_errors: Uint<4>;
        /// Times that overruns went on for longer than PortInfo's OverrunErrors allows.
        156 4 "ExcessiveBufferOverrunErrors" EXCESSIVE_BUFFER_OVERRUN_ERRORS
            excessive_buffer_overrun_errors set_excessive_buffer_overrun_errors: Uint<4>;
        /// MADs for QP1 that found no buffer. Valid with
        /// [`Capabilities::qp1_dropped`](super::Capabilities::qp1_dropped).
        160 16 "QP1Dropped" QP1_DROPPED qp1_dropped set_qp1_dropped: u16;
        /// SMPs that found no buffer.
        176 16 "VL15Dropped" VL15_DROPPED vl15_dropped set_vl15_dropped: u16;
        /// Data sent, in units of 4 bytes.
        192 32 "PortXmitData" PORT_XMIT_DATA port_xmit_data set_port_xmit_data: u32;
        /// Data received, in units of 4 bytes.
        224 32 "PortRcvData" PORT_RCV_DATA port_rcv_data set_port_rcv_data: u32;
        /// Packets sent.
        256 32 "PortXmitPkts" PORT_XMIT_PKTS port_xmit_pkts set_port_xmit_pkts: u32;
        /// Packets received.
        288 32 "PortRcvPkts" PORT_RCV_PKTS port_rcv_pkts set_port_rcv_pkts: u32;
        /// Ticks with data to send but no credit. Valid with
        /// [`Capabilities::xmit_wait`](super::Capabilities::xmit_wait).
        320 32 "PortXmitWait" PORT_XMIT_WAIT port_xmit_wait set_port_xmit_wait: u32;
    }
}

layout! {
    /// The kinds of a port's receive and relay errors. It is optional, and no capability announces it.
    pub struct PortRcvErrorDetails("PortRcvErrorDetails", 16): perf(id::PORT_RCV_ERROR_DETAILS) {
        0 8 "Reserved";
        /// The port that is meant; 255 for the sum of all, where that is offered.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        /// In a Set, the counts to clear: a bit each, in the order of the fields.
        16 16 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u16 as Hex;
        /// Packets that arrived with a bad CRC or another physical error.
        32 16 "PortLocalPhysicalErrors" PORT_LOCAL_PHYSICAL_ERRORS
            port_local_physical_errors set_port_local_physical_errors: u16;
        /// Packets that arrived intact, with an invalid length, version or lane.
        48 16 "PortMalformedPacketErrors" PORT_MALFORMED_PACKET_ERRORS
            port_malformed_packet_errors set_port_malformed_packet_errors: u16;
        /// Packets that overran a buffer.
        64 16 "PortBufferOverrunErrors" PORT_BUFFER_OVERRUN_ERRORS
            port_buffer_overrun_errors set_port_buffer_overrun_errors: u16;
        /// Packets with no route to their destination LID.
        80 16 "PortDLIDMappingErrors" PORT_DLID_MAPPING_ERRORS
            port_dlid_mapping_errors set_port_dlid_mapping_errors: u16;
        /// Packets with no virtual lane for their service level.
        96 16 "PortVLMappingErrors" PORT_VL_MAPPING_ERRORS
            port_vl_mapping_errors set_port_vl_mapping_errors: u16;
        /// Packets whose route led out by the port that they came in by.
        112 16 "PortLoopingErrors" PORT_LOOPING_ERRORS
            port_looping_errors set_port_looping_errors: u16;
    }
}

layout! {
    /// Why a port discarded packets. It is optional, and no capability announces it.
    pub struct PortXmitDiscardDetails("PortXmitDiscardDetails", 12): perf(id::PORT_XMIT_DISCARD_DETAILS) {
        0 8 "Reserved";
        /// The port that is meant; 255 for the sum of all, where that is offered.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        /// In a Set, the counts to clear: a bit each, in the order of the fields.
        16 16 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u16 as Hex;
        /// Packets dropped because the port was not Active.
        32 16 "PortInactiveDiscards" PORT_INACTIVE_DISCARDS
            port_inactive_discards set_port_inactive_discards: u16;
        /// Packets dropped because they were longer than the neighbour's MTU.
        48 16 "PortNeighborMTUDiscards" PORT_NEIGHBOR_MTU_DISCARDS
            port_neighbor_mtu_discards set_port_neighbor_mtu_discards: u16;
        /// Packets dropped because they stayed too long in the switch.
        64 16 "PortSwLifetimeLimitDiscards" PORT_SW_LIFETIME_LIMIT_DISCARDS
            port_sw_lifetime_limit_discards set_port_sw_lifetime_limit_discards: u16;
        /// Packets dropped because they stayed too long at the head of a queue.
        80 16 "PortSwHOQLifetimeLimitDiscards" PORT_SW_HOQ_LIFETIME_LIMIT_DISCARDS
            port_sw_hoq_lifetime_limit_discards set_port_sw_hoq_lifetime_limit_discards: u16;
    }
}

layout! {
    /// A port's counts in 64 bits. Those from SymbolErrorCounter on are valid with
    /// [`Capabilities::wide_errors`](super::Capabilities::wide_errors).
    pub struct PortCountersExtended("PortCountersExtended", 184): perf(id::PORT_COUNTERS_EXTENDED) {
        0 8 "Reserved";
        /// The port that is meant; 255 for the sum of all, where that is offered.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        /// In a Set, the traffic counts to clear: a bit each, in their order.
        16 16 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u16 as Hex;
        /// In a Set, the counts to clear from SymbolErrorCounter on: a bit each, in their order.
        32 32 "CounterSelect2" COUNTER_SELECT2 counter_select2 set_counter_select2: u32 as Hex;
        /// Data sent, in units of 4 bytes.
        64 64 "PortXmitData" PORT_XMIT_DATA port_xmit_data set_port_xmit_data: u64 as Decimal;
        /// Data received, in units of 4 bytes.
        128 64 "PortRcvData" PORT_RCV_DATA port_rcv_data set_port_rcv_data: u64 as Decimal;
        /// Packets sent.
        192 64 "PortXmitPkts" PORT_XMIT_PKTS port_xmit_pkts set_port_xmit_pkts: u64 as Decimal;
        /// Packets received.
        256 64 "PortRcvPkts" PORT_RCV_PKTS port_rcv_pkts set_port_rcv_pkts: u64 as Decimal;
        /// Unicast packets sent.
        320 64 "PortUnicastXmitPkts" PORT_UNICAST_XMIT_PKTS
            port_unicast_xmit_pkts set_port_unicast_xmit_pkts: u64 as Decimal;
        /// Unicast packets received.
        384 64 "PortUnicastRcvPkts" PORT_UNICAST_RCV_PKTS
            port_unicast_rcv_pkts set_port_unicast_rcv_pkts: u64 as Decimal;
        /// Multicast packets sent.
        448 64 "PortMulticastXmitPkts" PORT_MULTICAST_XMIT_PKTS
            port_multicast_xmit_pkts set_port_multicast_xmit_pkts: u64 as Decimal;
        /// Multicast packets received.
        512 64 "PortMulticastRcvPkts" PORT_MULTICAST_RCV_PKTS
            port_multicast_rcv_pkts set_port_multicast_rcv_pkts: u64 as Decimal;
        /// Bit errors that arrived on any lane.
        576 64 "SymbolErrorCounter" SYMBOL_ERROR_COUNTER
            symbol_error_counter set_symbol_error_counter: u64 as Decimal;
        /// Times that the link retrained and stayed up.
        640 64 "LinkErrorRecoveryCounter" LINK_ERROR_RECOVERY_COUNTER
            link_error_recovery_counter set_link_error_recovery_counter: u64 as Decimal;
        /// Times that the link fell, for whatever reason.
        704 64 "LinkDownedCounter" LINK_DOWNED_COUNTER
            link_downed_counter set_link_downed_counter: u64 as Decimal;
        /// Packets that arrived damaged or malformed, or overran a buffer.
        768 64 "PortRcvErrors" PORT_RCV_ERRORS port_rcv_errors set_port_rcv_errors: u64 as Decimal;
        /// Packets that arrived already marked as bad.
        832 64 "PortRcvRemotePhysicalErrors" PORT_RCV_REMOTE_PHYSICAL_ERRORS
            port_rcv_remote_physical_errors set_port_rcv_remote_physical_errors: u64 as Decimal;
        /// Packets that a switch dropped because it could not forward them.
        896 64 "PortRcvSwitchRelayErrors" PORT_RCV_SWITCH_RELAY_ERRORS
            port_rcv_switch_relay_errors set_port_rcv_switch_relay_errors: u64 as Decimal;
        /// Packets dropped on the way out, because the port was down or congested.
        960 64 "PortXmitDiscards" PORT_XMIT_DISCARDS
            port_xmit_discards set_port_xmit_discards: u64 as Decimal;
        /// Packets not sent because of a partition or raw-packet filter.
        1024 64 "PortXmitConstraintErrors" PORT_XMIT_CONSTRAINT_ERRORS
            port_xmit_constraint_errors set_port_xmit_constraint_errors: u64 as Decimal;
        /// Packets dropped on arrival by a partition or raw-packet filter.
        1088 64 "PortRcvConstraintErrors" PORT_RCV_CONSTRAINT_ERRORS
            port_rcv_constraint_errors set_port_rcv_constraint_errors: u64 as Decimal;
        /// Times that physical errors came faster than PortInfo's LocalPhyErrors allows.
        1152 64 "LocalLinkIntegrityErrors" LOCAL_LINK_INTEGRITY_ERRORS
            local_link_integrity_errors set_local_link_integrity_errors: u64 as Decimal;
        /// Times that overruns went on for longer than PortInfo's OverrunErrors allows.
        1216 64 "ExcessiveBufferOverrunErrors" EXCESSIVE_BUFFER_OVERRUN_ERRORS
            excessive_buffer_overrun_errors set_excessive_buffer_overrun_errors: u64 as Decimal;
        /// SMPs that found no buffer.
        1280 64 "VL15Dropped" VL15_DROPPED vl15_dropped set_vl15_dropped: u64 as Decimal;
        /// Ticks with data to send but no credit. Valid with
        /// [`Capabilities::xmit_wait`](super::Capabilities::xmit_wait).
        1344 64 "PortXmitWait" PORT_XMIT_WAIT port_xmit_wait set_port_xmit_wait: u64 as Decimal;
        /// MADs for QP1 that found no buffer. Valid with
        /// [`Capabilities::qp1_dropped`](super::Capabilities::qp1_dropped).
        1408 64 "QP1Dropped" QP1_DROPPED qp1_dropped set_qp1_dropped: u64 as Decimal;
    }
}
