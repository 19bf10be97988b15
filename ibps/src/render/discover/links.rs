//! The views that list ports, as fields for a script, and why each port is listed.

use mad_core::cabling::{Difference, Drift, Socket};
use mad_core::port::Diagnosis;

use super::words::{Place, or_dash, rate};
use crate::args::View;
use crate::base::name_map::NameMap;
use crate::base::names::states;
use crate::base::text::{Gigabits, Text, text};
use crate::ops::discover::{DiscoverReport, Flaw, MapEnd, Walked};
use crate::render::{Page, say};

/// How a port is written: [`Place::long`] or [`Place::short`].
type Spelling<'a> = fn(&Place<'a>) -> Text;

/// Six fields between tabs, with `-` for one that is empty. No description holds a tab unescaped.
pub(super) fn print_fields(
    page: &mut Page<'_>,
    report: &DiscoverReport,
    view: View,
    by_guid: bool,
) {
    let names = page.names;
    report.visit(view, &mut |walked, end| {
        let facts = end.facts();
        // Scripts read this field of --links as "slower than enabled", which a capped link is not.
        let reason = reason(names, report, end, Place::long)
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
    for (near, reason) in lost_cables(names, report, Place::long) {
        say!(page, "-\t{}\t-\t-\t-\t{}\n", near.long(), reason);
    }
}

/// The baseline's cables that have neither end in a map: one end of each, and what became of it.
pub(super) fn lost_cables<'a>(
    names: &'a NameMap,
    report: &'a DiscoverReport,
    spell: Spelling<'a>,
) -> impl Iterator<Item = (Place<'a>, Text)> {
    let lost = report.expectation.iter().flat_map(|it| &it.beyond_maps);
    lost.filter_map(move |difference| {
        let reason = loss(names, report, difference, difference.near, spell)?;
        Some((saved_place(names, report, difference.near)?, reason))
    })
}

fn saved_place<'a>(
    names: &'a NameMap,
    report: &'a DiscoverReport,
    socket: Socket,
) -> Option<Place<'a>> {
    let saved = &report.expectation.as_ref()?.baseline.inventory;
    Some(Place::at(socket, names, &report.seen, saved))
}

/// What the baseline has at the end `here` of a cable that differs from it.
fn loss<'a>(
    names: &'a NameMap,
    report: &'a DiscoverReport,
    difference: &Difference,
    here: Socket,
    spell: Spelling<'a>,
) -> Option<Text> {
    let before = difference.before?;
    let word = match difference.drift {
        Drift::Slower => return Some(text!("slower: the baseline has {}", rate(before.rate))),
        Drift::Gone => "gone",
        Drift::Unseen => "unseen",
        Drift::Moved => "moved",
        Drift::New | Drift::OtherRate => return None,
    };
    let far = if here == before.far {
        difference.near
    } else {
        before.far
    };
    let far = saved_place(names, report, far)?;
    Some(text!("{}: the baseline has {}", word, spell(&far)))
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
pub(super) fn reason<'a>(
    names: &'a NameMap,
    report: &'a DiscoverReport,
    end: &MapEnd<'_>,
    spell: Spelling<'a>,
) -> Option<Text> {
    Some(match (report.flaw(end), end.allowed_megabits()) {
        (Some(Flaw::Lost(it)), _) => loss(names, report, &it, end.socket(), spell)?,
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
    })
}
