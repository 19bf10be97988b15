//! Traffic by opcode, virtual lane and service level. Each attribute is optional.

use crate::{layout::layout, perf::id};

layout! {
    /// What a port received with one opcode.
    pub struct PortOpRcvCounters("PortOpRcvCounters", 12): perf(id::PORT_OP_RCV_COUNTERS) {
        /// The transport opcode of the packets that are counted; 255 for all.
        0 8 "OpCode" OP_CODE op_code set_op_code: u8 as Hex;
        /// The port that is meant; 255 for the sum of all, where that is offered.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        /// In a Set, the counts to clear: a bit each, in their order.
        16 16 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u16 as Hex;
        /// Packets received.
        32 32 "PortOpRcvPkts" PORT_OP_RCV_PKTS port_op_rcv_pkts set_port_op_rcv_pkts: u32;
        /// Data received, in units of 4 bytes.
        64 32 "PortOpRcvData" PORT_OP_RCV_DATA port_op_rcv_data set_port_op_rcv_data: u32;
    }
}

layout! {
    /// The packets that a port received with one opcode, by virtual lane.
    pub struct PortVlOpPackets("PortVLOpPackets", 36): perf(id::PORT_VL_OP_PACKETS) {
        /// The transport opcode of the packets that are counted; 255 for all.
        0 8 "OpCode" OP_CODE op_code set_op_code: u8 as Hex;
        /// The port that is meant; 255 for the sum of all, where that is offered.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        /// In a Set, the counts to clear: a bit each, in their order.
        16 16 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u16 as Hex;
        /// Packets received on each lane.
        32 16[16] "PortVLOpPackets" PORT_VL_OP_PACKETS
            port_vl_op_packets set_port_vl_op_packets: u16;
    }
}

layout! {
    /// The data that a port received with one opcode, by virtual lane.
    pub struct PortVlOpData("PortVLOpData", 68): perf(id::PORT_VL_OP_DATA) {
        /// The transport opcode of the packets that are counted; 255 for all.
        0 8 "OpCode" OP_CODE op_code set_op_code: u8 as Hex;
        /// The port that is meant; 255 for the sum of all, where that is offered.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        /// In a Set, the counts to clear: a bit each, in their order.
        16 16 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u16 as Hex;
        /// Data received on each lane, in units of 4 bytes.
        32 32[16] "PortVLOpData" PORT_VL_OP_DATA port_vl_op_data set_port_vl_op_data: u32;
    }
}

layout! {
    /// The data that a port sent, by service level.
    pub struct PortXmitDataSl("PortXmitDataSL", 68): perf(id::PORT_XMIT_DATA_SL) {
        0 8 "Reserved";
        /// The port that is meant; 255 for the sum of all, where that is offered.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        /// In a Set, the counts to clear: a bit each, in their order.
        16 16 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u16 as Hex;
        /// Data sent at each level, in units of 4 bytes.
        32 32[16] "PortXmitDataSL" PORT_XMIT_DATA_SL port_xmit_data_sl set_port_xmit_data_sl: u32;
    }
}

layout! {
    /// The data that a port received, by service level.
    pub struct PortRcvDataSl("PortRcvDataSL", 68): perf(id::PORT_RCV_DATA_SL) {
        0 8 "Reserved";
        /// The port that is meant; 255 for the sum of all, where that is offered.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        /// In a Set, the counts to clear: a bit each, in their order.
        16 16 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u16 as Hex;
        /// Data received at each level, in units of 4 bytes.
        32 32[16] "PortRcvDataSL" PORT_RCV_DATA_SL port_rcv_data_sl set_port_rcv_data_sl: u32;
    }
}
