//! Reaching the port as ibportstate would: through one local port, with no check for ambiguity.

use mad_core::port::Scope;
use mad_core::types::{PhysicalState, PortState};

use super::warn;
use crate::args::{Address, Node};
use crate::failure::{Failure, Kind, Outcome, failure};
use crate::host::Port;
use crate::locate::{Attempt, locate};
use crate::session::Session;
use crate::text::{Text, text};

/// The local ports that `-C` and `-P` allow.
pub(super) fn allowed_ports(session: &mut Session<'_>) -> Outcome<Vec<Port>> {
    session.find_devices()?;
    session.allowed_ports(session.settings.port)
}

/// libibumad's choice: the first Active port; or else, in the first device with a port that is not
/// Disabled, the first that is up, or the first of all. `allowed` is not empty.
///
/// The flag is false if libibumad would find none. The port then serves for a local target.
#[inline(never)]
pub(super) fn first_active(session: &mut Session<'_>, allowed: &[Port]) -> (Port, bool) {
    const DISABLED: u32 = u32::MAX - 1;
    let (mut best, mut best_rank) = (allowed[0], u32::MAX);
    for &port in allowed {
        if session.foreign_kind(port).is_some() {
            continue;
        }
        if port.number == 0 || session.state(port) == Some(PortState::ACTIVE) {
            return (port, true);
        }
        let rank = match session.physical_state(port) {
            Some(PhysicalState::DISABLED) => DISABLED,
            state => 2 * port.device + u32::from(state != Some(PhysicalState::LINK_UP)),
        };
        if rank < best_rank {
            (best, best_rank) = (port, rank);
        }
    }
    (best, best_rank < DISABLED)
}

/// Surveys the port from `origin`. The node has answered; its port may not have.
#[inline(never)]
pub(super) fn reach(
    session: &mut Session<'_>,
    allowed: &[Port],
    mut origin: Port,
    address: &Address,
    scope: Scope,
    is_change: bool,
) -> Outcome<Box<Attempt>> {
    let mut holders = allowed.iter();
    loop {
        session.settings.device = Some(Text::of(session.host.device_name(origin.device)));
        session.settings.port = Some(origin.number);
        let found = locate(session, address, scope, is_change);
        let survey = found.as_ref().ok().map(|attempt| &attempt.survey);
        // Another local port's LID means that port, unless a different node answers to it here:
        // a command that works with ibportstate must not act on another port.
        let holder = match address.node {
            Node::Lid(lid) if !session.holds_lid(origin, lid) => holders.find(|&&port| {
                session.holds_lid(port, lid)
                    && survey
                        .and_then(|survey| survey.node())
                        .is_none_or(|node| session.node_guid(port.device) == Some(node.node_guid()))
            }),
            _ => None,
        };
        match holder {
            Some(&port) => origin = port,
            None => return found,
        }
    }
}

/// Warns as libibumad and libibmad do of a port that cannot be opened.
#[inline(never)]
pub(super) fn cannot_open(
    session: &mut Session<'_>,
    cause: Kind,
    device: &str,
    port: u8,
) -> Failure {
    if session
        .system
        .list_directory(c"/sys/class/infiniband_mad", &mut |_| {})
        .is_err()
    {
        warn(
            session,
            text!(
                "get_abi_version: can't read ABI version from /sys/class/infiniband_mad/abi_version \
                 (No such file or directory): is ib_umad module loaded?"
            ),
        );
    }
    let step = match cause {
        Kind::Unusable => text!("client_register for mgmt 1 failed"),
        _ => text!("can't open UMAD port ({}:{})", device, port),
    };
    warn(session, text!("mad_rpc_open_port: {}", step));
    failure!(Device, "Failed to open '{}' port '{}'", device, port)
}
