//! The PCI functions behind the devices, as `/sys/bus/pci` and each `device` link show them.

use super::sysfs::{Entry, directory, line, names};
use super::{Device, Host};

/// A PCIe link, or the most that one end of it supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pcie {
    /// From 1, for 2.5 GT/s, to 6, for 64 GT/s.
    pub generation: u8,
    /// The number of lanes.
    pub lanes: u8,
}

impl Pcie {
    /// Sixteen lanes of that generation.
    pub const fn x16(generation: u8) -> Self {
        Self {
            generation,
            lanes: 16,
        }
    }

    /// A `_speed` or `_width` file. A virtual function has no link of its own.
    fn file(link: Option<Self>, name: &str) -> Option<Entry> {
        const SPEEDS: [&str; 6] = ["2.5", "5.0", "8.0", "16.0", "32.0", "64.0"];
        match link {
            _ if name.ends_with("_width") => line(link.map_or(0, |link| link.lanes)),
            Some(link) => line(format!(
                "{} GT/s PCIe",
                SPEEDS[usize::from(link.generation) - 1]
            )),
            None => line("Unknown"),
        }
    }
}

/// What has hold of a function. Only with the first is there an RDMA device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    /// Its RDMA driver.
    Bound,
    /// Nothing: the module is missing, or gave up on the card.
    Unbound,
    /// `mlx5_core`, without `mlx5_ib`.
    CoreOnly,
    /// `vfio-pci`, for a guest.
    PassedThrough,
}

/// A PCI function.
#[derive(Clone, Debug)]
pub struct Pci {
    /// Such as `0000:18:00.1`.
    pub address: String,
    /// What has hold of it.
    pub driver: Driver,
    /// How its link runs.
    pub link: Pcie,
    /// The most that the card supports.
    pub card: Pcie,
    /// The most that its slot supports, unless no bridge is above it, as in a guest.
    pub slot: Option<Pcie>,
    /// Whether its vital product data has NVIDIA's mark for the management of NVLink.
    pub has_nvlink_mark: bool,
}

impl Pci {
    /// Function 0 of a healthy card that is alone on this bus.
    pub(super) fn on_bus(bus: usize) -> Self {
        Self {
            address: format!("{:04x}:{:02x}:00.0", bus >> 8, bus & 0xff),
            driver: Driver::Bound,
            link: Pcie::x16(4),
            card: Pcie::x16(4),
            slot: Some(Pcie::x16(4)),
            has_nvlink_mark: false,
        }
    }

    /// The mark comes late, after bytes that are no text.
    fn vital_product_data(&self) -> Vec<u8> {
        let mark: &[u8] = match self.has_nvlink_mark {
            true => b":SMDL=SW_MNG",
            false => b"",
        };
        let fields = b"VA\x3bMLX:MN=MLNX:CSKU=V2:UUID=V3:PCI=V0:MODL=C7010Z";
        [
            b"\x82\xc8\0",
            &[b' '; 200][..],
            b"\x90\x60\0",
            fields,
            mark,
            b"RV\x01\xfe\x78",
        ]
        .concat()
    }
}

impl Host {
    /// `/sys/bus/pci/devices`. A card is there before its driver has made a device of it.
    pub(super) fn pci_bus(&self, path: &[&str]) -> Option<Entry> {
        const BRIDGE: &str = "0000:00:00.0";
        let now_ms = self.fabric.now_ms();
        let mut cards = (self.devices.iter()).filter(|device| {
            device.parent.is_none() && device.removed_at_ms.is_none_or(|time| now_ms < time)
        });
        match path {
            [] => names(cards.map(|card| &*card.pci.address).chain([BRIDGE])),
            [BRIDGE] => directory("class"),
            [BRIDGE, "class"] => line("0x060000"),
            [address, rest @ ..] => {
                self.pci_function(cards.find(|card| card.pci.address == *address)?, rest)
            }
        }
    }

    /// The `device` link. An SMI device shares its parent's PCI function.
    pub(super) fn pci_function(&self, device: &Device, path: &[&str]) -> Option<Entry> {
        let owner = device.parent.as_ref().unwrap_or(&device.name);
        let device = self.devices.iter().find(|other| other.name == *owner)?;
        let mut siblings = (self.present_devices())
            .filter(|other| other.parent.as_ref().unwrap_or(&other.name) == owner)
            .map(|other| other.name.as_str());
        let (pci, node) = (&device.pci, &self.fabric[device.node]);
        let class = match device.ports.iter().all(|port| port.ethernet) {
            _ if node.quirks.omni_path => 0x020800,
            true => 0x020000,
            false => 0x020700,
        };
        let is_physical = device.function != super::Function::Virtual;
        match path {
            [] => {
                let mut files = vec!["vendor", "device", "class", "uevent", "vpd", "net"];
                files.extend(self.is_present(device).then_some("infiniband"));
                files.extend(device.is_virtual.then_some("physfn"));
                names(files.into_iter())
            }
            ["physfn"] if device.is_virtual => directory("vendor"),
            ["physfn", "vendor"] if device.is_virtual => line("0x15b3"),
            ["vendor"] => line("0x15b3"),
            ["device"] => line(format!("{:#06x}", node.device_id)),
            ["class"] => line(format!("{class:#08x}")),
            ["uevent"] => line(format!(
                "{}PCI_CLASS={class:X}\nPCI_ID=15B3:{id:04X}\nPCI_SUBSYS_ID=15B3:0041\n\
                 PCI_SLOT_NAME={}\nMODALIAS=pci:v000015B3d0000{id:04X}sv000015B3sd00000041bc02sc07i00",
                match pci.driver {
                    Driver::Bound if !self.is_present(device) => "",
                    Driver::Bound | Driver::CoreOnly => "DRIVER=mlx5_core\n",
                    Driver::Unbound => "",
                    Driver::PassedThrough => "DRIVER=vfio-pci\n",
                },
                pci.address,
                id = node.device_id,
            )),
            ["vpd"] => Some(Entry::File(pci.vital_product_data())),
            [name @ ("current_link_speed" | "current_link_width")] => {
                Pcie::file(is_physical.then_some(pci.link), name)
            }
            [name @ ("max_link_speed" | "max_link_width")] => Pcie::file(Some(pci.card), name),
            ["..", name @ ("max_link_speed" | "max_link_width")] => {
                Pcie::file(Some(pci.slot?), name)
            }
            ["..", "vendor"] => pci.slot.and(line("0x8086")),
            ["infiniband"] if self.is_present(device) => names(siblings),
            ["infiniband", name, ..] if siblings.any(|sibling| sibling == *name) => {
                self.device_class(&path[1..])
            }
            ["net"] => names(
                (self.interfaces.iter())
                    .filter(|interface| interface.device == *owner)
                    .map(|interface| interface.name.as_str()),
            ),
            _ => None,
        }
    }
}
