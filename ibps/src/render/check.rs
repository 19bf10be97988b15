//! A check: a line for each port that fails, with the reason and the next command.

use mad_core::perf::Counter;

use super::page::{Page, say};
use super::ports::{print_all, whole_rate, write_all};
use super::{advice, counters, ending, query};
use crate::base::built;
use crate::base::digest::Digest;
use crate::base::failure::{Failure, FailureDetail, Fallible};
use crate::base::system::Stream;
use crate::base::text::{Gigabits, Text, text};
use crate::host::PcieRate;
use crate::ops::check::{Departure, Doubt, Fault};
use crate::ops::counters::LinkCounts;
use crate::ops::inspect::Inspected;
use crate::ops::report::PortsReport;
use crate::ops::result::Verdict;
use crate::ops::suggestion::{Aim, Suggestion};

/// So many ports fit a screen with a reason each.
const FEW: usize = 6;

pub(crate) fn print(page: &mut Page<'_>, report: &PortsReport<Option<LinkCounts>>) -> Fallible {
    // A script gets a line for each port, and a screen each reason once.
    let (is_terminal, mut reasons) = (page.console.is_terminal(Stream::Out), Digest::default());
    let is_crowded = is_terminal && report.ports.len() - report.good > FEW;
    let result = print_all(page, report, &mut |page, port| {
        let failure = failure(page, port)?;
        let name = match &port.seen.near {
            Some(end) if !port.seen.is_local => page.names.title(end),
            _ => port.seen.label.clone(),
        };
        match &port.verdict {
            // Each has its own far end in the file, which would keep them from sharing a line.
            Verdict::Unhealthy(Fault::Baseline(Departure::Down(_))) if is_crowded => {
                reasons.add_labelled(&name, &one_line(&advice::sentence(page, port)));
            }
            Verdict::Unhealthy(_) if is_terminal => {
                reasons.add_labelled(&name, &one_line(&failure.message))
            }
            Verdict::Unhealthy(_) => say!(page, "{}: {}\n", name, one_line(&failure.message)),
            _ => {}
        }
        Some(failure)
    });
    reasons
        .sentences()
        .for_each(|line| say!(page, "{}\n", line));
    result?;
    if report.good == report.ports.len() + report.absent.len() {
        say!(page, "{} of {} ports pass.\n", report.good, report.good);
    }
    Ok(())
}

pub(crate) fn write(page: &mut Page<'_>, report: &PortsReport<Option<LinkCounts>>) -> Fallible {
    write_all(page, report, &mut |page, port| {
        query::write_port(page, port);
        page.json().flag("passed", port.is_good());
        failure(page, port)
    })
}

fn failure(page: &mut Page<'_>, port: &Inspected) -> Option<Failure> {
    match &port.verdict {
        Verdict::Unhealthy(fault) => Some(FailureDetail::new(
            port.verdict.kind()?,
            reason(page, port, fault),
        )),
        _ => ending::of_reading(port),
    }
}

fn reason(page: &mut Page<'_>, port: &Inspected, fault: &Fault) -> Text {
    match fault {
        Fault::Doubt(Doubt::Unread(failure)) => {
            page.list_remedy(failure);
            failure.message.clone()
        }
        Fault::Fell => text!("The link fell during the interval."),
        &Fault::Errors {
            counter,
            rise,
            is_at_peer,
        } if built::COUNTERS => errors(page, port, counter, rise, is_at_peer),
        // A build without counters refuses `--interval`.
        Fault::Errors { .. } => Text::new(),
        Fault::Link => advice::sentence(page, port),
        Fault::BelowRate(megabits) => text!(
            "{} is below --rate. {}",
            Gigabits(*megabits),
            advice::sentence(page, port)
        ),
        Fault::Baseline(departure) => departed(page, port, departure),
        Fault::Pcie(slow) => text!(
            "Its PCIe link runs at {}, but the card and its slot both support {}. Reseat the card.",
            pcie(slow.current),
            pcie(slow.supported)
        ),
        Fault::Doubt(Doubt::BelowChip(top)) => text!(
            "{} is {}, and sysfs cannot show if that is right. Give --rate or --baseline.",
            Gigabits(port.megabits().unwrap_or(0)),
            top.map_or_else(
                || text!("of an unknown chip"),
                |top| text!("below its chip's {}", Gigabits(top))
            )
        ),
        Fault::Doubt(Doubt::PeerUnknown) => text!(
            "{} is less than it supports, and its peer is unknown. If that is right, give --rate.",
            whole_rate(port).unwrap_or_default()
        ),
    }
}

fn departed(page: &mut Page<'_>, port: &Inspected, departure: &Departure) -> Text {
    match (departure, &port.seen.far) {
        (Departure::Elsewhere(saved), Ok(far)) => {
            text!(
                "It leads to {}, but the baseline has it on {}.",
                page.names.title(far),
                saved
            )
        }
        (Departure::Down(saved) | Departure::Elsewhere(saved), _) => {
            text!(
                "The baseline has it on {}. {}",
                saved,
                advice::sentence(page, port)
            )
        }
        (Departure::Slower(megabits), _) => {
            text!(
                "The baseline has {}. {}",
                Gigabits(*megabits),
                advice::sentence(page, port)
            )
        }
    }
}

fn pcie(rate: PcieRate) -> Text {
    text!("Gen{} x{}", rate.generation, rate.lanes)
}

fn errors(
    page: &mut Page<'_>,
    port: &Inspected,
    counter: Counter,
    rise: u64,
    is_at_peer: bool,
) -> Text {
    let name = counter.name();
    let whose = if is_at_peer { "The peer's " } else { "" };
    let mut reason = match rise {
        0 => text!("{}{} is saturated, and could hide a rise.", whose, name),
        _ if counter == Counter::LinkDowned => text!("The link fell: {} rose by {}.", name, rise),
        _ => text!("{}{} rose by {}.", whose, name, rise),
    };
    match rise {
        0 => counters::suggest_clearing(page, &mut reason, port, is_at_peer),
        _ => {
            let watch = Suggestion::to_look(Aim::WatchCounts, port.seen.lasting.clone());
            page.suggest(&mut reason, "See both ends", &watch);
        }
    }
    reason
}

/// A message that was broken for a console, joined again for scripts that read a line at a time.
fn one_line(message: &str) -> Text {
    let mut line = Text::new();
    for character in message.chars() {
        let is_gap = matches!(character, ' ' | '\n');
        if !(is_gap && line.ends_with(' ')) {
            line.push(if is_gap { ' ' } else { character });
        }
    }
    line
}
