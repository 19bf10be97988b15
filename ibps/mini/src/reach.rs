//! Reading a port through the chosen local one, by the route that its address gives.

use mad_core::client::{Client, ClientError, Transport};
use mad_core::exchange::{Machine, Slot};
use mad_core::find::{LidLookup, LidTrace};
use mad_core::port::{End, Member, Scope, Survey, Target, Vendor};
use mad_core::route::Route;
use mad_core::smp::NodeInfo;
use mad_core::types::{Key, Lid, NodeType};
use umad_sys::Errno;

use crate::halt::Halt;
use crate::sysfs::LocalPort;
use crate::words::{Addressee, Errand};

/// Reads the port, and makes sure that it is the one that was meant.
#[inline(never)]
pub(crate) fn survey(
    client: &mut Client<impl Transport<Error = Errno>>,
    errand: &Errand<'_>,
    local: &LocalPort<'_>,
    node: &Addressee,
) -> Result<Survey, Halt> {
    let route = match *node {
        Addressee::Local => Route::LOCAL,
        Addressee::Path(path) => Route::Directed(path),
        // No reply could come back.
        Addressee::Lid(_) if local.value("lid") == 0 => return Err(Halt::SilentLid),
        Addressee::Lid(lid) => Route::Lid(lid),
        Addressee::Guid(guid) => {
            let sa = Lid(local.value("sm_lid"));
            let mut lookup = LidLookup::new(guid, errand.port, sa, local.gid().to_be_bytes());
            if local.is_active() && sa.is_unicast() {
                client.sa_service_level = local.value("sm_sl") as u8;
                drive(client, &mut lookup)?;
            }
            Route::Lid(lookup.found().ok_or(Halt::UnknownGuid)?)
        }
    };
    let mut target = Target::new(route, errand.port);
    (target.key, target.source) = (errand.key, Lid(local.value("lid")));
    let mut scope = match errand.change.is_empty() {
        true => Scope::LINK,
        false => Member::scope(&errand.change),
    };
    if errand.options.until.is_some() && scope.vendor == Vendor::Never {
        scope.vendor = Vendor::IfKnown;
    }
    scope.origin = !route.is_local();
    let mut survey = Survey::new(target, scope);
    drive(client, &mut survey)?;

    let origin = if route.is_local() {
        survey.node()
    } else {
        survey.origin()
    };
    if origin.is_some_and(|origin| !is_port(origin, local)) {
        return Err(Halt::StaleDeviceNode);
    }
    match (*node, survey.node()) {
        // A driver that refuses SMPs, as a virtual function's does, looks like silence.
        (Addressee::Local, None) => Err(Halt::Device(Errno::ETIMEDOUT)),
        // An XDR fabric need not deliver SMPs by LID.
        (Addressee::Lid(_), None) if !survey.is_heard() => Err(Halt::SilentLid),
        // The subnet administrator's records can be stale.
        (Addressee::Guid(guid), Some(info)) if info.node_guid() == guid => Ok(survey),
        (Addressee::Guid(guid), Some(info)) if info.port_guid() == guid => {
            match errand.port == 0 || is_entered_by(info, errand.port) {
                true => Ok(survey),
                false => Err(Halt::GuidOfOtherPort),
            }
        }
        (Addressee::Guid(_), _) => Err(Halt::UnknownGuid),
        _ => Ok(survey),
    }
}

/// Reads a remote adapter's port again, by the path that its LID takes. Adapters do not forward, so
/// only a path shows the guards what the port is cabled to.
pub(crate) fn enter_by_path(
    client: &mut Client<impl Transport<Error = Errno>>,
    survey: &mut Survey,
    local_port: u8,
) -> Result<(), Halt> {
    let target = *survey.target();
    let guid_of = |survey: &Survey| survey.near().ok().and_then(End::port_guid);
    // A switch with another key would count each request as an attack.
    let has_no_keys = target.key.is_none() && !survey.is_behind_silence();
    let guid = guid_of(survey)
        .filter(|_| has_no_keys)
        .ok_or(Halt::UnknownPeer)?;
    let mut trace = LidTrace::new(target.route.destination(), local_port, Key(0));
    drive(client, &mut trace)?;
    let path = Route::Directed(trace.found().ok_or(Halt::UnknownPeer)?);
    *survey = survey.redirected(&path, target.port, survey.scope());
    drive(client, survey)?;
    match guid_of(survey) == Some(guid) && survey.far().is_ok() {
        true => Ok(()),
        false => Err(Halt::UnknownPeer),
    }
}

fn is_entered_by(info: &NodeInfo, port: u8) -> bool {
    info.node_type() == NodeType::SWITCH || info.local_port_num() == port
}

/// Whether the local node is who sysfs says it is. A hand-made device node can lead elsewhere.
fn is_port(info: &NodeInfo, local: &LocalPort<'_>) -> bool {
    let node = local.node_guid();
    let is_same_node = node.0 == 0 || node == info.node_guid();
    info.port_guid() == local.guid() || (is_same_node && is_entered_by(info, local.number))
}

pub(crate) fn drive(
    client: &mut Client<impl Transport<Error = Errno>>,
    machine: &mut dyn Machine,
) -> Result<(), Halt> {
    // As many as ibps has, so that a brief fall of a link is seen while other requests go unanswered.
    let slots = &mut [Slot::EMPTY; 8];
    client.run_in(slots, machine).map_err(|error| match error {
        ClientError::Transport(error) => Halt::Device(error),
        ClientError::Stalled => Halt::NeedsLid,
        _ => Halt::Device(Errno::EIO),
    })
}
