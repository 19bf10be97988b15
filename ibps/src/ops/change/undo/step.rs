//! The command that takes back the change at one lane: its address, and what it may override.

use mad_core::port::{
    Action, Change, End, Member, Outcome, Refusal, Setting, Speed, Survey, Vacancy,
};
use mad_core::route::Route;

use super::Lost;
use crate::args::PortCommand;
use crate::base::port_address::{NodeBy, PortAddress};
use crate::locate::{Lane, Locator};
use crate::ops::suggestion::{Aim, Suggestion};

/// There is none if nothing was changed. What it cannot set back is added to `lost`.
pub(super) fn of_lane(
    locator: &mut Locator<'_, '_>,
    lane: &Lane,
    member: &Member,
    task: &PortCommand,
    lost: &mut Vec<Lost>,
) -> Option<Suggestion> {
    let control = member.control();
    let mut undo = control.undo();
    // The port may carry whatever route is left, and a guard would then refuse the whole undo.
    if member.is_stranded() {
        undo.change.action = undo.change.action.filter(|&own| own != Action::Reset);
    }
    let (aim, mut target) = address(locator, lane, member, &undo.change)?;
    undo.change.lid_vacancy = old_lids(locator, lane, &control.presumed(), &undo.change, task);
    let is_unchecked = undo.change.lid_vacancy == Vacancy::Unknown;
    if is_unchecked {
        undo.change.lid_vacancy = Vacancy::Free;
    }
    let fresh = read_new_peer(locator, lane, member, &undo.change);
    let judge = |change: &Change| match &fresh {
        Some(survey) => survey.allows(change),
        None => control.allows_next(change),
    };
    // The route worked while the port was disabled, though a later guard may be unable to tell.
    let overrides_route = undo.change.action == Some(Action::Disable)
        && (judge(&undo.change) == Err(Refusal::DisablesOwnRoute)
            || may_join_route(locator, lane, &target));
    let guard = |change: &Change| match judge(change) {
        Err(Refusal::DisablesOwnRoute) if overrides_route => Ok(()),
        verdict => verdict,
    };
    undo.keep_allowed(&guard);
    for (setting, old) in undo.lost() {
        let port = lane.label();
        lost.push(Lost { port, setting, old });
    }
    let values = undo.change.values();
    target.access.asks_key |= control
        .plan()
        .values()
        .get(Setting::MKey)
        .is_some_and(|key| key != 0);
    let overrides_lids = is_unchecked
        && values
            .get(Setting::Lid)
            .or(values.get(Setting::Lmc))
            .is_some();
    let overrides_peer = fresh.is_none() && may_lack_common_rate(lane.end()?, &undo.change);
    // With a wait, old rates that no longer train are rolled back in their turn.
    let waits = undo.change.action == Some(Action::Reset) && lane.end()?.is_up();

    let mut step = Suggestion::to_change(aim, target, undo.change, &guard)?;
    (step.forces, step.waits) = (overrides_lids || overrides_route || overrides_peer, waits);
    Some(step)
}

/// The words by which the port will be found, now that the change has been made.
fn address(
    locator: &Locator<'_, '_>,
    lane: &Lane,
    member: &Member,
    undo: &Change,
) -> Option<(Aim, PortAddress)> {
    let (control, end) = (member.control(), lane.end()?);
    let (aim, mut target) = match member.is_stranded() {
        true if lane.is_home(end) => (Aim::Undo, lane.address_by(&Route::LOCAL, lane.number())),
        true => (Aim::UndoElsewhere, locator.address_from_elsewhere(lane)),
        // By GUID it would be reached through its own cable, which the undo takes away.
        false if undo.action == Some(Action::Disable) && end.is_other_port() => {
            (Aim::Undo, lane.address())
        }
        false => (Aim::Undo, lane.lasting_address()),
    };
    // The LID by which it was reached is no longer the port's.
    if matches!(target.node, NodeBy::Lid(_))
        && control.plan().values().get(Setting::Lid).is_some()
        && !end.is_external()
    {
        target.node = NodeBy::Guid(end.node.node_guid());
    }
    // The route now leads to another node, so only a GUID still means this one.
    if control.outcome() == Some(Outcome::OtherNode) {
        target.node = locator.address_from_elsewhere(lane).node;
        return matches!(target.node, NodeBy::Guid(_)).then_some((aim, target));
    }
    Some((aim, target))
}

/// Whether the old LIDs are free, as a guard will find when the undo is run.
fn old_lids(
    locator: &mut Locator<'_, '_>,
    lane: &Lane,
    now: &End,
    undo: &Change,
    task: &PortCommand,
) -> Vacancy {
    // A key that stops walks may be why the change was forced, and each try would count as an attack.
    if task.force && locator.fabric.settings.key.is_some() {
        return Vacancy::Unknown;
    }
    let Some(lids) = undo.new_lids(now) else {
        return Vacancy::Free;
    };
    // A link that was started or stopped may be down by then, and no walk can begin there.
    let may_lack_link = !now.is_switch() && (!now.is_up() || task.change.action.is_some());
    // The walk may have come from another local port, which had the key.
    let may_lack_key = locator.fabric.withholds_key(lane.carrier.via);
    match locator.vacancy(lane, lids).unwrap_or(Vacancy::Unknown) {
        Vacancy::Free if may_lack_link || may_lack_key => Vacancy::Unknown,
        vacancy => vacancy,
    }
}

/// Whether a port that was enabled may come to be needed by its own route: a manager can move a
/// LID's route onto it, a silent node on a path may be its own, and it can turn out to be a plane
/// of the local cable.
fn may_join_route(locator: &mut Locator<'_, '_>, lane: &Lane, target: &PortAddress) -> bool {
    let may_loop = locator.is_behind_silence(lane);
    let host = &mut locator.fabric.host;
    let lacks_plane = |whole| !host.facts(whole).is_up();
    match target.node {
        NodeBy::Lid(_) => true,
        NodeBy::Path(_) => may_loop || lane.parent.is_some_and(lacks_plane),
        // By GUID a second route is looked for, and after recabling a refusal may be right.
        _ => false,
    }
}

/// A port with no link may have had rates that its peer does not take. Once the new ones have shown
/// that peer, a guard would refuse the old, and with them the rest of the undo.
fn may_lack_common_rate(before: &End, undo: &Change) -> bool {
    let (rates, values) = (before.rates(), undo.values());
    let restores = |setting| values.get(setting).is_some();
    let is_narrow = (undo.width().is_some() || restores(Setting::Width))
        && rates.widths_enabled != rates.widths_supported;
    let is_gapped = (restores(Setting::Speed) || restores(Setting::ExtSpeed))
        && !rates.speeds_enabled.contains(Speed::Sdr);
    !before.is_up() && (is_narrow || is_gapped)
}

/// A new reading, if the link has come up. Its peer may not take the old rates, or be this host.
fn read_new_peer(
    locator: &mut Locator<'_, '_>,
    lane: &Lane,
    member: &Member,
    undo: &Change,
) -> Option<Survey> {
    let control = member.control();
    let has_come_up = !lane.end()?.is_up() && control.latest()?.is_up();
    let depends_on_peer =
        control.plan().values().has_rates() || (lane.parent.is_some() && !lane.is_local());
    if !(has_come_up && depends_on_peer) || undo.is_empty() {
        return None;
    }
    let mut survey = lane.survey.repeated(lane.survey.scope());
    locator.fabric.drive(lane.carrier.via, &mut survey).ok()?;
    survey.near().is_ok().then_some(survey)
}
