//! The local devices and ports, read from sysfs only as far as a command needs.
//!
//! Any file may be missing, unreadable or odd, and then its value is simply unknown.

mod channel;
mod drive;
mod trace;

use std::cmp::Ordering;
use std::ffi::CStr;

use mad_core::types::{Guid, Lid, PhysicalState, PortState};
use umad_sys::sysfs;

pub(crate) use channel::Channel;
pub(crate) use drive::{Job, Task};

use crate::failure::{Outcome, fail};
use crate::session::Session;
use crate::text::{Escaped, Text, put, text, utf8};
use crate::{Errno, System};

const DEVICES: &str = "/sys/class/infiniband";
const UMADS: &str = "/sys/class/infiniband_mad";

/// A local port. A switch has only port 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Port {
    /// The device's place in the sorted list.
    pub(crate) device: u32,
    pub(crate) number: u8,
}

struct Device {
    name: Text,
    /// Each umad number found so far, with its port.
    umads: Vec<(u32, u8)>,
}

pub(crate) struct Host {
    devices: Vec<Device>,
    /// The umad numbers that have not been looked at, the lowest last. `None` until listed.
    unread_umads: Option<Vec<u32>>,
    has_umad_module: bool,
    /// Every port with its node and port GUID, once a device has needed a partner.
    guids: Vec<(Port, Option<Guid>, Option<Guid>)>,
    last_read: [u8; 128],
}

/// A name without its final digits.
#[inline(never)]
fn stem(mut name: &[u8]) -> &[u8] {
    while let [rest @ .., b'0'..=b'9'] = name {
        name = rest;
    }
    name
}

/// Puts mlx5_2 before mlx5_10.
#[inline(never)]
fn natural_order(a: &[u8], b: &[u8]) -> Ordering {
    stem(a)
        .cmp(stem(b))
        .then(a.len().cmp(&b.len()))
        .then(a.cmp(b))
}

impl Host {
    pub(crate) const UNREAD: Self = Self {
        devices: Vec::new(),
        unread_umads: None,
        has_umad_module: false,
        guids: Vec::new(),
        last_read: [0; 128],
    };

    fn position(&self, name: &str) -> Result<usize, usize> {
        self.devices
            .binary_search_by(|device| natural_order(device.name.as_bytes(), name.as_bytes()))
    }

    pub(crate) fn device_count(&self) -> u32 {
        self.devices.len() as u32
    }

    #[inline(never)]
    pub(crate) fn device_name(&self, device: u32) -> &str {
        self.devices
            .get(device as usize)
            .map_or("", |device| &device.name)
    }

    /// As a user would type it, in the form `DEV/PORT`.
    pub(crate) fn name(&self, port: Port) -> Text {
        text!(
            "{}/{}",
            Escaped(self.device_name(port.device).as_bytes()),
            port.number
        )
    }

    /// The options that choose the port.
    pub(crate) fn selection(&self, port: Port) -> Text {
        text!(
            "-C {} -P {}",
            Escaped(self.device_name(port.device).as_bytes()),
            port.number
        )
    }
}

/// The bytes up to the first NUL, or an empty string if there is none.
#[inline(never)]
pub(crate) fn c_string(bytes: &[u8]) -> &CStr {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default()
}

impl Session<'_> {
    /// A file's text, without the space around it.
    #[inline(never)]
    fn read(&mut self, mut path: Text) -> Option<&[u8]> {
        path.push('\0');
        let buffer = &mut self.host.last_read;
        let length = self
            .system
            .read_attribute(c_string(path.as_bytes()), buffer)
            .ok()?;
        // A value that fills the buffer may have been cut short.
        Some(sysfs::text(
            buffer.get(..length).filter(|_| length < buffer.len())?,
        ))
    }

    #[inline(never)]
    fn list_directory(
        system: &mut dyn System,
        mut path: Text,
        visit: &mut dyn FnMut(&[u8]),
    ) -> Result<(), Errno> {
        path.push('\0');
        system.list_directory(c_string(path.as_bytes()), visit)
    }

    /// The numbers that follow `prefix` in a directory's names, the lowest last.
    fn numbered_entries(&mut self, path: Text, prefix: &[u8]) -> Option<Vec<u32>> {
        let mut numbers: Vec<u32> = Vec::new();
        let listed = Self::list_directory(self.system, path, &mut |name| {
            if let Some(number) = name.strip_prefix(prefix).and_then(sysfs::number) {
                numbers.insert(numbers.partition_point(|&other| other > number), number);
            }
        });
        listed.ok().map(|()| numbers)
    }

    pub(crate) fn device_file(&mut self, device: u32, file: &str) -> Option<&[u8]> {
        self.read(text!(
            "{}/{}/{}",
            DEVICES,
            self.host.device_name(device),
            file
        ))
    }

    pub(crate) fn port_file(&mut self, port: Port, file: &str) -> Option<&[u8]> {
        self.device_file(port.device, &text!("ports/{}/{}", port.number, file))
    }

    pub(crate) fn port_number(&mut self, port: Port, file: &str) -> Option<u32> {
        sysfs::number(self.port_file(port, file)?)
    }

    /// `lid` or `sm_lid`, if one is assigned. A port that is down keeps its last.
    pub(crate) fn lid(&mut self, port: Port, file: &str) -> Option<Lid> {
        u16::try_from(self.port_number(port, file)?)
            .ok()
            .map(Lid)
            .filter(|lid| lid.is_unicast())
    }

    /// Whether `lid` is one of the port's own, even a stale one.
    pub(crate) fn holds_lid(&mut self, port: Port, lid: Lid) -> bool {
        match self
            .lid(port, "lid")
            .and_then(|base| lid.0.checked_sub(base.0))
        {
            Some(0) => true,
            Some(offset @ ..128) => {
                offset >> (self.port_number(port, "lid_mask_count").unwrap_or(0) & 7) == 0
            }
            _ => false,
        }
    }

    fn state_code(&mut self, port: Port, file: &str) -> Option<u8> {
        sysfs::state(self.port_file(port, file)?).filter(|&code| code < 16)
    }

    pub(crate) fn state(&mut self, port: Port) -> Option<PortState> {
        self.state_code(port, "state").map(PortState::from_bits)
    }

    pub(crate) fn physical_state(&mut self, port: Port) -> Option<PhysicalState> {
        self.state_code(port, "phys_state")
            .map(PhysicalState::from_bits)
    }

    pub(crate) fn node_guid(&mut self, device: u32) -> Option<Guid> {
        sysfs::guid(self.device_file(device, "node_guid")?)
            .filter(|&guid| guid != 0)
            .map(Guid)
    }

    pub(crate) fn port_guid(&mut self, port: Port) -> Option<Guid> {
        Some(Guid(sysfs::gid(self.port_file(port, "gids/0")?)? as u64)).filter(|guid| guid.0 != 0)
    }

    /// What the port is, if that is not InfiniBand. An unreadable link layer is left to the kernel.
    pub(crate) fn foreign_kind(&mut self, port: Port) -> Option<&'static str> {
        // Omni-Path calls its link layer InfiniBand. The second name is udev's.
        let name = self.host.device_name(port.device);
        if name.starts_with("hfi1") || name.starts_with("opa") {
            return Some("Omni-Path");
        }
        (self.port_file(port, "link_layer")? == b"Ethernet").then_some("Ethernet (RoCE or iWARP)")
    }

    /// Lists the devices, and fails if there is none.
    pub(crate) fn find_devices(&mut self) -> Outcome {
        let host = &mut self.host;
        let listed = Self::list_directory(self.system, Text::of(DEVICES), &mut |name| {
            if let Some(name) = utf8(name)
                && let Err(place) = host.position(name)
            {
                host.devices.insert(
                    place,
                    Device {
                        name: Text::of(name),
                        umads: Vec::new(),
                    },
                );
            }
        });
        if !host.devices.is_empty() {
            return Ok(());
        }
        match listed {
            Err(Errno::ENOENT)
                if self
                    .system
                    .list_directory(c"/sys/class", &mut |_| {})
                    .is_err() =>
            {
                fail!(
                    NoAdapter,
                    "sysfs is not mounted. Run: mount -t sysfs sysfs /sys"
                )
            }
            Ok(()) | Err(Errno::ENOENT) => {
                fail!(
                    NoAdapter,
                    "no InfiniBand adapter: its driver is not loaded. Run: modprobe mlx5_ib (or mlx4_ib, ib_qib)"
                )
            }
            Err(error) => fail!(NoAdapter, "cannot list {}: {}", DEVICES, error),
        }
    }

    /// The device with exactly this name.
    pub(crate) fn device_named(&self, name: &str) -> Outcome<u32> {
        if let Ok(place) = self.host.position(name) {
            return Ok(place as u32);
        }
        let mut known = Text::new();
        for device in self.host.devices.iter().take(8) {
            put!(known, " {}", Escaped(device.name.as_bytes()));
        }
        fail!(
            NotFound,
            "no device is named '{}'; ibps list shows them all:{}",
            name,
            known
        )
    }

    pub(crate) fn ports_of(&mut self, device: u32) -> Vec<Port> {
        let path = text!("{}/{}/ports", DEVICES, self.host.device_name(device));
        let mut ports = Vec::new();
        for number in self
            .numbered_entries(path, b"")
            .unwrap_or_default()
            .into_iter()
            .rev()
        {
            if let Ok(number) = u8::try_from(number) {
                ports.push(Port { device, number });
            }
        }
        ports
    }

    /// The devices that `-C` allows.
    pub(crate) fn allowed_devices(&self) -> Outcome<std::ops::Range<u32>> {
        match &self.settings.device {
            Some(name) => self.device_named(name).map(|device| device..device + 1),
            None => Ok(0..self.host.device_count()),
        }
    }

    /// The ports that `-C` allows and, unless it is `None`, that have this number. Never empty.
    pub(crate) fn allowed_ports(&mut self, number: Option<u8>) -> Outcome<Vec<Port>> {
        let mut ports = Vec::new();
        for device in self.allowed_devices()? {
            for port in self.ports_of(device) {
                // A local switch reaches all its ports through port 0.
                if number.is_none_or(|number| number == port.number || port.number == 0) {
                    ports.push(port);
                }
            }
        }
        match (ports.is_empty(), number) {
            (false, _) => Ok(ports),
            (true, Some(number)) => fail!(
                NotFound,
                "there is no such local port {}; see ibps list",
                number
            ),
            (true, None) => fail!(NotFound, "sysfs shows no local port"),
        }
    }

    /// The N of the port's umadN.
    pub(crate) fn umad_number(&mut self, port: Port) -> Option<u32> {
        if self.host.unread_umads.is_none() {
            let numbers = self.numbered_entries(Text::of(UMADS), b"umad");
            self.host.has_umad_module = numbers.is_some();
            self.host.unread_umads = Some(numbers.unwrap_or_default());
        }
        loop {
            let known = &self.host.devices.get(port.device as usize)?.umads;
            if let Some(&(umad, _)) = known.iter().find(|&&(_, number)| number == port.number) {
                return Some(umad);
            }
            let umad = self.host.unread_umads.as_mut()?.pop()?;
            self.place_umad(umad);
        }
    }

    fn umad_file(&mut self, umad: u32, file: &str) -> Option<&[u8]> {
        self.read(text!("{}/umad{}/{}", UMADS, umad, file))
    }

    fn place_umad(&mut self, umad: u32) -> Option<()> {
        let name = Text::of(utf8(self.umad_file(umad, "ibdev")?)?);
        let place = self.host.position(&name).ok()?;
        let number = u8::try_from(sysfs::number(self.umad_file(umad, "port")?)?).ok()?;
        self.host.devices.get_mut(place)?.umads.push((umad, number));
        Some(())
    }

    /// The port of a separate device that carries this one's SMPs, as on ConnectX-8.
    pub(crate) fn smi_partner(&mut self, port: Port) -> Option<Port> {
        if self.host.guids.is_empty() {
            for device in 0..self.host.device_count() {
                let node = self.node_guid(device);
                for port in self.ports_of(device) {
                    let guid = self.port_guid(port);
                    self.host.guids.push((port, node, guid));
                }
            }
        }
        let &(_, node, guid) = self.host.guids.iter().find(|entry| entry.0 == port)?;
        let partner = self
            .host
            .guids
            .iter()
            .find(|&&(other, other_node, other_guid)| {
                let same_port = guid.is_some() && other_guid == guid;
                let same_place =
                    node.is_some() && other_node == node && other.number == port.number;
                other.device != port.device && (same_port || same_place)
            });
        Some(partner?.0)
    }
}
