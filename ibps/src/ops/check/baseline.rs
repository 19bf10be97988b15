//! A port beside its cable in the baseline.

use mad_core::cabling::{Comparison, Content, Drift, Socket, Span};

use super::Fault;
use crate::args::Baseline;
use crate::base::inventory::Inventory;
use crate::base::text::Text;
use crate::fabric::Fabric;
use crate::ops::inspect::Inspection;

/// What the baseline says of a port.
#[derive(Default)]
pub(super) struct Expected {
    /// Whether it gives the rate of every lane, which then need not be the best that there could be.
    pub(super) has_rate: bool,
    pub(super) fault: Option<Fault>,
}

/// How a port differs from its saved cable.
pub(crate) enum Departure {
    /// It is not Active. The cable's far end in the file.
    Down(Text),
    /// It leads to another node. The same.
    Elsewhere(Text),
    /// The whole port's saved rate, in Mb/s.
    Slower(u32),
}

fn megabits(span: Span) -> Option<u32> {
    span.rate.map(|(width, speed)| speed.megabits(width))
}

/// How a lane's link differs from a saved cable. One that ends at the same node is the same cable,
/// and so is one whose far end cannot be read.
fn drift(baseline: &Baseline, one: &Inspection, near: Socket, saved: Span) -> Option<Drift> {
    let peer = one.lane.survey.far().ok();
    let peer = peer.map(|far| Socket::new(far.node.node_guid(), far.port));
    let far = peer
        .filter(|far| far.node != saved.far.node)
        .unwrap_or(saved.far);
    let (rate, mut seen) = (one.facts()?.rate, Inventory::default());
    for (at, far) in [(near, far), (far, near)] {
        seen.add(at, Content::Cable(Span { far, rate }), 0);
    }
    seen.sort();
    let comparison = Comparison {
        saved: baseline.inventory.cabling(),
        seen: seen.cabling(),
        is_complete: true,
    };
    Some(comparison.of_cable(near, saved.far)?.drift)
}

pub(super) fn expect(
    fabric: &mut Fabric<'_>,
    baseline: &Baseline,
    lanes: &[Inspection],
) -> Expected {
    let (cabling, names) = (baseline.inventory.cabling(), &fabric.settings.names);
    let (mut has_rate, mut is_slower, mut saved_megabits) = (true, false, 0);
    let mut departure = None;
    for one in lanes {
        let via = one.lane.carrier.via;
        let near = match one.lane.end() {
            Some(end) => Some(Socket::new(end.node.node_guid(), end.port)),
            None => (one.sysfs.and(fabric.host.node_guid(via.device)))
                .map(|it| Socket::new(it, via.number)),
        };
        let Some(((near, saved), facts)) = near
            .and_then(|it| Some((it, cabling.cable_at(it)?)))
            .zip(one.facts())
        else {
            has_rate = false;
            continue;
        };
        has_rate &= saved.rate.is_some() && facts.rate.is_some();
        let far = || baseline.title(saved.far, names);
        if !facts.is_active() {
            departure = departure.or((!facts.is_up()).then(|| Departure::Down(far())));
        } else if one.sysfs.is_some() && fabric.host.lacks_smi(via) {
            // sysfs then shows only the whole port, and the file has each plane.
            saved_megabits = cabling
                .cables_of(near.node)
                .filter_map(|it| megabits(it.1))
                .sum();
            is_slower = facts.megabits().is_some_and(|now| now < saved_megabits);
        } else {
            saved_megabits += megabits(saved).unwrap_or(0);
            match drift(baseline, one, near, saved) {
                None | Some(Drift::OtherRate) => {}
                Some(Drift::Slower) => is_slower = true,
                Some(_) => departure = departure.or(Some(Departure::Elsewhere(far()))),
            }
        }
    }
    let departure = departure.or(is_slower.then_some(Departure::Slower(saved_megabits)));
    Expected {
        has_rate,
        fault: departure.map(Fault::Baseline),
    }
}
