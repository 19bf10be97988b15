//! The enhanced quality-of-service arbiter.

use super::{EnhVlArbiterModifier, PortModifier, id};
use crate::{layout::layout, types::Uint};

layout! {
    /// What a port's enhanced arbiter can do.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct EnhQosArbiterInfo("EnhQoSArbiterInfo", 64): smp(id::ENH_QOS_ARBITER_INFO, u32) {
        /// The arbiter's capability bits.
        0 32 "CapabilityMask" CAPABILITY_MASK capability_mask set_capability_mask: u32 as Hex;
        /// How many groups of virtual lanes it supports.
        32 4 "NumberOfVLGroupsCap" NUMBER_OF_VL_GROUPS_CAP
            number_of_vl_groups_cap set_number_of_vl_groups_cap: Uint<4>;
        /// How many service levels it supports.
        36 4 "QoSArbiterSLCap" QOS_ARBITER_SL_CAP
            qos_arbiter_sl_cap set_qos_arbiter_sl_cap: Uint<4>;
        40 8 "Reserved";
        /// The units that rate limits can have.
        48 4 "RateLimiterGranularityCap" RATE_LIMITER_GRANULARITY_CAP
            rate_limiter_granularity_cap set_rate_limiter_granularity_cap: Uint<4>;
        /// The unit of rate limits in use.
        52 4 "RateLimiterGranularityEnabled" RATE_LIMITER_GRANULARITY_ENABLED
            rate_limiter_granularity_enabled set_rate_limiter_granularity_enabled: Uint<4>;
        /// The units that minimum bandwidths can have.
        56 4 "MinBWGranularityCap" MIN_BW_GRANULARITY_CAP
            min_bw_granularity_cap set_min_bw_granularity_cap: Uint<4>;
        /// The unit of minimum bandwidths in use.
        60 4 "MinBWGranularityEnabled" MIN_BW_GRANULARITY_ENABLED
            min_bw_granularity_enabled set_min_bw_granularity_enabled: Uint<4>;
        64 448 "Reserved";
    }
}

layout! {
    /// The bandwidth of a lane, a group of lanes or a service level.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct EnhBwElement("EnhBWElement", 4): element(u32) {
        /// Its share of the bandwidth.
        0 12 "BWShare" BW_SHARE bw_share set_bw_share: Uint<12>;
        /// Its rate limit or its minimum bandwidth, as the modifier selects.
        12 20 "RateLimitOrMinBW" RATE_LIMIT_OR_MIN_BW
            rate_limit_or_min_bw set_rate_limit_or_min_bw: Uint<20>;
    }
}

layout! {
    /// The bandwidth of each group of a port's virtual lanes.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct EnhPortVlArbiterGroups("EnhPortVLArbiter_Groups", 64): smp(id::ENH_PORT_VL_ARBITER, EnhVlArbiterModifier, if 0x4000_0000 is 0) {
        /// The groups that are meant, a bit each.
        0 8 "VLGroupMask" VL_GROUP_MASK vl_group_mask set_vl_group_mask: u8 as Hex;
        8 24 "Reserved";
        /// The rate limit of the whole port.
        32 20 "PortRateLimiter" PORT_RATE_LIMITER port_rate_limiter set_port_rate_limiter: Uint<20>;
        52 12 "Reserved";
        /// The lanes of each group, a bit each.
        64 16[8] "VLGroupVLMask" VL_GROUP_VL_MASK vl_group_vl_mask set_vl_group_vl_mask: u16 as Hex;
        /// The bandwidth of each group.
        192 32[8] "BWPerVLGroup" BW_PER_VL_GROUP bw_per_vl_group set_bw_per_vl_group: EnhBwElement;
        448 64 "Reserved";
    }
}

layout! {
    /// The bandwidth of each of a port's virtual lanes.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct EnhPortVlArbiterVls("EnhPortVLArbiter_VLs", 64): smp(id::ENH_PORT_VL_ARBITER, EnhVlArbiterModifier, if 0x4000_0000 is 0x4000_0000) {
        /// The lanes that are meant, a bit each.
        0 16 "VLMask" VL_MASK vl_mask set_vl_mask: u16 as Hex;
        16 16 "Reserved";
        /// The bandwidth of each lane.
        32 32[15] "BWPerVL" BW_PER_VL bw_per_vl set_bw_per_vl: EnhBwElement;
    }
}

layout! {
    /// The bandwidth of each of a port's service levels.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct EnhSlArbiter("EnhSLArbiter", 64): smp(id::ENH_SL_ARBITER, PortModifier) {
        /// The bandwidth of each service level.
        0 32[16] "BWPerSL" BW_PER_SL bw_per_sl set_bw_per_sl: EnhBwElement;
    }
}
