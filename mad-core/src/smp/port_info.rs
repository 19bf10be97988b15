//! The state and settings of a port.

use super::{PortInfoModifier, id};
use crate::{
    layout::layout,
    types::{
        CapabilityMask, CapabilityMask2, Ext2Speeds, Ext2SpeedsEnabled, ExtSpeeds,
        ExtSpeedsEnabled, InitType, Key, Lid, LinkSpeeds, LinkWidths, Mtu, PhysicalState,
        PortState, Uint, VirtualLanes,
    },
};

layout! {
    /// The state and settings of a port. The modifier is the port's number.
    ///
    /// A Set writes every writable field, so start from a fresh Get and call
    /// [`clear_commands`](Self::clear_commands), or let [`Control`](crate::port::Control) do it all.
    pub struct PortInfo("PortInfo", 64): smp(id::PORT_INFO, PortInfoModifier) {
        /// The key that guards the port's settings; 0 guards nothing. At protection level 1, a Get
        /// with the wrong key reads 0.
        0 64 "M_Key" M_KEY m_key set_m_key: Key = 0;
        /// The subnet prefix of the port's GIDs.
        64 64 "GidPrefix" GID_PREFIX gid_prefix set_gid_prefix: u64 = 1;
        /// The port's base LID. A switch's external ports have none.
        128 16 "LID" LID lid set_lid: Lid = 2;
        /// The LID of the master subnet manager.
        144 16 "MasterSMLID" MASTER_SMLID master_smlid set_master_smlid: Lid = 3;
        /// What the port supports.
        160 32 "CapabilityMask" CAPABILITY_MASK
            capability_mask set_capability_mask: CapabilityMask = 4;
        /// The result of the port's diagnostics; 0 if all is well.
        192 16 "DiagCode" DIAG_CODE diag_code set_diag_code: u16 as Hex = 5;
        /// Seconds after an M_Key violation until protection lapses, unless a request with the
        /// right key comes first; 0 for never.
        208 16 "M_KeyLeasePeriod" M_KEY_LEASE_PERIOD
            m_key_lease_period set_m_key_lease_period: u16 = 6;
        /// The port that the request came in by, which need not be the port described.
        224 8 "LocalPortNum" LOCAL_PORT_NUM local_port_num set_local_port_num: u8 = 7;
        /// The widths that the link may train to.
        232 8 "LinkWidthEnabled" LINK_WIDTH_ENABLED
            link_width_enabled set_link_width_enabled: LinkWidths = 8;
        /// The widths that the port can do.
        240 8 "LinkWidthSupported" LINK_WIDTH_SUPPORTED
            link_width_supported set_link_width_supported: LinkWidths = 9;
        /// The link's present width.
        248 8 "LinkWidthActive" LINK_WIDTH_ACTIVE
            link_width_active set_link_width_active: LinkWidths = 10;
        /// The speeds up to QDR that the port can do.
        256 4 "LinkSpeedSupported" LINK_SPEED_SUPPORTED
            link_speed_supported set_link_speed_supported: LinkSpeeds = 11;
        /// The logical state.
        260 4 "PortState" PORT_STATE port_state set_port_state: PortState = 12;
        /// The physical state.
        264 4 "PortPhysicalState" PORT_PHYSICAL_STATE
            port_physical_state set_port_physical_state: PhysicalState = 13;
        /// Sleep or Polling: where the port goes when its link fails.
        268 4 "LinkDownDefaultState" LINK_DOWN_DEFAULT_STATE
            link_down_default_state set_link_down_default_state: PhysicalState = 14;
        /// What a Get with the wrong M_Key does: 0 succeeds, 1 reads the key as 0, 2 and 3 get no
        /// answer.
        272 2 "M_KeyProtectBits" M_KEY_PROTECT_BITS
            m_key_protect_bits set_m_key_protect_bits: Uint<2> = 15;
        274 3 "Reserved" = 16;
        /// The number of low bits of the LID that select a path.
        277 3 "LMC" LMC lmc set_lmc: Uint<3> = 17;
        /// The link's present speed, unless an extended speed is active.
        280 4 "LinkSpeedActive" LINK_SPEED_ACTIVE
            link_speed_active set_link_speed_active: LinkSpeeds = 18;
        /// The speeds up to QDR that the link may train to.
        284 4 "LinkSpeedEnabled" LINK_SPEED_ENABLED
            link_speed_enabled set_link_speed_enabled: LinkSpeeds = 19;
        /// The largest payload that the port sends.
        288 4 "NeighborMTU" NEIGHBOR_MTU neighbor_mtu set_neighbor_mtu: Mtu = 20;
        /// The service level on which to reach the master subnet manager.
        292 4 "MasterSMSL" MASTER_SMSL master_smsl set_master_smsl: Uint<4> = 21;
        /// The data lanes that the port has.
        296 4 "VLCap" VL_CAP vl_cap set_vl_cap: VirtualLanes = 22;
        /// What the port asks the subnet manager to keep when it comes up.
        300 4 "InitType" INIT_TYPE init_type set_init_type: InitType = 23;
        /// How much high-priority data may be sent before a low-priority packet, in units of 4 KiB;
        /// 255 for no limit.
        304 8 "VLHighLimit" VL_HIGH_LIMIT vl_high_limit set_vl_high_limit: u8 = 24;
        /// The number of entries in the high-priority arbitration table.
        312 8 "VLArbitrationHighCap" VL_ARBITRATION_HIGH_CAP
            vl_arbitration_high_cap set_vl_arbitration_high_cap: u8 = 25;
        /// The number of entries in the low-priority arbitration table.
        320 8 "VLArbitrationLowCap" VL_ARBITRATION_LOW_CAP
            vl_arbitration_low_cap set_vl_arbitration_low_cap: u8 = 26;
        /// Which requests of InitType the subnet manager met.
        328 4 "InitTypeReply" INIT_TYPE_REPLY init_type_reply set_init_type_reply: InitType = 27;
        /// The largest payload that the port can handle.
        332 4 "MTUCap" MTU_CAP mtu_cap set_mtu_cap: Mtu = 28;
        /// How many packets dropped in a row stall a lane.
        336 3 "VLStallCount" VL_STALL_COUNT vl_stall_count set_vl_stall_count: Uint<3> = 29;
        /// How long a packet may wait at the head of a queue: 4.096 µs times two to this power.
        339 5 "HOQLife" HOQ_LIFE hoq_life set_hoq_life: Uint<5> = 30;
        /// The data lanes in use.
        344 4 "OperationalVLs" OPERATIONAL_VLS
            operational_vls set_operational_vls: VirtualLanes = 31;
        /// A switch port checks the P_Keys of packets it receives.
        348 1 "PartitionEnforcementInbound" PARTITION_ENFORCEMENT_INBOUND
            partition_enforcement_inbound set_partition_enforcement_inbound: bool = 32;
        /// A switch port checks the P_Keys of packets it sends.
        349 1 "PartitionEnforcementOutbound" PARTITION_ENFORCEMENT_OUTBOUND
            partition_enforcement_outbound set_partition_enforcement_outbound: bool = 33;
        /// A switch port drops raw packets it receives.
        350 1 "FilterRawInbound" FILTER_RAW_INBOUND
            filter_raw_inbound set_filter_raw_inbound: bool = 34;
        /// A switch port drops raw packets it would send.
        351 1 "FilterRawOutbound" FILTER_RAW_OUTBOUND
            filter_raw_outbound set_filter_raw_outbound: bool = 35;
        /// The number of requests with a wrong M_Key. Writing 0 clears it.
        352 16 "M_KeyViolations" M_KEY_VIOLATIONS m_key_violations set_m_key_violations: u16 = 36;
        /// The number of packets with a wrong P_Key. Writing 0 clears it.
        368 16 "P_KeyViolations" P_KEY_VIOLATIONS p_key_violations set_p_key_violations: u16 = 37;
        /// The number of packets with a wrong Q_Key. Writing 0 clears it.
        384 16 "Q_KeyViolations" Q_KEY_VIOLATIONS q_key_violations set_q_key_violations: u16 = 38;
        /// The number of entries in the port's GUID table.
        400 8 "GUIDCap" GUID_CAP guid_cap set_guid_cap: u8 = 39;
        /// A command: the port's clients must register with the SA again. A response may echo it.
        408 1 "ClientReregister" CLIENT_REREGISTER
            client_reregister set_client_reregister: bool = 40;
        /// Whether P_Key traps are suppressed for multicast packets.
        409 2 "MulticastPKeyTrapSuppressionEnabled" MULTICAST_P_KEY_TRAP_SUPPRESSION_ENABLED
            multicast_p_key_trap_suppression_enabled set_multicast_p_key_trap_suppression_enabled: Uint<2> = 41;
        /// The longest delay across the subnet: 4.096 µs times two to this power.
        411 5 "SubnetTimeOut" SUBNET_TIME_OUT subnet_time_out set_subnet_time_out: Uint<5> = 42;
        416 3 "Reserved" = 43;
        /// The longest that the port takes to answer an SMP: 4.096 µs times two to this power.
        419 5 "RespTimeValue" RESP_TIME_VALUE resp_time_value set_resp_time_value: Uint<5> = 44;
        /// The threshold of physical errors for a link integrity trap.
        424 4 "LocalPhyErrors" LOCAL_PHY_ERRORS local_phy_errors set_local_phy_errors: Uint<4> = 45;
        /// The threshold of buffer overruns for a trap.
        428 4 "OverrunErrors" OVERRUN_ERRORS overrun_errors set_overrun_errors: Uint<4> = 46;
        /// The most flow-control credits that the port suggests for a lane.
        432 16 "MaxCreditHint" MAX_CREDIT_HINT max_credit_hint set_max_credit_hint: u16 = 47;
        448 1 "Reserved" = 48;
        /// The link's present speed, if it is XDR or faster.
        449 2 "LinkSpeedExtActive2" LINK_SPEED_EXT_ACTIVE2
            link_speed_ext_active2 set_link_speed_ext_active2: Ext2Speeds;
        /// The speeds from XDR up that the port can do.
        451 2 "LinkSpeedExtSupported2" LINK_SPEED_EXT_SUPPORTED2
            link_speed_ext_supported2 set_link_speed_ext_supported2: Ext2Speeds;
        /// The speeds from XDR up that the link may train to.
        453 3 "LinkSpeedExtEnabled2" LINK_SPEED_EXT_ENABLED2
            link_speed_ext_enabled2 set_link_speed_ext_enabled2: Ext2SpeedsEnabled;
        /// The link's round trip, in units of 4 ns.
        456 24 "LinkRoundTripLatency" LINK_ROUND_TRIP_LATENCY
            link_round_trip_latency set_link_round_trip_latency: Uint<24> = 49;
        /// More of what the port supports.
        480 16 "CapabilityMask2" CAPABILITY_MASK2
            capability_mask2 set_capability_mask2: CapabilityMask2 = 50;
        /// The link's present speed, if it is FDR to NDR.
        496 4 "LinkSpeedExtActive" LINK_SPEED_EXT_ACTIVE
            link_speed_ext_active set_link_speed_ext_active: ExtSpeeds = 51;
        /// The speeds from FDR to NDR that the port can do.
        500 4 "LinkSpeedExtSupported" LINK_SPEED_EXT_SUPPORTED
            link_speed_ext_supported set_link_speed_ext_supported: ExtSpeeds = 52;
        504 3 "Reserved" = 53;
        /// The speeds from FDR to NDR that the link may train to.
        507 5 "LinkSpeedExtEnabled" LINK_SPEED_EXT_ENABLED
            link_speed_ext_enabled set_link_speed_ext_enabled: ExtSpeedsEnabled = 54;
    }
}

impl PortInfo {
    /// Makes a reading fit to be written back: a Set of it then changes nothing.
    ///
    /// The states and the enabled widths and speeds become "no change", and ClientReregister is
    /// cleared. The M_Key is left as read, so see [`hides_m_key`](Self::hides_m_key) too.
    #[inline]
    pub fn clear_commands(&mut self) {
        self.set_port_state(PortState::NOP);
        self.set_port_physical_state(PhysicalState::NOP);
        self.set_link_down_default_state(PhysicalState::NOP);
        self.set_link_width_enabled(LinkWidths::NOP);
        self.set_link_speed_enabled(LinkSpeeds::NOP);
        self.set_link_speed_ext_enabled(ExtSpeedsEnabled::NOP);
        self.set_link_speed_ext_enabled2(Ext2SpeedsEnabled::NOP);
        self.set_client_reregister(false);
    }

    /// Whether the M_Key may be a zero shown in place of the real one. Written back with the right key
    /// in the header, it would turn the port's protection off.
    #[inline]
    pub fn hides_m_key(&self) -> bool {
        self.m_key() == Key(0) && self.m_key_protect_bits() != Uint::ZERO
    }
}
