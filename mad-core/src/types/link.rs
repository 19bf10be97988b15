//! The width and speed fields of a port, each as it is on the wire.
//!
//! A port's speeds are spread over several fields, each valid only with certain capability bits.
//! Bits above a field's width are not written.

use crate::flags;

flags! {
    /// LinkWidthEnabled, LinkWidthSupported or LinkWidthActive.
    pub struct LinkWidths(u8): 8 {
        /// One lane.
        x1 "1X",
        /// Four lanes.
        x4 "4X",
        /// Eight lanes.
        x8 "8X",
        /// Twelve lanes.
        x12 "12X",
        /// Two lanes; needs [`CapabilityMask2::link_width_2x`](super::CapabilityMask2::link_width_2x).
        x2 "2X",
        _ 3,
    }
    codes {
        /// In a Set: enable every supported width.
        ALL_SUPPORTED = 255 "AllSupported",
    }
}

impl LinkWidths {
    /// In a Set of the enabled field: no change.
    pub const NOP: Self = Self::from_bits(0);
}

flags! {
    /// LinkSpeedEnabled, LinkSpeedSupported or LinkSpeedActive: four bits.
    pub struct LinkSpeeds(u8): 4 {
        /// 2.5 Gb/s a lane.
        sdr "SDR",
        /// 5 Gb/s a lane.
        ddr "DDR",
        /// 10 Gb/s a lane.
        qdr "QDR",
        _ 5,
    }
    codes {
        /// In a Set: enable every supported speed.
        ALL_SUPPORTED = 15 "AllSupported",
    }
}

impl LinkSpeeds {
    /// In a Set of the enabled field: no change.
    pub const NOP: Self = Self::from_bits(0);
}

flags! {
    /// LinkSpeedExtSupported or LinkSpeedExtActive: four bits.
    pub struct ExtSpeeds(u8): 4 {
        /// 14.0625 Gb/s a lane.
        fdr "FDR",
        /// 25.78125 Gb/s a lane.
        edr "EDR",
        /// 53.125 Gb/s a lane.
        hdr "HDR",
        /// 106.25 Gb/s a lane.
        ndr "NDR",
        _ 4,
    }
}

flags! {
    /// LinkSpeedExtEnabled: five bits. Compare with [`DISABLED`](Self::DISABLED) before reading a flag.
    pub struct ExtSpeedsEnabled(u8): 5 {
        /// 14.0625 Gb/s a lane.
        fdr "FDR",
        /// 25.78125 Gb/s a lane.
        edr "EDR",
        /// 53.125 Gb/s a lane.
        hdr "HDR",
        /// 106.25 Gb/s a lane.
        ndr "NDR",
        _ 4,
    }
    codes {
        /// No extended speed is enabled. It is a code, not a set of flags, and is also read back.
        DISABLED = 30 "Disabled",
        /// In a Set: enable every supported extended speed.
        ALL_SUPPORTED = 31 "AllSupported",
    }
}

impl ExtSpeedsEnabled {
    /// In a Set: no change.
    pub const NOP: Self = Self::from_bits(0);
}

flags! {
    /// LinkSpeedExtSupported2 or LinkSpeedExtActive2: two bits.
    pub struct Ext2Speeds(u8): 2 {
        /// 212.5 Gb/s a lane.
        xdr "XDR",
        _ 7,
    }
}

flags! {
    /// LinkSpeedExtEnabled2: three bits.
    pub struct Ext2SpeedsEnabled(u8): 3 {
        /// 212.5 Gb/s a lane.
        xdr "XDR",
        _ 7,
    }
    codes {
        /// In a Set: enable every supported speed. Only NVIDIA's OpenSM defines this code.
        ALL_SUPPORTED = 7 "AllSupported",
    }
}

impl Ext2SpeedsEnabled {
    /// In a Set: no change.
    pub const NOP: Self = Self::from_bits(0);
}

flags! {
    /// The speed fields of Mellanox's ExtendedPortInfo.
    pub struct MlnxSpeeds(u8): 8 {
        /// 10.3125 Gb/s a lane. PortInfo shows such a link as QDR.
        fdr10 "FDR10",
        _ 7,
    }
}
