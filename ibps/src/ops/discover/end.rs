//! One port of a map, and what is wrong with it.

use mad_core::cabling::{Difference, Socket};
use mad_core::port::Diagnosis;
use mad_core::route::Path;
use mad_core::types::{Guid, PhysicalState, PortState};
use mad_core::walk::{Map, Node, Port};

use crate::base::facts::{Facts, is_plane, planes_in_cable};
use crate::base::inventory::link_rate;

/// What is wrong at a port.
#[derive(Clone, Copy)]
pub(crate) enum Flaw {
    Link(Diagnosis),
    /// Its link carries less than `--rate`, which is this many Mb/s.
    BelowRate(u32),
    /// It is a plane with no link, though another plane shows that the cable is there.
    LostPlane,
    /// Its cable in the baseline is gone, moved, slower or unseen.
    Lost(Difference),
}

#[derive(Clone, Copy)]
pub(crate) struct MapEnd<'a> {
    pub(crate) map: &'a Map<'a>,
    pub(crate) node: &'a Node,
    pub(crate) port: &'a Port,
}

impl<'a> MapEnd<'a> {
    /// Every port, in the map's own order.
    pub(crate) fn each(map: &'a Map<'a>) -> impl Iterator<Item = Self> {
        let ends_of = move |node| {
            map.ports(node)
                .iter()
                .map(move |port| Self { map, node, port })
        };
        map.nodes().iter().flat_map(ends_of)
    }

    pub(crate) fn peer(&self) -> Option<Self> {
        let (node, port) = self.map.peer(self.port)?;
        Some(Self {
            node,
            port,
            ..*self
        })
    }

    /// The port that holds this one's LID: itself, or a switch's port 0.
    pub(crate) fn addressed(&self) -> &Port {
        self.map
            .ports(self.node)
            .first()
            .filter(|_| self.node.is_switch())
            .unwrap_or(self.port)
    }

    /// Whether this is its node's lowest port.
    pub(crate) fn is_first(&self) -> bool {
        self.port.number() == u8::from(!self.node.is_switch())
    }

    /// Whether a view lists this port before the other.
    pub(crate) fn precedes(&self, other: &Self) -> bool {
        let key = |end: &Self| (super::rank(end.node), end.port.number());
        key(self) < key(other)
    }

    pub(crate) fn socket(&self) -> Socket {
        Socket::new(self.node.info().node_guid(), self.port.number())
    }

    pub(crate) fn guid(&self) -> Guid {
        match self.node.is_switch() {
            true => self.node.info().port_guid(),
            false => self.port.guid(),
        }
    }

    pub(crate) fn path(&self) -> Option<Path> {
        self.map.path_to_port(self.node, self.port)
    }

    pub(crate) fn facts(&self) -> Facts {
        let port = self.port;
        Facts {
            number: port.number(),
            state: port.is_read().then(|| port.state()),
            physical: port.is_read().then(|| port.physical_state()),
            rate: link_rate(self.map, port),
            lid: Some(self.addressed().lid()).filter(|lid| lid.is_unicast()),
            guid: Some(self.guid()).filter(|guid| guid.0 != 0),
        }
    }

    /// The rate that both ends have enabled, if the link is slower or narrower than that.
    pub(crate) fn allowed_megabits(&self) -> Option<u32> {
        let near = self.port.rates().filter(|_| self.port.is_up())?;
        match Diagnosis::of(
            PortState::ACTIVE,
            PhysicalState::LINK_UP,
            Some(near),
            self.peer()?.port.rates(),
        ) {
            Diagnosis::Degraded { allowed_megabits } => Some(allowed_megabits),
            _ => None,
        }
    }

    pub(crate) fn problem(&self) -> Option<Diagnosis> {
        let port = Some(self.port).filter(|port| port.is_read() && port.number() != 0)?;
        let far = self.peer().and_then(|peer| peer.port.rates());
        Some(Diagnosis::of(
            port.state(),
            port.physical_state(),
            port.rates(),
            far,
        ))
        .filter(|found| found.is_problem())
    }

    /// Whether this is one plane of an adapter's multi-plane port.
    pub(crate) fn is_plane(&self) -> bool {
        self.port
            .rates()
            .is_some_and(|rates| is_plane(self.node.info(), rates))
    }

    /// The link's rate or, for a plane, that of a cable whose planes all run as it does.
    pub(crate) fn cable_megabits(&self) -> Option<u32> {
        let planes = |end: Self| end.port.rates().map_or(1, planes_in_cable);
        Some(self.facts().megabits()? * planes(*self).max(self.peer().map_or(1, planes)))
    }

    /// What `--problems` lists the port for. With `--rate`, that replaces the best of both ends.
    pub(super) fn flaw(&self, least_megabits: Option<u32>) -> Option<Flaw> {
        let is_active = self.port.state() == PortState::ACTIVE && self.port.is_up();
        if let Some(least) = least_megabits.filter(|_| is_active && self.peer().is_some()) {
            let is_slow = self
                .cable_megabits()
                .is_none_or(|megabits| megabits < least);
            return is_slow.then_some(Flaw::BelowRate(least));
        }
        let mut ports = self.map.ports(self.node).iter();
        let is_lost_plane = self.is_plane() && !self.port.is_up() && ports.any(Port::is_up);
        (self.problem().map(Flaw::Link)).or(is_lost_plane.then_some(Flaw::LostPlane))
    }
}
