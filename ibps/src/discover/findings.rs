//! Gaps and duplicates: on standard error, in JSON, and as the exit code.

use mad_core::route::Path;
use mad_core::walk::{Gap, Map, Node};

use crate::failure::{Outcome, fail};
use crate::session::Session;
use crate::text::text;

/// Reports each gap and duplicate, and fails if there is any.
pub(super) fn report(session: &mut Session<'_>, map: &Map<'_>, nodes: &[&Node]) -> Outcome {
    let is_json = session.settings.json;
    if is_json {
        session.json().open("gaps", '[');
    }
    report_gap(session, map.start_gap(), &Path::LOCAL, None);
    for node in nodes {
        // A node has no path only if the port that led to it has a gap.
        let Some(path) = map.path(node) else { continue };
        report_gap(session, node.gap(), &path, None);
        for port in map.ports(node) {
            report_gap(session, port.gap(), &path, Some(port.number()));
        }
    }
    if is_json {
        session.json().close(']');
        session.json().open("duplicates", '[');
    }
    let mut has_duplicate = false;
    for node in nodes {
        if let Some(paths) = map.duplicate(node) {
            has_duplicate = true;
            report_duplicate(session, node, &paths);
        }
    }
    if is_json {
        session.json().close(']');
    }

    if has_duplicate {
        fail!(
            DuplicateGuid,
            "a GUID is duplicated. A 12X link with misconfigured lane reversal looks the same"
        );
    }
    if !map.is_complete() {
        fail!(Incomplete, "the map is incomplete");
    }
    Ok(())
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
        _ => (
            "unsettled",
            "it changed or fell silent during the last of three walks",
        ),
    }
}

fn report_gap(session: &mut Session<'_>, gap: Option<Gap>, path: &Path, port: Option<u8>) {
    let Some(gap) = gap else { return };
    let (kind, meaning) = explain(gap);
    // These are about the next node, which has a path of its own.
    let beyond = port
        .filter(|_| matches!(gap, Gap::Silent | Gap::Full | Gap::Malformed))
        .and_then(|port| path.then(port));
    let (path, port) = beyond
        .as_ref()
        .map_or((path, port), |beyond| (beyond, None));
    match port {
        Some(port) => session.warn(text!("ibps: gap at {} port {}: {}\n", path, port, meaning)),
        None => session.warn(text!("ibps: gap at {}: {}\n", path, meaning)),
    }
    if session.settings.json {
        let json = session.json();
        json.open("", '{');
        json.string("kind", kind);
        json.raw("path", text!("\"{}\"", path));
        json.number_or_null("port", port.map(u32::from));
        json.close('}');
    }
}

fn report_duplicate(session: &mut Session<'_>, node: &Node, [first, second]: &[Path; 2]) {
    let guid = node.info().node_guid();
    session.warn(text!(
        "ibps: GUID {} answers at both {} and {}\n",
        guid,
        first,
        second
    ));
    if session.settings.json {
        let json = session.json();
        json.open("", '{');
        json.hex("guid", Some(guid.0));
        json.raw("paths", text!("[\"{}\",\"{}\"]", first, second));
        json.close('}');
    }
}
