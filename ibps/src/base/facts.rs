//! What every source can say about a port.

use mad_core::port::{End, Speed, Width};
use mad_core::types::{Guid, Lid, PhysicalState, PortState};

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

    pub(crate) fn megabits(&self) -> Option<u32> {
        self.rate.map(|(width, speed)| speed.megabits(width))
    }
}
