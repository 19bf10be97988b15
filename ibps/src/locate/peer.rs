//! From ports to the other ends of their cables.

use mad_core::port::NoPeer;
use mad_core::route::Route;
use mad_core::types::Guid;
use mad_core::walk::{Detail, Found, Options};

use super::{Fate, Locator, Spot, Spots};
use crate::args::Ports;
use crate::base::failure::{Kind, Outcome, fail};
use crate::host::Port;

/// A far end: its node, its number, and a route to it from the near end's local port.
type Far = (Guid, u8, Route);

impl Locator<'_, '_> {
    /// Replaces each port with its peer. One whose peer is unknown stays, as a failure.
    pub(super) fn find_peers(&mut self, spots: Spots, ports: &Ports) -> Outcome<Spots> {
        let mut peers = Spots::new();
        for mut spot in spots {
            match self.far_end(&spot) {
                Ok((guid, number, route)) => {
                    let mut peer = match self.local_guid(guid, number)?.pop() {
                        Some(local) => local,
                        None => self.beside(&spot, &route, number),
                    };
                    // The cable may be one plane of several, and then only that is meant.
                    if peer.is_plane_of_target() {
                        let plane = Port {
                            number,
                            ..peer.carrier.via
                        };
                        peer = self.local_spot(plane, number);
                    }
                    peer.expected = Some(guid);
                    peers.push(peer);
                }
                Err(failure) if failure.kind == Kind::Interrupted => return Err(failure),
                Err(failure) if failure.kind == Kind::NoLink && matches!(ports, Ports::All) => {}
                Err(failure) => {
                    spot.fate = Fate::Broken(failure);
                    peers.push(spot);
                }
            }
        }
        if peers.is_empty() {
            fail!(NoLink, "none of those ports has a link, so none has a peer");
        }
        self.ask_each(&mut peers)?;
        Ok(peers)
    }

    fn far_end(&mut self, spot: &Spot) -> Outcome<Far> {
        let near = spot.end().ok_or_else(|| spot.read_failure())?;
        let title = self.fabric.settings.names.title(near);
        match spot.survey.far() {
            Ok(far) => return Ok((far.node.node_guid(), far.port, far.route)),
            Err(NoPeer::NoLink) => fail!(NoLink, "{} has no link, so its peer is unknown", title),
            Err(NoPeer::Silent) => fail!(NoAnswer, "the peer of {} does not answer", title),
            Err(_) => {}
        }
        // Adapters do not forward, so only a walk shows what a LID's port is cabled to.
        let mut options = Options::new();
        options.detail = Detail::Routes;
        let chart = self.chart(spot.carrier.via, options)?;
        let chart = &self.charts[chart];
        let map = chart.map();
        if let Found::Once(place) = map.find(near.node.node_guid())
            && let Some(port) = map
                .ports(place.node)
                .iter()
                .find(|port| port.number() == near.port)
            && let Some((node, port)) = map.peer(port)
            && let Some(path) = map.path_to_port(node, port)
            && chart.start == spot.carrier.via
        {
            return Ok((
                node.info().node_guid(),
                port.number(),
                Route::Directed(path),
            ));
        }
        fail!(NotFound, "no walk shows the peer of {}", title)
    }
}
