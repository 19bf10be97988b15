//! Descriptor tables: layouts as data, for dumpers and other tools.

use core::ops::Range;

use super::{
    FlagNames, Heading, Part,
    bits::{Window, chunk, load},
    copy,
};

/// The description of a layout.
#[derive(Debug)]
pub struct LayoutInfo {
    name: &'static str,
    size: usize,
    rows: &'static [FieldInfo],
    heading: Option<Heading>,
}

impl LayoutInfo {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        size: usize,
        rows: &'static [FieldInfo],
        heading: Option<Heading>,
    ) -> Self {
        Self {
            name,
            size,
            rows,
            heading,
        }
    }

    #[inline(always)]
    pub(crate) const fn heading(&self) -> Option<Heading> {
        self.heading
    }

    /// The name as the specification spells it, such as `SMPDirectedRoute`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The length in bytes.
    pub const fn size(&self) -> usize {
        self.size
    }

    /// Every row in wire order, reserved ones included. An embedded attribute is one row.
    pub const fn rows(&self) -> &'static [FieldInfo] {
        self.rows
    }

    /// Every row in wire order, with embedded attributes flattened into their own fields.
    ///
    /// Each comes with the name of the row that embeds it, if any. Offsets and component masks are
    /// those of this layout.
    pub fn fields(&self) -> impl Iterator<Item = (Option<&'static str>, FieldInfo)> + use<> {
        let size = self.size;
        self.rows.iter().flat_map(move |row| {
            let (parent, inner) = match row.format {
                Format::Embedded(layout) => (Some(row.name), layout.rows),
                _ => (None, core::slice::from_ref(row)),
            };
            inner.iter().map(move |field| match parent {
                Some(_) => (parent, field.inside(row, size)),
                None => (None, *field),
            })
        })
    }

    /// The field that the specification calls `name`, such as `LMC`, or in a record `PortInfo.LMC`.
    pub fn field(&self, name: &str) -> Option<FieldInfo> {
        let is_it = |parent: Option<&str>, field: &FieldInfo| {
            let prefix = parent
                .map_or(&[][..], str::as_bytes)
                .iter()
                .chain(parent.map(|_| &b'.'));
            !matches!(field.format, Format::Reserved)
                && prefix.chain(field.name.as_bytes()).eq(name.as_bytes())
        };
        let found = self.fields().find(|(parent, field)| is_it(*parent, field));
        found.map(|(_, field)| field)
    }

    /// The union of the component masks of the named fields.
    pub(crate) const fn component_mask(&self) -> u64 {
        let (mut mask, mut rows) = (0, self.rows);
        while let [row, rest @ ..] = rows {
            if !matches!(row.format, Format::Reserved) {
                mask |= row.mask;
            }
            rows = rest;
        }
        mask
    }
}

/// How a field is best shown.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Format {
    /// A count, a port number, a LID.
    Decimal,
    /// A number in two's complement. [`FieldInfo::read`] gives its bits, with no sign.
    Signed,
    /// An identifier, or bits that have no names.
    Hex,
    /// A set of flags.
    Flags(&'static FlagNames),
    /// A code; the function gives the name of each known value.
    Named(fn(u32) -> Option<&'static str>),
    /// A GID.
    Gid,
    /// A key, which must stay out of logs.
    Secret,
    /// Bytes of text, ended by a NUL or by the field's end.
    Text,
    /// Bytes that hold another layout, which may hold a key.
    Payload,
    /// Bits that are reserved, padding, or not publicly described.
    Reserved,
    /// An attribute inside a record.
    Embedded(&'static LayoutInfo),
    /// An array whose elements are small layouts.
    Element(&'static LayoutInfo),
}

impl Format {
    #[doc(hidden)]
    pub const fn of_part<P: Part>() -> Self {
        match P::LAYOUT {
            Some(layout) => Self::Embedded(layout),
            None => Self::Decimal,
        }
    }
}

/// The description of a field.
#[derive(Clone, Copy, Debug)]
pub struct FieldInfo {
    name: &'static str,
    format: Format,
    mask: u64,
    offset: u16,
    width: u16,
    count: u16,
    // The eight bytes that hold the first element, worked out once so that `read` is a load and two
    // shifts. `window_start` is `NO_WINDOW` where there are none.
    window_start: u16,
    shift_left: u8,
    shift_right: u8,
}

const NO_WINDOW: u16 = u16::MAX;

impl FieldInfo {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        size: usize,
        offset: u16,
        width: u16,
        count: u16,
        mask: u64,
    ) -> Self {
        let window = Window::sized(8, size, offset as usize, width as usize);
        let fits = size >= 8 && (offset % 8).saturating_add(width) <= 64;
        let shift_right = 64u16.wrapping_sub(width) as u8;
        Self {
            name,
            format: Format::Reserved,
            mask,
            offset,
            width,
            count,
            window_start: if fits { window.start as u16 } else { NO_WINDOW },
            shift_left: shift_right.wrapping_sub(window.shift as u8),
            shift_right,
        }
    }

    #[doc(hidden)]
    pub const fn with_format(mut self, format: Format) -> Self {
        self.format = format;
        self
    }

    /// This field of an attribute, as a field of the record of `size` bytes whose `row` embeds it.
    fn inside(&self, row: &Self, size: usize) -> Self {
        let mask = self
            .mask
            .checked_shl(row.mask.trailing_zeros())
            .unwrap_or(0);
        let offset = row.offset.wrapping_add(self.offset);
        Self::new(self.name, size, offset, self.width, self.count, mask).with_format(self.format)
    }

    /// The name as the specification spells it, such as `M_KeyLeasePeriod`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The offset in bits from the start of the layout.
    pub const fn offset(&self) -> usize {
        self.offset as usize
    }

    /// The width in bits of the field, or of one element of an array.
    pub const fn width(&self) -> usize {
        self.width as usize
    }

    /// The number of elements: 1 unless the field is an array, and 0 for a list that follows the layout.
    pub const fn count(&self) -> usize {
        self.count as usize
    }

    /// The field's bits in an SA component mask, as [`Field::component_mask`](super::Field::component_mask).
    pub const fn component_mask(&self) -> u64 {
        self.mask
    }

    /// How the field is best shown.
    pub const fn format(&self) -> Format {
        self.format
    }

    /// Reads the field, or an array's first element, from the bytes of its layout.
    ///
    /// `None` if the bytes end before the field does, or if it is wider than 128 bits.
    #[inline]
    pub fn read(&self, bytes: &[u8]) -> Option<u128> {
        match chunk(bytes, self.window_start.into()) {
            Some(window) if self.window_start != NO_WINDOW => {
                let top = u64::from_be_bytes(*window).wrapping_shl(self.shift_left.into());
                Some(top.wrapping_shr(self.shift_right.into()).into())
            }
            _ => self.read_element(bytes, 0),
        }
    }

    /// Reads one element of an array. `None` as for [`read`](Self::read), or if `index` is past the last.
    pub fn read_element(&self, bytes: &[u8], index: usize) -> Option<u128> {
        let (covering, first_bit) = self.locate(index)?;
        let covering = bytes.get(covering)?;
        let mut window = [0; 16];
        copy(window.get_mut(..covering.len())?, covering);
        Some(load(&window, first_bit, self.width()))
    }

    /// The bytes that hold an element, and its first bit within them. `None` if `index` is past the last.
    #[inline]
    pub(super) fn locate(&self, index: usize) -> Option<(Range<usize>, usize)> {
        if self.count != 0 && index >= self.count() {
            return None;
        }
        let start = index
            .checked_mul(self.width())?
            .checked_add(self.offset())?;
        let end = start.checked_add(self.width())?.checked_add(7)? / 8;
        Some((start / 8..end, start % 8))
    }
}
