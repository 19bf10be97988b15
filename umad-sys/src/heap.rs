//! An allocator of a few hundred bytes, where musl's takes ten thousand.

use core::alloc::{GlobalAlloc, Layout};
use core::cell::UnsafeCell;
use core::ptr::null_mut;
use core::sync::atomic::{AtomicBool, Ordering};

/// The smallest block, and the alignment of every block.
const GRAIN: usize = 16;
/// Blocks come in this many sizes, each twice the last. Anything larger has its own mapping.
const SIZES: usize = 11;
/// Blocks are cut from mappings of this size, whose pages cost nothing until they are used.
const CHUNK: usize = 1 << 20;
/// No supported machine has smaller pages.
const PAGE: usize = 4096;

struct Pool {
    /// For each size, a list of freed blocks, each of which begins with the address of the next.
    freed: [*mut u8; SIZES],
    uncut: *mut u8,
    uncut_length: usize,
}

/// A global allocator for a small, short-lived program.
///
/// A freed block of up to 16 KiB is kept for the next request of its size. Larger ones go back to
/// the kernel, and grow without being copied.
pub struct Heap {
    is_locked: AtomicBool,
    pool: UnsafeCell<Pool>,
}

// SAFETY: the pool is reached only through `with_pool`, under the lock.
unsafe impl Sync for Heap {}

impl Heap {
    /// A heap that holds nothing yet.
    #[must_use]
    pub const fn new() -> Self {
        let pool = Pool {
            freed: [null_mut(); SIZES],
            uncut: null_mut(),
            uncut_length: 0,
        };
        Self {
            is_locked: AtomicBool::new(false),
            pool: UnsafeCell::new(pool),
        }
    }

    fn with_pool<T>(&self, action: impl FnOnce(&mut Pool) -> T) -> T {
        while self.is_locked.swap(true, Ordering::Acquire) {
            core::hint::spin_loop();
        }
        // SAFETY: holding the lock makes this the only reference.
        let result = action(unsafe { &mut *self.pool.get() });
        self.is_locked.store(false, Ordering::Release);
        result
    }
}

impl Default for Heap {
    fn default() -> Self {
        Self::new()
    }
}

/// Which size of block serves the request, if any does.
#[inline(never)]
fn size_index(size: usize, align: usize) -> Option<usize> {
    let index = (usize::BITS - (size.saturating_sub(1) / GRAIN).leading_zeros()) as usize;
    (index < SIZES && align <= GRAIN).then_some(index)
}

fn null_on_failure(mapped: *mut libc::c_void) -> *mut u8 {
    if mapped == libc::MAP_FAILED {
        null_mut()
    } else {
        mapped.cast()
    }
}

fn map(length: usize) -> *mut u8 {
    let (access, kind) = (
        libc::PROT_READ | libc::PROT_WRITE,
        libc::MAP_PRIVATE | libc::MAP_ANONYMOUS,
    );
    // SAFETY: a new anonymous mapping overlaps nothing.
    null_on_failure(unsafe { libc::mmap(null_mut(), length, access, kind, -1, 0) })
}

impl Pool {
    fn take(&mut self, index: usize) -> *mut u8 {
        let (block, size) = (self.freed[index], GRAIN << index);
        if !block.is_null() {
            // SAFETY: `dealloc` wrote the next address at the start of this aligned block.
            self.freed[index] = unsafe { block.cast::<*mut u8>().read() };
            return block;
        }
        if self.uncut_length < size {
            let chunk = map(CHUNK);
            if chunk.is_null() {
                return chunk;
            }
            (self.uncut, self.uncut_length) = (chunk, CHUNK);
        }
        let block = self.uncut;
        (self.uncut, self.uncut_length) = (block.wrapping_add(size), self.uncut_length - size);
        block
    }
}

// SAFETY: each block is a distinct part of a mapping, at least as large as its layout. It is aligned
// to a grain, since every size is a multiple of one, or to a page if it is a whole mapping.
unsafe impl GlobalAlloc for Heap {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match size_index(layout.size(), layout.align()) {
            Some(index) => self.with_pool(|pool| pool.take(index)),
            None if layout.align() <= PAGE => map(layout.size()),
            None => null_mut(),
        }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match size_index(layout.size(), layout.align()) {
            Some(index) => self.with_pool(|pool| {
                // SAFETY: the caller gives the block up, and it holds at least a grain.
                unsafe { block.cast::<*mut u8>().write(pool.freed[index]) };
                pool.freed[index] = block;
            }),
            // SAFETY: a block of this layout is a whole mapping, which the caller gives up.
            None => _ = unsafe { libc::munmap(block.cast(), layout.size()) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        let (size, align) = (layout.size(), layout.align());
        match (size_index(size, align), size_index(new_size, align)) {
            // SAFETY: the block is a whole mapping, and the caller stops using the old address.
            (None, None) => null_on_failure(unsafe {
                libc::mremap(block.cast(), size, new_size, libc::MREMAP_MAYMOVE)
            }),
            // SAFETY: the caller vouches for the new size, and the two blocks are distinct.
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(new_size, align));
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, size.min(new_size));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// So that every test of this crate runs on it, in several threads.
    #[global_allocator]
    static HEAP: Heap = Heap::new();

    #[test]
    fn blocks_keep_their_contents_while_others_grow_shrink_and_go() {
        let mut blocks = vec![Vec::new(); 61];
        let mut random = 1_u32;
        for _ in 0..2000 {
            random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let index = (random >> 8) as usize % blocks.len();
            let block = &mut blocks[index];
            assert!(*block == vec![index as u8; block.len()]);
            block.resize((random >> 15 >> (random >> 4 & 15)) as usize, index as u8);
            block.shrink_to_fit();
        }
    }

    #[test]
    fn a_freed_block_is_used_again_and_alignment_is_kept() {
        let heap = Heap::new();
        let layout = |size, align| Layout::from_size_align(size, align).unwrap();
        // SAFETY: no size is zero, and the one block that is freed came from this heap.
        unsafe {
            let first = heap.alloc(layout(17, 1));
            assert_eq!(heap.alloc(layout(1, 16)), first.add(32));
            heap.dealloc(first, layout(17, 1));
            assert_eq!(heap.alloc(layout(32, 8)), first);
            assert_eq!(heap.alloc(layout(8, 4096)).addr() % 4096, 0);
            assert!(heap.alloc(layout(8, 1 << 20)).is_null());
        }
    }
}
