//! The commands that take back a change, however it ended.

mod step;

use mad_core::port::{Action, Setting};

use crate::args::PortCommand;
use crate::base::built;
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
            let step = step::of_lane(locator, lane, member, task, &mut way_back.lost);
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
    let turns = steps.iter().map(|(step, _)| Turn::of(step));
    let farthest = turns.filter(|&turn| turn != Turn::LocalDown).max();
    for (mut step, may_join) in steps {
        let is_awaited = Some(Turn::of(&step)) < farthest;
        step.waits |= is_awaited
            && matches!(
                step.change().action,
                Some(Action::Enable | Action::EnableIfDisabled)
            );
        // After a forced duplicate, a manager may give the old LID away. The rest must still be undone.
        let parts = match task.force && !step.forces {
            true => step.with_lids_apart(),
            false => vec![step],
        };
        for part in parts {
            add(&mut way_back.commands, part, may_join);
        }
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
