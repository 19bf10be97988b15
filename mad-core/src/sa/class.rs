//! The class itself, and subscriptions to its notices.

use super::id;
use crate::{
    layout::layout,
    types::{Gid, Lid, Uint},
};

layout! {
    /// What the agent of a general services class supports, and where its requests and traps go.
    pub struct ClassPortInfo("ClassPortInfo", 72): sa(id::CLASS_PORT_INFO) {
        /// The MAD format that the agent supports.
        0 8 "BaseVersion" BASE_VERSION base_version set_base_version: u8;
        /// The version of the class that the agent supports.
        8 8 "ClassVersion" CLASS_VERSION class_version set_class_version: u8;
        /// What the agent supports. Bits 8 to 15 belong to the class.
        16 16 "CapabilityMask" CAPABILITY_MASK capability_mask set_capability_mask: u16 as Hex;
        /// More of what the agent supports, as the class defines.
        32 27 "CapabilityMask2" CAPABILITY_MASK2
            capability_mask2 set_capability_mask2: Uint<27> as Hex;
        /// The longest that the agent takes to answer: 4.096 µs times two to this power.
        59 5 "RespTimeValue" RESP_TIME_VALUE resp_time_value set_resp_time_value: Uint<5>;
        /// The GID to send requests to; 0 within the subnet.
        64 128 "RedirectGID" REDIRECT_GID redirect_gid set_redirect_gid: Gid;
        /// The traffic class of redirected requests.
        192 8 "RedirectTC" REDIRECT_TC redirect_tc set_redirect_tc: u8;
        /// The service level of redirected requests.
        200 4 "RedirectSL" REDIRECT_SL redirect_sl set_redirect_sl: Uint<4>;
        /// The flow label of redirected requests.
        204 20 "RedirectFL" REDIRECT_FL redirect_fl set_redirect_fl: Uint<20> as Hex;
        /// The LID to send requests to.
        224 16 "RedirectLID" REDIRECT_LID redirect_lid set_redirect_lid: Lid;
        /// The P_Key of redirected requests.
        240 16 "RedirectP_Key" REDIRECT_P_KEY redirect_p_key set_redirect_p_key: u16 as Hex;
        256 8 "Reserved";
        /// The queue pair to send requests to.
        264 24 "RedirectQP" REDIRECT_QP redirect_qp set_redirect_qp: Uint<24>;
        /// The Q_Key of redirected requests.
        288 32 "RedirectQ_Key" REDIRECT_Q_KEY redirect_q_key set_redirect_q_key: u32 as Hex;
        /// The GID to send traps to; 0 within the subnet.
        320 128 "TrapGID" TRAP_GID trap_gid set_trap_gid: Gid;
        /// The traffic class of traps.
        448 8 "TrapTC" TRAP_TC trap_tc set_trap_tc: u8;
        /// The service level of traps.
        456 4 "TrapSL" TRAP_SL trap_sl set_trap_sl: Uint<4>;
        /// The flow label of traps.
        460 20 "TrapFL" TRAP_FL trap_fl set_trap_fl: Uint<20> as Hex;
        /// The LID to send traps to; 0 for none.
        480 16 "TrapLID" TRAP_LID trap_lid set_trap_lid: Lid;
        /// The P_Key of traps.
        496 16 "TrapP_Key" TRAP_P_KEY trap_p_key set_trap_p_key: u16 as Hex;
        /// The hop limit of traps.
        512 8 "TrapHL" TRAP_HL trap_hl set_trap_hl: u8;
        /// The queue pair to send traps to.
        520 24 "TrapQP" TRAP_QP trap_qp set_trap_qp: Uint<24>;
        /// The Q_Key of traps.
        544 32 "TrapQ_Key" TRAP_Q_KEY trap_q_key set_trap_q_key: u32 as Hex;
    }
}

layout! {
    /// A subscription to notices, or its cancellation.
    pub struct InformInfo("InformInfo", 36): sa(id::INFORM_INFO) {
        /// The issuer to hear from; 0 to select by LID.
        0 128 "GID" GID gid set_gid: Gid = 0;
        /// The first LID to hear from; 0xFFFF for all.
        128 16 "LIDRangeBegin" LID_RANGE_BEGIN lid_range_begin set_lid_range_begin: Lid = 1;
        /// The last LID to hear from.
        144 16 "LIDRangeEnd" LID_RANGE_END lid_range_end set_lid_range_end: Lid = 2;
        160 16 "Reserved" = 3;
        /// 1 for the specification's notices, 0 for a vendor's.
        176 8 "IsGeneric" IS_GENERIC is_generic set_is_generic: u8 = 4;
        /// 1 to subscribe, 0 to cancel.
        184 8 "Subscribe" SUBSCRIBE subscribe set_subscribe: u8 = 5;
        /// The type of notice; 0xFFFF for all.
        192 16 "Type" TYPE r#type set_type: u16 as Hex = 6;
        /// The trap, or a vendor's DeviceID; 0xFFFF for all.
        208 16 "TrapNumber" TRAP_NUMBER trap_number set_trap_number: u16 = 7;
        /// The subscriber's queue pair.
        224 24 "QPN" QPN qpn set_qpn: Uint<24> = 8;
        248 3 "Reserved" = 9;
        /// The longest that the subscriber takes to answer a Report: 4.096 µs times two to this
        /// power.
        251 5 "RespTimeValue" RESP_TIME_VALUE resp_time_value set_resp_time_value: Uint<5> = 10;
        256 8 "Reserved" = 11;
        /// The kind of issuer, or a VendorID; 0xFFFFFF for all.
        264 24 "ProducerType" PRODUCER_TYPE producer_type set_producer_type: Uint<24> as Hex = 12;
    }
}

layout! {
    /// A subscription that the SA holds.
    ///
    /// Implementations pad it differently, so take the distance between records from the header's
    /// AttributeOffset, as [`Table`](super::Table) does.
    pub struct InformInfoRecord("InformInfoRecord", 60): sa(id::INFORM_INFO_RECORD) {
        /// The subscriber's GID.
        0 128 "SubscriberGID" SUBSCRIBER_GID subscriber_gid set_subscriber_gid: Gid = 0;
        /// Tells one subscriber's subscriptions apart.
        128 16 "Enum" ENUM r#enum set_enum: u16 = 1;
        144 48 "Reserved" = 2;
        /// The InformInfo attribute.
        192 288 "InformInfo" INFORM_INFO
            inform_info set_inform_info inform_info_mut: InformInfo = 3;
    }
}
