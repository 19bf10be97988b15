//! The course of an `ibportstate` command.

use mad_core::port::{
    Action, Change, Control, End, Options, Outcome as Ending, ReadError, Refusal, Scope, Setting,
    Vendor, has_vendor_port_info,
};
use mad_core::route::{Path, Route};
use mad_core::types::{Lid, NodeType, PhysicalState, PortState};

use super::block::{self, Report};
use super::{command, reach, warn, warn_of};
use crate::args::scan::Opt;
use crate::args::{Line, Node, address};
use crate::failure::{Failure, Kind, Outcome, fail, failure};
use crate::locate::Attempt;
use crate::render::outcome::judge;
use crate::session::{Session, say};
use crate::text::{Text, put, text};

#[inline(never)]
pub(super) fn run(session: &mut Session<'_>, line: &Line<'_>) -> Outcome {
    let [destination, port, operations @ ..] = line.operands.as_slice() else {
        return Ok(());
    };
    // What -C and -P said, since reaching the port narrows the settings to one local port.
    let device = Text::of(session.settings.device.as_deref().unwrap_or("(null)"));
    let number = session.settings.port.unwrap_or(0);
    let is_named = session.settings.device.is_some() && number != 0;
    let allowed = reach::allowed_ports(session).map_err(|cause| {
        explain(session, &cause);
        reach::cannot_open(session, cause.kind, &device, number)
    })?;
    let (origin, is_eligible) = reach::first_active(session, &allowed);

    let Ok(address) = &mut address::parse(line.address_kind, destination, Some(b"0")) else {
        return Err(command::unresolved(destination));
    };
    command::check_destination(&address.node, destination)?;
    address.port = command::read_port(port)?;
    let read = command::read_operations(session, operations);
    let change = read.as_ref().map_err(Failure::clone)?;
    let mut report = Report {
        session,
        route: Text::new(),
        port: address.port,
    };
    match &address.node {
        Node::Lid(lid) => report.name_lid(*lid),
        Node::Path(path) => {
            report.name_path(path);
            // Linux drops an SMP whose first hop is not the port that sends it.
            let leaves_elsewhere = path.hops().first().is_some_and(|&hop| hop != origin.number);
            if line.has(Opt::Port) && number != 0 && origin.number != 0 && leaves_elsewhere {
                return Err(report.silence("query nodeinfo"));
            }
        }
        _ => {}
    }
    let is_guid = report.route.is_empty();
    let mut scope = Scope::for_change(change);
    scope.peer = false;
    if scope.vendor == Vendor::Never {
        scope.vendor = Vendor::IfKnown;
    }
    let mut reached = reach::reach(
        report.session,
        &allowed,
        origin,
        address,
        scope,
        !change.is_empty(),
    );
    let attempt = match &mut reached {
        Ok(attempt) => attempt,
        Err(cause) => {
            explain(report.session, cause);
            let is_closed = matches!(
                cause.kind,
                Kind::NoUmad | Kind::NoDeviceNode | Kind::NoPermission | Kind::Unusable
            );
            return Err(match cause.kind {
                // ibportstate would have gone on, and has no words for these.
                Kind::Usage | Kind::Refused | Kind::Ambiguous => cause.clone(),
                _ if is_closed || !(is_eligible || is_named) => {
                    reach::cannot_open(report.session, cause.kind, &device, number)
                }
                _ if is_guid => {
                    warn(
                        report.session,
                        text!("ib_path_query_via: sa call path_query failed"),
                    );
                    command::unresolved(destination)
                }
                _ => report.silence("query nodeinfo"),
            });
        }
    };
    let source = report.session.lid(attempt.channel.port, "lid");
    if is_guid {
        match (&attempt.survey.target().route, source) {
            (route, Some(lid)) if route.is_local() => report.name_lid(lid),
            (Route::Directed(path), _) => report.name_path(path),
            (route, _) => report.name_lid(route.destination()),
        }
    }
    report.carry_out(attempt, change, source)
}

/// With `-e` or `-d`, gives `ibps`'s own account of a failure.
#[inline(never)]
fn explain(session: &mut Session<'_>, cause: &Failure) {
    if session.settings.show_errors || session.settings.trace_level != 0 {
        warn_of(session, cause);
    }
}

/// The failure of a request that the node refused.
#[inline(never)]
fn refusal(request: &str) -> Failure {
    failure!(Rejected, "smp {} failed", request)
}

impl Report<'_, '_> {
    #[inline(never)]
    fn name_lid(&mut self, lid: Lid) {
        put!(self.route, "Lid {}", lid);
    }

    #[inline(never)]
    fn name_path(&mut self, path: &Path) {
        put!(self.route, "DR path slid 65535; dlid 65535; {}", path);
    }

    /// The failure of a request that got no answer.
    #[inline(never)]
    fn silence(&mut self, request: &str) -> Failure {
        warn(
            self.session,
            text!("mad_rpc: _do_madrpc failed; dport ({})", &self.route),
        );
        refusal(request)
    }

    /// `source` is the local port's LID.
    #[inline(never)]
    fn carry_out(
        &mut self,
        attempt: &mut Attempt,
        change: &Change,
        source: Option<Lid>,
    ) -> Outcome {
        let survey = &attempt.survey;
        let is_switch = survey
            .node()
            .is_some_and(|node| node.node_type() == NodeType::SWITCH);
        let sets_key = [Setting::MKey, Setting::MKeyLease, Setting::MKeyProtect]
            .iter()
            .any(|&field| change.values().get(field).is_some());
        if is_switch && self.port != 0 && sets_key {
            fail!(Refused, "Can't set M_Key fields on switch port != 0");
        }
        let is_query = change.is_empty();
        if !is_query {
            say!(self.session, "Initial ");
        }
        say!(
            self.session,
            "{} PortInfo:\n",
            if is_switch { "Switch" } else { "CA/RT" }
        );
        let end = survey.near().map_err(|error| match error {
            ReadError::PortSilent if is_switch => self.silence("query port 0 portinfo"),
            ReadError::PortSilent => self.silence("query portinfo"),
            _ => refusal("query portinfo"),
        })?;
        self.show_end(end)?;
        match change.action {
            _ if is_query => {
                let has_peer = end.is_external() && end.info.port_state() == PortState::ACTIVE;
                return if has_peer {
                    self.show_peer(attempt, source)
                } else {
                    Ok(())
                };
            }
            Some(Action::Disable) => say!(self.session, "Disable may be irreversible\n"),
            Some(Action::EnableIfDisabled)
                if end.info.port_physical_state() != PhysicalState::DISABLED =>
            {
                say!(self.session, "Port is already in enable state\n");
                return Ok(());
            }
            _ => {}
        }
        self.apply(attempt, change)
    }

    #[inline(never)]
    fn show_end(&mut self, end: &End) -> Outcome {
        self.port_block(end, &end.info);
        if self.session.settings.vendor_attribute && has_vendor_port_info(&end.node) {
            match &end.vendor {
                Some(vendor) => self.vendor_block(vendor),
                None => return Err(self.silence("query ext portinfo")),
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn show_peer(&mut self, attempt: &mut Attempt, source: Option<Lid>) -> Outcome {
        let target = attempt.survey.target();
        if matches!(&target.route, Route::Directed(path) if path.hops().len() == Path::MAX_HOPS) {
            fail!(NotFound, "Too many hops");
        }
        if self.route.as_bytes().starts_with(b"Lid") {
            put!(
                self.route,
                " DR path slid {}; dlid 65535; 0",
                source.unwrap_or(Lid(0))
            );
        }
        put!(self.route, ",{}", self.port);
        // Only now, so that no other peer is probed: it could be slow to fail, or have another M_Key.
        let mut scope = attempt.survey.scope();
        scope.peer = true;
        let mut survey = attempt.survey.repeated(scope);
        self.session.drive(&mut attempt.channel, &mut survey)?;
        let (Ok(near), Ok(far)) = (survey.near(), survey.far()) else {
            return Err(self.silence("query nodeinfo"));
        };
        self.port = far.port;
        say!(self.session, "Peer PortInfo:\n");
        self.show_end(far)?;
        block::warn_of_odd_rate(self.session, near, far);
        Ok(())
    }

    #[inline(never)]
    fn apply(&mut self, attempt: &mut Attempt, change: &Change) -> Outcome {
        let mut options = Options::DEFAULT;
        (options.force, options.verbatim) = (true, true);
        let sets_vendor = change.values().get(Setting::Fdr10).is_some();
        let mut control = Control::after(attempt.survey.clone(), change.clone(), options);
        self.session.drive(&mut attempt.channel, &mut control)?;
        let Ok(before) = control.survey().near() else {
            return Err(refusal("query portinfo"));
        };
        let address = attempt.address(self.session);
        let verdict = judge(self.session, &control, before, &address);
        // Where only a reply was lost, the reading that proved the change stands in for it.
        let proof = control.latest().filter(|_| verdict.is_ok());
        let mut request = "set portinfo";
        let mut is_answered = false;
        match control
            .vendor_reply()
            .or(proof.and_then(|end| end.vendor.as_ref()))
        {
            _ if !sets_vendor => {}
            Some(vendor) => {
                say!(self.session, "\nAfter MLNXExtendedPortInfo set:\n");
                self.vendor_block(vendor);
                is_answered = true;
            }
            None => request = "set MLNX ext portinfo",
        }
        if let Some(info) = control.reply().or(proof.map(|end| &end.info)) {
            say!(self.session, "\nAfter PortInfo set:\n");
            self.port_block(before, info);
            is_answered = true;
        }
        verdict.map_err(|cause| {
            let is_silent = match control.outcome() {
                Some(Ending::Rejected(_)) => false,
                Some(Ending::Unknown) if control.reply().is_none() => true,
                Some(Ending::NotTaken | Ending::Refused(Refusal::NoVendorAttribute))
                    if !is_answered =>
                {
                    true
                }
                // ibportstate would not have noticed, and has no words for it.
                _ => return cause,
            };
            explain(self.session, &cause);
            if is_silent {
                self.silence(request)
            } else {
                refusal(request)
            }
        })
    }
}
