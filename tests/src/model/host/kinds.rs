//! Multi-plane adapters, virtual functions and network interfaces, as Linux shows them.

use ibps::Errno;

use super::device::IS_SM_DISABLED;
use super::{Device, Host, Smi};
use crate::model::wire::port_info::{LID, MASTER_SM_LID};
use crate::model::{NodeId, Phys, Speed, State};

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
}

impl Host {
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
            _ if !self.has_net_admin => libc::EPERM,
            _ if name.is_empty() || name.len() > 15 => libc::EINVAL,
            Some(device) if !device.is_multi_plane => libc::EOPNOTSUPP,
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
        port.come_up(Speed::Hdr, crate::model::Width::X4);
        if guid == 0 {
            port.guid = 0;
            port.set_states(State::Down, Phys::LinkUp);
        } else {
            port.set_states(State::Active, Phys::LinkUp);
            port.set(LID, 77);
            port.set(MASTER_SM_LID, 1);
        }
        let device = self.attach(name, node);
        device.is_virtual = true;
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
        });
        self.interfaces.last_mut().expect("just pushed")
    }
}
