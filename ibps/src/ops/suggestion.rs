//! A command for the user to run next. One that writes is made only if the guards would allow it.

use mad_core::port::{Change, Refusal, Setting};

use crate::base::port_address::PortAddress;

/// What a suggestion is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aim {
    Undo,
    /// An undo that this host may have lost its route for.
    UndoElsewhere,
    Enable,
    Retrain,
    /// Enable every speed and width, at this end or the far one.
    LiftCap,
    LowerSpeed,
    Query,
    Wait,
    FindManager,
    ReadCounts,
    WatchCounts,
    ClearCounts,
}

#[derive(Clone)]
pub(crate) struct Suggestion {
    pub(crate) aim: Aim,
    pub(crate) target: PortAddress,
    /// Empty unless it changes the port. Only [`Self::to_change`] fills it.
    change: Change,
    pub(crate) waits: bool,
    pub(crate) forces: bool,
}

/// Says whether a change of some port would pass the guards.
pub(crate) type Guard<'a> = &'a dyn Fn(&Change) -> Result<(), Refusal>;

impl Suggestion {
    /// A command that changes no setting or state.
    pub(crate) fn to_look(aim: Aim, target: PortAddress) -> Self {
        Self {
            aim,
            target,
            change: Change::new(None),
            waits: aim == Aim::Wait,
            forces: false,
        }
    }

    /// A command that makes a change and waits for any link that it starts, unless `guard` refuses.
    pub(super) fn to_change(
        aim: Aim,
        target: PortAddress,
        change: Change,
        guard: Guard<'_>,
    ) -> Option<Self> {
        (!change.is_empty() && guard(&change).is_ok()).then_some(Self {
            aim,
            target,
            waits: change.action.is_some(),
            change,
            forces: false,
        })
    }

    pub(crate) fn change(&self) -> &Change {
        &self.change
    }

    /// The same as up to two commands: one for all but the LIDs, and one for those.
    pub(super) fn with_lids_apart(self) -> Vec<Self> {
        let (mut rest, mut lids) = (Change::new(self.change.action), Change::new(None));
        self.change.speed().inspect(|&top| rest.limit_speed(top));
        self.change.width().inspect(|&top| rest.limit_width(top));
        for (setting, value) in self.change.values().iter() {
            let is_lid = matches!(setting, Setting::Lid | Setting::Lmc);
            // Each value has passed that check once already.
            let _ = if is_lid { &mut lids } else { &mut rest }.set(setting, value);
        }
        let parts = [rest, lids].into_iter().filter(|part| !part.is_empty());
        parts
            .map(|change| Self {
                change,
                ..self.clone()
            })
            .collect()
    }

    /// Whether the two differ in nothing but their ports.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        (self.aim, self.waits, self.forces) == (other.aim, other.waits, other.forces)
            && self.change == other.change
    }
}
