//! What sysfs says about one port.

use mad_core::port::{Speed, Width};
use mad_core::types::{CapabilityMask, Guid, Lid, PhysicalState, PortState};
use umad_sys::sysfs;

use super::{DEVICES, Host, Port};
use crate::args::words::is;
use crate::base::facts::Facts;
use crate::base::text::{split_once, text};

impl Host<'_> {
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
        let name = self.device_name(port.device);
        if name.starts_with("hfi1") || name.starts_with("opa") {
            return Some("Omni-Path");
        }
        (self.port_file(port, "link_layer")? == b"Ethernet").then_some("Ethernet (RoCE or iWARP)")
    }

    /// Whether the port says IsSMDisabled. Some that do can send SMPs all the same.
    pub(crate) fn is_sm_disabled(&mut self, port: Port) -> bool {
        CapabilityMask::from_bits(self.port_number(port, "cap_mask").unwrap_or(0)).sm_disabled()
    }

    pub(crate) fn is_virtual_function(&mut self, device: u32) -> bool {
        self.has_directory(text!(
            "{}/{}/device/physfn",
            DEVICES,
            self.device_name(device)
        ))
    }

    /// Whether the link is up, or may be. A switch's port 0 needs none, and a plane's files show
    /// only the state of its whole port.
    pub(crate) fn has_link(&mut self, port: Port) -> bool {
        let state = self.physical_state(port);
        port.number == 0
            || state.is_none_or(|state| state == PhysicalState::LINK_UP)
            || self.parent(port).is_some()
    }

    pub(crate) fn facts(&mut self, port: Port) -> Facts {
        let physical = self.physical_state(port);
        Facts {
            number: port.number,
            state: self.state(port),
            physical,
            // A port that is down keeps a meaningless rate.
            rate: match physical {
                None | Some(PhysicalState::LINK_UP) => self.port_file(port, "rate").and_then(rate),
                _ => None,
            },
            lid: self.lid(port, "lid"),
            guid: self.port_guid(port),
        }
    }
}

/// Reads `200 Gb/sec (4X HDR)`. Old kernels name no speed for SDR.
fn rate(text: &[u8]) -> Option<(Width, Speed)> {
    let inside = split_once(text, b'(')?.1.strip_suffix(b")")?;
    let (width, speed) = split_once(inside, b' ').unwrap_or((inside, b"SDR"));
    Some((
        *Width::ALL.iter().find(|known| is(width, known.name()))?,
        *Speed::ALL.iter().find(|known| is(speed, known.name()))?,
    ))
}
