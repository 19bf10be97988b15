//! Reaching a remote adapter's port by a path that ends at it. Adapters do not forward, so only such
//! a path shows what the port is cabled to.

use mad_core::find::LidTrace;
use mad_core::port::{End, NoPeer};
use mad_core::route::{Path, Route};
use mad_core::walk::{Detail, Found};

use super::choice::is_same_port;
use super::{Lane, Locator, Purpose};
use crate::base::built;
use crate::base::failure::Fallible;

impl Locator<'_, '_> {
    /// Gives each adapter whose peer is wanted and unknown a route that shows it, if there is one.
    pub(super) fn enter_by_own_cables(&mut self, lanes: &mut [&mut Lane]) -> Fallible {
        if matches!(self.purpose, Purpose::Unguarded(_)) {
            return Ok(());
        }
        for lane in lanes {
            let is_wanted =
                lane.survey.far().err() == Some(NoPeer::NotForwarded) && !lane.is_local();
            let Some(&end) = lane.end().filter(|_| is_wanted) else {
                continue;
            };
            let Some(path) = self.path_into(lane, &end)? else {
                continue;
            };
            let mut second = self.beside(lane, &Route::Directed(path), end.port);
            self.ask_each(&mut [&mut second])?;
            if second.end().is_some_and(|new| is_same_port(&end, new))
                && second.survey.far().is_ok()
            {
                **lane = second;
            }
        }
        Ok(())
    }

    /// By the forwarding tables if they lead to this very port, and otherwise by a walk.
    fn path_into(&mut self, lane: &Lane, end: &End) -> Fallible<Option<Path>> {
        let via = lane.carrier.via;
        // A switch with another key counts each request as an attack. But a change follows the tables
        // in any case, for the path of its undo.
        let may_walk = self.has_one_key_all_the_way(lane);
        if let Route::Lid(lid) = *lane.route()
            && end.is_entrance()
            && (may_walk || matches!(self.purpose, Purpose::Change { .. }))
        {
            let mut trace = LidTrace::new(lid, via.number, self.fabric.header_key(via));
            self.fabric.drive(via, &mut trace)?;
            (self.behind_silence).extend(trace.met_silence().then(|| end.node.node_guid()));
            if trace.found().is_some() || trace.met_silence() {
                return Ok(trace.found());
            }
        }
        if !(built::WALK && may_walk) {
            return Ok(None);
        }
        let chart = self.chart_in(via, Detail::Routes)?;
        let (map, start) = (self.charts[chart].map(), self.charts[chart].start);
        let Found::Once(place) = map.find(end.node.node_guid()) else {
            return Ok(None);
        };
        let mut cabled = map
            .ports(place.node)
            .iter()
            .filter(|port| map.peer(port).is_some());
        let port = cabled.find(|port| port.number() == end.port && start == via);
        Ok(port.and_then(|port| map.path_to_port(place.node, port)))
    }
}
