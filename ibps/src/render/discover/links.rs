//! The views that list ports: as fields for a script, and as a table for a terminal.

use mad_core::port::Diagnosis;

use super::words::{Place, add_ends, or_dash, rate};
use crate::args::View;
use crate::base::names::states;
use crate::base::text::{Gigabits, Text, text};
use crate::ops::discover::{Flaw, MapEnd, Report, Walked};
use crate::render::suggestion::suggest;
use crate::render::table::{STATES, add_cell, fit, short_states};
use crate::render::{Page, say};

/// Six fields between tabs, with `-` for one that is empty. No description holds a tab unescaped.
pub(super) fn print_fields(page: &mut Page<'_>, report: &Report, view: View, by_guid: bool) {
    let names = page.names;
    report.visit(view, &mut |walked, end| {
        let facts = end.facts();
        // Scripts read this field of --links as "slower than enabled", which a capped link is not.
        let reason = shortfall(end, report)
            .filter(|_| view != View::Links || end.allowed_megabits().is_some());
        say!(
            page,
            "{}\t{}\t{}\t{}\t{}\t{}\n",
            address(walked, end, by_guid),
            Place::of(names, end).long(),
            states(&facts),
            rate(facts.rate),
            or_dash(end.peer().map(|peer| Place::of(names, &peer).long())),
            or_dash(reason)
        );
    });
}

/// A row for each cable or lone port, and under one with a problem the command that says more.
pub(super) fn print_table(page: &mut Page<'_>, report: &Report, view: View, by_guid: bool) {
    let names = page.names;
    let mut is_empty = true;
    report.visit(view, &mut |walked, end| {
        if end
            .peer()
            .is_some_and(|peer| peer.is_in(view, report.least_megabits) && peer.precedes(end))
        {
            return;
        }
        if std::mem::take(&mut is_empty) {
            say!(
                page,
                "PORT                      PEER                      STATE               RATE\n"
            );
        }
        let facts = end.facts();
        let far = end.peer().map(|peer| Place::of(names, &peer));
        let row = add_ends(Text::new(), &Place::of(names, end), far.as_ref());
        let row = add_cell(row, Some(fit(short_states(&facts), STATES)), STATES);
        say!(page, "{}{}\n", row, rate(facts.rate));
        if by_guid || end.flaw(report.least_megabits).is_some() {
            let mut advice =
                shortfall(end, report).map_or_else(|| text!(" "), |reason| text!("  {}.", reason));
            let key = if walked.needs_key { "-y KEY " } else { "" };
            suggest(
                &mut advice,
                "Look",
                &text!("{}{}", key, address(walked, end, true)),
            );
            say!(page, "{}\n", advice);
        }
    });
    if is_empty && view != View::Counters && report.verdict().is_ok() {
        say!(page, "No problems.\n");
    }
}

/// The words that address the port.
pub(crate) fn address(walked: &Walked, end: &MapEnd<'_>, by_guid: bool) -> Text {
    let node = match by_guid {
        true => text!("-G {}", end.node.info().node_guid()),
        false => text!("-D {}", or_dash(end.path().as_ref().map(Text::of))),
    };
    text!("{} {}{}", node, end.port.number(), &walked.device_option)
}

/// Why the link carries less than it should.
fn shortfall(end: &MapEnd<'_>, report: &Report) -> Option<Text> {
    Some(
        match (end.flaw(report.least_megabits), end.allowed_megabits()) {
            (Some(Flaw::BelowRate(least)), _) => text!("below {}", Gigabits(least)),
            (Some(Flaw::LostPlane), _) => text!("another plane of its cable is up"),
            (_, Some(megabits)) => text!("both ends allow {}", Gigabits(megabits)),
            (
                Some(Flaw::Link(Diagnosis::Capped {
                    near,
                    supported_megabits,
                })),
                None,
            ) => {
                let place = if near { "this" } else { "the far" };
                text!(
                    "capped at {} end; both support {}",
                    place,
                    Gigabits(supported_megabits)
                )
            }
            (Some(Flaw::Link(_)) | None, None) => return None,
        },
    )
}
