//! Giving ports routes that avoid the cables which a change is about to take down.

use mad_core::port::{End, RouteNeed};
use mad_core::route::Route;
use mad_core::types::Guid;
use mad_core::walk::{Detail, Detours, Found, Way};

use super::choice::is_same_port;
use super::{Lane, Locator};
use crate::base::failure::{Fallible, Kind};
use crate::base::text::text;
use crate::fabric::Chart;
use crate::host::Carrier;

/// One end of a cable: its node's GUID, and its number.
type CableEnd = (Guid, u8);

fn place(end: &End) -> CableEnd {
    (end.node.node_guid(), end.port)
}

impl Lane {
    /// Whether another route could serve it better. An adapter takes a Set only by the port itself,
    /// so there is no other way to its last cable.
    fn can_be_rerouted(&self, is_alone: bool) -> bool {
        let can_move = |end: &End| end.is_external() || !(is_alone || end.is_switch());
        !self.is_local() && self.end().is_some_and(can_move)
    }

    fn needs_own_port(&self) -> bool {
        self.survey.route_need() != RouteNeed::Nothing
    }
}

impl Locator<'_, '_> {
    /// Gives each remote lane a route that uses no other's cable, where there is one.
    pub(crate) fn avoid_cables(&mut self, lanes: &mut [&mut Lane]) -> Fallible {
        let cuts: Vec<CableEnd> = lanes
            .iter()
            .filter_map(|lane| lane.end())
            .map(place)
            .collect();
        // Each lane that can move, by its index, with the index of its fabric's chart.
        let mut movable = Vec::new();
        for (at, lane) in lanes.iter().enumerate() {
            if lane.can_be_rerouted(cuts.len() == 1) {
                movable.push((at, self.chart_with(lane)?));
            }
        }
        let (mut places, mut seconds) = (Vec::new(), Vec::new());
        for chart in 0..self.charts.len() {
            let here = movable.iter().filter(|&&(_, own)| own == chart);
            let firsts: Vec<(usize, &Lane)> = here.map(|&(at, _)| (at, &*lanes[at])).collect();
            for (at, carrier, route) in self.second_routes(chart, &cuts, &firsts)? {
                let mut second = self.lane(carrier, &route, lanes[at].number());
                second.expected = lanes[at].end().map(|end| end.node.node_guid());
                second.is_detoured = true;
                places.push(at);
                seconds.push(second);
            }
        }
        self.ask_each(&mut seconds.iter_mut().collect::<Vec<&mut Lane>>())?;
        for (at, second) in places.into_iter().zip(seconds) {
            self.take_route(lanes[at], second)?;
        }
        self.settle_addresses(lanes)
    }

    /// The chart of the lane's own fabric or, if a gap hides its node there, one that shows it.
    fn chart_with(&mut self, lane: &Lane) -> Fallible<usize> {
        let own = self.chart_in(lane.carrier.via, Detail::Routes)?;
        let guid = lane.survey.node().map_or(Guid(0), |node| node.node_guid());
        let shows_it = |chart: &Chart| !matches!(chart.map().find(guid), Found::Nowhere);
        if shows_it(&self.charts[own]) {
            return Ok(own);
        }
        for carrier in self.fabric.carriers(self.via)? {
            if let Some(other) = self.try_chart(carrier, Detail::Routes)?
                && shows_it(&self.charts[other])
            {
                return Ok(other);
            }
        }
        Ok(own)
    }

    /// For each of `firsts` that has one, a route through a chart that avoids `cuts`.
    fn second_routes(
        &mut self,
        chart: usize,
        cuts: &[CableEnd],
        firsts: &[(usize, &Lane)],
    ) -> Fallible<Vec<(usize, Carrier, Route)>> {
        if firsts.is_empty() {
            return Ok(Vec::new());
        }
        let (chart, fabric) = (&self.charts[chart], &mut *self.fabric);
        // A route that the walk found with a key is of no use without it.
        let key = fabric.key_for(chart.start);
        let (mut carriers, mut starts) = (Vec::new(), Vec::new());
        for carrier in fabric.host.carriers(self.via, self.via.port)? {
            let Some(start) = chart.place_of(&mut fabric.host, carrier.via) else {
                continue;
            };
            match fabric.open(carrier.via) {
                Err(removal) if removal.kind == Kind::Device => return Err(removal),
                Ok(()) if fabric.key_for(carrier.via) == key => {}
                _ => continue,
            }
            carriers.push(carrier);
            starts.push(start);
        }
        let map = chart.map();
        let mut ways = vec![Way::NONE; map.nodes().len()];
        let detours = Detours::new(map, &starts, cuts, &mut ways);
        let second_route = |&(at, first): &(usize, &Lane)| {
            let end = first.end()?;
            // With a twin in the map, the way could lead to either.
            let Found::Once(found) = map.find(end.node.node_guid()) else {
                return None;
            };
            let (start, path) = detours.to(found.node, end.port)?;
            Some((at, carriers[start], Route::Directed(path)))
        };
        Ok(firsts.iter().filter_map(second_route).collect())
    }

    /// Takes the second route if it leads to the very same port.
    fn take_route(&mut self, first: &mut Lane, second: Lane) -> Fallible {
        if let Some(removal) = (second.trial.failure()).filter(|why| why.kind == Kind::Device) {
            return Err(removal.clone());
        }
        let (Some(old), Some(new)) = (first.end(), second.end()) else {
            return Ok(());
        };
        // The peer is the best proof that the route ends at the same switch, and not at a twin.
        let peer = |lane: &Lane| lane.survey.far().ok().map(place);
        if !is_same_port(old, new)
            || peer(first).zip(peer(&second)).is_some_and(|(a, b)| a != b)
            || (new.is_switch() && second.needs_own_port())
        {
            return Ok(());
        }
        if first.needs_own_port() && !second.needs_own_port() {
            let remark = "The route needs this port, so a second route was used";
            self.fabric
                .remark(text!("{}: {}", remark, &second.address()));
        }
        *first = second;
        Ok(())
    }
}
