//! What a subnet manager, a second operator or bad luck does, before a command or during it.
//!
//! Call these directly, or from [`Fabric::before`] and [`Fabric::after`].

use super::wire::port_info::{LID, M_KEY, M_KEY_PROTECT_BITS};
use super::{Cable, Fabric, NodeId, Phys, PortId, Speed};

impl Fabric {
    /// Makes a node answer BUSY, and do nothing, for that long. `u64::MAX` is for ever.
    pub fn busy_for(&mut self, node: NodeId, span_ms: u64) {
        self[node].busy_until_ms = self.now_ms().saturating_add(span_ms);
    }

    pub(super) fn is_busy(&self, node: NodeId) -> bool {
        self.now_ms() < self[node].busy_until_ms
    }

    /// Takes the link down, and leaves this and every later training unfinished.
    pub fn stick_in_training(&mut self, port: PortId) {
        let cable = Cable {
            sticks: true,
            ..self[port].cable
        };
        self.set_cable(port, cable);
        self.retrain(port);
        self.finish_training(port);
    }

    /// Gives a port, or its switch, an M_Key. From level 2 on, Gets need it too.
    pub fn protect(&mut self, port: PortId, key: u64, level: u64) {
        let end = self.end_port(port);
        self[end].set(M_KEY, key);
        self[end].set(M_KEY_PROTECT_BITS, level);
    }

    /// How many requests with a wrong M_Key a port, or its switch, has ever counted.
    pub fn key_violations(&self, port: PortId) -> u32 {
        self[self.end_port(port)].key_violations
    }

    /// Starts a port if it is disabled.
    pub fn enable(&mut self, port: PortId) {
        if self[port].phys() == Phys::Disabled {
            self.retrain(port);
        }
    }

    /// Enables that speed and those below it, and retrains.
    pub fn cap(&mut self, port: PortId, top: Speed) {
        self[port].enable_speeds(top.and_below());
        self.retrain(port);
    }

    /// Gives a port, or its switch, another LID, and routes to it there, as a subnet manager does.
    pub fn renumber(&mut self, port: PortId, lid: u16) {
        let end = self.end_port(port);
        self[end].set(LID, lid.into());
        self[end].swept_lid = lid;
    }
}
