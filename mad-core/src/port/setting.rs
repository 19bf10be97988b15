//! The fields that a change can write, as plain numbers.

use super::end::End;
use super::rate::EXT_DISABLED;
use crate::smp::{MlnxExtendedPortInfo, PortInfo};
use crate::types::*;

/// A writable field. Its values are those of the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    /// LinkSpeedEnabled: 1 SDR, 2 DDR, 4 QDR; 15 all that are supported; 0 no change.
    Speed,
    /// LinkSpeedExtEnabled: 1 FDR, 2 EDR, 4 HDR, 8 NDR; 30 none; 31 all supported; 0 no change.
    ExtSpeed,
    /// LinkSpeedExtEnabled2: 1 XDR; 7 all that are supported; 0 no change.
    ExtSpeed2,
    /// The FDR10 bit of LinkSpeedEnabled in Mellanox's ExtendedPortInfo.
    Fdr10,
    /// LinkWidthEnabled: 1 1X, 2 4X, 4 8X, 8 12X, 16 2X; 255 all that are supported; 0 no change.
    Width,
    /// OperationalVLs, from 1 (VL0) to 5 (VL0-14).
    VirtualLanes,
    /// NeighborMTU, from 1 (256 bytes) to 5 (4096).
    Mtu,
    /// The LID, which must be [known to be free](super::Change::lid_vacancy).
    Lid,
    /// MasterSMLID.
    SmLid,
    /// LMC.
    Lmc,
    /// The M_Key.
    MKey,
    /// M_KeyLeasePeriod, in seconds.
    MKeyLease,
    /// M_KeyProtectBits.
    MKeyProtect,
}

const COUNT: usize = Setting::ALL.len();

impl Setting {
    /// Every setting.
    pub const ALL: &'static [Self] = &[
        Self::Speed,
        Self::ExtSpeed,
        Self::ExtSpeed2,
        Self::Fdr10,
        Self::Width,
        Self::VirtualLanes,
        Self::Mtu,
        Self::Lid,
        Self::SmLid,
        Self::Lmc,
        Self::MKey,
        Self::MKeyLease,
        Self::MKeyProtect,
    ];

    /// The lowest and highest value. A width can also be 255.
    pub const fn range(self) -> (u64, u64) {
        let (lowest, highest): (u8, u16) = match self {
            Self::Speed => (0, 15),
            Self::ExtSpeed | Self::Width => (0, 31),
            Self::ExtSpeed2 | Self::Lmc => (0, 7),
            Self::Fdr10 => (0, 1),
            Self::VirtualLanes | Self::Mtu => (1, 5),
            Self::Lid | Self::SmLid => (1, 0xbfff),
            Self::MKeyLease => (0, 0xffff),
            Self::MKeyProtect => (0, 3),
            Self::MKey => return (0, u64::MAX),
        };
        (lowest as u64, highest as u64)
    }

    /// Whether it limits the speed or width, and so takes effect at the next link training.
    pub const fn is_rate(self) -> bool {
        matches!(
            self,
            Self::Speed | Self::ExtSpeed | Self::ExtSpeed2 | Self::Fdr10 | Self::Width
        )
    }

    /// Its value at a port. Fields that the port's capabilities do not cover read as "none".
    pub fn read(self, end: &End) -> u64 {
        self.read_from(end, &end.info)
    }

    /// Its value in `info`, which came from `end`'s port.
    pub(super) fn read_from(self, end: &End, info: &PortInfo) -> u64 {
        let value = match self {
            Self::Speed => info.link_speed_enabled().into_bits().into(),
            Self::ExtSpeed => info.link_speed_ext_enabled().into_bits().into(),
            Self::ExtSpeed2 => info.link_speed_ext_enabled2().into_bits().into(),
            Self::Fdr10 => end
                .vendor
                .info()
                .map_or(0, |vendor| vendor.link_speed_enabled().into_bits() & 1)
                .into(),
            Self::Width => info.link_width_enabled().into_bits().into(),
            Self::VirtualLanes => info.operational_vls().bits().into(),
            Self::Mtu => info.neighbor_mtu().bits().into(),
            Self::Lid => info.lid().0.into(),
            Self::SmLid => info.master_smlid().0.into(),
            Self::Lmc => info.lmc().get().into(),
            Self::MKey => info.m_key().0,
            Self::MKeyLease => info.m_key_lease_period().into(),
            Self::MKeyProtect => info.m_key_protect_bits().get().into(),
        };
        self.spelled_out(
            end,
            if self != Self::Fdr10 && self.supported(end) == Some(0) {
                0
            } else {
                value
            },
        )
    }

    /// The bits that the port supports, if this is a mask.
    pub(super) fn supported(self, end: &End) -> Option<u8> {
        let (info, capabilities) = (&end.info, end.capabilities());
        Some(match self {
            Self::Speed => info.link_speed_supported().into_bits(),
            Self::ExtSpeed if capabilities.extended_speeds() => {
                info.link_speed_ext_supported().into_bits()
            }
            Self::ExtSpeed2 if capabilities.extended_speeds2() => {
                info.link_speed_ext_supported2().into_bits()
            }
            Self::ExtSpeed | Self::ExtSpeed2 => 0,
            Self::Fdr10 => end
                .vendor
                .info()
                .map_or(0, |vendor| vendor.link_speed_supported().into_bits() & 1),
            Self::Width => info.link_width_supported().into_bits(),
            _ => return None,
        })
    }

    /// One spelling for each meaning, so that values compare: "all" becomes the supported bits, and
    /// no extended speed becomes its code.
    pub(super) fn spelled_out(self, end: &End, value: u64) -> u64 {
        let value = match (self, value) {
            (Self::Speed, 15)
            | (Self::ExtSpeed, 31)
            | (Self::ExtSpeed2, 7)
            | (Self::Width, 255) => self.supported(end).unwrap_or(0).into(),
            _ => value,
        };
        if self == Self::ExtSpeed && value == 0 {
            EXT_DISABLED.into()
        } else {
            value
        }
    }

    /// Whether the port may be keeping its true value from us, and showing 0.
    pub(super) fn is_hidden(self, end: &End) -> bool {
        self == Self::MKey && end.info.hides_m_key()
    }

    /// Whether writing `value` leaves the field as it is.
    pub(super) fn is_no_change(self, value: u64) -> bool {
        value == 0 && self.is_rate() && self != Self::Fdr10
    }

    /// Whether a value that was read can be written back. An unassigned LID cannot, nor XDR's being
    /// off.
    pub(super) fn can_restore(self, value: u64) -> bool {
        let (lowest, highest) = self.range();
        (lowest..=highest).contains(&value) && !self.is_no_change(value)
    }

    pub(super) fn write(
        self,
        info: &mut PortInfo,
        vendor: Option<&mut MlnxExtendedPortInfo>,
        value: u64,
    ) {
        let byte = value as u8;
        match self {
            Self::Speed => info.set_link_speed_enabled(LinkSpeeds::from_bits(byte)),
            Self::ExtSpeed => info.set_link_speed_ext_enabled(ExtSpeedsEnabled::from_bits(byte)),
            Self::ExtSpeed2 => info.set_link_speed_ext_enabled2(Ext2SpeedsEnabled::from_bits(byte)),
            Self::Fdr10 => {
                if let Some(vendor) = vendor {
                    let others = vendor.link_speed_enabled().into_bits() & !1;
                    vendor.set_link_speed_enabled(MlnxSpeeds::from_bits(others | byte));
                }
            }
            Self::Width => info.set_link_width_enabled(LinkWidths::from_bits(byte)),
            Self::VirtualLanes => info.set_operational_vls(VirtualLanes::from_bits(byte)),
            Self::Mtu => info.set_neighbor_mtu(Mtu::from_bits(byte)),
            Self::Lid => info.set_lid(Lid(value as u16)),
            Self::SmLid => info.set_master_smlid(Lid(value as u16)),
            Self::Lmc => info.set_lmc(Uint::truncate(byte.into())),
            Self::MKey => info.set_m_key(Key(value)),
            Self::MKeyLease => info.set_m_key_lease_period(value as u16),
            Self::MKeyProtect => info.set_m_key_protect_bits(Uint::truncate(byte.into())),
        }
    }
}

/// A value for some of the settings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Values {
    present: u16,
    values: [u64; COUNT],
}

impl Values {
    pub(super) const NONE: Self = Self {
        present: 0,
        values: [0; COUNT],
    };

    /// The value of a setting, if it has one.
    pub fn get(&self, setting: Setting) -> Option<u64> {
        self.values
            .get(setting as usize)
            .copied()
            .filter(|_| self.present >> setting as u16 & 1 != 0)
    }

    /// Each setting that has a value, and the value.
    pub fn iter(&self) -> impl Iterator<Item = (Setting, u64)> {
        Setting::ALL
            .iter()
            .filter_map(|&setting| Some((setting, self.get(setting)?)))
    }

    /// Whether no setting has a value.
    pub fn is_empty(&self) -> bool {
        self.present == 0
    }

    /// Whether a speed or width has a value.
    pub fn has_rates(&self) -> bool {
        self.iter().any(|(setting, _)| setting.is_rate())
    }

    pub(super) fn put(&mut self, setting: Setting, value: Option<u64>) {
        self.present =
            self.present & !(1 << setting as u16) | u16::from(value.is_some()) << setting as u16;
        if let Some(slot) = self.values.get_mut(setting as usize) {
            *slot = value.unwrap_or(0);
        }
    }
}

impl core::fmt::Debug for Values {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let shown = self
            .iter()
            .map(|(setting, value)| (setting, (setting != Setting::MKey).then_some(value)));
        f.debug_map().entries(shown).finish()
    }
}
