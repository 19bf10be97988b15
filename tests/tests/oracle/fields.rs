//! Our fields by name, read and written through their own typed accessors.

use std::rc::Rc;

use mad_core::layout::{
    FieldInfo, Format, LAYOUTS, Layout, LayoutInfo, LayoutVisitor, visit_layouts,
};

type Getter = Rc<dyn Fn(&[u8], usize) -> u128>;
type Setter = Rc<dyn Fn(&mut [u8], usize, u128)>;

/// A field, perhaps of an embedded attribute or of an array's elements.
pub(crate) struct Field {
    pub(crate) width: usize,
    pub(crate) count: usize,
    /// The layout and name of each row on the way to it.
    pub(crate) rows: Vec<(&'static str, &'static str)>,
    pub(crate) get: Getter,
    pub(crate) set: Setter,
}

pub(crate) fn layout(name: &str) -> &'static LayoutInfo {
    LAYOUTS
        .iter()
        .find(|layout| layout.name() == name)
        .unwrap_or_else(|| panic!("no layout {name}"))
}

pub(crate) fn is_named(field: &FieldInfo) -> bool {
    !matches!(field.format(), Format::Reserved)
}

/// The fields with embedded attributes flattened, under names such as `NodeInfo.PortGUID`.
pub(crate) fn flattened(layout: &LayoutInfo) -> impl Iterator<Item = (String, FieldInfo)> {
    let named = layout.fields().filter(|(_, field)| is_named(field));
    named.map(|(parent, field)| {
        (
            parent
                .into_iter()
                .chain([field.name()])
                .collect::<Vec<_>>()
                .join("."),
            field,
        )
    })
}

impl Field {
    pub(crate) fn find(layout: &'static LayoutInfo, path: &str) -> Self {
        let (name, rest) = path.split_once('.').unwrap_or((path, ""));
        let row = layout.rows().iter().find(|row| row.name() == name);
        let row = row.unwrap_or_else(|| panic!("no field {}.{name}", layout.name()));
        let mut finder = Finder {
            layout,
            row,
            found: None,
        };
        visit_layouts(&mut finder);
        let outer = finder
            .found
            .unwrap_or_else(|| panic!("{name} has no accessor"));
        match row.format() {
            Format::Embedded(inner) | Format::Element(inner) if !rest.is_empty() => {
                outer.then(inner.size(), Self::find(inner, rest))
            }
            _ => outer,
        }
    }

    /// `inner`, in each of the layouts of `size` bytes that this field holds.
    fn then(self, size: usize, inner: Self) -> Self {
        let (bytes_each, inner_count) = (self.width / 8, inner.count);
        let pieces = size / bytes_each;
        let outer_get = self.get;
        let load = Rc::new(move |bytes: &[u8], index: usize| -> Vec<u8> {
            let piece =
                |piece| outer_get(bytes, index / inner_count * pieces + piece).to_be_bytes();
            (0..pieces)
                .flat_map(|n| piece(n)[16 - bytes_each..].to_vec())
                .collect()
        });
        let load_to_change = load.clone();
        Self {
            width: inner.width,
            count: self.count / pieces * inner_count,
            rows: [self.rows, inner.rows].concat(),
            get: Rc::new(move |bytes, index| (inner.get)(&load(bytes, index), index % inner_count)),
            set: Rc::new(move |bytes, index, value| {
                let mut part = load_to_change(bytes, index);
                (inner.set)(&mut part, index % inner_count, value);
                for (n, piece) in part.chunks(bytes_each).enumerate() {
                    (self.set)(bytes, index / inner_count * pieces + n, big_endian(piece));
                }
            }),
        }
    }

    pub(crate) fn values(&self, bytes: &[u8]) -> Vec<u128> {
        (0..self.count)
            .map(|index| (self.get)(bytes, index))
            .collect()
    }

    pub(crate) fn max(&self) -> u128 {
        u128::MAX >> (128 - self.width)
    }
}

struct Finder {
    layout: &'static LayoutInfo,
    row: &'static FieldInfo,
    found: Option<Field>,
}

impl LayoutVisitor for Finder {
    fn visit<L: Layout>(&mut self) {
        if L::INFO.name() != self.layout.name() {
            return;
        }
        let row = self.row;
        let by_byte = row.width() > 128 || matches!(row.format(), Format::Embedded(_));
        L::accessors(|accessor| {
            if accessor.offset == row.offset() {
                self.found = Some(Field {
                    width: if by_byte { 8 } else { row.width() },
                    count: if by_byte {
                        row.width() / 8
                    } else {
                        row.count()
                    },
                    rows: vec![(L::INFO.name(), row.name())],
                    get: Rc::new(move |bytes, index| {
                        (accessor.get)(L::ref_from_prefix(bytes).ok().unwrap().0, index).unwrap()
                    }),
                    set: Rc::new(move |bytes, index, value| {
                        (accessor.set)(L::mut_from_prefix(bytes).ok().unwrap().0, index, value)
                            .unwrap()
                    }),
                });
            }
        });
    }
}

pub(crate) fn big_endian(bytes: &[u8]) -> u128 {
    bytes
        .iter()
        .fold(0, |value, &byte| value << 8 | u128::from(byte))
}

pub(crate) fn to_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn from_hex(hex: &str) -> Vec<u8> {
    (0..hex.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).expect(hex))
        .collect()
}

pub(crate) fn random_mad(rng: &mut fastrand::Rng) -> [u8; 256] {
    std::array::from_fn(|_| rng.u8(..))
}
