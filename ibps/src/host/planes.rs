//! Multi-plane adapters, such as ConnectX-8.
//!
//! Such an adapter's port cannot send SMPs. A separate SMI device does, and has a port for each
//! plane of the cable. The two share a PCI function and their GUIDs.

use super::{Host, LocalPort, Role};
use crate::args::Via;
use crate::base::failure::Fallible;

/// A local port, and a port whose umad device carries its SMPs: itself, or one of its planes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Carrier {
    pub(crate) port: LocalPort,
    pub(crate) via: LocalPort,
}

impl Host<'_> {
    /// Whether `plane` is a plane of `parent`, which is known to say IsSMDisabled.
    fn is_plane_of(&mut self, plane: LocalPort, parent: LocalPort) -> bool {
        if plane.device == parent.device || self.is_sm_disabled(plane) {
            return false;
        }
        let port_guid = self.port_guid(parent);
        if port_guid.is_some() && port_guid == self.port_guid(plane) {
            return true;
        }
        let node_guid = self.node_guid(parent.device);
        self.ports_of(parent.device).len() == 1
            && node_guid.is_some()
            && node_guid == self.node_guid(plane.device)
    }

    /// The ports of the other devices on this port's PCI function, where an SMI device sits. If
    /// that function cannot be read, they are every port.
    fn neighbours(&mut self, port: LocalPort) -> Vec<LocalPort> {
        let devices = self.devices_in(self.function_path(port.device, "infiniband"));
        let mut ports = Vec::new();
        for device in devices.unwrap_or_else(|| (0..self.device_count()).collect()) {
            if device != port.device {
                ports.extend(self.ports_of(device));
            }
        }
        ports
    }

    /// The planes of a port that has an SMI device, in order.
    pub(crate) fn planes_of(&mut self, port: LocalPort) -> Vec<LocalPort> {
        if let Some(known) = self.planes.iter().find(|known| known.0 == port) {
            return known.1.clone();
        }
        let mut planes = Vec::new();
        if self.device_count() > 1 && self.is_sm_disabled(port) {
            planes = self.neighbours(port);
            planes.retain(|&plane| self.is_plane_of(plane, port));
        }
        self.parents
            .extend(planes.iter().map(|&plane| (plane, Some(port))));
        self.planes.push((port, planes.clone()));
        planes
    }

    /// The port that this one is a plane of. It carries every MAD but SMPs.
    pub(crate) fn parent(&mut self, plane: LocalPort) -> Option<LocalPort> {
        if let Some(known) = self.parents.iter().find(|known| known.0 == plane) {
            return known.1;
        }
        let others = match self.device_count() {
            ..2 => Vec::new(),
            _ => self.neighbours(plane),
        };
        let parent = (others.into_iter()).find(|&other| self.planes_of(other).contains(&plane));
        self.parents.push((plane, parent));
        parent
    }

    /// A port with each of its planes or, if it has none, with itself. Never empty.
    pub(crate) fn carriers_of(&mut self, port: LocalPort) -> Vec<Carrier> {
        let mut vias = self.planes_of(port);
        if vias.is_empty() {
            vias.push(port);
        }
        vias.into_iter().map(|via| Carrier { port, via }).collect()
    }

    /// A port with its first plane or, if it has none, with itself.
    pub(crate) fn first_carrier(&mut self, port: LocalPort) -> Carrier {
        self.carriers_of(port)[0]
    }

    /// As [`allowed_ports`](Self::allowed_ports), less the planes whose own port is among them.
    pub(crate) fn whole_ports(
        &mut self,
        via: &Via,
        number: Option<u8>,
    ) -> Fallible<Vec<LocalPort>> {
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
    pub(crate) fn carriers(&mut self, via: &Via, number: Option<u8>) -> Fallible<Vec<Carrier>> {
        let mut carriers = Vec::new();
        for &port in &self.whole_ports(via, number)? {
            for &carrier in &self.carriers_of(port) {
                carriers.push(carrier);
            }
        }
        // A query takes the first answer, which is not to come from the subnet that manages NVLink.
        if self.device_count() > 1 && via.device.is_none() {
            let is_nvlink = |carrier: &mut Carrier| self.role(carrier.port) == Role::NvLink;
            let last: Vec<_> = carriers.extract_if(.., is_nvlink).collect();
            carriers.extend(last);
        }
        Ok(carriers)
    }

    /// Whether a port has planes, with or without an SMI device.
    ///
    /// IsSMDisabled is not enough: a BlueField's host and Socket Direct's twin say that too. But
    /// of such ports only a multi-plane one has no QP0.
    pub(crate) fn is_multi_plane(&mut self, port: LocalPort) -> bool {
        if !self.planes_of(port).is_empty() {
            return true;
        }
        self.is_sm_disabled(port)
            && self.foreign_kind(port).is_none()
            && !self.is_virtual_function(port.device)
            && match self.has_qp0(port) {
                Some(has_qp0) => !has_qp0,
                None => self.may_have_planes(port.device),
            }
    }

    /// Whether the port is a multi-plane adapter's that has no SMI device yet.
    pub(crate) fn lacks_smi(&mut self, port: LocalPort) -> bool {
        self.is_multi_plane(port) && self.planes_of(port).is_empty()
    }
}
