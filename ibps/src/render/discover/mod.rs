//! The map of a fabric.

mod chassis;
mod diff;
pub(super) mod findings;
pub(crate) mod ibnetdiscover;
mod json;
pub(super) mod links;
mod problems;
mod topology;
mod words;

use super::Page;
use crate::args::{Baseline, Discovery, View};
use crate::base::failure::Fallible;
use crate::base::system::Stream;
use crate::base::text::text;
use crate::ops::discover::DiscoverReport;

pub(crate) fn print(
    page: &mut Page<'_>,
    report: &DiscoverReport,
    discovery: &Discovery,
) -> Fallible {
    begin(page, report);
    print_view(page, report, discovery);
    finish(page, report, discovery)
}

/// What comes before any view: where the walks began, and what they left out.
pub(crate) fn begin(page: &mut Page<'_>, report: &DiscoverReport) {
    if !page.style.is_json() {
        return warn_of_left_out(page, report);
    }
    for left_out in &report.left_out {
        page.note(left_out.clone());
    }
    let (json, walks) = (page.json(), &report.fabrics.walks);
    json.string_or_null("local_port", walks.first().map(|walked| &*walked.start));
    json.open("local_ports", '[');
    for walked in walks {
        json.string("", &walked.start);
    }
    json.close(']');
    let has_no_gap = walks.iter().all(|walked| walked.chart.map().is_complete());
    json.flag("complete", has_no_gap && report.fabrics.coverage.is_whole());
}

/// For `--counters`, the view is of the problems.
pub(crate) fn print_view(page: &mut Page<'_>, report: &DiscoverReport, discovery: &Discovery) {
    let is_json = page.style.is_json();
    let is_terminal = !is_json && page.console.is_terminal(Stream::Out);
    if let Some(Baseline { path, inventory }) = report.expectation.as_ref().map(|it| &*it.baseline)
    {
        match is_json {
            true => diff::print(page, report, inventory, false),
            false => page.warn(text!("ibps: by the baseline {}\n", path)),
        }
    }
    match (&discovery.saved, discovery.view) {
        (Some(saved), _) => diff::print(page, report, saved, is_terminal),
        (None, view) if is_json => json::write_nodes(page, report, view),
        (None, View::Topology) => topology::print(page, report),
        (None, view @ (View::Problems | View::Down | View::Counters)) if is_terminal => {
            problems::print(page, report, view, discovery.by_guid)
        }
        (None, view) => links::print_fields(page, report, view, discovery.by_guid),
    }
}

/// What comes after any view, and the verdict.
pub(crate) fn finish(
    page: &mut Page<'_>,
    report: &DiscoverReport,
    discovery: &Discovery,
) -> Fallible {
    findings::report(page, &report.fabrics.walks);
    if discovery.is_check || matches!(discovery.view, View::Problems | View::Down) {
        findings::report_clashes(page, &report.fabrics.walks);
    }
    report.verdict()
}

fn warn_of_left_out(page: &mut Page<'_>, report: &DiscoverReport) {
    for left_out in &report.left_out {
        page.warn(text!("ibps: {}\n", left_out));
    }
}
