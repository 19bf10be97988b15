//! Asking for a port through each candidate, and what the answers prove.

use mad_core::find::LidTrace;
use mad_core::port::{End, Scope, Survey};
use mad_core::route::Route;
use mad_core::types::{Key, Lid};

use super::{Fate, Locator, Spot, Spots};
use crate::base::built;
use crate::base::failure::{Outcome, failure};
use crate::fabric::Job;

impl Locator<'_, '_> {
    /// Before a change, asks through every candidate at once. A query asks the rest only if the
    /// first usable one has no answer.
    pub(super) fn ask_rivals(&mut self, spots: &mut Spots) -> Outcome {
        let has_rivals = spots.len() > 1;
        let mut first_alone = !self.is_change;
        for spot in spots.iter_mut() {
            spot.needs_selection |= has_rivals;
            self.prepare(spot, has_rivals)?;
            if matches!(spot.fate, Fate::Unasked) && std::mem::take(&mut first_alone) {
                self.survey_all(std::slice::from_mut(spot))?;
                if spot.end().is_some() {
                    return Ok(());
                }
            }
        }
        self.survey_all(spots)
    }

    /// Asks for ports that are all meant, each by its one route.
    pub(super) fn ask_each(&mut self, spots: &mut [Box<Spot>]) -> Outcome {
        for spot in spots.iter_mut() {
            self.prepare(spot, false)?;
        }
        self.survey_all(spots)
    }

    /// Readies an unasked spot's survey, or gives it the fate that is already certain.
    fn prepare(&mut self, spot: &mut Spot, has_rivals: bool) -> Outcome {
        if !matches!(spot.fate, Fate::Unasked) {
            return Ok(());
        }
        // The only candidate is used whatever its state. One of several is not waited for in vain.
        if has_rivals && let Err(failure) = self.hindrance(spot) {
            spot.fate = Fate::RuledOut(failure);
        } else if let Err(failure) = self.fabric.open(spot.carrier.via) {
            spot.fate = Fate::of_local(failure);
        } else if let (Route::Lid(lid), Some(_)) = (*spot.route(), spot.parent) {
            self.trace_lid(spot, lid)?;
        }
        let mut target = *spot.survey.target();
        if !matches!(target.route, Route::Directed(_)) {
            target.source = self
                .fabric
                .host
                .lid(spot.carrier.via, "lid")
                .unwrap_or(Lid(0));
        }
        let mut scope = spot.survey.scope();
        // It also finds out at once a function that may not send SMPs.
        scope.origin = !spot.is_local() && (self.is_change || has_rivals || target.key.is_some());
        spot.survey = Survey::new(target, scope);
        Ok(())
    }

    /// SMPs by LID need not work on a multi-plane fabric, so the forwarding tables are followed.
    fn trace_lid(&mut self, spot: &mut Spot, lid: Lid) -> Outcome {
        let via = spot.carrier.via;
        let mut trace = LidTrace::new(lid, via.number, self.fabric.settings.key.unwrap_or(Key(0)));
        let mut own = spot.survey.redirected(&Route::LOCAL, 0, Scope::PORT);
        let mut jobs = [Job::new(via, &mut trace), Job::new(via, &mut own)];
        self.fabric.drive_all(&mut jobs)?;
        let failure = jobs[0].failure.take();
        drop(jobs);
        let nowhere = failure!(
            NoAnswer,
            "no route leads to LID {} from {}",
            lid,
            spot.via_name()
        );
        spot.fate = match (failure, trace.found()) {
            (Some(failure), _) => Fate::of_local(failure),
            (None, Some(path)) => {
                spot.set_route(&Route::Directed(path));
                Fate::Unasked
            }
            _ if trace.is_heard() || own.node().is_none() => Fate::Broken(nowhere),
            _ if trace.met_silence() && own.near().is_ok_and(End::is_up) => Fate::Hidden(failure!(
                NoAnswer,
                "no answer on the way to LID {} from {} (a switch there may want another M_Key)",
                lid,
                spot.via_name()
            )),
            _ => Fate::Silent(nowhere),
        };
        Ok(())
    }

    /// Drives the surveys of the spots that are still unasked, together.
    fn survey_all(&mut self, spots: &mut [Box<Spot>]) -> Outcome {
        let mut jobs = Vec::new();
        for spot in spots.iter_mut() {
            if matches!(spot.fate, Fate::Unasked) {
                jobs.push(Job::new(spot.carrier.via, &mut spot.survey));
            }
        }
        self.fabric.drive_all(&mut jobs)?;
        let mut failures = Job::failures(jobs);
        for spot in spots {
            if matches!(spot.fate, Fate::Unasked) {
                spot.has_own_key = self.fabric.has_refused_key(spot.carrier.via);
                spot.returns_home = built::HINTS && self.returns_home(spot);
                spot.fate = match failures.pop().flatten() {
                    Some(failure) => Fate::of_local(failure),
                    None => self.judge(spot),
                };
            }
        }
        Ok(())
    }

    fn returns_home(&mut self, spot: &Spot) -> bool {
        let (host, device) = (&mut self.fabric.host, spot.carrier.via.device);
        matches!(spot.route(), Route::Directed(path) if path.hops().len() > 2)
            && spot.survey.near().is_ok_and(|end| {
                !end.is_switch() && host.node_guid(device) == Some(end.node.node_guid())
            })
    }

    fn judge(&mut self, spot: &Spot) -> Fate {
        let survey = &spot.survey;
        let origin = if spot.is_local() {
            survey.node()
        } else {
            survey.origin()
        };
        if let Some(origin) = origin
            && let Err(failure) = self.fabric.check_origin(spot.carrier.via, origin)
        {
            return Fate::Broken(failure);
        }
        // Once a node has answered, it does not matter if the local port wants another key.
        if let Some(node) = survey.node() {
            return match spot.expected {
                Some(guid) if node.node_guid() != guid && node.port_guid() != guid => Fate::Silent(
                    failure!(NotFound, "{} is no longer at {}", guid, spot.address()),
                ),
                _ => Fate::Answered,
            };
        }
        if survey.is_heard() {
            return Fate::Broken(spot.read_failure());
        }
        match self.hindrance(spot) {
            Err(failure) => Fate::RuledOut(failure),
            // Silence proves something only through a port that answers for itself.
            Ok(()) if origin.is_some() || !(spot.is_local() || survey.scope().origin) => {
                Fate::Silent(spot.read_failure())
            }
            Ok(()) => Fate::Broken(spot.read_failure()),
        }
    }
}
