//! `ibps list`: every local port, from sysfs alone.

use mad_core::types::{CapabilityMask, PhysicalState};

use crate::failure::Outcome;
use crate::host::Port;
use crate::render::{physical_name, state_name};
use crate::session::{Session, note, say};
use crate::text::{Escaped, Text, text};

#[inline(never)]
pub(crate) fn run(session: &mut Session<'_>) -> Outcome {
    let is_json = session.settings.json;
    if is_json {
        session.json().string("command", "list");
    }
    session.find_devices()?;
    let devices = session.allowed_devices()?;
    let name_width = devices
        .clone()
        .map(|device| session.host.device_name(device).len())
        .fold(2, usize::max)
        .min(64)
        + 2;
    match is_json {
        true => session.json().open("ports", '['),
        false => {
            let first = add_cell(Text::new(), Some(text!("PORT")), name_width);
            say!(
                session,
                "{}STATE               RATE                 LID    GUID\n",
                first
            );
        }
    }
    for device in devices {
        let ports = session.ports_of(device);
        if ports.is_empty() {
            let name = Text::of(Escaped(session.host.device_name(device).as_bytes()));
            note!(session, "{} has no ports that can be read.", name);
        }
        for port in ports {
            if session
                .settings
                .port
                .is_none_or(|number| number == port.number)
            {
                list_port(session, port, name_width);
            }
        }
    }
    if is_json {
        session.json().close(']');
    }
    Ok(())
}

/// Appends a cell to a row, and fills the row up to the next column.
#[inline(never)]
fn add_cell(row: Text, cell: Option<Text>, width: usize) -> Text {
    let end = row.len() + width;
    text!("{}{}  ", row, cell.unwrap_or_else(|| text!("-"))).padded(end + 2, ' ')
}

/// Why the port is unusable, as far as sysfs tells.
fn remark(session: &mut Session<'_>, port: Port) -> Option<Text> {
    if let Some(kind) = session.foreign_kind(port) {
        return Some(text!("{}, not InfiniBand", kind));
    }
    let has_umad = session.umad_number(port).is_some();
    let mask = CapabilityMask::from_bits(session.port_number(port, "cap_mask").unwrap_or(0));
    if has_umad && !mask.sm_disabled() {
        return None;
    }
    Some(match session.smi_partner(port) {
        _ if !has_umad => text!("no umad device: modprobe ib_umad"),
        Some(partner) => text!("SMPs go through {}", session.host.name(partner)),
        None => text!("may be unable to send SMPs (IsSMDisabled)"),
    })
}

#[inline(never)]
fn list_port(session: &mut Session<'_>, port: Port, name_width: usize) {
    let (state, physical) = (session.state(port), session.physical_state(port));
    // A port that is down keeps a meaningless rate.
    let is_up = physical.is_none_or(|state| state == PhysicalState::LINK_UP);
    let rate = session
        .port_file(port, "rate")
        .filter(|rate| is_up && !rate.is_empty());
    let rate = rate.map(|rate| Text::of(Escaped(rate)));
    let (lid, guid, remark) = (
        session.lid(port, "lid"),
        session.port_guid(port),
        remark(session, port),
    );
    if session.settings.json {
        let device = Text::of(session.host.device_name(port.device));
        let json = session.json();
        json.open("", '{');
        json.text_or_null("device", Some(device));
        json.number("port", port.number.into());
        json.string("state", state_name(state));
        json.string("physical_state", physical_name(physical));
        json.text_or_null("rate", rate);
        json.lid("lid", lid);
        json.hex("port_guid", guid.map(|guid| guid.0));
        json.text_or_null("remark", remark);
        json.close('}');
    } else {
        let mut row = add_cell(Text::new(), Some(session.host.name(port)), name_width);
        row = add_cell(
            row,
            Some(text!("{}, {}", state_name(state), physical_name(physical))),
            18,
        );
        row = add_cell(add_cell(row, rate, 19), lid.map(Text::of), 5);
        row.add(guid.map_or_else(|| text!("-"), Text::of));
        match remark {
            Some(remark) => say!(session, "{}  {}\n", row, remark),
            None => say!(session, "{}\n", row),
        }
    }
}
