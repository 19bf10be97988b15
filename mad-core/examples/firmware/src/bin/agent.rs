//! The subnet management agent of an adapter with one EDR port.

#![no_std]
#![no_main]

use core::hint::black_box;

use mad_core::{
    agent::{Abilities, Agent, Board, Link, Source, Verdict},
    exchange::Instant,
    mad::MAD_SIZE,
    port::{Speed, Width},
    smp::{NodeInfo, PortInfo},
    types::{Guid, NodeType, PhysicalState, VirtualLanes},
};
use mad_core_firmware::{receive, send};

const NEVER: Instant = Instant(u64::MAX);
const GUID: u64 = 0x0200_0000_0000_2000;

/// Stands in for the link's registers.
struct Adapter(Link);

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

#[unsafe(no_mangle)]
extern "C" fn main() -> bool {
    static mut MEMORY: (Agent<1>, [u8; MAD_SIZE]) = (Agent::new(), [0; MAD_SIZE]);
    let memory = &raw mut MEMORY;
    // SAFETY: `main` runs once, and nothing else can name the static.
    let (agent, mad) = unsafe { &mut *memory };
    // Hidden from the optimiser, so that the image holds all that any board could need.
    let mut adapter = Adapter(Link::Polling);
    let board: &mut dyn Board = black_box(&mut adapter as _);

    let mut now = Instant(0);
    while now != NEVER {
        while let Some((_, manager)) = agent.poll(now, mad, board) {
            send(manager, mad);
        }
        let source;
        (now, source) = receive(agent.wake_at().unwrap_or(NEVER), mad);
        if let Some(lid) = source
            && let Verdict::Reply(to) = agent.receive(now, Source { port: 1, lid }, mad, board)
        {
            send(to, mad);
        }
    }
    true
}
