//! How a change ended, as an error that names the cause and the next step.

use mad_core::port::{Control, End, Outcome as Ending, Refusal, Setting};
use mad_core::route::Route;

use super::change::{field_name, value_text};
use super::{speed_list, states, title, width_list};
use crate::args::operations::setting_word;
use crate::failure::{Cause, Failure, Kind, Outcome, fail};
use crate::locate::status_words;
use crate::session::Session;
use crate::text::{Escaped, Text, put, text};

/// What the last reading shows in place of what was asked.
fn discrepancy(session: &Session<'_>, control: &Control) -> Text {
    let Some(latest) = control.latest() else {
        return text!("the port does not answer");
    };
    let plan = control.plan();
    match plan.first_unmet(latest) {
        Some(setting) => text!(
            "{} is {}, not {}",
            field_name(setting),
            value_text(session, setting, setting.read(latest)),
            value_text(session, setting, plan.values().get(setting).unwrap_or(0))
        ),
        None => text!("the port is {}", states(&latest.info)),
    }
}

pub(crate) fn judge(
    session: &Session<'_>,
    control: &Control,
    before: &End,
    address: &Text,
) -> Outcome {
    let seen = discrepancy(session, control);
    match control.outcome() {
        Some(ending) if ending.is_success() => Ok(()),
        Some(Ending::Refused(refusal)) => Err(refused(control, before, refusal)),
        Some(Ending::Rejected(status)) => fail!(
            Rejected,
            "the port rejected the Set: {}; {}",
            status_words(status),
            seen
        ),
        Some(Ending::NotTaken) => fail!(NotTaken, "the change did not take: {}", seen),
        Some(Ending::Reverted) => fail!(
            Reverted,
            "the change was put back, probably by the subnet manager (SM): {}. In OpenSM, set \
             force_link_speed, force_link_speed_ext, force_link_width and fdr10 to 0",
            seen
        ),
        Some(Ending::OtherNode) => fail!(
            OtherNode,
            "another node, {}, now answers on the route to '{}'; {}",
            control.latest().unwrap_or(before).node.node_guid(),
            Escaped(before.description.text()),
            if control.has_written() {
                "the Set may have gone to it, so check both"
            } else {
                "no Set was sent"
            }
        ),
        Some(Ending::WaitExpired) => fail!(WaitExpired, "the wait ran out: {}", seen),
        Some(Ending::RolledBack { link_up }) => fail!(
            RolledBack,
            "the link did not come up, so the old speed and width were restored (rolled back); it is {}",
            if link_up { "up again" } else { "still down" }
        ),
        Some(Ending::RollbackFailed) => fail!(
            RollbackFailed,
            "the link did not come up, and the rollback failed"
        ),
        _ => fail!(
            Unknown,
            "outcome unknown: the Set was sent, but nothing shows what it did ({}). Check with: ibps {}",
            seen,
            address
        ),
    }
}

fn needed_by_route(end: &End, consequence: &str) -> Text {
    if end.port == 0 {
        return text!("answers every request to the switch, so {}", consequence);
    }
    let mut reason = text!(
        "carries the only known route to its node, so {}. Change the near end of the cable instead",
        consequence
    );
    if let Route::Directed(path) = &end.route
        && end.node.local_port_num() == end.port
        && let [earlier @ .., exit] = path.hops()
    {
        put!(
            reason,
            ", which is -D {} {}",
            &path.prefix(earlier.len()),
            *exit
        );
    }
    reason
}

fn refused(control: &Control, end: &End, refusal: Refusal) -> Failure {
    let rates = end.rates();
    let supported = text!(
        "{}, {}",
        width_list(rates.widths_supported),
        speed_list(rates.speeds_supported, rates.speeds_supported)
    );
    let unsupported = |what: &str| text!("does not support {}; it supports {}", what, supported);
    let in_port_zero = |what: &str| text!("has no {} fields: a switch keeps them in port 0", what);
    let peer = control.survey().far().unwrap_or(end).rates();
    let reason = match refusal {
        Refusal::DisablesOwnRoute => needed_by_route(end, "nothing could enable it again"),
        Refusal::RetrainsOwnRoute => needed_by_route(end, "no rollback could reach it"),
        Refusal::UnsupportedSpeed(speed) | Refusal::NoSpeedUpTo(speed) => unsupported(speed.name()),
        Refusal::UnsupportedWidth(width) | Refusal::NoWidthUpTo(width) => unsupported(width.name()),
        Refusal::Unsupported(Setting::Lid | Setting::SmLid | Setting::Lmc) => in_port_zero("LID"),
        Refusal::Unsupported(setting @ (Setting::Mtu | Setting::VirtualLanes)) => {
            text!(
                "does not support so high a value of {}",
                setting_word(setting)
            )
        }
        Refusal::Unsupported(setting) => unsupported(&text!(
            "that {} (a number is a bit mask)",
            setting_word(setting)
        )),
        Refusal::NoCommonSpeed => {
            text!(
                "would have no speed in common with its peer, which enables {}",
                speed_list(peer.speeds_enabled, peer.speeds_supported)
            )
        }
        Refusal::NoCommonWidth => {
            text!(
                "would have no width in common with its peer, which enables {}",
                width_list(peer.widths_enabled)
            )
        }
        Refusal::WrongKey => {
            text!("is protected by an M_Key. Give it with -y (-y 0 if there is none)")
        }
        Refusal::CannotDisableXdr => {
            text!(
                "has XDR enabled, and the code that disables XDR is unconfirmed. \
            Limit the other end, or write a code with espeed2"
            )
        }
        Refusal::NoVendorAttribute => {
            text!("does not give the vendor's ExtendedPortInfo, which holds FDR10")
        }
        _ => in_port_zero("M_Key"),
    };
    let kind = if refusal == Refusal::WrongKey {
        Kind::WrongKey
    } else {
        Kind::Refused
    };
    let force = if refusal.can_be_forced() {
        " (--force overrides)"
    } else {
        ""
    };
    Cause::new(kind, text!("refused: {} {}{}", title(end), reason, force))
}
