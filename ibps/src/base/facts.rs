//! What every source can say about a port.

use mad_core::port::{End, Rates, Speed, Until, Width};
use mad_core::smp::NodeInfo;
use mad_core::types::{Guid, Lid, NodeType, PhysicalState, PortState};

/// A port as an SMP, a walk or sysfs shows it. What is unknown is `None`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Facts {
    pub(crate) number: u8,
    pub(crate) state: Option<PortState>,
    pub(crate) physical: Option<PhysicalState>,
    /// `None` too while the link is down, when the fields mean nothing.
    pub(crate) rate: Option<(Width, Speed)>,
    pub(crate) lid: Option<Lid>,
    pub(crate) guid: Option<Guid>,
}

impl Facts {
    pub(crate) fn of(end: &End) -> Self {
        let rates = end.rates();
        Self {
            number: end.port,
            state: Some(end.info.port_state()),
            physical: Some(end.info.port_physical_state()),
            rate: rates.width.zip(rates.speed).filter(|_| end.is_up()),
            lid: Some(end.management().lid()).filter(|lid| lid.is_unicast()),
            guid: end.port_guid(),
        }
    }

    pub(crate) fn is_up(&self) -> bool {
        self.physical == Some(PhysicalState::LINK_UP)
    }

    pub(crate) fn is_active(&self) -> bool {
        self.state == Some(PortState::ACTIVE)
    }

    pub(crate) fn has_reached(&self, until: Until) -> bool {
        self.is_active() || (until == Until::LinkUp && self.is_up())
    }

    /// Takes the states of another, if that is further from Active.
    pub(crate) fn worsen(&mut self, other: &Self) {
        if (other.state, other.is_up()) < (self.state, self.is_up()) {
            (self.state, self.physical) = (other.state, other.physical);
            self.rate = self.rate.filter(|_| other.is_up());
        }
    }

    pub(crate) fn megabits(&self) -> Option<u32> {
        self.rate.map(|(width, speed)| speed.megabits(width))
    }
}

/// How many such ports make up a cable. An XDR cable's four lanes may be divided among planes.
pub(crate) fn planes_in_cable(rates: &Rates) -> u32 {
    let widest =
        (rates.widths_supported.highest()).filter(|_| rates.speeds_supported.contains(Speed::Xdr));
    widest.map_or(1, |width| (4 / u32::from(width.lanes())).max(1))
}

/// Whether a port with these rates is one plane of an adapter's multi-plane port.
pub(crate) fn is_plane(node: &NodeInfo, rates: &Rates) -> bool {
    // A Quantum-3's router also has several ports of one lane.
    node.node_type() == NodeType::CA && node.num_ports() > 1 && planes_in_cable(rates) > 1
}
