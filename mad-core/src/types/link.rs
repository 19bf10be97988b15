//! The width and speed fields of a port, each as it is on the wire.
//!
//! A port's speeds are spread over several fields, each valid only with certain capability bits.
//! Bits above a field's width are not written.

use core::fmt;

use bitfield_struct::bitfield;

use super::flag_values;

/// LinkWidthEnabled, LinkWidthSupported or LinkWidthActive.
#[bitfield(u8)]
#[derive(PartialEq, Eq, Hash)]
pub struct LinkWidths {
    /// One lane.
    pub x1: bool,
    /// Four lanes.
    pub x4: bool,
    /// Eight lanes.
    pub x8: bool,
    /// Twelve lanes.
    pub x12: bool,
    /// Two lanes; needs [`CapabilityMask2::link_width_2x`](super::CapabilityMask2::link_width_2x).
    pub x2: bool,
    #[bits(3)]
    __: u8,
}

impl LinkWidths {
    /// In a Set of the enabled field: no change.
    pub const NOP: Self = Self::from_bits(0);
    /// In a Set: enable every supported width.
    pub const ALL_SUPPORTED: Self = Self::from_bits(255);
}

/// LinkSpeedEnabled, LinkSpeedSupported or LinkSpeedActive: four bits.
#[bitfield(u8)]
#[derive(PartialEq, Eq, Hash)]
pub struct LinkSpeeds {
    /// 2.5 Gb/s a lane.
    pub sdr: bool,
    /// 5 Gb/s a lane.
    pub ddr: bool,
    /// 10 Gb/s a lane.
    pub qdr: bool,
    #[bits(5)]
    __: u8,
}

impl LinkSpeeds {
    /// In a Set of the enabled field: no change.
    pub const NOP: Self = Self::from_bits(0);
    /// In a Set: enable every supported speed.
    pub const ALL_SUPPORTED: Self = Self::from_bits(15);
}

/// LinkSpeedExtSupported or LinkSpeedExtActive: four bits.
#[bitfield(u8)]
#[derive(PartialEq, Eq, Hash)]
pub struct ExtSpeeds {
    /// 14.0625 Gb/s a lane.
    pub fdr: bool,
    /// 25.78125 Gb/s a lane.
    pub edr: bool,
    /// 53.125 Gb/s a lane.
    pub hdr: bool,
    /// 106.25 Gb/s a lane.
    pub ndr: bool,
    #[bits(4)]
    __: u8,
}

/// LinkSpeedExtEnabled: five bits. Compare with [`DISABLED`](Self::DISABLED) before reading a flag.
#[bitfield(u8, debug = false)]
#[derive(PartialEq, Eq, Hash)]
pub struct ExtSpeedsEnabled {
    /// 14.0625 Gb/s a lane.
    pub fdr: bool,
    /// 25.78125 Gb/s a lane.
    pub edr: bool,
    /// 53.125 Gb/s a lane.
    pub hdr: bool,
    /// 106.25 Gb/s a lane.
    pub ndr: bool,
    #[bits(4)]
    __: u8,
}

impl ExtSpeedsEnabled {
    /// In a Set: no change.
    pub const NOP: Self = Self::from_bits(0);
    /// No extended speed is enabled. It is a code, not a set of flags, and is also read back.
    pub const DISABLED: Self = Self::from_bits(30);
    /// In a Set: enable every supported extended speed.
    pub const ALL_SUPPORTED: Self = Self::from_bits(31);
}

/// Shows the two codes by name, since their bits are no speeds.
impl fmt::Debug for ExtSpeedsEnabled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::DISABLED => f.write_str("ExtSpeedsEnabled::DISABLED"),
            Self::ALL_SUPPORTED => f.write_str("ExtSpeedsEnabled::ALL_SUPPORTED"),
            _ => f
                .debug_struct("ExtSpeedsEnabled")
                .field("fdr", &self.fdr())
                .field("edr", &self.edr())
                .field("hdr", &self.hdr())
                .field("ndr", &self.ndr())
                .finish(),
        }
    }
}

/// LinkSpeedExtSupported2 or LinkSpeedExtActive2: two bits.
#[bitfield(u8)]
#[derive(PartialEq, Eq, Hash)]
pub struct Ext2Speeds {
    /// 212.5 Gb/s a lane.
    pub xdr: bool,
    #[bits(7)]
    __: u8,
}

/// LinkSpeedExtEnabled2: three bits.
#[bitfield(u8)]
#[derive(PartialEq, Eq, Hash)]
pub struct Ext2SpeedsEnabled {
    /// 212.5 Gb/s a lane.
    pub xdr: bool,
    #[bits(7)]
    __: u8,
}

impl Ext2SpeedsEnabled {
    /// In a Set: no change.
    pub const NOP: Self = Self::from_bits(0);
    /// In a Set: enable every supported speed. Only NVIDIA's OpenSM defines this code.
    pub const ALL_SUPPORTED: Self = Self::from_bits(7);
}

/// The speed fields of Mellanox's ExtendedPortInfo.
#[bitfield(u8)]
#[derive(PartialEq, Eq, Hash)]
pub struct MlnxSpeeds {
    /// 10.3125 Gb/s a lane. PortInfo shows such a link as QDR.
    pub fdr10: bool,
    #[bits(7)]
    __: u8,
}

flag_values! {
    LinkWidths: 8,
    LinkSpeeds: 4,
    ExtSpeeds: 4,
    ExtSpeedsEnabled: 5,
    Ext2Speeds: 2,
    Ext2SpeedsEnabled: 3,
    MlnxSpeeds: 8,
}
