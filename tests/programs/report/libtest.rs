#![feature(test)]
extern crate test;

mod work;

use std::time::{Duration, Instant};
use test::{black_box, Bencher};

/// The harness iterates for up to several seconds whatever the processor's speed, and this must not vanish beside that.
fn prepare_for_a_while() {
    let start = Instant::now();
    while start.elapsed() < Duration::from_millis(600) {
        work::prepare(black_box(1_000_000));
    }
}

#[bench]
fn first(bencher: &mut Bencher) {
    prepare_for_a_while();
    bencher.iter(|| work::routine(black_box(500_000)));
}

#[bench]
fn second(bencher: &mut Bencher) {
    bencher.iter(|| work::routine(black_box(600_000)));
    prepare_for_a_while();
}
