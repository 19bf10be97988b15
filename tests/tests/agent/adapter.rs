//! A board for the agent, which remembers what it is told.

use mad_core::{
    agent::{Abilities, Access, Board, INVALID, Link, UNSUPPORTED},
    port::{Speed, Width},
    smp::{Attribute, LedInfo, NodeInfo, PortInfo, SmpAttribute},
    types::{Guid, NodeType, PhysicalState, Status, Uint, VirtualLanes},
};

/// One end of a cable.
#[derive(Clone, Copy)]
pub(crate) struct Phy {
    pub(crate) link: Link,
    /// The settings that the next training obeys.
    pub(crate) info: PortInfo,
    pub(crate) restarts: u32,
}

impl Phy {
    pub(crate) const IDLE: Self = Self {
        link: Link::Polling,
        info: PortInfo::new(),
        restarts: 0,
    };

    pub(crate) fn restart(&mut self, state: PhysicalState) {
        self.restarts += 1;
        self.link = match state {
            PhysicalState::SLEEP => Link::Sleeping,
            PhysicalState::POLLING => Link::Polling,
            PhysicalState::DISABLED => Link::Disabled,
            other => panic!("told to enter {other:?}"),
        };
    }
}

/// 1X and 4X, SDR to EDR, and four lanes.
pub(crate) fn edr() -> Abilities {
    use Speed::*;
    let mut abilities = Abilities::new(&[Width::X1, Width::X4], &[Sdr, Ddr, Qdr, Fdr, Edr]);
    abilities.lanes = VirtualLanes::VL0_3;
    (
        abilities.low_priority_entries,
        abilities.high_priority_entries,
    ) = (40, 8);
    abilities.mask.set_client_reregistration(true);
    abilities
}

pub(crate) struct Adapter {
    pub(crate) kind: NodeType,
    pub(crate) guid: u64,
    pub(crate) description: String,
    pub(crate) abilities: Abilities,
    pub(crate) phys: [Phy; 2],
    /// The port, block and bytes of each table that was set.
    pub(crate) tables: Vec<(u8, u16, Vec<u8>)>,
    pub(crate) reregistrations: u32,
    pub(crate) led: LedInfo,
    pub(crate) at_power_on: fn(&mut PortInfo),
}

impl Adapter {
    pub(crate) fn new(kind: NodeType, guid: u64, description: &str) -> Self {
        Self {
            kind,
            guid,
            description: description.into(),
            abilities: edr(),
            phys: [Phy::IDLE; 2],
            tables: Vec::new(),
            reregistrations: 0,
            led: LedInfo::new(),
            at_power_on: |_| {},
        }
    }

    pub(crate) fn phy(&mut self, port: u8) -> &mut Phy {
        &mut self.phys[usize::from(port) - 1]
    }
}

impl Board for Adapter {
    fn identify(&self, port: u8, node: &mut NodeInfo) {
        node.set_node_type(self.kind);
        node.set_node_guid(Guid(self.guid));
        node.set_port_guid(Guid(self.guid + u64::from(port)));
        node.set_vendor_id(Uint::truncate(0x02_0000));
        node.set_device_id(0x77);
    }

    fn description(&self) -> &[u8] {
        self.description.as_bytes()
    }

    fn abilities(&self, _: u8) -> Abilities {
        self.abilities
    }

    fn link(&mut self, port: u8) -> Link {
        self.phy(port).link
    }

    fn restart(&mut self, port: u8, state: PhysicalState, _: &PortInfo) {
        self.phy(port).restart(state);
    }

    fn power_on(&mut self, _: u8, info: &mut PortInfo) {
        (self.at_power_on)(info);
    }

    fn apply(&mut self, port: u8, attribute: Attribute<'_>, block: u16) {
        match attribute {
            Attribute::PortInfo(info) => {
                self.phy(port).info = *info;
                self.reregistrations += u32::from(info.client_reregister());
            }
            table => self.tables.push((port, block, table.bytes().into())),
        }
    }

    fn other(&mut self, access: &Access, data: &mut [u8; 64]) -> Result<(), Status> {
        match (access.id, access.modifier) {
            (LedInfo::ID, 0) if access.is_set => self.led = *LedInfo::of(data),
            (LedInfo::ID, 0) => *data = self.led.to_data(),
            (LedInfo::ID, _) => return Err(INVALID),
            _ => return Err(UNSUPPORTED),
        }
        Ok(())
    }
}
