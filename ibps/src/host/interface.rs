//! The port under an IPoIB interface.

use umad_sys::sysfs;

use super::{Host, LocalPort};
use crate::base::text::{Text, text};

const INTERFACES: &str = "/sys/class/net";
const ARPHRD_INFINIBAND: u32 = 32;

impl Host<'_> {
    pub(crate) fn port_under(&mut self, interface: &str) -> Option<LocalPort> {
        if self.interface_number(interface, "type")? != ARPHRD_INFINIBAND {
            return None;
        }
        let parent = self.parent_interface(interface);
        let port = self.port_of_interface(parent.as_deref().unwrap_or(interface))?;
        // In another network namespace, the parent's index can be some other interface's.
        let is_sure =
            parent.is_none() || self.guid_in_address(interface)? == self.port_guid(port)?.0;
        is_sure.then_some(port)
    }

    /// The interface that this one is a child of, as `ib0.8001` is of `ib0`. Only the parent has a device.
    fn parent_interface(&mut self, interface: &str) -> Option<Text> {
        if self.has_directory(text!("{}/{}/device", INTERFACES, interface)) {
            return None;
        }
        let index = self.interface_number(interface, "iflink")?;
        let mut names = Vec::new();
        self.list_directory(Text::of(INTERFACES), &mut |name| {
            names.extend(str::from_utf8(name).map(Text::of))
        })
        .ok()?;
        (names.into_iter()).find(|name| self.interface_number(name, "ifindex") == Some(index))
    }

    /// The port GUID, which is the last eight bytes of an IPoIB address.
    fn guid_in_address(&mut self, interface: &str) -> Option<u64> {
        let address = self.read(text!("{}/{}/address", INTERFACES, interface))?;
        let mut bytes = str::from_utf8(address).ok()?.split(':');
        bytes.try_fold(0, |guid, byte| {
            Some(guid << 8 | u64::from(u8::from_str_radix(byte, 16).ok()?))
        })
    }

    fn port_of_interface(&mut self, interface: &str) -> Option<LocalPort> {
        // Both count from 0. Before Linux 4.20, `dev_port` is 0 whatever the port.
        let index = match self.interface_number(interface, "dev_port") {
            None | Some(0) => self.interface_number(interface, "dev_id")?,
            Some(index) => index,
        };
        let number = u8::try_from(index).ok()?.checked_add(1)?;
        let devices = self.devices_in(text!("{}/{}/device/infiniband", INTERFACES, interface))?;
        // An SMI device is listed beside its parent.
        devices.into_iter().find_map(|device| {
            let port = LocalPort { device, number };
            (self.ports_of(device).contains(&port) && self.parent(port).is_none()).then_some(port)
        })
    }

    fn interface_number(&mut self, interface: &str, file: &str) -> Option<u32> {
        sysfs::number(self.read(text!("{}/{}/{}", INTERFACES, interface, file))?)
    }
}
