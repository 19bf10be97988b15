//! What sysfs says about one port.

use mad_core::port::{Speed, Width};
use mad_core::types::{CapabilityMask, Guid, Lid, PhysicalState, PortState};
use umad_sys::sysfs;

use super::{Carrier, Host, LocalPort};
use crate::args::words::is;
use crate::base::facts::Facts;
use crate::base::text::{split_once, text};

impl Host<'_> {
    pub(crate) fn port_file(&mut self, port: LocalPort, file: &str) -> Option<&[u8]> {
        self.device_file(port.device, &text!("ports/{}/{}", port.number, file))
    }

    pub(crate) fn port_number(&mut self, port: LocalPort, file: &str) -> Option<u32> {
        sysfs::number(self.port_file(port, file)?)
    }

    /// `lid` or `sm_lid`, if one is assigned. A port that is down keeps its last.
    pub(crate) fn lid(&mut self, port: LocalPort, file: &str) -> Option<Lid> {
        u16::try_from(self.port_number(port, file)?)
            .ok()
            .map(Lid)
            .filter(|lid| lid.is_unicast())
    }

    /// Whether `lid` is one of the port's own, even a stale one.
    pub(crate) fn holds_lid(&mut self, port: LocalPort, lid: Lid) -> bool {
        const MOST_LMC: u8 = 7;
        // The LMC is read only where it could matter.
        match self.lid(port, "lid") {
            Some(base) if base == lid => true,
            Some(base) if base.covers(MOST_LMC, lid) => {
                let lmc = self.port_number(port, "lid_mask_count").unwrap_or(0);
                base.covers(lmc as u8, lid)
            }
            _ => false,
        }
    }

    fn state_code(&mut self, port: LocalPort, file: &str) -> Option<u8> {
        sysfs::state(self.port_file(port, file)?).filter(|&code| code < 16)
    }

    pub(crate) fn state(&mut self, port: LocalPort) -> Option<PortState> {
        self.state_code(port, "state").map(PortState::from_bits)
    }

    pub(crate) fn physical_state(&mut self, port: LocalPort) -> Option<PhysicalState> {
        self.state_code(port, "phys_state")
            .map(PhysicalState::from_bits)
    }

    pub(crate) fn node_guid(&mut self, device: u32) -> Option<Guid> {
        sysfs::guid(self.device_file(device, "node_guid")?)
            .filter(|&guid| guid != 0)
            .map(Guid)
    }

    pub(crate) fn port_guid(&mut self, port: LocalPort) -> Option<Guid> {
        Some(Guid(sysfs::gid(self.port_file(port, "gids/0")?)? as u64)).filter(|guid| guid.0 != 0)
    }

    /// What the port is, if that is not InfiniBand. An unreadable link layer is left to the kernel.
    pub(crate) fn foreign_kind(&mut self, port: LocalPort) -> Option<&'static str> {
        // Omni-Path calls its link layer InfiniBand. The second name is udev's.
        let name = self.device_name(port.device);
        if name.starts_with("hfi1") || name.starts_with("opa") {
            return Some("Omni-Path");
        }
        (self.port_file(port, "link_layer")? == b"Ethernet").then_some("Ethernet (RoCE or iWARP)")
    }

    /// Whether the port says IsSMDisabled. Some that do can send SMPs all the same.
    pub(crate) fn is_sm_disabled(&mut self, port: LocalPort) -> bool {
        CapabilityMask::from_bits(self.port_number(port, "cap_mask").unwrap_or(0)).sm_disabled()
    }

    /// Whether the link is up, or may be. A switch's port 0 needs none, and a plane's files may
    /// show the state of its whole port.
    pub(crate) fn has_link(&mut self, port: LocalPort) -> bool {
        let state = self.physical_state(port);
        port.number == 0
            || state.is_none_or(|state| state == PhysicalState::LINK_UP)
            || self.parent(port).is_some()
    }

    /// A multi-plane port has the state of its worst plane, and the lanes of them all.
    pub(crate) fn facts(&mut self, port: LocalPort) -> Facts {
        let mut whole = self.own_facts(port);
        let planes = self.planes_of(port).into_iter();
        let planes: Vec<_> = planes.map(|plane| self.own_facts(plane)).collect();
        if let Some(worst) = planes
            .iter()
            .min_by_key(|plane| (plane.state, plane.is_up()))
        {
            whole.worsen(worst);
            whole.rate = joint_rate(&planes).filter(|_| whole.is_up());
        }
        whole
    }

    /// A port, or one of its planes. That is no better than the whole port says it is.
    pub(crate) fn facts_of(&mut self, carrier: Carrier) -> Facts {
        if carrier.port == carrier.via {
            return self.facts(carrier.port);
        }
        let (mut plane, whole) = (self.own_facts(carrier.via), self.own_facts(carrier.port));
        plane.worsen(&whole);
        Facts {
            number: whole.number,
            ..plane
        }
    }

    /// What a port carries in Mb/s, if that is known: for a multi-plane port, the sum of its planes.
    pub(crate) fn megabits(&mut self, port: LocalPort) -> Option<u32> {
        let carriers = self.carriers_of(port).into_iter();
        carriers
            .map(|carrier| self.own_facts(carrier.via).megabits())
            .sum()
    }

    fn own_facts(&mut self, port: LocalPort) -> Facts {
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

/// The width and speed of planes together, if they have one speed and their lanes make a width.
fn joint_rate(planes: &[Facts]) -> Option<(Width, Speed)> {
    let (_, speed) = planes.first()?.rate?;
    let lanes_at_speed = |plane: &Facts| {
        let (width, _) = plane.rate.filter(|rate| rate.1 == speed)?;
        Some(u32::from(width.lanes()))
    };
    let lanes: u32 = planes.iter().map(lanes_at_speed).sum::<Option<_>>()?;
    let width = Width::ALL
        .iter()
        .find(|width| u32::from(width.lanes()) == lanes)?;
    Some((*width, speed))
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
