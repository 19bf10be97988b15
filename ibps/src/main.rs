//! The entry point. It bypasses Rust's runtime, which would add system calls to every command.

#![no_main]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::{CStr, c_char, c_int};

use umad_sys::process::Output;

/// The C library's allocator, but running out of memory is a message and exit 1.
///
/// Rust would abort, in the static build without a word, and has no stable hook to change that.
struct ExitWhenFull;

#[global_allocator]
static ALLOCATOR: ExitWhenFull = ExitWhenFull;

fn exit_if_null(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        let _ = Output::Stderr.write_all(b"ibps: out of memory\n");
        std::process::exit(1);
    }
    block
}

// SAFETY: every call, and every block that is returned, passes unchanged to and from `System`.
unsafe impl GlobalAlloc for ExitWhenFull {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` asks for.
        exit_if_null(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        exit_if_null(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: as above.
        exit_if_null(unsafe { System.realloc(block, layout, new_size) })
    }
}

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
