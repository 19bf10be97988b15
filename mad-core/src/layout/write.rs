//! Writing fields through their descriptors.

use core::fmt;

use super::{FieldInfo, copy, store};

impl FieldInfo {
    /// Writes the field, or an array's first element, in the bytes of its layout. No other bit changes.
    ///
    /// ```
    /// use mad_core::{layout::{Layout, WriteError}, smp::PortInfo};
    ///
    /// let (mut port, lmc) = (PortInfo::new(), PortInfo::INFO.field("LMC").unwrap());
    /// lmc.write(port.as_mut_bytes(), 5)?;
    /// assert_eq!(lmc.write(port.as_mut_bytes(), 8), Err(WriteError::ValueTooWide));
    /// assert_eq!(port.lmc().get(), 5);
    /// # Ok::<(), WriteError>(())
    /// ```
    ///
    /// # Errors
    /// Where [`read`](Self::read) gives `None`, or if `value` does not fit; nothing is changed.
    pub fn write(&self, bytes: &mut [u8], value: u128) -> Result<(), WriteError> {
        self.write_element(bytes, 0, value)
    }

    /// Writes one element of an array.
    ///
    /// # Errors
    /// As for [`write`](Self::write), or if `index` is past the last; nothing is changed.
    pub fn write_element(
        &self,
        bytes: &mut [u8],
        index: usize,
        value: u128,
    ) -> Result<(), WriteError> {
        let (covering, first_bit) = self.locate(index).ok_or(WriteError::NoSuchElement)?;
        let covering = bytes.get_mut(covering).ok_or(WriteError::TooShort)?;
        let mut window = [0; 16];
        copy(
            window
                .get_mut(..covering.len())
                .ok_or(WriteError::FieldTooWide)?,
            covering,
        );
        if value.checked_shr(self.width() as u32).unwrap_or(0) != 0 {
            return Err(WriteError::ValueTooWide);
        }
        store(&mut window, first_bit, self.width(), value);
        copy(covering, &window);
        Ok(())
    }
}

/// Why a field could not be written through its descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WriteError {
    /// The index is past the last element.
    NoSuchElement,
    /// The bytes end before the field does.
    TooShort,
    /// The row is wider than 128 bits. Write the fields of an embedded attribute one by one.
    FieldTooWide,
    /// The value has more bits than the field.
    ValueTooWide,
}

impl fmt::Display for WriteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoSuchElement => "index past the last element",
            Self::TooShort => "the bytes end before the field does",
            Self::FieldTooWide => "the field is wider than 128 bits",
            Self::ValueTooWide => "the value does not fit the field",
        })
    }
}

impl core::error::Error for WriteError {}
