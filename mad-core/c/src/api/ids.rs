//! The numbers by which C knows layouts, fields and counts. The header's list of them is made with
//! this same file.
//!
//! A layout's id is its place in the catalogue, from 1. A field's is its layout's, shifted up a byte,
//! and its own place. So neither can be taken for the other.

use core::ffi::c_int;

use mad_core::{
    layout::{FieldInfo, Format, LAYOUTS, LayoutInfo},
    perf::AnyCounter,
};

const _: () = assert!(LAYOUTS.len() < 0x100);

/// A field, and the name of the embedded attribute that it is in, if any.
pub(super) type Member = (Option<&'static str>, FieldInfo);

pub(super) fn layouts() -> impl Iterator<Item = (c_int, &'static LayoutInfo)> {
    (1..0x100).zip(LAYOUTS.iter().copied())
}

pub(super) fn fields(
    layout_id: c_int,
    layout: &LayoutInfo,
) -> impl Iterator<Item = (c_int, Member)> {
    let ids = (0..0x100).map(move |place| layout_id << 8 | place);
    let is_named = |(_, field): &Member| !matches!(field.format(), Format::Reserved);
    ids.zip(layout.fields().filter(is_named))
}

pub(super) fn counters() -> impl Iterator<Item = (c_int, AnyCounter)> {
    (0..0x100).zip(AnyCounter::all())
}
