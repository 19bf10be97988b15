//! What has changed since a topology was saved.

use mad_core::cabling::{Difference, Drift, Span};
use mad_core::port::{Speed, Width};
use mad_core::smp::NodeInfo;

use super::words::{Place, add_ends, or_dash, rate};
use crate::base::inventory::Inventory;
use crate::base::json::Json;
use crate::base::name_map::NameMap;
use crate::base::names::node_kind;
use crate::base::text::{Text, text};
use crate::ops::discover::DiscoverReport;
use crate::render::table::add_cell;
use crate::render::{Page, say};

/// Where a cable leads, if there is one, and how fast.
struct DiffRun<'a> {
    far: Option<Place<'a>>,
    rate: Option<(Width, Speed)>,
}

/// A difference in words.
struct DiffLine<'a> {
    change: &'static str,
    subject: &'static str,
    near: Place<'a>,
    before: DiffRun<'a>,
    now: DiffRun<'a>,
}

impl<'a> DiffLine<'a> {
    fn new(
        difference: &Difference,
        saved: &'a Inventory,
        seen: &'a Inventory,
        names: &'a NameMap,
    ) -> Self {
        let near = difference.near;
        let place = |socket| Place::at(socket, names, seen, saved);
        let run = |span: Option<Span>| DiffRun {
            far: span.map(|span| place(span.far)),
            rate: span.and_then(|span| span.rate),
        };
        Self {
            change: match difference.drift {
                Drift::Gone => "gone",
                Drift::Unseen => "unseen",
                Drift::New => "new",
                Drift::Moved => "moved",
                Drift::Slower | Drift::OtherRate => "rate",
            },
            subject: match (difference.is_of_node, near.port) {
                (_, 0) => "node",
                (true, _) => "node+cable",
                (false, _) => "cable",
            },
            near: place(near),
            before: run(difference.before),
            now: run(difference.now),
        }
    }

    /// Seven fields between tabs.
    fn print_fields(&self, page: &mut Page<'_>) {
        say!(
            page,
            "{}\t{}\t{}",
            self.change,
            self.subject,
            self.near.long()
        );
        for run in [&self.before, &self.now] {
            say!(
                page,
                "\t{}\t{}",
                or_dash(run.far.as_ref().map(Place::long)),
                rate(run.rate)
            );
        }
        say!(page, "\n");
    }

    fn print_rows(&self, page: &mut Page<'_>) {
        let mut print = |label: Text, run: &DiffRun<'_>| {
            let row = add_cell(Text::new(), Some(label), 17);
            say!(
                page,
                "{}{}\n",
                add_ends(row, &self.near, run.far.as_ref()),
                rate(run.rate)
            );
        };
        let is_there = self.now.far.is_some();
        let latest = if is_there { &self.now } else { &self.before };
        print(text!("{} {}", self.subject, self.change), latest);
        if is_there && self.before.far.is_some() {
            print(text!("  it was"), &self.before);
        }
    }

    fn write_json(&self, json: &mut Json) {
        open_place(json, "", &self.near);
        json.string("change", self.change);
        json.string("subject", self.subject);
        self.before.write_json(json, "before");
        self.now.write_json(json, "now");
        json.close('}');
    }
}

impl DiffRun<'_> {
    fn write_json(&self, json: &mut Json, key: &str) {
        let Some(far) = &self.far else {
            return json.null(key);
        };
        open_place(json, key, far);
        json.string_or_null("width", self.rate.map(|(width, _)| width.name()));
        json.string_or_null("speed", self.rate.map(|(_, speed)| speed.name()));
        json.close('}');
    }
}

fn open_place(json: &mut Json, key: &str, place: &Place<'_>) {
    let mut node = NodeInfo::new();
    node.set_node_type(place.kind);
    json.open(key, '{');
    json.bytes("description", place.name);
    json.string("node_type", node_kind(&node));
    json.hex("node_guid", Some(place.socket.node.0));
    json.number_or_null(
        "port",
        Some(place.socket.port.into()).filter(|&port| port != 0),
    );
}

pub(super) fn print(
    page: &mut Page<'_>,
    report: &DiscoverReport,
    saved: &Inventory,
    is_terminal: bool,
) {
    let is_json = page.style.is_json();
    if is_json {
        page.json().open("differences", '[');
    } else if is_terminal && !report.differences.is_empty() {
        say!(
            page,
            "CHANGE             PORT                      PEER                      RATE\n"
        );
    } else if is_terminal && report.verdict().is_ok() {
        say!(page, "No differences.\n");
    }
    for difference in &report.differences {
        let line = DiffLine::new(difference, saved, &report.seen, page.names);
        if is_json {
            line.write_json(page.json());
        } else if is_terminal {
            line.print_rows(page);
        } else {
            line.print_fields(page);
        }
    }
    if is_json {
        page.json().close(']');
    }
}
