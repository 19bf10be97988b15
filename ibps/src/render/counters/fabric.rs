//! Each link of a fabric that has errors, and each node that could not be read.

use mad_core::perf::{Counter, Counts};

use super::table::{Link, Side};
use crate::args::Discovery;
use crate::base::failure::Outcome;
use crate::base::text::{Escaped, Text, text};
use crate::ops::counters::fabric::{Report, end_at, place_of};
use crate::ops::counters::{Reading, unread_words};
use crate::ops::discover::MapEnd;
use crate::render::port::{write_facts, write_node};
use crate::render::{Page, discover, say};

pub(crate) fn print(page: &mut Page<'_>, report: &Report, discovery: &Discovery) -> Outcome {
    let (map, is_json) = (&report.walk.walks[0].chart.map(), page.style.is_json());
    discover::begin(page, &report.walk);
    // Of a clean port, only that much was kept.
    let mut clean = Counts::UNKNOWN;
    for &counter in Counter::ALL {
        if counter.sysfs_name().is_some() && counter.is_error() {
            clean.set(counter, 0);
        }
    }
    if is_json {
        page.json()
            .number_or_null("interval_ms", discovery.interval_ms);
        page.json().open("links", '[');
    }
    for (index, rank) in report.links.iter().enumerate() {
        let Some(end) = end_at(map, rank.place) else {
            continue;
        };
        let side = |end: &MapEnd<'_>| {
            let (counts, unread) = match report.findings.get(place_of(end)) {
                Some(Ok(counts)) => (&**counts, None),
                Some(Err(reason)) => (Reading::UNKNOWN, Some(unread_words(*reason))),
                None => (&clean, None),
            };
            Side {
                title: text!("{} port {}", name(page, end), end.port.number()),
                counts,
                is_from_sysfs: false,
                unread,
            }
        };
        let peer = end.peer();
        let link = Link {
            near: side(&end),
            far: peer.as_ref().map(side),
            is_rise: discovery.interval_ms.is_some(),
        };
        let address = discover::links::address(&report.walk.walks[0], &end, true);
        if is_json {
            page.json().open("", '{');
            page.json().string("lasting_address", &address);
            write_end(page, "port", Some(&end));
            write_end(page, "peer", peer.as_ref());
            link.write_json(page.json());
            page.json().close('}');
        } else {
            say!(page, "{}{}\n", if index == 0 { "" } else { "\n" }, address);
            link.print_rows(page);
            page.print(link.findings());
        }
    }
    if is_json {
        page.json().close(']');
    } else if report.links.is_empty() && report.walk.verdict.is_ok() {
        let new = discovery.interval_ms.map_or("", |_| "new ");
        page.warn(text!("No link has {}errors.\n", new));
    }
    print_gaps(page, report);
    discover::findings::report(page, &report.walk.walks);
    report.walk.verdict.clone()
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
fn print_gaps(page: &mut Page<'_>, report: &Report) {
    let (map, is_json) = (&report.walk.walks[0].chart.map(), page.style.is_json());
    if is_json {
        page.json().open("unread", '[');
    } else {
        // On a terminal the gaps follow the links. A failed write is reported at the end.
        let _ = page.flush();
    }
    let runs = report
        .findings
        .0
        .chunk_by(|one, next| one.0 + 1 == next.0 && one.1.as_ref().err() == next.1.as_ref().err());
    for run in runs {
        let [(place, Err(reason)), ..] = run else {
            continue;
        };
        let Some(end) = end_at(map, *place) else {
            continue;
        };
        let (first, reason) = (u32::from(end.port.number()), unread_words(*reason));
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
    if is_json {
        page.json().close(']');
    }
}
