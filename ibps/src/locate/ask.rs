//! Asking for a port through each candidate, and what the answers prove.

use mad_core::find::LidTrace;
use mad_core::port::{End, Scope, Survey, Target, Vendor};
use mad_core::route::Route;
use mad_core::types::Lid;

use super::{Lane, Locator, Trial};
use crate::base::failure::{Fallible, failure};
use crate::fabric::PortJob;

impl Locator<'_, '_> {
    /// Before a change, asks through every candidate at once. A query asks the rest only if the
    /// first usable one has no answer.
    pub(super) fn ask_rivals(&mut self, lanes: &mut [Lane]) -> Fallible {
        let has_rivals = lanes.len() > 1;
        let mut first_alone = !self.purpose.writes();
        for lane in lanes.iter_mut() {
            lane.needs_selection |= has_rivals;
            self.prepare(lane, has_rivals)?;
            if matches!(lane.trial, Trial::Unasked) && std::mem::take(&mut first_alone) {
                self.survey_all(&mut [&mut *lane])?;
                if lane.end().is_some() {
                    return Ok(());
                }
            }
        }
        self.survey_all(&mut lanes.iter_mut().collect::<Vec<&mut Lane>>())
    }

    /// Asks for ports that are all meant, each by its one route.
    pub(super) fn ask_each(&mut self, lanes: &mut [&mut Lane]) -> Fallible {
        for lane in lanes.iter_mut() {
            self.prepare(lane, false)?;
        }
        self.survey_all(lanes)
    }

    /// Readies an unasked lane's survey, or notes what is already certain to become of it.
    fn prepare(&mut self, lane: &mut Lane, has_rivals: bool) -> Fallible {
        if !matches!(lane.trial, Trial::Unasked) {
            return Ok(());
        }
        // The only candidate is used whatever its state. One of several is not waited for in vain.
        if has_rivals && let Err(failure) = self.hindrance(lane) {
            lane.trial = Trial::RuledOut(failure);
        } else if let Err(failure) = self.fabric.open(lane.carrier.via) {
            lane.trial = Trial::of_local(failure);
        }
        if !matches!(lane.trial, Trial::Unasked) {
            return Ok(());
        }
        let (via, settings) = (lane.carrier.via, self.fabric.settings);
        match self.fabric.withholds_key(via) {
            true if lane.is_local() => lane.withholds_key_from_peer = true,
            true => lane.withheld_key = Some(self.fabric.how_to_send_key(via)),
            false => {}
        }
        if let (Route::Lid(lid), Some(_)) = (*lane.route(), lane.parent) {
            self.trace_lid(lane, lid)?;
        }
        let mut target = *lane.survey.target();
        (target.key, target.by_plane) = (self.fabric.key_for(via), lane.parent.is_some());
        if !matches!(target.route, Route::Directed(_)) {
            target.source = self
                .fabric
                .host
                .lid(lane.carrier.via, "lid")
                .unwrap_or(Lid(0));
        }
        let mut scope = self.stage.scope(self.purpose, &target.route);
        if scope.vendor == Vendor::IfKnown && !settings.vendor_attribute {
            scope.vendor = Vendor::Never;
        }
        // It also finds out at once a function that may not send SMPs.
        scope.origin =
            !lane.is_local() && (self.purpose.writes() || has_rivals || settings.key.is_some());
        lane.survey = Survey::new(target, scope);
        Ok(())
    }

    /// SMPs by LID need not work on a multi-plane fabric, so the forwarding tables are followed.
    fn trace_lid(&mut self, lane: &mut Lane, lid: Lid) -> Fallible {
        let via = lane.carrier.via;
        let mut trace = LidTrace::new(lid, via.number, self.fabric.header_key(via));
        let mut target = Target::new(Route::LOCAL, 0);
        target.key = self.fabric.key_for(via);
        let mut own = Survey::new(target, Scope::PORT);
        let mut jobs = [PortJob::new(via, &mut trace), PortJob::new(via, &mut own)];
        self.fabric.drive_all(&mut jobs)?;
        let failure = jobs[0].failure.take();
        drop(jobs);
        let nowhere = failure!(
            NoAnswer,
            "no route leads to LID {} from {}",
            lid,
            lane.via_name()
        );
        lane.trial = match (failure, trace.found()) {
            (Some(failure), _) => Trial::of_local(failure),
            (None, Some(path)) => {
                lane.set_route(&Route::Directed(path));
                Trial::Unasked
            }
            _ if trace.is_heard() || own.node().is_none() => Trial::Broken(nowhere),
            _ if trace.met_silence() && own.near().is_ok_and(End::is_up) => {
                Trial::Hidden(failure!(
                    NoAnswer,
                    "no answer on the way to LID {} from {} (a switch there may want another M_Key)",
                    lid,
                    lane.via_name()
                ))
            }
            _ => Trial::Silent(nowhere),
        };
        Ok(())
    }

    /// Drives the surveys of the lanes that are still unasked, together.
    fn survey_all(&mut self, lanes: &mut [&mut Lane]) -> Fallible {
        let mut jobs = Vec::new();
        for lane in lanes.iter_mut() {
            if matches!(lane.trial, Trial::Unasked) {
                jobs.push(PortJob::new(lane.carrier.via, &mut lane.survey));
            }
        }
        self.fabric.drive_all(&mut jobs)?;
        let mut failures = PortJob::failures(jobs);
        for lane in lanes {
            if matches!(lane.trial, Trial::Unasked) {
                lane.trial = match failures.pop().flatten() {
                    Some(failure) => Trial::of_local(failure),
                    None => self.judge(lane),
                };
                let node = lane
                    .survey
                    .node()
                    .filter(|_| lane.survey.is_behind_silence());
                self.behind_silence
                    .extend(node.map(|node| node.node_guid()));
                self.follow_tables_after_silence(lane)?;
            }
        }
        Ok(())
    }

    /// A plain adapter can be on an XDR fabric too, which need not route SMPs by LID.
    fn follow_tables_after_silence(&mut self, lane: &mut Lane) -> Fallible {
        let via = lane.carrier.via;
        if let (Route::Lid(lid), Trial::Silent(_), None) =
            (*lane.route(), &lane.trial, lane.survey.node())
            && let Some(path) = self.fabric.path_around_silence(via, lid)?
        {
            lane.set_route(&Route::Directed(path));
            self.ask_each(&mut [lane])?;
        }
        Ok(())
    }

    fn judge(&mut self, lane: &Lane) -> Trial {
        let survey = &lane.survey;
        let origin = if lane.is_local() {
            survey.node()
        } else {
            survey.origin()
        };
        if let Some(origin) = origin
            && let Err(failure) = self.fabric.check_origin(lane.carrier.via, origin)
        {
            return Trial::Broken(failure);
        }
        // Once a node has answered, it does not matter if the local port wants another key.
        if let Some(node) = survey.node() {
            return match lane.expected {
                Some(guid) if node.node_guid() != guid && node.port_guid() != guid => {
                    Trial::Silent(failure!(
                        NotFound,
                        "{} is no longer at {}",
                        guid,
                        &lane.address()
                    ))
                }
                _ => Trial::Answered,
            };
        }
        if survey.is_heard() {
            return Trial::Broken(lane.read_failure());
        }
        match self.hindrance(lane) {
            Err(failure) => Trial::RuledOut(failure),
            // Silence proves something only through a port that answers for itself.
            Ok(()) if origin.is_some() || !(lane.is_local() || survey.scope().origin) => {
                Trial::Silent(lane.read_failure())
            }
            Ok(()) => {
                let mut failure = lane.read_failure();
                if self.fabric.has_refused_key(lane.carrier.via) {
                    failure
                        .message
                        .add(". A port that requires a GRH refuses SMPs alike");
                }
                Trial::Broken(failure)
            }
        }
    }
}
