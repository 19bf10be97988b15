//! The program's allocator, which is the C library's with two changes.
//!
//! Running out of memory is a message and exit 1. Rust would abort, in the static build without a
//! word, and has no stable hook to change that.
//!
//! A few freed blocks of each small size are kept for later requests. musl unmaps a page as soon as
//! it is empty, so a loop that makes and drops a string could cost two system calls each time round.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};

use umad_sys::process::Output;

/// What malloc gives every block.
const ALIGNMENT: usize = 16;

/// Blocks of one size that are not in use. An empty place is null.
type Spares = [AtomicPtr<u8>; 8];

/// For each power of two up to 512.
static SPARES: [Spares; 10] = [const { [const { AtomicPtr::new(null_mut()) }; 8] }; 10];

/// The spares that serve a request, which are none unless it is small, and the layout of its block.
fn spares_for(request: Layout) -> (&'static [AtomicPtr<u8>], Layout) {
    let size = request.size().max(ALIGNMENT).next_power_of_two();
    let layout = Layout::from_size_align(size, ALIGNMENT);
    match (SPARES.get(size.ilog2() as usize), layout) {
        (Some(spares), Ok(layout)) if request.align() <= ALIGNMENT => (spares, layout),
        _ => (&[], request),
    }
}

fn exit_if_null(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        let _ = Output::Stderr.write_all(b"ibps: out of memory\n");
        std::process::exit(1);
    }
    block
}

pub(crate) struct Allocator;

// SAFETY: each block comes from `System` and goes back to it with the layout that `spares_for`
// gives, which is at least the caller's. A swap gives a spare to one caller only.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, request: Layout) -> *mut u8 {
        let (spares, layout) = spares_for(request);
        let mut taken = spares
            .iter()
            .map(|spare| spare.swap(null_mut(), Ordering::AcqRel));
        // SAFETY: the caller promises a size that is not zero.
        let new = || exit_if_null(unsafe { System.alloc(layout) });
        taken.find(|block| !block.is_null()).unwrap_or_else(new)
    }

    unsafe fn dealloc(&self, mut block: *mut u8, request: Layout) {
        let (spares, layout) = spares_for(request);
        // Each block takes the place of the next, until one place was empty.
        for spare in spares {
            block = spare.swap(block, Ordering::AcqRel);
            if block.is_null() {
                return;
            }
        }
        // SAFETY: `alloc` or `realloc` had it from `System` with this layout.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller promises that the block is ours with the layout `old`, and that the
        // new size makes a valid layout. The copy is within both blocks, which do not overlap.
        unsafe {
            let new = Layout::from_size_align_unchecked(new_size, old.align());
            if spares_for(old).0.is_empty() && spares_for(new).0.is_empty() {
                return exit_if_null(System.realloc(block, old, new_size));
            }
            let moved = self.alloc(new);
            moved.copy_from_nonoverlapping(block, old.size().min(new_size));
            self.dealloc(block, old);
            moved
        }
    }
}
