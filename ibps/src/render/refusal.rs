//! Why a guard refused a change.

use mad_core::port::{Refusal, Setting};

use crate::args::operations::setting_word;
use crate::base::name_map::NameMap;
use crate::base::names::{speed_list, supported_speed_list, width_list};
use crate::base::text::{Text, put, text};
use crate::ops::change::Changed;
use crate::ops::result::Sighting;

fn needed_by_route(changed: &Changed, consequence: &str) -> Text {
    if changed.before.port == 0 {
        return text!("answers every request to the switch, so {}", consequence);
    }
    let mut reason = text!(
        "carries the only known route to its node, so {}. Change the near end of the cable instead",
        consequence
    );
    if let Some(near_end) = &changed.near_end {
        put!(reason, ", which is {}", near_end);
    }
    reason
}

pub(super) fn refused(
    names: &NameMap,
    seen: &Sighting,
    changed: &Changed,
    refusal: Refusal,
) -> Text {
    let end = &changed.before;
    let rates = end.rates();
    let supported = text!(
        "{}, {}",
        width_list(rates.widths_supported),
        supported_speed_list(rates.speeds_supported)
    );
    let unsupported = |what: &str| text!("does not support {}; it supports {}", what, supported);
    let in_port_zero = |what: &str| text!("has no {} fields: a switch keeps them in port 0", what);
    let peer = seen.far.as_ref().unwrap_or(end).rates();
    let reason = match refusal {
        Refusal::BehindOtherPort => text!("can be reached only through another port of the set"),
        Refusal::CarriesOtherRoutes => text!(
            "carries the only known route to other ports of the set, which would be lost with it. Change it by itself"
        ),
        Refusal::DisablesOwnRoute => needed_by_route(changed, "nothing could enable it again"),
        Refusal::RetrainsOwnRoute => needed_by_route(
            changed,
            "no rollback could reach it if it did not train at the new rate that is enabled",
        ),
        Refusal::SharedLid => text!("would share its LID with the other ports. Give each its own"),
        Refusal::LidTaken => text!("would answer to a LID that another port has"),
        Refusal::LidUnchecked => text!(
            "might get a LID that another port has: only a whole walk from its link shows one to be free"
        ),
        Refusal::UnsupportedSpeed(speed) | Refusal::NoSpeedUpTo(speed) => unsupported(speed.name()),
        Refusal::UnsupportedWidth(width) | Refusal::NoWidthUpTo(width) => unsupported(width.name()),
        Refusal::LidOnExternalPort => in_port_zero("LID"),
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
        Refusal::KeyOnExternalPort => in_port_zero("M_Key"),
    };
    let force = if refusal.can_be_forced() {
        " (--force overrides)"
    } else {
        ""
    };
    text!("refused: {} {}{}", names.title(end), reason, force)
}
