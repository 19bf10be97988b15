//! Which LIDs are in use around a port. A subnet manager is not asked: there may be none.

use mad_core::port::{End, LidRange, PLACEHOLDER_LID, Vacancy};
use mad_core::types::Lid;
use mad_core::walk::{Detail, Found};

use super::{Lane, Locator};
use crate::args::Via;
use crate::base::built;
use crate::base::facts::is_plane;
use crate::base::failure::Fallible;

/// Without a link, nothing shows which fabric the port will join.
fn is_linked(end: &&End) -> bool {
    end.is_up() || end.is_switch()
}

/// A LID that differs from port to port, near the top of the range, which managers fill from below.
fn unlikely_lid(end: &End) -> Lid {
    const FIRST: u16 = 0xa000;
    const PRIME: u64 = 8093;
    let guid = end.port_guid().unwrap_or(end.node.node_guid());
    Lid(FIRST + (guid.0 % PRIME) as u16)
}

impl Locator<'_, '_> {
    /// Whether any port but the lane's own has one of `lids`, on the fabric that its cable leads to.
    pub(crate) fn vacancy(&mut self, lane: &Lane, lids: LidRange) -> Fallible<Vacancy> {
        let on_fabric = self.vacancy_on_fabric(lane, lids)?;
        Ok(on_fabric.max(self.vacancy_on_host(lane, lids, on_fabric == Vacancy::Free)))
    }

    /// The first LID from the usual placeholder on that, with this LMC, is clear of those `given`
    /// and of all that are known to be in use. With `hides_ports`, links are down just now that a walk
    /// would need.
    pub(crate) fn free_placeholder(
        &mut self,
        lane: &Lane,
        lmc: u8,
        given: &[Lid],
        hides_ports: bool,
    ) -> Fallible<Lid> {
        let (lid, vacancy) = self.first_not_taken(lane, PLACEHOLDER_LID, lmc, given)?;
        match lane.end().filter(is_linked) {
            // A port that the walk missed may well have had the usual one from an earlier change.
            Some(end) if built::WALK && (hides_ports || vacancy != Vacancy::Free) => {
                Ok(self.first_not_taken(lane, unlikely_lid(end), lmc, given)?.0)
            }
            _ => Ok(lid),
        }
    }

    fn first_not_taken(
        &mut self,
        lane: &Lane,
        first: Lid,
        lmc: u8,
        given: &[Lid],
    ) -> Fallible<(Lid, Vacancy)> {
        for lid in (first.0..).map(Lid) {
            let Some(lids) = LidRange::new(lid, lmc) else {
                break;
            };
            let is_given =
                |&other: &Lid| LidRange::new(other, lmc).is_some_and(|o| o.overlaps(lids));
            if given.iter().any(is_given) {
                continue;
            }
            match self.vacancy(lane, lids)? {
                Vacancy::Taken => {}
                vacancy => return Ok((lid, vacancy)),
            }
        }
        Ok((first, Vacancy::Taken))
    }

    fn vacancy_on_fabric(&mut self, lane: &Lane, lids: LidRange) -> Fallible<Vacancy> {
        let Some(end) = lane.end().filter(is_linked).filter(|_| built::WALK) else {
            return Ok(Vacancy::Unknown);
        };
        let (mut vacancy, mut is_seen) = (Vacancy::Free, false);
        // The planes of a fabric have one set of LIDs between them.
        let whole = lane.parent.unwrap_or(lane.carrier.via);
        for carrier in self.fabric.host.carriers_of(whole) {
            let Some(chart) = self.try_chart(carrier, Detail::Links)? else {
                vacancy = vacancy.max(Vacancy::Unknown);
                continue;
            };
            let map = self.charts[chart].map();
            // Planes have one GUID, whichever of them the port was read through.
            let is_plane = is_plane(&end.node, &end.rates());
            let mut own = end.port_guid().or(is_plane.then(|| end.node.port_guid()));
            // An adapter's port that was read through another may be on another fabric.
            if let Found::Once(place) = map.find(end.node.node_guid())
                && let Some(port) =
                    (map.ports(place.node).iter()).find(|port| port.number() == end.port)
                && (end.is_switch() || map.peer(port).is_some())
            {
                (own, is_seen) = (own.or(Some(port.guid())), true);
            }
            vacancy = vacancy.max(map.vacancy(lids, own));
        }
        Ok(vacancy.max(if is_seen {
            Vacancy::Free
        } else {
            Vacancy::Unknown
        }))
    }

    /// A local port that is down keeps its LID, and no walk sees it. With `is_walked`, those that are
    /// up have been seen, or else are on other fabrics.
    fn vacancy_on_host(&mut self, lane: &Lane, lids: LidRange, is_walked: bool) -> Vacancy {
        let host = &mut self.fabric.host;
        let own = lane.parent.unwrap_or(lane.carrier.port);
        for port in host.whole_ports(&Via::default(), None).unwrap_or_default() {
            let is_own = match lane.end().filter(|_| !lane.is_local()) {
                // A route may leave the host and come back to it.
                Some(end) => {
                    host.node_guid(port.device) == Some(end.node.node_guid())
                        && (port.number == end.port || host.is_multi_plane(port))
                }
                None => port == own,
            };
            if is_own || (is_walked && host.has_link(port)) {
                continue;
            }
            let Some(lid) = host.lid(port, "lid") else {
                continue;
            };
            let lmc = host.port_number(port, "lid_mask_count").unwrap_or(0) as u8;
            if LidRange::new(lid, lmc).is_some_and(|held| held.overlaps(lids)) {
                return Vacancy::Taken;
            }
        }
        Vacancy::Free
    }
}
