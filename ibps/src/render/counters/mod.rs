//! Error counts: of links, of ports that were cleared, and in a query.

pub(crate) mod fabric;
mod table;

use mad_core::perf::{Counter, Counts};

use super::page::{Page, say};
use super::ports::{print_all, write_all};
use super::{ending, link, port};
use crate::args::{PortCommand, Verb};
use crate::base::failure::Fallible;
use crate::base::names::UNKNOWN;
use crate::base::text::{Text, text};
use crate::ops::counters::{LinkCounts, Reading};
use crate::ops::inspect::Inspected;
use crate::ops::report::PortsReport;
use crate::ops::result::Verdict;
use crate::ops::suggestion::{Aim, Suggestion};
use table::{LinkView, Side};

type CountsReport = PortsReport<Option<LinkCounts>>;

fn link_of<'a>(page: &Page<'_>, port: &'a Inspected, is_rise: bool) -> Option<LinkView<'a>> {
    let (counts, seen) = (port.particulars.as_ref()?, &port.seen);
    let title = match &seen.near {
        Some(end) if !seen.is_local => page.names.title(end),
        _ => seen.label.clone(),
    };
    let far = counts.far.as_ref().zip(seen.far.as_ref().ok());
    Some(LinkView {
        near: Side::of(title, &counts.near),
        far: far.map(|(reading, end)| Side::of(page.names.title(end), reading)),
        is_rise,
    })
}

pub(crate) fn print(page: &mut Page<'_>, report: &CountsReport, task: &PortCommand) -> Fallible {
    // A table has a blank line on each side, and one-line results have none between them.
    let mut gap = None;
    print_all(page, report, &mut |page, port| {
        note_gaps(page, report, port, task);
        let link = link_of(page, port, task.interval_ms.is_some());
        if let Some(link) = link.filter(|_| !matches!(port.verdict, Verdict::Unread(_))) {
            let has_table = !link.is_clean();
            if gap.replace(has_table).is_some_and(|last| last || has_table) {
                say!(page, "\n");
            }
            if has_table {
                link.print_rows(page);
            }
            print_conclusion(page, port, &link, task);
        }
        ending::of_reading(port)
    })
}

pub(crate) fn write(page: &mut Page<'_>, report: &CountsReport, task: &PortCommand) -> Fallible {
    match task.verb {
        Verb::ClearCounters => page.json().flag("dry_run", task.dry_run),
        _ => page.json().number_or_null("interval_ms", task.interval_ms),
    }
    write_all(page, report, &mut |page, port| {
        note_gaps(page, report, port, task);
        port::write_link(page, port, port.seen.near.as_ref());
        let link = link_of(page, port, task.interval_ms.is_some());
        if let Some(link) = link
            .as_ref()
            .filter(|_| task.verb == Verb::Counters && port.is_good())
        {
            // The words are left out, but their commands are listed.
            findings(page, port, link);
        }
        write_json(page, link);
        ending::of_reading(port)
    })
}

fn note_gaps(page: &mut Page<'_>, report: &CountsReport, port: &Inspected, task: &PortCommand) {
    if report.is_single && task.verb == Verb::Counters && port.seen.near.is_some() {
        link::note_missing_peer(page, &port.seen.far);
    }
}

fn print_conclusion(
    page: &mut Page<'_>,
    port: &Inspected,
    link: &LinkView<'_>,
    task: &PortCommand,
) {
    let title = &link.near.title;
    if task.verb == Verb::Counters {
        let lines = findings(page, port, link);
        say!(page, "{}\n", lines.trim_ascii_end());
    } else if task.dry_run {
        say!(
            page,
            "Dry run: would clear the error counts of {}.\n",
            title
        );
    } else if port.is_good() {
        say!(page, "Cleared the error counts of {}.\n", title);
    }
}

fn write_json(page: &mut Page<'_>, link: Option<LinkView<'_>>) {
    match link {
        Some(link) => link.write_json(page.json()),
        None => page.json().null("counters"),
    }
}

fn findings(page: &mut Page<'_>, port: &Inspected, link: &LinkView<'_>) -> Text {
    let mut lines = link.findings();
    let is_read = |side: &Side<'_>| side.unread.is_none();
    let judgement = link.judgement();
    if link.is_clean() {
        let ends = match (is_read(&link.near), link.far.as_ref().is_some_and(is_read)) {
            (true, true) => "either end",
            (true, false) => "this end",
            (false, _) => "its peer",
        };
        let new = if link.is_rise { "new " } else { "" };
        lines = text!(
            "{}: no {}errors at {}.\n{}",
            // Another plane's peer may have some.
            (port.seen.plane.as_ref()).map_or(&link.near.title, |_| &port.seen.local_port),
            new,
            ends,
            lines
        );
    } else if !link.is_rise {
        let watch = Suggestion::to_look(Aim::WatchCounts, port.seen.lasting.clone());
        page.suggest(&mut lines, "Counts have no age. See if they rise", &watch);
    } else if judgement.cable().is_some() {
        lines.add("Reseat or replace it.");
        if let Some(slower) = port
            .particulars
            .as_ref()
            .and_then(|link| link.lower_speed.as_ref())
        {
            page.suggest(&mut lines, "Meanwhile, try a lower speed", slower);
        }
    } else if hides_a_rise(&link.near) || link.far.as_ref().is_some_and(hides_a_rise) {
        lines.add("A saturated count cannot rise.");
        suggest_clearing(page, &mut lines, port, !hides_a_rise(&link.near));
    } else if judgement.gravest().is_none() {
        lines.add("Somebody cleared a count meanwhile, which is no error.");
    }
    lines
}

fn hides_a_rise(side: &Side<'_>) -> bool {
    let mut counters = Counter::ALL.iter();
    counters.any(|&counter| counter.is_error() && side.counts.is_saturated(counter))
}

/// Appends the command that clears the port or its peer, unless that would be refused.
pub(super) fn suggest_clearing(
    page: &mut Page<'_>,
    text: &mut Text,
    port: &Inspected,
    is_peer: bool,
) {
    let Some(link) = &port.particulars else {
        return;
    };
    if let Some(clear) = if is_peer {
        &link.clear_far
    } else {
        &link.clear_near
    } {
        page.suggest(text, "Clear it", clear);
    }
}

/// The JSON key of a query or a check.
pub(super) fn write_glance(page: &mut Page<'_>, port: &Inspected) {
    let link = link_of(page, port, false);
    write_json(page, link);
    if let Some(read) = closer_look(port) {
        page.words_of(&read);
    }
}

/// The command that shows every count, if a physical one is not 0 at either end.
fn closer_look(port: &Inspected) -> Option<Suggestion> {
    let link = port.particulars.as_ref()?;
    let mut ends = link.far.iter().chain([&link.near]);
    ends.any(|end| {
        Counter::PHYSICAL
            .iter()
            .any(|&counter| end.counts.is_raised(counter))
    })
    .then(|| Suggestion::to_look(Aim::ReadCounts, port.seen.lasting.clone()))
}

/// A query's row, if a physical count is not 0. Each such count has a line.
pub(super) fn print_glance(page: &mut Page<'_>, port: &Inspected) {
    let Some(link) = &port.particulars else {
        return;
    };
    let near = &link.near.counts;
    let far = link
        .far
        .as_ref()
        .map_or(Reading::UNKNOWN, |far| &far.counts);
    let mut label = "Errors";
    for &counter in Counter::PHYSICAL {
        if near.is_raised(counter) || far.is_raised(counter) {
            let cell = |counts: &Counts| match counts.get(counter) {
                Some(_) => text!(
                    "{} {}",
                    short_name(counter),
                    table::cell(counts, counter, false)
                ),
                None => Text::of(UNKNOWN),
            };
            let far = port.seen.far.as_ref().ok().map(|_| cell(far));
            link::print_row(page, std::mem::take(&mut label), cell(near), far);
        }
    }
    if let Some(read) = closer_look(port) {
        let mut note = Text::new();
        page.suggest(&mut note, "See the errors at both ends", &read);
        page.note(note);
    }
}

fn short_name(counter: Counter) -> &'static str {
    match counter {
        Counter::SymbolErrors => "symbol errors",
        Counter::LinkRecoveries => "recoveries",
        Counter::LinkDowned => "link falls",
        Counter::ReceiveErrors => "receive errors",
        Counter::IntegrityErrors => "integrity errors",
        Counter::BufferOverruns => "overruns",
        _ => counter.name(),
    }
}
