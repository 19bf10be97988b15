//! The PCI functions behind the devices, and those that should have a device and do not.

use umad_sys::sysfs;

use super::{DEVICES, Host};
use crate::base::text::{Escaped, Text, split_once, text};

const BUS: &str = "/sys/bus/pci/devices";

/// A PCI class without its last byte: InfiniBand as a network, and on old cards as a serial bus.
const INFINIBAND_CLASSES: [u32; 2] = [0x0207, 0x0c06];

/// The vendor of QEMU's bridges, whose limits are made up.
const EMULATED_BRIDGE: u32 = 0x1b36;

/// A function's place on the bus, such as `0000:18:00.1`.
#[derive(Clone, PartialEq)]
pub(crate) struct PciAddress(pub(crate) Text);

impl PciAddress {
    /// The slot, which the functions of one chip share, and the function's number.
    pub(super) fn parts(&self) -> (&str, &str) {
        self.0.split_once('.').unwrap_or((&self.0, ""))
    }
}

/// An InfiniBand controller that has no device, and so a rail that has failed.
#[derive(Clone)]
pub(crate) struct DeadCard {
    pub(crate) address: PciAddress,
    /// What is wrong, and what to do.
    pub(crate) why: Text,
}

/// A PCIe link's speed and width.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct PcieRate {
    /// From 1, for 2.5 GT/s.
    pub(crate) generation: u32,
    pub(crate) lanes: u32,
}

/// A PCIe link that runs below what both the card and its slot support.
#[derive(Clone, Copy)]
pub(crate) struct SlowPcie {
    pub(crate) current: PcieRate,
    pub(crate) supported: PcieRate,
}

/// Reads `16.0 GT/s PCIe`, or an old kernel's `16 GT/s`.
fn generation(speed: &[u8]) -> Option<u32> {
    let digits = speed
        .iter()
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    Some(match sysfs::number(&speed[..digits])? {
        2 => 1,
        5 => 2,
        doubling @ 8.. => doubling.ilog2(),
        _ => return None,
    })
}

impl Host<'_> {
    /// A file of a device's PCI function.
    pub(super) fn function_path(&self, device: u32, file: &str) -> Text {
        text!("{}/{}/device/{}", DEVICES, self.device_name(device), file)
    }

    /// What follows `key` on a line of a `uevent` file.
    fn event_value(&mut self, path: Text, key: &[u8]) -> Option<Text> {
        let mut pairs = (self.read(path)?.split(|&byte| byte == b'\n'))
            .filter_map(|line| split_once(line, b'='));
        Some(Text::of(Escaped(pairs.find(|pair| pair.0 == key)?.1)))
    }

    pub(super) fn pci_address(&mut self, device: u32) -> Option<PciAddress> {
        let path = self.function_path(device, "uevent");
        self.event_value(path, b"PCI_SLOT_NAME").map(PciAddress)
    }

    /// Every InfiniBand controller on the bus, in order, unless the bus cannot be listed.
    fn controllers(&mut self) -> Option<Vec<PciAddress>> {
        let mut addresses = Vec::new();
        self.list_directory(Text::of(BUS), &mut |name| {
            addresses.push(PciAddress(Text::of(Escaped(name))));
        })
        .ok()?;
        addresses.retain(|address| {
            let class = self.read(text!("{}/{}/class", BUS, &address.0));
            class
                .and_then(sysfs::number)
                .is_some_and(|class| INFINIBAND_CLASSES.contains(&(class >> 8)))
        });
        addresses.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        Some(addresses)
    }

    /// The physical controllers that have no device, and that no guest has been given.
    pub(super) fn dead_cards(&mut self) -> Vec<DeadCard> {
        let cards = self
            .dead_cards
            .take()
            .unwrap_or_else(|| self.find_dead_cards());
        self.dead_cards.insert(cards).clone()
    }

    fn find_dead_cards(&mut self) -> Vec<DeadCard> {
        let mut cards = Vec::new();
        for address in self.controllers().unwrap_or_default() {
            let path = |file| text!("{}/{}/{}", BUS, &address.0, file);
            // The directory is there, though empty, if the device is in another network namespace.
            if self.has_directory(path("infiniband")) || self.has_directory(path("physfn")) {
                continue;
            }
            let id = self.read(path("device")).and_then(sysfs::number);
            if id.is_some_and(super::chip::is_virtual) {
                continue;
            }
            let why = match self.event_value(path("uevent"), b"DRIVER") {
                None => text!(
                    "no driver has the card. Run: modprobe mlx5_ib (or mlx4_ib, ib_qib); dmesg"
                ),
                Some(driver) if is_for_guests(&driver) => continue,
                Some(driver) => match driver.strip_suffix("_core") {
                    Some(family) => text!(
                        "{} has the card, but made no device of it. Run: modprobe {}_ib; dmesg",
                        &driver,
                        family
                    ),
                    None => text!(
                        "{} has the card, but made no device of it. See: dmesg",
                        &driver
                    ),
                },
            };
            cards.push(DeadCard { address, why });
        }
        cards
    }

    /// Why there is no device at all.
    pub(super) fn why_no_device(&mut self) -> Text {
        match (self.dead_cards().first(), self.controllers()) {
            (Some(card), _) => text!("at {}, {}", &card.address.0, &card.why),
            // A card that can also be Ethernet may be of another class.
            (None, Some(controllers)) if controllers.is_empty() => text!(
                "the PCI bus has no InfiniBand controller. If lspci shows the card, load its driver: modprobe mlx5_ib (or mlx4_ib)"
            ),
            _ => text!("its driver is not loaded. Run: modprobe mlx5_ib (or mlx4_ib, ib_qib)"),
        }
    }

    /// `prefix` is `current`, `max` or, for the bridge above the function, `../max`.
    fn pcie_rate(&mut self, device: u32, prefix: &str) -> Option<PcieRate> {
        let [speed, width] = ["speed", "width"]
            .map(|what| self.function_path(device, &text!("{}_link_{}", prefix, what)));
        Some(PcieRate {
            generation: generation(self.read(speed)?)?,
            lanes: sysfs::number(self.read(width)?).filter(|lanes| (1..=32).contains(lanes))?,
        })
    }

    /// How a device's PCIe link falls short, if it does. One whose slot is unknown is not judged.
    pub(crate) fn slow_pcie(&mut self, device: u32) -> Option<SlowPcie> {
        let current = self.pcie_rate(device, "current")?;
        let card = self
            .pcie_rate(device, "max")
            .filter(|&card| card != current)?;
        let slot = self.pcie_rate(device, "../max")?;
        let bridge = self.read(self.function_path(device, "../vendor"));
        let supported = PcieRate {
            generation: card.generation.min(slot.generation),
            lanes: card.lanes.min(slot.lanes),
        };
        let is_short = current.generation < supported.generation || current.lanes < supported.lanes;
        (is_short && bridge.and_then(sysfs::number) != Some(EMULATED_BRIDGE))
            .then_some(SlowPcie { current, supported })
    }
}

/// Whether a driver only holds a function for a guest, as `vfio-pci` and `mlx5_vfio_pci` do.
fn is_for_guests(driver: &str) -> bool {
    driver.contains("vfio") || matches!(driver, "pci-stub" | "pciback")
}
