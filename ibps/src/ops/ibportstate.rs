//! An `ibportstate` command: through one local port, with no guards.

use mad_core::port::{Action, End, Options, ReadError, Setting, has_vendor_port_info};
use mad_core::route::{Path, Route};
use mad_core::smp::{MlnxExtendedPortInfo, PortInfo};
use mad_core::types::{Lid, NodeType, PhysicalState, PortState};

use super::change::{ChangedPort, result_of};
use super::run::{Run, members_of};
use crate::args::ibportstate::IbportstateCommand;
use crate::args::{NodeSpec, Via};
use crate::base::failure::Fallible;
use crate::fabric::Fabric;
use crate::host::{Host, LocalPort};
use crate::locate::{Lane, Locator, Purpose};

/// The local port that libibumad would choose.
pub(crate) struct Origin {
    allowed: Vec<LocalPort>,
    pub(crate) port: LocalPort,
    /// False if libibumad would find none. The port then serves for a local target.
    pub(crate) is_eligible: bool,
}

/// How far the command came, once the node had answered.
pub(crate) enum Reached {
    KeyOnExternalPort,
    /// The port was read or not, and nothing more was to be done.
    Read,
    AlreadyEnabled,
    TooManyHops,
    /// A query of a switch's Active port, and the second reading that took in its peer.
    /// It has both ends, unless either was silent.
    Peer(Fallible<Option<Box<(End, End)>>>),
    Changed(Box<Written>),
}

/// A change, and the port's good replies to its Sets.
pub(crate) struct Written {
    pub(crate) port: ChangedPort,
    pub(crate) reply: Option<PortInfo>,
    pub(crate) vendor_reply: Option<MlnxExtendedPortInfo>,
}

pub(crate) struct IbportstateReport {
    pub(crate) route: Route,
    pub(crate) is_switch: bool,
    pub(crate) near: Result<End, ReadError>,
    /// The local port's LID.
    pub(crate) source: Option<Lid>,
    pub(crate) reached: Reached,
}

/// The first Active port; or else, in the first device with a port that is not Disabled, the first
/// that is up, or the first of all.
pub(crate) fn origin(host: &mut Host<'_>, via: &Via) -> Fallible<Origin> {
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

pub(crate) fn run(
    fabric: &mut Fabric<'_>,
    origin: &Origin,
    request: &IbportstateCommand,
) -> Fallible<IbportstateReport> {
    let lane = reach(fabric, origin, request)?;
    lane.check_key_is_sent(&request.change)?;
    let node = lane.survey.node();
    let is_switch = node.is_some_and(|node| node.node_type() == NodeType::SWITCH);
    Ok(IbportstateReport {
        route: *lane.route(),
        is_switch,
        near: lane.survey.near().copied(),
        source: fabric.host.lid(lane.carrier.port, "lid"),
        reached: carry_out(fabric, &lane, is_switch, request),
    })
}

/// Surveys the port. The node has answered; its port may not have.
fn reach(fabric: &mut Fabric<'_>, origin: &Origin, request: &IbportstateCommand) -> Fallible<Lane> {
    let (mut local, mut holders) = (origin.port, origin.allowed.iter());
    loop {
        let via = Via {
            port: Some(local.number),
            ..Via::device(fabric.host.device_name(local.device))
        };
        let found = Locator::new(fabric, &via, Purpose::Unguarded(&request.change))
            .find_one(&request.node, request.port);
        let node = found.as_ref().ok().and_then(|lane| lane.survey.node());
        let host = &mut fabric.host;
        // Another local port's LID means that port, unless a different node answers to it here:
        // a command that works with ibportstate must not act on another port.
        let holder = match request.node {
            NodeSpec::Lid(lid) if !host.holds_lid(local, lid) => holders.find(|&&port| {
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
    asks && has_vendor_port_info(&end.node) && end.vendor.info().is_none()
}

fn carry_out(
    fabric: &mut Fabric<'_>,
    lane: &Lane,
    is_switch: bool,
    request: &IbportstateCommand,
) -> Reached {
    let change = &request.change;
    let sets_key = [Setting::MKey, Setting::MKeyLease, Setting::MKeyProtect]
        .iter()
        .any(|&field| change.values().get(field).is_some());
    if is_switch && request.port != 0 && sets_key {
        return Reached::KeyOnExternalPort;
    }
    let asks = fabric.settings.vendor_attribute;
    let Some(end) = lane.end().filter(|end| !lacks_vendor_info(end, asks)) else {
        return Reached::Read;
    };
    if change.is_empty() {
        let has_peer = end.is_external() && end.info.port_state() == PortState::ACTIVE;
        return if has_peer {
            read_peer(fabric, lane)
        } else {
            Reached::Read
        };
    }
    if change.action == Some(Action::EnableIfDisabled)
        && end.info.port_physical_state() != PhysicalState::DISABLED
    {
        return Reached::AlreadyEnabled;
    }
    let mut options = Options::DEFAULT;
    (options.force, options.verbatim) = (true, true);
    let mut run = Run::new(members_of([lane], change), options, None);
    run.drive(fabric);
    let control = run.batch.members()[0].control();
    Reached::Changed(Box::new(Written {
        port: result_of(&run, 0, lane, options),
        reply: control.reply().copied(),
        vendor_reply: control.vendor_reply().copied(),
    }))
}

/// Only now, so that no other peer is probed: it could be slow to fail, or have another M_Key.
fn read_peer(fabric: &mut Fabric<'_>, lane: &Lane) -> Reached {
    if matches!(lane.route(), Route::Directed(path) if path.hops().len() == Path::MAX_HOPS) {
        return Reached::TooManyHops;
    }
    let mut scope = lane.survey.scope();
    (scope.peer, scope.glance) = (true, false);
    let mut survey = lane.survey.repeated(scope);
    let driven = fabric.drive(lane.carrier.via, &mut survey);
    let ends = survey.near().ok().zip(survey.far().ok());
    Reached::Peer(driven.map(|()| ends.map(|(near, far)| Box::new((*near, *far)))))
}
