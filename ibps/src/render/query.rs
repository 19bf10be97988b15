//! A query: one link in full, or a table with a row for each port.

use mad_core::port::{Diagnosis, End};
use mad_core::types::Guid;

use super::page::{Page, say};
use super::ports::{print_all, whole_rate, write_all};
use super::table::{STATES, add_cell, fit, short_states};
use super::{advice, counters, ending, link, port};
use crate::base::built;
use crate::base::facts::Facts;
use crate::base::failure::Fallible;
use crate::base::names::{rate_name, states};
use crate::base::text::{Text, text};
use crate::ops::counters::LinkCounts;
use crate::ops::inspect::Inspected;
use crate::ops::report::PortsReport;

type QueryReport = PortsReport<Option<LinkCounts>>;

pub(crate) fn print(page: &mut Page<'_>, report: &QueryReport) -> Fallible {
    let mut table = PortTable::new(report);
    print_all(page, report, &mut |page, port| {
        if !report.is_single {
            table.print_row(page, port);
        } else if port.latest.is_some() {
            note_gaps(page, port);
            print_link(page, port);
        }
        ending::of_reading(port)
    })
}

pub(crate) fn write(page: &mut Page<'_>, report: &QueryReport) -> Fallible {
    write_all(page, report, &mut |page, port| {
        if report.is_single {
            note_gaps(page, port);
        }
        if port.latest.is_some() || !report.is_single {
            write_port(page, port);
        }
        ending::of_reading(port)
    })
}

fn note_gaps(page: &mut Page<'_>, port: &Inspected) {
    if let Some(end) = &port.seen.near {
        link::note_missing_peer(page, &port.seen.far);
        link::note_missing_vendor_info(page, end);
    }
}

pub(super) fn write_port(page: &mut Page<'_>, port: &Inspected) {
    port::write_link(page, port, port.seen.near.as_ref());
    if built::COUNTERS && port.particulars.is_some() {
        counters::write_glance(page, port);
    }
    let summary = advice::sentence(page, port);
    let json = page.json();
    json.string("diagnosis", advice::name(port.advice.as_ref()));
    json.string("summary", &summary);
}

/// The diagnosis is the last remark, and so the last line.
fn print_link(page: &mut Page<'_>, port: &Inspected) {
    match (&port.seen.near, &port.seen.sysfs) {
        (Some(near), _) => link::print_table(page, near, port.seen.far.as_ref().ok()),
        (None, Some(facts)) => print_from_sysfs(page, port, facts),
        (None, None) => {}
    }
    if built::COUNTERS {
        counters::print_glance(page, port);
    }
    let sentence = advice::sentence(page, port);
    page.note(sentence);
}

fn print_from_sysfs(page: &mut Page<'_>, port: &Inspected, facts: &Facts) {
    let mut row = |label, cell: Option<Text>| {
        link::print_row(page, label, cell.unwrap_or_else(|| text!("-")), None)
    };
    row("", Some(port.seen.label.clone()));
    row("GUID", facts.guid.map(Text::of));
    row("LID", facts.lid.map(Text::of));
    row("State", Some(states(facts)));
    row("Link", rate_name(facts));
}

/// Local ports go by their names. Remote ones go by number, under a heading for their node.
struct PortTable {
    label_width: usize,
    has_header: bool,
    node: Option<Guid>,
}

impl PortTable {
    const RATE: usize = 9;
    /// The longest name of a diagnosis.
    const PROBLEM: usize = 15;

    fn new(report: &QueryReport) -> Self {
        let labels = report.ports.iter().map(|port| Self::label(port).len());
        Self {
            label_width: labels.fold(4, usize::max).min(16),
            has_header: false,
            node: None,
        }
    }

    fn label(port: &Inspected) -> Text {
        match port.seen.is_local {
            true => port.seen.label.clone(),
            false => Text::of(port.seen.number),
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

    fn print_row(&mut self, page: &mut Page<'_>, port: &Inspected) {
        let names = page.names;
        if !std::mem::replace(&mut self.has_header, true) {
            self.line(
                page,
                ["PORT", "STATE", "RATE", "PEER"].map(|word| Some(Text::of(word))),
                "PROBLEM",
            );
        }
        if let Some(end) = port.seen.near.as_ref().filter(|_| !port.seen.is_local)
            && self.node.replace(end.node.node_guid()) != self.node
        {
            let name = names.short(end);
            say!(page, "{}, {}\n", fit(name, 60), end.node.node_guid());
        }
        let facts = port.latest;
        let peer = port
            .seen
            .far
            .as_ref()
            .ok()
            .map(|far| text!("{} [{}]", names.short(far), far.port));
        let problem = match port.advice.as_ref().map(|advice| advice.diagnosis) {
            Some(Diagnosis::Healthy) => "",
            // A switch has many ports with no cable, but a host's own are there to be used.
            Some(Diagnosis::Polling)
                if !port.seen.is_local || port.seen.near.as_ref().is_some_and(End::is_switch) =>
            {
                ""
            }
            _ => advice::name(port.advice.as_ref()),
        };
        let cells = [
            Some(Self::label(port)),
            facts.as_ref().map(short_states),
            whole_rate(port),
            peer,
        ];
        self.line(page, cells, problem);
    }
}
