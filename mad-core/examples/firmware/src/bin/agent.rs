//! The subnet management agent of an adapter with one EDR port.

#![no_std]
#![no_main]

use core::hint::black_box;

use mad_core::{
    agent::{Agent, Board, Source, Verdict},
    exchange::Instant,
    mad::MAD_SIZE,
};
use mad_core_firmware::{Adapter, NEVER, receive, send};

#[unsafe(no_mangle)]
extern "C" fn main() -> bool {
    static mut MEMORY: (Agent<1>, [u8; MAD_SIZE]) = (Agent::new(), [0; MAD_SIZE]);
    let memory = &raw mut MEMORY;
    // SAFETY: `main` runs once, and nothing else can name the static.
    let (agent, mad) = unsafe { &mut *memory };
    // Hidden from the optimiser, so that the image holds all that any board could need.
    let mut adapter = Adapter::POLLING;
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
