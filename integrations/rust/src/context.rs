use core::marker::PhantomData;

use crate::{c_string, runtime, AFutureNeedsFutureExtInstead};

/// Sets a label on the current context, in place of any earlier value, for `profrt-report --label KEY=VALUE`.
///
/// It lasts until it is removed, or until the innermost entered [`Context`] is left. See also [`with_label`].
pub fn set_label(key: &str, value: &str) {
    if let Some(label) = runtime::label() {
        let (key, value) = (c_string(key), c_string(value));
        // SAFETY: both buffers end with a NUL, and the runtime copies them.
        unsafe { label(key.as_ptr(), value.as_ptr()) };
    }
}

/// Removes a label from the current context.
pub fn remove_label(key: &str) {
    if let Some(label) = runtime::label() {
        let key = c_string(key);
        // SAFETY: the buffer ends with a NUL, and a null value asks for the removal.
        unsafe { label(key.as_ptr(), core::ptr::null()) };
    }
}

/// Runs `work` with a label. Afterwards all labels are as they were before, even if `work` panics.
pub fn with_label<T: AFutureNeedsFutureExtInstead<M>, M>(key: &str, value: &str, work: impl FnOnce() -> T) -> T {
    Context::current().run(|| {
        set_label(key, value);
        work()
    })
}

/// Gives `work` the caller's regions and labels, on whichever thread it then runs.
///
/// ```
/// let sum = profrt::region("sum", || std::thread::spawn(profrt::carry(|| (0..1000).sum::<u64>())));
/// assert_eq!(sum.join().unwrap(), 499_500);
/// ```
pub fn carry<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let context = Context::current();
    move || {
        let _entered = context.enter();
        work()
    }
}

/// The regions and labels of some work at one moment, to share with other threads. It never changes.
///
/// ```
/// let context = profrt::with_label("tenant", "acme", profrt::Context::current);
/// std::thread::scope(|scope| {
///     for part in 0..4 {
///         let context = &context;
///         scope.spawn(move || context.run(|| (part..1000).sum::<u64>()));
///     }
/// });
/// ```
#[derive(Debug)]
pub struct Context {
    /// Null for no regions and no labels.
    captured: *mut (),
}

// SAFETY: a captured context never changes, and any thread may enter or release it.
unsafe impl Send for Context {}
unsafe impl Sync for Context {}

impl Context {
    /// The calling thread's regions and labels.
    pub fn current() -> Self {
        runtime::context_capture().map_or_else(Self::default, |capture| Context { captured: capture() })
    }

    /// Puts these regions and labels in place of the calling thread's own, for as long as the guard lives.
    pub fn enter(&self) -> Entered {
        if let Some(enter) = runtime::context_enter() {
            // SAFETY: it is null or has not been released, and the thread takes references of its own.
            unsafe { enter(self.captured) };
        }
        Entered { stays_on_its_thread: PhantomData }
    }

    /// Runs `work` in this context. The thread has its own back afterwards, even if `work` panics.
    pub fn run<T: AFutureNeedsFutureExtInstead<M>, M>(&self, work: impl FnOnce() -> T) -> T {
        let _entered = self.enter();
        work()
    }
}

/// No regions and no labels.
impl Default for Context {
    fn default() -> Self {
        Context { captured: core::ptr::null_mut() }
    }
}

impl Clone for Context {
    fn clone(&self) -> Self {
        self.run(Self::current)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if let (Some(release), false) = (runtime::context_release(), self.captured.is_null()) {
            // SAFETY: it came from the runtime, and this is its only owner.
            unsafe { release(self.captured) };
        }
    }
}

/// Keeps the calling thread in a [`Context`]. Regions and labels that begin meanwhile end with it.
///
/// These nest, and dropping one leaves the thread's innermost. So do not hold one across an `.await`: use
/// [`FutureExt`](crate::FutureExt). It cannot move to another thread:
///
/// ```compile_fail
/// let entered = profrt::Context::current().enter();
/// std::thread::spawn(move || drop(entered));
/// ```
#[must_use = "the context is left when this is dropped"]
#[derive(Debug)]
pub struct Entered {
    stays_on_its_thread: PhantomData<*const ()>,
}

impl Drop for Entered {
    fn drop(&mut self) {
        if let Some(leave) = runtime::context_leave() {
            leave();
        }
    }
}
