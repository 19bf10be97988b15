//! Layouts that must not compile. tests/faults.rs builds them, and expects each `error:` line below.

use mad_core::{flags, layout, mad::AttributeId, modifier, open_enum};

// error: Gap.Second leaves a gap after the row before it
layout! {
    struct Gap("Gap", 3) {
        0 8 "First" FIRST first set_first: u8;
        16 8 "Second" SECOND second set_second: u8;
    }
}

// error: Overlap.Second overlaps the row before it
layout! {
    struct Overlap("Overlap", 2) {
        0 8 "First" FIRST first set_first: u8;
        7 8 "Second" SECOND second set_second: u8;
        15 1 "Reserved";
    }
}

// error: Short.Last is the last row, and does not end where the layout does
layout! {
    struct Short("Short", 2) {
        0 8 "Last" LAST last set_last: u8;
    }
}

// error: Long.Last is the last row, and does not end where the layout does
layout! {
    struct Long("Long", 2) {
        0 8[3] "Last" LAST last set_last: u8;
    }
}

// error: the type of Narrow.Value is not as wide as the field
layout! {
    struct Narrow("Narrow", 2) {
        0 16 "Value" VALUE value set_value: u8;
    }
}

// error: Large does not fit one MAD of its class
layout! {
    struct Large("Large", 217): vendor(0x30, AttributeId(0x10), oui 1) {
        0 8[217] "Reserved";
    }
}

// error: the class of Standard is declared with smp, sa or perf
layout! {
    struct Standard("Standard", 1): vendor(0x04, AttributeId(0x10)) {
        0 8 "Reserved";
    }
}

// error: Nameless needs an OUI of 24 bits
layout! {
    struct Nameless("Nameless", 1): vendor(0x30, AttributeId(0x10)) {
        0 8 "Reserved";
    }
}

// error: the form of Formless has a bit outside its mask
layout! {
    struct Formless("Formless", 1): smp(AttributeId(0xff00), (), if 1 is 2) {
        0 8 "Reserved";
    }
}

// error: a value of Code does not fit its width
open_enum! {
    struct Code: 3 {
        EIGHT = 8 "Eight",
    }
}

// error: Bits.Third lies outside the width
flags! {
    struct Bits(u8): 2 {
        _ 2,
        third "Third",
        _ 5,
    }
}

// error: Crowded.second overlaps another field, or reaches past bit 31
modifier! {
    struct Crowded {
        0 first: u8,
        7 second: u8,
    }
}

// error: Wide.last overlaps another field, or reaches past bit 31
modifier! {
    struct Wide {
        25 last: u8,
    }
}
