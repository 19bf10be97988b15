//! What a port can do and what its link is doing, as PortInfo shows them.

use crate::{
    port::{Speed, Width},
    smp::PortInfo,
    types::{
        CapabilityMask, CapabilityMask2, Ext2Speeds, ExtSpeeds, LinkSpeeds, LinkWidths, Mtu,
        PhysicalState, PortState, Uint, VirtualLanes,
    },
};

/// The most entries that an arbitration table can have.
pub(super) const MAX_ARBITRATION_ENTRIES: u8 = 64;

/// What a port can do. Start from [`new`](Self::new), and change what differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Abilities {
    /// The widths that it can train to.
    pub widths: &'static [Width],
    /// The speeds that it can train to. PortInfo shows FDR10 as QDR.
    pub speeds: &'static [Speed],
    /// The largest payload: 4096 bytes at first.
    pub mtu: Mtu,
    /// The data lanes: one at first.
    pub lanes: VirtualLanes,
    /// The entries of the low-priority arbitration table, up to 64: none at first.
    pub low_priority_entries: u8,
    /// The same for the high-priority table.
    pub high_priority_entries: u8,
    /// The longest that an answer takes: 4.096 µs times two to this power, and 17 ms at first.
    pub response_time: Uint<5>,
    /// What the rest of the node offers, such as a subnet manager or ClientReregister. The bits for
    /// speeds and widths, and for what the agent itself does, are added.
    pub mask: CapabilityMask,
    /// The same for the second mask.
    pub mask2: CapabilityMask2,
    added_widths: u8,
    added_speeds: u16,
}

impl Abilities {
    /// A port with these widths and speeds, and one data lane.
    pub const fn new(widths: &'static [Width], speeds: &'static [Speed]) -> Self {
        Self {
            widths,
            speeds,
            mtu: Mtu::BYTES_4096,
            lanes: VirtualLanes::VL0,
            low_priority_entries: 0,
            high_priority_entries: 0,
            response_time: Uint::truncate(12),
            mask: CapabilityMask::new(),
            mask2: CapabilityMask2::new(),
            added_widths: 0,
            added_speeds: 0,
        }
    }

    /// Adds to [`widths`](Self::widths) one that is only known at run time.
    pub fn add_width(&mut self, width: Width) {
        self.added_widths |= width_bit(width);
    }

    /// The same for a speed.
    pub fn add_speed(&mut self, speed: Speed) {
        self.added_speeds |= speed_bits(speed);
    }

    /// Writes the read-only fields that tell of these abilities.
    pub fn describe(&self, info: &mut PortInfo) {
        let widths = self
            .widths
            .iter()
            .fold(self.added_widths, |all, &one| all | width_bit(one));
        let speeds = self
            .speeds
            .iter()
            .fold(self.added_speeds, |all, &one| all | speed_bits(one));
        let widths = LinkWidths::from_bits(widths);
        let (base, ext, ext2) = speed_fields(speeds);
        info.set_link_width_supported(widths);
        info.set_link_speed_supported(base);
        info.set_link_speed_ext_supported(ext);
        info.set_link_speed_ext_supported2(ext2);

        let implied = CapabilityMask2::new()
            .with_link_width_2x(widths.x2())
            .with_hdr(ext.hdr())
            .with_ndr(ext.ndr())
            .with_extended_speeds2(ext2.xdr())
            .with_xdr(ext2.xdr());
        let mask2 = self.mask2.into_bits() | implied.into_bits();
        info.set_capability_mask2(CapabilityMask2::from_bits(mask2));
        info.set_capability_mask(
            self.mask
                .with_extended_speeds(ext.into_bits() | ext2.into_bits() != 0)
                .with_capability_mask2(mask2 != 0),
        );

        info.set_mtu_cap(self.mtu);
        info.set_vl_cap(self.lanes);
        info.set_vl_arbitration_low_cap(self.low_priority_entries.min(MAX_ARBITRATION_ENTRIES));
        info.set_vl_arbitration_high_cap(self.high_priority_entries.min(MAX_ARBITRATION_ENTRIES));
        info.set_resp_time_value(self.response_time);
    }
}

/// What a link is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Link {
    /// Silent until the other end polls.
    Sleeping,
    /// Looking for the other end.
    Polling,
    /// Turned off.
    Disabled,
    /// Agreeing on a width and a speed.
    Training,
    /// Trained.
    Up(Width, Speed),
    /// Retraining after errors. An Active port stays so.
    Recovering,
}

impl Link {
    /// Writes the link's state, width and speed, and makes PortState follow: Down without a link,
    /// and Initialize when one comes up.
    pub fn update(self, info: &mut PortInfo) {
        info.set_port_physical_state(match self {
            Self::Sleeping => PhysicalState::SLEEP,
            Self::Polling => PhysicalState::POLLING,
            Self::Disabled => PhysicalState::DISABLED,
            Self::Training => PhysicalState::TRAINING,
            Self::Up(..) => PhysicalState::LINK_UP,
            Self::Recovering => PhysicalState::ERROR_RECOVERY,
        });
        info.set_port_state(match (self, info.port_state()) {
            (Self::Up(..), PortState::NOP | PortState::DOWN) => PortState::INITIALIZE,
            (Self::Up(..), state) | (Self::Recovering, state @ PortState::ACTIVE) => state,
            _ => PortState::DOWN,
        });
        if let Self::Up(width, speed) = self {
            let (base, ext, ext2) = speed_fields(speed_bits(speed));
            info.set_link_width_active(LinkWidths::from_bits(width_bit(width)));
            // A manager that knows no extended speeds reads only the base field, and needs a value.
            info.set_link_speed_active(match base.into_bits() {
                0 => base.with_qdr(true),
                _ => base,
            });
            info.set_link_speed_ext_active(ext);
            info.set_link_speed_ext_active2(ext2);
        }
    }
}

fn width_bit(width: Width) -> u8 {
    match width {
        Width::X1 => 0x01,
        Width::X4 => 0x02,
        Width::X8 => 0x04,
        Width::X12 => 0x08,
        Width::X2 => 0x10,
    }
}

/// A hexadecimal digit for each of the three speed fields.
fn speed_bits(speed: Speed) -> u16 {
    match speed {
        Speed::Sdr => 0x001,
        Speed::Ddr => 0x002,
        Speed::Qdr | Speed::Fdr10 => 0x004,
        Speed::Fdr => 0x010,
        Speed::Edr => 0x020,
        Speed::Hdr => 0x040,
        Speed::Ndr => 0x080,
        Speed::Xdr => 0x100,
    }
}

fn speed_fields(bits: u16) -> (LinkSpeeds, ExtSpeeds, Ext2Speeds) {
    let [low, high] = bits.to_le_bytes();
    (
        LinkSpeeds::from_bits(low & 0xf),
        ExtSpeeds::from_bits(low >> 4),
        Ext2Speeds::from_bits(high),
    )
}
