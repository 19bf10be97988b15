//! What ibportstate prints for each point that a command can reach.

use mad_core::port::{Action, End, Outcome, ReadError, Refusal, Setting, has_vendor_port_info};
use mad_core::route::Route;
use mad_core::types::Lid;

use super::block::{self, Blocks};
use super::{warn, warn_of};
use crate::args::ibportstate::IbportstateCommand;
use crate::args::{NodeSpec, Settings, Via};
use crate::base::failure::{Failure, Fallible, Kind, fail, failure};
use crate::base::text::{Text, put, text};
use crate::ops::ibportstate::{IbportstateReport, Reached, Written, lacks_vendor_info};
use crate::ops::result::Verdict;
use crate::render::ending;
use crate::render::page::{Page, say};

/// A route as libibmad writes it.
fn route_name(route: &Route) -> Text {
    match route {
        Route::Directed(path) => text!("DR path slid 65535; dlid 65535; {}", path),
        _ => text!("Lid {}", route.destination()),
    }
}

/// The route that the command names, unless it names a GUID.
pub(crate) fn named_route(node: &NodeSpec) -> Option<Route> {
    match node {
        NodeSpec::Lid(lid) => Some(Route::Lid(*lid)),
        NodeSpec::Path(path) => Some(Route::Directed(*path)),
        _ => None,
    }
}

/// With `-e` or `-d`, gives `ibps`'s own account of a failure.
pub(crate) fn explain(page: &mut Page<'_>, cause: &Failure) {
    if page.style.show_errors || page.style.trace_level != 0 {
        warn_of(page, cause);
    }
}

/// The failure of a request that the node refused.
fn refusal(request: &str) -> Failure {
    failure!(Rejected, "smp {} failed", request)
}

/// The failure of a request that got no answer.
fn silence(page: &mut Page<'_>, route: &Text, request: &str) -> Failure {
    warn(page, text!("mad_rpc: _do_madrpc failed; dport ({})", route));
    refusal(request)
}

/// The failure of a node that does not answer by this route.
pub(crate) fn no_node(page: &mut Page<'_>, route: &Route) -> Failure {
    silence(page, &route_name(route), "query nodeinfo")
}

/// Warns as libibumad and libibmad do of a port that cannot be opened.
pub(crate) fn cannot_open(
    page: &mut Page<'_>,
    via: &Via,
    cause: Kind,
    has_umad_module: bool,
) -> Failure {
    let (device, port) = (
        via.device.as_deref().unwrap_or("(null)"),
        via.port.unwrap_or(0),
    );
    if !has_umad_module {
        warn(
            page,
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
    warn(page, text!("mad_rpc_open_port: {}", step));
    failure!(Device, "Failed to open '{}' port '{}'", device, port)
}

pub(crate) fn print(
    page: &mut Page<'_>,
    report: &IbportstateReport,
    request: &IbportstateCommand,
    settings: &Settings,
) -> Fallible {
    let route = named_route(&request.node).unwrap_or(match report.source {
        Some(lid) if report.route.is_local() => Route::Lid(lid),
        _ => report.route,
    });
    let blocks = &mut Blocks {
        page,
        route: route_name(&route),
        port: request.port,
    };
    if matches!(report.reached, Reached::KeyOnExternalPort) {
        fail!(Refused, "Can't set M_Key fields on switch port != 0");
    }
    let is_switch = report.is_switch;
    say!(
        blocks.page,
        "{}{} PortInfo:\n",
        if request.change.is_empty() {
            ""
        } else {
            "Initial "
        },
        if is_switch { "Switch" } else { "CA/RT" }
    );
    let end = report.near.as_ref().map_err(|error| match error {
        ReadError::PortSilent if is_switch => blocks.silence("query port 0 portinfo"),
        ReadError::PortSilent => blocks.silence("query portinfo"),
        _ => refusal("query portinfo"),
    })?;
    blocks.show_end(end, settings)?;
    match &report.reached {
        Reached::AlreadyEnabled => say!(blocks.page, "Port is already in enable state\n"),
        Reached::TooManyHops => fail!(NotFound, "Too many hops"),
        Reached::Peer(ends) => {
            if let Route::Lid(_) = route {
                put!(
                    blocks.route,
                    " DR path slid {}; dlid 65535; 0",
                    report.source.unwrap_or(Lid(0))
                );
            }
            blocks.show_peer(ends.as_ref().map_err(Failure::clone)?.as_deref(), settings)?
        }
        Reached::Changed(written) => blocks.show_change(written, request)?,
        Reached::Read | Reached::KeyOnExternalPort => {}
    }
    Ok(())
}

impl Blocks<'_, '_> {
    fn silence(&mut self, request: &str) -> Failure {
        silence(self.page, &self.route, request)
    }

    fn show_end(&mut self, end: &End, settings: &Settings) -> Fallible {
        self.port_block(end, &end.info);
        if lacks_vendor_info(end, settings.vendor_attribute) {
            return Err(self.silence("query ext portinfo"));
        }
        if let Some(vendor) = end.vendor.info()
            && settings.vendor_attribute
            && has_vendor_port_info(&end.node)
        {
            self.vendor_block(vendor);
        }
        Ok(())
    }

    fn show_peer(&mut self, ends: Option<&(End, End)>, settings: &Settings) -> Fallible {
        put!(self.route, ",{}", self.port);
        let Some((near, far)) = ends else {
            return Err(self.silence("query nodeinfo"));
        };
        self.port = far.port;
        say!(self.page, "Peer PortInfo:\n");
        self.show_end(far, settings)?;
        block::warn_of_odd_rate(self.page, near, far);
        Ok(())
    }

    fn show_change(&mut self, written: &Written, request: &IbportstateCommand) -> Fallible {
        if request.change.action == Some(Action::Disable) {
            say!(self.page, "Disable may be irreversible\n");
        }
        let port = &written.port;
        let changed = match (&port.verdict, &port.particulars) {
            (Verdict::CutShort(failure), _) => return Err(failure.clone()),
            (Verdict::Unread(_), _) | (_, None) => return Err(refusal("query portinfo")),
            (_, Some(changed)) => changed,
        };
        // Where only a reply was lost, the reading that proved the change stands in for it.
        let proof = changed.latest.as_ref().filter(|_| port.is_good());
        let mut step = "set portinfo";
        let mut is_answered = false;
        match (written.vendor_reply.as_ref()).or(proof.and_then(|end| end.vendor.info())) {
            _ if request.change.values().get(Setting::Fdr10).is_none() => {}
            Some(vendor) => {
                say!(self.page, "\nAfter MLNXExtendedPortInfo set:\n");
                self.vendor_block(vendor);
                is_answered = true;
            }
            None => step = "set MLNX ext portinfo",
        }
        if let Some(info) = written.reply.as_ref().or(proof.map(|end| &end.info)) {
            say!(self.page, "\nAfter PortInfo set:\n");
            self.port_block(&changed.before, info);
            is_answered = true;
        }
        let Some(cause) = ending::failure(self.page, port) else {
            return Ok(());
        };
        let is_silent = match changed.ending {
            Some(Outcome::Rejected(_)) => false,
            Some(Outcome::Unknown) if written.reply.is_none() => true,
            Some(Outcome::NotTaken | Outcome::Refused(Refusal::NoVendorAttribute))
                if !is_answered =>
            {
                true
            }
            // ibportstate would not have noticed, and has no words for it.
            _ => return Err(cause),
        };
        explain(self.page, &cause);
        Err(if is_silent {
            self.silence(step)
        } else {
            refusal(step)
        })
    }
}
