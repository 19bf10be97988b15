//! A change of several ports: a row for each, and then each change of a value once.

use mad_core::port::{End, Outcome};

use super::change::{is_done, peer, value_changes};
use super::page::{Page, say};
use super::ports::whole_rate;
use super::table::{SCREEN, add_cell, fit, one_word_state};
use crate::args::operations::action_word;
use crate::base::digest::Digest;
use crate::base::facts::Facts;
use crate::base::system::Stream;
use crate::base::text::{Text, text};
use crate::ops::change::{Changed, ChangedPort};

const HEADER: [&str; 5] = ["PORT", "PEER", "STATE", "RATE", "RESULT"];

/// A port's name in the table, and in the remarks below it.
pub(super) fn label(page: &Page<'_>, port: &ChangedPort) -> Text {
    match &port.seen.near {
        Some(end) if !port.seen.is_local => page.names.brief(end),
        _ => port.seen.label.clone(),
    }
}

fn cells(page: &Page<'_>, port: &ChangedPort, changed: &Changed) -> [Text; 5] {
    let state = |end: &End| one_word_state(&Facts::of(end));
    let old = state(&changed.before);
    let new = changed
        .after()
        .map(state)
        .or(changed.plan.action().map(action_word));
    let result = match changed.ending {
        _ if changed.plan.is_empty() => "unchanged",
        Some(Outcome::Planned) => "planned",
        _ if !is_done(port) => "tried",
        _ if changed.plan.retrains() && changed.before.is_up() => "retrained",
        _ => "changed",
    };
    let dash = || text!("-");
    [
        label(page, port),
        peer(port, changed).map_or_else(dash, |far| page.names.brief(far)),
        match new.filter(|&new| new != old) {
            Some(new) => text!("{} -> {}", old, new),
            None => Text::of(old),
        },
        whole_rate(port).unwrap_or_else(dash),
        Text::of(result),
    ]
}

pub(super) fn print(page: &mut Page<'_>, ports: &[(&ChangedPort, &Changed)]) {
    if ports.is_empty() {
        return;
    }
    let mut rows = vec![HEADER.map(Text::of)];
    rows.extend(
        ports
            .iter()
            .map(|(port, changed)| cells(page, port, changed)),
    );
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let mut widths = [0, 1, 2, 3, 4].map(width);
    if page.console.is_terminal(Stream::Out) {
        // Only names are cut, the longer first.
        while widths.iter().sum::<usize>() + 2 * (HEADER.len() - 1) > SCREEN {
            widths[usize::from(widths[1] > widths[0])] -= 1;
        }
    }
    for row in rows {
        let add = |line, (cell, width)| add_cell(line, Some(fit(cell, width)), width);
        let line = row.into_iter().zip(widths).fold(Text::new(), add);
        say!(page, "{}\n", line.trim_ascii_end());
    }

    let values: Vec<_> = ports
        .iter()
        .map(|(_, changed)| value_changes(page, changed))
        .collect();
    let mut digest = Digest::default();
    for ((port, _), own) in ports.iter().zip(&values) {
        for change @ (field, old, new) in own {
            let words = text!("{} {} -> {}", *field, old, new);
            match values.iter().all(|other| other.contains(change)) {
                true => digest.add(&text!("Each"), &text!("Each: {}", words)),
                false => digest.add_labelled(&label(page, port), &words),
            }
        }
    }
    for sentence in digest.sentences() {
        say!(page, "{}\n", sentence);
    }
}
