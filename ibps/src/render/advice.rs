//! A diagnosis in words, ending in the next command.

use mad_core::port::{Diagnosis, End};

use super::Page;
use crate::base::names::UNKNOWN;
use crate::base::text::{Gigabits, Text, text};
use crate::ops::advice::Advice;
use crate::ops::result::PortResult;
use crate::ops::suggestion::Aim;

/// The diagnosis in one word, for JSON and for tables.
pub(super) fn name(advice: Option<&Advice>) -> &'static str {
    let Some(advice) = advice else { return UNKNOWN };
    match advice.diagnosis {
        Diagnosis::Disabled => "disabled",
        Diagnosis::Polling => "polling",
        Diagnosis::Training => "training",
        Diagnosis::NotActive => "not_active",
        Diagnosis::Degraded { .. } => "degraded",
        Diagnosis::Capped { near: true, .. } => "capped_here",
        Diagnosis::Capped { near: false, .. } => "capped_at_peer",
        Diagnosis::Pending => "retrain_pending",
        Diagnosis::Healthy => "healthy",
    }
}

/// The port's diagnosis in a sentence, with the command that may mend it.
pub(super) fn sentence<T>(page: &mut Page<'_>, port: &PortResult<T>) -> Text {
    let Some(advice) = &port.advice else {
        return text!("The state of the link is unknown.");
    };
    let mut text = describe(port, advice.diagnosis);
    add_remedy(page, &mut text, advice);
    text
}

fn describe<T>(port: &PortResult<T>, diagnosis: Diagnosis) -> Text {
    let rate = Gigabits(port.megabits().unwrap_or(0));
    // A diagnosis is one plane's, and a rate is the whole port's.
    let whole = |megabits: u32| Gigabits(megabits * port.plane_count());
    match diagnosis {
        // An mlx5 port with no cable is reported to read so.
        Diagnosis::Disabled if port.seen.is_local => {
            text!("Disabled at this end, or no cable or module.")
        }
        Diagnosis::Disabled => text!("Disabled at this end."),
        Diagnosis::Polling => text!(
            "Polling: there is no cable, or the far end is off or disabled. Check the cable,\nand then the port at its far end."
        ),
        Diagnosis::Training => {
            text!("Training. If that lasts, the cable will not train at this speed.")
        }
        Diagnosis::NotActive => text!(
            "The link is up at {}, but no subnet manager has made it Active yet.",
            rate
        ),
        Diagnosis::Degraded { allowed_megabits } => {
            text!(
                "{}, but both ends allow {}. The cable may allow no more, and a\nretrain interrupts traffic.",
                rate,
                whole(allowed_megabits)
            )
        }
        Diagnosis::Capped {
            near,
            supported_megabits,
        } => text!(
            "{}, capped at {} end; both support {}.",
            rate,
            if near { "this" } else { "the far" },
            whole(supported_megabits)
        ),
        Diagnosis::Pending => text!("{}, which is more than is now enabled.", rate),
        Diagnosis::Healthy if port.seen.near.as_ref().is_some_and(End::is_stateless) => {
            text!("The switch's management port, which has no link and reports no state.")
        }
        Diagnosis::Healthy if port.seen.far.is_ok() => {
            text!("Active at {}, the most that both ends support.", rate)
        }
        Diagnosis::Healthy => text!("Active at {}.", rate),
    }
}

pub(super) fn add_remedy(page: &mut Page<'_>, text: &mut Text, advice: &Advice) {
    let Some(remedy) = &advice.remedy else { return };
    let verb = match remedy.aim {
        Aim::Enable => "Enable",
        Aim::Retrain => "Retrain",
        Aim::LiftCap => "Lift it",
        Aim::LowerSpeed => "Try a lower one",
        Aim::FindManager => "Look for one",
        Aim::ReadCounts | Aim::WatchCounts => "See its errors",
        Aim::Undo | Aim::UndoElsewhere | Aim::Query | Aim::Wait | Aim::ClearCounts => "Go on",
    };
    page.suggest(text, verb, remedy);
}
