//! The hardware that the agents answer for: an adapter with one EDR port.

use mad_core::{
    agent::{Abilities, Board, Link},
    port::{Speed, Width},
    smp::{NodeInfo, PortInfo},
    types::{Guid, NodeType, PhysicalState, VirtualLanes},
};

const GUID: u64 = 0x0200_0000_0000_2000;

/// Stands in for the link's registers.
pub struct Adapter(Link);

impl Adapter {
    /// As it is at power-on.
    pub const POLLING: Self = Self(Link::Polling);
}

impl Board for Adapter {
    fn identify(&self, port: u8, node: &mut NodeInfo) {
        node.set_node_type(NodeType::CA);
        node.set_node_guid(Guid(GUID));
        node.set_port_guid(Guid(GUID + u64::from(port)));
    }

    fn description(&self) -> &[u8] {
        b"Cortex-M4 adapter"
    }

    fn abilities(&self, _: u8) -> Abilities {
        use Speed::{Ddr, Edr, Fdr, Qdr, Sdr};
        let mut abilities = Abilities::new(&[Width::X1, Width::X4], &[Sdr, Ddr, Qdr, Fdr, Edr]);
        abilities.lanes = VirtualLanes::VL0_3;
        abilities.low_priority_entries = 8;
        abilities.high_priority_entries = 8;
        abilities
    }

    fn link(&mut self, _: u8) -> Link {
        self.0
    }

    fn restart(&mut self, _: u8, state: PhysicalState, _: &PortInfo) {
        self.0 = match state {
            PhysicalState::DISABLED => Link::Disabled,
            _ => Link::Up(Width::X4, Speed::Edr),
        };
    }
}
