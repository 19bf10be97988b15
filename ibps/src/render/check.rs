//! A check: a line for each port that fails, with the reason and the next command.

use super::outcome::for_each_port;
use super::page::{Page, say};
use super::{advice, query};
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
