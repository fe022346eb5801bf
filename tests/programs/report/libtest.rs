#![feature(test)]
extern crate test;

mod work;

use test::{black_box, Bencher};

#[bench]
fn first(bencher: &mut Bencher) {
    work::prepare(black_box(800_000_000));
    bencher.iter(|| work::routine(black_box(500_000)));
}

#[bench]
fn second(bencher: &mut Bencher) {
    bencher.iter(|| work::routine(black_box(600_000)));
    work::prepare(black_box(800_000_000));
}
