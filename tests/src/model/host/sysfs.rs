//! The files of sysfs, made from the model's state on each read.

use ibps::Errno;

use super::{Device, DevicePort, Host, Smi};
use crate::model::wire::port_info;
use crate::model::{Kind, Phys, Port, State};

/// The length of a P_Key table.
const P_KEYS: usize = 128;

pub(super) enum Entry {
    File(Vec<u8>),
    Directory(Vec<String>),
}

pub(super) fn line(text: impl std::fmt::Display) -> Option<Entry> {
    Some(Entry::File(format!("{text}\n").into()))
}

pub(super) fn directory(names: &str) -> Option<Entry> {
    Some(Entry::Directory(
        names.split(' ').map(String::from).collect(),
    ))
}

pub(super) fn names<'a>(names: impl Iterator<Item = &'a str>) -> Option<Entry> {
    Some(Entry::Directory(names.map(String::from).collect()))
}

fn colon_groups(value: u64) -> String {
    [48, 32, 16, 0]
        .map(|shift| format!("{:04x}", value >> shift & 0xffff))
        .join(":")
}

fn rate(port: &Port) -> Option<String> {
    const TENTHS_PER_LANE: [u32; 9] = [25, 50, 100, 100, 140, 250, 500, 1000, 2000];
    let lanes = port.width()? as u32;
    let tenths = lanes * TENTHS_PER_LANE[port.speed() as usize];
    let half = if tenths.is_multiple_of(10) { "" } else { ".5" };
    let name = format!("{:?}", port.speed()).to_uppercase();
    Some(format!("{}{half} Gb/sec ({lanes}X {name})", tenths / 10))
}

impl Host {
    /// The error that a test has put on this path or on a directory above it.
    pub(super) fn injected_error(&self, path: &str) -> Result<(), Errno> {
        let ends = path
            .match_indices('/')
            .map(|(at, _)| at)
            .chain([path.len()]);
        ends.filter_map(|end| self.overrides.get(&path[..end])?.as_ref().err())
            .next()
            .map_or(Ok(()), |&errno| Err(errno))
    }

    pub(super) fn look_up(&self, path: &str) -> Result<Entry, Errno> {
        let path = path.trim_end_matches('/');
        self.injected_error(path)?;
        if let Some(Ok(content)) = self.overrides.get(path) {
            return Ok(Entry::File(content.clone()));
        }
        if path.ends_with("/vpd") && !self.is_root {
            return Err(Errno::EACCES);
        }
        let parts: Vec<&str> = path.split('/').collect();
        let mut entry = match parts[..] {
            ["", "sys"] => directory("class bus"),
            ["", "sys", "bus", "pci", "devices", ref rest @ ..] => self.pci_bus(rest),
            ["", "sys", "class"] => directory("net"),
            ["", "sys", "class", "net", ref rest @ ..] => self.net_class(rest),
            ["", "sys", "class", "infiniband", ref rest @ ..] => self.device_class(rest),
            ["", "sys", "class", "infiniband_mad", ref rest @ ..] => self.umad_class(rest),
            _ => None,
        };
        if let Some(Entry::Directory(names)) = &mut entry {
            let missing = Err(Errno(libc::ENOENT));
            names.retain(|name| self.overrides.get(&format!("{path}/{name}")) != Some(&missing));
            // The kernel promises no order.
            names.reverse();
        }
        entry.ok_or(Errno(libc::ENOENT))
    }

    pub(super) fn device_class(&self, path: &[&str]) -> Option<Entry> {
        let [name, rest @ ..] = path else {
            // With neither a driver nor ib_umad, nothing has loaded ib_core.
            let names = self
                .present_devices()
                .map(|device| device.name.clone())
                .collect();
            let has_driver = |device: &Device| device.added_at_ms <= self.fabric.now_ms();
            return (self.is_umad_loaded() || self.devices.iter().any(has_driver))
                .then_some(Entry::Directory(names));
        };
        let device = self.present_devices().find(|device| device.name == *name)?;
        let node = &self.fabric[device.node];
        let number = |port: &DevicePort| port.port.number.to_string();
        match rest {
            [] => directory(
                "node_guid sys_image_guid node_type node_desc fw_ver hca_type hw_rev board_id ports device",
            ),
            ["device", rest @ ..] => self.pci_function(device, rest),
            ["node_guid"] => line(colon_groups(device.generated_guid.unwrap_or(node.guid))),
            ["sys_image_guid"] => line(colon_groups(node.system_guid.unwrap_or(node.guid))),
            ["board_id"] => line(&device.board_id),
            ["node_type"] => line(match node.kind {
                Kind::Adapter => "1: CA",
                Kind::Switch => "2: switch",
                Kind::Router => "3: router",
            }),
            ["node_desc"] => {
                let text = node
                    .padded_description()
                    .into_iter()
                    .take_while(|&byte| byte != 0);
                Some(Entry::File(text.chain(*b"\n").collect()))
            }
            ["fw_ver"] => line("1.0.0"),
            ["hca_type"] if !node.quirks.omni_path => line(format!("MT{}", node.device_id)),
            ["hw_rev"] => line("0x0"),
            ["ports"] => Some(Entry::Directory(device.ports.iter().map(number).collect())),
            ["ports", wanted, file @ ..] => self.port_file(
                device,
                device.ports.iter().find(|port| number(port) == *wanted)?,
                file,
            ),
            _ => None,
        }
    }

    fn port_file(&self, device: &Device, local: &DevicePort, path: &[&str]) -> Option<Entry> {
        const FILES: &str =
            "state phys_state lid sm_lid lid_mask_count sm_sl cap_mask rate link_layer gids pkeys";
        let port = &self.shown_port(device, local);
        match path {
            [] if local.has_counters => directory(&format!("{FILES} counters")),
            [] => directory(FILES),
            ["counters", file @ ..] if local.has_counters => self.counter_file(device, local, file),
            ["state"] => line(match port.state() {
                State::Down => "1: DOWN",
                State::Init => "2: INIT",
                State::Armed => "3: ARMED",
                State::Active => "4: ACTIVE",
            }),
            ["phys_state"] => line(match port.phys() {
                Phys::Training => "4: PortConfigurationTraining".into(),
                phys => format!("{}: {phys:?}", phys as u8),
            }),
            ["lid"] => line(format!("{:#x}", port.lid())),
            ["sm_lid"] => line(format!("{:#x}", port.get(port_info::MASTER_SM_LID))),
            ["lid_mask_count"] => line(port.get(port_info::LMC)),
            ["sm_sl"] => line(port.get(port_info::MASTER_SM_SL)),
            ["cap_mask"] => {
                let mask = self.fabric.capability_mask(local.port) as u32;
                line(format!("{:#010x}", mask | local.extra_capabilities))
            }
            ["rate"] => line(rate(port)?),
            ["link_layer"] => line(if local.ethernet {
                "Ethernet"
            } else {
                "InfiniBand"
            }),
            ["gids"] => directory("0"),
            ["pkeys"] => Some(Entry::Directory(
                (0..P_KEYS).map(|index| index.to_string()).collect(),
            )),
            ["gids", "0"] => line(
                [port.get(port_info::GID_PREFIX), port.guid]
                    .map(colon_groups)
                    .join(":"),
            ),
            ["pkeys", index] => {
                let index = index
                    .parse::<usize>()
                    .ok()
                    .filter(|&index| index < P_KEYS)?;
                line(format!("{:#06x}", port.p_keys.get(index).unwrap_or(&0)))
            }
            _ => None,
        }
    }

    /// From Linux 6.11, a port with no QP0 has none.
    fn has_issm(&self, port: &DevicePort) -> bool {
        port.smi != Smi::Absent || !self.has_sub_devices
    }

    fn umad_class(&self, path: &[&str]) -> Option<Entry> {
        if !self.is_umad_loaded() {
            return None;
        }
        let (name, rest) = match path {
            [] => {
                let devices = self.devices.iter().filter(|device| self.has_umad(device));
                let ports = devices.flat_map(|device| &device.ports);
                let names = ports.flat_map(|port| {
                    let issm = self.has_issm(port).then(|| format!("issm{}", port.umad));
                    [format!("umad{}", port.umad)].into_iter().chain(issm)
                });
                return Some(Entry::Directory(
                    names.chain(["abi_version".into()]).collect(),
                ));
            }
            ["abi_version"] => return line(5),
            [name, rest @ ..] => (name, rest),
        };
        let (kind, number) = name.split_at_checked(4)?;
        let is_issm = ["umad", "issm"].iter().position(|known| *known == kind)?;
        let (device, port) = self.find_umad(number)?;
        match rest {
            _ if is_issm == 1 && !self.has_issm(port) => None,
            [] => directory("ibdev port dev uevent"),
            ["ibdev"] => line(&self.devices[device].name),
            ["port"] => line(port.port.number),
            ["dev"] if port.umad < 64 => line(format!("231:{}", port.umad + 64 * is_issm)),
            ["dev"] => line(format!("{}:{}", 511 - is_issm, port.umad - 64)),
            ["uevent"] => line(format!("DEVNAME=infiniband/{name}")),
            _ => None,
        }
    }
}
