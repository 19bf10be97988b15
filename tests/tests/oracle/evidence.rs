//! Keeps the tables in docs/layouts.md in step with the crate, and with what the tests here compare.

use std::{collections::BTreeSet, env, fs};

use mad_core::mad::{AttributeId, MgmtClass};
use mad_core::{layout::LAYOUTS, perf, sa, smp};

use crate::{
    fields::{flattened, is_named},
    live_opensm::RECORDS,
    table::{LIBIBMAD, OPENSM, OPENSM_MASKS, TSHARK, rows},
};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/layouts.md");
const HEADING: &str = "| Layout | Fields | libibmad | OpenSM header | tshark | Mask bits | Live SA | Not compared |\n";
const RAW_HEADING: &str = "| Class | Attributes, with their ids in hexadecimal |\n";

/// Each attribute that has an id and no layout.
fn raw_table() -> String {
    type Names = fn(AttributeId) -> Option<&'static str>;
    let groups: [(_, _, Names, _); 4] = [
        (
            "Subnet management",
            MgmtClass::SUBN_LID_ROUTED,
            smp::id::name,
            0..=0xfeff,
        ),
        (
            "The same, NVIDIA's",
            MgmtClass::SUBN_LID_ROUTED,
            smp::id::name,
            0xff00..=0xffff,
        ),
        (
            "Subnet administration",
            MgmtClass::SUBN_ADM,
            sa::id::name,
            0..=0xffff,
        ),
        // Its ClassPortInfo, of id 1, has the SA's layout.
        ("Performance", MgmtClass::PERF, perf::id::name, 2..=0xffff),
    ];
    let mut text = format!("{RAW_HEADING}|---|---|\n");
    for (title, class, name, ids) in groups {
        let has_layout = |id| {
            (LAYOUTS.iter())
                .any(|layout| (layout.class(), layout.attribute_id()) == (Some(class), Some(id)))
        };
        let raw = ids.map(AttributeId).filter_map(|id| {
            let name = name(id).filter(|_| !has_layout(id))?;
            Some(format!("{name} ({:x})", id.0))
        });
        let list = Vec::from_iter(raw).join(", ");
        if !list.is_empty() {
            text += &format!("| {title} | {list} |\n");
        }
    }
    text
}

fn table() -> String {
    let agreeing = |table| {
        rows(table)
            .into_iter()
            .filter(|row| row.fault.is_none())
            .flat_map(|row| row.field.rows)
            .collect()
    };
    let oracles: [BTreeSet<(&str, &str)>; 3] = [LIBIBMAD, OPENSM, TSHARK].map(agreeing);
    let masks = rows(OPENSM_MASKS);
    let cell = |count: usize| {
        if count == 0 {
            String::new()
        } else {
            count.to_string()
        }
    };
    let mut text = format!("{HEADING}|---|--:|--:|--:|--:|--:|---|---|\n");
    let (mut all, mut compared) = (0, 0);
    for layout in LAYOUTS {
        let name = layout.name();
        let fields: Vec<&str> = layout
            .rows()
            .iter()
            .filter(|row| is_named(row))
            .map(|row| row.name())
            .collect();
        let [libibmad, opensm, tshark] = oracles.each_ref().map(|known| {
            cell(
                fields
                    .iter()
                    .filter(|field| known.contains(&(name, field)))
                    .count(),
            )
        });
        let mut rest = fields.clone();
        rest.retain(|field| !oracles.iter().any(|known| known.contains(&(name, field))));
        let with_bits = flattened(layout)
            .filter(|(_, field)| field.component_mask() != 0)
            .count();
        let bits = match name.ends_with("Record") && with_bits != 0 {
            true => format!(
                "{} of {with_bits}",
                masks.iter().filter(|row| row.layout.name() == name).count()
            ),
            false => String::new(),
        };
        let live = if RECORDS.contains(&name) { "yes" } else { "" };
        let not_compared = if rest.len() == fields.len() {
            "**all**".into()
        } else {
            rest.join(", ")
        };
        text += &format!(
            "| {name} | {} | {libibmad} | {opensm} | {tshark} | {bits} | {live} | {not_compared} |\n",
            fields.len()
        );
        (all, compared) = (all + fields.len(), compared + fields.len() - rest.len());
    }
    text + &format!(
        "\nOf these {all} fields, {compared} agree with at least one other implementation in the tests.\n"
    )
}

#[test]
fn the_docs_say_what_vouches_for_each_layout() {
    let page = fs::read_to_string(PAGE).unwrap();
    let (before, _) = page
        .split_once(HEADING)
        .expect("the page ends with the table");
    let (start, old_table) = before.split_once(RAW_HEADING).expect(RAW_HEADING);
    let (_, middle) = old_table.split_once("\n\n").expect("a section follows");
    let current = format!("{start}{}\n{middle}{}", raw_table(), table());
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, current).unwrap();
    } else {
        assert!(
            page == current,
            "docs/layouts.md is out of date: run this test with UPDATE_DOCS=1"
        );
    }
}
