//! Sampling: counting chosen quantities over a timed interval.

use crate::{layout::layout, perf::id, types::Uint};

layout! {
    /// What a node can sample. A Set starts a sample.
    pub struct PortSamplesControl("PortSamplesControl", 80): perf(id::PORT_SAMPLES_CONTROL) {
        /// The transport opcode, for the quantities that are counted by opcode.
        0 8 "OpCode" OP_CODE op_code set_op_code: u8 as Hex;
        /// The port to sample.
        8 8 "PortSelect" PORT_SELECT port_select set_port_select: u8;
        /// The length of the sampling clock's tick, which is also PortXmitWait's.
        16 8 "Tick" TICK tick set_tick: u8;
        24 5 "Reserved";
        /// The width of the counters: 16 bits, and 4 more for each step.
        29 3 "CounterWidth" COUNTER_WIDTH counter_width set_counter_width: Uint<3>;
        32 2 "Reserved";
        /// The kinds of quantity that counter 0 can count.
        34 3 "CounterMask0" COUNTER_MASK0 counter_mask0 set_counter_mask0: Uint<3> as Hex;
        /// The same for counters 1 to 9, in 3 bits each.
        37 27 "CounterMasks1to9" COUNTER_MASKS_1_TO_9
            counter_masks_1_to_9 set_counter_masks_1_to_9: Uint<27> as Hex;
        64 1 "Reserved";
        /// The same for counters 10 to 14.
        65 15 "CounterMasks10to14" COUNTER_MASKS_10_TO_14
            counter_masks_10_to_14 set_counter_masks_10_to_14: Uint<15> as Hex;
        /// How many samples can run at once, less one. The modifier chooses among them.
        80 8 "SampleMechanisms" SAMPLE_MECHANISMS sample_mechanisms set_sample_mechanisms: u8;
        88 6 "Reserved";
        /// 0 if the sample is complete, 1 while it waits to start, 2 while it runs.
        94 2 "SampleStatus" SAMPLE_STATUS sample_status set_sample_status: Uint<2>;
        /// The optional counts that the node has.
        96 64 "OptionMask" OPTION_MASK option_mask set_option_mask: u64;
        /// The vendor's counts that it has.
        160 64 "VendorMask" VENDOR_MASK vendor_mask set_vendor_mask: u64;
        /// Ticks from the Set to the start of the sample.
        224 32 "SampleStart" SAMPLE_START sample_start set_sample_start: u32;
        /// Ticks that the sample lasts.
        256 32 "SampleInterval" SAMPLE_INTERVAL sample_interval set_sample_interval: u32;
        /// Any value, which comes back in the result.
        288 16 "Tag" TAG tag set_tag: u16 as Hex;
        /// The quantity that each counter counts.
        304 16[15] "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u16 as Hex;
        544 32 "Reserved";
        /// The optional counts that can only be sampled.
        576 64 "SamplesOnlyOptionMask" SAMPLES_ONLY_OPTION_MASK
            samples_only_option_mask set_samples_only_option_mask: u64;
    }
}

layout! {
    /// What the last sample counted.
    pub struct PortSamplesResult("PortSamplesResult", 64): perf(id::PORT_SAMPLES_RESULT) {
        /// That of the [`PortSamplesControl`] which started it.
        0 16 "Tag" TAG tag set_tag: u16 as Hex;
        16 14 "Reserved";
        /// 0 if the sample is complete, 1 while it waits to start, 2 while it runs.
        30 2 "SampleStatus" SAMPLE_STATUS sample_status set_sample_status: Uint<2>;
        /// The value of each counter.
        32 32[15] "Counter" COUNTER counter set_counter: u32;
    }
}
