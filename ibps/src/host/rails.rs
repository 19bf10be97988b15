//! Rails: the host's own InfiniBand cables, among all else that sysfs shows as a port.
//!
//! `all`, a bare `check`, `--at-least`, `sm` and `discover` mean rails. A port that is none must
//! neither stand in for a dead one nor fail a healthy host.

use umad_sys::sysfs;

use super::nvlink::NvLink;
use super::{DeadCard, Host, LocalPort};
use crate::args::Via;
use crate::base::coverage::Coverage;
use crate::base::failure::Fallible;
use crate::base::text::text;

/// What a local port is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Rail,
    /// It is not InfiniBand, but this.
    Foreign(&'static str),
    /// One plane of that multi-plane port.
    Plane(LocalPort),
    /// Socket Direct's second function, on the cable of that port.
    Twin(LocalPort),
    /// The same, where the first function has no device. That one stands for the failed rail.
    Orphan,
    /// A virtual function, on a host that has physical ones.
    Virtual,
    /// It manages NVLink.
    NvLink,
    /// It may manage NVLink. Only root can tell.
    Doubtful,
}

/// The rails that `-C` and `-P` allow.
#[derive(Default)]
pub(crate) struct Rails {
    /// A port for each that has a device, in order.
    pub(crate) ports: Vec<LocalPort>,
    /// Those that have none.
    pub(crate) dead: Vec<DeadCard>,
    /// The ports that may be rails too.
    pub(crate) coverage: Coverage,
}

/// What every port is, which only the whole host can show.
pub(super) type Census = Vec<(LocalPort, Role)>;

impl Host<'_> {
    /// With `-C`, they are that device's InfiniBand ports, whatever those are for.
    pub(crate) fn rails(&mut self, via: &Via) -> Fallible<Rails> {
        let mut rails = Rails::default();
        if let Err(failure) = self.find_devices() {
            rails.dead = self.dead_cards();
            return match via.device.is_some() || rails.dead.is_empty() {
                true => Err(failure),
                false => Ok(rails),
            };
        }
        let ports = self.whole_ports(via, via.port)?;
        if via.device.is_some() {
            rails.ports = ports;
            rails
                .ports
                .retain(|&port| self.foreign_kind(port).is_none());
            return Ok(rails);
        }
        for port in ports {
            match self.role(port) {
                Role::Rail => rails.ports.push(port),
                Role::Doubtful => {
                    let why = text!("only root can tell if it is a rail, or manages NVLink");
                    rails.coverage.miss(self.name(port), why);
                }
                Role::Foreign(_)
                | Role::Plane(_)
                | Role::Twin(_)
                | Role::Orphan
                | Role::Virtual
                | Role::NvLink => {}
            }
        }
        rails.dead = self.dead_rails();
        Ok(rails)
    }

    /// A dead function in the slot of those that manage NVLink is one of them.
    fn dead_rails(&mut self) -> Vec<DeadCard> {
        let mut dead = self.dead_cards();
        let bridges: Vec<_> = ports_that_are(Role::NvLink, self.census()).collect();
        for port in bridges {
            if !dead.is_empty()
                && let Some(address) = self.pci_address(port.device)
            {
                dead.retain(|card| card.address.parts().0 != address.parts().0);
            }
        }
        dead
    }

    pub(crate) fn role(&mut self, port: LocalPort) -> Role {
        let mut roles = self.census().iter();
        roles
            .find(|row| row.0 == port)
            .map_or(Role::Rail, |row| row.1)
    }

    /// Socket Direct's other functions on a rail's cable.
    pub(crate) fn twins_of(&mut self, rail: LocalPort) -> Vec<LocalPort> {
        let roles = self.census().iter();
        roles
            .filter(|row| row.1 == Role::Twin(rail))
            .map(|row| row.0)
            .collect()
    }

    fn census(&mut self) -> &Census {
        let census = self.census.take().unwrap_or_else(|| self.take_census());
        self.census.insert(census)
    }

    fn take_census(&mut self) -> Census {
        let mut roles = Vec::new();
        for port in self
            .allowed_ports(&Via::default(), None)
            .unwrap_or_default()
        {
            let role = match (self.foreign_kind(port), self.parent(port)) {
                (Some(kind), _) => Role::Foreign(kind),
                (None, Some(parent)) => Role::Plane(parent),
                _ if self.is_virtual_function(port.device) => Role::Virtual,
                _ => Role::Rail,
            };
            roles.push((port, role));
        }
        let devices: Vec<_> = ports_that_are(Role::Rail, &roles)
            .map(|port| port.device)
            .collect();
        for (device, nvlink) in self.find_nvlink(&devices) {
            let role = match nvlink {
                NvLink::No => continue,
                NvLink::Perhaps => Role::Doubtful,
                NvLink::Yes => Role::NvLink,
            };
            for row in roles.iter_mut().filter(|row| row.0.device == device) {
                row.1 = role;
            }
        }
        let physical: Vec<_> = ports_that_are(Role::Rail, &roles).collect();
        let has_virtual = ports_that_are(Role::Virtual, &roles).next().is_some();
        let is_guest = has_virtual && physical.is_empty() && self.dead_cards().is_empty();
        for (port, role) in &mut roles {
            match role {
                Role::Rail => *role = self.owner(*port, &physical).map_or(Role::Rail, Role::Twin),
                Role::Virtual if is_guest => *role = Role::Rail,
                _ => {}
            }
        }
        self.find_orphans(&mut roles);
        roles
    }

    /// A dead function shows no GUID, so its twin is known only by lacking the SMI that others have.
    fn find_orphans(&mut self, roles: &mut Census) {
        let mut rails: Vec<_> = ports_that_are(Role::Rail, roles).collect();
        let count = rails.len();
        rails.retain(|&port| !self.has_own_smi(port) && !self.is_multi_plane(port));
        if rails.is_empty() || rails.len() == count {
            return;
        }
        for card in self.dead_cards() {
            let is_twin = |port: &LocalPort| {
                (self.pci_address(port.device))
                    .is_some_and(|own| own.parts().1 == card.address.parts().1)
            };
            let twin = rails.iter().position(is_twin).map(|at| rails.remove(at));
            for row in roles.iter_mut().filter(|row| Some(row.0) == twin) {
                row.1 = Role::Orphan;
            }
        }
    }

    /// The port whose cable this one shares, if it is a twin: one with no SMI, on the same card as
    /// a function of the same number that has the SMI.
    fn owner(&mut self, port: LocalPort, physical: &[LocalPort]) -> Option<LocalPort> {
        if self.has_own_smi(port) || self.is_multi_plane(port) {
            return None;
        }
        let (card, address) = (self.card(port)?, self.pci_address(port.device)?);
        physical.iter().copied().find(|&other| {
            other.device != port.device
                && other.number == port.number
                && self.card(other) == Some(card)
                && self.has_own_smi(other)
                && (self.pci_address(other.device))
                    .is_some_and(|beside| beside.parts().1 == address.parts().1)
        })
    }

    /// `has_smi` exists only with NVIDIA's own drivers.
    fn has_own_smi(&mut self, port: LocalPort) -> bool {
        !self.is_sm_disabled(port) && self.port_number(port, "has_smi") != Some(0)
    }

    /// The GUID that all the functions of a card share.
    fn card(&mut self, port: LocalPort) -> Option<u64> {
        sysfs::guid(self.device_file(port.device, "sys_image_guid")?).filter(|&guid| guid != 0)
    }
}

fn ports_that_are(role: Role, roles: &[(LocalPort, Role)]) -> impl Iterator<Item = LocalPort> {
    roles
        .iter()
        .filter(move |row| row.1 == role)
        .map(|row| row.0)
}
