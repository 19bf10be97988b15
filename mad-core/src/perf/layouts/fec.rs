//! Forward error correction (FEC) at FDR and above. The two forms share an id.

use crate::{
    layout::layout,
    perf::{Attribute, Capabilities, PerfAttribute, PmHeader, id},
    smp::PortInfoExtended,
};

layout! {
    /// A link's block errors, with no correction or with fire code. [`PmHeader::fec_counts`] tells
    /// this form from the other.
    pub struct PortExtendedSpeedsCounters("PortExtendedSpeedsCounters", 140): perf(id::PORT_EXTENDED_SPEEDS_COUNTERS) {
        0 8 "Reserved";
        /// The port that is meant; 255 for the sum of all, where that is offered.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        16 48 "Reserved";
        /// In a Set, the counts to clear.
        64 64 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u64;
        /// Blocks that arrived with an invalid sync header.
        128 16 "SyncHeaderErrorCounter" SYNC_HEADER_ERROR_COUNTER
            sync_header_error_counter set_sync_header_error_counter: u16;
        /// Blocks of an unknown type.
        144 16 "UnknownBlockCounter" UNKNOWN_BLOCK_COUNTER
            unknown_block_counter set_unknown_block_counter: u16;
        /// Errors detected on each physical lane.
        160 16[12] "ErrorDetectionCounter" ERROR_DETECTION_COUNTER
            error_detection_counter set_error_detection_counter: u16;
        /// Blocks that were corrected on each lane.
        352 32[12] "FECCorrectableBlockCounter" FEC_CORRECTABLE_BLOCK_COUNTER
            fec_correctable_block_counter set_fec_correctable_block_counter: u32;
        /// Blocks that could not be corrected on each lane.
        736 32[12] "FECUncorrectableBlockCounter" FEC_UNCORRECTABLE_BLOCK_COUNTER
            fec_uncorrectable_block_counter set_fec_uncorrectable_block_counter: u32;
    }
}

layout! {
    /// The same, on a link with Reed-Solomon correction.
    pub struct PortExtendedSpeedsCountersRsFec("PortExtendedSpeedsCounters_RSFEC", 152): perf(id::PORT_EXTENDED_SPEEDS_COUNTERS) {
        0 8 "Reserved";
        /// The port that is meant; 255 for the sum of all, where that is offered.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        16 48 "Reserved";
        /// In a Set, the counts to clear.
        64 64 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u64;
        /// Blocks that arrived with an invalid sync header.
        128 16 "SyncHeaderErrorCounter" SYNC_HEADER_ERROR_COUNTER
            sync_header_error_counter set_sync_header_error_counter: u16;
        /// Blocks of an unknown type.
        144 16 "UnknownBlockCounter" UNKNOWN_BLOCK_COUNTER
            unknown_block_counter set_unknown_block_counter: u16;
        160 192 "Reserved";
        /// Symbols that were corrected on each physical lane.
        352 32[12] "FECCorrectableSymbolCounter" FEC_CORRECTABLE_SYMBOL_COUNTER
            fec_correctable_symbol_counter set_fec_correctable_symbol_counter: u32;
        736 384 "Reserved";
        /// Blocks that were corrected.
        1120 32 "PortFECCorrectableBlockCounter" PORT_FEC_CORRECTABLE_BLOCK_COUNTER
            port_fec_correctable_block_counter set_port_fec_correctable_block_counter: u32;
        /// Blocks that could not be corrected.
        1152 32 "PortFECUncorrectableBlockCounter" PORT_FEC_UNCORRECTABLE_BLOCK_COUNTER
            port_fec_uncorrectable_block_counter set_port_fec_uncorrectable_block_counter: u32;
        /// Symbols that were corrected on all lanes.
        1184 32 "PortFECCorrectedSymbolCounter" PORT_FEC_CORRECTED_SYMBOL_COUNTER
            port_fec_corrected_symbol_counter set_port_fec_corrected_symbol_counter: u32;
    }
}

impl PmHeader {
    /// A PortExtendedSpeedsCounters in its true form, which nothing in the MAD tells: that depends on
    /// what the agent offers and, if it has [`rs_fec`](Capabilities::rs_fec), on the port's
    /// PortInfoExtended.
    ///
    /// `None` for a refusal or another attribute, if `port` is needed and not given, or if its
    /// FECModeActive is one whose form no public source gives.
    pub fn fec_counts(
        &self,
        offered: Capabilities,
        port: Option<&PortInfoExtended>,
    ) -> Option<Attribute<'_>> {
        crate::decode_as::<PortExtendedSpeedsCounters>(self.as_bytes()).ok()?;
        let mode = match offered.rs_fec() && port?.capability_mask() & 1 != 0 {
            true => port?.fec_mode_active(),
            false => 0,
        };
        let data = self.data();
        match mode {
            0 | 1 => Some(Attribute::PortExtendedSpeedsCounters(PerfAttribute::of(
                data,
            ))),
            2 | 4 => Some(Attribute::PortExtendedSpeedsCountersRsFec(
                PerfAttribute::of(data),
            )),
            _ => None,
        }
    }
}
