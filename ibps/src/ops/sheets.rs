//! The sysfs files that `ibstat` and `ibstatus` print, as they are.

use crate::base::text::{Text, text};
use crate::host::Host;

const DEVICE_FILES: [&str; 6] = [
    "node_type",
    "hca_type",
    "fw_ver",
    "hw_rev",
    "node_guid",
    "sys_image_guid",
];
const PORT_FILES: [&str; 9] = [
    "state",
    "phys_state",
    "rate",
    "lid",
    "lid_mask_count",
    "sm_lid",
    "cap_mask",
    "gids/0",
    "link_layer",
];

/// The files that could be read, by name.
#[derive(Default)]
pub(crate) struct Files(Vec<(&'static str, Vec<u8>)>);

impl Files {
    pub(crate) fn get(&self, name: &str) -> Option<&[u8]> {
        Some(&self.0.iter().find(|file| file.0 == name)?.1)
    }

    fn read(host: &mut Host<'_>, device: u32, folder: &str, names: &[&'static str]) -> Self {
        let mut files = Self::default();
        for &name in names {
            if let Some(contents) = host.device_file(device, &text!("{}{}", folder, name)) {
                files.0.push((name, contents.to_vec()));
            }
        }
        files
    }
}

/// One device.
pub(crate) struct Sheet {
    pub(crate) name: Text,
    pub(crate) files: Files,
    pub(crate) ports: Vec<(u8, Files)>,
}

/// The devices that `is_wanted`, in plain order of name, which puts mlx5_10 before mlx5_2.
pub(crate) fn read(host: &mut Host<'_>, is_wanted: &dyn Fn(&[u8]) -> bool) -> Vec<Sheet> {
    // A host with no device has an empty list.
    let _none = host.find_devices();
    let mut sheets = Vec::new();
    for device in 0..host.device_count() {
        let name = Text::of(host.device_name(device));
        if !is_wanted(name.as_bytes()) {
            continue;
        }
        let mut ports = Vec::new();
        for port in host.ports_of(device) {
            let folder = text!("ports/{}/", port.number);
            ports.push((port.number, Files::read(host, device, &folder, &PORT_FILES)));
        }
        let files = Files::read(host, device, "", &DEVICE_FILES);
        sheets.push(Sheet { name, files, ports });
    }
    sheets.sort_unstable_by(|a, b| str::cmp(&a.name, &b.name));
    sheets
}

/// Whether `ib_core` is loaded.
pub(crate) fn has_device_class(host: &mut Host<'_>) -> bool {
    host.has_directory(text!("/sys/class/infiniband"))
}
