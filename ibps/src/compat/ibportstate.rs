//! The course of an `ibportstate` command.

use mad_core::port::{
    Action, Change, Control, End, Options, Outcome as Ending, ReadError, Refusal, Scope, Setting,
    Survey, Vendor, has_vendor_port_info,
};
use mad_core::route::{Path, Route};
use mad_core::smp::NodeInfo;
use mad_core::types::{Lid, NodeType, PhysicalState, PortState};

use super::block::{self, Place};
use super::reach::{Origin, cannot_open};
use super::{command, warn};
use crate::args::scan::Opt;
use crate::args::{Line, Node};
use crate::failure::{Failure, Kind, Outcome, fail, failure};
use crate::locate::Attempt;
use crate::render::outcome::judge;
use crate::session::{Session, say};

pub(super) fn run(
    session: &mut Session<'_>,
    line: &Line<'_>,
    destination: &[u8],
    port: &[u8],
    operations: &[&[u8]],
) -> Outcome {
    let origin = Origin::choose(session).map_err(|cause| {
        explain(session, &cause);
        cannot_open(session)
    })?;
    let address = command::read_address(line.address_kind, destination, port)?;
    let change = command::read_operations(session, operations)?;
    let mut scope = Scope::for_change(&change);
    scope.peer = false;
    if scope.vendor == Vendor::Never {
        scope.vendor = Vendor::IfKnown;
    }
    let mut place = Place {
        route: Route::LOCAL,
        port: address.port,
    };
    match address.node {
        Node::Lid(lid) => place.route = Route::Lid(lid),
        Node::Path(path) => {
            place.route = Route::Directed(path);
            // Linux drops an SMP whose first hop is not the port that sends it.
            let sender = origin.port.number;
            if line.has(Opt::Port)
                && sender != 0
                && path.hops().first().is_some_and(|&hop| hop != sender)
            {
                return Err(silence(session, &place, "query nodeinfo"));
            }
        }
        _ => {}
    }
    let reached = origin.reach(session, address, scope, !change.is_empty());
    let mut attempt = reached.map_err(|cause| {
        explain(session, &cause);
        match cause.kind {
            Kind::NoUmad | Kind::NoDeviceNode | Kind::NoPermission | Kind::Unusable => {
                cannot_open(session)
            }
            _ if !origin.is_eligible => cannot_open(session),
            Kind::Usage | Kind::Refused | Kind::Ambiguous => cause,
            _ if matches!(address.node, Node::Guid(_)) => {
                warn(
                    session,
                    format_args!("ib_path_query_via: sa call path_query failed"),
                );
                command::unresolved(destination)
            }
            _ => silence(session, &place, "query nodeinfo"),
        }
    })?;
    if matches!(address.node, Node::Guid(_)) {
        place.route = attempt.survey.target().route;
        if place.route.is_local()
            && let Some(lid) = session.lid(attempt.channel.port, "lid")
        {
            place.route = Route::Lid(lid);
        }
    }
    let end = show_port(session, &attempt.survey, &place, &change)?;
    if change.is_empty() {
        if end.is_external() && end.info.port_state() == PortState::ACTIVE {
            return show_peer(session, &mut attempt, &place);
        }
        return Ok(());
    }
    match change.action {
        Some(Action::Disable) => say!(session, "Disable may be irreversible\n"),
        Some(Action::EnableIfDisabled)
            if end.info.port_physical_state() != PhysicalState::DISABLED =>
        {
            say!(session, "Port is already in enable state\n");
            return Ok(());
        }
        _ => {}
    }
    apply(session, &mut attempt, &place, change)
}

/// With `-e` or `-d`, gives `ibps`'s own account of a failure.
fn explain(session: &mut Session<'_>, cause: &Failure) {
    if session.settings.show_errors || session.settings.trace_level != 0 {
        warn(session, format_args!("main: {}", cause.message));
    }
}

/// The failure of a request that the node refused.
fn refusal(request: &str) -> Failure {
    failure!(Rejected, "smp {request} failed")
}

/// The failure of a request that got no answer.
fn silence(session: &mut Session<'_>, place: &Place, request: &str) -> Failure {
    warn(
        session,
        format_args!("mad_rpc: _do_madrpc failed; dport ({place})"),
    );
    refusal(request)
}

/// Whether ibportstate would read the node's vendor attribute, and fail without it.
fn shows_vendor(session: &Session<'_>, node: &NodeInfo) -> bool {
    session.settings.vendor_attribute && has_vendor_port_info(node)
}

fn show_port<'a>(
    session: &mut Session<'_>,
    survey: &'a Survey,
    place: &Place,
    change: &Change,
) -> Outcome<&'a End> {
    let is_switch = survey
        .node()
        .is_some_and(|node| node.node_type() == NodeType::SWITCH);
    let key_fields = [Setting::MKey, Setting::MKeyLease, Setting::MKeyProtect];
    if is_switch
        && place.port != 0
        && key_fields
            .iter()
            .any(|&field| change.values().get(field).is_some())
    {
        fail!(Refused, "Can't set M_Key fields on switch port != 0");
    }
    say!(
        session,
        "{}{} PortInfo:\n",
        if change.is_empty() { "" } else { "Initial " },
        if is_switch { "Switch" } else { "CA/RT" }
    );
    let end = survey.near().map_err(|error| match error {
        ReadError::PortSilent if is_switch => silence(session, place, "query port 0 portinfo"),
        ReadError::PortSilent => silence(session, place, "query portinfo"),
        _ => refusal("query portinfo"),
    })?;
    show_end(session, place, end)?;
    Ok(end)
}

fn show_end(session: &mut Session<'_>, place: &Place, end: &End) -> Outcome {
    block::port(session, place, end, &end.info);
    if shows_vendor(session, &end.node) {
        match &end.vendor {
            Some(vendor) => block::vendor(session, place, vendor),
            None => return Err(silence(session, place, "query ext portinfo")),
        }
    }
    Ok(())
}

fn show_peer(session: &mut Session<'_>, attempt: &mut Attempt, place: &Place) -> Outcome {
    let source = session.lid(attempt.channel.port, "lid").unwrap_or(Lid(0));
    let route = match place.route {
        Route::Lid(switch) => Path::LOCAL.then(place.port).map(|path| Route::Combined {
            switch,
            source,
            path,
        }),
        route => route.then(place.port, source),
    };
    let Some(route) = route else {
        fail!(NotFound, "Too many hops")
    };
    let mut place = Place { route, port: 0 };
    // Only now, so that no other peer is probed: it could be slow to fail, or have another M_Key.
    let mut scope = attempt.survey.scope();
    (scope.peer, scope.origin) = (true, false);
    let mut survey = Survey::new(*attempt.survey.target(), scope);
    session.drive(&mut attempt.channel, &mut survey)?;
    let (Ok(near), Ok(far)) = (survey.near(), survey.far()) else {
        return Err(silence(session, &place, "query nodeinfo"));
    };
    place.port = far.port;
    say!(session, "Peer PortInfo:\n");
    show_end(session, &place, far)?;
    block::warn_of_slow_link(session, near, far);
    Ok(())
}

fn apply(
    session: &mut Session<'_>,
    attempt: &mut Attempt,
    place: &Place,
    change: Change,
) -> Outcome {
    let mut options = Options::DEFAULT;
    (options.force, options.verbatim) = (true, true);
    let sets_vendor = change.values().get(Setting::Fdr10).is_some();
    let mut control = Control::after(attempt.survey.clone(), change, options);
    session.drive(&mut attempt.channel, &mut control)?;
    let ending = control.outcome().unwrap_or(Ending::Unknown);
    let Ok(before) = control.survey().near() else {
        return Err(refusal("query portinfo"));
    };
    // Where only a reply was lost, the reading that proved the change stands in for it.
    let proof = control.latest().filter(|_| ending.is_success());
    let mut request = "set portinfo";
    if sets_vendor {
        match control
            .vendor_reply()
            .or(proof.and_then(|end| end.vendor.as_ref()))
        {
            Some(vendor) => {
                say!(session, "\nAfter MLNXExtendedPortInfo set:\n");
                block::vendor(session, place, vendor);
            }
            None => request = "set MLNX ext portinfo",
        }
    }
    if let Some(info) = control.reply().or(proof.map(|end| &end.info)) {
        say!(session, "\nAfter PortInfo set:\n");
        block::port(session, place, before, info);
    }
    let address = attempt.address(session);
    judge(session, &control, before, &address).map_err(|cause| {
        let is_unanswered = control.reply().is_none() && control.vendor_reply().is_none();
        let failure = match ending {
            Ending::Rejected(_) => refusal(request),
            Ending::Unknown if control.reply().is_none() => silence(session, place, request),
            Ending::NotTaken if is_unanswered => silence(session, place, request),
            Ending::Refused(Refusal::NoVendorAttribute) => silence(session, place, request),
            // ibportstate would not have noticed, and has no words for it.
            _ => return cause,
        };
        explain(session, &cause);
        failure
    })
}
