//! Gaps and duplicates: on standard error, and in JSON.

use mad_core::route::Path;
use mad_core::walk::{Gap, Node};

use crate::base::text::text;
use crate::ops::discover::{Walked, sorted_nodes};
use crate::render::Page;

/// What comes after any view.
pub(crate) fn report(page: &mut Page<'_>, walks: &[Box<Walked>]) {
    let is_json = page.style.is_json();
    if is_json {
        page.json().open("gaps", '[');
    } else {
        // On a terminal the findings follow the map. A failed write is reported at the end.
        let _ = page.flush();
    }
    for map in walks.iter().map(|walked| walked.chart.map()) {
        report_gap(page, map.start_gap(), &Path::LOCAL, None);
        for node in sorted_nodes(&map) {
            // A node has no path only if the port that led to it has a gap.
            let Some(path) = map.path(node) else { continue };
            report_gap(page, node.gap(), &path, None);
            for port in map.ports(node) {
                report_gap(page, port.gap(), &path, Some(port.number()));
            }
        }
    }
    if is_json {
        page.json().close(']');
        page.json().open("duplicates", '[');
    }
    for map in walks.iter().map(|walked| walked.chart.map()) {
        for node in sorted_nodes(&map) {
            if let Some(paths) = map.duplicate(node) {
                report_duplicate(page, node, &paths);
            }
        }
    }
    if is_json {
        page.json().close(']');
    }
}

/// A gap's name in JSON, and its meaning.
fn explain(gap: Gap) -> (&'static str, &'static str) {
    match gap {
        Gap::Silent => (
            "silent",
            "no answer: the node is hung, or wants another M_Key (-y)",
        ),
        Gap::Unread => ("unread", "some of its attributes could not be read"),
        Gap::HopLimit => ("hop_limit", "the next node is past the limit of 63 hops"),
        Gap::Full => ("full", "no room for another node"),
        Gap::Malformed => ("malformed", "its NodeInfo is impossible"),
        Gap::Indistinct => (
            "indistinct",
            "not explored: too many switches share its GUID",
        ),
        Gap::Busy => ("busy", "the node keeps answering that it is busy"),
        Gap::Unsettled => (
            "unsettled",
            "it changed or fell silent during the last of three walks",
        ),
        _ => ("unknown", "the cause is unknown"),
    }
}

fn report_gap(page: &mut Page<'_>, gap: Option<Gap>, path: &Path, port: Option<u8>) {
    let Some(gap) = gap else { return };
    let (kind, meaning) = explain(gap);
    // These are about the next node, which has a path of its own.
    let beyond = port
        .filter(|_| matches!(gap, Gap::Silent | Gap::Busy | Gap::Full | Gap::Malformed))
        .and_then(|port| path.then(port));
    let (path, port) = beyond
        .as_ref()
        .map_or((path, port), |beyond| (beyond, None));
    match port {
        Some(port) => page.warn(text!("ibps: gap at {} port {}: {}\n", path, port, meaning)),
        None => page.warn(text!("ibps: gap at {}: {}\n", path, meaning)),
    }
    if page.style.is_json() {
        let json = page.json();
        json.open("", '{');
        json.string("kind", kind);
        json.raw("path", text!("\"{}\"", path));
        json.number_or_null("port", port.map(u32::from));
        json.close('}');
    }
}

fn report_duplicate(page: &mut Page<'_>, node: &Node, [first, second]: &[Path; 2]) {
    let guid = node.info().node_guid();
    page.warn(text!(
        "ibps: GUID {} answers at both {} and {}\n",
        guid,
        first,
        second
    ));
    if page.style.is_json() {
        let json = page.json();
        json.open("", '{');
        json.hex("guid", Some(guid.0));
        json.raw("paths", text!("[\"{}\",\"{}\"]", first, second));
        json.close('}');
    }
}
