//! How each management class travels.

use crate::mad::MgmtClass;

/// Which queue pair carries a management class, and where its MADs hold their attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Carriage {
    /// 0 for subnet management, and 1 for every other class.
    pub queue_pair: u8,
    /// The length of the class's headers, in bytes.
    pub data_offset: u8,
}

impl Carriage {
    /// The carriage of any class. An unknown one is taken to have only the common header.
    pub const fn of(class: MgmtClass) -> Self {
        let (queue_pair, data_offset) = match class.bits() {
            // Subnet management, by LID and by directed route.
            0x01 | 0x81 => (0, 64),
            // Subnet administration.
            0x03 => (1, 56),
            // Performance, baseboard and device management, SNMP, device administration, boot
            // information and congestion control.
            0x04..=0x06 | 0x08 | 0x10 | 0x12 | 0x21 => (1, 64),
            // The vendor classes that have an RMPP header and an OUI.
            0x30..=0x4f => (1, 40),
            // Communication management, and the vendor classes 0x09 to 0x0f.
            _ => (1, 24),
        };
        Self {
            queue_pair,
            data_offset,
        }
    }
}
