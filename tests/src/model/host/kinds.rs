//! Multi-plane adapters, virtual functions and network interfaces, as Linux shows them.

use ibps::Errno;

use super::device::IS_SM_DISABLED;
use super::{Device, DevicePort, Driver, Function, Host, Smi};
use crate::model::wire::port_info::{LID, LINK_WIDTH_ACTIVE, MASTER_SM_LID};
use crate::model::{NodeId, Phys, Port, PortId, Speed, State, Width};

/// An entry of `/sys/class/net` that belongs to an RDMA device.
#[derive(Clone, Debug)]
pub struct Interface {
    /// Its name, such as `ib0`.
    pub name: String,
    /// The device under it.
    pub device: String,
    /// The port under it, from 1.
    pub port: u8,
    /// `dev_port` is always 0, as before Linux 4.20, so that only `dev_id` tells the port.
    pub lacks_dev_port: bool,
    /// The interface that this one is a child of, for another partition. Only `iflink` says so.
    pub parent: Option<String>,
}

/// One of the host's own InfiniBand cables.
#[derive(Clone, Debug)]
pub struct Rail {
    /// Its device's name.
    pub device: String,
    /// Its number in sysfs.
    pub number: u8,
    /// The port at this end of the cable, or each plane.
    pub planes: Vec<PortId>,
}

impl Host {
    /// The rails, whether they work or not, by what each device was built to be.
    pub fn rails(&self) -> Vec<Rail> {
        let of_kind = |function| {
            let mut rails = Vec::new();
            for device in &self.devices {
                let is_own = device.parent.is_none() && device.pci.driver != Driver::PassedThrough;
                if device.function == function
                    && is_own
                    && !self.fabric[device.node].quirks.omni_path
                {
                    let ports = device.ports.iter().filter(|port| !port.ethernet);
                    rails.extend(ports.map(|local| Rail {
                        device: device.name.clone(),
                        number: local.port.number,
                        planes: self.fabric.planes_of(local.link.unwrap_or(local.port)),
                    }));
                }
            }
            rails
        };
        let physical = Some(of_kind(Function::Physical)).filter(|rails| !rails.is_empty());
        physical.unwrap_or_else(|| of_kind(Function::Virtual))
    }

    /// A port as its driver shows it to the kernel.
    pub fn shown_port(&self, device: &Device, local: &DevicePort) -> Port {
        let fabric = &self.fabric;
        if device.is_multi_plane {
            // No recording shows a port whose planes differ, so it hides as much as it could.
            let planes = fabric.planes_of(local.port);
            let best = planes.iter().max_by_key(|&&plane| fabric[plane].state());
            let mut port = fabric.shown(*best.expect("a plane"));
            let lanes = port.width().map_or(0, |width| width as usize) * planes.len();
            if let Some(width) = Width::ALL.iter().find(|&&width| width as usize == lanes) {
                port.set(LINK_WIDTH_ACTIVE, width.bit().into());
            }
            return port;
        }
        let own = fabric.shown(local.port);
        let Some(mut port) = local.link.map(|link| fabric.shown(link)) else {
            return own;
        };
        port.set_states(port.state().min(own.state()), port.phys());
        port.set(LID, own.lid().into());
        port.guid = own.guid;
        port
    }

    /// Attaches a multi-plane adapter as it is after boot: one port, no QP0, and no SMI device.
    pub fn attach_without_smi(&mut self, name: &str, node: NodeId) -> &mut Device {
        let device = self.attach(name, node);
        device.ports.truncate(1);
        device.ports[0].smi = Smi::Absent;
        device.ports[0].extra_capabilities = IS_SM_DISABLED;
        device.is_multi_plane = true;
        device
    }

    /// Adds the SMI device of a multi-plane adapter at once: a port for each plane, and no QP1.
    pub fn attach_smi(&mut self, parent: &str, name: &str) -> &mut Device {
        let node = self.device(parent).node;
        let device = self.attach(name, node);
        device.parent = Some(parent.into());
        for plane in &mut device.ports {
            plane.has_gsi = false;
        }
        device
    }

    /// The netlink request, with the kernel's errors in the kernel's order.
    pub(super) fn request_smi(&mut self, parent: &str, name: &str) -> Result<(), Errno> {
        let named = |name: &str| self.present_devices().find(|device| device.name == name);
        let has_one = (self.present_devices()).any(|d| d.parent.as_deref() == Some(parent));
        let errno = match named(parent) {
            None => libc::ENODEV,
            _ if !self.has_sub_devices => libc::EINVAL,
            _ if !(self.has_net_admin && self.is_root) => libc::EPERM,
            _ if name.is_empty() || name.len() > 15 => libc::EINVAL,
            Some(device) if !device.is_multi_plane || device.has_old_firmware => libc::EOPNOTSUPP,
            _ if has_one => libc::EEXIST,
            _ if named(name).is_some() => libc::ENFILE,
            _ => 0,
        };
        if errno != 0 {
            return Err(Errno(errno));
        }
        let node_at_ms = self.fabric.now_ms() + self.udev_ms;
        let umad_at_ms = node_at_ms - self.udev_ms / 2;
        let device = self.attach_smi(parent, name);
        (device.umad_at_ms, device.node_at_ms) = (umad_at_ms, node_at_ms);
        Ok(())
    }

    /// Adds a virtual function of an mlx5 adapter: no QP0, and IsSMDisabled.
    ///
    /// With GUID 0 its port is Down over a link that is up. Otherwise it is Active, with LID 77.
    pub fn attach_virtual_function(&mut self, name: &str, guid: u64) -> &mut Device {
        let node = self.fabric.add_adapter(name, guid, 1, Speed::Hdr);
        self.fabric[node].device_id += 1;
        let port = &mut self.fabric[node.port(1)];
        port.come_up(Speed::Hdr, Width::X4);
        if guid == 0 {
            port.guid = 0;
            port.set_states(State::Down, Phys::LinkUp);
        } else {
            port.set_states(State::Active, Phys::LinkUp);
            port.set(LID, 77);
            port.set(MASTER_SM_LID, 1);
        }
        let device = self.attach(name, node);
        (device.function, device.is_virtual) = (Function::Virtual, true);
        device.ports[0].smi = Smi::Absent;
        device.ports[0].extra_capabilities = IS_SM_DISABLED;
        device
    }

    /// Adds the network interface of a port: IPoIB, or Ethernet if the port is.
    pub fn add_interface(&mut self, name: &str, device: &str, port: u8) -> &mut Interface {
        self.interfaces.push(Interface {
            name: name.into(),
            device: device.into(),
            port,
            lacks_dev_port: false,
            parent: None,
        });
        self.interfaces.last_mut().expect("just pushed")
    }
}
