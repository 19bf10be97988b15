//! The less common attributes of a port.

use super::{HierarchyModifier, PortModifier, SmInfoModifier, VendorDiagModifier, id};
use crate::{
    layout::layout,
    types::{Guid, Key, SmState, Uint},
};

layout! {
    /// A port's forward error correction.
    ///
    /// libibmad reads the HDR and NDR fields at the wrong offsets; these are OpenSM's.
    pub struct PortInfoExtended("PortInfoExtended", 64): smp(id::PORT_INFO_EXTENDED, PortModifier) {
        /// Bit 0: the FEC fields are valid.
        0 32 "CapabilityMask" CAPABILITY_MASK capability_mask set_capability_mask: u32 as Hex;
        /// The correction in use: 0 none, 1 fire code, 2 Reed-Solomon, 3 low-latency Reed-Solomon.
        32 16 "FECModeActive" FEC_MODE_ACTIVE fec_mode_active set_fec_mode_active: u16;
        /// The modes that the port can do at FDR.
        48 16 "FDRFECModeSupported" FDR_FEC_MODE_SUPPORTED
            fdr_fec_mode_supported set_fdr_fec_mode_supported: u16 as Hex;
        /// The modes that the link may use at FDR.
        64 16 "FDRFECModeEnabled" FDR_FEC_MODE_ENABLED
            fdr_fec_mode_enabled set_fdr_fec_mode_enabled: u16 as Hex;
        /// The modes that the port can do at EDR.
        80 16 "EDRFECModeSupported" EDR_FEC_MODE_SUPPORTED
            edr_fec_mode_supported set_edr_fec_mode_supported: u16 as Hex;
        /// The modes that the link may use at EDR.
        96 16 "EDRFECModeEnabled" EDR_FEC_MODE_ENABLED
            edr_fec_mode_enabled set_edr_fec_mode_enabled: u16 as Hex;
        /// The modes that the port can do at HDR.
        112 16 "HDRFECModeSupported" HDR_FEC_MODE_SUPPORTED
            hdr_fec_mode_supported set_hdr_fec_mode_supported: u16 as Hex;
        /// The modes that the link may use at HDR.
        128 16 "HDRFECModeEnabled" HDR_FEC_MODE_ENABLED
            hdr_fec_mode_enabled set_hdr_fec_mode_enabled: u16 as Hex;
        /// The modes that the port can do at NDR.
        144 16 "NDRFECModeSupported" NDR_FEC_MODE_SUPPORTED
            ndr_fec_mode_supported set_ndr_fec_mode_supported: u16 as Hex;
        /// The modes that the link may use at NDR.
        160 16 "NDRFECModeEnabled" NDR_FEC_MODE_ENABLED
            ndr_fec_mode_enabled set_ndr_fec_mode_enabled: u16 as Hex;
        176 336 "Reserved";
    }
}

layout! {
    /// Which widths ports can do at each speed. Only its start is known.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct LinkSpeedWidthPairsTable("LinkSpeedWidthPairsTable", 64): smp(id::LINK_SPEED_WIDTH_PAIRS_TABLE, u32) {
        /// The number of such tables in the node.
        0 8 "NumTables" NUM_TABLES num_tables set_num_tables: u8;
        /// The ports that this table is for, a bit each.
        8 256 "PortMask" PORT_MASK port_mask set_port_mask port_mask_mut: [u8; 32] as Hex;
        /// The widths at SDR. The field's own width is unconfirmed.
        264 8 "Speed2_5" SPEED2_5 speed2_5 set_speed2_5: u8 as Hex;
        /// The widths at DDR. The field's own width is unconfirmed.
        272 8 "Speed5" SPEED5 speed5 set_speed5: u8 as Hex;
        /// The widths at QDR. The field's own width is unconfirmed.
        280 8 "Speed10" SPEED10 speed10 set_speed10: u8 as Hex;
        288 224 "Unknown";
    }
}

layout! {
    /// Where a port is in its system, such as by slot and cage.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct HierarchyInfo("HierarchyInfo", 64): smp(id::HIERARCHY_INFO, HierarchyModifier) {
        /// Names the meaning of the levels.
        0 64 "TemplateGUID" TEMPLATE_GUID template_guid set_template_guid: Guid;
        /// The highest index that the port can hold.
        64 8 "MaxSupportedIndex" MAX_SUPPORTED_INDEX
            max_supported_index set_max_supported_index: u8;
        /// The highest index in use.
        72 8 "MaxActiveIndex" MAX_ACTIVE_INDEX max_active_index set_max_active_index: u8;
        /// The number of levels in use.
        80 4 "ActiveLevels" ACTIVE_LEVELS active_levels set_active_levels: Uint<4>;
        84 12 "Reserved";
        /// The value of each level.
        96 32[13] "Level" LEVEL level set_level: u32 as Hex;
    }
}

layout! {
    /// The state of the subnet manager behind a port.
    pub struct SmInfo("SMInfo", 21): smp(id::SM_INFO, SmInfoModifier) {
        /// The GUID of its port.
        0 64 "GUID" GUID guid set_guid: Guid = 0;
        /// The key that subnet managers share.
        64 64 "SM_Key" SM_KEY sm_key set_sm_key: Key = 1;
        /// A count that rises while it works.
        128 32 "ActCount" ACT_COUNT act_count set_act_count: u32 = 2;
        /// Its priority in the election of a master; the highest wins.
        160 4 "Priority" PRIORITY priority set_priority: Uint<4> = 3;
        /// Its state.
        164 4 "SMState" SM_STATE sm_state set_sm_state: SmState = 4;
    }
}

layout! {
    /// A page of vendor-specific diagnostics.
    pub struct VendorDiag("VendorDiag", 64): smp(id::VENDOR_DIAG, VendorDiagModifier) {
        /// The modifier of the next page; 0 after the last.
        0 16 "NextIndex" NEXT_INDEX next_index set_next_index: u16;
        /// The vendor's data. Sources differ: python-rdma has it start two bytes later.
        16 8[62] "DiagData" DIAG_DATA diag_data set_diag_data diag_data_mut: [u8; 62] as Hex;
    }
}

layout! {
    /// The light that helps to find a node.
    pub struct LedInfo("LedInfo", 4): smp(id::LED_INFO, ()) {
        /// The light is on.
        0 1 "LedMask" LED_MASK led_mask set_led_mask: bool;
        1 31 "Reserved";
    }
}
