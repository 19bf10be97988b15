//! A command for one port, from its start to its end.

use mad_core::client::{Client, Transport};
use mad_core::port::{Action, Control, NoPeer, Outcome};
use mad_core::route::Route;
use umad_sys::Errno;

use crate::choose::{check_no_settings, choose, has_adapter, lid_unused_here};
use crate::halt::Halt;
use crate::reach::{drive, enter_by_path, survey};
use crate::show::{show, show_change, show_link};
use crate::words::{Addressee, Errand};
use crate::{Platform, Screen};

/// How often a wait looks for an adapter that is still missing.
const POLL_MS: u32 = 100;

pub(crate) fn run(
    platform: &impl Platform,
    errand: &Errand<'_>,
    screen: &mut Screen<'_>,
) -> Result<(), Halt> {
    check_no_settings(platform)?;
    let mut options = errand.options;
    let waits = options.until.is_some() && !options.dry_run;
    // While a host boots, the adapter and its device node may be yet to come.
    let mut waits_longer = || {
        let has_time = waits && options.wait_ms > 0;
        if has_time {
            platform.sleep(POLL_MS);
            options.wait_ms -= POLL_MS;
        }
        has_time
    };
    while !has_adapter(platform, errand) {
        waits_longer().then_some(()).ok_or(Halt::NoAdapter)?;
    }
    let (local, is_own) = choose(platform, errand)?;
    let node = if is_own {
        &Addressee::Local
    } else {
        &errand.node
    };
    let opened = loop {
        match platform.open(&local.device, local.number) {
            Err(Errno::ENOENT | Errno::ENODEV) if waits_longer() => {}
            opened => break opened,
        }
    };

    let may_be_up = options.until.is_some() || local.has_link();
    let may_hold_already =
        errand.change.is_empty() || (errand.change.action == Some(Action::Enable) && may_be_up);
    let unusable = |halt| match (halt, node) {
        (Halt::Device(error), Addressee::Local) if may_hold_already && error != Errno::EINTR => {
            Halt::OnlySysfs(error)
        }
        _ => halt,
    };
    let client = &mut Client::new(opened.map_err(Halt::Device).map_err(unusable)?);
    client.timeout_ms = errand.timeout_ms;
    let mut survey = survey(client, errand, &local, node).map_err(unusable)?;

    if errand.change.is_empty() && !waits {
        return show_link(screen, &survey);
    }
    if !errand.change.is_empty()
        && survey.far().err() == Some(NoPeer::NotForwarded)
        && matches!(survey.target().route, Route::Lid(_))
    {
        enter_by_path(client, &mut survey, local.number)?;
    }
    // A wait alone is a change of nothing.
    let before = survey.near().map_err(Halt::Unread)?;
    show(screen, "Before: ", before);
    // A port with no LID may want one in a Set. On a fabric, only a walk could find one that is free.
    let needs_no_walk = !(before.is_up() || before.is_switch() || before.info.lid().is_unicast());
    let mut control = Control::after(survey, errand.change.clone(), options);
    control.set_placeholder(needs_no_walk.then(|| lid_unused_here(platform)));
    let outcome = finish(client, &mut control);
    show_change(screen, errand, &local, &control);
    outcome
}

/// Drives a change or a wait to its end.
fn finish(
    client: &mut Client<impl Transport<Error = Errno>>,
    control: &mut Control,
) -> Result<(), Halt> {
    match (drive(client, control), control.outcome()) {
        (Ok(()), Some(outcome)) if outcome.is_success() => Ok(()),
        (Ok(()), outcome) => Err(Halt::Ended(outcome.unwrap_or(Outcome::Unknown))),
        (Err(Halt::Device(error)), _) if control.has_written() && !control.is_waiting() => {
            Err(Halt::CutShort(error))
        }
        (Err(halt), _) => Err(halt),
    }
}
