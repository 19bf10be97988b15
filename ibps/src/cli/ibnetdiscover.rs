//! `ibnetdiscover`.

use mad_core::types::NodeType;

use super::drop_in::{Call, EXIT_FAILED};
use crate::args::scan::{Item, Opt};
use crate::args::{Discovery, ibportstate};
use crate::base::built;
use crate::base::failure::{Kind, Outcome, fail};
use crate::base::system::System;
use crate::base::text::text;
use crate::ops;
use crate::render::discover::ibnetdiscover::{Format, print};
use crate::render::drop_in::{warn, warn_of};

pub(super) fn run(system: &mut dyn System, call: &Call<'_>) -> u8 {
    if let Some(exit_code) = call.stop_early(system, true) {
        return exit_code;
    }
    discover(system, call)
        .unwrap_or_else(|failure| call.render(system, &mut |_| Err(failure.clone())))
}

fn discover(system: &mut dyn System, call: &Call<'_>) -> Outcome<u8> {
    built::require(built::WALK, "the walk")?;
    if !call.line.operands.is_empty() {
        fail!(
            Usage,
            "ibps writes no topology file; redirect its output instead"
        );
    }
    let settings = ibportstate::settings(system, &call.line)?;
    let mut report = None;
    let (result, _) = super::operate(system, &settings, call.line.style, &mut |fabric| {
        report = Some(ops::discover::run(fabric, &Discovery::TOPOLOGY, false)?);
        Ok(())
    });
    // To ibnetdiscover, an adapter with no link is a fabric of one node.
    let verdict = report.as_ref().map_or(&result, |report| &report.verdict);
    let trouble = verdict
        .as_ref()
        .err()
        .filter(|failure| failure.kind != Kind::NoLink);
    let exit_code = call.render_named(system, &settings.names, &mut |page| {
        if let Some(fault) = &settings.names.fault {
            warn(page, text!("main: {}", fault));
        }
        if let Some(report) = &report {
            print(page, report, format(call));
        }
        if let Some(failure) = trouble {
            warn_of(page, failure);
        }
        if report.is_none() {
            fail!(NoAnswer, "discover failed");
        }
        Ok(())
    });
    Ok(if trouble.is_some() {
        EXIT_FAILED
    } else {
        exit_code
    })
}

/// `-p` outranks the lists, and of those the last wins.
fn format(call: &Call<'_>) -> Format {
    let mut format = Format::Topology;
    for item in call.line.scanner.clone() {
        format = match item {
            Item::Option(Opt::PortsReport, _) => return Format::Ports,
            Item::Option(Opt::ListNodes, _) => Format::Nodes(None),
            Item::Option(Opt::ListAdapters, _) => Format::Nodes(Some(NodeType::CA)),
            Item::Option(Opt::ListSwitches, _) => Format::Nodes(Some(NodeType::SWITCH)),
            Item::Option(Opt::ListRouters, _) => Format::Nodes(Some(NodeType::ROUTER)),
            _ => format,
        };
    }
    format
}
