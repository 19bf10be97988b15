//! `ibportstate`.

use super::drop_in::Call;
use crate::args::ibportstate::{IbportstateCommand, request, settings, unresolved};
use crate::args::scan::Opt;
use crate::args::{NodeSpec, Settings};
use crate::base::failure::{Failure, Fallible, Kind};
use crate::base::system::System;
use crate::base::text::text;
use crate::ops::ibportstate::{Origin, origin};
use crate::render::Page;
use crate::render::drop_in::ibportstate::{cannot_open, explain, named_route, no_node, print};
use crate::render::drop_in::warn;

pub(super) fn run(system: &mut dyn System, call: &Call<'_>) -> u8 {
    let line = &call.line;
    let fail = |system: &mut dyn System, failure: Failure| {
        call.render(system, &mut |_| Err(failure.clone()))
    };
    let settings = match settings(system, line) {
        Ok(settings) => settings,
        Err(failure) => return fail(system, failure),
    };
    if let Some(exit_code) = call.stop_early(system, line.operands.len() >= 2) {
        return exit_code;
    }
    let (destination, port, operations) = (line.operands[0], line.operands[1], &line.operands[2..]);
    let request = request(system, line.address_kind, [destination, port], operations)
        .map_err(|failure| line.hide_keys(&failure));

    // ibportstate opens a port before it reads its operands, so that failure comes first.
    let (mut chosen, mut report, mut has_umad_module) = (None, None, true);
    let (result, _) = super::operate(system, &settings, line.style, &mut |fabric| {
        has_umad_module = fabric.host.has_umad_module();
        let origin = chosen.insert(origin(&mut fabric.host, &settings.via)?);
        if let Ok(request) = &request
            && !leaves_elsewhere(call, &settings, origin, request)
        {
            report = Some(crate::ops::ibportstate::run(fabric, origin, request)?);
        }
        Ok(())
    });
    call.render(system, &mut |page| {
        let cannot_open =
            |page: &mut Page<'_>, kind| cannot_open(page, &settings.via, kind, has_umad_module);
        let cause = result.as_ref().err().inspect(|cause| explain(page, cause));
        let (origin, request) = match (&chosen, &request) {
            (None, _) => {
                return Err(cannot_open(
                    page,
                    cause.map_or(Kind::NotFound, |cause| cause.kind),
                ));
            }
            (_, Err(failure)) => return Err(failure.clone()),
            (Some(origin), Ok(request)) => (origin, request),
        };
        if let Some(report) = &report {
            return print(page, report, request, &settings);
        }
        let is_named = settings.via.device.is_some() && settings.via.port.is_some();
        match cause.map(|cause| (cause.kind, cause)) {
            // ibportstate would have gone on, and has no words for these.
            Some((Kind::Usage | Kind::Refused | Kind::Ambiguous, cause)) => Err(cause.clone()),
            Some((
                kind @ (Kind::NoUmad | Kind::NoDeviceNode | Kind::NoPermission | Kind::Unusable),
                _,
            )) => Err(cannot_open(page, kind)),
            Some((kind, _)) if !(origin.is_eligible || is_named) => Err(cannot_open(page, kind)),
            _ => unreached(page, request, destination),
        }
    })
}

/// Whether `-P` names a port that the path does not leave by. Linux drops such an SMP.
fn leaves_elsewhere(
    call: &Call<'_>,
    settings: &Settings,
    origin: &Origin,
    request: &IbportstateCommand,
) -> bool {
    let NodeSpec::Path(path) = &request.node else {
        return false;
    };
    let number = origin.port.number;
    call.line.has(Opt::Port)
        && settings.via.port.is_some()
        && number != 0
        && path.hops().first().is_some_and(|&hop| hop != number)
}

fn unreached(page: &mut Page<'_>, request: &IbportstateCommand, destination: &[u8]) -> Fallible {
    if let Some(route) = named_route(&request.node) {
        return Err(no_node(page, &route));
    }
    warn(page, text!("ib_path_query_via: sa call path_query failed"));
    Err(unresolved(destination))
}
