//! Holds 64 MiB from a global allocator that asks the kernel for each block.

use std::alloc::{GlobalAlloc, Layout};

extern "C" {
    fn mmap(at: *mut u8, size: usize, protection: i32, flags: i32, file: i32, offset: i64) -> *mut u8;
    fn munmap(at: *mut u8, size: usize) -> i32;
}

struct Pages;

unsafe impl GlobalAlloc for Pages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        const READ_WRITE: i32 = 3;
        const PRIVATE_ANONYMOUS: i32 = 0x22;
        mmap(std::ptr::null_mut(), layout.size(), READ_WRITE, PRIVATE_ANONYMOUS, -1, 0)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        munmap(block, layout.size());
    }
}

#[global_allocator]
static ALLOCATOR: Pages = Pages;

fn main() {
    std::hint::black_box(vec![1u8; 64 << 20]);
}
