//! Each link of a fabric that has errors, and each node that could not be read.

use mad_core::perf::{Counter, Counts, Unread};

use super::table::{LinkView, Side};
use crate::args::Discovery;
use crate::base::failure::Fallible;
use crate::base::text::{Escaped, Text, text};
use crate::ops::counters::fabric::{FabricCounts, Suspect, counted_peer};
use crate::ops::counters::sweep::{Findings, end_at, index_of};
use crate::ops::counters::{LIMITED_MEMBER, Reading, unread_words};
use crate::ops::discover::{MapEnd, Walked};
use crate::render::port::{write_facts, write_node};
use crate::render::{Page, discover, say};

pub(crate) fn print(page: &mut Page<'_>, report: &FabricCounts, discovery: &Discovery) -> Fallible {
    let is_json = page.style.is_json();
    discover::begin(page, &report.walk);
    if discovery.is_check {
        discover::print_view(page, &report.walk, discovery);
    }
    if is_json {
        page.json()
            .number_or_null("interval_ms", discovery.interval_ms);
        page.json().open("links", '[');
    }
    for (index, suspect) in report.links.iter().enumerate() {
        if index > 0 && !is_json {
            say!(page, "\n");
        }
        print_link(page, report, suspect, discovery.interval_ms.is_some());
    }
    if is_json {
        page.json().close(']');
        page.json().open("unread", '[');
    } else {
        // On a terminal the gaps follow the links. A failed write is reported at the end.
        let _ = page.flush();
    }
    if !is_json && report.links.is_empty() && report.walk.verdict().is_ok() {
        let new = discovery.interval_ms.map_or("", |_| "new ");
        page.warn(text!("No link has {}errors.\n", new));
    }
    for (walked, findings) in report.walk.fabrics.walks.iter().zip(&report.findings) {
        if let Some(findings) = findings {
            print_gaps(page, walked, findings);
        }
    }
    if is_json {
        page.json().close(']');
    }
    discover::finish(page, &report.walk, discovery)
}

fn print_link(page: &mut Page<'_>, report: &FabricCounts, suspect: &Suspect, is_rise: bool) {
    let walked = &report.walk.fabrics.walks[suspect.walk];
    let map = &walked.chart.map();
    let (Some(end), Some(findings)) = (end_at(map, suspect.index), &report.findings[suspect.walk])
    else {
        return;
    };
    // Of a clean port, only that much was kept.
    let mut clean = Counts::UNKNOWN;
    for &counter in Counter::ALL {
        if counter.sysfs_name().is_some() && counter.is_error() {
            clean.set(counter, 0);
        }
    }
    let side = |end: &MapEnd<'_>| {
        let (counts, unread) = match findings.get(index_of(end)) {
            Some(Ok(counts)) => (&**counts, None),
            Some(Err(reason)) => (Reading::UNKNOWN, Some(why_unread(findings, *reason))),
            None => (&clean, None),
        };
        Side {
            title: match end.is_plane() {
                true => text!("{} all planes", name(page, end)),
                false => text!("{} port {}", name(page, end), end.port.number()),
            },
            counts,
            is_from_sysfs: findings.local.contains(&index_of(end)),
            unread,
        }
    };
    let link = LinkView {
        near: side(&end),
        far: counted_peer(&end).as_ref().map(side),
        is_rise,
    };
    let address = discover::links::address(walked, &end, true);
    if page.style.is_json() {
        page.json().open("", '{');
        page.json().string("lasting_address", &address);
        write_end(page, "port", Some(&end));
        write_end(
            page,
            "peer",
            end.peer().filter(|_| !end.is_plane()).as_ref(),
        );
        link.write_json(page.json());
        page.json().close('}');
    } else {
        say!(page, "{}\n", address);
        link.print_rows(page);
        page.print(link.findings());
    }
}

fn why_unread(findings: &Findings, reason: Unread) -> Text {
    match reason {
        Unread::Silent if findings.is_limited => Text::of(LIMITED_MEMBER),
        _ => unread_words(reason),
    }
}

fn name(page: &Page<'_>, end: &MapEnd<'_>) -> Text {
    Text::of(Escaped(
        page.names.name(end.node.info(), end.node.description()),
    ))
}

fn write_end(page: &mut Page<'_>, key: &str, end: Option<&MapEnd<'_>>) {
    let Some(end) = end else {
        return page.json().null(key);
    };
    page.json().open(key, '{');
    write_node(page, end.node.info(), end.node.description());
    write_facts(page.json(), &end.facts());
    page.json().close('}');
}

/// Each run of a node's ports that could not be read for one reason.
fn print_gaps(page: &mut Page<'_>, walked: &Walked, findings: &Findings) {
    let (map, is_json) = (&walked.chart.map(), page.style.is_json());
    let runs = findings
        .ports
        .chunk_by(|one, next| one.0 + 1 == next.0 && one.1.as_ref().err() == next.1.as_ref().err());
    for run in runs {
        let [(index, Err(unread)), ..] = run else {
            continue;
        };
        let Some(end) = end_at(map, *index) else {
            continue;
        };
        let (first, reason) = (u32::from(end.port.number()), why_unread(findings, *unread));
        let last = first + run.len() as u32 - 1;
        if is_json {
            page.json().open("", '{');
            write_node(page, end.node.info(), end.node.description());
            let json = page.json();
            json.number("first_port", first);
            json.number("last_port", last);
            json.string("reason", &reason);
            json.close('}');
        }
        // That is true of nearly every node, and the verdict says it once.
        if findings.is_limited && *unread == Unread::Silent {
            continue;
        }
        let (name, guid) = (name(page, &end), end.node.info().node_guid());
        page.warn(text!(
            "ibps: gap: {} ports {}-{} ({}): {}\n",
            name,
            first,
            last,
            guid,
            reason
        ));
    }
}
