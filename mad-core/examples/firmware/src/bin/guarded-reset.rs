//! Resets ports 3 and 4 of the switch behind local port 1, and waits for their links to return.
//!
//! This is all of `Batch`, as ibps runs it: the guards, the order, the read-back and the wait.

#![no_std]
#![no_main]

use core::mem::MaybeUninit;

use mad_core::{
    port::{Action, Batch, Change, Member, Options, Target, Until},
    route::{Path, Route},
};
use mad_core_firmware::{Link, drive};

const PATH: [u8; 1] = [1];
const PORTS: [u8; 2] = [3, 4];

type Places = [MaybeUninit<Member>; PORTS.len()];

#[unsafe(no_mangle)]
extern "C" fn main() -> bool {
    static mut MEMORY: (Places, Link) =
        ([const { MaybeUninit::uninit() }; PORTS.len()], Link::IDLE);
    let memory = &raw mut MEMORY;
    // SAFETY: `main` runs once, and nothing else can name the static.
    let (places, link) = unsafe { &mut *memory };
    let Some(members) = plan(places) else {
        return false;
    };
    let mut options = Options::DEFAULT;
    options.until = Some(Until::LinkUp);
    let mut batch = Batch::new(members, options, None);
    drive(&mut batch, link);
    batch.is_success()
}

/// Kept apart, so that the stack that building the members takes is free again when they run.
#[inline(never)]
fn plan(places: &mut Places) -> Option<&mut [Member]> {
    let route = Route::Directed(Path::new(&PATH)?);
    for (place, port) in places.iter_mut().zip(PORTS) {
        let reset = Change::new(Some(Action::Reset));
        place.write(Member::new(Target::new(route, port), reset));
    }
    // SAFETY: each place has just been written, and `MaybeUninit` has the layout of what it holds.
    Some(unsafe { &mut *(&raw mut *places).cast::<[Member; PORTS.len()]>() })
}
