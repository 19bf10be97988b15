//! The commands that take back a change, however it ended.

use mad_core::port::{
    Action, Change, End, Member, Outcome, Refusal, Setting, Speed, Survey, Vacancy,
};
use mad_core::route::Route;

use crate::args::PortCommand;
use crate::base::built;
use crate::base::port_address::{NodeBy, PortAddress};
use crate::base::text::Text;
use crate::locate::{Lane, Located, Locator};
use crate::ops::run::Run;
use crate::ops::suggestion::{Aim, Suggestion};

/// A field that no command can set back.
pub(crate) struct Lost {
    /// The label of its port.
    pub(crate) port: Text,
    pub(crate) setting: Setting,
    pub(crate) old: u64,
}

#[derive(Default)]
pub(crate) struct WayBack {
    /// In the order to run them in.
    pub(crate) commands: Vec<Suggestion>,
    pub(crate) lost: Vec<Lost>,
}

/// The members at the places `closed` have been disabled again.
pub(super) fn way_back(
    locator: &mut Locator<'_, '_>,
    ports: &[Located],
    run: &Run,
    task: &PortCommand,
    closed: &[usize],
) -> WayBack {
    let (mut way_back, mut steps) = (WayBack::default(), Vec::new());
    let mut members = run.batch.members().iter().enumerate();
    for port in ports {
        let mut planes = Vec::new();
        let is_remote_adapter =
            |lane: &Lane| !lane.is_local() && lane.end().is_some_and(|end| !end.is_switch());
        // A list goes by one route, and an adapter takes a Set only by the port itself.
        let may_join = !port.lanes.iter().any(is_remote_adapter);
        for (lane, (place, member)) in port.lanes.iter().zip(&mut members) {
            let step = undo(locator, lane, member, task, &mut way_back.lost);
            let has_values = !member.control().plan().values().is_empty();
            planes.push(step.filter(|_| has_values || !closed.contains(&place)));
        }
        steps.extend(
            for_whole_port(port, planes)
                .into_iter()
                .map(|step| (step, may_join)),
        );
    }
    steps.sort_by_key(|(step, _)| Turn::of(step));
    let turns: Vec<Turn> = steps.iter().map(|(step, _)| Turn::of(step)).collect();
    for (mut step, may_join) in steps {
        let is_awaited = match Turn::of(&step) {
            Turn::LocalUp => turns.contains(&Turn::Remote) || turns.contains(&Turn::Stranded),
            Turn::Remote => turns.contains(&Turn::Stranded),
            _ => false,
        };
        step.waits |= is_awaited
            && matches!(
                step.change().action,
                Some(Action::Enable | Action::EnableIfDisabled)
            );
        add(&mut way_back.commands, step, may_join);
    }
    way_back
}

/// The order of the steps. Each kind may be reached through the links of those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    LocalUp,
    Remote,
    Stranded,
    LocalDown,
}

impl Turn {
    fn of(step: &Suggestion) -> Self {
        match step.change().action {
            Some(Action::Disable) if step.target.is_local() => Self::LocalDown,
            _ if step.target.is_local() => Self::LocalUp,
            _ if step.aim == Aim::UndoElsewhere => Self::Stranded,
            _ => Self::Remote,
        }
    }
}

/// Adds a step, as a part of the command for its node if there is one already.
fn add(commands: &mut Vec<Suggestion>, step: Suggestion, may_join: bool) {
    let absorbs =
        |command: &mut Suggestion| command.is_like(&step) && command.target.absorb(&step.target);
    // One LID for several ports is refused, even if they are planes that had it before.
    let has_lid = step.change().values().get(Setting::Lid).is_some();
    if has_lid || !may_join || !(built::LISTS && commands.iter_mut().any(absorbs)) {
        commands.push(step);
    }
}

/// One step for the port if its planes all need the same, and otherwise one for each that needs any.
fn for_whole_port(port: &Located, planes: Vec<Option<Suggestion>>) -> Vec<Suggestion> {
    if let [Some(first), rest @ ..] = &planes[..]
        && rest
            .iter()
            .all(|other| other.as_ref().is_some_and(|other| other.is_like(first)))
    {
        return vec![first.clone()];
    }
    let alone = |(step, lane): (Option<Suggestion>, &Lane)| {
        let mut step = step?;
        step.target.node = lane.plane_address().node;
        step.target.numbers = lane.plane_address().numbers;
        Some(step)
    };
    planes
        .into_iter()
        .zip(&port.lanes)
        .filter_map(alone)
        .collect()
}

fn undo(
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
    // What kept ibps from checking the new LIDs will keep it from checking the old ones.
    let mut is_unchecked = task.force;
    let now = control.presumed();
    if let Some(lids) = undo.change.new_lids(&now).filter(|_| !task.force) {
        match locator.vacancy(lane, lids) {
            Ok(Vacancy::Taken) => undo.change.lid_vacancy = Vacancy::Taken,
            Ok(Vacancy::Free) if now.is_switch() => {}
            // A link that was started or stopped may be down when the undo is run.
            Ok(Vacancy::Free) => is_unchecked = !now.is_up() || task.change.action.is_some(),
            _ => is_unchecked = true,
        }
    }
    let fresh = read_new_peer(locator, lane, member, &undo.change);
    let judge = |change: &Change| match &fresh {
        Some(survey) => survey.allows(change),
        None => control.allows_next(change),
    };
    // The route worked while the port was disabled, though a later guard may be unable to tell, and
    // a manager may since have moved a LID's route onto it.
    let overrides_route = undo.change.action == Some(Action::Disable)
        && (judge(&undo.change) == Err(Refusal::DisablesOwnRoute)
            || matches!(target.node, NodeBy::Lid(_)));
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
    let forces = is_unchecked
        && values
            .get(Setting::Lid)
            .or(values.get(Setting::Lmc))
            .is_some();
    // With a wait, old rates that no longer train are rolled back in their turn.
    let waits = undo.change.action == Some(Action::Reset) && lane.end()?.is_up();

    let overrides_peer = fresh.is_none() && may_be_refused_whole(lane.end()?, &undo.change);

    let mut step = Suggestion::to_change(aim, target, undo.change, &guard)?;
    (step.forces, step.waits) = (forces || overrides_route || overrides_peer, waits);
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
        true if lane.is_home() => (Aim::Undo, lane.address_by(&Route::LOCAL, lane.number())),
        true => (Aim::UndoElsewhere, locator.address_from_elsewhere(lane)),
        // By GUID it would be reached through its own cable, which the undo takes away.
        false if undo.action == Some(Action::Disable) && end.is_other_port() => {
            (Aim::Undo, lane.address())
        }
        false => (Aim::Undo, lane.lasting_address()),
    };
    // The LID by which it was reached is no longer the port's.
    if matches!(target.node, NodeBy::Lid(_)) && control.plan().values().get(Setting::Lid).is_some()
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

/// A port with no link may have had rates that its peer does not take. Once the new ones have shown
/// that peer, a guard would refuse the old, and with them the rest of the undo.
fn may_be_refused_whole(before: &End, undo: &Change) -> bool {
    let (rates, values) = (before.rates(), undo.values());
    let restores = |setting| values.get(setting).is_some();
    let is_narrow = (undo.width().is_some() || restores(Setting::Width))
        && rates.widths_enabled != rates.widths_supported;
    let is_gapped = (restores(Setting::Speed) || restores(Setting::ExtSpeed))
        && !rates.speeds_enabled.contains(Speed::Sdr);
    !before.is_up() && (is_narrow || is_gapped)
}

/// A new reading, if the link has come up with new rates. Its peer may not take the old ones.
fn read_new_peer(
    locator: &mut Locator<'_, '_>,
    lane: &Lane,
    member: &Member,
    undo: &Change,
) -> Option<Survey> {
    let control = member.control();
    let has_come_up = !lane.end()?.is_up() && control.latest()?.is_up();
    if !(has_come_up && control.plan().values().has_rates()) || undo.is_empty() {
        return None;
    }
    let mut survey = lane.survey.repeated(lane.survey.scope());
    locator.fabric.drive(lane.carrier.via, &mut survey).ok()?;
    survey.near().is_ok().then_some(survey)
}
