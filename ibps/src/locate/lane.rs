//! A port at the end of a route: what became of asking for it, and the words that address it.

use mad_core::cabling::Socket;
use mad_core::port::{End, Survey};
use mad_core::route::Route;
use mad_core::types::Guid;

use super::Lasting;
use crate::base::failure::{Failure, Kind};
use crate::base::port_address::{AccessOptions, NodeBy, PortAddress};
use crate::base::text::{Text, text};
use crate::host::{Carrier, LocalPort};

/// A port as its user means it.
pub(crate) struct Located {
    /// One, or one for each plane of a multi-plane port.
    pub(crate) lanes: Vec<Lane>,
}

/// A port that is meant and cannot be asked anything, such as a rail whose card has no device.
#[derive(Clone)]
pub(crate) struct Absent {
    pub(crate) label: Text,
    pub(crate) why: Text,
}

/// Every lane of some ports, in order.
pub(crate) fn lanes_of(ports: &mut [Located]) -> Vec<&mut Lane> {
    ports.iter_mut().flat_map(|port| &mut port.lanes).collect()
}

/// What is known of one local port's way to an address.
pub(super) enum Trial {
    Unasked,
    /// The local port cannot lead there: it has no link, or can never send SMPs.
    RuledOut(Failure),
    /// The local port works, and the address leads nowhere through it.
    Silent(Failure),
    /// The way to a LID could be followed only as far as a silent node. Its own multi-plane port
    /// has one LID space, but beside any other port it is as [`Self::Broken`].
    Hidden(Failure),
    /// A node said who it is. Its port may still be unread.
    Answered,
    /// The local port could not be asked, or what answered did not say who it is. The address may
    /// mean anything through it.
    Broken(Failure),
}

impl Trial {
    /// The trial of a local port that could not be used.
    pub(super) fn of_local(failure: Failure) -> Self {
        match failure.kind {
            Kind::Unusable => Self::RuledOut(failure),
            _ => Self::Broken(failure),
        }
    }

    pub(super) fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Unasked | Self::Answered => None,
            Self::RuledOut(failure)
            | Self::Silent(failure)
            | Self::Hidden(failure)
            | Self::Broken(failure) => Some(failure),
        }
    }
}

/// One port or plane, the one route by which it is reached, and its reading.
pub(crate) struct Lane {
    pub(crate) carrier: Carrier,
    /// The multi-plane port, if the route leaves by one of its planes.
    pub(crate) parent: Option<LocalPort>,
    pub(crate) survey: Survey,
    /// Whether the route was chosen to avoid the cables of the other ports that are meant.
    pub(crate) is_detoured: bool,
    /// The names of the carrier's two devices.
    pub(crate) device: Text,
    pub(super) via_device: Text,
    /// Whether a later command needs `-y`.
    pub(super) asks_key: bool,
    /// If there is a key and it may not leave by the carrier: what the user can do about that.
    pub(super) withheld_key: Option<Text>,
    /// The same for a local port, which needs no key itself but reads its peer without it.
    pub(crate) withholds_key_from_peer: bool,
    /// Whether the route means something only with `-C` and `-P`.
    pub(super) needs_selection: bool,
    pub(super) lasting: Lasting,
    /// The node or port GUID that must answer.
    pub(super) expected: Option<Guid>,
    /// If the port has no link and is meant on the baseline's word: the far end in the file.
    pub(crate) saved_peer: Option<Socket>,
    pub(super) trial: Trial,
}

impl Lane {
    pub(crate) fn route(&self) -> &Route {
        &self.survey.target().route
    }

    /// Begins again, by another route.
    pub(super) fn set_route(&mut self, route: &Route) {
        let port = self.survey.target().port;
        self.survey = self.survey.redirected(route, port, self.survey.scope());
        self.trial = Trial::Unasked;
    }

    pub(crate) fn is_local(&self) -> bool {
        self.route().is_local()
    }

    /// Whether it is one plane of a local port that was named as a whole.
    pub(crate) fn is_plane_of_target(&self) -> bool {
        self.is_local() && self.carrier.port != self.carrier.via
    }

    /// Whether it is that port of a named node, or the whole which that is a plane of.
    pub(super) fn covers(&self, node: Guid, number: u8) -> bool {
        self.expected == Some(node) && (self.is_plane_of_target() || self.number() == number)
    }

    pub(super) fn has_answer(&self) -> bool {
        matches!(self.trial, Trial::Answered)
    }

    /// The port, if it has been read.
    pub(crate) fn end(&self) -> Option<&End> {
        self.survey.near().ok().filter(|_| self.has_answer())
    }

    /// The port's number, as it is typed.
    pub(crate) fn number(&self) -> u8 {
        match self.end() {
            _ if self.is_plane_of_target() => self.carrier.port.number,
            Some(end) => end.port,
            None => self.survey.target().port,
        }
    }

    /// The local port that the requests leave by, as `mlx5_0/1`.
    pub(crate) fn via_name(&self) -> Text {
        text!("{}/{}", &self.via_device, self.carrier.via.number)
    }

    /// The options that choose that port.
    pub(super) fn selection(&self) -> Text {
        let (device, port) = match self.is_local() {
            true => (&self.device, self.carrier.port),
            false => (&self.via_device, self.carrier.via),
        };
        text!("-C {} -P {}", device, port.number)
    }

    /// The options of a later command that is about this lane's whole fabric.
    pub(crate) fn fabric_access(&self) -> AccessOptions {
        AccessOptions {
            asks_key: self.asks_key,
            device: self.needs_selection.then(|| self.device.clone()),
            port: None,
        }
    }

    /// A port of the node at the end of a route from this lane's local port.
    pub(crate) fn address_by(&self, route: &Route, number: u8) -> PortAddress {
        let selects = self.needs_selection && !route.is_local();
        let node = match route {
            _ if route.is_local() && self.is_local() => NodeBy::Device(self.device.clone()),
            // The far end of a remote port's cable is one plane.
            _ if route.is_local() => NodeBy::Device(self.via_device.clone()),
            Route::Directed(path) => NodeBy::Path(*path),
            _ => NodeBy::Lid(route.destination()),
        };
        let mut address = PortAddress {
            access: AccessOptions {
                asks_key: self.asks_key,
                device: selects.then(|| self.via_device.clone()),
                port: selects.then_some(self.carrier.via.number),
            },
            node,
            numbers: vec![number],
        };
        // No words say "by LID, and then by path".
        if let (Route::Combined { .. }, Some(node)) = (route, self.survey.node()) {
            address.node = NodeBy::Guid(node.node_guid());
        }
        address
    }

    /// The port, by the route that was used.
    pub(crate) fn address(&self) -> PortAddress {
        self.address_by(self.route(), self.number())
    }

    /// This one plane of a local port.
    pub(crate) fn plane_address(&self) -> PortAddress {
        let mut address = self.address_by(&Route::LOCAL, self.carrier.via.number);
        address.node = NodeBy::Device(self.via_device.clone());
        address
    }

    /// A short name among others: a local port's, or else a remote one's node and number.
    pub(crate) fn label(&self) -> Text {
        match self.survey.node() {
            _ if self.is_local() => text!("{}/{}", &self.device, self.number()),
            Some(node) => text!("{} port {}", node.node_guid(), self.number()),
            None => Text::of(&self.address()),
        }
    }
}
