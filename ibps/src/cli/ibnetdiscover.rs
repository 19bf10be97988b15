//! `ibnetdiscover`.

use mad_core::types::NodeType;

use super::drop_in::Call;
use crate::args::ibportstate;
use crate::args::scan::{Opt, Token};
use crate::base::built;
use crate::base::failure::{Fallible, Kind, fail};
use crate::base::system::System;
use crate::base::text::{Escaped, c_string, text};
use crate::ops;
use crate::render::discover::ibnetdiscover::{DumpFormat, print, print_finds};
use crate::render::drop_in::{warn, warn_of};

pub(super) fn run(system: &mut dyn System, call: &Call<'_>) -> u8 {
    if let Some(exit_code) = call.stop_early(system, call.line.operands.len() <= 1) {
        return exit_code;
    }
    discover(system, call)
        .unwrap_or_else(|failure| call.render(system, &mut |_| Err(failure.clone())))
}

fn discover(system: &mut dyn System, call: &Call<'_>) -> Fallible<u8> {
    built::require(built::WALK, "the walk")?;
    let settings = ibportstate::settings(system, &call.line)?;
    let format = format(call);
    let wants_codes = call.line.has(Opt::Full) && matches!(format, DumpFormat::Topology { .. });
    let mut mapped = None;
    let (result, _) = super::operate(system, &settings, call.line.style, &mut |fabric| {
        mapped = Some(ops::ibnetdiscover::run(fabric, wants_codes)?);
        Ok(())
    });
    let exit_code = call.render(system, &mut |page| {
        if let Some(fault) = &settings.names.fault {
            warn(page, text!("main: {}", fault));
        }
        if let Err(failure) = &result {
            warn_of(page, failure);
            fail!(NoAnswer, "discover failed");
        }
        if let Some(mapped) = mapped.as_ref().filter(|_| call.line.has(Opt::Show)) {
            print_finds(page, mapped);
        }
        Ok(())
    });
    let Some(mapped) = mapped.filter(|_| exit_code == 0) else {
        return Ok(exit_code);
    };
    // Only now, so that a walk that fails leaves the last map whole. `-p` never goes to the file.
    if let Some(&path) = call.line.operands.first()
        && !matches!(format, DumpFormat::Ports)
        && (system.redirect_output(c_string(&[path, b"\0"].concat()))).is_err()
    {
        fail!(Output, "can't open file {} for writing", Escaped(path));
    }
    Ok(call.render_named(system, &settings.names, &mut |page| {
        print(page, &mapped, format);
        // Scripts take a map with gaps, and to them an adapter with no link is a fabric of one node.
        match &mapped.walk.verdict() {
            Err(failure) if failure.kind != Kind::NoLink => warn_of(page, failure),
            _ => {}
        }
        Ok(())
    }))
}

/// `-p` outranks the lists, and of those the last wins.
fn format(call: &Call<'_>) -> DumpFormat {
    let mut format = DumpFormat::Topology {
        is_grouped: call.line.has(Opt::Grouping),
        shows_hops: call.line.has(Opt::MaxHops),
    };
    for item in call.line.scanner.clone() {
        format = match item {
            Token::Option(Opt::PortsReport, _) => return DumpFormat::Ports,
            Token::Option(Opt::ListNodes, _) => DumpFormat::Nodes(None),
            Token::Option(Opt::ListAdapters, _) => DumpFormat::Nodes(Some(NodeType::CA)),
            Token::Option(Opt::ListSwitches, _) => DumpFormat::Nodes(Some(NodeType::SWITCH)),
            Token::Option(Opt::ListRouters, _) => DumpFormat::Nodes(Some(NodeType::ROUTER)),
            _ => format,
        };
    }
    format
}
