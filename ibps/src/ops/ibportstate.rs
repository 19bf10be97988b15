//! The course of an `ibportstate` command: through one local port, with no guards.

use mad_core::port::{Action, End, Options, Scope, Setting, Survey, Vendor, has_vendor_port_info};
use mad_core::route::{Path, Route};
use mad_core::types::{Lid, NodeType, PhysicalState, PortState};

use super::report::PortReport;
use super::together;
use crate::args::ibportstate::Request;
use crate::args::{Node, Via};
use crate::base::failure::Outcome;
use crate::fabric::Fabric;
use crate::host::{Host, Port};
use crate::locate::{Locator, Spot};

/// The local port that libibumad would choose.
pub(crate) struct Origin {
    allowed: Vec<Port>,
    pub(crate) port: Port,
    /// False if libibumad would find none. The port then serves for a local target.
    pub(crate) is_eligible: bool,
}

/// How far the command came, once the node had answered.
pub(crate) enum Course {
    KeyOnExternalPort,
    /// The port was read or not, as its report shows, and nothing more was to be done.
    Read,
    AlreadyEnabled,
    TooManyHops,
    /// A query of a switch's Active port, and the second reading that took in its peer.
    Peer(Outcome<Box<Survey>>),
    Changed,
}

pub(crate) struct Report {
    pub(crate) port: Box<PortReport>,
    /// The local port's LID.
    pub(crate) source: Option<Lid>,
    pub(crate) course: Course,
}

/// The first Active port; or else, in the first device with a port that is not Disabled, the first
/// that is up, or the first of all.
pub(crate) fn origin(host: &mut Host<'_>, via: &Via) -> Outcome<Origin> {
    const DISABLED: u32 = u32::MAX - 1;
    host.find_devices()?;
    let allowed = host.allowed_ports(via, via.port)?;
    let (mut best, mut best_rank) = (allowed[0], u32::MAX);
    for &port in &allowed {
        if host.foreign_kind(port).is_some() {
            continue;
        }
        if port.number == 0 || host.state(port) == Some(PortState::ACTIVE) {
            (best, best_rank) = (port, 0);
            break;
        }
        let rank = match host.physical_state(port) {
            Some(PhysicalState::DISABLED) => DISABLED,
            state => 2 * port.device + u32::from(state != Some(PhysicalState::LINK_UP)),
        };
        if rank < best_rank {
            (best, best_rank) = (port, rank);
        }
    }
    Ok(Origin {
        allowed,
        port: best,
        is_eligible: best_rank < DISABLED,
    })
}

pub(crate) fn run(fabric: &mut Fabric<'_>, origin: &Origin, request: &Request) -> Outcome<Report> {
    let mut port = PortReport::new(reach(fabric, origin, request)?);
    let source = fabric.host.lid(port.spot.carrier.port, "lid");
    let course = carry_out(fabric, &mut port, request);
    Ok(Report {
        port,
        source,
        course,
    })
}

/// Surveys the port. The node has answered; its port may not have.
fn reach(fabric: &mut Fabric<'_>, origin: &Origin, request: &Request) -> Outcome<Box<Spot>> {
    let mut scope = Scope::for_change(&request.change);
    // The near end of the cable is the best witness of a retrain that cuts the route.
    scope.peer &= scope.route;
    scope.glance = scope.peer;
    if scope.vendor == Vendor::Never {
        scope.vendor = Vendor::IfKnown;
    }
    let (mut local, mut holders) = (origin.port, origin.allowed.iter());
    loop {
        let via = Via {
            port: Some(local.number),
            ..Via::device(fabric.host.device_name(local.device))
        };
        let found = Locator::new(fabric, &via, scope, !request.change.is_empty())
            .find_one(&request.node, request.port);
        let node = found.as_ref().ok().and_then(|spot| spot.survey.node());
        let host = &mut fabric.host;
        // Another local port's LID means that port, unless a different node answers to it here:
        // a command that works with ibportstate must not act on another port.
        let holder = match request.node {
            Node::Lid(lid) if !host.holds_lid(local, lid) => holders.find(|&&port| {
                host.holds_lid(port, lid)
                    && node.is_none_or(|node| host.node_guid(port.device) == Some(node.node_guid()))
            }),
            _ => None,
        };
        match holder {
            Some(&port) => local = port,
            None => return found,
        }
    }
}

/// Whether the vendor attribute was asked for and not given, which ends ibportstate.
pub(crate) fn lacks_vendor_info(end: &End, asks: bool) -> bool {
    asks && has_vendor_port_info(&end.node) && end.vendor.is_none()
}

fn carry_out(fabric: &mut Fabric<'_>, port: &mut Box<PortReport>, request: &Request) -> Course {
    let change = &request.change;
    let is_switch = port
        .spot
        .survey
        .node()
        .is_some_and(|node| node.node_type() == NodeType::SWITCH);
    let sets_key = [Setting::MKey, Setting::MKeyLease, Setting::MKeyProtect]
        .iter()
        .any(|&field| change.values().get(field).is_some());
    if is_switch && request.port != 0 && sets_key {
        return Course::KeyOnExternalPort;
    }
    let asks = fabric.settings.vendor_attribute;
    let Some(end) = port.spot.end().filter(|end| !lacks_vendor_info(end, asks)) else {
        return Course::Read;
    };
    if change.is_empty() {
        let has_peer = end.is_external() && end.info.port_state() == PortState::ACTIVE;
        return if has_peer {
            read_peer(fabric, &port.spot)
        } else {
            Course::Read
        };
    }
    if change.action == Some(Action::EnableIfDisabled)
        && end.info.port_physical_state() != PhysicalState::DISABLED
    {
        return Course::AlreadyEnabled;
    }
    let mut options = Options::DEFAULT;
    (options.force, options.verbatim) = (true, true);
    port.begin(change, options);
    together::drive(fabric, std::slice::from_mut(port), &|_| true, None);
    Course::Changed
}

/// Only now, so that no other peer is probed: it could be slow to fail, or have another M_Key.
fn read_peer(fabric: &mut Fabric<'_>, spot: &Spot) -> Course {
    if matches!(spot.route(), Route::Directed(path) if path.hops().len() == Path::MAX_HOPS) {
        return Course::TooManyHops;
    }
    let mut scope = spot.survey.scope();
    (scope.peer, scope.glance) = (true, false);
    let mut survey = Box::new(spot.survey.repeated(scope));
    Course::Peer(
        fabric
            .drive(spot.carrier.via, &mut *survey)
            .map(|()| survey),
    )
}
