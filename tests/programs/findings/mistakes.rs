//! Each mistake, and its fix. The arguments are a function and how many milliseconds to run it.
//! A comment marks each line at fault.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher};
use std::hint::black_box;
use std::io::{BufReader, BufWriter, Read, Seek, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

#[derive(Clone, Debug)]
struct Order {
    items: Vec<String>,
}

fn clone(order: &Order) -> usize {
    let copy = black_box(order.clone()); // clone
    copy.items.len()
}

fn clone_fixed(order: &Order) -> usize {
    black_box(order).items.iter().map(String::len).sum()
}

fn regrow(mut row: Vec<u32>) -> usize {
    for cell in 0..40 {
        row.push(cell); // regrow
    }
    black_box(row).len()
}

#[derive(Default)]
struct Multiply(u64);

impl Hasher for Multiply {
    fn finish(&self) -> u64 {
        self.0
    }
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    }
}

fn hashing(seen: &mut HashMap<u32, u32, impl BuildHasher>) -> usize {
    for key in 0..100 {
        seen.insert(black_box(key), 1); // default-hasher
    }
    seen.len()
}

fn writing(mut out: impl Write) -> usize {
    for number in 0..10_000 {
        writeln!(out, "row {number}").unwrap(); // unbuffered-io
    }
    0
}

#[allow(unknown_lints, clippy::unbuffered_bytes)]
fn reading(input: impl Read) -> usize {
    input.bytes().take(10_000).filter(Result::is_err).count() // unbuffered-io
}

fn loading(mut input: impl Read, record: &mut [u8]) -> usize {
    for _ in 0..10_000 {
        input.read_exact(record).unwrap(); // unbuffered-io
    }
    0
}

fn storing(mut out: impl Write, record: &[u8]) -> usize {
    for _ in 0..10_000 {
        out.write_all(record).unwrap(); // unbuffered-io
    }
    0
}

fn formatting(id: usize) -> usize {
    black_box(format!("item-{id}")).len() // formatting
}

fn formatting_fixed(id: usize, text: &mut String) -> usize {
    text.clear();
    write!(text, "item-{id}").unwrap();
    black_box(text).len()
}

fn locking(total: &Mutex<()>, step: Duration) {
    let _held = total.lock().unwrap(); // lock-contention
    std::thread::sleep(step);
}

fn summing(values: &[u32]) -> usize {
    (0..values.len()).map(|i| values[i] as usize).sum()
}

fn repeat(mut work: impl FnMut() -> usize) {
    let milliseconds = std::env::args().nth(2).map_or(400, |word| word.parse().unwrap());
    let start = Instant::now();
    while cpu_time() < Duration::from_millis(milliseconds) && start.elapsed().as_secs() < 60 {
        let batch = Instant::now();
        for _ in 0..2000 {
            if black_box(work()) == 0 && batch.elapsed().as_millis() > 5 {
                break;
            }
        }
    }
}

fn cpu_time() -> Duration {
    extern "C" {
        fn clock() -> i64;
    }
    // SAFETY: it takes nothing, and only reads a clock.
    Duration::from_micros(unsafe { clock() } as u64)
}

fn main() {
    let order = Order { items: vec!["lamp".into(); 30] };
    let null = || File::create("/dev/null").unwrap();
    let zeros = || File::open("/dev/zero").unwrap();
    let device = zeros();
    let (mut text, mut large) = (String::new(), vec![0; 1 << 20]);
    let mut default = HashMap::new();
    let mut quick = HashMap::<_, _, BuildHasherDefault<Multiply>>::default();
    let locks = [Mutex::new(()), Mutex::new(())];
    let in_threads = |locks: [&Mutex<()>; 2]| {
        let step = Duration::from_millis(20);
        std::thread::scope(|scope| {
            drop(locks.map(|lock| scope.spawn(move || (0..10).for_each(|_| locking(lock, step)))))
        });
    };
    match std::env::args().nth(1).unwrap().as_str() {
        "clone" => repeat(|| clone(&order)),
        "clone fixed" => repeat(|| clone_fixed(&order)),
        "regrow" => repeat(|| regrow(Vec::new())),
        "regrow fixed" => repeat(|| regrow(Vec::with_capacity(40))),
        "hashing" => repeat(|| hashing(&mut default)),
        "hashing fixed" => repeat(|| hashing(&mut quick)),
        "writing" => repeat(|| writing(null())),
        "writing fixed" => repeat(|| writing(BufWriter::new(null()))),
        "reading" => repeat(|| reading(zeros())),
        "reading fixed" => repeat(|| reading(BufReader::new(zeros()))),
        "reading large" => repeat(|| zeros().read(&mut large).unwrap() >> 21),
        "loading" => repeat(|| loading(zeros(), &mut large[..24])),
        "loading fixed" => repeat(|| loading(BufReader::new(zeros()), &mut large[..24])),
        "loading pages" => repeat(|| loading(zeros(), &mut large[..4096])),
        "seeking" => repeat(|| (&device).rewind().and_then(|()| (&device).read(&mut large[..24])).unwrap()),
        "opening" => repeat(|| File::open("/proc/self/stat").unwrap().read(&mut large[..256]).unwrap()),
        "storing" => repeat(|| storing(null(), &large[..24])),
        "storing fixed" => repeat(|| storing(BufWriter::new(null()), &large[..24])),
        "storing pages" => repeat(|| storing(null(), &large[..4096])),
        "formatting" => repeat(|| formatting(black_box(7))),
        "formatting fixed" => repeat(|| formatting_fixed(black_box(7), &mut text)),
        "locking" => in_threads([&locks[0], &locks[0]]),
        "locking fixed" => in_threads([&locks[0], &locks[1]]),
        _ => repeat(|| summing(black_box(&[1; 500]))),
    }
}
