//! An optimizer hides two functions here: `tail_caller` jumps to its callee, and the twins are merged.
use std::hint::black_box;

#[inline(never)]
fn first_twin(n: u64) -> u64 {
    (0..n).fold(0, |sum, i| sum ^ black_box(i))
}

#[inline(never)]
fn second_twin(n: u64) -> u64 {
    (0..n).fold(0, |sum, i| sum ^ black_box(i))
}

#[inline(never)]
fn tail_caller(n: u64) -> u64 {
    first_twin(n + 1)
}

fn main() {
    println!("{}", tail_caller(black_box(200_000_000)) + second_twin(black_box(200_000_000)));
}
