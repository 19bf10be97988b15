//! Bugs to plant in the codec under test, to show that the target finds their kind.
//!
//! Both are in PortInfo's LMC, which shares a byte with three reserved bits. Neither shows in a valid
//! MAD, where those are zero.

use mad_core::layout::{FieldInfo, LayoutInfo};

use crate::TheirField;

const LMC_BYTE: usize = 34;

/// A field of theirs, with the bug of this name if it is the LMC.
pub(crate) struct Planted<'a> {
    field: &'a dyn TheirField,
    bug: &'a str,
}

impl<'a> Planted<'a> {
    pub(crate) fn new(layout: &LayoutInfo, field: &'a dyn TheirField, bug: &'a str) -> Self {
        let is_lmc = (layout.name(), field.ours().name()) == ("PortInfo", "LMC");
        let bug = if is_lmc { bug } else { "" };
        Self { field, bug }
    }
}

impl TheirField for Planted<'_> {
    fn ours(&self) -> FieldInfo {
        self.field.ours()
    }

    fn is_known_fault(&self) -> bool {
        self.field.is_known_fault()
    }

    fn read(&self, bytes: &[u8], index: usize) -> u128 {
        match self.bug {
            "wide-mask" => (bytes[LMC_BYTE] & 0x0f).into(),
            _ => self.field.read(bytes, index),
        }
    }

    fn write(&self, bytes: &mut [u8], index: usize, value: u128) {
        match self.bug {
            "wiping-setter" => bytes[LMC_BYTE] = bytes[LMC_BYTE] & 0xc0 | value as u8,
            _ => self.field.write(bytes, index, value),
        }
    }
}
