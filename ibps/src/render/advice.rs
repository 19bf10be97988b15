//! A diagnosis in words, ending in the next command.

use mad_core::port::Diagnosis;

use super::table::SCREEN;
use crate::base::built;
use crate::base::names::UNKNOWN;
use crate::base::text::{Gigabits, Text, put, text};
use crate::ops::advice::{Advice, Remedy};
use crate::ops::report::PortReport;

/// The diagnosis in one word, for JSON and for tables.
pub(super) fn name(advice: Option<Advice>) -> &'static str {
    match advice.map(|advice| advice.diagnosis) {
        Some(Diagnosis::Disabled) => "disabled",
        Some(Diagnosis::Polling) => "polling",
        Some(Diagnosis::Training) => "training",
        Some(Diagnosis::NotActive) => "not_active",
        Some(Diagnosis::Degraded { .. }) => "degraded",
        Some(Diagnosis::Capped { near: true, .. }) => "capped_here",
        Some(Diagnosis::Capped { near: false, .. }) => "capped_at_peer",
        Some(Diagnosis::Pending) => "retrain_pending",
        Some(Diagnosis::Healthy) => "healthy",
        _ => UNKNOWN,
    }
}

/// The report's diagnosis in a sentence, with the command that may mend it.
pub(super) fn sentence(report: &PortReport) -> Text {
    let rate = Gigabits(
        report
            .facts()
            .and_then(|facts| facts.megabits())
            .unwrap_or(0),
    );
    let mut text = match report.advice.map(|advice| advice.diagnosis) {
        _ if report.awaits_training() => text!("This takes effect at the next link training."),
        // An mlx5 port with no cable is reported to read so.
        Some(Diagnosis::Disabled) if report.spot.is_local() => {
            text!("Disabled at this end, or no cable or module.")
        }
        Some(Diagnosis::Disabled) => text!("Disabled at this end."),
        Some(Diagnosis::Polling) => text!(
            "Polling: there is no cable, the far end is off or disabled, or the cable will\nnot train at this speed."
        ),
        Some(Diagnosis::Training) => {
            text!("Training. If that lasts, the cable will not train at this speed.")
        }
        Some(Diagnosis::NotActive) => {
            text!(
                "The link is up at {}, but no subnet manager has made it Active yet.",
                rate
            )
        }
        Some(Diagnosis::Degraded { allowed_megabits }) => {
            text!(
                "{}, but both ends allow {}.",
                rate,
                Gigabits(allowed_megabits)
            )
        }
        Some(Diagnosis::Capped {
            near,
            supported_megabits,
        }) => text!(
            "{}, capped at {} end; both support {}.",
            rate,
            if near { "this" } else { "the far" },
            Gigabits(supported_megabits)
        ),
        Some(Diagnosis::Pending) => text!("{}, which is more than is now enabled.", rate),
        Some(Diagnosis::Healthy) if report.spot.survey.far().is_ok() => {
            text!("Active at {}, the most that both ends support.", rate)
        }
        Some(Diagnosis::Healthy) => text!("Active at {}.", rate),
        _ => text!("The state of the link is unknown."),
    };
    if built::HINTS
        && let Some(remedy) = report.advice.and_then(|advice| advice.remedy)
    {
        let (verb, words) = command(report, remedy);
        suggest(&mut text, verb, &words);
    }
    text
}

/// What a remedy does, and its words after `ibps`.
fn command(report: &PortReport, remedy: Remedy) -> (&'static str, Text) {
    const LIFT: &str = "speed max width max";
    let spot = &report.spot;
    let address = match report.is_remedy_for_plane {
        true => spot.plane_address(),
        false => spot.lasting_address(),
    };
    match remedy {
        Remedy::Enable => ("Enable", text!("{} enable --wait", address)),
        Remedy::Retrain => ("Retrain", text!("{} reset --wait", address)),
        Remedy::LiftCap => ("Lift it", text!("{} {} reset --wait", address, LIFT)),
        Remedy::LiftFarCap { retrains } => {
            let far = spot
                .survey
                .far()
                .map(|far| text!("{}{}", spot.lasting_node(far), far.port));
            let retrain = if retrains { " reset --wait" } else { "" };
            (
                "Lift it",
                text!("{} {}{}", far.unwrap_or_default(), LIFT, retrain),
            )
        }
        Remedy::LowerSpeed(speed) => (
            "Try a lower one",
            text!("{} speed {} reset --wait", address, speed.name()),
        ),
        Remedy::FindManager => ("Look for one", text!("{}sm", spot.fabric_options())),
        Remedy::ReadCounters => ("See its errors", text!("{} counters", address)),
    }
}

/// Appends "VERB with: ibps WORDS". Nothing follows a command on its line, so that it can be pasted.
pub(super) fn suggest(text: &mut Text, verb: &str, words: &str) {
    let used = text.bytes().rev().take_while(|&byte| byte != b'\n').count();
    let lead = text!("{} with:", verb);
    let gap = |used: usize, length: usize| {
        if used + 1 + length > SCREEN {
            "\n"
        } else {
            " "
        }
    };
    let first_gap = if used == 0 { "" } else { gap(used, lead.len()) };
    let used = lead.len() + if first_gap == " " { used + 1 } else { 0 };
    let second_gap = if gap(used, words.len() + 5) == " " {
        " "
    } else {
        "\n  "
    };
    put!(*text, "{}{}{}ibps {}", first_gap, lead, second_gap, words);
}
