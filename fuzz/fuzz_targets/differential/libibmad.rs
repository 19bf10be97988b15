//! rdma-core's libibmad as the codec under test.

use std::{
    collections::HashMap,
    ffi::{CString, c_char, c_int},
};

use mad_core::layout::{FieldInfo, LAYOUTS, LayoutInfo};

use crate::{Codec, TheirField};

/// Pairs our names with libibmad's constants, and marks its known faults with `@`.
const TABLE: &str = include_str!("../../../tests/tests/oracle/tables/libibmad.txt");

/// Longer than any field of libibmad's reaches, so that a wrong one cannot leave it.
type Buffer = [u8; 1024];

#[link(name = "ibmad")]
unsafe extern "C" {
    /// Made by build.rs.
    fn libibmad_constant(name: *const c_char) -> c_int;
    fn mad_get_field(buffer: &mut Buffer, base: c_int, field: c_int) -> u32;
    fn mad_set_field(buffer: &mut Buffer, base: c_int, field: c_int, value: u32);
    fn mad_get_field64(buffer: &mut Buffer, base: c_int, field: c_int) -> u64;
    fn mad_set_field64(buffer: &mut Buffer, base: c_int, field: c_int, value: u64);
    fn mad_get_array(buffer: &mut Buffer, base: c_int, field: c_int, array: &mut Buffer);
    fn mad_set_array(buffer: &mut Buffer, base: c_int, field: c_int, array: &mut Buffer);
}

pub(crate) struct Libibmad(HashMap<&'static str, Vec<Field>>);

impl Libibmad {
    pub(crate) fn new() -> Self {
        let mut layouts = HashMap::new();
        for section in TABLE.split("\n[").skip(1) {
            let mut lines = section
                .lines()
                .filter(|line| !line.is_empty() && !line.starts_with('#'));
            let (name, start) = lines
                .next()
                .and_then(|line| line.split_once(']'))
                .expect(section);
            let layout = LAYOUTS
                .iter()
                .find(|layout| layout.name() == name)
                .expect(name);
            let start = start.trim().parse().unwrap_or(0);
            layouts.insert(
                name,
                lines
                    .map(|line| Field::parse(layout, start, line))
                    .collect(),
            );
        }
        Self(layouts)
    }
}

impl Codec for Libibmad {
    fn fields(&self, layout: &LayoutInfo) -> Vec<&dyn TheirField> {
        let fields = self.0.get(layout.name()).into_iter().flatten();
        fields.map(|field| field as _).collect()
    }
}

struct Field {
    ours: FieldInfo,
    /// Where libibmad expects the layout in its buffer, in bytes.
    start: usize,
    /// For an array of numbers, that of the first; the others follow it.
    constant: c_int,
    access: Access,
    is_known_fault: bool,
}

/// Which of libibmad's pairs of functions reaches a field.
enum Access {
    Bits32,
    Bits64,
    Array,
}

impl Field {
    fn parse(layout: &LayoutInfo, start: usize, line: &str) -> Self {
        let mut words = line.split_whitespace();
        let ours = words
            .next()
            .and_then(|name| layout.field(name))
            .expect(line);
        let theirs = words.next().expect(line);
        let name = CString::new(theirs.trim_end_matches("+i")).unwrap();
        // SAFETY: the name is a C string that outlives the call.
        let constant = unsafe { libibmad_constant(name.as_ptr()) };
        assert!(constant >= 0, "{line}");
        let is_number = ours.count() == 1 || theirs.ends_with("+i");
        let access = match ours.width() {
            ..=32 if is_number => Access::Bits32,
            ..=64 if is_number => Access::Bits64,
            _ => Access::Array,
        };
        Self {
            ours,
            start,
            constant,
            access,
            is_known_fault: line.contains('@'),
        }
    }

    fn buffer(&self, bytes: &[u8]) -> Buffer {
        let mut buffer = [0; size_of::<Buffer>()];
        buffer[self.start..][..bytes.len()].copy_from_slice(bytes);
        buffer
    }

    /// libibmad's copy of a whole array, moved to the array's offset so that our descriptor can index it.
    fn array(&self, buffer: &mut Buffer) -> Buffer {
        let mut array = [0; size_of::<Buffer>()];
        // SAFETY: the constant is one of libibmad's, and both buffers are longer than its fields reach.
        unsafe { mad_get_array(buffer, 0, self.constant, &mut array) };
        array.rotate_right(self.ours.offset() / 8);
        array
    }
}

impl TheirField for Field {
    fn ours(&self) -> FieldInfo {
        self.ours
    }

    fn is_known_fault(&self) -> bool {
        self.is_known_fault
    }

    fn read(&self, bytes: &[u8], index: usize) -> u128 {
        let (buffer, constant) = (&mut self.buffer(bytes), self.constant + index as c_int);
        // SAFETY: the constant is one of libibmad's, and the buffer is longer than its fields reach.
        unsafe {
            match self.access {
                Access::Bits32 => mad_get_field(buffer, 0, constant).into(),
                Access::Bits64 => mad_get_field64(buffer, 0, constant).into(),
                Access::Array => self.ours.read_element(&self.array(buffer), index).unwrap(),
            }
        }
    }

    fn write(&self, bytes: &mut [u8], index: usize, value: u128) {
        let (buffer, constant) = (&mut self.buffer(bytes), self.constant + index as c_int);
        // SAFETY: as in `read`.
        unsafe {
            match self.access {
                Access::Bits32 => mad_set_field(buffer, 0, constant, value as u32),
                Access::Bits64 => mad_set_field64(buffer, 0, constant, value as u64),
                Access::Array => {
                    let mut array = self.array(buffer);
                    self.ours.write_element(&mut array, index, value).unwrap();
                    array.rotate_left(self.ours.offset() / 8);
                    mad_set_array(buffer, 0, self.constant, &mut array);
                }
            }
        }
        bytes.copy_from_slice(&buffer[self.start..][..bytes.len()]);
        assert!(
            *buffer == self.buffer(bytes),
            "{} is written outside its layout",
            self.ours.name()
        );
    }
}
