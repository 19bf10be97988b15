//! Changes as little of 256 arbitrary bytes as makes them a valid MAD.

use super::{
    Choices, pick,
    place::{Placement, is_same},
};
use crate::{
    exchange::Carriage,
    layout::{Format, Heading, Layout, LayoutInfo},
    mad::{BASE_VERSION, MAD_SIZE, MadHeader, Method, MgmtClass, RmppHeader},
    notice::Notice,
    sa::{self, MultiPathRecord, SaAttribute, SaHeader},
    smp::{self, SmpAttribute, SmpDirectedRoute, SmpLidRouted},
    types::Status,
    vendor::VendorHeader,
};

type MadBytes = [u8; MAD_SIZE];

/// A method and the R bit.
type Verb = (Method, bool);

const EVERY_CLASS: &[Verb] = &[
    (Method::GET, false),
    (Method::SET, false),
    (Method::GET, true),
];
const SMP_NOTICE: &[Verb] = &[(Method::TRAP, false), (Method::TRAP_REPRESS, false)];
const SA_NOTICE: &[Verb] = &[(Method::REPORT, false), (Method::REPORT, true)];
const SA_RECORD: &[Verb] = &[
    (Method::GET_TABLE, false),
    (Method::GET_TABLE, true),
    (Method::DELETE, false),
    (Method::DELETE, true),
];

pub(super) fn make_valid(mad: &mut MadBytes, place: &Placement, choices: Choices) {
    common_header(MadHeader::of_mut(mad), place, choices);
    match (place.class, place.attribute) {
        (MgmtClass::SUBN_ADM, Some(record)) => return sa_message(mad, record, choices),
        (MgmtClass::SUBN_LID_ROUTED, _) => clear_reserved(SmpLidRouted::INFO, mad),
        (MgmtClass::SUBN_DIRECTED_ROUTE, _) => directed_route(SmpDirectedRoute::view_mut(mad)),
        _ => general_headers(mad, place),
    }
    if let Some(attribute) = place.attribute {
        let start = usize::from(Carriage::of(place.class).data_offset);
        let data = mad.get_mut(start..start.wrapping_add(Heading::room(place.class)));
        tidy(attribute, data.unwrap_or(&mut []));
    }
    if let Some((number, kind)) = place.trap {
        let notice = Notice::of_mut(SmpLidRouted::view_mut(mad).smp_data_mut());
        notice.set_is_generic(true);
        notice.set_type(kind);
        notice.set_trap_number(number);
        clear_reserved(place.layout, notice.data_details_mut());
    }
}

fn common_header(header: &mut MadHeader, place: &Placement, choices: Choices) {
    let Placement { class, heading, .. } = *place;
    let more = match (class, heading.form.id()) {
        (MgmtClass::SUBN_LID_ROUTED, smp::id::NOTICE) => SMP_NOTICE,
        (MgmtClass::SUBN_ADM, sa::id::NOTICE) => SA_NOTICE,
        (MgmtClass::SUBN_ADM, _) => SA_RECORD,
        _ => &[],
    };
    if let Some(&(method, is_response)) = pick(EVERY_CLASS.iter().chain(more), choices.method) {
        header.set_method(method);
        header.set_r(is_response);
    }
    header.set_base_version(BASE_VERSION);
    header.set_mgmt_class(class);
    header.set_class_version(heading.version);
    header.set_raw_status(Status::OK);
    if class != MgmtClass::SUBN_DIRECTED_ROUTE {
        header.set_class_specific(0);
    }
    header.set_attribute_id(heading.form.id());
    header.set_additional_status(0);
    header.set_attribute_modifier(
        heading
            .form
            .modifier(header.attribute_modifier() & heading.modifier_mask),
    );
}

fn directed_route(smp: &mut SmpDirectedRoute) {
    let count = smp.hop_count() % (smp::MAX_HOPS as u8 + 1);
    smp.set_hop_count(count);
    smp.set_hop_pointer(smp.hop_pointer() % (count + 2));
    smp.set_d(smp.r());
    clear_reserved(SmpDirectedRoute::INFO, smp.as_mut_bytes());
}

/// Between the common header and the data, only an OUI is not zero.
fn general_headers(mad: &mut MadBytes, place: &Placement) {
    let oui = place.heading.oui.unwrap_or(VendorHeader::of(mad).oui());
    let end = Carriage::of(place.class).data_offset.into();
    mad.get_mut(MadHeader::SIZE..end).unwrap_or(&mut []).fill(0);
    if place.class.has_oui() {
        VendorHeader::of_mut(mad).set_oui(oui);
    }
}

fn sa_message(mad: &mut MadBytes, record: &LayoutInfo, choices: Choices) {
    mad[MadHeader::SIZE..RmppHeader::SIZE].fill(0);
    clear_reserved(SaHeader::INFO, mad);
    let header = SaHeader::of_mut(mad);
    let components = record
        .fields()
        .fold(0, |mask, (_, field)| mask | field.component_mask());
    header.set_component_mask(header.component_mask() & components);
    header.set_attribute_modifier(0);
    let words = record.size().div_ceil(8);
    header.set_attribute_offset(words as u16);
    if is_same(record, MultiPathRecord::INFO) {
        return multi_path_request(mad);
    }
    if (header.method(), header.r()) != (Method::GET_TABLE, true) {
        return tidy(record, sa::data_mut(mad));
    }

    let stride = words.saturating_mul(8);
    let most = sa::DATA_SIZE.checked_div(stride).unwrap_or(0);
    let (mut rest, mut length) = (&mut sa::data_mut(mad)[..], 0usize);
    for _ in 0..=pick(0..most, choices.other).unwrap_or(0) {
        let Some((slot, after)) = rest.split_at_mut_checked(stride) else {
            return;
        };
        tidy(record, slot);
        (rest, length) = (after, length.wrapping_add(stride));
    }
    rest.fill(0);
    SaHeader::of_mut(mad).mark_whole_message(length as u32);
}

/// This record is sent only in a GetMulti, followed by the GIDs that it counts.
fn multi_path_request(mad: &mut MadBytes) {
    const MOST_GIDS: u8 = ((sa::DATA_SIZE - MultiPathRecord::SIZE) / sa::GID_SIZE) as u8;
    let data = sa::data_mut(mad);
    clear_reserved(MultiPathRecord::INFO, data);
    let record = MultiPathRecord::of_mut(data);
    let sources = record.sgid_count() % (MOST_GIDS + 1);
    let destinations = record.dgid_count().min(MOST_GIDS - sources);
    record.set_sgid_count(sources);
    record.set_dgid_count(destinations);
    let length = MultiPathRecord::SIZE + usize::from(sources + destinations) * sa::GID_SIZE;
    data.get_mut(length..).unwrap_or(&mut []).fill(0);
    let header = SaHeader::of_mut(mad);
    header.set_method(Method::GET_MULTI);
    header.set_r(false);
    header.set_attribute_offset((length / 8) as u16);
    header.mark_whole_message(length as u32);
}

/// Clears the reserved bits of the layout at the start of `slot`, and the padding after it.
fn tidy(layout: &LayoutInfo, slot: &mut [u8]) {
    clear_reserved(layout, slot);
    slot.get_mut(layout.size()..).unwrap_or(&mut []).fill(0);
}

fn clear_reserved(layout: &LayoutInfo, bytes: &mut [u8]) {
    for row in layout.rows() {
        let bits = row.offset()
            ..row
                .offset()
                .wrapping_add(row.width().wrapping_mul(row.count()));
        match row.format() {
            Format::Reserved => {
                for bit in bits {
                    if let Some(byte) = bytes.get_mut(bit / 8) {
                        *byte &= !(0x80 >> (bit % 8));
                    }
                }
            }
            Format::Embedded(inner) => {
                clear_reserved(inner, bytes.get_mut(bits.start / 8..).unwrap_or(&mut []))
            }
            // An element need not start on a byte, so each is taken out and put back.
            Format::Element(inner) => {
                for index in 0..row.count() {
                    let mut element = row.read_element(bytes, index).unwrap_or(0).to_be_bytes();
                    let start = element.len().saturating_sub(inner.size());
                    clear_reserved(inner, element.get_mut(start..).unwrap_or(&mut []));
                    row.write_element(bytes, index, u128::from_be_bytes(element))
                        .ok();
                }
            }
            _ => {}
        }
    }
}
