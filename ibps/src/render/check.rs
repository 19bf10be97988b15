//! A check: a line for each port that fails, with the reason and the next command.

use mad_core::perf::Counter;

use super::outcome::for_each_port;
use super::page::{Page, say};
use super::{advice, query};
use crate::base::built;
use crate::base::failure::Outcome;
use crate::base::names::rate_name;
use crate::base::text::{Gigabits, Text, text};
use crate::ops::check::Fault;
use crate::ops::report::{PortReport, Report, Verdict};

pub(crate) fn print(page: &mut Page<'_>, report: &Report) -> Outcome {
    let result = for_each_port(page, report, &mut |page, port| {
        if page.style.is_json() {
            query::write_json(page, port);
            page.json().flag("passed", port.is_good());
        } else if let Verdict::Unhealthy(fault) = &port.verdict {
            let name = match port.spot.end() {
                Some(end) if !port.spot.is_local() => page.names.title(end),
                _ => port.spot.label(),
            };
            say!(page, "{}: {}\n", name, one_line(&reason(port, fault)));
        }
    });
    if !page.style.is_json() && report.good == report.ports.len() && result.is_ok() {
        say!(page, "{} of {} ports pass.\n", report.good, report.good);
    }
    result
}

pub(super) fn reason(report: &PortReport, fault: &Fault) -> Text {
    match fault {
        Fault::Unread(failure) => failure.message.clone(),
        Fault::Fell => text!("The link fell during the interval."),
        &Fault::Errors {
            counter,
            rise,
            is_at_peer,
        } if built::COUNTERS => errors(report, counter, rise, is_at_peer),
        // A build without counters refuses `--interval`.
        Fault::Errors { .. } => Text::new(),
        Fault::Link => advice::sentence(report),
        Fault::BelowRate(megabits) => {
            text!(
                "{} is below --rate. {}",
                Gigabits(*megabits),
                advice::sentence(report)
            )
        }
        Fault::PeerUnknown => text!(
            "{} is less than it supports, and its peer is unknown. If that is right, give --rate.",
            report
                .facts()
                .as_ref()
                .and_then(rate_name)
                .unwrap_or_default()
        ),
    }
}

fn errors(report: &PortReport, counter: Counter, rise: u64, is_at_peer: bool) -> Text {
    let (spot, name) = (&report.spot, counter.name());
    let whose = if is_at_peer { "The peer's " } else { "" };
    let mut reason = match rise {
        0 => text!("{}{} is saturated, and could hide a rise.", whose, name),
        _ if counter == Counter::LinkDowned => text!("The link fell: {} rose by {}.", name, rise),
        _ => text!("{}{} rose by {}.", whose, name, rise),
    };
    match rise {
        0 => super::counters::suggest_clearing(&mut reason, report, is_at_peer),
        _ => advice::suggest(
            &mut reason,
            "See both ends",
            &text!("{} counters --interval 10", spot.lasting_address()),
        ),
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
