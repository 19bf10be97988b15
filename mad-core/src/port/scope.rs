//! Which port to read, and how much around it.

use super::change::{Action, Change};
use crate::route::Route;
use crate::types::{Key, Lid};

/// A port, and how to talk to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    /// The M_Key for every request, if one is known.
    pub key: Option<Key>,
    /// The local port's LID, without which the peer of a switch addressed by LID is unreachable.
    pub source: Lid,
    /// The port's number. On an adapter, 0 is the port that the route arrives by.
    pub port: u8,
    /// Whether the route leaves by one plane of a multi-plane port. The planes of a cable may go
    /// down together, so the route then needs them all.
    pub by_plane: bool,
    /// The way to the node.
    pub route: Route,
}

impl Target {
    /// A target with no key and no source LID.
    pub const fn new(route: Route, port: u8) -> Self {
        Self {
            route,
            port,
            key: None,
            by_plane: false,
            source: Lid(0),
        }
    }

    pub(super) fn header_key(&self) -> Key {
        self.key.unwrap_or(Key(0))
    }
}

/// When to ask for Mellanox's ExtendedPortInfo.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Vendor {
    /// Not at all.
    Never,
    /// Of devices that are known to have it.
    IfKnown,
    /// Of the target, whatever it is; of its peer, if that is known to have it.
    Always,
}

/// How much a survey reads besides the port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scope {
    /// The far end of the link.
    pub peer: bool,
    /// With [`peer`](Self::peer): the far end is not worth a wait, so a silent one delays the
    /// survey by 200 ms at most.
    pub glance: bool,
    /// The vendor attribute, which tells FDR10 from QDR.
    pub vendor: Vendor,
    /// The local node, so that the caller can check which port it is talking through.
    pub origin: bool,
    /// All that [`Survey::route_need`](super::Survey::route_need) can depend on: whether the route
    /// loops through the port, its replies leave by it, or it leads back to the local node.
    pub route: bool,
}

impl Scope {
    /// The port alone: two round trips.
    pub const PORT: Self = Self {
        peer: false,
        glance: false,
        vendor: Vendor::Never,
        origin: false,
        route: false,
    };

    /// Both ends: four round trips.
    pub const LINK: Self = Self {
        peer: true,
        vendor: Vendor::IfKnown,
        ..Self::PORT
    };

    /// What it takes to plan and guard this change.
    pub fn for_change(change: &Change) -> Self {
        // What a retrain will do depends on the values that both ends hold already.
        let judges_rates = change.names_rates() || change.may_retrain();
        Self {
            peer: judges_rates,
            glance: judges_rates && !change.names_rates(),
            vendor: match judges_rates {
                _ if change.names_vendor_field() => Vendor::Always,
                true => Vendor::IfKnown,
                false => Vendor::Never,
            },
            origin: false,
            route: change.may_retrain() || change.action == Some(Action::Disable),
        }
    }
}
