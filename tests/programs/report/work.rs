// Shared by the benchmarks. Their setup calls `measured` too, so only the harness's frames tell the two apart.

use std::hint::black_box;

#[inline(never)]
fn measured(rounds: u64) -> u64 {
    (0..rounds).fold(0, |sum, i| black_box(sum ^ i))
}

#[inline(never)]
pub fn prepare(rounds: u64) -> u64 {
    black_box(measured(rounds) | 1)
}

#[inline(never)]
pub fn routine(rounds: u64) -> u64 {
    black_box(measured(rounds) | 2)
}
