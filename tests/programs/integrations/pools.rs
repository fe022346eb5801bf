//! Two kinds of work, at 90 to 10, on tokio and on rayon. The argument says how. It prints the true share of the first.

use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering};

use profrt::{Context, FutureExt};
use rayon::prelude::*;

static SPENT_NS: [AtomicU64; 2] = [AtomicU64::new(0), AtomicU64::new(0)];
const KINDS: [(&str, u64); 2] = [("large", 180), ("small", 20)];

fn thread_ns() -> u64 {
    extern "C" {
        fn clock_gettime(clock: i32, time: &mut [u64; 2]) -> i32;
    }
    let mut time = [0; 2];
    // SAFETY: clock 3 is the thread's CPU time, and a timespec is two words.
    unsafe { clock_gettime(3, &mut time) };
    time[0] * 1_000_000_000 + time[1]
}

#[inline(never)]
fn burn(kind: usize) {
    let start = thread_ns();
    while thread_ns() - start < 3_000_000 {
        (0..100_000).for_each(|step| _ = black_box(step));
    }
    SPENT_NS[kind].fetch_add(thread_ns() - start, Ordering::Relaxed);
}

async fn search(kind: usize, steps: u64) {
    for _ in 0..steps {
        burn(kind);
        tokio::task::yield_now().await;
    }
}

async fn nested() -> u64 {
    let block = async { (0..20).for_each(|_| burn(0)) };
    block.await;
    black_box(1)
}

async fn serve(blocking: bool) {
    let mut tasks = Vec::new();
    for (kind, (name, steps)) in KINDS.into_iter().enumerate() {
        for _ in 0..4 {
            tasks.push(if blocking {
                let _region = profrt::Region::enter(name);
                tokio::task::spawn_blocking(profrt::carry(move || (0..steps / 4).for_each(|_| burn(kind))))
            } else {
                tokio::spawn(search(kind, steps / 4).in_region(name))
            });
        }
    }
    for task in tasks {
        task.await.unwrap();
    }
}

fn share_out(kind: usize, how: &str) {
    let (name, steps) = KINDS[kind];
    let plainly = || (0..steps).into_par_iter().for_each(|_| burn(kind));
    match how {
        "around" => profrt::region(name, plainly),
        "inside" => rayon::scope(|_| profrt::region(name, plainly)),
        _ => profrt::region(name, || {
            let context = Context::current();
            (0..steps).into_par_iter().for_each(|_| context.run(|| burn(kind)));
        }),
    }
}

fn main() {
    let how = std::env::args().nth(1).unwrap();
    if how == "tokio" || how == "blocking" {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(3).build().unwrap();
        runtime.block_on(serve(how == "blocking"));
    } else if how == "nested" {
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(nested());
    } else {
        rayon::ThreadPoolBuilder::new().num_threads(3).build_global().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| share_out(0, &how));
            scope.spawn(|| share_out(1, &how));
        });
    }
    let [large, small] = [0, 1].map(|kind| SPENT_NS[kind].load(Ordering::Relaxed) as f64);
    println!("{}", large / (large + small));
}
