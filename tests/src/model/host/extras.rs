//! The parts of sysfs beyond ports and umad devices: counters, the PCI function and interfaces.

use super::sysfs::{Entry, directory, line};
use super::{Device, DevicePort, Host, Interface};
use crate::model::Counter::{self, *};

const COUNTER_FILES: &[(&str, Counter)] = &[
    ("symbol_error", SymbolErrors),
    ("link_error_recovery", Recoveries),
    ("link_downed", LinkDowned),
    ("port_rcv_errors", RcvErrors),
    ("port_rcv_remote_physical_errors", RemotePhysicalErrors),
    ("port_rcv_switch_relay_errors", RelayErrors),
    ("port_xmit_discards", XmitDiscards),
    ("port_xmit_constraint_errors", XmitConstraintErrors),
    ("port_rcv_constraint_errors", RcvConstraintErrors),
    ("local_link_integrity_errors", IntegrityErrors),
    ("excessive_buffer_overrun_errors", Overruns),
    ("VL15_dropped", Vl15Dropped),
    ("port_xmit_wait", XmitWait),
    ("port_xmit_data", XmitData),
    ("port_rcv_data", RcvData),
    ("port_xmit_packets", XmitPackets),
    ("port_rcv_packets", RcvPackets),
    ("unicast_xmit_packets", UnicastXmitPackets),
    ("unicast_rcv_packets", UnicastRcvPackets),
    ("multicast_xmit_packets", MulticastXmitPackets),
    ("multicast_rcv_packets", MulticastRcvPackets),
];

fn names<'a>(names: impl Iterator<Item = &'a str>) -> Option<Entry> {
    Some(Entry::Directory(names.map(String::from).collect()))
}

impl Host {
    /// Errors are always the narrow counts. A multi-plane adapter shows the sum of its planes.
    pub(super) fn counter_file(
        &self,
        device: &Device,
        local: &DevicePort,
        path: &[&str],
    ) -> Option<Entry> {
        let (fabric, agent) = (&self.fabric, &self.fabric[device.node].performance);
        let mut files = (COUNTER_FILES.iter())
            .filter(|&&(_, counter)| !counter.is_traffic() || agent.keeps(counter));
        let counter = match path {
            [] => return names(files.map(|file| file.0)),
            [name] => files.find(|file| file.0 == *name)?.1,
            _ => return None,
        };
        let ports = if device.is_multi_plane {
            fabric.planes_of(local.port)
        } else {
            vec![local.port]
        };
        let ports = ports.into_iter();
        line(if counter.is_traffic() && agent.has_extended() {
            ports.fold(0, |sum, port| {
                fabric.count(port, counter).saturating_add(sum)
            })
        } else {
            let sum: u64 = ports.map(|port| fabric.narrow_count(port, counter)).sum();
            sum.min(counter.ceiling())
        })
    }

    /// The `device` link. An SMI device shares its parent's PCI function.
    pub(super) fn pci_function(&self, device: &Device, path: &[&str]) -> Option<Entry> {
        let owner = device.parent.as_ref().unwrap_or(&device.name);
        let mut siblings = (self.present_devices())
            .filter(|other| other.parent.as_ref().unwrap_or(&other.name) == owner)
            .map(|other| other.name.as_str());
        match path {
            [] if device.is_virtual => directory("vendor infiniband net physfn"),
            [] => directory("vendor infiniband net"),
            ["physfn"] if device.is_virtual => directory("vendor"),
            ["physfn", "vendor"] if device.is_virtual => line("0x15b3"),
            ["vendor"] => line("0x15b3"),
            ["infiniband"] => names(siblings),
            ["infiniband", name, ..] if siblings.any(|sibling| sibling == *name) => {
                self.device_class(&path[1..])
            }
            ["net"] => names(
                (self.interfaces.iter())
                    .filter(|interface| interface.device == *owner)
                    .map(|interface| interface.name.as_str()),
            ),
            _ => None,
        }
    }

    fn device_under(&self, interface: &Interface) -> Option<&Device> {
        self.present_devices()
            .find(|device| device.name == interface.device)
    }

    pub(super) fn net_class(&self, path: &[&str]) -> Option<Entry> {
        let mut present = (self.interfaces.iter()).filter(|i| self.device_under(i).is_some());
        let (interface, rest) = match path {
            [] => return names(present.map(|i| i.name.as_str()).chain(["lo"])),
            ["lo"] => return directory("type dev_port dev_id"),
            ["lo", "type"] => return line(772),
            ["lo", "dev_port"] => return line(0),
            ["lo", "dev_id"] => return line("0x0"),
            [name, rest @ ..] => (present.find(|i| i.name == *name)?, rest),
        };
        let (device, index) = (self.device_under(interface)?, interface.port - 1);
        match rest {
            [] => directory("type dev_port dev_id device"),
            ["type"] if device.ports[usize::from(index)].ethernet => line(1),
            ["type"] => line(32),
            ["dev_port"] => line(if interface.lacks_dev_port { 0 } else { index }),
            ["dev_id"] => line(format!("{index:#x}")),
            ["device", rest @ ..] => self.pci_function(device, rest),
            _ => None,
        }
    }
}
