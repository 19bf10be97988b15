//! Opening a local port for SMPs, and what to tell the user when that fails.

use mad_core::exchange::{Exchange, Slot};
use mad_core::smp::NodeInfo;
use mad_core::types::NodeType;
use umad_sys::sysfs;

use super::{Port, c_string};
use crate::failure::{Failure, Kind, Outcome, fail, failure};
use crate::session::Session;
use crate::text::text;
use crate::{Errno, Handle, Queue};

/// A local port, which is opened when a machine is first driven through it.
pub(crate) struct Channel {
    pub(crate) port: Port,
    /// The port whose device carries the SMPs: the same one, or its partner.
    pub(crate) via: Port,
    /// Why the port cannot be used, or is passed over.
    pub(crate) failure: Option<Failure>,
    pub(super) exchange: Exchange<Vec<Slot>>,
    pub(super) smp: Option<Handle>,
    /// The port's own device, which carries SA queries even if a partner carries the SMPs.
    pub(super) own: Option<Handle>,
    /// The service level for the SA, once its agent is registered.
    pub(super) sa_level: Option<u8>,
}

impl Channel {
    pub(crate) fn new(port: Port) -> Self {
        Self {
            port,
            via: port,
            failure: None,
            exchange: Exchange::new(Vec::new(), 0),
            smp: None,
            own: None,
            sa_level: None,
        }
    }

    /// The failure, if there is one.
    pub(crate) fn check(&self) -> Outcome {
        self.failure.clone().map_or(Ok(()), Err)
    }
}

impl Session<'_> {
    /// Opens the channel unless it is open or has failed, and says whether it can be used.
    pub(crate) fn open(&mut self, channel: &mut Channel) -> bool {
        if channel.smp.is_none() && channel.failure.is_none() {
            channel.failure = self.connect(channel).err();
        }
        channel.failure.is_none()
    }

    fn connect(&mut self, channel: &mut Channel) -> Outcome {
        if let Some(kind) = self.foreign_kind(channel.port) {
            fail!(
                Unusable,
                "{} is {}, not an InfiniBand port",
                self.host.name(channel.port),
                kind
            );
        }
        let handle = match self.open_for_smps(channel.port, &mut channel.own) {
            Err(failure) if failure.kind == Kind::Unusable => {
                channel.via = self.smi_partner(channel.port).ok_or(failure)?;
                self.open_for_smps(channel.via, &mut None)?
            }
            result => result?,
        };
        channel.smp = Some(handle);
        channel.exchange = Exchange::new(
            vec![Slot::EMPTY; self.settings.window.into()],
            self.settings.timeout_ms,
        );
        Ok(())
    }

    fn open_for_smps(&mut self, port: Port, opened: &mut Option<Handle>) -> Outcome<Handle> {
        let umad = match self.umad_number(port) {
            Some(umad) => umad,
            None if self.host.has_umad_module => {
                fail!(Unusable, "{} has no umad device", self.host.name(port))
            }
            None => fail!(
                NoUmad,
                "the ib_umad module is not loaded. Run: modprobe ib_umad"
            ),
        };
        let path = text!("/dev/infiniband/umad{}\0", umad);
        let handle = self
            .system
            .open(c_string(path.as_bytes()))
            .map_err(|error| self.device_failure(port, error))?;
        *opened = Some(handle);
        self.system
            .register(handle, Queue::Smp)
            .map_err(|error| self.device_failure(port, error))?;
        Ok(handle)
    }

    /// Explains an error from opening, registering on, writing or reading a port's umad device.
    pub(super) fn device_failure(&mut self, port: Port, error: Errno) -> Failure {
        let name = self.host.name(port);
        match error {
            Errno::ENOENT => self.node_failure(port, "is missing. Run: mkdir -p /dev/infiniband"),
            Errno::ENXIO | Errno::ENODEV | Errno::ENOTTY => self.stale_node_failure(port),
            Errno::EACCES | Errno::EPERM => failure!(
                NoPermission,
                "no permission to use the umad device of {}. Run as root, and check that /dev is not mounted nodev",
                name
            ),
            Errno::EPROTONOSUPPORT => {
                failure!(Unusable, "{} cannot send SMPs: it has no QP0", name)
            }
            Errno::EINVAL => failure!(
                Unusable,
                "{} cannot send SMPs: its driver refuses them (a virtual function, or a wrong M_Key)",
                name
            ),
            Errno::EIO | Errno::EPIPE => failure!(Device, "{} was removed, or has failed", name),
            _ => failure!(Device, "cannot use {}: {}", name, error),
        }
    }

    fn stale_node_failure(&mut self, port: Port) -> Failure {
        let umad = self.umad_number(port).unwrap_or(0);
        self.node_failure(
            port,
            &text!("is stale. Run: rm /dev/infiniband/umad{}", umad),
        )
    }

    fn node_failure(&mut self, port: Port, fault_and_first_step: &str) -> Failure {
        let umad = self.umad_number(port).unwrap_or(0);
        let numbers = self.umad_file(umad, "dev").and_then(sysfs::device_number);
        // The first 64 have fixed numbers.
        let (major, minor) = numbers.unwrap_or((231, umad));
        failure!(
            NoDeviceNode,
            "the device node of {} {} && mknod -m 600 /dev/infiniband/umad{} c {} {}",
            self.host.name(port),
            fault_and_first_step,
            umad,
            major,
            minor
        )
    }

    /// Checks the local node's own NodeInfo against sysfs: a hand-made node can lead elsewhere.
    pub(crate) fn check_origin(&mut self, port: Port, origin: &NodeInfo) -> Outcome {
        let other_node = self
            .node_guid(port.device)
            .is_some_and(|guid| guid != origin.node_guid());
        let other_port = origin.node_type() != NodeType::SWITCH
            && origin.local_port_num() != port.number
            && self
                .port_guid(port)
                .is_some_and(|guid| guid != origin.port_guid());
        if other_node || other_port {
            Err(self.stale_node_failure(port))
        } else {
            Ok(())
        }
    }
}
