//! Flow control and congestion. Each attribute is optional.

use crate::{layout::layout, perf::id, types::Uint};

layout! {
    /// A port's flow control packets.
    pub struct PortFlowCtlCounters("PortFlowCtlCounters", 12): perf(id::PORT_FLOW_CTL_COUNTERS) {
        0 8 "Reserved";
        /// The port that is meant; 255 for the sum of all, where that is offered.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        /// In a Set, the counts to clear: a bit each, in their order.
        16 16 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u16 as Hex;
        /// Those sent.
        32 32 "PortXmitFlowPkts" PORT_XMIT_FLOW_PKTS
            port_xmit_flow_pkts set_port_xmit_flow_pkts: u32;
        /// Those received.
        64 32 "PortRcvFlowPkts" PORT_RCV_FLOW_PKTS port_rcv_flow_pkts set_port_rcv_flow_pkts: u32;
    }
}

layout! {
    /// Flow control updates that did not come in time, by virtual lane.
    pub struct PortVlXmitFlowCtlUpdateErrors("PortVLXmitFlowCtlUpdateErrors", 8): perf(id::PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS) {
        0 8 "Reserved";
        /// The port that is meant; 255 for the sum of all, where that is offered.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        /// In a Set, the counts to clear: a bit each, in their order.
        16 16 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u16 as Hex;
        /// Those of each lane.
        32 2[16] "PortVLXmitFlowCtlUpdateErrors" PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS
            port_vl_xmit_flow_ctl_update_errors set_port_vl_xmit_flow_ctl_update_errors: Uint<2>;
    }
}

layout! {
    /// A port's waiting for credit, by virtual lane.
    pub struct PortVlXmitWaitCounters("PortVLXmitWaitCounters", 36): perf(id::PORT_VL_XMIT_WAIT_COUNTERS) {
        0 8 "Reserved";
        /// The port that is meant; 255 for the sum of all, where that is offered.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        /// In a Set, the counts to clear: a bit each, in their order.
        16 16 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u16 as Hex;
        /// Ticks in which each lane had data to send but no credit.
        32 16[16] "PortVLXmitWait" PORT_VL_XMIT_WAIT port_vl_xmit_wait set_port_vl_xmit_wait: u16;
    }
}

layout! {
    /// Packets that a switch's port dropped because of congestion, by virtual lane.
    pub struct SwPortVlCongestion("SwPortVLCongestion", 36): perf(id::SW_PORT_VL_CONGESTION) {
        0 8 "Reserved";
        /// The port that is meant; 255 for the sum of all, where that is offered.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        /// In a Set, the counts to clear: a bit each, in their order.
        16 16 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u16 as Hex;
        /// Those of each lane.
        32 16[16] "SWPortVLCongestion" SW_PORT_VL_CONGESTION
            sw_port_vl_congestion set_sw_port_vl_congestion: u16;
    }
}

layout! {
    /// The congestion notices that a port received.
    pub struct PortRcvConCtrl("PortRcvConCtrl", 12): perf(id::PORT_RCV_CON_CTRL) {
        0 8 "Reserved";
        /// The port that is meant; 255 for the sum of all, where that is offered.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        /// In a Set, the counts to clear: a bit each, in their order.
        16 16 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u16 as Hex;
        /// Packets with a forward notice.
        32 32 "PortPktRcvFECN" PORT_PKT_RCV_FECN port_pkt_rcv_fecn set_port_pkt_rcv_fecn: u32;
        /// Packets with a backward notice.
        64 32 "PortPktRcvBECN" PORT_PKT_RCV_BECN port_pkt_rcv_becn set_port_pkt_rcv_becn: u32;
    }
}

layout! {
    /// The forward congestion notices that a port received, by service level.
    pub struct PortSlRcvFecn("PortSLRcvFECN", 68): perf(id::PORT_SL_RCV_FECN) {
        0 8 "Reserved";
        /// The port that is meant; 255 for the sum of all, where that is offered.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        /// In a Set, the counts to clear: a bit each, in their order.
        16 16 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u16 as Hex;
        /// Those at each level.
        32 32[16] "PortSLRcvFECN" PORT_SL_RCV_FECN port_sl_rcv_fecn set_port_sl_rcv_fecn: u32;
    }
}

layout! {
    /// The backward congestion notices that a port received, by service level.
    pub struct PortSlRcvBecn("PortSLRcvBECN", 68): perf(id::PORT_SL_RCV_BECN) {
        0 8 "Reserved";
        /// The port that is meant; 255 for the sum of all, where that is offered.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        /// In a Set, the counts to clear: a bit each, in their order.
        16 16 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u16 as Hex;
        /// Those at each level.
        32 32[16] "PortSLRcvBECN" PORT_SL_RCV_BECN port_sl_rcv_becn set_port_sl_rcv_becn: u32;
    }
}

layout! {
    /// How long a port was congested.
    pub struct PortXmitConCtrl("PortXmitConCtrl", 8): perf(id::PORT_XMIT_CON_CTRL) {
        0 8 "Reserved";
        /// The port that is meant; 255 for the sum of all, where that is offered.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        /// In a Set, the counts to clear: a bit each, in their order.
        16 16 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u16 as Hex;
        /// Ticks in which any data lane was congested.
        32 32 "PortXmitTimeCong" PORT_XMIT_TIME_CONG
            port_xmit_time_cong set_port_xmit_time_cong: u32;
    }
}

layout! {
    /// How long a port was congested, by data lane.
    pub struct PortVlXmitTimeCong("PortVLXmitTimeCong", 64): perf(id::PORT_VL_XMIT_TIME_CONG) {
        0 8 "Reserved";
        /// The port that is meant; 255 for the sum of all, where that is offered.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        /// In a Set, the counts to clear: a bit each, in their order.
        16 16 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u16 as Hex;
        /// Ticks in which each lane was congested.
        32 32[15] "PortVLXmitTimeCong" PORT_VL_XMIT_TIME_CONG
            port_vl_xmit_time_cong set_port_vl_xmit_time_cong: u32;
    }
}
