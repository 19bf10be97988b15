//! Every local port, from sysfs alone.

use crate::base::facts::Facts;
use crate::base::failure::Fallible;
use crate::base::names::rate_name;
use crate::base::text::{Escaped, Text, text};
use crate::fabric::Fabric;
use crate::host::{DeadCard, Host, LocalPort, Role};

pub(crate) struct Listed {
    pub(crate) device: Text,
    pub(crate) facts: Facts,
    /// In sysfs's words.
    pub(crate) rate: Option<Text>,
    pub(crate) is_rail: bool,
    /// Why the port is no rail, or may be unusable. The boot script goes by its words.
    pub(crate) remark: Option<Text>,
}

pub(crate) struct PortList {
    pub(crate) ports: Vec<Listed>,
    pub(crate) dead: Vec<DeadCard>,
}

pub(crate) fn run(fabric: &mut Fabric<'_>) -> Fallible<PortList> {
    let via = &fabric.settings.via;
    fabric.host.find_devices()?;
    if via.port.is_some() {
        fabric.host.allowed_ports(via, via.port)?;
    }
    let mut listed = Vec::new();
    for device in fabric.host.allowed_devices(via)? {
        let ports = fabric.host.ports_of(device);
        if ports.is_empty() {
            fabric.remark(text!(
                "{} has no ports that can be read.",
                fabric.host.shown_name(device)
            ));
        }
        for &port in ports
            .iter()
            .filter(|port| port.number == 0 || via.port.is_none_or(|number| number == port.number))
        {
            let host = &mut fabric.host;
            let facts = host.facts(port);
            listed.push(Listed {
                rate: rate(host, port, &facts),
                is_rail: host.role(port) == Role::Rail,
                device: Text::of(host.device_name(device)),
                facts,
                remark: remark(host, port),
            });
        }
    }
    let dead = fabric.host.rails(via).map(|rails| rails.dead);
    Ok(PortList {
        ports: listed,
        dead: dead.unwrap_or_default(),
    })
}

fn rate(host: &mut Host<'_>, port: LocalPort, facts: &Facts) -> Option<Text> {
    // A port that is down keeps a meaningless rate.
    if facts.physical.is_some() && !facts.is_up() {
        return None;
    }
    if host.planes_of(port).is_empty() {
        let rate = host
            .port_file(port, "rate")
            .filter(|rate| !rate.is_empty())?;
        return Some(Text::of(Escaped(rate)));
    }
    let name = rate_name(facts).unwrap_or_else(|| text!("mixed"));
    Some(text!("{} Gb/sec ({})", host.megabits(port)? / 1000, name))
}

fn remark(host: &mut Host<'_>, port: LocalPort) -> Option<Text> {
    let device = host.shown_name(port.device);
    Some(match host.role(port) {
        Role::Foreign(kind) => text!("{}, not InfiniBand", kind),
        Role::Plane(parent) => text!("a plane of {}", host.name(parent)),
        Role::Twin(owner) => text!("Socket Direct: the same rail as {}", host.name(owner)),
        Role::Orphan => text!("Socket Direct: its first function has no device"),
        Role::Virtual => text!("no rail: a virtual function"),
        Role::NvLink => text!("no rail: it manages NVLink"),
        Role::Doubtful => text!("no rail, if it manages NVLink; only root can tell"),
        Role::Rail if host.umad_number(port).is_none() => text!("no umad device: modprobe ib_umad"),
        Role::Rail if host.lacks_smi(port) => {
            text!("multi-plane; for SMPs: ibps {} add-smi", device)
        }
        Role::Rail => match host.planes_of(port).first() {
            Some(plane) => text!("SMPs go through {}", host.shown_name(plane.device)),
            None if host.is_virtual_function(port.device) => text!("a virtual function"),
            None if host.is_sm_disabled(port) => text!("IsSMDisabled: it may send no SMPs"),
            None => return None,
        },
    })
}
