//! A port at the end of a route: what became of asking for it, and the words that address it.

use mad_core::port::{Action, Change, End, Plan, Refusal, Survey};
use mad_core::route::Route;
use mad_core::types::Guid;

use crate::base::built;
use crate::base::failure::{Failure, Kind};
use crate::base::text::{Text, text};
use crate::host::{Carrier, Port};

/// What is known of one local port's way to an address.
pub(crate) enum Fate {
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

impl Fate {
    /// The fate of a local port that could not be used.
    pub(super) fn of_local(failure: Failure) -> Self {
        match failure.kind {
            Kind::Unusable => Self::RuledOut(failure),
            _ => Self::Broken(failure),
        }
    }

    pub(crate) fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Unasked | Self::Answered => None,
            Self::RuledOut(failure)
            | Self::Silent(failure)
            | Self::Hidden(failure)
            | Self::Broken(failure) => Some(failure),
        }
    }
}

/// Boxed, since moving a whole spot takes much code.
pub(crate) type Spots = Vec<Box<Spot>>;

pub(crate) struct Spot {
    pub(crate) carrier: Carrier,
    /// The multi-plane port, if the route leaves by one of its planes.
    pub(crate) parent: Option<Port>,
    pub(crate) fate: Fate,
    /// The names of the carrier's two devices.
    pub(crate) device: Text,
    pub(super) via_device: Text,
    /// The options that a later command needs: for a local port, and for a remote one by GUID.
    pub(super) key_option: Text,
    pub(super) lasting_options: Text,
    /// Whether the route means something only with `-C` and `-P`.
    pub(super) needs_selection: bool,
    /// Whether the local port has a key other than the target's. No walk can begin there.
    pub(super) has_own_key: bool,
    /// Whether the route is a path that leads back to the adapter that it leaves by.
    pub(super) returns_home: bool,
    /// The node or port GUID that must answer.
    pub(super) expected: Option<Guid>,
    /// Whether every route to it uses a cable of the set that it is in.
    pub(crate) is_cut_off: bool,
    pub(crate) survey: Survey,
}

impl Spot {
    pub(crate) fn route(&self) -> &Route {
        &self.survey.target().route
    }

    /// Begins again, by another route.
    pub(super) fn set_route(&mut self, route: &Route) {
        let port = self.survey.target().port;
        self.survey = self.survey.redirected(route, port, self.survey.scope());
        self.fate = Fate::Unasked;
    }

    pub(crate) fn is_local(&self) -> bool {
        self.route().is_local()
    }

    /// Whether it is one plane of a local port that was named as a whole.
    pub(crate) fn is_plane_of_target(&self) -> bool {
        self.is_local() && self.carrier.port != self.carrier.via
    }

    pub(crate) fn has_answer(&self) -> bool {
        matches!(self.fate, Fate::Answered)
    }

    /// The port, if it has been read.
    pub(crate) fn end(&self) -> Option<&End> {
        self.survey.near().ok().filter(|_| self.has_answer())
    }

    /// Whether the route would be lost with the port's link.
    pub(crate) fn needs_port(&self) -> bool {
        self.survey.route_needs_port() || self.shares_cable()
    }

    /// Whether a path may have left this node by the port before it came back to it. The shortest
    /// way to the peer then needs the cable, although this path reaches it by another.
    pub(crate) fn may_loop_back(&self, end: &End) -> bool {
        match &end.route {
            Route::Directed(path) if end.is_switch() => {
                matches!(path.hops(), [_, between @ .., _] if between.contains(&end.port))
            }
            _ => self.returns_home,
        }
    }

    /// Whether the route leaves by a plane, and so may be another plane of the port's own cable.
    fn shares_cable(&self) -> bool {
        let leads_here = |far: &End| {
            let origin = self.survey.origin();
            origin.is_some_and(|origin| origin.node_guid() == far.node.node_guid())
        };
        self.parent.is_some()
            && !self.is_local()
            && self
                .end()
                .is_some_and(|end| !end.is_switch() || self.survey.far().is_ok_and(leads_here))
    }

    /// Applies the guards that mad-core cannot, since they need to know of other ports.
    pub(crate) fn guard_route(&self, end: &End, change: &Change) -> Result<(), Refusal> {
        let Ok(plan) = Plan::new(end, change) else {
            return Ok(());
        };
        let is_stranded = self.is_cut_off || self.shares_cable();
        if is_stranded && plan.action() == Some(Action::Disable) {
            return Err(Refusal::DisablesOwnRoute);
        }
        if plan.retrains() && (self.is_cut_off || (is_stranded && plan.values().has_rates())) {
            return Err(Refusal::RetrainsOwnRoute);
        }
        Ok(())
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

    /// The words that address the node by `route`, up to the port's number.
    fn node_by(&self, route: &Route) -> Text {
        let mut words = self.key_option.clone();
        if route.is_local() {
            // The far end of a remote port's cable is one plane.
            let device = if self.is_local() {
                &self.device
            } else {
                &self.via_device
            };
            return text!("{}{}/", words, device);
        }
        if self.needs_selection {
            words = text!(
                "{}-C {} -P {} ",
                words,
                &self.via_device,
                self.carrier.via.number
            );
        }
        match (route, self.survey.node()) {
            (Route::Directed(path), _) => text!("{}-D {} ", words, path),
            (Route::Combined { .. }, Some(node)) => text!("{}-G {} ", words, node.node_guid()),
            _ => text!("{}{} ", words, route.destination()),
        }
    }

    /// The words that address the port by the route that was used.
    pub(crate) fn address(&self) -> Text {
        text!("{}{}", self.node_by(self.route()), self.number())
    }

    /// The words that address a node of this spot's fabric for good, up to a port's number. A path
    /// or a LID can mean another node tomorrow, so they give its GUID wherever that can be found.
    pub(crate) fn lasting_node(&self, end: &End) -> Text {
        let can_walk = built::WALK && !self.has_own_key;
        let guid = end.node.node_guid();
        match end.route {
            Route::Directed(_) if end.route.is_local() || !can_walk || guid == Guid(0) => {
                self.node_by(&end.route)
            }
            _ => text!("{}-G {} ", &self.lasting_options, guid),
        }
    }

    /// The words that address the port for good.
    pub(crate) fn lasting_address(&self) -> Text {
        match self.end() {
            Some(end) => text!("{}{}", self.lasting_node(end), self.number()),
            None => self.address(),
        }
    }

    /// The words that address this one plane of a local port.
    pub(crate) fn plane_address(&self) -> Text {
        text!("{}{}", &self.key_option, self.via_name())
    }

    /// The options of a later command that is about this spot's whole fabric.
    pub(crate) fn fabric_options(&self) -> &Text {
        &self.lasting_options
    }

    /// A short name among others: a local port's, or else a remote one's node and number.
    pub(crate) fn label(&self) -> Text {
        match self.survey.node() {
            _ if self.is_local() => text!("{}/{}", &self.device, self.number()),
            Some(node) => text!("{} port {}", node.node_guid(), self.number()),
            None => self.address(),
        }
    }
}
