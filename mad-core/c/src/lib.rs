//! mad-core for C and C++. `include/madc.h` is made from this crate, and states the contract that
//! every function shares.

#![no_std]

// Only std can unwind, which an unoptimised build does. The release build has neither.
#[cfg(panic = "unwind")]
extern crate std;

mod api;

pub use api::*;

#[cfg(panic = "abort")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        /// The check that links this library for a Cortex-M4 leaves it undefined, to show that
        /// nothing can panic.
        safe fn abort() -> !;
    }
    abort()
}
