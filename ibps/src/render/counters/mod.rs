//! Error counts: of links, of ports that were cleared, and in a query.

pub(crate) mod fabric;
mod table;

use mad_core::perf::{Counter, Counts};

use super::advice::suggest;
use super::outcome::for_each_port;
use super::page::{Page, say};
use super::{link, port};
use crate::args::{Task, Verb};
use crate::base::failure::Outcome;
use crate::base::names::UNKNOWN;
use crate::base::text::{Text, text};
use crate::ops::counters::{Reading, may_clear};
use crate::ops::report::{PortReport, Report, Verdict};
use table::{Link, Side};

fn link_of<'a>(page: &Page<'_>, report: &'a PortReport, is_rise: bool) -> Option<Link<'a>> {
    let (counts, spot) = (report.counts.as_ref()?, &report.spot);
    let title = match spot.end() {
        Some(end) if !spot.is_local() => page.names.title(end),
        // Where the planes have been joined, the report is about the whole port.
        _ if spot.is_plane_of_target() && report.planes.is_empty() => spot.via_name(),
        _ => spot.label(),
    };
    let far = counts.far.as_ref().zip(spot.survey.far().ok());
    Some(Link {
        near: Side::of(title, &counts.near),
        far: far.map(|(reading, end)| Side::of(page.names.title(end), reading)),
        is_rise,
    })
}

pub(crate) fn print(page: &mut Page<'_>, report: &Report, task: &Task) -> Outcome {
    let is_clearing = task.verb == Verb::ClearCounters;
    if page.style.is_json() && is_clearing {
        page.json().flag("dry_run", task.dry_run);
    } else if page.style.is_json() {
        page.json().number_or_null("interval_ms", task.interval_ms);
    }
    // A table has a blank line on each side, and one-line results have none between them.
    let mut gap = None;
    for_each_port(page, report, &mut |page, port| {
        let link = link_of(page, port, task.interval_ms.is_some());
        if report.is_single && !is_clearing && port.spot.end().is_some() {
            link::note_missing_peer(page, &port.spot.survey);
        }
        if page.style.is_json() {
            port::write_link(page, port, port.spot.end());
            return write_json(page, link);
        }
        let Some(link) = link.filter(|_| !matches!(port.verdict, Verdict::Unread(_))) else {
            return;
        };
        let has_table = !link.is_clean();
        if gap.replace(has_table).is_some_and(|last| last || has_table) {
            say!(page, "\n");
        }
        if has_table {
            link.print_rows(page);
        }
        let title = &link.near.title;
        if !is_clearing {
            return print_findings(page, port, &link);
        }
        if task.dry_run {
            say!(
                page,
                "Dry run: would clear the error counts of {}.\n",
                title
            );
        } else if port.is_good() {
            say!(page, "Cleared the error counts of {}.\n", title);
        }
    })
}

fn write_json(page: &mut Page<'_>, link: Option<Link<'_>>) {
    match link {
        Some(link) => link.write_json(page.json()),
        None => page.json().null("counters"),
    }
}

fn print_findings(page: &mut Page<'_>, report: &PortReport, link: &Link<'_>) {
    let mut lines = link.findings();
    let address = report.spot.lasting_address();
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
            &link.near.title,
            new,
            ends,
            lines
        );
    } else if !link.is_rise {
        let words = text!("{} counters --interval 10", address);
        suggest(&mut lines, "Counts have no age. See if they rise", &words);
    } else if judgement.cable().is_some() {
        lines.add("Reseat or replace it.");
        if let Some(speed) = report.counts.as_ref().and_then(|link| link.lower_speed) {
            let words = text!("{} speed {} reset --wait", address, speed.name());
            suggest(&mut lines, "Meanwhile, try a lower speed", &words);
        }
    } else if hides_a_rise(&link.near) || link.far.as_ref().is_some_and(hides_a_rise) {
        lines.add("A saturated count cannot rise.");
        suggest_clearing(&mut lines, report, !hides_a_rise(&link.near));
    } else if judgement.gravest().is_none() {
        lines.add("Somebody cleared a count meanwhile, which is no error.");
    }
    say!(page, "{}\n", lines.trim_ascii_end());
}

fn hides_a_rise(side: &Side<'_>) -> bool {
    let mut counters = Counter::ALL.iter();
    counters.any(|&counter| counter.is_error() && side.counts.is_saturated(counter))
}

/// Appends the command that clears the port or its peer, unless that would be refused.
pub(super) fn suggest_clearing(text: &mut Text, report: &PortReport, is_peer: bool) {
    let spot = &report.spot;
    let address = match spot.survey.far() {
        _ if !may_clear(spot, is_peer) => return,
        Ok(far) if is_peer => text!("{}{}", spot.lasting_node(far), far.port),
        _ => spot.lasting_address(),
    };
    suggest(text, "Clear it", &text!("{} counters clear", address));
}

/// The JSON key of a query or a check.
pub(super) fn write_glance(page: &mut Page<'_>, report: &PortReport) {
    let link = link_of(page, report, false);
    write_json(page, link);
}

/// A query's row, if a physical count is not 0. Each such count has a line.
pub(super) fn print_glance(page: &mut Page<'_>, report: &PortReport) {
    let Some(link) = &report.counts else { return };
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
            let far = report.spot.survey.far().ok().map(|_| cell(far));
            link::print_row(page, std::mem::take(&mut label), cell(near), far);
        }
    }
    if label.is_empty() {
        let (mut note, address) = (Text::new(), report.spot.lasting_address());
        suggest(
            &mut note,
            "See the errors at both ends",
            &text!("{} counters", address),
        );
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
