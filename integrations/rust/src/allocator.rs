use core::alloc::{GlobalAlloc, Layout};

use crate::runtime;

/// Shows a global allocator's blocks to heap profiles.
///
/// Rust's default allocator calls `malloc`, which profrt sees by itself. Wrap one that does not, such as mimalloc or
/// an arena. Wrapping one that does is harmless: nothing counts twice.
///
/// ```
/// #[global_allocator]
/// static ALLOCATOR: profrt::Allocator<std::alloc::System> = profrt::Allocator(std::alloc::System);
/// # fn main() { assert_eq!(vec![1; 9].repeat(2).len(), 18); }
/// ```
#[derive(Debug, Default)]
pub struct Allocator<A>(pub A);

#[inline]
fn allocated(block: *mut u8, size: usize) -> *mut u8 {
    if let (Some(record), false) = (runtime::heap_alloc(), block.is_null()) {
        record(block, size);
    }
    block
}

/// Comes before the block is released, after which another thread may be given its address.
#[inline]
fn freeing(block: *mut u8) {
    if let Some(record) = runtime::heap_free() {
        record(block);
    }
}

// SAFETY: every call goes to `A` unchanged. The runtime neither touches the blocks, allocates nor unwinds.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Allocator<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        allocated(self.0.alloc(layout), layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        allocated(self.0.alloc_zeroed(layout), layout.size())
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        freeing(block);
        self.0.dealloc(block, layout);
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        freeing(block);
        let moved = self.0.realloc(block, layout, new_size);
        if moved.is_null() {
            // The old block lives on.
            allocated(block, layout.size());
        }
        allocated(moved, new_size)
    }
}
