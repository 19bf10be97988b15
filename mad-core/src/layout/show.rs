//! Text from descriptor tables, for `Debug` and for dumpers.

use core::fmt::{self, Display, Formatter, Write};

use super::{FieldInfo, Format, LayoutInfo, Value};
use crate::types::{Gid, until_nul};

impl LayoutInfo {
    #[doc(hidden)]
    pub fn debug(&self, bytes: &[u8], f: &mut Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct(self.name());
        for field in self
            .rows()
            .iter()
            .filter(|field| !matches!(field.format(), Format::Reserved))
        {
            out.field(
                field.name(),
                &Shown {
                    field: *field,
                    bytes,
                },
            );
        }
        out.finish()
    }
}

impl FieldInfo {
    /// Shows the field, read from the bytes of its layout, as its [`Format`] asks.
    ///
    /// Keys and payloads are hidden, and text is escaped.
    pub fn display<'a>(&self, bytes: &'a [u8]) -> impl Display + use<'a> {
        Shown {
            field: *self,
            bytes,
        }
    }
}

struct Shown<'a> {
    field: FieldInfo,
    bytes: &'a [u8],
}

impl Shown<'_> {
    fn element(&self, raw: u128, f: &mut Formatter<'_>) -> fmt::Result {
        let digits = self.field.width().div_ceil(4).min(32);
        match self.field.format() {
            Format::Decimal => write!(f, "{raw}"),
            Format::Signed => {
                let unused = 128_u32.saturating_sub(self.field.width() as u32);
                write!(
                    f,
                    "{}",
                    (raw as i128).wrapping_shl(unused).wrapping_shr(unused)
                )
            }
            Format::Flags(names) if names.of(raw as u64).next().is_some() => {
                write!(f, "{} (0x{raw:0digits$x})", names.display(raw as u64))
            }
            Format::Gid => write!(f, "{}", Gid::from_raw(raw)),
            Format::Named(name) => match name(raw as u32) {
                Some(name) => write!(f, "{name} ({raw})"),
                None => write!(f, "{raw}"),
            },
            Format::Element(layout) => {
                let bytes = raw.to_be_bytes();
                layout.debug(
                    bytes
                        .get(bytes.len().saturating_sub(layout.size())..)
                        .unwrap_or(&[]),
                    f,
                )
            }
            _ => write!(f, "0x{raw:0digits$x}"),
        }
    }

    fn elements(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char('[')?;
        let elements =
            (0..usize::MAX).map_while(|index| self.field.read_element(self.bytes, index));
        let mut separator = "";
        for raw in elements {
            f.write_str(separator)?;
            self.element(raw, f)?;
            separator = ", ";
        }
        f.write_char(']')
    }
}

impl Display for Shown<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let field = &self.field;
        let from_start = self.bytes.get(field.offset() / 8..).unwrap_or(&[]);
        match field.format() {
            Format::Secret => f.write_str("<hidden>"),
            Format::Payload => write!(f, "<{} bytes>", field.count()),
            Format::Embedded(layout) => layout.debug(from_start, f),
            Format::Text => {
                let text = until_nul(from_start.get(..field.count()).unwrap_or(from_start));
                write!(f, "\"{}\"", text.escape_ascii())
            }
            // Too wide for a number: a byte array, such as a mask of 256 ports.
            _ if field.width() > 128 && from_start.len() >= field.width() / 8 => {
                f.write_str("0x")?;
                let mut bytes = from_start.iter().take(field.width() / 8 * field.count());
                bytes.try_for_each(|byte| write!(f, "{byte:02x}"))
            }
            _ if field.count() != 1 => self.elements(f),
            _ => match field.read(self.bytes) {
                Some(raw) => self.element(raw, f),
                None => f.write_char('?'),
            },
        }
    }
}

impl fmt::Debug for Shown<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
