//! The local devices and ports, read from sysfs only as far as a command needs.
//!
//! Any file may be missing, unreadable or odd, and then its value is simply unknown.

mod counters;
mod interface;
mod planes;
mod port;
mod umad;

use std::cmp::Ordering;

use umad_sys::{Errno, sysfs};

pub(crate) use planes::Carrier;

use crate::args::Via;
use crate::base::failure::{Outcome, fail};
use crate::base::system::System;
use crate::base::text::{Escaped, Text, c_string, put, text, utf8};

const DEVICES: &str = "/sys/class/infiniband";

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

pub(crate) struct Host<'a> {
    pub(crate) system: &'a mut dyn System,
    devices: Vec<Device>,
    /// The umad numbers that have not been looked at, the lowest last. `None` until listed.
    unread_umads: Option<Vec<u32>>,
    has_umad_module: bool,
    /// Every plane of every multi-plane port. `None` until they have been looked for.
    planes: Option<Vec<Carrier>>,
    last_read: [u8; 128],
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

fn position(devices: &[Device], name: &str) -> Result<usize, usize> {
    devices.binary_search_by(|device| natural_order(device.name.as_bytes(), name.as_bytes()))
}

impl<'a> Host<'a> {
    pub(crate) fn new(system: &'a mut dyn System) -> Self {
        Self {
            system,
            devices: Vec::new(),
            unread_umads: None,
            has_umad_module: false,
            planes: None,
            last_read: [0; 128],
        }
    }

    /// Forgets what was read, so that new devices are seen. Every [`Port`] is then stale.
    pub(crate) fn forget(&mut self) {
        self.devices.clear();
        (self.unread_umads, self.planes) = (None, None);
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
    pub(crate) fn name(&self, port: Port) -> Text {
        text!("{}/{}", self.shown_name(port.device), port.number)
    }

    /// A file's text, without the space around it.
    fn read(&mut self, mut path: Text) -> Option<&[u8]> {
        path.push('\0');
        let buffer = &mut self.last_read;
        let length = self
            .system
            .read_attribute(c_string(path.as_bytes()), buffer)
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

    /// The numbers that follow `prefix` in a directory's names, the lowest last.
    fn numbered_entries(&mut self, path: Text, prefix: &[u8]) -> Option<Vec<u32>> {
        let mut numbers: Vec<u32> = Vec::new();
        let listed = self.list_directory(path, &mut |name| {
            if let Some(number) = name.strip_prefix(prefix).and_then(sysfs::number) {
                numbers.insert(numbers.partition_point(|&other| other > number), number);
            }
        });
        listed.ok().map(|()| numbers)
    }

    pub(crate) fn device_file(&mut self, device: u32, file: &str) -> Option<&[u8]> {
        self.read(text!("{}/{}/{}", DEVICES, self.device_name(device), file))
    }

    /// Lists the devices, unless that is done, and fails if there is none.
    pub(crate) fn find_devices(&mut self) -> Outcome {
        if !self.devices.is_empty() {
            return Ok(());
        }
        let mut devices = Vec::new();
        let listed = self.list_directory(Text::of(DEVICES), &mut |name| {
            if let Some(name) = utf8(name)
                && let Err(place) = position(&devices, name)
            {
                let (name, umads) = (Text::of(name), Vec::new());
                devices.insert(place, Device { name, umads });
            }
        });
        self.devices = devices;
        let advice = match listed {
            _ if !self.devices.is_empty() => return Ok(()),
            Err(Errno::ENOENT) if !self.has_directory(text!("/sys/class")) => {
                "sysfs is not mounted. Run: mount -t sysfs sysfs /sys"
            }
            Ok(()) | Err(Errno::ENOENT) => {
                "no InfiniBand adapter: its driver is not loaded. Run: modprobe mlx5_ib (or mlx4_ib, ib_qib)"
            }
            Err(error) => fail!(NoAdapter, "cannot list {}: {}", DEVICES, error),
        };
        fail!(NoAdapter, "{}", advice)
    }

    /// The device with exactly this name.
    pub(crate) fn device_named(&self, name: &str) -> Outcome<u32> {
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

    pub(crate) fn ports_of(&mut self, device: u32) -> Vec<Port> {
        let path = text!("{}/{}/ports", DEVICES, self.device_name(device));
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
    pub(crate) fn allowed_devices(&self, via: &Via) -> Outcome<std::ops::Range<u32>> {
        match &via.device {
            Some(name) => self.device_named(name).map(|device| device..device + 1),
            None => Ok(0..self.device_count()),
        }
    }

    /// The ports that `-C` allows and, unless it is `None`, that have this number. Never empty.
    pub(crate) fn allowed_ports(&mut self, via: &Via, number: Option<u8>) -> Outcome<Vec<Port>> {
        let mut ports = Vec::new();
        for device in self.allowed_devices(via)? {
            let mut listed = self.ports_of(device);
            // Every device has a port, so one that shows none must not pass for absent.
            if listed.is_empty() {
                listed.push(Port { device, number: 1 });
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
