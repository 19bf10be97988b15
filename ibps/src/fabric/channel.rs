//! Opening a local port, and what to tell the user when that fails.

use mad_core::exchange::{Exchange, Instant, Slot};
use mad_core::smp::NodeInfo;
use mad_core::types::{Key, NodeType};
use umad_sys::{Errno, Queue};

use super::Fabric;
use crate::base::failure::{Failure, Fallible, fail, failure};
use crate::base::system::Handle;
use crate::base::text::{c_string, text};
use crate::host::LocalPort;

/// An open umad device. It is opened only once: ibsim delivers nothing to a second descriptor.
pub(super) struct Channel {
    umad: u32,
    pub(super) handle: Handle,
    /// The queues that have an agent, and the service level of each.
    agents: Vec<(Queue, u8)>,
    /// The error after which the device is of no more use.
    pub(super) fatal: Option<Errno>,
    /// When the jobs leave behind the replies that they no longer need.
    pub(super) leave_at: Option<Instant>,
    /// The M_Key with which the driver has failed a Get. To try it again would be another violation.
    pub(super) wrong_key: Option<Key>,
    pub(super) exchange: Exchange<Vec<Slot>>,
}

impl Fabric<'_> {
    /// Fails unless the port can be opened for SMPs.
    pub(crate) fn open(&mut self, port: LocalPort) -> Fallible {
        let channel = self.channel(port)?;
        match self.agent(channel, port, Queue::Smp) {
            Ok(_) => Ok(()),
            Err(error) => Err(self.device_failure(port, error)),
        }
    }

    /// Fails unless the port can send to performance agents.
    pub(crate) fn open_for_counters(&mut self, port: LocalPort) -> Fallible {
        let channel = self.channel(port)?;
        match self.agent(channel, port, Queue::Performance) {
            Ok(_) => Ok(()),
            Err(error) => Err(failure!(
                Unusable,
                "{} cannot ask for counts: {}",
                self.host.name(port),
                error
            )),
        }
    }

    /// The index of the port's channel, which is opened if it is not open yet.
    pub(super) fn channel(&mut self, port: LocalPort) -> Fallible<usize> {
        let umad = self.host.umad_number(port);
        if let Some(index) = self
            .channels
            .iter()
            .position(|open| Some(open.umad) == umad)
        {
            return match self.channels[index].fatal {
                Some(error) => Err(self.device_failure(port, error)),
                None => Ok(index),
            };
        }
        if let Some(kind) = self.host.foreign_kind(port) {
            fail!(
                Unusable,
                "{} is {}, not an InfiniBand port",
                self.host.name(port),
                kind
            );
        }
        let Some(umad) = umad else {
            if self.host.has_umad_module() {
                fail!(NoUmad, "{} has no umad device", self.host.name(port));
            }
            fail!(
                NoUmad,
                "the ib_umad module is not loaded. Run: modprobe ib_umad"
            );
        };
        let path = text!("/dev/infiniband/umad{}\0", umad);
        let opened = self.host.system.open(c_string(path.as_bytes()));
        let handle = opened.map_err(|error| self.device_failure(port, error))?;
        let settings = self.settings;
        let mut exchange = Exchange::new(
            vec![Slot::EMPTY; settings.window.into()],
            settings.timeout_ms,
        );
        exchange.limit_per_node(settings.node_window);
        self.channels.push(Channel {
            umad,
            handle,
            agents: Vec::new(),
            fatal: None,
            wrong_key: None,
            leave_at: None,
            exchange,
        });
        Ok(self.channels.len() - 1)
    }

    /// Registers a queue's agent unless it has one, and gives the service level to send at.
    pub(super) fn agent(
        &mut self,
        channel: usize,
        port: LocalPort,
        queue: Queue,
    ) -> Result<u8, Errno> {
        let channel = &mut self.channels[channel];
        if let Some(&(_, level)) = channel.agents.iter().find(|agent| agent.0 == queue) {
            return Ok(level);
        }
        self.host.system.register(channel.handle, queue)?;
        let level = match queue {
            Queue::Sa => self.host.port_number(port, "sm_sl").unwrap_or(0) as u8 & 15,
            _ => 0,
        };
        channel.agents.push((queue, level));
        Ok(level)
    }

    /// Whether the port's driver has failed a Get for its M_Key.
    pub(crate) fn has_refused_key(&mut self, port: LocalPort) -> bool {
        let umad = self.host.umad_number(port);
        self.channels
            .iter()
            .any(|open| Some(open.umad) == umad && open.wrong_key.is_some())
    }

    /// Whether sysfs explains a driver's refusal of SMPs. If not, the port may only want its M_Key.
    pub(super) fn may_not_send_smps(&mut self, port: LocalPort) -> bool {
        self.host.is_virtual_function(port.device) || self.host.is_sm_disabled(port)
    }

    /// Explains an error from opening, registering on, writing or reading a port's umad device.
    pub(super) fn device_failure(&mut self, port: LocalPort, error: Errno) -> Failure {
        let name = self.host.name(port);
        match error {
            Errno::ENOENT => self.node_failure(port, "is missing. Run: mkdir -p /dev/infiniband"),
            Errno::ENXIO | Errno::ENODEV | Errno::ENOTTY => self.stale_node_failure(port),
            Errno::EACCES | Errno::EPERM => failure!(
                NoPermission,
                "no permission to use the umad device of {}. Run as root, {}",
                name,
                match error {
                    Errno::EPERM => "in the adapter's network namespace",
                    _ => "and check that /dev is not mounted nodev",
                }
            ),
            Errno::EPROTONOSUPPORT if self.host.lacks_smi(port) => failure!(
                Unusable,
                "{} has no QP0. A multi-plane adapter needs an SMI device; add it with:",
                name
            )
            .with_remedy(text!("{} add-smi", self.host.shown_name(port.device))),
            Errno::EPROTONOSUPPORT => {
                failure!(Unusable, "{} cannot send SMPs: it has no QP0", name)
            }
            Errno::EINVAL if self.may_not_send_smps(port) => failure!(
                Unusable,
                "{} cannot send SMPs: its driver refuses them, as for a virtual function or a port that requires a GRH",
                name
            ),
            Errno::EINVAL => failure!(
                Device,
                "the kernel refuses packets through {}, as it does if the port requires a global route header (GRH)",
                name
            ),
            Errno::EIO | Errno::EPIPE => failure!(Device, "{} was removed, or has failed", name),
            _ => failure!(Device, "cannot use {}: {}", name, error),
        }
    }

    fn stale_node_failure(&mut self, port: LocalPort) -> Failure {
        let umad = self.host.umad_number(port).unwrap_or(0);
        self.node_failure(
            port,
            &text!("is stale. Run: rm /dev/infiniband/umad{}", umad),
        )
    }

    fn node_failure(&mut self, port: LocalPort, fault_and_first_step: &str) -> Failure {
        let umad = self.host.umad_number(port).unwrap_or(0);
        let (major, minor) = self.host.umad_node(umad);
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
    pub(crate) fn check_origin(&mut self, port: LocalPort, origin: &NodeInfo) -> Fallible {
        let host = &mut self.host;
        let other_node = host
            .node_guid(port.device)
            .is_some_and(|guid| guid != origin.node_guid());
        let other_port = origin.node_type() != NodeType::SWITCH
            && origin.local_port_num() != port.number
            && host
                .port_guid(port)
                .is_some_and(|guid| guid != origin.port_guid());
        // In sysfs, an mlx4 virtual function has a node GUID that its driver made up.
        if other_port || (other_node && !host.is_virtual_function(port.device)) {
            return Err(self.stale_node_failure(port));
        }
        Ok(())
    }
}
