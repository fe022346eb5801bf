// Does the same work on the main thread and on another.

use std::hint::black_box;

#[inline(never)]
fn spin(rounds: u64) -> u64 {
    (0..rounds).fold(0, |sum, i| black_box(sum ^ i))
}

#[inline(never)]
fn on_thread() {
    black_box(spin(black_box(300_000_000)));
}

fn main() {
    black_box(spin(black_box(300_000_000)));
    std::thread::spawn(on_thread).join().unwrap();
}
