//! Keeps the table in docs/layouts.md in step with what the tests here compare.

use std::{collections::BTreeSet, env, fs};

use mad_core::layout::LAYOUTS;

use crate::{
    fields::{flattened, is_named},
    live_opensm::RECORDS,
    table::{LIBIBMAD, OPENSM, OPENSM_MASKS, TSHARK, rows},
};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/layouts.md");
const HEADING: &str = "| Layout | Fields | libibmad | OpenSM header | tshark | Mask bits | Live SA | Not compared |\n";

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
    let current = format!("{before}{}", table());
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, current).unwrap();
    } else {
        assert!(
            page == current,
            "docs/layouts.md is out of date: run this test with UPDATE_DOCS=1"
        );
    }
}
