//! `ibstat`: the local devices and ports, from sysfs alone.

use mad_core::types::PhysicalState;
use umad_sys::sysfs;

use super::{leading_number, warn};
use crate::args::scan::Opt;
use crate::args::{Line, words};
use crate::failure::{Outcome, fail, failure};
use crate::host::Port;
use crate::session::{Session, say};
use crate::text::{Escaped, nth_word, put};

/// A device that libibumad would list.
struct Device<'a> {
    index: u32,
    name: Escaped<'a>,
    kind: &'static str,
    ports: Vec<Port>,
}

pub(super) fn run(session: &mut Session<'_>, line: &Line<'_>) -> Outcome {
    // A host with no device has an empty list.
    let _none = session.find_devices();
    // By plain comparison, which puts mlx5_10 before mlx5_2.
    let mut order: Vec<u32> = Vec::new();
    for device in 0..session.host.device_count() {
        let name = session.host.device_name(device);
        let place = order.partition_point(|&other| session.host.device_name(other) < name);
        order.insert(place, device);
    }
    let mut result = Ok(());
    let wanted = line.operands.first().copied();
    let mut missing = wanted;
    for &index in &order {
        let name = String::from(session.host.device_name(index));
        if wanted.is_some_and(|wanted| wanted != name.as_bytes()) {
            continue;
        }
        let Some(kind @ 1..=3) = session
            .device_file(index, "node_type")
            .map(|text| leading_number(&text))
        else {
            continue;
        };
        missing = None;
        let device = Device {
            index,
            name: Escaped(name.as_bytes()),
            kind: nth_word("CA Switch Router ", kind as usize - 1),
            ports: session.ports_of(index),
        };
        let mut text = String::new();
        // One unreadable device fails the command, but does not hide the others.
        match device.describe(session, line, &mut text) {
            Some(()) => say!(session, "{text}"),
            None if line.has(Opt::ListPorts) => {
                result = Err(failure!(Device, "can't list ports: {REASON}"))
            }
            None => {
                result = Err(failure!(
                    Device,
                    "stat of IB device '{}' failed: {REASON}",
                    device.name
                ))
            }
        }
    }
    match missing {
        Some(name) => fail!(
            NotFound,
            "'{}' IB device can't be found: Success",
            Escaped(name)
        ),
        None => result,
    }
}

/// ibstat appends whatever its last failed system call left behind, which is usually this.
const REASON: &str = "No such file or directory";

impl Device<'_> {
    fn describe(
        &self,
        session: &mut Session<'_>,
        line: &Line<'_>,
        text: &mut String,
    ) -> Option<()> {
        let Self {
            index, name, kind, ..
        } = *self;
        let last_port = self.ports.last().map_or(0, |port| port.number);
        if line.has(Opt::ListPorts) {
            for &port in &self.ports {
                match port_guid(session, port)? {
                    0 => {}
                    guid => put!(*text, "0x{guid:016x}\n"),
                }
            }
        } else if line.has(Opt::ListDevices) {
            put!(*text, "{name}\n");
        } else if let Some(word) = line.operands.get(1).filter(|_| !line.has(Opt::Short)) {
            let number = leading_number(word);
            let Some(&port) = self
                .ports
                .iter()
                .find(|port| u64::from(port.number) == number)
            else {
                warn(
                    session,
                    format_args!(
                        "ca_stat: {kind}: '{name}' has no port number {number} - max ({last_port})"
                    ),
                );
                return None;
            };
            if let Err(failure) = words::port(word) {
                warn(session, format_args!("main: {}", failure.message));
                return None;
            }
            put!(*text, "{kind}: '{name}'\n");
            describe_port(session, port, "", text)?;
        } else {
            let [model, firmware, hardware, node, system] = [
                "hca_type",
                "fw_ver",
                "hw_rev",
                "node_guid",
                "sys_image_guid",
            ]
            .map(|file| session.device_file(index, file).unwrap_or_default());
            put!(
                *text,
                "{kind} '{name}'\n\t{kind} type: {}\n\tNumber of ports: {last_port}\n\tFirmware version: {}\n\
                 \tHardware version: {}\n\tNode GUID: 0x{:016x}\n\tSystem image GUID: 0x{:016x}\n",
                Escaped(&model),
                Escaped(&firmware),
                Escaped(&hardware),
                sysfs::guid(&node)?,
                sysfs::guid(&system)?
            );
            for &port in self.ports.iter().filter(|_| !line.has(Opt::Short)) {
                describe_port(session, port, "\t", text)?;
            }
        }
        Some(())
    }
}

fn port_guid(session: &mut Session<'_>, port: Port) -> Option<u64> {
    Some(sysfs::gid(&session.port_file(port, "gids/0")?)? as u64)
}

fn describe_port(
    session: &mut Session<'_>,
    port: Port,
    indent: &str,
    text: &mut String,
) -> Option<()> {
    const FILES: &str = "state phys_state lid lid_mask_count sm_lid cap_mask ";
    let mut numbers = [0; 6];
    for (index, number) in numbers.iter_mut().enumerate() {
        *number = leading_number(&session.port_file(port, nth_word(FILES, index))?);
    }
    let [state, physical, lid, lmc, sm_lid, capabilities] = numbers;
    let state = match state {
        1..=4 => nth_word("Down Initializing Armed Active ", state as usize - 1),
        _ => "???",
    };
    let physical = match physical {
        0 => "No state change",
        1..=7 => PhysicalState::from_bits(physical as u8).name()?,
        _ => "???",
    };
    let rate_text = session.port_file(port, "rate")?;
    let rate = leading_number(&rate_text);
    let rate_suffix = match rate {
        _ if rate_text.ends_with(b"FDR10)") => " (FDR10)",
        2 => ".5",
        _ => "",
    };
    let guid = port_guid(session, port)?;
    let link_layer = session.port_file(port, "link_layer");
    let link_layer = Escaped(link_layer.as_deref().unwrap_or(b"IB"));
    let next = if indent.is_empty() { "\n" } else { "\n\t\t" };
    put!(
        *text,
        "{indent}Port {}:{next}State: {state}{next}Physical state: {physical}{next}Rate: {rate}{rate_suffix}{next}\
         Base lid: {lid}{next}LMC: {lmc}{next}SM lid: {sm_lid}{next}Capability mask: 0x{capabilities:08x}{next}\
         Port GUID: 0x{guid:016x}{next}Link layer: {link_layer}\n",
        port.number
    );
    Some(())
}
