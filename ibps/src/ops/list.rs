//! Every local port, from sysfs alone.

use crate::base::facts::Facts;
use crate::base::failure::Outcome;
use crate::base::text::{Escaped, Text, text};
use crate::fabric::Fabric;
use crate::host::{Host, Port};

pub(crate) struct Listed {
    pub(crate) device: Text,
    pub(crate) facts: Facts,
    /// In sysfs's words.
    pub(crate) rate: Option<Text>,
    /// Why the port is or may be unusable.
    pub(crate) remark: Option<Text>,
}

pub(crate) fn run(fabric: &mut Fabric<'_>) -> Outcome<Vec<Listed>> {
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
            // A port that is down keeps a meaningless rate.
            let has_rate = facts.physical.is_none() || facts.is_up();
            let rate = host
                .port_file(port, "rate")
                .filter(|rate| has_rate && !rate.is_empty());
            listed.push(Listed {
                rate: rate.map(|rate| Text::of(Escaped(rate))),
                device: Text::of(host.device_name(device)),
                facts,
                remark: remark(host, port),
            });
        }
    }
    Ok(listed)
}

fn remark(host: &mut Host<'_>, port: Port) -> Option<Text> {
    if let Some(kind) = host.foreign_kind(port) {
        return Some(text!("{}, not InfiniBand", kind));
    }
    let via = host.first_carrier(port).via;
    Some(if host.umad_number(port).is_none() {
        text!("no umad device: modprobe ib_umad")
    } else if via != port {
        text!("SMPs go through {}", host.shown_name(via.device))
    } else if let Some(parent) = host.parent(port) {
        text!("a plane of {}", host.name(parent))
    } else if host.is_virtual_function(port.device) {
        text!("a virtual function")
    } else if host.is_sm_disabled(port) {
        text!(
            "IsSMDisabled; if it is multi-plane: ibps {} add-smi",
            host.shown_name(port.device)
        )
    } else {
        return None;
    })
}
