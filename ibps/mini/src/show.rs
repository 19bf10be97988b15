//! The sentences that say how a port is, and what a change did to it.

use core::fmt;

use mad_core::port::{Action, Control, End, Outcome, Survey};
use mad_core::route::Route;
use mad_core::types::PhysicalState;

use crate::Screen;
use crate::halt::Halt;
use crate::sysfs::{Harmless, LocalPort};
use crate::words::Errand;

#[inline(never)]
pub(crate) fn show_link(screen: &mut Screen<'_>, survey: &Survey) -> Result<(), Halt> {
    let (near, far) = (survey.near().map_err(Halt::Unread)?, survey.far());
    show(screen, "", near);
    match far {
        Ok(far) => show(screen, "Its peer, ", far),
        Err(reason) => screen.say(format_args!("Its peer is unknown: {reason}.\n")),
    }
    Ok(())
}

#[inline(never)]
pub(crate) fn show_change(
    screen: &mut Screen<'_>,
    errand: &Errand<'_>,
    local: &LocalPort<'_>,
    control: &Control,
) {
    if let Some(after) = control.latest() {
        show(screen, "After:  ", after);
    }
    let plan = control.plan();
    if let Some(outcome) = control.outcome().filter(|outcome| outcome.is_success()) {
        screen.say(format_args!("Result: {outcome}.\n"));
        if plan.values().has_rates() && plan.action().is_none() {
            screen.say(format_args!("New rates take effect at the next reset.\n"));
        }
    }
    if let (Some(lid), (true, _)) = (control.placeholder(), control.placeholder_fields()) {
        screen.say(format_args!("It wanted a LID, and was sent {lid}.\n"));
    }
    let is_disabled = |end: &End| end.info.port_physical_state() == PhysicalState::DISABLED;
    let may_be_disabled = matches!(control.outcome(), None | Some(Outcome::Unknown))
        || control.latest().is_none_or(is_disabled);
    if control.has_written() && plan.action() == Some(Action::Disable) && may_be_disabled {
        // By the route that was used, which unlike a GUID needs no subnet manager.
        let key = if errand.key.is_some() { "-y KEY " } else { "" };
        let (device, number) = (Harmless(local.device.as_bytes()), local.number);
        screen.say(format_args!("To undo it: ibps-mini {key}"));
        let route = control.route();
        if route.is_local() {
            screen.say(format_args!("{device}/"));
        } else {
            screen.say(format_args!("-C {device} -P {number} "));
            match route {
                Route::Directed(path) => screen.say(format_args!("-D {path} ")),
                _ => screen.say(format_args!("{} ", route.destination())),
            }
        }
        let port = control.survey().near().map_or(errand.port, |end| end.port);
        screen.say(format_args!("{port} enable\n"));
    }
}

pub(crate) fn show(screen: &mut Screen<'_>, label: &str, end: &End) {
    let name = Harmless(end.description.as_bytes());
    let guid = end.port_guid().unwrap_or(end.node.node_guid());
    let (state, physical) = (end.info.port_state(), end.info.port_physical_state());
    let (port, lid, rates) = (end.port, end.management().lid(), end.rates());
    screen.say(format_args!(
        "{label}{name} ({guid}, LID {lid}) port {port} is {state}, {physical}"
    ));
    if end.is_up() {
        screen.say(format_args!(
            " at {} {}",
            Known(rates.width),
            Known(rates.speed)
        ));
    }
    let (width, speed) = (
        rates.widths_enabled.highest(),
        rates.speeds_enabled.highest(),
    );
    screen.say(format_args!(
        ". It allows up to {} {}.\n",
        Known(width),
        Known(speed)
    ));
}

/// A value, or a question mark.
struct Known<T>(Option<T>);

impl<T: fmt::Display> fmt::Display for Known<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(value) => value.fmt(f),
            None => f.write_str("?"),
        }
    }
}
