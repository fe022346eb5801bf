//! Regions, labels, pausing and custom allocators for the profrt profiler.
//!
//! This crate links nothing. Its calls reach the runtime when the program has one, through `cargo profrt`, `-lprofrt`
//! or `profrt record`. Otherwise, and anywhere but on Linux for x86-64 or aarch64, they do nothing, so they can stay in
//! the code.
//!
//! ```
//! let sum: u64 = profrt::region("sum", || (0..1000).sum());
//! assert_eq!(sum, 499_500);
//! ```
//!
//! `profrt-report --region sum` then shows only the samples taken inside.
#![no_std]
#![warn(missing_docs)]

mod allocator;
mod context;
mod future;
mod runtime;

pub use allocator::Allocator;
pub use context::{carry, remove_label, set_label, with_label, Context, Entered};
pub use future::{AFutureNeedsFutureExtInstead, FutureExt, InContext};

use core::marker::PhantomData;

/// Names, keys and values longer than this many bytes are cut at a character's boundary.
pub const LONGEST_NAME: usize = 255;

/// Runs `work` inside a region. The region ends even if `work` panics.
///
/// It holds only what this thread does meanwhile: see [`Context`] and [`carry`] for work on other threads. A future does
/// its work later, so this does not compile, and [`FutureExt::in_region`] is the way:
///
/// ```compile_fail,E0283
/// async fn serve() {}
/// profrt::region("request", || serve());
/// ```
#[inline]
pub fn region<T: AFutureNeedsFutureExtInstead<M>, M>(name: &str, work: impl FnOnce() -> T) -> T {
    let _region = Region::enter(name);
    work()
}

/// Inside a region named `bench:NAME`, adds to the iterations that ran in it, for `profrt-report --bench --diff`.
/// Where this is never called, each entry of the region is one iteration.
#[inline]
pub fn iterations(count: usize) {
    if let Some(add) = runtime::iterations() {
        add(count);
    }
}

/// Keeps the calling thread's samples in a region for as long as it lives.
///
/// Regions nest, and dropping one ends the thread's innermost. So hold one across an `.await` only in a future that
/// has a context of its own: see [`FutureExt`]. It cannot move to another thread:
///
/// ```compile_fail
/// let region = profrt::Region::enter("parse");
/// std::thread::spawn(move || drop(region));
/// ```
#[must_use = "the region ends when this is dropped"]
#[derive(Debug)]
pub struct Region {
    stays_on_its_thread: PhantomData<*const ()>,
}

impl Region {
    /// Starts a region. The name ends at its first NUL, if it has one.
    pub fn enter(name: &str) -> Self {
        if let Some(begin) = runtime::region_begin() {
            let name = c_string(name);
            // SAFETY: the buffer ends with a NUL, and the runtime does not keep the pointer.
            unsafe { begin(name.as_ptr()) };
        }
        Region { stays_on_its_thread: PhantomData }
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        if let Some(end) = runtime::region_end() {
            end();
        }
    }
}

/// Stops recording in the whole process. Calls do not nest: the last of `pause` and [`resume`] wins.
pub fn pause() {
    if let Some(pause) = runtime::pause() {
        pause();
    }
}

/// Starts recording again after [`pause`], or for the first time under `PROFRT_PAUSED=1`.
pub fn resume() {
    if let Some(resume) = runtime::resume() {
        resume();
    }
}

/// Whether the program has the runtime, be profiling on or off.
pub fn is_linked() -> bool {
    runtime::pause().is_some()
}

/// On the stack, so that a heap profile sees no allocation of ours.
fn c_string(name: &str) -> [u8; LONGEST_NAME + 1] {
    let mut length = name.len().min(LONGEST_NAME);
    while !name.is_char_boundary(length) {
        length -= 1;
    }
    let mut buffer = [0; LONGEST_NAME + 1];
    buffer[..length].copy_from_slice(&name.as_bytes()[..length]);
    buffer
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_is_cut_between_characters() {
        let buffer = c_string(&"é".repeat(200));
        let length = buffer.iter().position(|&byte| byte == 0).unwrap();
        assert_eq!(core::str::from_utf8(&buffer[..length]).unwrap(), "é".repeat(127));
    }

    #[test]
    fn without_the_runtime_a_scope_only_runs_its_work() {
        assert!(!is_linked());
        pause();
        assert_eq!(region("outer", || region("inner", || 7)), 7);
        assert_eq!(with_label("key", "value", || Context::current().clone().run(|| 8)), 8);
        resume();
    }
}
