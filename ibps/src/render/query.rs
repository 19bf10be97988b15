//! A query: one link in full, or a table with a row for each port.

use mad_core::port::Diagnosis;
use mad_core::types::Guid;

use super::outcome::for_each_port;
use super::page::{Page, say};
use super::table::{STATES, add_cell, fit, short_states};
use super::{advice, counters, link, port};
use crate::base::built;
use crate::base::facts::Facts;
use crate::base::failure::Outcome;
use crate::base::names::{rate_name, states};
use crate::base::text::{Escaped, Text, text};
use crate::ops::report::{PortReport, Report};

pub(crate) fn print(page: &mut Page<'_>, report: &Report) -> Outcome {
    let mut table = Table::new(report);
    for_each_port(page, report, &mut |page, port| {
        if report.is_single && port.facts().is_none() {
            return;
        }
        if report.is_single {
            note_gaps(page, port);
        }
        if page.style.is_json() {
            write_json(page, port);
        } else if report.is_single {
            print_link(page, port);
        } else {
            table.print_row(page, port);
        }
    })
}

fn note_gaps(page: &mut Page<'_>, report: &PortReport) {
    if let Some(end) = report.spot.end() {
        link::note_missing_peer(page, &report.spot.survey);
        link::note_missing_vendor_info(page, end);
    }
}

pub(super) fn write_json(page: &mut Page<'_>, report: &PortReport) {
    port::write_link(page, report, report.spot.end());
    if built::COUNTERS && report.counts.is_some() {
        counters::write_glance(page, report);
    }
    let json = page.json();
    json.string("diagnosis", advice::name(report.advice));
    json.string("summary", &advice::sentence(report));
}

/// The diagnosis is the last remark, and so the last line.
fn print_link(page: &mut Page<'_>, report: &PortReport) {
    match (report.spot.end(), &report.sysfs) {
        (Some(near), _) => link::print_table(page, near, report.spot.survey.far().ok()),
        (None, Some(facts)) => print_from_sysfs(page, report, facts),
        (None, None) => {}
    }
    if built::COUNTERS {
        counters::print_glance(page, report);
    }
    page.note(advice::sentence(report));
}

fn print_from_sysfs(page: &mut Page<'_>, report: &PortReport, facts: &Facts) {
    let mut row = |label, cell: Option<Text>| {
        link::print_row(page, label, cell.unwrap_or_else(|| text!("-")), None)
    };
    row("", Some(report.spot.label()));
    row("GUID", facts.guid.map(Text::of));
    row("LID", facts.lid.map(Text::of));
    row("State", Some(states(facts)));
    row("Link", rate_name(facts));
}

/// Local ports go by their names. Remote ones go by number, under a heading for their node.
struct Table {
    label_width: usize,
    has_header: bool,
    node: Option<Guid>,
}

impl Table {
    const RATE: usize = 9;
    /// The longest name of a diagnosis.
    const PROBLEM: usize = 15;

    fn new(report: &Report) -> Self {
        let labels = report.ports.iter().map(|port| Self::label(port).len());
        Self {
            label_width: labels.fold(4, usize::max).min(16),
            has_header: false,
            node: None,
        }
    }

    fn label(report: &PortReport) -> Text {
        match report.spot.is_local() {
            true => report.spot.label(),
            false => Text::of(report.spot.number()),
        }
    }

    fn line(&self, page: &mut Page<'_>, cells: [Option<Text>; 4], problem: &str) {
        let peer_width =
            super::table::SCREEN - 8 - self.label_width - STATES - Self::RATE - Self::PROBLEM;
        let mut row = Text::new();
        for (cell, width) in
            cells
                .into_iter()
                .zip([self.label_width, STATES, Self::RATE, peer_width])
        {
            row = add_cell(row, cell.map(|cell| fit(cell, width)), width);
        }
        row.add(problem);
        say!(page, "{}\n", row.trim_ascii_end());
    }

    fn print_row(&mut self, page: &mut Page<'_>, report: &PortReport) {
        let names = page.names;
        if !std::mem::replace(&mut self.has_header, true) {
            self.line(
                page,
                ["PORT", "STATE", "RATE", "PEER"].map(|word| Some(Text::of(word))),
                "PROBLEM",
            );
        }
        if let Some(end) = report.spot.end().filter(|_| !report.spot.is_local())
            && self.node.replace(end.node.node_guid()) != self.node
        {
            let name = Text::of(Escaped(names.name(&end.node, &end.description)));
            say!(page, "{}, {}\n", fit(name, 60), end.node.node_guid());
        }
        let facts = report.facts();
        let peer = report.spot.survey.far().ok().map(|far| {
            text!(
                "{} [{}]",
                Escaped(names.name(&far.node, &far.description)),
                far.port
            )
        });
        let problem = match report.advice.map(|advice| advice.diagnosis) {
            Some(Diagnosis::Healthy | Diagnosis::Polling) => "",
            _ => advice::name(report.advice),
        };
        let cells = [
            Some(Self::label(report)),
            facts.as_ref().map(short_states),
            facts.as_ref().and_then(rate_name),
            peer,
        ];
        self.line(page, cells, problem);
    }
}
