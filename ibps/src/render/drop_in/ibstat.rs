//! `ibstat`: the local devices and ports.

use mad_core::types::{Guid, PhysicalState};
use umad_sys::sysfs;

use super::{warn, warn_of};
use crate::args::ibportstate::leading_number;
use crate::args::scan::Opt;
use crate::args::{Line, words};
use crate::base::failure::{Fallible, fail, failure};
use crate::base::text::{Escaped, Hex, Text, put, text};
use crate::ops::sheets::{Files, Sheet};
use crate::render::Page;

pub(crate) fn print(page: &mut Page<'_>, sheets: &[Sheet], line: &Line<'_>) -> Fallible {
    let mut missing = line.operands.first();
    for sheet in sheets {
        let kind = match leading_number(sheet.files.get("node_type").unwrap_or_default()) {
            1 => "CA",
            2 => "Switch",
            3 => "Router",
            _ => continue,
        };
        missing = None;
        // A device is printed only if all of it could be read.
        match describe(page, sheet, kind, line)? {
            Some(text) => page.print(text),
            None => warn(
                page,
                text!(
                    "main: stat of IB device '{}' failed",
                    Escaped(sheet.name.as_bytes())
                ),
            ),
        }
    }
    match missing {
        Some(name) => fail!(
            NotFound,
            "'{}' IB device can't be found: Success",
            Escaped(name)
        ),
        None => Ok(()),
    }
}

/// `None` where libibumad would fail: on a number or a GUID that cannot be read.
fn describe(
    page: &mut Page<'_>,
    sheet: &Sheet,
    kind: &str,
    line: &Line<'_>,
) -> Fallible<Option<Text>> {
    let name = Escaped(sheet.name.as_bytes());
    Ok(match line.operands.get(1) {
        _ if line.has(Opt::ListPorts) => port_guids(sheet),
        _ if line.has(Opt::ListDevices) => Some(text!("{}\n", name)),
        _ if line.has(Opt::Short) => device(sheet, kind),
        None => device(sheet, kind).and_then(|mut text| {
            for (number, files) in &sheet.ports {
                text.add(port(*number, files, true)?);
            }
            Some(text)
        }),
        Some(word) => {
            let (number, files) = find_port(page, sheet, kind, word)?;
            port(*number, files, false).map(|port| text!("{}: '{}'\n{}", kind, name, port))
        }
    })
}

fn last_port(sheet: &Sheet) -> u8 {
    sheet.ports.last().map_or(0, |port| port.0)
}

fn find_port<'s>(
    page: &mut Page<'_>,
    sheet: &'s Sheet,
    kind: &str,
    word: &[u8],
) -> Fallible<&'s (u8, Files)> {
    let (name, number) = (Escaped(sheet.name.as_bytes()), leading_number(word));
    // ibstat ends a failure with the error of its last failed system call, related or not.
    let mut last_error = "No such file or directory";
    match (
        sheet.ports.iter().find(|port| u64::from(port.0) == number),
        words::port(word),
    ) {
        (Some(port), Ok(_)) => return Ok(port),
        (Some(_), Err(failure)) => warn_of(page, &failure),
        (None, _) => {
            // The only file that a sound device may lack, as ibsim's does.
            if sheet
                .ports
                .last()
                .is_some_and(|port| port.1.get("link_layer").is_some())
            {
                last_error = "Success";
            }
            let last = last_port(sheet);
            warn(
                page,
                text!(
                    "ca_stat: {}: '{}' has no port number {} - max ({})",
                    kind,
                    name,
                    number,
                    last
                ),
            );
        }
    }
    Err(failure!(
        Device,
        "stat of IB device '{}' failed: {}",
        name,
        last_error
    ))
}

fn port_guid(files: &Files) -> Option<Guid> {
    Some(Guid(sysfs::gid(files.get("gids/0")?)? as u64))
}

fn port_guids(sheet: &Sheet) -> Option<Text> {
    let mut text = Text::new();
    for (_, files) in &sheet.ports {
        let guid = port_guid(files)?;
        if guid.0 != 0 {
            put!(text, "{}\n", guid);
        }
    }
    Some(text)
}

fn device(sheet: &Sheet, kind: &str) -> Option<Text> {
    let word = |file| Escaped(sheet.files.get(file).unwrap_or_default());
    let guid = |file| sheet.files.get(file).and_then(sysfs::guid).map(Guid);
    Some(text!(
        "{} '{}'\n\t{} type: {}\n\tNumber of ports: {}\n\tFirmware version: {}\n\
         \tHardware version: {}\n\tNode GUID: {}\n\tSystem image GUID: {}\n",
        kind,
        Escaped(sheet.name.as_bytes()),
        kind,
        word("hca_type"),
        last_port(sheet),
        word("fw_ver"),
        word("hw_rev"),
        guid("node_guid")?,
        guid("sys_image_guid")?
    ))
}

fn port(number: u8, files: &Files, is_indented: bool) -> Option<Text> {
    let value = |file| files.get(file).map(leading_number);
    let state = match value("state")? {
        1 => "Down",
        2 => "Initializing",
        3 => "Armed",
        4 => "Active",
        _ => "???",
    };
    let physical = match value("phys_state")? {
        0 => "No state change",
        code @ ..8 => PhysicalState::from_bits(code as u8).name()?,
        _ => "???",
    };
    let rate = value("rate")?;
    let rate_suffix = match rate {
        _ if files.get("rate")?.ends_with(b"FDR10)") => " (FDR10)",
        2 => ".5",
        _ => "",
    };
    let (outer, inner) = if is_indented {
        ("\t", "\t\t")
    } else {
        ("", "")
    };
    let mut text = text!("{}Port {}:\n", outer, number);
    let mut row = |label: &str, value: Text| put!(text, "{}{}: {}\n", inner, label, value);
    row("State", Text::of(state));
    row("Physical state", Text::of(physical));
    row("Rate", text!("{}{}", rate, rate_suffix));
    row("Base lid", Text::of(value("lid")?));
    row("LMC", Text::of(value("lid_mask_count")?));
    row("SM lid", Text::of(value("sm_lid")?));
    row("Capability mask", text!("0x{}", Hex(value("cap_mask")?, 8)));
    row("Port GUID", Text::of(port_guid(files)?));
    row(
        "Link layer",
        Text::of(Escaped(files.get("link_layer").unwrap_or(b"IB"))),
    );
    Some(text)
}
