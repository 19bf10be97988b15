//! Resets port 3 of the switch behind local port 1, and waits for its link to return.
//!
//! This is all of `Control`, as ibps runs it: the guards, the read-back and the wait.

#![no_std]
#![no_main]

use core::mem::MaybeUninit;

use mad_core::{
    port::{Action, Change, Control, Options, Outcome, Target, Until},
    route::{Path, Route},
};
use mad_core_firmware::{Link, drive};

const PATH: [u8; 1] = [1];
const PORT: u8 = 3;

#[unsafe(no_mangle)]
extern "C" fn main() -> bool {
    static mut MEMORY: (MaybeUninit<Control>, Link) = (MaybeUninit::uninit(), Link::IDLE);
    let memory = &raw mut MEMORY;
    // SAFETY: `main` runs once, and nothing else can name the static.
    let (control, link) = unsafe { &mut *memory };
    plan(control).is_some_and(|control| {
        drive(control, link);
        control.outcome().is_some_and(Outcome::is_success)
    })
}

/// Kept apart, so that the stack that building the machine takes is free again when it runs.
#[inline(never)]
fn plan(place: &mut MaybeUninit<Control>) -> Option<&mut Control> {
    let target = Target::new(Route::Directed(Path::new(&PATH)?), PORT);
    let mut options = Options::DEFAULT;
    options.until = Some(Until::LinkUp);
    Some(place.write(Control::new(
        target,
        Change::new(Some(Action::Reset)),
        options,
    )))
}
