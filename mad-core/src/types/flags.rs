//! Capability masks, status and other flag words.

use core::{fmt, ops::Deref};

use bitfield_struct::bitfield;

use super::{StatusCode, flag_values, value};
use crate::layout::Format;

/// What a port supports. A switch's external ports take theirs from port 0.
#[bitfield(u32)]
#[derive(PartialEq, Eq, Hash)]
pub struct CapabilityMask {
    #[bits(1)]
    __: u32,
    /// A subnet manager runs behind the port.
    pub is_sm: bool,
    /// It keeps a queue of notices.
    pub notice: bool,
    /// It sends traps.
    pub trap: bool,
    /// It supports the optional inter-packet delays.
    pub optional_ipd: bool,
    /// It supports automatic path migration.
    pub automatic_migration: bool,
    /// It has an SL-to-VL mapping table.
    pub sl_mapping: bool,
    /// Its M_Key survives a loss of power.
    pub m_key_nvram: bool,
    /// Its P_Keys survive a loss of power.
    pub p_key_nvram: bool,
    /// It supports LedInfo.
    pub led_info: bool,
    /// No subnet manager may run behind the port.
    pub sm_disabled: bool,
    /// NodeInfo's SystemImageGUID is valid.
    pub system_image_guid: bool,
    /// It sends trap 259.
    pub p_key_switch_external_port_trap: bool,
    /// It supports CableInfo.
    pub cable_info: bool,
    /// The LinkSpeedExt fields are valid.
    pub extended_speeds: bool,
    /// CapabilityMask2 is valid.
    pub capability_mask2: bool,
    /// It has a communication manager.
    pub communication_management: bool,
    /// It has an SNMP tunnelling agent.
    pub snmp_tunneling: bool,
    /// It supports InitType and InitTypeReply.
    pub reinit: bool,
    /// It has a device management agent.
    pub device_management: bool,
    /// It has an agent for a vendor class.
    pub vendor_class: bool,
    /// Its trap 256 gives the directed route.
    pub dr_notice: bool,
    /// It sends trap 144 when this mask changes.
    pub capability_mask_notice: bool,
    /// It has a boot management agent.
    pub boot_management: bool,
    /// LinkRoundTripLatency is valid.
    pub link_round_trip_latency: bool,
    /// It supports ClientReregister.
    pub client_reregistration: bool,
    /// It sends trap 144 for other local changes.
    pub other_local_changes_notice: bool,
    /// It supports LinkSpeedWidthPairsTable.
    pub link_speed_width_pairs_table: bool,
    /// It supports VendorSpecificMadsTable.
    pub vendor_specific_mads_table: bool,
    /// It can suppress P_Key traps for multicast packets.
    pub multicast_p_key_trap_suppression: bool,
    /// SwitchInfo's MulticastFDBTop is valid.
    pub multicast_fdb_top: bool,
    /// It supports HierarchyInfo.
    pub hierarchy_info: bool,
}

/// More of what a port supports. Valid only with [`CapabilityMask::capability_mask2`].
#[bitfield(u16)]
#[derive(PartialEq, Eq, Hash)]
pub struct CapabilityMask2 {
    /// NodeDescription can be set.
    pub node_description_settable: bool,
    /// It supports PortInfoExtended.
    pub port_info_extended: bool,
    /// It supports virtual ports.
    pub virtualization: bool,
    /// It supports SwitchPortStateTable.
    pub switch_port_state_table: bool,
    /// It supports a width of two lanes.
    pub link_width_2x: bool,
    /// It supports HDR.
    pub hdr: bool,
    /// It supports the extended M_Key protection levels.
    pub m_key_protect_bits_ext: bool,
    /// It sends the enhanced trap 128.
    pub enhanced_trap128: bool,
    /// It supports PartitionTop.
    pub partition_top: bool,
    /// It supports the enhanced QoS arbiter.
    pub enhanced_qos_arbiter: bool,
    /// It supports NDR.
    pub ndr: bool,
    /// The LinkSpeedExt2 fields are valid.
    pub extended_speeds2: bool,
    /// It supports XDR.
    pub xdr: bool,
    #[bits(3)]
    __: u16,
}

/// What the subnet manager is asked to keep when a port comes up: four bits.
#[bitfield(u8)]
#[derive(PartialEq, Eq, Hash)]
pub struct InitType {
    /// Load no attribute into the port.
    pub no_load: bool,
    /// Restore what the port held before.
    pub preserve_content: bool,
    /// Keep the SA's records of the port.
    pub preserve_presence: bool,
    /// Do not bring the port up. Not used in InitTypeReply.
    pub do_not_resuscitate: bool,
    #[bits(4)]
    __: u8,
}

/// How a port belongs to a multicast group: four bits.
#[bitfield(u8)]
#[derive(PartialEq, Eq, Hash)]
pub struct JoinState {
    /// It sends and receives, and keeps the group alive.
    pub full_member: bool,
    /// It sends and receives.
    pub non_member: bool,
    /// It only sends.
    pub send_only_non_member: bool,
    /// It only sends, and keeps the group alive.
    pub send_only_full_member: bool,
    #[bits(4)]
    __: u8,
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

flag_values! {
    CapabilityMask: 32,
    CapabilityMask2: 16,
    InitType: 4,
    JoinState: 4,
    Status: 16,
}
