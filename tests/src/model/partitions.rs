//! Partitions, which keep ports from hearing each other's packets. SMPs pass them all.

use super::{Fabric, PortId};

/// The top bit of a P_Key. Two ports that both lack it cannot talk.
const FULL_MEMBER: u16 = 0x8000;

/// The default partition's key, as a limited member holds it.
const DEFAULT: u16 = 0x7fff;

impl Fabric {
    /// Gives a port, with its planes or its switch, this P_Key table.
    pub fn set_p_keys(&mut self, port: PortId, keys: &[u16]) {
        for plane in self.planes_of(self.end_port(port)) {
            self[plane].p_keys = keys.into();
        }
    }

    /// As under a partition file: only subnet managers are full members of the default partition.
    pub fn limit_membership(&mut self) {
        for port in self.ports().collect::<Vec<_>>() {
            let planes = self.planes_of(port);
            if !self.managers.iter().any(|sm| planes.contains(&sm.port)) {
                self[port].p_keys = vec![DEFAULT];
            }
        }
    }

    /// The port's key of the default partition, or 0, which no port takes.
    pub(super) fn default_p_key(&self, port: PortId) -> u16 {
        let keys = self[port].p_keys.iter().copied();
        let default = keys.filter(|key| key & !FULL_MEMBER == DEFAULT);
        default.max().unwrap_or(0)
    }

    /// Whether a port takes a packet that has this key.
    pub(super) fn admits(&self, port: PortId, key: u16) -> bool {
        let matches = |own: &u16| (own ^ key) & !FULL_MEMBER == 0 && (own | key) & FULL_MEMBER != 0;
        self[self.end_port(port)].p_keys.iter().any(matches)
    }
}
