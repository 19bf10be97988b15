//! What has changed since a topology was saved.

use mad_core::smp::NodeInfo;

use super::words::{Place, add_ends, or_dash, rate};
use crate::base::names::node_kind;
use crate::base::text::{Text, text};
use crate::ops::discover::Report;
use crate::ops::discover::diff::{Change, Difference, Named, Run};
use crate::render::table::add_cell;
use crate::render::{Page, say};

fn change(difference: &Difference) -> &'static str {
    match difference.change {
        Change::Gone => "gone",
        Change::Unseen => "unseen",
        Change::New => "new",
        Change::Moved => "moved",
        Change::Rate => "rate",
    }
}

fn subject(difference: &Difference) -> &'static str {
    match (difference.is_of_node, difference.near.socket.port) {
        (_, 0) => "node",
        (true, _) => "node+cable",
        (false, _) => "cable",
    }
}

pub(super) fn print(page: &mut Page<'_>, report: &Report, is_terminal: bool) {
    if is_terminal && !report.differences.is_empty() {
        say!(
            page,
            "CHANGE             PORT                      PEER                      RATE\n"
        );
    } else if is_terminal && report.verdict.is_ok() {
        say!(page, "No differences.\n");
    }
    for difference in &report.differences {
        match is_terminal {
            true => print_row(page, difference),
            false => print_fields(page, difference),
        }
    }
}

/// Seven fields between tabs.
fn print_fields(page: &mut Page<'_>, difference: &Difference) {
    let names = page.names;
    let far_and_rate = |run: Option<&Run>| {
        let far = run.map(|run| Place::of_named(names, &run.far).long());
        text!("{}\t{}", or_dash(far), rate(run.and_then(|run| run.rate)))
    };
    say!(
        page,
        "{}\t{}\t{}\t{}\t{}\n",
        change(difference),
        subject(difference),
        Place::of_named(names, &difference.near).long(),
        far_and_rate(difference.before.as_ref()),
        far_and_rate(difference.now.as_ref())
    );
}

fn print_row(page: &mut Page<'_>, difference: &Difference) {
    let names = page.names;
    let mut print = |label: Text, run: Option<&Run>| {
        let far = run.map(|run| Place::of_named(names, &run.far));
        let row = add_cell(Text::new(), Some(label), 17);
        let row = add_ends(row, &Place::of_named(names, &difference.near), far);
        say!(page, "{}{}\n", row, rate(run.and_then(|run| run.rate)));
    };
    let (before, now) = (difference.before.as_ref(), difference.now.as_ref());
    print(
        text!("{} {}", subject(difference), change(difference)),
        now.or(before),
    );
    if before.is_some() && now.is_some() {
        print(text!("  it was"), before);
    }
}

pub(super) fn write_json(page: &mut Page<'_>, differences: &[Difference]) {
    page.json().open("differences", '[');
    for difference in differences {
        let json = page.json();
        json.open("", '{');
        json.string("change", change(difference));
        json.string("subject", subject(difference));
        write_named(page, &difference.near);
        write_run(page, "before", difference.before.as_ref());
        write_run(page, "now", difference.now.as_ref());
        page.json().close('}');
    }
    page.json().close(']');
}

fn write_named(page: &mut Page<'_>, named: &Named) {
    let place = Place::of_named(page.names, named);
    let mut node = NodeInfo::new();
    node.set_node_type(place.kind);
    let json = page.json();
    json.bytes("description", place.name);
    json.string("node_type", node_kind(&node));
    json.hex("node_guid", Some(place.socket.node));
    json.number_or_null(
        "port",
        Some(place.socket.port.into()).filter(|&port| port != 0),
    );
}

fn write_run(page: &mut Page<'_>, key: &str, run: Option<&Run>) {
    let Some(run) = run else {
        return page.json().null(key);
    };
    page.json().open(key, '{');
    write_named(page, &run.far);
    let json = page.json();
    json.string_or_null("width", run.rate.map(|(width, _)| width.name()));
    json.string_or_null("speed", run.rate.map(|(_, speed)| speed.name()));
    json.close('}');
}
