//! The parts of sysfs beyond ports and umad devices: counters and interfaces.

use super::sysfs::{Entry, directory, line, names};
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

impl Host {
    /// Errors are always the narrow counts. A multi-plane adapter shows the sum of its planes, and
    /// before Linux 6.13 so does each plane.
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
        let ports = fabric
            .planes_of(local.link.unwrap_or(local.port))
            .into_iter();
        line(if counter.is_traffic() && agent.has_extended() {
            ports.fold(0, |sum, port| {
                fabric.count(port, counter).saturating_add(sum)
            })
        } else {
            let sum: u64 = ports.map(|port| fabric.narrow_count(port, counter)).sum();
            sum.min(counter.ceiling())
        })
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
        let ifindex = |name: &str| Some(2 + self.interfaces.iter().position(|i| i.name == name)?);
        match rest {
            [] => directory("type address ifindex iflink dev_port dev_id device"),
            ["address"] => {
                let guid = self.fabric[device.ports[usize::from(index)].port].guid;
                let bytes = guid.to_be_bytes().map(|byte| format!("{byte:02x}"));
                line(format!(
                    "00:00:10:49:fe:80:00:00:00:00:00:00:{}",
                    bytes.join(":")
                ))
            }
            ["ifindex"] => line(ifindex(&interface.name)?),
            ["iflink"] => line(ifindex(
                interface.parent.as_ref().unwrap_or(&interface.name),
            )?),
            ["dev_port" | "dev_id"] if interface.parent.is_some() => line(0),
            ["device", ..] if interface.parent.is_some() => None,
            ["type"] if device.ports[usize::from(index)].ethernet => line(1),
            ["type"] => line(32),
            ["dev_port"] => line(if interface.lacks_dev_port { 0 } else { index }),
            ["dev_id"] => line(format!("{index:#x}")),
            ["device", rest @ ..] => self.pci_function(device, rest),
            _ => None,
        }
    }
}
