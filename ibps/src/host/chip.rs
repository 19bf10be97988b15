//! What is known of NVIDIA's adapters by their `hca_type`, which is the PCI device id in decimal.

use umad_sys::sysfs;

use super::Host;
use crate::base::text::split_once;

pub(super) const CONNECTX_7: u32 = 4129;
const CONNECTX_8: u32 = 4131;

/// The virtual function of a ConnectX-7, and of every later chip.
const RECENT_VIRTUAL: u32 = 4126;

/// The first number of a ConnectX-8's firmware version. A ConnectX-7's is 28.
const CONNECTX_8_FIRMWARE: u32 = 40;

pub(super) fn is_virtual(chip: u32) -> bool {
    matches!(
        chip,
        4100 | 4114 | 4116 | 4120 | 4122 | 4124 | RECENT_VIRTUAL
    )
}

impl Host<'_> {
    pub(super) fn chip(&mut self, device: u32) -> Option<u32> {
        sysfs::number(self.device_file(device, "hca_type")?.strip_prefix(b"MT")?)
    }

    /// Whether the chip is one that can divide its cable into planes.
    pub(crate) fn may_have_planes(&mut self, device: u32) -> bool {
        self.chip(device) == Some(CONNECTX_8)
    }

    /// Whether it is a virtual function. In a guest, only its type says so.
    pub(crate) fn is_virtual_function(&mut self, device: u32) -> bool {
        self.chip(device).is_some_and(is_virtual)
            || self.has_directory(self.function_path(device, "physfn"))
    }

    /// The most that a port of the device's chip can carry, in Mb/s. Many cards are sold for less.
    pub(crate) fn top_megabits(&mut self, device: u32) -> Option<u32> {
        Some(match self.chip(device)? {
            // ConnectX-2.
            26428 => 40_000,
            // ConnectX-3 and Connect-IB.
            4099 | 4100 | 4103 | 4113 | 4114 => 56_000,
            // ConnectX-4 and ConnectX-5.
            4115 | 4116 | 4119..=4122 => 100_000,
            // ConnectX-6 and BlueField-2.
            4123 | 4124 | 41686 => 200_000,
            CONNECTX_8 => 800_000,
            RECENT_VIRTUAL if self.firmware_family(device) >= Some(CONNECTX_8_FIRMWARE) => 800_000,
            // And BlueField-3.
            CONNECTX_7 | RECENT_VIRTUAL | 41692 => 400_000,
            _ => return None,
        })
    }

    fn firmware_family(&mut self, device: u32) -> Option<u32> {
        sysfs::number(split_once(self.device_file(device, "fw_ver")?, b'.')?.0)
    }
}
