//! A link's diagnosis, and the command that may mend it.

use mad_core::port::{Action, Ceiling, Change, Diagnosis, End, NoPeer, Speed};
use mad_core::types::PortState;

use super::suggestion::{Aim, Guard, Suggestion};
use crate::base::built;
use crate::base::facts::Facts;
use crate::locate::Lane;

#[derive(Clone)]
pub(crate) struct Advice {
    pub(crate) diagnosis: Diagnosis,
    pub(crate) remedy: Option<Suggestion>,
}

impl Advice {
    /// It has no remedy: whatever kept SMPs from the port would stop that too, and is remarked on.
    pub(super) fn from_sysfs(facts: &Facts) -> Option<Self> {
        Some(Self {
            diagnosis: Diagnosis::of(facts.state?, facts.physical?, None, None),
            remedy: None,
        })
    }
}

/// A port as it was last read, and what a further change of it must pass.
pub(super) struct Advisor<'a> {
    pub(super) lane: &'a Lane,
    pub(super) end: &'a End,
    pub(super) guard: Guard<'a>,
    /// Whether this command has retrained it, so that another retrain is no remedy.
    pub(super) has_retrained: bool,
}

impl Advisor<'_> {
    /// The diagnosis of the link, if its logical state were this one.
    pub(super) fn diagnose(&self, state: PortState) -> Diagnosis {
        let (end, far) = (self.end, self.lane.survey.far().ok().map(End::rates));
        if end.is_stateless() {
            return Diagnosis::Healthy;
        }
        let physical = end.info.port_physical_state();
        Diagnosis::of(state, physical, Some(&end.rates()), far.as_ref())
    }

    pub(super) fn advise(&self, diagnosis: Diagnosis) -> Advice {
        Advice {
            diagnosis,
            remedy: built::HINTS.then(|| self.remedy(diagnosis)).flatten(),
        }
    }

    fn remedy(&self, diagnosis: Diagnosis) -> Option<Suggestion> {
        let look = |aim| Suggestion::to_look(aim, self.lane.lasting_address());
        let reset = Change::new(Some(Action::Reset));
        match diagnosis {
            // A Polling port hears nothing, at any speed. A cap would only slow it once it does.
            Diagnosis::Healthy | Diagnosis::Polling => None,
            Diagnosis::NotActive => built::WALK.then(|| {
                let mut suggestion = look(Aim::FindManager);
                suggestion.target.access = self.lane.fabric_access();
                suggestion
            }),
            Diagnosis::Degraded { .. } | Diagnosis::Pending if self.has_retrained => {
                built::COUNTERS.then(|| look(Aim::ReadCounts))
            }
            Diagnosis::Degraded { .. } | Diagnosis::Pending => self.suggest(Aim::Retrain, reset),
            Diagnosis::Disabled => self.suggest(Aim::Enable, Change::new(Some(Action::Enable))),
            Diagnosis::Capped { near: true, .. } => self.suggest(Aim::LiftCap, lifted(reset)),
            Diagnosis::Capped { near: false, .. } => self.lift_far_cap(),
            Diagnosis::Training => {
                let enabled = self.end.rates().speeds_enabled;
                self.speed_below(enabled.highest()?, enabled.iter())
            }
        }
    }

    /// A retrain at the highest of `speeds` below `top`. FDR10 is passed over, since few cables are
    /// made for it.
    pub(super) fn speed_below(
        &self,
        top: Speed,
        speeds: impl Iterator<Item = Speed>,
    ) -> Option<Suggestion> {
        let lower = speeds.filter(|&speed| speed < top && speed != Speed::Fdr10);
        let mut change = Change::new(Some(Action::Reset));
        change.limit_speed(Ceiling::At(lower.last()?));
        self.suggest(Aim::LowerSpeed, change)
    }

    fn suggest(&self, aim: Aim, change: Change) -> Option<Suggestion> {
        // A later command may reach a remote adapter by another of its ports, where a Set may pass
        // for a Get, or by a LID, where its peer is unknown and the guards are stricter.
        let is_own_port = self.end.route.is_local() && self.end.port_guid().is_some();
        if !(self.end.is_external() || (is_own_port && self.end.port != 0)) {
            return None;
        }
        // That command would send the key, and so learn of the peer what its guards may refuse.
        if self.lane.withholds_key_from_peer && self.lane.survey.far().err() == Some(NoPeer::Silent)
        {
            return None;
        }
        Suggestion::to_change(aim, self.lane.lasting_address(), change, self.guard)
    }

    /// It retrains too, unless the route to the far end needs the cable.
    fn lift_far_cap(&self) -> Option<Suggestion> {
        let survey = &self.lane.survey;
        let target = self.lane.lasting_address_of(survey.far().ok()?);
        let guard = |change: &Change| survey.allows_at_peer(change).unwrap_or(Ok(()));
        [Some(Action::Reset), None].into_iter().find_map(|action| {
            let change = lifted(Change::new(action));
            Suggestion::to_change(Aim::LiftCap, target.clone(), change, &guard)
        })
    }
}

fn lifted(mut change: Change) -> Change {
    change.limit_speed(Ceiling::Max);
    change.limit_width(Ceiling::Max);
    change
}
