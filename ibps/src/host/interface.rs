//! The port under an IPoIB interface.

use umad_sys::sysfs;

use super::{Host, Port, position};
use crate::base::text::{Text, text, utf8};

const INTERFACES: &str = "/sys/class/net";
const ARPHRD_INFINIBAND: u32 = 32;

impl Host<'_> {
    pub(crate) fn port_under(&mut self, interface: &str) -> Option<Port> {
        if self.interface_number(interface, "type")? != ARPHRD_INFINIBAND {
            return None;
        }
        // Both count from 0. Before Linux 4.20, `dev_port` is 0 whatever the port.
        let index = match self.interface_number(interface, "dev_port") {
            None | Some(0) => self.interface_number(interface, "dev_id")?,
            Some(index) => index,
        };
        let number = u8::try_from(index).ok()?.checked_add(1)?;
        let mut names = Vec::new();
        let path = text!("{}/{}/device/infiniband", INTERFACES, interface);
        self.list_directory(path, &mut |name| names.extend(utf8(name).map(Text::of)))
            .ok()?;
        // An SMI device is listed beside its parent.
        names.iter().find_map(|name| {
            let device = position(&self.devices, name).ok()? as u32;
            let port = Port { device, number };
            (self.ports_of(device).contains(&port) && self.parent(port).is_none()).then_some(port)
        })
    }

    fn interface_number(&mut self, interface: &str, file: &str) -> Option<u32> {
        sysfs::number(self.read(text!("{}/{}/{}", INTERFACES, interface, file))?)
    }
}
