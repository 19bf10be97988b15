//! Every generated MAD decodes, to the layout that it was made for. Damaged, it is still judged truly.

use mad_core::{
    Mad, decode,
    generate::{self, Generated},
    layout::{Format, LAYOUTS, LayoutInfo},
    sa, smp,
};

/// The first two bytes are a place to damage and the damage. The rest go to the generator.
pub(crate) fn check(input: &[u8]) {
    let Some((&[place, damage], input)) = input.split_first_chunk() else {
        return;
    };
    let generated = generate::mad(input);
    let (layout, bytes) = (generated.layout(), generated.bytes());
    let asked = LAYOUTS[usize::from(input.first().copied().unwrap_or(0)) % LAYOUTS.len()];
    assert_eq!(layout.name(), asked.name());
    assert!(is_found(&generated), "{generated:?} is not in {bytes:02x?}");
    assert_eq!(layout.is_carried_by(bytes), layout.class().is_some());
    assert!(
        !has_reserved_bits(layout, generated.contents()),
        "{bytes:02x?}"
    );
    super::decode::check(bytes);

    let mut damaged = *bytes;
    damaged[usize::from(place)] ^= damage;
    super::decode::check(&damaged);
}

/// Whether the decoder, which knows nothing of the generator, finds the layout where it is said to be.
fn is_found(generated: &Generated) -> bool {
    let mad = decode(generated.bytes()).expect("a generated MAD decodes");
    let (name, contents) = (generated.layout().name(), generated.contents());
    let is_it = |layout: &LayoutInfo, bytes: &[u8]| layout.name() == name && bytes == contents;
    match (mad, name) {
        (_, "MADHeader")
        | (Mad::LidRouted(..), "SMPLIDRouted")
        | (Mad::DirectedRoute(..), "SMPDirectedRoute")
        | (Mad::Sa(_), "RMPPHeader" | "SAHeader") => generated.offset() == 0,
        (Mad::Other(header, _), "VendorHeader") => {
            header.mgmt_class().has_oui() && generated.offset() == 0
        }
        (Mad::LidRouted(_, attribute) | Mad::DirectedRoute(_, attribute), _) => {
            let (layout, bytes) = (attribute.layout().unwrap(), attribute.bytes());
            let as_details = match attribute {
                smp::Attribute::Notice(notice) => notice
                    .trap()
                    .is_some_and(|trap| is_it(trap.layout(), trap.bytes())),
                // The decoder gives the plain table for the form with port masks.
                smp::Attribute::SlToVlMappingTable(_) => {
                    name == "SLtoVLMappingTable_PortMask" && contents.starts_with(bytes)
                }
                _ => false,
            };
            let as_element = layout.rows().iter().any(|row| match row.format() {
                Format::Element(element) => {
                    is_it(element, &bytes[row.offset() / 8..][..element.size()])
                }
                _ => false,
            });
            is_it(layout, bytes) || as_details || as_element
        }
        (Mad::Sa(message), _) => message.records().next().is_some_and(|record| {
            let has_its_gids = match record {
                sa::Attribute::MultiPathRecord(paths) => paths.gids(message.data()).is_some(),
                _ => true,
            };
            has_its_gids && is_it(record.layout().unwrap(), record.bytes())
        }),
        // Nothing in the MAD tells its two forms apart.
        (Mad::Perf(_, attribute), _) if name.starts_with("PortExtendedSpeedsCounters") => {
            attribute.layout().is_none() && attribute.bytes().starts_with(contents)
        }
        (Mad::Perf(_, attribute), _) => {
            name == "PMHeader" || is_it(attribute.layout().unwrap(), attribute.bytes())
        }
        _ => false,
    }
}

fn has_reserved_bits(layout: &LayoutInfo, bytes: &[u8]) -> bool {
    let reserved = layout
        .fields()
        .filter(|(_, row)| matches!(row.format(), Format::Reserved));
    reserved
        .flat_map(|(_, row)| row.offset()..row.offset() + row.width() * row.count())
        .any(|bit| bytes[bit / 8] << (bit % 8) & 0x80 != 0)
}
