//! `ibps list`: every local port, from sysfs alone.

use mad_core::types::{CapabilityMask, PhysicalState};

use crate::failure::Outcome;
use crate::host::Port;
use crate::render::{physical_name, state_name};
use crate::session::{Session, note, say};
use crate::text::Escaped;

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
        false => print_row(
            session,
            name_width,
            ["PORT", "STATE", "RATE", "LID", "GUID"],
            None,
        ),
    }
    for device in devices {
        let ports = session.ports_of(device);
        if ports.is_empty() {
            let name = format!("{}", Escaped(session.host.device_name(device).as_bytes()));
            note!(session, "{name} has no ports that can be read.");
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

fn print_row(
    session: &mut Session<'_>,
    name_width: usize,
    [name, state, rate, lid, guid]: [&str; 5],
    remark: Option<&str>,
) {
    say!(
        session,
        "{name:name_width$}  {state:18}  {rate:19}  {lid:5}  {guid}"
    );
    if let Some(remark) = remark {
        say!(session, "  {remark}");
    }
    say!(session, "\n");
}

/// Why the port is unusable, as far as sysfs tells.
fn remark(session: &mut Session<'_>, port: Port) -> Option<String> {
    if let Some(kind) = session.foreign_kind(port) {
        return Some(format!("{kind}, not InfiniBand"));
    }
    let has_umad = session.umad_number(port).is_some();
    let mask = CapabilityMask::from_bits(session.port_number(port, "cap_mask").unwrap_or(0));
    if has_umad && !mask.sm_disabled() {
        return None;
    }
    Some(match session.smi_partner(port) {
        _ if !has_umad => "no umad device: modprobe ib_umad".into(),
        Some(partner) => format!("SMPs go through {}", session.host.name(partner)),
        None => "may be unable to send SMPs (IsSMDisabled)".into(),
    })
}

fn list_port(session: &mut Session<'_>, port: Port, name_width: usize) {
    let (state, physical) = (session.state(port), session.physical_state(port));
    // A port that is down keeps a meaningless rate.
    let is_up = physical.is_none_or(|state| state == PhysicalState::LINK_UP);
    let rate = session
        .port_file(port, "rate")
        .filter(|rate| is_up && !rate.is_empty());
    let rate = rate.map(|rate| format!("{}", Escaped(&rate)));
    let (lid, guid, remark) = (
        session.lid(port, "lid"),
        session.port_guid(port),
        remark(session, port),
    );
    let (state, physical) = (state_name(state), physical_name(physical));
    if session.settings.json {
        let device = String::from(session.host.device_name(port.device));
        let mut json = session.json();
        json.open("", '{');
        json.string("device", &device);
        json.number("port", port.number.into());
        json.string("state", state);
        json.string("physical_state", physical);
        json.string_or_null("rate", rate.as_deref());
        json.lid("lid", lid);
        json.hex("port_guid", guid.map(|guid| guid.0));
        json.string_or_null("remark", remark.as_deref());
        json.close('}');
    } else {
        let cells = [
            Some(session.host.name(port)),
            Some(format!("{state}, {physical}")),
            rate,
            lid.map(|lid| format!("{lid}")),
            guid.map(|guid| format!("{guid}")),
        ];
        print_row(
            session,
            name_width,
            cells.each_ref().map(|cell| cell.as_deref().unwrap_or("-")),
            remark.as_deref(),
        );
    }
}
