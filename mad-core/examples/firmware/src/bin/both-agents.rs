//! The same adapter as `agent`, with a performance agent beside its subnet management agent.

#![no_std]
#![no_main]

use core::hint::black_box;

use mad_core::{
    agent::{Agent, Board, Clearings, Meter, PerfAgent, Source, Verdict},
    exchange::Instant,
    mad::{MAD_SIZE, MadHeader},
    perf::{AnyCounter, Counter, Traffic},
};
use mad_core_firmware::{Adapter, NEVER, receive, send};

/// Stands in for the counting registers. Its cable has one symbol error in each millisecond.
struct Registers {
    now: Instant,
    packets: u64,
}

impl Meter for Registers {
    fn total(&mut self, _: u8, counter: AnyCounter) -> Option<u64> {
        match counter {
            AnyCounter::Health(Counter::SymbolErrors) => Some(self.now.0),
            AnyCounter::Traffic(Traffic::ReceivePackets) => Some(self.packets),
            _ => None,
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn main() -> bool {
    static mut MEMORY: (Agent<1>, PerfAgent<[Clearings; 1]>, [u8; MAD_SIZE]) = (
        Agent::new(),
        PerfAgent::new([Clearings::NONE]),
        [0; MAD_SIZE],
    );
    let memory = &raw mut MEMORY;
    // SAFETY: `main` runs once, and nothing else can name the static.
    let (agent, perf_agent, mad) = unsafe { &mut *memory };
    // Hidden from the optimiser, so that the image holds all that any board could need.
    let mut adapter = Adapter::POLLING;
    let board: &mut dyn Board = black_box(&mut adapter as _);

    let (mut now, mut packets) = (Instant(0), 0_u64);
    while now != NEVER {
        while let Some((_, manager)) = agent.poll(now, mad, board) {
            send(manager, mad);
        }
        let sender;
        (now, sender) = receive(agent.wake_at().unwrap_or(NEVER), mad);
        let Some(lid) = sender else { continue };
        packets = packets.wrapping_add(1);
        let (source, mut registers) = (Source { port: 1, lid }, Registers { now, packets });
        // A real board tells them apart by the queue pair that the MAD came to.
        let verdict = match MadHeader::of(mad).mgmt_class().is_smp() {
            true => agent.receive(now, source, mad, board),
            false => perf_agent.receive(source, mad, black_box(&mut registers as _)),
        };
        if let Verdict::Reply(to) = verdict {
            send(to, mad);
        }
    }
    true
}
