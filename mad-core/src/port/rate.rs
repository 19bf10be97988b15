//! Speeds and widths, gathered from the several fields and capability bits that hold them.

use crate::smp::{MlnxExtendedPortInfo, NodeInfo, PortInfo};
use crate::types::{CapabilityMask2, ExtSpeedsEnabled};

/// LinkSpeedExtEnabled's code for "none". It is not a set of bits.
pub(super) const EXT_DISABLED: u8 = ExtSpeedsEnabled::DISABLED.into_bits();

/// Declares values in rising order, and a set of them in which bit n is the nth.
macro_rules! ranked {
    ($(#[$doc:meta])* $one:ident, $(#[$set_doc:meta])* $set:ident { $($variant:ident $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum $one {
            $(#[doc = $name] $variant,)*
        }

        impl $one {
            /// Every value, in rising order.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// The usual name, in capitals.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        $(#[$set_doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $set(u16);

        impl $set {
            /// Every value up to `ceiling`, and that one.
            pub const fn up_to(ceiling: $one) -> Self {
                Self((2_u16 << ceiling as u16).wrapping_sub(1))
            }

            /// Whether `value` is a member.
            pub const fn contains(self, value: $one) -> bool {
                self.0 >> value as u16 & 1 != 0
            }

            /// The members of both sets.
            #[must_use]
            pub const fn common(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }

            /// The highest member, unless the set is empty.
            pub fn highest(self) -> Option<$one> {
                $one::ALL.get(self.0.checked_ilog2()? as usize).copied()
            }

            /// The members, in rising order.
            pub fn iter(self) -> impl Iterator<Item = $one> {
                $one::ALL.iter().copied().filter(move |&value| self.contains(value))
            }
        }
    };
}

ranked! {
    /// The signalling rate of a lane.
    Speed,
    /// A set of speeds.
    Speeds {
        Sdr "SDR",
        Ddr "DDR",
        Qdr "QDR",
        Fdr10 "FDR10",
        Fdr "FDR",
        Edr "EDR",
        Hdr "HDR",
        Ndr "NDR",
        Xdr "XDR",
    }
}

ranked! {
    /// The number of lanes in a link.
    Width,
    /// A set of widths.
    Widths {
        X1 "1X",
        X2 "2X",
        X4 "4X",
        X8 "8X",
        X12 "12X",
    }
}

impl Speed {
    /// The rate of a link of this speed and `width` in Mb/s, rounded as Linux and vendors name it.
    pub const fn megabits(self, width: Width) -> u32 {
        let lane: u32 = match self {
            Self::Sdr => 2_500,
            Self::Ddr => 5_000,
            Self::Qdr | Self::Fdr10 => 10_000,
            Self::Fdr => 14_000,
            Self::Edr => 25_000,
            Self::Hdr => 50_000,
            Self::Ndr => 100_000,
            Self::Xdr => 200_000,
        };
        lane.wrapping_mul(width.lanes() as u32)
    }
}

impl Width {
    /// The number of lanes.
    pub const fn lanes(self) -> u8 {
        match self {
            Self::X1 => 1,
            Self::X2 => 2,
            Self::X4 => 4,
            Self::X8 => 8,
            Self::X12 => 12,
        }
    }
}

impl Speeds {
    fn from_wire(base: u8, vendor: u8, ext: u8, ext2: u8) -> Self {
        Self(u16::from(base & 7 | (vendor & 1) << 3 | (ext & 15) << 4) | u16::from(ext2 & 1) << 8)
    }

    /// The bits of the base, extended, second extended and vendor fields.
    pub(super) fn to_wire(self) -> [u8; 4] {
        let [low, high] = self.0.to_le_bytes();
        [low & 7, low >> 4, high, low >> 3 & 1]
    }
}

impl Widths {
    /// 2X came late, so on the wire it follows 12X.
    fn from_wire(bits: u8) -> Self {
        Self((bits & 1 | (bits & 0x10) >> 3 | (bits & 0x0e) << 1).into())
    }

    pub(super) fn to_wire(self) -> u8 {
        let bits = self.0 as u8;
        bits & 1 | (bits & 2) << 3 | bits >> 1 & 0x0e
    }
}

/// Which of a node's speed and width fields mean anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    extended_speeds: bool,
    second_mask: CapabilityMask2,
}

impl Capabilities {
    /// Reads the masks of an adapter's port, or of a switch's port 0: its other ports have none.
    pub fn of(management: &PortInfo) -> Self {
        let first = management.capability_mask();
        Self {
            extended_speeds: first.extended_speeds(),
            second_mask: match first.capability_mask2() {
                true => management.capability_mask2(),
                false => CapabilityMask2::new(),
            },
        }
    }

    /// Whether the LinkSpeedExt fields are valid.
    pub fn extended_speeds(self) -> bool {
        self.extended_speeds
    }

    /// Whether the LinkSpeedExt2 fields are valid.
    pub fn extended_speeds2(self) -> bool {
        self.second_mask.extended_speeds2()
    }
}

/// What a port supports, has enabled, and runs at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rates {
    /// The speeds that the hardware has.
    pub speeds_supported: Speeds,
    /// The speeds that the next training may choose.
    pub speeds_enabled: Speeds,
    /// The active speed. It means nothing unless the link is up.
    pub speed: Option<Speed>,
    /// The widths that the hardware has.
    pub widths_supported: Widths,
    /// The widths that the next training may choose.
    pub widths_enabled: Widths,
    /// The active width. It means nothing unless the link is up.
    pub width: Option<Width>,
}

impl Rates {
    /// Gathers a port's fields. Without the vendor attribute, FDR10 reads as QDR.
    pub fn new(
        info: &PortInfo,
        capabilities: Capabilities,
        vendor: Option<&MlnxExtendedPortInfo>,
    ) -> Self {
        let second = capabilities.second_mask;
        let valid = Speeds::from_wire(
            7,
            vendor.is_some().into(),
            if capabilities.extended_speeds { 15 } else { 0 },
            second.extended_speeds2().into(),
        );
        let claimed = Speeds::from_wire(
            7,
            1,
            3 | u8::from(second.hdr()) << 2 | u8::from(second.ndr()) << 3,
            second.xdr().into(),
        );
        let vendor = vendor.unwrap_or(const { &MlnxExtendedPortInfo::new() });
        let speeds_supported = Speeds::from_wire(
            info.link_speed_supported().into_bits(),
            vendor.link_speed_supported().into_bits(),
            info.link_speed_ext_supported().into_bits(),
            info.link_speed_ext_supported2().into_bits(),
        )
        .common(valid)
        .common(claimed);
        let enabled = Speeds::from_wire(
            info.link_speed_enabled().into_bits(),
            vendor.link_speed_enabled().into_bits(),
            match info.link_speed_ext_enabled().into_bits() {
                EXT_DISABLED => 0,
                bits => bits,
            },
            info.link_speed_ext_enabled2().into_bits(),
        );
        let active = Speeds::from_wire(
            info.link_speed_active().into_bits(),
            vendor.link_speed_active().into_bits(),
            info.link_speed_ext_active().into_bits(),
            info.link_speed_ext_active2().into_bits(),
        );
        let widths_claimed = 0x0f | u8::from(second.link_width_2x()) << 4;
        let widths_supported =
            Widths::from_wire(info.link_width_supported().into_bits() & widths_claimed);
        Self {
            speeds_supported,
            speeds_enabled: enabled.common(speeds_supported),
            speed: active.common(valid).highest(),
            widths_supported,
            widths_enabled: Widths::from_wire(info.link_width_enabled().into_bits())
                .common(widths_supported),
            width: Widths::from_wire(info.link_width_active().into_bits()).highest(),
        }
    }

    /// The active rate in Mb/s. It means nothing unless the link is up.
    pub fn megabits(&self) -> Option<u32> {
        Some(self.speed?.megabits(self.width?))
    }
}

/// Whether the node is a device known to answer Mellanox's ExtendedPortInfo, which holds FDR10.
///
/// Other devices may stay silent, which costs a timeout.
pub fn has_vendor_port_info(node: &NodeInfo) -> bool {
    const BULL: u32 = 0x119f;
    match node.device_id() {
        0x1003..=0x101b | 0xa2d2 | 0xc738..=0xc73b | 0xc839 | 0xcb20 | 0xcf08 | 0xcf09 | 0xd2f0 => {
            true
        }
        0x1b02
        | 0x1b33
        | 0x1b40
        | 0x1b41
        | 0x1b50
        | 0x1b60
        | 0x1b61
        | 0x1b73
        | 0x1b83
        | 0x1b93
        | 0x1b94
        | 0x1ba0
        | 0x1bb4
        | 0x1bb5
        | 0x1bc4..=0x1bc6
        | 0x1bd0..=0x1bd5
        | 0x1bf0 => node.vendor_id().get() == BULL,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Supported, enabled and active for width, speed and extended speed; then byte 56 and the masks.
    fn port(
        width: [u8; 3],
        speed: [u8; 3],
        ext: [u8; 3],
        ext2: u8,
        mask: u16,
        mask2: u16,
    ) -> PortInfo {
        let mut bytes = [0; 64];
        (bytes[30], bytes[29], bytes[31]) = width.into();
        (bytes[32], bytes[35]) = (speed[0] << 4, speed[2] << 4 | speed[1]);
        (bytes[62], bytes[63], bytes[56]) = (ext[2] << 4 | ext[0], ext[1], ext2);
        bytes[22..24].copy_from_slice(&mask.to_be_bytes());
        bytes[60..62].copy_from_slice(&mask2.to_be_bytes());
        PortInfo::from_bytes(bytes)
    }

    fn rates(info: &PortInfo) -> Rates {
        Rates::new(info, Capabilities::of(info), None)
    }

    #[test]
    fn a_real_connectx5_runs_at_4x_edr() {
        let rates = rates(&port([3, 3, 2], [7, 7, 4], [3, 3, 2], 0, 0x4000, 0));
        assert_eq!(
            (rates.speed, rates.width),
            (Some(Speed::Edr), Some(Width::X4))
        );
        assert_eq!(rates.megabits(), Some(100_000));
        assert!(
            rates
                .speeds_enabled
                .iter()
                .map(Speed::name)
                .eq(["SDR", "DDR", "QDR", "FDR", "EDR"])
        );
    }

    #[test]
    fn each_field_counts_only_with_its_capability_bits() {
        // A synthetic XDR port at 2X.
        let with = |mask, mask2| {
            rates(&port(
                [0x13, 0x13, 0x10],
                [7, 7, 0],
                [15, 15, 8],
                0b0010_1001,
                mask,
                mask2,
            ))
        };
        let highest = |mask, mask2| with(mask, mask2).speeds_supported.highest();
        assert_eq!(highest(0, 0xffff), Some(Speed::Qdr));
        assert_eq!(highest(0x4000, 0xffff), Some(Speed::Edr));
        assert_eq!(highest(0xc000, 1 << 5), Some(Speed::Hdr));
        assert_eq!(highest(0xc000, 1 << 10), Some(Speed::Ndr));
        assert_eq!(highest(0xc000, 3 << 11), Some(Speed::Xdr));
        assert_eq!(with(0xc000, 0xffff).megabits(), Some(400_000));
        assert!(!with(0xc000, 0).widths_supported.contains(Width::X2));
        assert!(with(0xc000, 1 << 4).widths_supported.contains(Width::X2));
    }

    #[test]
    fn thirty_is_a_code_and_not_four_speeds() {
        let rates = rates(&port([3, 3, 2], [7, 7, 4], [3, 30, 0], 0, 0x4000, 0));
        assert_eq!(rates.speeds_enabled.highest(), Some(Speed::Qdr));
    }

    #[test]
    fn ceilings_give_the_bits_of_the_wire() {
        let widths = [0x01, 0x11, 0x13, 0x17, 0x1f];
        assert!(
            Width::ALL
                .iter()
                .map(|&width| Widths::up_to(width).to_wire())
                .eq(widths)
        );
        assert_eq!(Speeds::up_to(Speed::Qdr).to_wire(), [7, 0, 0, 0]);
        assert_eq!(Speeds::up_to(Speed::Edr).to_wire(), [7, 3, 0, 1]);
        assert_eq!(Speeds::up_to(Speed::Xdr).to_wire(), [7, 15, 1, 1]);
    }
}
