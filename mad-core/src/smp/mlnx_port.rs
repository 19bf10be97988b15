//! Mellanox's additions to PortInfo.

use super::{PortModifier, id};
use crate::{
    layout::layout,
    types::{MlnxSpeeds, Uint},
};

layout! {
    /// Mellanox's ExtendedPortInfo, which holds FDR10. The modifier is the port's number.
    ///
    /// Keep reserved bits as read: they may be undocumented fields. Only StateChangeEnable and the
    /// three speed fields have more than one source.
    pub struct MlnxExtendedPortInfo("MlnxExtendedPortInfo", 64): smp(id::MLNX_EXTENDED_PORT_INFO, PortModifier) {
        /// The AME flag of NVIDIA's OpenSM, whose meaning is not published.
        0 1 "AME" AME ame set_ame: bool;
        /// The port belongs to a SHARP aggregation node.
        1 1 "SHArPANEn" SHARP_AN_EN sharp_an_en set_sharp_an_en: bool;
        /// The port uses router LIDs.
        2 1 "RouterLIDEn" ROUTER_LID_EN router_lid_en set_router_lid_en: bool;
        /// The link has recovered from a fault. Only 0 may be written.
        3 1 "PortRecovered" PORT_RECOVERED port_recovered set_port_recovered: bool;
        4 20 "Reserved";
        /// Bit 0 makes a Set apply LinkSpeedEnabled.
        24 8 "StateChangeEnable" STATE_CHANGE_ENABLE
            state_change_enable set_state_change_enable: u8 as Hex;
        32 5 "Reserved";
        /// The bandwidth utilization fields are in use.
        37 1 "BWUtilizationEnable" BW_UTILIZATION_ENABLE
            bw_utilization_enable set_bw_utilization_enable: bool;
        /// The port's bandwidth utilization.
        38 10 "BWUtilization" BW_UTILIZATION bw_utilization set_bw_utilization: Uint<10>;
        /// Why the port was marked unhealthy.
        48 8 "UnhealthyReason" UNHEALTHY_REASON unhealthy_reason set_unhealthy_reason: u8;
        /// Whether the port can do FDR10.
        56 8 "LinkSpeedSupported" LINK_SPEED_SUPPORTED
            link_speed_supported set_link_speed_supported: MlnxSpeeds;
        64 17 "Reserved";
        /// The lowest bandwidth utilization.
        81 7 "MinBWUtilization" MIN_BW_UTILIZATION
            min_bw_utilization set_min_bw_utilization: Uint<7>;
        /// Whether the link may train to FDR10.
        88 8 "LinkSpeedEnabled" LINK_SPEED_ENABLED
            link_speed_enabled set_link_speed_enabled: MlnxSpeeds;
        96 24 "Reserved";
        /// Whether the link runs at FDR10.
        120 8 "LinkSpeedActive" LINK_SPEED_ACTIVE
            link_speed_active set_link_speed_active: MlnxSpeeds;
        128 12 "Reserved";
        /// The port's administrative state under NMX.
        140 3 "NMXAdminState" NMX_ADMIN_STATE nmx_admin_state set_nmx_admin_state: Uint<3>;
        143 1 "Reserved";
        /// The vendor's capability bits.
        144 16 "CapabilityMask" CAPABILITY_MASK capability_mask set_capability_mask: u16 as Hex;
        160 192 "Reserved";
        /// The port is a fabric network management port.
        352 1 "IsFNMPort" IS_FNM_PORT is_fnm_port set_is_fnm_port: bool;
        /// A data port serves as a fabric network management port.
        353 1 "MissionAsFNMPort" MISSION_AS_FNM_PORT
            mission_as_fnm_port set_mission_as_fnm_port: bool;
        /// QoS is configured for each virtual lane.
        354 1 "QoSConfigVLEn" QOS_CONFIG_VL_EN qos_config_vl_en set_qos_config_vl_en: bool;
        /// The port is a trunk port.
        355 1 "IsTrunkPort" IS_TRUNK_PORT is_trunk_port set_is_trunk_port: bool;
        356 20 "Reserved";
        /// SpecialPortType is valid.
        376 1 "IsSpecialPort" IS_SPECIAL_PORT is_special_port set_is_special_port: bool;
        377 3 "Reserved";
        /// The kind of special port.
        380 4 "SpecialPortType" SPECIAL_PORT_TYPE special_port_type set_special_port_type: Uint<4>;
        384 32 "Reserved";
        /// The service levels with adaptive timeouts, a bit each.
        416 16 "AdaptiveTimeoutSLMask" ADAPTIVE_TIMEOUT_SL_MASK
            adaptive_timeout_sl_mask set_adaptive_timeout_sl_mask: u16 as Hex;
        /// The service levels that may deliver out of order, a bit each.
        432 16 "OOOSLMask" OOO_SL_MASK ooo_sl_mask set_ooo_sl_mask: u16 as Hex;
        448 64 "Reserved";
    }
}
