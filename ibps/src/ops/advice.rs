//! A link's diagnosis, and the command that may mend it: never one that ibps would refuse.

use mad_core::port::{Action, Ceiling, Change, Diagnosis, End, Speed};
use mad_core::types::{PhysicalState, PortState};

use super::report::PortReport;
use crate::base::built;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Remedy {
    Enable,
    Retrain,
    /// Enable every speed and width, and retrain.
    LiftCap,
    /// The same at the far end. It retrains only if the route does not need the cable.
    LiftFarCap {
        retrains: bool,
    },
    LowerSpeed(Speed),
    FindManager,
    ReadCounters,
}

#[derive(Clone, Copy)]
pub(crate) struct Advice {
    pub(crate) diagnosis: Diagnosis,
    pub(crate) remedy: Option<Remedy>,
}

impl PortReport {
    /// Whether a further change to the port, as it was last read, would pass the guards.
    pub(crate) fn allows(&self, change: &Change) -> bool {
        let allowed = match &self.control {
            Some(control) => control.allows_next(change),
            None => self.spot.survey.allows(change),
        };
        let end = self.latest().or(self.spot.end());
        allowed.is_ok() && end.is_some_and(|end| self.spot.guard_route(end, change).is_ok())
    }

    /// Diagnoses the port as it was last read.
    pub(super) fn advise(&mut self) {
        self.advice = match (self.latest(), self.sysfs) {
            (Some(end), _) => {
                let far = self.spot.survey.far().ok().map(End::rates);
                let mut diagnosis = Diagnosis::of(&end.info, &end.rates(), far.as_ref());
                // A wait for LinkUp ends before the SM has swept, and the rate is the news.
                let by_rates = Diagnosis::of_rates(&end.rates(), far.as_ref());
                if diagnosis == Diagnosis::NotActive
                    && self.is_good()
                    && self.has_written()
                    && matches!(by_rates, Diagnosis::Degraded { .. })
                {
                    diagnosis = by_rates;
                }
                let remedy = self.remedy(end, diagnosis);
                Some(Advice { diagnosis, remedy })
            }
            (None, Some(facts)) => facts
                .state
                .zip(facts.physical)
                .map(|(state, physical)| advice_from_sysfs(state, physical)),
            (None, None) => None,
        };
    }

    pub(super) fn remedy(&self, end: &End, diagnosis: Diagnosis) -> Option<Remedy> {
        if !built::HINTS {
            return None;
        }
        let has_retrained = self
            .control
            .as_ref()
            .is_some_and(|control| control.plan().retrains());
        let mut change = Change::new(Some(Action::Reset));
        let remedy = match diagnosis {
            Diagnosis::NotActive => return built::WALK.then_some(Remedy::FindManager),
            Diagnosis::Degraded { .. } | Diagnosis::Pending if has_retrained => {
                return built::COUNTERS.then_some(Remedy::ReadCounters);
            }
            Diagnosis::Capped { near: false, .. } => {
                let retrains = is_entrance(end)
                    && !self.spot.survey.far().is_ok_and(is_entrance)
                    && !self.spot.may_loop_back(end);
                return Some(Remedy::LiftFarCap { retrains });
            }
            // An adapter may take a Set only for the port that it arrives by.
            _ if end.port_guid().is_none() || end.port == 0 => return None,
            // By GUID its peer may be unknown, and then the guard would take the worst for granted.
            _ if !end.is_switch() && !end.route.is_local() => return None,
            Diagnosis::Disabled => {
                change.action = Some(Action::Enable);
                Remedy::Enable
            }
            Diagnosis::Degraded { .. } | Diagnosis::Pending => Remedy::Retrain,
            Diagnosis::Capped { .. } => {
                change.limit_speed(Ceiling::Max);
                change.limit_width(Ceiling::Max);
                Remedy::LiftCap
            }
            Diagnosis::Polling | Diagnosis::Training => {
                let speed = next_lower_speed(end)?;
                change.limit_speed(Ceiling::At(speed));
                Remedy::LowerSpeed(speed)
            }
            _ => return None,
        };
        self.allows(&change).then_some(remedy)
    }
}

/// Whether the requests entered the node by this very port.
fn is_entrance(end: &End) -> bool {
    !end.route.is_local() && end.node.local_port_num() == end.port
}

/// The highest enabled speed but one. FDR10 is passed over, since few cables are made for it.
fn next_lower_speed(end: &End) -> Option<Speed> {
    let enabled = end.rates().speeds_enabled;
    let top = enabled.highest()?;
    enabled
        .iter()
        .filter(|&speed| speed < top && speed != Speed::Fdr10)
        .last()
}

/// It has no remedy: whatever kept SMPs from the port would stop that too, and is remarked on.
fn advice_from_sysfs(state: PortState, physical: PhysicalState) -> Advice {
    let diagnosis = Diagnosis::problem(state, physical, None, None).unwrap_or(match physical {
        PhysicalState::POLLING => Diagnosis::Polling,
        _ => Diagnosis::Healthy,
    });
    Advice {
        diagnosis,
        remedy: None,
    }
}
