//! Reaching the port as ibportstate would: through one local port, with no check for ambiguity.

use mad_core::port::Scope;
use mad_core::types::{PhysicalState, PortState};

use super::warn;
use crate::args::{Address, Node};
use crate::failure::{Failure, Outcome, failure};
use crate::host::Port;
use crate::locate::{Attempt, locate};
use crate::session::Session;

/// The local ports that `-C` and `-P` allow, and the one that libibumad would choose.
pub(super) struct Origin {
    allowed: Vec<Port>,
    pub(super) port: Port,
    /// If not, only a local target can be reached.
    pub(super) is_eligible: bool,
}

impl Origin {
    /// The first Active port; or else, in the first device with a port that is not Disabled, the
    /// first that is up, or the first of all.
    pub(super) fn choose(session: &mut Session<'_>) -> Outcome<Self> {
        const INELIGIBLE: u32 = u32::MAX - 1;
        session.find_devices()?;
        let allowed = session.allowed_ports(session.settings.port)?;
        let mut best = (u32::MAX, allowed[0]);
        for &port in &allowed {
            let rank = if session.foreign_kind(port).is_some() {
                u32::MAX
            } else if port.number == 0 || session.state(port) == Some(PortState::ACTIVE) {
                best = (0, port);
                break;
            } else {
                match session.physical_state(port) {
                    Some(PhysicalState::DISABLED) => INELIGIBLE,
                    state => 2 * port.device + u32::from(state != Some(PhysicalState::LINK_UP)),
                }
            };
            if rank < best.0 {
                best = (rank, port);
            }
        }
        let is_named = session.settings.device.is_some() && session.settings.port.is_some();
        Ok(Self {
            allowed,
            port: best.1,
            is_eligible: best.0 < INELIGIBLE || is_named,
        })
    }

    /// Surveys the port. The node has answered; its port may not have.
    pub(super) fn reach(
        &self,
        session: &mut Session<'_>,
        address: Address,
        scope: Scope,
        is_change: bool,
    ) -> Outcome<Attempt> {
        let through = |session: &mut Session<'_>, port: Port| {
            let device = Some(session.host.device_name(port.device).into());
            let settings = &mut session.settings;
            let named = (
                std::mem::replace(&mut settings.device, device),
                settings.port.replace(port.number),
            );
            let found = locate(session, address, scope, is_change);
            (session.settings.device, session.settings.port) = named;
            found
        };
        let found = through(session, self.port);
        // Another local port's LID means that port, unless a different node answers to it here:
        // a command that works with ibportstate must not act on another port.
        if let Node::Lid(lid) = address.node
            && !found
                .as_ref()
                .is_ok_and(|attempt| attempt.survey.target().route.is_local())
        {
            let answerer = found
                .as_ref()
                .ok()
                .and_then(|attempt| attempt.survey.node());
            for &port in &self.allowed {
                if session.holds_lid(port, lid)
                    && answerer
                        .is_none_or(|node| session.node_guid(port.device) == Some(node.node_guid()))
                {
                    return through(session, port);
                }
            }
        }
        found
    }
}

/// Warns as libibumad and libibmad do of a port that cannot be opened.
pub(super) fn cannot_open(session: &mut Session<'_>) -> Failure {
    if session
        .system
        .list_directory(c"/sys/class/infiniband_mad", &mut |_| {})
        .is_err()
    {
        warn(
            session,
            format_args!(
                "get_abi_version: can't read ABI version from /sys/class/infiniband_mad/abi_version \
                 (No such file or directory): is ib_umad module loaded?"
            ),
        );
    }
    let device = session.settings.device.take();
    let device = device.as_deref().unwrap_or("(null)");
    let port = session.settings.port.unwrap_or(0);
    warn(
        session,
        format_args!("mad_rpc_open_port: can't open UMAD port ({device}:{port})"),
    );
    failure!(Device, "Failed to open '{device}' port '{port}'")
}
