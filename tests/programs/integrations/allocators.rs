//! Keeps 4 MB and frees 8 MB, through an arena that never calls malloc or, with `--cfg system`, through malloc.
#![allow(unexpected_cfgs)]
use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering};

struct Arena;

const PAGE: usize = 4096;
#[repr(align(4096))]
struct Memory([u8; 64 << 20]);
static mut MEMORY: Memory = Memory([0; 64 << 20]);
static USED: AtomicUsize = AtomicUsize::new(0);

unsafe impl GlobalAlloc for Arena {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if cfg!(system) {
            return System.alloc(layout);
        }
        let start = USED.fetch_add(layout.size().next_multiple_of(PAGE), Ordering::Relaxed);
        std::ptr::addr_of_mut!(MEMORY.0).cast::<u8>().add(start)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if cfg!(system) {
            System.dealloc(block, layout);
        }
    }
}

#[global_allocator]
static ALLOCATOR: profrt::Allocator<Arena> = profrt::Allocator(Arena);

#[inline(never)]
fn keeps() {
    std::mem::forget(black_box(vec![1u8; 4_000_000]));
}

#[inline(never)]
fn frees() {
    let mut block = black_box(vec![1u8; 2_000_000]);
    block.reserve_exact(4_000_000);
    drop(black_box(block));
}

fn main() {
    keeps();
    frees();
}
