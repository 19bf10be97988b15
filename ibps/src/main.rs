//! The entry point. It bypasses Rust's runtime, which would add system calls to every command.

#![no_main]

mod allocator;

use std::ffi::{CStr, c_char, c_int};

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

/// # Safety
///
/// `argv` must hold `argc` C strings that outlive the call, as it does when libc calls this.
#[unsafe(no_mangle)]
unsafe extern "C" fn main(argc: c_int, argv: *const *const c_char) -> c_int {
    let arguments: Vec<&[u8]> = (0..argc as usize)
        // SAFETY: the index is below `argc`.
        .map(|index| unsafe { CStr::from_ptr(*argv.add(index)) }.to_bytes())
        .collect();
    ibps::run(&mut ibps::Linux::new(), &arguments).into()
}
