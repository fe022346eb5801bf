mod work;

use criterion::{black_box, criterion_group, criterion_main, BatchSize, Criterion};

fn cases(criterion: &mut Criterion) {
    let input = || work::prepare(black_box(200_000));
    criterion.bench_function("plain", |bencher| {
        work::prepare(black_box(5_000_000));
        bencher.iter(|| work::routine(black_box(100_000)))
    });
    criterion.bench_function("batched", |bencher| {
        bencher.iter_batched(input, |_| work::routine(black_box(100_001)), BatchSize::SmallInput)
    });
    criterion.bench_function("one at a time", |bencher| {
        bencher.iter_batched(input, |_| work::routine(black_box(100_002)), BatchSize::PerIteration)
    });
    criterion.bench_function("by reference", |bencher| {
        bencher.iter_batched_ref(input, |_| work::routine(black_box(100_003)), BatchSize::LargeInput)
    });
}

criterion_group!(benches, cases);
criterion_main!(benches);
