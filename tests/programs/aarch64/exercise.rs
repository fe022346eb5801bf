//! Ordinary Rust, for the stepper: collections, formatting, closures, trait objects and a large frame.

use std::collections::BTreeMap;
use std::hint::black_box;

#[inline(never)]
fn large_frame(seed: u8) -> u8 {
    let mut buffer = [std::mem::MaybeUninit::<u8>::uninit(); 20_000];
    *black_box(&mut buffer)[7].write(seed)
}

#[inline(never)]
fn depth(level: u32, visit: &mut dyn FnMut(u32)) {
    if level > 0 {
        depth(black_box(level - 1), visit);
    }
    visit(level);
}

#[no_mangle]
pub extern "C" fn exercise() {
    let mut names = BTreeMap::new();
    depth(14, &mut |level| {
        names.insert(format!("{:>4}", level * 7919 % 31), large_frame(level as u8));
    });
    let mut values: Vec<_> = names.values().copied().collect();
    values.sort();
    black_box(format!("{values:?} {:.2}", 1.5));
}
