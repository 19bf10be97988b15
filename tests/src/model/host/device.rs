//! The kinds of RDMA device that a host can have.

use super::{Driver, Host, Pci};
use crate::model::wire::port_info::CAPABILITY_MASK;
use crate::model::{NodeId, Phys, PortId, Speed, State};

/// How a port treats subnet management packets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Smi {
    /// It sends them.
    Works,
    /// It has no QP0: registering gives `EPROTONOSUPPORT`.
    Absent,
    /// A security module forbids it: registering gives `EACCES`.
    Forbidden,
    /// A function without the right: a local SMP gives `EINVAL`, and others vanish.
    Refused,
    /// The driver swallows local SMPs, so that not even a timeout comes back.
    NeverAnswers,
    /// Writing a local SMP blocks for this many milliseconds.
    Slow(u64),
}

/// What a device is for. Nothing in sysfs says so outright.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    /// It owns its ports.
    Physical,
    /// A virtual function.
    Virtual,
    /// Socket Direct's second way from the host to a physical function's cable.
    Twin,
    /// It manages NVLink, on a private subnet.
    NvLink,
}

/// A port as the kernel shows it.
#[derive(Clone, Debug)]
pub struct DevicePort {
    /// The port behind it, whose number it has.
    pub port: PortId,
    /// The N of its umadN.
    pub umad: usize,
    /// Whether its link layer is Ethernet.
    pub ethernet: bool,
    /// What it does with SMPs.
    pub smi: Smi,
    /// Whether it has QP1.
    pub has_gsi: bool,
    /// Bits that sysfs adds to its capability mask.
    pub extra_capabilities: u32,
    /// The error of opening its device node: `EPERM` in another network namespace.
    pub open_error: Option<i32>,
    /// Whether sysfs has its `counters` directory.
    pub has_counters: bool,
    /// The physical port whose link it shares, if it has no cable of its own.
    pub link: Option<PortId>,
    /// Whether every send fails with `EINVAL`, for want of a global route header.
    pub requires_grh: bool,
}

/// An entry of `/sys/class/infiniband`.
#[derive(Clone, Debug)]
pub struct Device {
    /// Its name.
    pub name: String,
    /// The node behind it.
    pub node: NodeId,
    /// Its ports, in order.
    pub ports: Vec<DevicePort>,
    /// The time at which it is unplugged.
    pub removed_at_ms: Option<u64>,
    /// The time at which it appears in sysfs.
    pub added_at_ms: u64,
    /// The time at which its umad entries appear in sysfs, if that is later.
    pub umad_at_ms: u64,
    /// The time at which its nodes appear in `/dev`, if that is later still.
    pub node_at_ms: u64,
    /// What it is for.
    pub function: Function,
    /// Its PCI function, unless it is an SMI device.
    pub pci: Pci,
    /// Its firmware's PSID.
    pub board_id: String,
    /// Whether it has `device/physfn`, as a virtual function has on its hypervisor.
    pub is_virtual: bool,
    /// What sysfs shows in place of the node GUID, as for an mlx4 virtual function.
    pub generated_guid: Option<u64>,
    /// Whether its one port stands for every plane of its node.
    pub is_multi_plane: bool,
    /// Whether its firmware has planes but cannot give an SMI device.
    pub has_old_firmware: bool,
    /// For an SMI device, the device that it sends SMPs for.
    pub parent: Option<String>,
}

pub(super) const IS_SM_DISABLED: u32 = 1 << 10;

impl Host {
    /// Makes a node one of this host's devices. Its ports take the next umad numbers.
    pub fn attach(&mut self, name: &str, node: NodeId) -> &mut Device {
        let model = &self.fabric[node];
        let numbers = if model.is_switch() {
            0..=0
        } else {
            model.port_numbers()
        };
        let last = self.devices.last().and_then(|device| device.ports.last());
        let ports = numbers
            .zip(last.map_or(0, |port| port.umad + 1)..)
            .map(|(number, umad)| DevicePort {
                port: node.port(number),
                umad,
                ethernet: false,
                smi: Smi::Works,
                has_gsi: true,
                extra_capabilities: 0,
                open_error: None,
                has_counters: true,
                link: None,
                requires_grh: false,
            });
        let device = Device {
            name: name.into(),
            node,
            ports: ports.collect(),
            removed_at_ms: None,
            added_at_ms: 0,
            umad_at_ms: 0,
            node_at_ms: 0,
            function: Function::Physical,
            pci: Pci::on_bus(0x10 + self.devices.len()),
            board_id: "MT_0000000223".into(),
            is_virtual: false,
            generated_guid: None,
            is_multi_plane: false,
            has_old_firmware: false,
            parent: None,
        };
        self.devices.push(device);
        self.devices.last_mut().expect("just pushed")
    }

    /// The device with this name.
    pub fn device(&mut self, name: &str) -> &mut Device {
        self.devices
            .iter_mut()
            .find(|device| device.name == name)
            .expect("a device of that name")
    }

    /// Unplugs a device when that much time has passed.
    pub fn remove_after(&mut self, name: &str, delay_ms: u64) {
        self.device(name).removed_at_ms = Some(self.fabric.now_ms() + delay_ms);
    }

    /// Adds a RoCE device with one Active port.
    pub fn attach_roce(&mut self, name: &str, guid: u64) -> &mut Device {
        let node = self.fabric.add_adapter(name, guid, 1, Speed::Edr);
        self.fabric[node.port(1)].set_states(State::Active, Phys::LinkUp);
        self.fabric[node.port(1)].set(CAPABILITY_MASK, 0x0001_0000);
        let device = self.attach(name, node);
        device.ports[0].ethernet = true;
        device.ports[0].smi = Smi::Absent;
        device
    }

    /// Adds an Active Omni-Path adapter with LID 1, whose link layer also reads `InfiniBand`.
    pub fn attach_omni_path(&mut self, name: &str, guid: u64) -> &mut Device {
        let node = self.fabric.add_adapter(name, guid, 1, Speed::Edr);
        self.fabric[node].quirks.omni_path = true;
        self.fabric[node].vendor_id = 0x001175;
        self.fabric[node].device_id = 0x24f0;
        let port = &mut self.fabric[node.port(1)];
        port.set_states(State::Active, Phys::LinkUp);
        port.set(crate::model::wire::port_info::LID, 1);
        self.attach(name, node)
    }

    /// Attaches an adapter as a ConnectX-8, whose ports are planes with one port GUID.
    ///
    /// `name` has one port and no QP0. `smi_name` has a port for each plane and no QP1.
    pub fn attach_multi_plane(&mut self, name: &str, smi_name: &str, node: NodeId) {
        for number in self.fabric[node].port_numbers() {
            self.fabric[node.port(number)].guid = self.fabric[node.port(1)].guid;
        }
        self.attach_without_smi(name, node);
        self.attach_smi(name, smi_name);
    }

    /// Whether the device has its driver, has appeared, and has not been unplugged.
    pub fn is_present(&self, device: &Device) -> bool {
        let now_ms = self.fabric.now_ms();
        // An SMI device goes with its parent's driver.
        let owner = device.parent.as_ref().unwrap_or(&device.name);
        let mut owners = self.devices.iter().filter(|other| other.name == *owner);
        owners.all(|owner| owner.pci.driver == Driver::Bound)
            && device.added_at_ms <= now_ms
            && device.removed_at_ms.is_none_or(|time| now_ms < time)
    }

    pub(super) fn present_devices(&self) -> impl Iterator<Item = &Device> {
        self.devices.iter().filter(|device| self.is_present(device))
    }

    pub(super) fn is_umad_loaded(&self) -> bool {
        self.umad_loaded && self.umad_at_ms <= self.fabric.now_ms()
    }

    pub(super) fn has_umad(&self, device: &Device) -> bool {
        let is_due = device.umad_at_ms <= self.fabric.now_ms();
        self.is_umad_loaded() && self.is_present(device) && is_due
    }

    /// The index of the device behind `umadN`, and its port.
    pub(super) fn find_umad(&self, number: &str) -> Option<(usize, &DevicePort)> {
        let umad: usize = number
            .parse()
            .ok()
            .filter(|umad: &usize| umad.to_string() == number)?;
        let mut devices = self
            .devices
            .iter()
            .enumerate()
            .filter(|(_, d)| self.has_umad(d));
        devices.find_map(|(index, d)| Some((index, d.ports.iter().find(|port| port.umad == umad)?)))
    }
}
