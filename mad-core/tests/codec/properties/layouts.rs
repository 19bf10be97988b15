//! Every accessor and descriptor agrees with a reference that moves one bit at a time.

use mad_core::layout::{
    Accessor, FieldInfo, Format, LAYOUTS, Layout, LayoutVisitor, visit_layouts,
};

/// The first byte picks the layout, the next an array index, then come a value and the layout's bytes.
pub(crate) fn check(input: &[u8]) {
    let Some(([choice, index, value @ ..], bytes)) = input.split_first_chunk::<18>() else {
        return;
    };
    visit_layouts(&mut Check {
        name: LAYOUTS[usize::from(*choice) % LAYOUTS.len()].name(),
        index: usize::from(*index),
        value: u128::from_be_bytes(*value),
        bytes,
    });
}

struct Check<'a> {
    name: &'static str,
    index: usize,
    value: u128,
    bytes: &'a [u8],
}

impl LayoutVisitor for Check<'_> {
    fn visit<L: Layout>(&mut self) {
        if L::INFO.name() != self.name {
            return;
        }
        let mut layout = L::new_zeroed();
        layout
            .as_mut_bytes()
            .iter_mut()
            .zip(self.bytes)
            .for_each(|(to, from)| *to = *from);
        let mut rows = L::INFO
            .rows()
            .iter()
            .filter(|row| !matches!(row.format(), Format::Reserved) && row.count() != 0);
        L::accessors(|accessor| {
            self.accessor(
                &layout,
                rows.next().expect("a row for each accessor"),
                &accessor,
            )
        });
        assert!(
            rows.next().is_none(),
            "a field of {} has no accessor",
            self.name
        );
        for (_, field) in L::INFO.fields() {
            self.descriptor(layout.as_bytes(), &field);
            self.descriptor(&layout.as_bytes()[..self.index.min(size_of::<L>())], &field);
        }
    }
}

impl Check<'_> {
    fn accessor<L: Layout>(&self, layout: &L, row: &FieldInfo, accessor: &Accessor<L>) {
        let name = (self.name, row.name());
        assert_eq!(accessor.offset, row.offset(), "{name:?}");
        let (width, count) = match row.width() {
            width if width > 128 || matches!(row.format(), Format::Embedded(_)) => (8, width / 8),
            width => (width, row.count()),
        };
        for index in [self.index % count, count, usize::MAX - self.index] {
            let (mut changed, mut expected) = (*layout, *layout);
            let start = (index < count).then(|| row.offset() + index * width);
            let read = start.and_then(|start| read_bits(layout.as_bytes(), start, width));
            assert_eq!((accessor.get)(layout, index), read, "{name:?}[{index}]");
            let written =
                start.map(|start| write_bits(expected.as_mut_bytes(), start, width, self.value));
            assert_eq!(
                (accessor.set)(&mut changed, index, self.value),
                written,
                "{name:?}[{index}]"
            );
            assert_eq!(changed.as_bytes(), expected.as_bytes(), "{name:?}[{index}]");
        }
    }

    fn descriptor(&self, bytes: &[u8], field: &FieldInfo) {
        let expected = |index: usize| {
            let exists = field.width() <= 128 && (field.count() == 0 || index < field.count());
            exists
                .then(|| read_bits(bytes, field.offset() + index * field.width(), field.width()))?
        };
        assert_eq!(field.read(bytes), expected(0), "{field:?}");
        assert_eq!(
            field.read_element(bytes, self.index),
            expected(self.index),
            "{field:?}"
        );

        let fitting = self.value >> 128usize.saturating_sub(field.width());
        for (index, value) in [(0, fitting), (self.index, fitting), (0, self.value)] {
            let (mut changed, mut wanted) = (bytes.to_vec(), bytes.to_vec());
            let fits = 128 - value.leading_zeros() as usize <= field.width();
            let is_taken = fits && expected(index).is_some();
            if is_taken {
                write_bits(
                    &mut wanted,
                    field.offset() + index * field.width(),
                    field.width(),
                    value,
                );
            }
            let written = field.write_element(&mut changed, index, value);
            assert_eq!(
                (written.is_ok(), changed),
                (is_taken, wanted),
                "{field:?}[{index}]"
            );
        }
    }
}

fn read_bits(bytes: &[u8], start: usize, width: usize) -> Option<u128> {
    (start..start + width).try_fold(0, |value, bit| {
        Some(value << 1 | u128::from(bytes.get(bit / 8)? >> (7 - bit % 8) & 1))
    })
}

fn write_bits(bytes: &mut [u8], start: usize, width: usize, value: u128) {
    for (place, bit) in (start..start + width).rev().enumerate() {
        let mask = 0x80 >> (bit % 8);
        bytes[bit / 8] &= !mask;
        if value >> place & 1 == 1 {
            bytes[bit / 8] |= mask;
        }
    }
}
