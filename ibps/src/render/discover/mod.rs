//! The map of a fabric.

mod chassis;
mod diff;
pub(super) mod findings;
pub(crate) mod ibnetdiscover;
mod json;
pub(super) mod links;
mod topology;
mod words;

use super::Page;
use crate::args::{Discovery, View};
use crate::base::failure::Outcome;
use crate::base::system::Stream;
use crate::base::text::text;
use crate::ops::discover::Report;

pub(crate) fn print(page: &mut Page<'_>, report: &Report, discovery: &Discovery) -> Outcome {
    begin(page, report);
    let is_json = page.style.is_json();
    let is_terminal = !is_json && page.console.is_terminal(Stream::Out);
    match (&discovery.saved, discovery.view) {
        (Some(saved), _) => diff::print(page, report, saved, is_terminal),
        (None, view) if is_json => json::write_nodes(page, report, view),
        (None, View::Topology) => topology::print(page, report),
        (None, view @ (View::Problems | View::Down)) if is_terminal => {
            links::print_table(page, report, view, discovery.by_guid)
        }
        (None, view) => links::print_fields(page, report, view, discovery.by_guid),
    }
    findings::report(page, &report.walks);
    report.verdict.clone()
}

/// What comes before any view: where the walk began, and what it left out.
pub(crate) fn begin(page: &mut Page<'_>, report: &Report) {
    if !page.style.is_json() {
        return warn_of_left_out(page, report);
    }
    if let Some(left_out) = &report.left_out {
        page.note(left_out.clone());
    }
    let json = page.json();
    json.string_or_null(
        "local_port",
        report.walks.first().map(|walked| &*walked.start),
    );
    json.flag(
        "complete",
        report
            .walks
            .iter()
            .all(|walked| walked.chart.map().is_complete()),
    );
}

fn warn_of_left_out(page: &mut Page<'_>, report: &Report) {
    if let Some(left_out) = &report.left_out {
        page.warn(text!("ibps: {}\n", left_out));
    }
}
