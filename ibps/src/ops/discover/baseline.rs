//! `discover check` with a baseline: what it fails, and what it excuses.

use std::rc::Rc;

use mad_core::cabling::{Difference, Drift, Socket};
use mad_core::port::Diagnosis;

use super::{DiscoverReport, Flaw, MapEnd};
use crate::args::Baseline;
use crate::base::failure::Fallible;
use crate::fabric::Fabric;

/// A baseline, and its cables that are gone, moved, slower or unseen.
pub(crate) struct Expectation {
    pub(crate) baseline: Rc<Baseline>,
    /// Those with an end in a map, in order of that end.
    at_ports: Vec<(Socket, Difference)>,
    pub(crate) beyond_maps: Vec<Difference>,
}

impl Expectation {
    /// What is wrong at a port, given what would be with no baseline.
    pub(super) fn flaw(&self, end: &MapEnd<'_>, own: Option<Flaw>) -> Option<Flaw> {
        let (socket, saved) = (end.socket(), self.baseline.inventory.cabling());
        if let Ok(index) = self.at_ports.binary_search_by_key(&socket, |row| row.0) {
            return Some(Flaw::Lost(self.at_ports[index].1));
        }
        own.filter(|own| match own {
            // If it is slower than it was saved, that is told already.
            Flaw::Link(Diagnosis::Degraded { .. } | Diagnosis::Capped { .. }) => (end.peer())
                .and_then(|peer| saved.cable(socket, peer.socket())?.rate)
                .is_none(),
            Flaw::Link(Diagnosis::Disabled) => {
                saved.node(socket.node).is_none() || saved.cable_at(socket).is_some()
            }
            _ => true,
        })
    }
}

impl DiscoverReport {
    /// Compares the maps with the baseline, and keeps only the differences that are losses.
    pub(super) fn expect(&mut self, fabric: &mut Fabric<'_>, baseline: &Rc<Baseline>) -> Fallible {
        let (via, host) = (&fabric.settings.via, &mut fabric.host);
        let mut dead_rails = Vec::new();
        for rail in host.rails(via)?.ports {
            if !host.has_link(rail) {
                dead_rails.extend(
                    host.node_guid(rail.device)
                        .map(|node| Socket::new(node, rail.number)),
                );
            }
        }
        self.compare(&baseline.inventory, via, &dead_rails);
        self.differences.retain(|difference| {
            difference.before.is_some() && difference.drift != Drift::OtherRate
        });
        let (mut at_ports, mut beyond_maps) = (Vec::new(), Vec::new());
        for &difference in &self.differences {
            let ends = [
                Some(difference.near),
                difference.before.map(|span| span.far),
            ];
            let is_mapped = |end: &Socket| self.seen.cabling().node(end.node).is_some();
            match ends.into_iter().flatten().find(is_mapped) {
                Some(end) => at_ports.push((end, difference)),
                None => beyond_maps.push(difference),
            }
        }
        at_ports.sort_unstable_by_key(|row| row.0);
        self.expectation = Some(Expectation {
            baseline: Rc::clone(baseline),
            at_ports,
            beyond_maps,
        });
        Ok(())
    }
}
