//! `enable` at a local port that can be sent no SMP. If sysfs shows that it is enabled, that will do.

use mad_core::exchange::Instant;
use mad_core::port::{Action, Change, Diagnosis};
use mad_core::types::PortState;

use super::ChangedPort;
use crate::args::PortCommand;
use crate::base::facts::Facts;
use crate::base::failure::Fallible;
use crate::fabric::Fabric;
use crate::locate::{Lane, Located};
use crate::ops::inspect::{self, Inspection, Inspections};
use crate::ops::query::wait_by_sysfs;
use crate::ops::result::PortResult;

/// The ports that need no Set, and where each was among all the ports.
#[derive(Default)]
pub(super) struct Holding {
    places: Vec<usize>,
    ports: Inspections,
}

impl Holding {
    /// Takes them out of `ports`.
    pub(super) fn take(
        fabric: &mut Fabric<'_>,
        task: &PortCommand,
        ports: &mut Vec<Located>,
    ) -> Self {
        let mut holding = Self::default();
        if task.change != Change::new(Some(Action::Enable)) || !task.address.is_local() {
            return holding;
        }
        for (place, port) in std::mem::take(ports).into_iter().enumerate() {
            let holds = |lane: &Lane| {
                let facts = inspect::stand_in(fabric, task, lane);
                facts.is_some_and(|facts| is_enabled(&facts, task.wait.is_some()))
            };
            if !port.lanes.iter().all(holds) {
                ports.push(port);
                continue;
            }
            let mut lanes: Vec<_> = port.lanes.into_iter().map(Inspection::new).collect();
            for one in &mut lanes {
                one.fall_back_on_sysfs(fabric, task);
            }
            holding.places.push(place);
            holding.ports.ports.push(lanes);
        }
        holding
    }

    /// How many are as the command wants them already, and so count towards `--at-least`.
    pub(super) fn ready_count(&self, task: &PortCommand) -> usize {
        let is_ready = |one: &Inspection| {
            let wait = task.wait.zip(one.sysfs);
            wait.is_none_or(|(wait, facts)| facts.has_reached(wait.until))
        };
        self.ports
            .ports
            .iter()
            .filter(|lanes| lanes.iter().all(is_ready))
            .count()
    }

    /// Waits for them if that is asked, and puts their results in their places among `results`.
    pub(super) fn finish(
        mut self,
        fabric: &mut Fabric<'_>,
        task: &PortCommand,
        deadline: Instant,
        results: &mut Vec<ChangedPort>,
    ) -> Fallible {
        let mut waited = Ok(());
        if let Some(wait) = task.wait.filter(|_| !task.dry_run) {
            let good = results.iter().filter(|port| port.is_good()).count();
            let at_least = task.at_least.map(|count| count.saturating_sub(good));
            waited = wait_by_sysfs(fabric, &mut self.ports, at_least, wait.until, deadline);
        }
        // If other ports may have been changed, an interrupt must not take their undo with it.
        if results.is_empty() {
            waited?;
        }
        for (place, port) in self.places.into_iter().zip(self.ports.conclude()) {
            let result = PortResult {
                seen: port.seen,
                latest: port.latest,
                verdict: port.verdict,
                advice: port.advice,
                planes: port.planes,
                particulars: None,
            };
            results.insert(place.min(results.len()), result);
        }
        Ok(())
    }
}

/// A wait shows whether a port with no link gets one. Without a wait, that would be a guess.
fn is_enabled(facts: &Facts, waits: bool) -> bool {
    let states = facts.state.zip(facts.physical);
    match states.map(|(state, physical)| Diagnosis::of(state, physical, None, None)) {
        None | Some(Diagnosis::Disabled) => false,
        Some(_) => waits || (facts.is_up() && facts.state != Some(PortState::DOWN)),
    }
}
