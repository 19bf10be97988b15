//! Going through the ports of a report, and summing up how they fared.

use mad_core::port::Refusal;

use super::page::{Page, write_error};
use crate::base::digest::Digest;
use crate::base::facts::Facts;
use crate::base::failure::{Failure, FailureDetail, Fallible, Kind};
use crate::base::names::{rate_name, states};
use crate::base::text::{Text, put, text};
use crate::ops::report::PortsReport;
use crate::ops::result::{Plane, PortResult, Verdict};

/// Puts one port on the page, and gives its failure if it has one.
pub(super) type Tell<'t, T> = &'t mut dyn FnMut(&mut Page<'_>, &PortResult<T>) -> Option<Failure>;

/// Prints each port as text, and gives the failure of the whole.
pub(super) fn print_all<T>(
    page: &mut Page<'_>,
    report: &PortsReport<T>,
    tell: Tell<'_, T>,
) -> Fallible {
    let mut failures = Failures::default();
    page.has_many_ports = report.ports.len() > 1;
    for port in &report.ports {
        note_planes(page, port);
        match tell(page, port) {
            // A check has printed its reasons as its result.
            Some(_) if matches!(port.verdict, Verdict::Unhealthy(_)) => failures.count += 1,
            Some(failure) => failures.add(report, port, failure),
            None => {}
        }
    }
    failures.add_absent(report);
    failures.judge(
        page,
        report,
        report.ports.len() == 1 && report.absent.is_empty(),
    )
}

/// The same in JSON. The keys of a single port are the document's own, and those of many are in
/// `ports`.
pub(super) fn write_all<T>(
    page: &mut Page<'_>,
    report: &PortsReport<T>,
    tell: Tell<'_, T>,
) -> Fallible {
    let (mut failures, is_array) = (Failures::default(), !report.is_single);
    page.has_many_ports = report.ports.len() > 1;
    if is_array {
        page.json().open("ports", '[');
    }
    for port in &report.ports {
        if is_array {
            page.json().open("", '{');
        }
        note_planes(page, port);
        let failure = tell(page, port);
        if is_array {
            write_error(page.json(), failure.as_ref());
            page.json().close('}');
        }
        if let Some(failure) = failure {
            page.list_remedy(&failure);
            failures.add(report, port, failure);
        }
    }
    if is_array {
        let json = page.json();
        json.close(']');
        json.open("absent", '[');
        for absent in &report.absent {
            json.open("", '{');
            json.string("name", &absent.label);
            json.string("reason", &absent.why);
            json.close('}');
        }
        json.close(']');
    }
    failures.add_absent(report);
    failures.judge(page, report, report.is_single)
}

#[derive(Default)]
struct Failures {
    count: usize,
    /// Each with its ports' labels.
    lines: Digest,
    last: Option<Failure>,
}

impl Failures {
    fn add<T>(&mut self, report: &PortsReport<T>, port: &PortResult<T>, failure: Failure) {
        let is_in_the_way = |other: &PortResult<T>| {
            (other.verdict.refusal())
                .is_some_and(|why| why.is_about_route() && why != Refusal::BehindOtherPort)
        };
        self.count += 1;
        // One port stands in the way of all these, and its line must not scroll away.
        if port.verdict.refusal() != Some(Refusal::BehindOtherPort)
            || !report.ports.iter().any(is_in_the_way)
        {
            self.lines.add_labelled(&port.seen.label, &failure.message);
        }
        self.last = Some(failure);
    }

    fn add_absent<T>(&mut self, report: &PortsReport<T>) {
        self.count += report.absent.len();
        for absent in &report.absent {
            self.lines.add_labelled(&absent.label, &absent.why);
        }
    }

    /// With `is_alone`, the failure of the one port is that of the command.
    fn judge<T>(self, page: &mut Page<'_>, report: &PortsReport<T>, is_alone: bool) -> Fallible {
        let (good, total) = (report.good, report.ports.len() + report.absent.len());
        let mut lines = Text::new();
        for line in self.lines.sentences() {
            put!(lines, "\n{}", line);
        }
        let summary = match report.unmet {
            _ if report.is_refused => text!("none of the {} ports was changed{}", total, lines),
            Some(wanted) => text!(
                "{} of {} ports are good, and --at-least asks for {}{}",
                good,
                total,
                wanted,
                lines
            ),
            None if report.kind == Some(Kind::Incomplete) => {
                text!(
                    "{} of {} ports could not be judged{}",
                    self.count,
                    total,
                    lines
                )
            }
            None if report.kind.is_none() && good == report.ports.len() => {
                text!("Missing:{}", lines)
            }
            None if report.kind.is_none() => {
                text!(
                    "{} of {} ports are good, which is enough.{}",
                    good,
                    total,
                    lines
                )
            }
            None => text!("{} of {} ports failed{}", self.count, total, lines),
        };
        report.coverage.judge(match (report.kind, self.last) {
            (Some(kind), Some(own)) if is_alone && own.kind == kind => Err(own),
            (Some(kind), _) => Err(FailureDetail::new(kind, summary)),
            (None, _) => {
                if self.count != 0 {
                    page.note(summary);
                }
                Ok(())
            }
        })
    }
}

/// Remarks on planes: which there are, and how they differ if they do.
fn note_planes<T>(page: &mut Page<'_>, port: &PortResult<T>) {
    let [first, _, ..] = port.planes.as_slice() else {
        return;
    };
    let link = |facts: Option<Facts>| facts.map(|facts| (facts.state, facts.physical, facts.rate));
    let differ = (port.planes.iter()).any(|plane| link(plane.latest) != link(first.latest));
    let mut note = text!(
        "The planes of {} {}:",
        &port.seen.label,
        if differ { "differ" } else { "agree" }
    );
    for plane in &port.planes {
        match plane.latest {
            _ if !differ => put!(note, " {}", &plane.name),
            Some(facts) => put!(
                note,
                "\n  {}  {}  {}",
                &plane.name,
                states(&facts),
                rate_name(&facts).as_deref().unwrap_or("-")
            ),
            None => put!(note, "\n  {}  not read", &plane.name),
        }
    }
    page.note(note);
}

/// The width and speed of the whole port as it was last read. Planes that agree add their lanes.
pub(super) fn whole_rate<T>(port: &PortResult<T>) -> Option<Text> {
    let (width, speed) = port.latest?.rate?;
    let agrees = |plane: &Plane| plane.latest.and_then(|facts| facts.rate) == Some((width, speed));
    let planes = match port.planes.iter().all(agrees) {
        true => port.plane_count(),
        false => 1,
    };
    Some(text!(
        "{}X {}",
        u32::from(width.lanes()) * planes,
        speed.name()
    ))
}
