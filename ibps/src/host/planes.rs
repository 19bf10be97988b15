//! Multi-plane adapters, such as ConnectX-8.
//!
//! Such an adapter's port cannot send SMPs. A separate SMI device does, and has a port for each
//! plane of the cable. Nothing in sysfs links the two but their GUIDs.

use mad_core::types::Guid;

use super::{Host, Port};
use crate::args::Via;
use crate::base::failure::Outcome;

/// A local port, and a port whose umad device carries its SMPs: itself, or one of its planes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Carrier {
    pub(crate) port: Port,
    pub(crate) via: Port,
}

/// What pairing goes by.
struct Identity {
    port: Port,
    node_guid: Option<Guid>,
    port_guid: Option<Guid>,
    is_sm_disabled: bool,
    is_only_port: bool,
}

impl Identity {
    fn has_plane(&self, other: &Self) -> bool {
        let same_port = self.port_guid.is_some() && self.port_guid == other.port_guid;
        let same_node = self.node_guid.is_some() && self.node_guid == other.node_guid;
        self.is_sm_disabled
            && !other.is_sm_disabled
            && self.port.device != other.port.device
            && (same_port || (same_node && self.is_only_port))
    }
}

impl Host<'_> {
    fn planes(&mut self) -> &[Carrier] {
        if self.planes.is_none() {
            self.planes = Some(self.pair_planes());
        }
        self.planes.as_deref().unwrap_or_default()
    }

    fn pair_planes(&mut self) -> Vec<Carrier> {
        let (mut all, mut planes) = (Vec::new(), Vec::new());
        if self.device_count() < 2 {
            return planes;
        }
        for device in 0..self.device_count() {
            let ports = self.ports_of(device);
            for &port in &ports {
                all.push(Identity {
                    port,
                    node_guid: None,
                    port_guid: None,
                    is_sm_disabled: self.is_sm_disabled(port),
                    is_only_port: ports.len() == 1,
                });
            }
        }
        if all.iter().any(|identity| identity.is_sm_disabled) {
            for identity in &mut all {
                identity.node_guid = self.node_guid(identity.port.device);
                identity.port_guid = self.port_guid(identity.port);
            }
        }
        for parent in &all {
            for plane in all.iter().filter(|other| parent.has_plane(other)) {
                planes.push(Carrier {
                    port: parent.port,
                    via: plane.port,
                });
            }
        }
        planes
    }

    /// The port that this one is a plane of. It carries every MAD but SMPs.
    pub(crate) fn parent(&mut self, plane: Port) -> Option<Port> {
        let pair = self.planes().iter().find(|pair| pair.via == plane)?;
        Some(pair.port)
    }

    /// A port with each of its planes or, if it has none, with itself. Never empty.
    pub(crate) fn carriers_of(&mut self, port: Port) -> Vec<Carrier> {
        let mut carriers = Vec::new();
        for &pair in self.planes() {
            if pair.port == port {
                carriers.push(pair);
            }
        }
        if carriers.is_empty() {
            carriers.push(Carrier { port, via: port });
        }
        carriers
    }

    /// A port with its first plane or, if it has none, with itself.
    pub(crate) fn first_carrier(&mut self, port: Port) -> Carrier {
        self.carriers_of(port)[0]
    }

    /// As [`allowed_ports`](Self::allowed_ports), less the planes whose own port is among them.
    pub(crate) fn whole_ports(&mut self, via: &Via, number: Option<u8>) -> Outcome<Vec<Port>> {
        let (all, mut whole) = (self.allowed_ports(via, number)?, Vec::new());
        for &port in &all {
            if self
                .parent(port)
                .is_none_or(|parent| !all.contains(&parent))
            {
                whole.push(port);
            }
        }
        Ok(whole)
    }

    /// Every way onto a fabric that `-C` allows, of ports with this number unless it is `None`.
    pub(crate) fn carriers(&mut self, via: &Via, number: Option<u8>) -> Outcome<Vec<Carrier>> {
        let mut carriers = Vec::new();
        for &port in &self.whole_ports(via, number)? {
            for &carrier in &self.carriers_of(port) {
                carriers.push(carrier);
            }
        }
        Ok(carriers)
    }

    /// Whether the port looks like a multi-plane adapter's that has no SMI device yet.
    pub(crate) fn lacks_smi(&mut self, port: Port) -> bool {
        self.is_sm_disabled(port)
            && self.foreign_kind(port).is_none()
            && !self.is_virtual_function(port.device)
            && self.planes().iter().all(|pair| pair.port != port)
    }
}
