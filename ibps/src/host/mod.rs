//! The local devices and ports, read from sysfs only as far as a command needs.
//!
//! Any file may be missing, unreadable or odd, and then its value is simply unknown.

mod chip;
mod counters;
mod interface;
mod nvlink;
mod partition;
mod pci;
mod planes;
mod port;
mod rails;
mod umad;

use std::cmp::Ordering;

use umad_sys::{Errno, sysfs};

pub(crate) use pci::{DeadCard, PciAddress, PcieRate, SlowPcie};
pub(crate) use planes::Carrier;
pub(crate) use rails::Role;

use crate::args::Via;
use crate::base::failure::{Fallible, fail};
use crate::base::system::System;
use crate::base::text::{Escaped, Text, c_string, put, text};

const DEVICES: &str = "/sys/class/infiniband";

/// A local port. A switch has only port 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LocalPort {
    /// The device's place in the sorted list.
    pub(crate) device: u32,
    pub(crate) number: u8,
}

struct SysfsDevice {
    name: Text,
    /// Each umad number found so far, with its port.
    umads: Vec<(u32, u8)>,
    /// `None` until they have been listed.
    ports: Option<Vec<LocalPort>>,
}

pub(crate) struct Host<'a> {
    pub(crate) system: &'a mut dyn System,
    devices: Vec<SysfsDevice>,
    /// The umad numbers that have not been looked at, the lowest last. `None` until listed.
    unread_umads: Option<Vec<u32>>,
    has_umad_module: bool,
    /// The N of each issmN, listed with the umad devices.
    issms: Vec<u32>,
    /// Each port whose planes have been looked for, with those planes.
    planes: Vec<(LocalPort, Vec<LocalPort>)>,
    /// Each port whose parent has been looked for, with that parent.
    parents: Vec<(LocalPort, Option<LocalPort>)>,
    memberships: Vec<(LocalPort, partition::Membership)>,
    census: Option<rails::Census>,
    dead_cards: Option<Vec<DeadCard>>,
    /// Kept, since musl would otherwise map and unmap a page for the path of each file.
    last_path: Text,
    last_read: [u8; 256],
}

/// A name without its final digits.
fn stem(mut name: &[u8]) -> &[u8] {
    while let [rest @ .., b'0'..=b'9'] = name {
        name = rest;
    }
    name
}

/// Puts mlx5_2 before mlx5_10.
fn natural_order(a: &[u8], b: &[u8]) -> Ordering {
    stem(a)
        .cmp(stem(b))
        .then(a.len().cmp(&b.len()))
        .then(a.cmp(b))
}

fn position(devices: &[SysfsDevice], name: &str) -> Result<usize, usize> {
    devices.binary_search_by(|device| natural_order(device.name.as_bytes(), name.as_bytes()))
}

impl<'a> Host<'a> {
    pub(crate) fn new(system: &'a mut dyn System) -> Self {
        Self {
            system,
            devices: Vec::new(),
            unread_umads: None,
            has_umad_module: false,
            issms: Vec::new(),
            planes: Vec::new(),
            parents: Vec::new(),
            memberships: Vec::new(),
            census: None,
            dead_cards: None,
            last_path: Text::new(),
            last_read: [0; 256],
        }
    }

    /// Forgets what was read, so that new devices are seen. Every [`LocalPort`] is then stale.
    pub(crate) fn forget(&mut self) {
        self.devices.clear();
        self.planes.clear();
        self.parents.clear();
        self.memberships.clear();
        (self.unread_umads, self.census, self.dead_cards) = (None, None, None);
    }

    pub(crate) fn device_count(&self) -> u32 {
        self.devices.len() as u32
    }

    pub(crate) fn device_name(&self, device: u32) -> &str {
        self.devices
            .get(device as usize)
            .map_or("", |device| &device.name)
    }

    /// The name as it can be shown and typed.
    pub(crate) fn shown_name(&self, device: u32) -> Text {
        Text::of(Escaped(self.device_name(device).as_bytes()))
    }

    /// As a user would type it, in the form `DEV/PORT`.
    pub(crate) fn name(&self, port: LocalPort) -> Text {
        text!("{}/{}", self.shown_name(port.device), port.number)
    }

    /// A file's text, without the space around it.
    fn read(&mut self, mut path: Text) -> Option<&[u8]> {
        path.push('\0');
        self.last_path = path;
        let buffer = &mut self.last_read;
        let length = self
            .system
            .read_attribute(c_string(self.last_path.as_bytes()), buffer)
            .ok()?;
        // A value that fills the buffer may have been cut short.
        Some(sysfs::text(
            buffer.get(..length).filter(|_| length < buffer.len())?,
        ))
    }

    fn list_directory(
        &mut self,
        mut path: Text,
        visit: &mut dyn FnMut(&[u8]),
    ) -> Result<(), Errno> {
        path.push('\0');
        self.system.list_directory(c_string(path.as_bytes()), visit)
    }

    pub(crate) fn has_directory(&mut self, path: Text) -> bool {
        self.list_directory(path, &mut |_| {}).is_ok()
    }

    /// The devices that a directory names, in order, unless it names none.
    fn devices_in(&mut self, path: Text) -> Option<Vec<u32>> {
        let mut names = Vec::new();
        self.list_directory(path, &mut |name| {
            names.extend(str::from_utf8(name).map(Text::of))
        })
        .ok()?;
        let places = names
            .iter()
            .filter_map(|name| position(&self.devices, name).ok());
        let mut devices: Vec<_> = places.map(|place| place as u32).collect();
        devices.sort_unstable();
        Some(devices).filter(|devices| !devices.is_empty())
    }

    pub(crate) fn device_file(&mut self, device: u32, file: &str) -> Option<&[u8]> {
        self.read(text!("{}/{}/{}", DEVICES, self.device_name(device), file))
    }

    /// Lists the devices, unless that is done, and fails if there is none.
    pub(crate) fn find_devices(&mut self) -> Fallible {
        if !self.devices.is_empty() {
            return Ok(());
        }
        let mut devices = Vec::new();
        let listed = self.list_directory(Text::of(DEVICES), &mut |name| {
            if let Ok(name) = str::from_utf8(name)
                && let Err(place) = position(&devices, name)
            {
                let (name, umads, ports) = (Text::of(name), Vec::new(), None);
                devices.insert(place, SysfsDevice { name, umads, ports });
            }
        });
        self.devices = devices;
        match listed {
            _ if !self.devices.is_empty() => Ok(()),
            Err(Errno::ENOENT) if !self.has_directory(text!("/sys/class")) => {
                fail!(
                    NoAdapter,
                    "sysfs is not mounted. Run: mount -t sysfs sysfs /sys"
                )
            }
            Ok(()) | Err(Errno::ENOENT) => {
                fail!(NoAdapter, "no InfiniBand adapter: {}", self.why_no_device())
            }
            Err(error) => fail!(NoAdapter, "cannot list {}: {}", DEVICES, error),
        }
    }

    /// The device with exactly this name.
    pub(crate) fn device_named(&self, name: &str) -> Fallible<u32> {
        if let Ok(place) = position(&self.devices, name) {
            return Ok(place as u32);
        }
        let mut known = Text::new();
        for device in self.devices.iter().take(8) {
            put!(known, " {}", Escaped(device.name.as_bytes()));
        }
        fail!(
            NotFound,
            "no device is named '{}' (for a node, use -N); ibps list shows them all:{}",
            name,
            known
        )
    }

    pub(crate) fn ports_of(&mut self, device: u32) -> Vec<LocalPort> {
        if let Some(ports) = self
            .devices
            .get(device as usize)
            .and_then(|known| known.ports.clone())
        {
            return ports;
        }
        let path = text!("{}/{}/ports", DEVICES, self.device_name(device));
        let mut ports = Vec::new();
        // One that cannot be listed has no ports.
        let _ = self.list_directory(path, &mut |name| {
            let number = sysfs::number(name).and_then(|number| u8::try_from(number).ok());
            ports.extend(number.map(|number| LocalPort { device, number }));
        });
        ports.sort_unstable_by_key(|port| port.number);
        if let Some(known) = self.devices.get_mut(device as usize) {
            known.ports = Some(ports.clone());
        }
        ports
    }

    /// The devices that `-C` allows.
    pub(crate) fn allowed_devices(&self, via: &Via) -> Fallible<std::ops::Range<u32>> {
        match &via.device {
            Some(name) => self.device_named(name).map(|device| device..device + 1),
            None => Ok(0..self.device_count()),
        }
    }

    /// The ports that `-C` allows and, unless it is `None`, that have this number. Never empty.
    pub(crate) fn allowed_ports(
        &mut self,
        via: &Via,
        number: Option<u8>,
    ) -> Fallible<Vec<LocalPort>> {
        let mut ports = Vec::new();
        for device in self.allowed_devices(via)? {
            let mut listed = self.ports_of(device);
            // Every device has a port, so one that shows none must not pass for absent.
            if listed.is_empty() {
                listed.push(LocalPort { device, number: 1 });
            }
            for port in listed {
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
}
