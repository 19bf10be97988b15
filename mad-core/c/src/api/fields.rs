//! Any layout and field, by name or id.

use core::{
    ffi::{c_char, c_int},
    mem::MaybeUninit,
    ops::Range,
};

use mad_core::{
    exchange::Carriage,
    layout::{FieldInfo, Format, LayoutInfo, WriteError},
};

use super::{codes::*, ids, memory::*};

/// Room for any name, with its NUL.
pub const MADC_NAME_SIZE: usize = 64;

/// The description of a layout.
#[repr(C)]
pub struct madc_layout {
    /// As the specification spells it.
    pub name: [c_char; MADC_NAME_SIZE],
    /// In bytes.
    pub size: usize,
    /// Where it starts in its MAD. This and the next two are 0 unless it is an attribute.
    pub offset: usize,
    /// Its id in the MAD's header.
    pub attribute_id: u16,
    /// Its management class. 1 stands for both forms of SMP.
    pub mgmt_class: u8,
    /// The id of its first field. The others follow it.
    pub first_field: c_int,
    /// The number of its fields.
    pub field_count: c_int,
}

/// The description of a field.
#[repr(C)]
pub struct madc_field {
    /// Such as "LMC", or in a record "PortInfo.LMC".
    pub name: [c_char; MADC_NAME_SIZE],
    /// In bits, from the start of its layout.
    pub offset: usize,
    /// In bits: that of one element, if it is an array.
    pub width: usize,
    /// Its elements: 1 unless it is an array, and 0 for a list that follows the layout.
    pub count: usize,
    /// Its bits in the component mask of a query to the SA.
    pub component_mask: u64,
    /// Not 0 if it is or may hold a key, which must stay out of logs.
    pub is_secret: u8,
}

/// A name and its NUL. The header's generator checks that each one fits.
pub(super) fn c_name(parent: Option<&str>, name: &str) -> [c_char; MADC_NAME_SIZE] {
    let mut text = [0; MADC_NAME_SIZE];
    let prefix = parent
        .unwrap_or_default()
        .bytes()
        .chain(parent.map(|_| b'.'));
    let bytes = prefix.chain(name.bytes()).map(|byte| byte as c_char);
    copy(&mut text[..MADC_NAME_SIZE - 1], bytes);
    text
}

pub(super) fn layout_of(id: c_int) -> Coded<&'static LayoutInfo> {
    let found = ids::layouts().find(|&(each, _)| each == id);
    found.map(|(_, layout)| layout).ok_or(MADC_E_UNKNOWN)
}

pub(super) fn id_of(layout: Option<&LayoutInfo>) -> Coded {
    let name = layout.ok_or(MADC_E_UNKNOWN)?.name();
    let found = ids::layouts().find(|(_, each)| each.name() == name);
    found.map(|(id, _)| id).ok_or(MADC_E_UNKNOWN)
}

fn member_of(id: c_int) -> Coded<ids::Member> {
    let found = ids::fields(id >> 8, layout_of(id >> 8)?).find(|&(each, _)| each == id);
    found.map(|(_, member)| member).ok_or(MADC_E_UNKNOWN)
}

/// A field that a `uint64_t` holds, and which has an element `index`.
fn number_of(id: c_int, index: usize) -> Coded<FieldInfo> {
    let (_, field) = member_of(id)?;
    let has_element = field.count() == 0 || index < field.count();
    (field.width() <= 64 && has_element)
        .then_some(field)
        .ok_or(MADC_E_RANGE)
}

/// The bytes that a field fills, with all of its elements.
fn span_of(id: c_int) -> Coded<Range<usize>> {
    let (_, field) = member_of(id)?;
    let (start, bits) = (field.offset(), field.width().saturating_mul(field.count()));
    let is_whole = bits != 0 && (start | bits) % 8 == 0;
    is_whole
        .then_some(start / 8..start.saturating_add(bits) / 8)
        .ok_or(MADC_E_RANGE)
}

/// The id of a layout, such as "PortInfo". Letter case and underscores do not count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_layout_id(name: *const c_char) -> c_int {
    // SAFETY: the header's contract.
    code(|| id_of(LayoutInfo::named(unsafe { text(name) }?)))
}

/// The id of a field, such as "PortInfo.LMC" or "NodeRecord.NodeInfo.PortGUID".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_field_id(name: *const c_char) -> c_int {
    code(|| {
        // SAFETY: the header's contract.
        let name = unsafe { text(name) }?;
        let dot = name.bytes().position(|byte| byte == b'.');
        let parts = dot.and_then(|dot| Some((name.get(..dot)?, name.get(dot..)?.get(1..)?)));
        let (layout, field) = parts.ok_or(MADC_E_UNKNOWN)?;
        let layout = LayoutInfo::named(layout).ok_or(MADC_E_UNKNOWN)?;
        let offset = layout.field(field).ok_or(MADC_E_UNKNOWN)?.offset();
        let mut fields = ids::fields(id_of(Some(layout))?, layout);
        let found = fields.find(|(_, (_, each))| each.offset() == offset);
        found.map(|(id, _)| id).ok_or(MADC_E_UNKNOWN)
    })
}

/// Describes a layout. Their ids run from 1, with no gap.
#[unsafe(no_mangle)]
pub extern "C" fn madc_layout_info(
    layout: c_int,
    info: Option<&mut MaybeUninit<madc_layout>>,
) -> c_int {
    code(|| {
        let (info, found) = (given(info)?, layout_of(layout)?);
        let (class, fields) = (found.class(), ids::fields(layout, found));
        info.write(madc_layout {
            name: c_name(None, found.name()),
            size: found.size(),
            offset: class.map_or(0, |class| Carriage::of(class).data_offset.into()),
            attribute_id: found.attribute_id().map_or(0, |id| id.0),
            mgmt_class: class.map_or(0, |class| class.bits()),
            first_field: layout << 8,
            field_count: fields.fold(0, |count: c_int, _| count.wrapping_add(1)),
        });
        Ok(MADC_OK)
    })
}

/// Describes a field.
#[unsafe(no_mangle)]
pub extern "C" fn madc_field_info(
    field: c_int,
    info: Option<&mut MaybeUninit<madc_field>>,
) -> c_int {
    code(|| {
        let (info, (parent, field)) = (given(info)?, member_of(field)?);
        info.write(madc_field {
            name: c_name(parent, field.name()),
            offset: field.offset(),
            width: field.width(),
            count: field.count(),
            component_mask: field.component_mask(),
            is_secret: matches!(field.format(), Format::Secret | Format::Payload).into(),
        });
        Ok(MADC_OK)
    })
}

/// Reads the bits of a field of up to 64. `data` is where its layout starts, and `index` is 0 unless
/// it is an array.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_get(
    field: c_int,
    index: usize,
    data: *const u8,
    length: usize,
    value: Option<&mut MaybeUninit<u64>>,
) -> c_int {
    code(|| {
        // SAFETY: the header's contract.
        let (data, value) = (unsafe { items(data, length) }?, given(value)?);
        let bits = number_of(field, index)?.read_element(data, index);
        value.write(bits.ok_or(MADC_E_SHORT)? as u64);
        Ok(MADC_OK)
    })
}

/// Writes such a field, and no other bit. A value that does not fit is MADC_E_RANGE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_set(
    field: c_int,
    index: usize,
    data: *mut u8,
    length: usize,
    value: u64,
) -> c_int {
    code(|| {
        // SAFETY: the header's contract.
        let data = unsafe { items_mut(data, length) }?;
        match number_of(field, index)?.write_element(data, index, value.into()) {
            Ok(()) => Ok(MADC_OK),
            Err(WriteError::TooShort) => Err(MADC_E_SHORT),
            Err(_) => Err(MADC_E_RANGE),
        }
    })
}

/// Copies out a field of whole bytes, such as a GID or a description, and returns their number. Text
/// gets no NUL of its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_get_bytes(
    field: c_int,
    data: *const u8,
    length: usize,
    bytes: *mut u8,
    size: usize,
) -> c_int {
    code(|| {
        // SAFETY: the header's contract.
        let (data, room) = unsafe { (items(data, length)?, Room::new(bytes, size)?) };
        room.fill(data.get(span_of(field)?).ok_or(MADC_E_SHORT)?)
    })
}

/// Writes such a field. `size` must be exactly its size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_set_bytes(
    field: c_int,
    data: *mut u8,
    length: usize,
    bytes: *const u8,
    size: usize,
) -> c_int {
    code(|| {
        // SAFETY: the header's contract.
        let (data, bytes) = unsafe { (items_mut(data, length)?, items(bytes, size)?) };
        let place = data.get_mut(span_of(field)?).ok_or(MADC_E_SHORT)?;
        let bytes = exactly(bytes, place.len())?;
        copy(place, bytes.iter().copied());
        Ok(MADC_OK)
    })
}

pub(super) fn exactly(bytes: &[u8], size: usize) -> Coded<&[u8]> {
    match bytes.len().cmp(&size) {
        core::cmp::Ordering::Less => Err(MADC_E_SHORT),
        core::cmp::Ordering::Equal => Ok(bytes),
        core::cmp::Ordering::Greater => Err(MADC_E_RANGE),
    }
}
