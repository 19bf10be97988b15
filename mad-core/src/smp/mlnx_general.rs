//! The pages of Mellanox's GeneralInfo. Firmware releases add fields in the bits not described here.

use super::id;
use crate::layout::layout;

layout! {
    /// The hardware page of Mellanox's GeneralInfo.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct MlnxGeneralInfoHw("MlnxGeneralInfo_HW", 32): smp(id::MLNX_GENERAL_INFO, (), if 0xffff_ffff is 0) {
        /// The revision of the hardware.
        0 16 "DeviceHWRevision" DEVICE_HW_REVISION
            device_hw_revision set_device_hw_revision: u16 as Hex;
        /// The id of the device.
        16 16 "DeviceID" DEVICE_ID device_id set_device_id: u16 as Hex;
        32 48 "Unknown";
        /// The id of the chip.
        80 16 "HWDevID" HW_DEV_ID hw_dev_id set_hw_dev_id: u16 as Hex;
        96 128 "Unknown";
        /// The time since the device started.
        224 32 "UpTime" UP_TIME up_time set_up_time: u32;
    }
}

layout! {
    /// The firmware page of Mellanox's GeneralInfo.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct MlnxGeneralInfoFw("MlnxGeneralInfo_FW", 64): smp(id::MLNX_GENERAL_INFO, (), if 0xffff_ffff is 1) {
        0 4 "Unknown";
        /// Development firmware.
        4 1 "Dev" DEV dev set_dev: bool;
        /// Debug firmware.
        5 1 "Debug" DEBUG debug set_debug: bool;
        /// The firmware is signed.
        6 1 "SignedFW" SIGNED_FW signed_fw set_signed_fw: bool;
        /// Only signed firmware can be loaded.
        7 1 "Secured" SECURED secured set_secured: bool;
        /// The first part of the version.
        8 8 "Major" MAJOR major set_major: u8;
        /// The second part of the version.
        16 8 "Minor" MINOR minor set_minor: u8;
        /// The third part of the version.
        24 8 "SubMinor" SUB_MINOR sub_minor set_sub_minor: u8;
        /// The id of the build.
        32 32 "BuildID" BUILD_ID build_id set_build_id: u32;
        /// The month of the build.
        64 8 "Month" MONTH month set_month: u8 as Hex;
        /// The day of the build.
        72 8 "Day" DAY day set_day: u8 as Hex;
        /// The year of the build.
        80 16 "Year" YEAR year set_year: u16 as Hex;
        96 16 "Unknown";
        /// The time of day of the build.
        112 16 "Hour" HOUR hour set_hour: u16 as Hex;
        /// The id of the board's parameter set.
        128 8[16] "PSID" PSID psid set_psid psid_mut: [u8; 16] as Text;
        /// The version of the board's configuration.
        256 32 "INIFileVersion" INI_FILE_VERSION ini_file_version set_ini_file_version: u32;
        /// The first part of the version, at full width.
        288 32 "ExtendedMajor" EXTENDED_MAJOR extended_major set_extended_major: u32;
        /// The second part of the version, at full width.
        320 32 "ExtendedMinor" EXTENDED_MINOR extended_minor set_extended_minor: u32;
        /// The third part of the version, at full width.
        352 32 "ExtendedSubMinor" EXTENDED_SUB_MINOR extended_sub_minor set_extended_sub_minor: u32;
        384 128 "Unknown";
    }
}

layout! {
    /// The software page of Mellanox's GeneralInfo.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct MlnxGeneralInfoSw("MlnxGeneralInfo_SW", 32): smp(id::MLNX_GENERAL_INFO, (), if 0xffff_ffff is 2) {
        0 8 "Reserved";
        /// The first part of the version.
        8 8 "Major" MAJOR major set_major: u8;
        /// The second part of the version.
        16 8 "Minor" MINOR minor set_minor: u8;
        /// The third part of the version.
        24 8 "SubMinor" SUB_MINOR sub_minor set_sub_minor: u8;
        32 224 "Unknown";
    }
}

layout! {
    /// The capabilities page of Mellanox's GeneralInfo.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct MlnxGeneralInfoCapabilities("MlnxGeneralInfo_Capabilities", 16): smp(id::MLNX_GENERAL_INFO, (), if 0xffff_ffff is 4) {
        /// Capability `n` is bit `n % 32` of element `n / 32`: 6 is CableInfo, 9 ExtendedPortInfo,
        /// 15 virtualization.
        0 32[4] "CapabilityMask" CAPABILITY_MASK capability_mask set_capability_mask: u32 as Hex;
    }
}
