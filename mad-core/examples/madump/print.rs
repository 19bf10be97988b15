//! Prints decoded MADs through the descriptor tables.

use std::io::{self, Write};

use mad_core::{
    Mad,
    layout::{FieldInfo, Format, LAYOUTS, Layout, LayoutInfo},
    mad::{AttributeId, MadHeader},
    notice::Trap,
    perf, sa, smp,
    vendor::VendorHeader,
};

/// Lists every named field: layout, name, bit offset, element width, element count.
pub(crate) fn layouts(out: &mut impl Write) -> io::Result<()> {
    for layout in LAYOUTS {
        for (name, field) in named_fields(layout) {
            let (offset, width, count) = (field.offset(), field.width(), field.count());
            writeln!(out, "{}\t{name}\t{offset}\t{width}\t{count}", layout.name())?;
        }
    }
    Ok(())
}

fn named_fields(layout: &LayoutInfo) -> impl Iterator<Item = (String, FieldInfo)> {
    let named = layout
        .fields()
        .filter(|(_, field)| !matches!(field.format(), Format::Reserved));
    named.map(|(parent, field)| match parent {
        Some(parent) => (format!("{parent}.{}", field.name()), field),
        None => (field.name().to_owned(), field),
    })
}

pub(crate) struct Printer<W> {
    pub(crate) out: W,
    pub(crate) show_keys: bool,
}

impl<W: Write> Printer<W> {
    pub(crate) fn title(&mut self, number: usize, title: &str) -> io::Result<()> {
        writeln!(self.out, "{}# {title}", if number == 1 { "" } else { "\n" })
    }

    /// Prints `mad`, which was decoded from `bytes`.
    pub(crate) fn mad(&mut self, mad: &Mad<'_>, bytes: &[u8]) -> io::Result<()> {
        match *mad {
            Mad::LidRouted(smp, attribute) => self.smp(smp, smp.attribute_id(), attribute),
            Mad::DirectedRoute(smp, attribute) => self.smp(smp, smp.attribute_id(), attribute),
            Mad::Sa(message) => self.sa(&message),
            Mad::SaSegment(header, data) => self
                .header(header)
                .and_then(|()| self.raw("Segment", data.0)),
            Mad::Perf(header, attribute) => {
                self.header(header)?;
                let name = perf::id::name(header.attribute_id());
                self.attribute(attribute.layout(), name, attribute.bytes(), None)
            }
            Mad::Other(header, data) => self.other_class(header, data.0, bytes),
            _ => writeln!(self.out, "{mad:?}"),
        }
    }

    pub(crate) fn bare(&mut self, layout: &LayoutInfo, bytes: &[u8]) -> io::Result<()> {
        if bytes.len() < layout.size() {
            let (name, size, length) = (layout.name(), layout.size(), bytes.len());
            return Err(io::Error::other(format!(
                "{length} bytes where {name} has {size}"
            )));
        }
        self.fields(layout, bytes)
    }

    fn smp(
        &mut self,
        header: &impl Layout,
        id: AttributeId,
        attribute: smp::Attribute<'_>,
    ) -> io::Result<()> {
        self.header(header)?;
        self.smp_attribute(id, attribute)
    }

    pub(crate) fn smp_data(
        &mut self,
        id: AttributeId,
        modifier: u32,
        bytes: &[u8],
    ) -> io::Result<()> {
        match bytes.first_chunk() {
            Some(data) => self.smp_attribute(id, smp::Attribute::decode(id, modifier, data)),
            None => self.raw("Data", bytes),
        }
    }

    pub(crate) fn sa_data(&mut self, id: AttributeId, bytes: &[u8]) -> io::Result<()> {
        let record = sa::Attribute::decode(id, bytes).unwrap_or(sa::Attribute::Raw(bytes));
        self.attribute(record.layout(), sa::id::name(id), record.bytes(), None)
    }

    fn other_class(&mut self, header: &MadHeader, data: &[u8], bytes: &[u8]) -> io::Result<()> {
        match bytes.split_first_chunk() {
            Some((vendor, data)) if header.mgmt_class().has_oui() => {
                self.header(VendorHeader::view(vendor))?;
                self.raw("Data", data)
            }
            _ => self.header(header).and_then(|()| self.raw("Data", data)),
        }
    }

    fn smp_attribute(&mut self, id: AttributeId, attribute: smp::Attribute<'_>) -> io::Result<()> {
        let trap = match attribute {
            smp::Attribute::Notice(notice) => notice.trap(),
            _ => None,
        };
        self.attribute(
            attribute.layout(),
            smp::id::name(id),
            attribute.bytes(),
            trap,
        )
    }

    fn sa(&mut self, message: &sa::Message<'_>) -> io::Result<()> {
        self.header(message.header())?;
        let name = sa::id::name(message.header().attribute_id());
        for record in message.records() {
            let (bytes, trap) = match record {
                sa::Attribute::NoticeSa(notice) => (record.bytes(), notice.trap()),
                sa::Attribute::MultiPathRecord(paths) => {
                    let gids = usize::from(paths.sgid_count()) + usize::from(paths.dgid_count());
                    let with_gids = message.data().get(..record.bytes().len() + 16 * gids);
                    (with_gids.unwrap_or(message.data()), None)
                }
                _ => (record.bytes(), None),
            };
            self.attribute(record.layout(), name, bytes, trap)?;
        }
        Ok(())
    }

    fn attribute(
        &mut self,
        layout: Option<&LayoutInfo>,
        name: Option<&str>,
        bytes: &[u8],
        trap: Option<Trap>,
    ) -> io::Result<()> {
        let Some(layout) = layout else {
            return self.raw(name.unwrap_or("Unknown attribute"), bytes);
        };
        self.fields(layout, bytes)?;
        if let Some(trap) = trap {
            return self.fields(trap.layout(), trap.bytes());
        }
        match layout
            .rows()
            .iter()
            .find(|field| matches!(field.format(), Format::Payload))
        {
            Some(field) => self.raw(field.name(), &bytes[field.offset() / 8..][..field.count()]),
            None => Ok(()),
        }
    }

    fn header<L: Layout>(&mut self, header: &L) -> io::Result<()> {
        self.fields(L::INFO, header.as_bytes())
    }

    fn fields(&mut self, layout: &LayoutInfo, bytes: &[u8]) -> io::Result<()> {
        writeln!(self.out, "{}", layout.name())?;
        let column = named_fields(layout)
            .map(|(name, _)| name.len())
            .max()
            .unwrap_or(0);
        for (name, field) in named_fields(layout) {
            let value = match (field.format(), field.read(bytes)) {
                (Format::Secret, Some(key)) if self.show_keys => {
                    format!("0x{key:0digits$x}", digits = field.width() / 4)
                }
                _ if name.ends_with("Path") && field.count() > 1 => {
                    without_trailing_zeros(&field, bytes)
                }
                _ => field.display(bytes).to_string(),
            };
            writeln!(self.out, "  {name:column$}  {value}")?;
        }
        Ok(())
    }

    fn raw(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        writeln!(self.out, "{name} (raw)")?;
        for (line, chunk) in bytes.chunks(16).enumerate() {
            let hex: String = chunk.iter().map(|byte| format!(" {byte:02x}")).collect();
            writeln!(self.out, "  {:04x} {hex}", line * 16)?;
        }
        Ok(())
    }
}

/// A directed route as the diagnostic tools write it: `0,1,3`.
fn without_trailing_zeros(field: &FieldInfo, bytes: &[u8]) -> String {
    let ports = &bytes[field.offset() / 8..][..field.count()];
    let last = ports.iter().rposition(|&port| port != 0).unwrap_or(0);
    ports[..=last]
        .iter()
        .map(u8::to_string)
        .collect::<Vec<_>>()
        .join(",")
}
