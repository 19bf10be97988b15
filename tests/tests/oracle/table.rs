//! The tables that pair our field names with an oracle's. They hold names, and no offsets but those of known faults.

use mad_core::layout::LayoutInfo;

use crate::fields::{self, Field};

pub(crate) const LIBIBMAD: &str = include_str!("tables/libibmad.txt");
pub(crate) const OPENSM: &str = include_str!("tables/opensm.txt");
pub(crate) const OPENSM_MASKS: &str = include_str!("tables/opensm-masks.txt");
pub(crate) const TSHARK: &str = include_str!("tables/tshark.txt");

pub(crate) struct Row {
    pub(crate) layout: &'static LayoutInfo,
    /// The oracle's type for the layout, if it has one.
    pub(crate) container: &'static str,
    /// The layout's offset in bytes in the oracle's buffer.
    pub(crate) start: usize,
    pub(crate) name: &'static str,
    pub(crate) field: Field,
    pub(crate) theirs: &'static str,
    /// The offset and width that the oracle uses, where it is known to differ.
    pub(crate) fault: Option<(usize, usize)>,
}

pub(crate) fn rows(table: &'static str) -> Vec<Row> {
    let mut section = None;
    let mut rows = Vec::new();
    for line in table
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        if let Some((layout, details)) =
            line.strip_prefix('[').and_then(|rest| rest.split_once(']'))
        {
            let start = details
                .split_whitespace()
                .find_map(|word| word.parse().ok());
            let container = details.split_whitespace().next().unwrap_or("");
            section = Some((fields::layout(layout), container, start.unwrap_or(0)));
            continue;
        }
        let (layout, container, start) = section.expect("a row comes after a layout");
        let (name, rest) = line.split_once(' ').expect(line);
        let (theirs, fault) = rest.split_once('@').unwrap_or((rest, ""));
        let fault = fault
            .split_once('+')
            .map(|(offset, width)| (offset.parse().expect(line), width.parse().expect(line)));
        let mut field = Field::find(layout, name);
        let (theirs, count) = theirs.split_once(" first ").unwrap_or((theirs, ""));
        field.count = count.parse().unwrap_or(field.count);
        rows.push(Row {
            layout,
            container,
            start,
            name,
            field,
            theirs: theirs.trim(),
            fault,
        });
    }
    rows
}

impl Row {
    /// What the oracle should read from a layout's bytes: our values, or the bits of its known fault.
    pub(crate) fn expected(&self, bytes: &[u8]) -> Vec<u128> {
        let Some((offset, width)) = self.fault else {
            return self.field.values(bytes);
        };
        let covering = &bytes[offset / 8..(offset + width).div_ceil(8)];
        let below = covering.len() * 8 - offset % 8 - width;
        vec![fields::big_endian(covering) >> below & ((1 << width) - 1)]
    }

    /// Says what is wrong with the oracle's readings, each given with the layout's bytes.
    pub(crate) fn judge(&self, readings: &[(Vec<u8>, Vec<u128>)]) -> Option<String> {
        let title = format!("{}.{} ({})", self.layout.name(), self.name, self.theirs);
        if let Some((bytes, theirs)) = readings
            .iter()
            .find(|(bytes, theirs)| *theirs != self.expected(bytes))
        {
            return Some(format!(
                "{title}: theirs {theirs:x?}, expected {:x?}",
                self.expected(bytes)
            ));
        }
        let differs = readings
            .iter()
            .any(|(bytes, theirs)| *theirs != self.field.values(bytes));
        (differs != self.fault.is_some()).then(|| format!("{title}: the known fault did not show"))
    }
}

#[track_caller]
pub(crate) fn assert_none(complaints: impl Iterator<Item = String>) {
    let complaints: Vec<String> = complaints.collect();
    assert!(complaints.is_empty(), "\n{}", complaints.join("\n"));
}
