//! From ports to the other ends of their cables.

use mad_core::port::{End, NoPeer, Speed};
use mad_core::route::Route;
use mad_core::types::Guid;
use mad_core::walk::{self, Detail, Found, Map};

use super::{Lane, Located, Locator, Trial, lanes_of};
use crate::args::Ports;
use crate::base::failure::{Fallible, Kind, fail};
use crate::base::text::text;
use crate::host::{Carrier, LocalPort};

/// A far end, and the way to it.
struct Far {
    node: Guid,
    number: u8,
    carrier: Carrier,
    route: Route,
}

impl Far {
    /// The far end of a port of a map that was walked from `carrier`.
    fn on(map: &Map<'_>, carrier: Carrier, near: &walk::Port) -> Option<Self> {
        let (node, port) = map.peer(near)?;
        Some(Self {
            node: node.info().node_guid(),
            number: port.number(),
            carrier,
            route: Route::Directed(map.path_to_port(node, port)?),
        })
    }
}

/// The ports of the node that `end` is of, unless the map has it twice or not at all.
fn ports_in<'m>(map: &Map<'m>, end: &End) -> &'m [walk::Port] {
    match map.find(end.node.node_guid()) {
        Found::Once(place) => map.ports(place.node),
        Found::Nowhere | Found::Duplicated(_) => &[],
    }
}

impl Locator<'_, '_> {
    /// The peer of each lane. A lane whose peer is unknown stays, as a failure.
    pub(super) fn find_peers(
        &mut self,
        near: Vec<Located>,
        ports: &Ports,
    ) -> Fallible<Vec<Located>> {
        let (mut peers, mut known) = (Vec::new(), Vec::new());
        for mut lane in near.into_iter().flat_map(|port| port.lanes) {
            match self.far_ends(&lane) {
                Ok(ends) => {
                    for far in ends {
                        // Each plane of a remote port gives the peers of them all.
                        if !known.contains(&(far.node, far.number, far.route)) {
                            known.push((far.node, far.number, far.route));
                            peers.push(self.peer_lane(&lane, &far)?);
                        }
                    }
                }
                Err(failure) if failure.kind == Kind::Interrupted => return Err(failure),
                Err(failure) if failure.kind == Kind::NoLink && matches!(ports, Ports::All) => {}
                Err(failure) => {
                    lane.trial = Trial::Broken(failure);
                    peers.push(lane);
                }
            }
        }
        let alone = |lane: Lane| Located { lanes: vec![lane] };
        let mut peers: Vec<Located> = peers.into_iter().map(alone).collect();
        self.ask_each(&mut lanes_of(&mut peers))?;
        Ok(peers)
    }

    fn peer_lane(&mut self, near: &Lane, far: &Far) -> Fallible<Lane> {
        let mut peer = match self.local_guid(far.node, far.number)?.pop() {
            Some(local) => local,
            None => self.lane(far.carrier, &far.route, far.number),
        };
        // The cable may be one plane of several, and then only that is meant.
        if peer.is_plane_of_target() {
            let plane = LocalPort {
                number: far.number,
                ..peer.carrier.via
            };
            peer = self.local_lane(plane, far.number);
        }
        (peer.needs_selection, peer.expected) = (near.needs_selection, Some(far.node));
        Ok(peer)
    }

    /// The far end of a lane's cable, or of each of its planes if it is a remote multi-plane port.
    fn far_ends(&mut self, lane: &Lane) -> Fallible<Vec<Far>> {
        let near = lane.end().ok_or_else(|| lane.read_failure())?;
        // Planes came with XDR, and each is a port of the adapter.
        let may_have_planes = !lane.is_local()
            && !near.is_switch()
            && near.node.num_ports() > 1
            && (lane.parent.is_some() || near.rates().speeds_supported.contains(Speed::Xdr));
        if may_have_planes {
            let ends = self.far_planes(near)?;
            if !ends.is_empty() {
                return Ok(ends);
            }
        }
        Ok(vec![self.far_end(lane, near)?])
    }

    fn far_end(&mut self, lane: &Lane, near: &End) -> Fallible<Far> {
        let (title, carrier) = (self.fabric.settings.names.title(near), lane.carrier);
        match lane.survey.far() {
            Ok(far) => {
                return Ok(Far {
                    node: far.node.node_guid(),
                    number: far.port,
                    carrier,
                    route: far.route,
                });
            }
            Err(NoPeer::NoLink) => fail!(NoLink, "{} has no link, so its peer is unknown", title),
            Err(NoPeer::Silent) => fail!(NoAnswer, "the peer of {} does not answer", title),
            Err(_) => {}
        }
        // Adapters do not forward, so only a walk shows what a LID's port is cabled to.
        let chart = self.chart_in(carrier.via, Detail::Routes)?;
        let (map, start) = (self.charts[chart].map(), self.charts[chart].start);
        let port = (ports_in(&map, near).iter()).find(|port| port.number() == near.port);
        match port.and_then(|port| Far::on(&map, carrier, port)) {
            Some(far) if start == carrier.via => Ok(far),
            _ => fail!(NotFound, "no walk shows the peer of {}", title),
        }
    }

    /// The far end of each port of `near`'s adapter that has its port GUID, on any local fabric.
    fn far_planes(&mut self, near: &End) -> Fallible<Vec<Far>> {
        // Only the most detailed walk shows a plane whose link it does not reach.
        let detail = match self.purpose.writes() {
            true => Detail::AllPorts,
            false => Detail::Routes,
        };
        // Each port of the adapter that a walk entered by, and the numbers of all that are up.
        let (mut cabled, mut up) = (Vec::new(), Vec::new());
        for carrier in self.fabric.carriers(self.via)? {
            let Some(chart) = self.try_chart(carrier, detail)? else {
                continue;
            };
            let (map, start) = (self.charts[chart].map(), self.charts[chart].start);
            for port in ports_in(&map, near).iter().filter(|_| start == carrier.via) {
                cabled.extend(
                    Far::on(&map, carrier, port).map(|far| (port.number(), port.guid(), far)),
                );
                up.extend(port.is_up().then_some(port.number()));
            }
        }
        let Some(&(_, guid, _)) = cabled.iter().find(|(number, ..)| *number == near.port) else {
            if near.is_up() && self.purpose.writes() {
                self.coverage.miss(
                    text!("the other ports of {}", near.node.node_guid()),
                    text!("they may be planes of the cable, and no walk reached it"),
                );
            }
            return Ok(Vec::new());
        };
        let is_unseen = |number: &u8| cabled.iter().all(|(seen, ..)| seen != number);
        for number in up.into_iter().filter(is_unseen) {
            self.coverage.miss(
                text!("{} port {}", near.node.node_guid(), number),
                text!("it may be another plane of the cable, and no walk reached it"),
            );
        }
        let planes = cabled.into_iter().filter(|(_, own, _)| *own == guid);
        Ok(planes.map(|(.., far)| far).collect())
    }
}
