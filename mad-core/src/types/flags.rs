//! Capability masks, status and other flag words.

use core::{fmt, ops::Deref};

use bitfield_struct::bitfield;

use super::{StatusCode, value};
use crate::{flags, layout::Format};

flags! {
    /// What a port supports. A switch's external ports take theirs from port 0.
    pub struct CapabilityMask(u32): 32 {
        _ 1,
        /// A subnet manager runs behind the port.
        is_sm "IsSM",
        /// It keeps a queue of notices.
        notice "IsNoticeSupported",
        /// It sends traps.
        trap "IsTrapSupported",
        /// It supports the optional inter-packet delays.
        optional_ipd "IsOptionalIPDSupported",
        /// It supports automatic path migration.
        automatic_migration "IsAutomaticMigrationSupported",
        /// It has an SL-to-VL mapping table.
        sl_mapping "IsSLMappingSupported",
        /// Its M_Key survives a loss of power.
        m_key_nvram "IsMKeyNVRAM",
        /// Its P_Keys survive a loss of power.
        p_key_nvram "IsPKeyNVRAM",
        /// It supports LedInfo.
        led_info "IsLEDInfoSupported",
        /// No subnet manager may run behind the port.
        sm_disabled "IsSMDisabled",
        /// NodeInfo's SystemImageGUID is valid.
        system_image_guid "IsSystemImageGUIDSupported",
        /// It sends trap 259.
        p_key_switch_external_port_trap "IsPKeySwitchExternalPortTrapSupported",
        /// It supports CableInfo.
        cable_info "IsCableInfoSupported",
        /// The LinkSpeedExt fields are valid.
        extended_speeds "IsExtendedSpeedsSupported",
        /// CapabilityMask2 is valid.
        capability_mask2 "IsCapabilityMask2Supported",
        /// It has a communication manager.
        communication_management "IsCommunicationManagementSupported",
        /// It has an SNMP tunnelling agent.
        snmp_tunneling "IsSNMPTunnelingSupported",
        /// It supports InitType and InitTypeReply.
        reinit "IsReinitSupported",
        /// It has a device management agent.
        device_management "IsDeviceManagementSupported",
        /// It has an agent for a vendor class.
        vendor_class "IsVendorClassSupported",
        /// Its trap 256 gives the directed route.
        dr_notice "IsDRNoticeSupported",
        /// It sends trap 144 when this mask changes.
        capability_mask_notice "IsCapabilityMaskNoticeSupported",
        /// It has a boot management agent.
        boot_management "IsBootManagementSupported",
        /// LinkRoundTripLatency is valid.
        link_round_trip_latency "IsLinkRoundTripLatencySupported",
        /// It supports ClientReregister.
        client_reregistration "IsClientReregistrationSupported",
        /// It sends trap 144 for other local changes.
        other_local_changes_notice "IsOtherLocalChangesNoticeSupported",
        /// It supports LinkSpeedWidthPairsTable.
        link_speed_width_pairs_table "IsLinkSpeedWidthPairsTableSupported",
        /// It supports VendorSpecificMadsTable.
        vendor_specific_mads_table "IsVendorSpecificMadsTableSupported",
        /// It can suppress P_Key traps for multicast packets.
        multicast_p_key_trap_suppression "IsMcastPKeyTrapSuppressionSupported",
        /// SwitchInfo's MulticastFDBTop is valid.
        multicast_fdb_top "IsMulticastFDBTopSupported",
        /// It supports HierarchyInfo.
        hierarchy_info "IsHierarchyInfoSupported",
    }
}

flags! {
    /// More of what a port supports. Valid only with [`CapabilityMask::capability_mask2`].
    pub struct CapabilityMask2(u16): 16 {
        /// NodeDescription can be set.
        node_description_settable "IsSetNodeDescriptionSupported",
        /// It supports PortInfoExtended.
        port_info_extended "IsPortInfoExtendedSupported",
        /// It supports virtual ports.
        virtualization "IsVirtualizationSupported",
        /// It supports SwitchPortStateTable.
        switch_port_state_table "IsSwitchPortStateTableSupported",
        /// It supports a width of two lanes.
        link_width_2x "IsLinkWidth2XSupported",
        /// It supports HDR.
        hdr "IsLinkSpeedHDRSupported",
        /// It supports the extended M_Key protection levels.
        m_key_protect_bits_ext "IsMKeyProtectBitsExtSupported",
        /// It sends the enhanced trap 128.
        enhanced_trap128 "IsEnhancedTrap128Supported",
        /// It supports PartitionTop.
        partition_top "IsPartitionTopSupported",
        /// It supports the enhanced QoS arbiter.
        enhanced_qos_arbiter "IsEnhancedQoSArbiterSupported",
        /// It supports NDR.
        ndr "IsLinkSpeedNDRSupported",
        /// The LinkSpeedExt2 fields are valid.
        extended_speeds2 "IsExtendedSpeeds2Supported",
        /// It supports XDR.
        xdr "IsLinkSpeedXDRSupported",
        _ 3,
    }
}

flags! {
    /// What the subnet manager is asked to keep when a port comes up: four bits.
    pub struct InitType(u8): 4 {
        /// Load no attribute into the port.
        no_load "NoLoad",
        /// Restore what the port held before.
        preserve_content "PreserveContent",
        /// Keep the SA's records of the port.
        preserve_presence "PreservePresence",
        /// Do not bring the port up. Not used in InitTypeReply.
        do_not_resuscitate "DoNotResuscitate",
        _ 4,
    }
}

flags! {
    /// How a port belongs to a multicast group: four bits.
    pub struct JoinState(u8): 4 {
        /// It sends and receives, and keeps the group alive.
        full_member "FullMember",
        /// It sends and receives.
        non_member "NonMember",
        /// It only sends.
        send_only_non_member "SendOnlyNonMember",
        /// It only sends, and keeps the group alive.
        send_only_full_member "SendOnlyFullMember",
        _ 4,
    }
}

/// The status of a response.
#[bitfield(u16)]
#[derive(PartialEq, Eq, Hash)]
pub struct Status {
    /// The agent is busy and dropped the request; it may be sent again.
    pub busy: bool,
    /// The request must go elsewhere, as the ClassPortInfo in the response says.
    pub redirect: bool,
    /// Why the request was invalid.
    #[bits(3, into = code_bits)]
    pub code: StatusCode,
    #[bits(3)]
    __: u8,
    /// A code that the management class defines, such as an [`SaStatus`](crate::sa::SaStatus).
    pub class_specific: u8,
}

/// Masks again, so that the compiler can drop the range assertion in the generated setter.
const fn code_bits(code: StatusCode) -> u8 {
    code.bits() & 7
}

impl Status {
    /// Success.
    pub const OK: Self = Self::new();

    /// The request must go where the ClassPortInfo in the response says.
    pub const REDIRECT: Self = Self::from_bits(0x0002);

    /// The status that reports `code` alone.
    #[inline]
    pub const fn from_code(code: StatusCode) -> Self {
        Self::from_bits((code.bits() as u16) << 2)
    }

    /// Whether every bit is clear.
    #[inline]
    pub const fn is_ok(self) -> bool {
        self.into_bits() == 0
    }
}

/// Shows `OK`, or the bits and what is known of them, such as `0x001c (InvalidValue)`.
impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_ok() {
            return f.write_str("OK");
        }
        write!(f, "{:#06x}", self.into_bits())?;
        let code = self.code();
        let meanings = [
            self.busy().then_some("Busy"),
            self.redirect().then_some("Redirect"),
            code.name().filter(|_| code != StatusCode::NONE),
        ];
        let mut meanings = meanings.into_iter().flatten();
        let Some(first) = meanings.next() else {
            return Ok(());
        };
        write!(f, " ({first}")?;
        meanings.try_for_each(|meaning| write!(f, ", {meaning}"))?;
        f.write_str(")")
    }
}

/// The status of a directed-route SMP: a [`Status`] without its top bit, where the direction is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct DirectedStatus(Status);

impl From<Status> for DirectedStatus {
    /// Drops the top bit.
    #[inline(always)]
    fn from(status: Status) -> Self {
        Self(Status::from_bits(status.into_bits() & 0x7fff))
    }
}

impl From<DirectedStatus> for Status {
    #[inline(always)]
    fn from(status: DirectedStatus) -> Self {
        status.0
    }
}

impl fmt::Display for DirectedStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl Deref for DirectedStatus {
    type Target = Status;

    #[inline(always)]
    fn deref(&self) -> &Status {
        &self.0
    }
}

value!(
    DirectedStatus,
    15,
    Format::Hex,
    |raw| Status::from_bits(raw as u16).into(),
    |this| this.0.into_bits()
);

value!(
    Status,
    16,
    Format::Hex,
    |raw| Self::from_bits(raw as u16),
    |this| this.into_bits()
);
