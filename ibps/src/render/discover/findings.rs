//! Gaps and duplicates: on standard error, and in JSON.

use mad_core::route::Path;
use mad_core::walk::{Gap, Node};

use super::words::Place;
use crate::base::text::{Text, text};
use crate::ops::discover::{Walked, lids, sorted_nodes};
use crate::render::Page;

/// How many clashes of LIDs are named on standard error. Two merged subnets have one for each port.
const MOST_CLASHES: usize = 8;

/// The local port that a path leaves by.
#[derive(Clone, Copy)]
struct WalkOrigin<'a> {
    start: &'a str,
    /// Whether a path could otherwise be taken for another fabric's.
    needs_saying: bool,
}

impl<'a> WalkOrigin<'a> {
    fn of(walked: &'a Walked, walks: &[Box<Walked>]) -> Self {
        Self {
            start: &walked.start,
            needs_saying: walks.len() > 1,
        }
    }

    fn words(self) -> Text {
        match self.needs_saying {
            true => text!(" from {}", self.start),
            false => Text::new(),
        }
    }
}

/// The gaps and the duplicated GUIDs.
pub(crate) fn report(page: &mut Page<'_>, walks: &[Box<Walked>]) {
    let is_json = page.style.is_json();
    if is_json {
        page.json().open("gaps", '[');
    } else {
        // On a terminal the findings follow the map. A failed write is reported at the end.
        let _ = page.flush();
    }
    for walked in walks {
        let (map, from) = (walked.chart.map(), WalkOrigin::of(walked, walks));
        report_gap(page, from, map.start_gap(), &Path::LOCAL, None);
        for node in sorted_nodes(&map) {
            // A node has no path only if the port that led to it has a gap.
            let Some(path) = map.path(node) else { continue };
            report_gap(page, from, node.gap(), &path, None);
            for port in map.ports(node) {
                report_gap(page, from, port.gap(), &path, Some(port.number()));
            }
        }
    }
    if is_json {
        page.json().close(']');
        page.json().open("duplicates", '[');
    }
    for walked in walks {
        let map = walked.chart.map();
        for node in sorted_nodes(&map) {
            if let Some(paths) = map.duplicate(node) {
                report_duplicate(page, WalkOrigin::of(walked, walks), node, &paths);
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

fn report_gap(
    page: &mut Page<'_>,
    from: WalkOrigin<'_>,
    gap: Option<Gap>,
    path: &Path,
    port: Option<u8>,
) {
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
        Some(port) => page.warn(text!(
            "ibps: gap at {} port {}{}: {}\n",
            path,
            port,
            from.words(),
            meaning
        )),
        None => page.warn(text!(
            "ibps: gap at {}{}: {}\n",
            path,
            from.words(),
            meaning
        )),
    }
    if page.style.is_json() {
        let json = page.json();
        json.open("", '{');
        json.string("kind", kind);
        json.string("local_port", from.start);
        json.raw("path", text!("\"{}\"", path));
        json.number_or_null("port", port.map(u32::from));
        json.close('}');
    }
}

fn report_duplicate(
    page: &mut Page<'_>,
    from: WalkOrigin<'_>,
    node: &Node,
    [first, second]: &[Path; 2],
) {
    let guid = node.info().node_guid();
    page.warn(text!(
        "ibps: GUID {} answers at both {} and {}{}\n",
        guid,
        first,
        second,
        from.words()
    ));
    if page.style.is_json() {
        let json = page.json();
        json.open("", '{');
        json.hex("guid", Some(guid.0));
        json.string("local_port", from.start);
        json.raw("paths", text!("[\"{}\",\"{}\"]", first, second));
        json.close('}');
    }
}

/// The LIDs that two ports answer to.
pub(super) fn report_clashes(page: &mut Page<'_>, walks: &[Box<Walked>]) {
    let is_json = page.style.is_json();
    if is_json {
        page.json().open("duplicate_lids", '[');
    }
    let mut count = 0;
    for walked in walks {
        for clash in lids::clashes(&walked.chart.map()) {
            count += 1;
            if count <= MOST_CLASHES {
                let [one, other] = clash.ends.map(|end| Place::of(page.names, &end).long());
                page.warn(text!(
                    "ibps: LID {} answers at both {} and {}\n",
                    clash.lid,
                    one,
                    other
                ));
            }
            if is_json {
                let json = page.json();
                json.open("", '{');
                json.lid("lid", Some(clash.lid));
                json.string("local_port", &walked.start);
                let [one, other] = clash.ends.map(|end| end.guid());
                json.raw("port_guids", text!("[\"{}\",\"{}\"]", one, other));
                json.close('}');
            }
        }
    }
    if count > MOST_CLASHES {
        page.warn(text!(
            "ibps: {} more ports share a LID; --json has them all\n",
            count - MOST_CLASHES
        ));
    }
    if is_json {
        page.json().close(']');
    }
}
