//! Works, and then overflows its stack: the main thread's, or with an argument, another thread's.

use std::hint::black_box;
use std::time::{Duration, Instant};

fn descend(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX {
        return 0;
    }
    black_box(descend(depth + 1)) + depth
}

#[inline(never)]
fn hot_overflow() -> u64 {
    let start = Instant::now();
    while start.elapsed() < Duration::from_millis(300) {}
    black_box(descend(0))
}

fn main() {
    if std::env::args().len() > 1 {
        std::thread::spawn(hot_overflow).join().unwrap();
    } else {
        hot_overflow();
    }
}
