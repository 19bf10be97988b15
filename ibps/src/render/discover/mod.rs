//! The map of a fabric.

mod findings;
mod json;
mod text;

use super::Page;
use crate::args::Discovery;
use crate::base::failure::Outcome;
use crate::base::text::text;
use crate::ops::discover::{Report, sorted_nodes};

pub(crate) fn print(page: &mut Page<'_>, report: &Report, discovery: &Discovery) -> Outcome {
    let map = &report.chart.map();
    let nodes = sorted_nodes(map);
    if page.style.is_json() {
        page.json().string("local_port", &report.start);
        json::print(page, map, &nodes, discovery.view);
    } else {
        if report.has_other_fabric {
            page.warn(text!(
                "ibps: walked from {}; -C and -P choose another local port\n",
                &report.start
            ));
        }
        text::print(page, map, &nodes, discovery.view);
        // On a terminal the findings follow the map. A failed write is reported at the end.
        let _ = page.flush();
    }
    findings::report(page, map, &nodes);
    report.verdict.clone()
}
