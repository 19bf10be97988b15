//! How each port's command ended, as a message that names the cause and the next step.

use mad_core::port::{Control, End, Outcome as Ending, Setting};

use super::advice::{self, suggest};
use super::page::{Page, write_error};
use super::refusal::refused;
use crate::args::operations::{action_word, field_name, setting_word};
use crate::base::facts::Facts;
use crate::base::failure::{Cause, Failure, Kind, Outcome};
use crate::base::names::{rate_name, states, status_words};
use crate::base::text::{Escaped, Hex, Text, put, text};
use crate::ops::report::{Plane, PortReport, Report, Verdict};

/// A value as it would be typed. For a hidden key that is a word that makes ibps ask for it.
pub(super) fn value_text(page: &Page<'_>, setting: Setting, value: u64) -> Text {
    match setting {
        Setting::MKey if page.style.show_keys => text!("0x{}", Hex(value, 16)),
        Setting::MKey => text!("KEY"),
        _ => Text::of(value),
    }
}

/// What the last reading shows in place of what was asked.
fn discrepancy(page: &Page<'_>, report: &PortReport) -> Text {
    if let (Some(control), Some(latest)) = (&report.control, report.latest())
        && let Some(setting) = control.plan().first_unmet(latest)
    {
        return text!(
            "{} is {}, not {}",
            field_name(setting),
            value_text(page, setting, setting.read(latest)),
            value_text(
                page,
                setting,
                control.plan().values().get(setting).unwrap_or(0)
            )
        );
    }
    match report.facts() {
        Some(facts) => text!("the port is {}", states(&facts)),
        None => text!("the port does not answer"),
    }
}

fn ending(page: &Page<'_>, report: &PortReport, ending: Ending) -> Text {
    let seen = discrepancy(page, report);
    let before = report.spot.end();
    match (ending, before) {
        (Ending::Refused(refusal), Some(end)) => refused(page.names, &report.spot, end, refusal),
        (Ending::Rejected(status), _) => text!(
            "the port rejected the Set: {}; {}",
            status_words(status),
            seen
        ),
        (Ending::NotTaken, _) => text!("the change did not take: {}", seen),
        (Ending::Reverted, _) => {
            let mut message = text!(
                "the change was put back, probably by the subnet manager (SM): {}.",
                seen
            );
            if let Some(rate) = report.facts().as_ref().and_then(rate_name) {
                put!(message, " The link stays at {} until it next trains.", rate);
            }
            message.add(" In OpenSM, set force_link_speed, force_link_speed_ext, force_link_width and fdr10 to 0");
            message
        }
        (Ending::OtherNode, Some(before)) => text!(
            "another node, {}, now answers on the route to '{}'; {}",
            report
                .control
                .as_ref()
                .and_then(|control| control.latest())
                .unwrap_or(before)
                .node
                .node_guid(),
            Escaped(page.names.name(&before.node, &before.description)),
            match report.has_written() {
                true => "the Set may have gone to it, so check both",
                false => "no Set was sent",
            }
        ),
        (Ending::Overtaken, _) => {
            text!(
                "somebody else changed the port meanwhile, and it was left so: {}",
                seen
            )
        }
        (Ending::WaitExpired, _) => text!("the wait ran out: {}", seen),
        (Ending::RolledBack { link_up }, _) => text!(
            "the link did not come up, so the old speed and width were restored (rolled back); it is {}",
            if link_up { "up again" } else { "still down" }
        ),
        (Ending::Fdr10Unknown, _) => text!("FDR10 may still be enabled; the rest is as asked"),
        (Ending::RollbackFailed, _) => text!("the link did not come up, and the rollback failed"),
        _ => text!(
            "outcome unknown: the Set was sent, but nothing shows what it did ({}). Check with: ibps {}",
            seen,
            report.spot.lasting_address()
        ),
    }
}

/// Adds what cannot be taken back, and the command that undoes the rest.
fn add_undo(
    page: &Page<'_>,
    message: &mut Text,
    report: &PortReport,
    control: &Control,
    before: &End,
) {
    let plan = control.plan();
    let mut undo = plan.undo(before);
    let (mut what, mut words) = ("change", Text::new());
    for (setting, _) in plan.values().iter() {
        let old = value_text(page, setting, setting.read(before));
        if undo.values().get(setting).is_some() {
            put!(words, " {} {}", setting_word(setting), old);
        } else {
            what = "rest";
            put!(
                *message,
                "\n{} cannot be set back to {}.",
                field_name(setting),
                old
            );
        }
    }
    if !report.allows(&undo) {
        undo.action = None;
    }
    if let Some(action) = undo.action {
        put!(words, " {}", action_word(action));
    }
    if !undo.is_empty() && report.allows(&undo) {
        // These are one plane's old values, and could bring down another that is up.
        let is_up = |plane: &Plane| plane.facts.is_some_and(|facts| facts.is_up());
        let address = match report.planes.iter().any(is_up) && !report.planes.iter().all(is_up) {
            true => report.spot.plane_address(),
            false => report.spot.lasting_address(),
        };
        message.push('\n');
        suggest(
            message,
            &text!("Undo the {}", what),
            &text!("{}{}", address, words),
        );
    }
}

/// The port's failure, if it has one.
#[inline(never)] // In its caller's large stack frame, every instruction would be longer.
pub(super) fn failure(page: &Page<'_>, report: &PortReport) -> Option<Failure> {
    let kind = report.kind()?;
    let mut message = match &report.verdict {
        Verdict::Good | Verdict::Withheld => return None,
        Verdict::Unread(failure) => failure.message.clone(),
        Verdict::CutShort(failure) if kind == Kind::Unknown => {
            text!("{}; the outcome is unknown", &failure.message)
        }
        Verdict::CutShort(failure) => failure.message.clone(),
        Verdict::Ended(how) => ending(page, report, *how),
        Verdict::LeftWaiting => text!("not waited for: {}", discrepancy(page, report)),
        Verdict::Unhealthy(fault) => super::check::reason(report, fault),
    };
    if let (Some(control), Some(before)) = (&report.control, report.spot.end()) {
        if report.advice.is_some() && !matches!(report.verdict, Verdict::LeftWaiting) {
            put!(message, "\n{}", advice::sentence(report));
        }
        // A port that was only enabled and is slow to come up is best left as it is. So is one that
        // has come up, since the old values may be what kept it down.
        let has_come_up = !before.is_up() && report.latest().is_some_and(End::is_up);
        let is_half_done = match &report.verdict {
            Verdict::CutShort(_) | Verdict::Ended(Ending::RollbackFailed) => true,
            Verdict::Ended(Ending::WaitExpired) => {
                !control.plan().values().is_empty() && !has_come_up
            }
            _ => false,
        };
        if is_half_done && control.has_written() {
            add_undo(page, &mut message, report, control, before);
        }
    }
    Some(Cause::new(kind, message))
}

/// Remarks on planes: which there are, and how they differ if they do.
pub(super) fn note_planes(page: &mut Page<'_>, report: &PortReport) {
    let [first, _, ..] = report.planes.as_slice() else {
        return;
    };
    let link = |facts: Option<Facts>| facts.map(|facts| (facts.state, facts.physical, facts.rate));
    let differ = report
        .planes
        .iter()
        .any(|plane| link(plane.facts) != link(first.facts));
    let mut note = text!(
        "The planes of {} {}:",
        report.spot.label(),
        if differ { "differ" } else { "agree" }
    );
    for plane in &report.planes {
        match plane.facts {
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

/// Calls `print` for each port, and gives the failure of the whole.
///
/// In JSON, the keys of a single port are the document's own, and those of many are in `ports`.
pub(super) fn for_each_port(
    page: &mut Page<'_>,
    report: &Report,
    print: &mut dyn FnMut(&mut Page<'_>, &PortReport),
) -> Outcome {
    let is_array = page.style.is_json() && !report.is_single;
    if is_array {
        page.json().open("ports", '[');
    }
    let has_blocker = report
        .ports
        .iter()
        .any(|port| port.spot.is_cut_off && port.spot.needs_port());
    let (mut lines, mut count) = (Text::new(), 0_usize);
    for port in &report.ports {
        let failure = failure(page, port);
        if is_array {
            page.json().open("", '{');
        }
        note_planes(page, port);
        print(page, port);
        if is_array {
            write_error(page.json(), failure.as_ref());
            page.json().close('}');
        }
        match failure {
            // A check has printed its reasons as its result.
            Some(failure) if failure.kind == Kind::Unhealthy && !page.style.is_json() => count += 1,
            Some(failure)
                if !is_array && report.ports.len() == 1 && report.kind == Some(failure.kind) =>
            {
                return Err(failure);
            }
            // One port stands in the way of all these, and its line must not scroll away.
            Some(_) if has_blocker && port.spot.is_cut_off && !port.spot.needs_port() => count += 1,
            Some(failure) => {
                put!(lines, "\n{}: {}", port.spot.label(), &failure.message);
                count += 1;
            }
            None => {}
        }
    }
    if is_array {
        page.json().close(']');
    }
    let total = report.ports.len();
    let summary = match report.unmet {
        _ if report
            .ports
            .iter()
            .any(|port| matches!(port.verdict, Verdict::Ended(Ending::Refused(_))))
            && !report.ports.iter().any(|port| port.has_written()) =>
        {
            text!("none of the {} ports was changed{}", total, lines)
        }
        Some(wanted) => text!(
            "{} of {} ports are good, and --at-least asks for {}{}",
            report.good,
            total,
            wanted,
            lines
        ),
        None if report.kind.is_none() => text!(
            "{} of {} ports are good, which is enough.{}",
            report.good,
            total,
            lines
        ),
        None if count == 0 => {
            text!(
                "the walk was incomplete, or did not reach all the host's links: it may have more"
            )
        }
        None => text!("{} of {} ports failed{}", count, total, lines),
    };
    match report.kind {
        Some(kind) => return Err(Cause::new(kind, summary)),
        None if count != 0 => page.note(summary),
        None => {}
    }
    Ok(())
}
