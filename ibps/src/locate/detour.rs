//! Routes that avoid the cables which a change is about to take down.

use mad_core::port::End;
use mad_core::route::{Path, Route};
use mad_core::types::Guid;
use mad_core::walk::{Detail, Found, Map, Node, Options, Port};

use super::choice::is_same_port;
use super::{Locator, Spot};
use crate::base::built;
use crate::base::failure::{Kind, Outcome};
use crate::base::text::text;
use crate::host::Carrier;

/// One end of a cable: its node's GUID, and its number.
type Place = (Guid, u8);

fn place(end: &End) -> Place {
    (end.node.node_guid(), end.port)
}

/// A way to the node at this position of a map.
struct Way {
    node: usize,
    carrier: Carrier,
    path: Path,
}

/// The ways through each chart, as far as they have been needed.
type Ways = Vec<Vec<Way>>;

/// The far end of a port's cable, unless either end is among `cuts`.
fn cross<'m>(map: &Map<'m>, cuts: &[Place], node: &Node, port: &Port) -> Option<&'m Node> {
    let is_cut =
        |node: &Node, port: &Port| cuts.contains(&(node.info().node_guid(), port.number()));
    let (far_node, far_port) = map.peer(port)?;
    (!is_cut(node, port) && !is_cut(far_node, far_port)).then_some(far_node)
}

impl Spot {
    /// Whether it is a remote switch's port. An adapter takes a Set only by the port itself.
    fn can_be_rerouted(&self) -> bool {
        !self.is_local() && self.end().is_some_and(End::is_switch)
    }
}

impl Locator<'_, '_> {
    /// Gives each switch port a route that uses no cable of the set, if it could need one.
    ///
    /// In a set of several, a port for which there is none is marked as cut off.
    pub(crate) fn avoid_cables(&mut self, spots: &mut [Box<Spot>]) -> Outcome {
        let mut cuts = Vec::new();
        for end in spots.iter().filter_map(|spot| spot.end()) {
            cuts.push(place(end));
        }
        // The route to one node is known to be clear of its ports, but not of another node's.
        let is_in_doubt = cuts.iter().any(|cut| cut.0 != cuts[0].0)
            || spots
                .iter()
                .any(|spot| spot.end().is_some() && spot.needs_port());
        let (mut moved, mut ways) = (Vec::new(), Ways::new());
        for (at, spot) in spots.iter_mut().enumerate() {
            if is_in_doubt && spot.can_be_rerouted() {
                spot.is_cut_off = cuts.len() > 1;
                if built::WALK
                    && let Some(second) = self.second_route(spot, &cuts, &mut ways)?
                {
                    moved.push((at, second));
                }
            }
        }
        if built::WALK {
            self.take_routes(spots, moved)?;
        }
        Ok(())
    }

    /// The same port by a route that avoids `cuts`, from any allowed local port of its fabric.
    fn second_route(
        &mut self,
        first: &Spot,
        cuts: &[Place],
        ways: &mut Ways,
    ) -> Outcome<Option<Box<Spot>>> {
        let Some(end) = first.end().filter(|end| end.is_external()) else {
            return Ok(None);
        };
        let mut options = Options::new();
        options.detail = Detail::Routes;
        let chart = self.chart(first.carrier.via, options)?;
        while ways.len() <= chart {
            ways.push(self.find_ways(ways.len(), cuts)?);
        }
        let map = self.charts[chart].map();
        // With a twin in the map, the way could lead to either.
        let Found::Once(found) = map.find(end.node.node_guid()) else {
            return Ok(None);
        };
        let position = map.position(found.node);
        let Some(&Way { carrier, path, .. }) = ways[chart].iter().find(|way| way.node == position)
        else {
            return Ok(None);
        };
        let mut second = self.spot(carrier, &Route::Directed(path), end.port);
        second.expected = Some(end.node.node_guid());

        Ok(Some(second))
    }

    /// A shortest way to each switch of a chart that uses no cable of `cuts`.
    fn find_ways(&mut self, chart: usize, cuts: &[Place]) -> Outcome<Vec<Way>> {
        let carriers = self.fabric.host.carriers(self.via, self.via.port)?;
        let chart = &self.charts[chart];
        let map = chart.map();
        let mut ways = Vec::new();
        let mut is_reached = vec![false; map.nodes().len()];
        let mut reach = |ways: &mut Vec<Way>, node: &Node, carrier: Carrier, path: Option<Path>| {
            let position = map.position(node);
            if let Some(path) = path
                && node.is_switch()
                && !std::mem::replace(&mut is_reached[position], true)
            {
                ways.push(Way {
                    node: position,
                    carrier,
                    path,
                });
            }
        };
        for &carrier in &carriers {
            let Some((node, port)) = chart.place_of(&mut self.fabric.host, carrier.via) else {
                continue;
            };
            match self.fabric.open(carrier.via) {
                Err(removal) if removal.kind == Kind::Device => return Err(removal),
                Err(_) => continue,
                Ok(()) => {}
            }
            reach(&mut ways, node, carrier, Some(Path::LOCAL));
            // The planes of a cable share a GUID, and may go down together.
            let is_cut_plane = |plane: &Port| {
                plane.guid() == port.guid()
                    && map.peer(plane).is_some()
                    && cross(&map, cuts, node, plane).is_none()
            };
            if let Some(next) = cross(&map, cuts, node, port)
                && !map.ports(node).iter().any(is_cut_plane)
            {
                reach(&mut ways, next, carrier, Path::LOCAL.then(port.number()));
            }
        }
        let mut explored = 0;
        while let Some(&Way {
            node,
            carrier,
            path,
        }) = ways.get(explored)
        {
            let node = &map.nodes()[node];
            for port in map.ports(node) {
                if let Some(next) = cross(&map, cuts, node, port) {
                    reach(&mut ways, next, carrier, path.then(port.number()));
                }
            }
            explored += 1;
        }
        Ok(ways)
    }

    /// Asks by the new routes, and takes each that leads to the very same port.
    fn take_routes(&mut self, spots: &mut [Box<Spot>], moved: Vec<(usize, Box<Spot>)>) -> Outcome {
        let (places, mut seconds): (Vec<usize>, Vec<Box<Spot>>) = moved.into_iter().unzip();
        self.ask_each(&mut seconds)?;
        for (at, second) in places.into_iter().zip(seconds) {
            if let Some(removal) = second
                .fate
                .failure()
                .filter(|failure| failure.kind == Kind::Device)
            {
                return Err(removal.clone());
            }
            let first = &mut spots[at];
            // The peer is the best proof that the route ends at the same switch, and not at a twin.
            let peer = |spot: &Spot| spot.survey.far().ok().map(place);
            if first
                .end()
                .zip(second.end())
                .is_some_and(|(a, b)| is_same_port(a, b))
                && !second.needs_port()
                && peer(first).zip(peer(&second)).is_none_or(|(a, b)| a == b)
            {
                if first.needs_port() {
                    let remark = "The route needs this port, so a second route was used";
                    self.fabric
                        .remark(text!("{}: {}", remark, second.address()));
                }
                *first = second;
            }
        }
        Ok(())
    }
}
