//! A vendor's own attributes, declared as firmware would: no `std`, no unsafe code, and mad-core alone.

#![no_std]
#![forbid(unsafe_code)]

#[cfg(faults)]
mod faults;

use mad_core::{
    flags, layout,
    mad::AttributeId,
    modifier, open_enum,
    smp::PortModifier,
    types::{Guid, Int, Key, Lid, PortState, Uint},
};

/// Many crates have such an alias, and the macro must not pick it up.
pub type Result<T> = core::result::Result<T, ()>;

layout! {
    /// One lane of a module.
    pub struct Lane("Lane", 2): element(u16) {
        /// Light is coming in.
        0 1 "Lit" LIT lit set_lit: bool;
        1 3 "Reserved";
        /// In microwatts.
        4 12 "Power" POWER power set_power: Uint<12>;
    }
}

layout! {
    /// The module in a port.
    pub struct Module("Module", 24): smp(AttributeId(0xff42), PortModifier) {
        /// The state of its port.
        0 4 "State" STATE state set_state: PortState;
        /// In degrees Celsius.
        4 9 "Degrees" DEGREES degrees set_degrees: Uint<9> = 0;
        13 19 "Reserved";
        /// Its lanes.
        32 16[2] "Lanes" LANES lanes set_lanes: Lane;
        /// Its part number.
        64 8[8] "Part" PART part set_part part_mut: [u8; 8] as Text;
        /// Unlocks its memory.
        128 64 "Password" PASSWORD password set_password: Key;
    }
}

layout! {
    /// A module, as the vendor's SA reports it.
    pub struct ModuleRecord("ModuleRecord", 28): sa(AttributeId(0xff42)) {
        /// The LID of its node.
        0 16 "LID" LID lid set_lid: Lid = 0;
        16 16 "Reserved";
        /// The module.
        32 192 "Module" MODULE module set_module module_mut: Module = 1;
    }
}

layout! {
    /// A fan, in a class that vendors share.
    pub struct Fan("Fan", 12): vendor(0x32, AttributeId(0x0011), oui 0x12_3456) {
        /// The chassis that it cools.
        0 64 "Chassis" CHASSIS chassis set_chassis: Guid;
        /// Turns a minute.
        64 32 "RPM" RPM rpm set_rpm: u32;
    }
}

layout! {
    /// As much of a log as a class with no OUI can hold.
    pub struct Log("Log", 232): vendor(0x0a, AttributeId(0x0011)) {
        /// The text.
        0 8[232] "Text" TEXT text set_text text_mut: [u8; 232] as Text;
    }
}

open_enum! {
    /// What a sensor measures.
    pub struct Quantity(u16): 12 {
        /// Degrees Celsius.
        TEMPERATURE = 1 "Temperature",
        /// Millivolts.
        VOLTAGE = 0x101 "Voltage",
    }
}

flags! {
    /// The limits that a reading has passed.
    pub struct Alarms(u8): 3 {
        /// It is too low.
        low "Low",
        _ 1,
        /// It is too high.
        high "High",
        _ 5,
    }
}

modifier! {
    /// Which sensor is meant.
    pub struct SensorModifier {
        /// Its slot.
        0 slot: u8,
        /// What it measures.
        16 quantity: Quantity,
    }
}

layout! {
    /// A sensor, in the class of congestion control, which is no vendor's and has version 2.
    pub struct Sensor("Sensor", 8): vendor(0x21, AttributeId(0xff10), version 2, modifier SensorModifier) {
        /// What it measures.
        0 12 "Quantity" QUANTITY quantity set_quantity: Quantity;
        /// The limits that it has passed.
        12 3 "Alarms" ALARMS alarms set_alarms: Alarms;
        /// Its reading.
        15 9 "Reading" READING reading set_reading: Int<9>;
        /// What is added to each reading.
        24 8 "Offset" OFFSET offset set_offset: i8;
        /// Its lowest and highest.
        32 16[2] "Range" RANGE range set_range: i16;
    }
}

layout! {
    /// A private layout that no MAD carries, and that leaves its accessors unused.
    struct Register("Register", 1) {
        0 8 "Value" VALUE value set_value: u8;
    }
}

/// The description of the private layout.
pub const REGISTER: &layout::LayoutInfo = <Register as layout::Layout>::INFO;
