//! The entry point. It bypasses Rust's runtime, which would add code and system calls.

#![no_main]

use std::alloc::{GlobalAlloc, Layout};
use std::ffi::{CStr, c_char, c_int};

use umad_sys::Heap;
use umad_sys::process::Output;

/// A heap that says so when memory runs out. In the static build, Rust would abort without a word.
struct Announcing(Heap);

#[global_allocator]
static HEAP: Announcing = Announcing(Heap::new());

fn announce_failure(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        let _ = Output::Stderr.write_all(b"ibps: out of memory\n");
    }
    block
}

// SAFETY: every call and its result pass unchanged to and from another allocator.
unsafe impl GlobalAlloc for Announcing {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that the heap asks for.
        announce_failure(unsafe { self.0.alloc(layout) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { self.0.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: as above.
        announce_failure(unsafe { self.0.realloc(block, layout, new_size) })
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
