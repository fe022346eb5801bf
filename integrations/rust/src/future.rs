use core::future::Future;
use core::mem::ManuallyDrop;
use core::pin::Pin;
use core::task::{self, Poll};

use crate::{region, set_label, Context};

/// Gives a future regions and labels that follow it from thread to thread, under any executor.
///
/// All but `in_context` start from the context that is current at the call, not from that of whoever polls.
///
/// ```
/// use profrt::FutureExt;
///
/// async fn serve() {}
/// fn spawn(task: impl std::future::Future + Send + 'static) {}
///
/// spawn(serve().in_region("request").with_label("tenant", "acme"));
/// ```
pub trait FutureExt: Future + Sized {
    /// Runs the future in `context`.
    fn in_context(self, context: Context) -> InContext<Self> {
        InContext { future: ManuallyDrop::new(self), context }
    }

    /// Runs the future in the regions and labels of the caller. Use it on a task before spawning it.
    fn in_current_context(self) -> InContext<Self> {
        self.in_context(Context::current())
    }

    /// Runs the future in a new region inside the caller's.
    fn in_region(self, name: &str) -> InContext<Self> {
        self.in_current_context().in_region(name)
    }

    /// Runs the future with a label beside the caller's.
    fn with_label(self, key: &str, value: &str) -> InContext<Self> {
        self.in_current_context().with_label(key, value)
    }
}

impl<F: Future> FutureExt for F {}

/// Keeps a future from being the result of a closure in a region, where none of its work would be done. A future has
/// this trait twice, which the compiler refuses with a message that shows this name.
#[doc(hidden)]
pub trait AFutureNeedsFutureExtInstead<Marker> {}
impl<T> AFutureNeedsFutureExtInstead<()> for T {}
impl<F: Future> AFutureNeedsFutureExtInstead<bool> for F {} // For a JoinHandle, see Region::enter.

/// A future with a context of its own, from [`FutureExt`].
///
/// What the future does to that context lasts from one poll to the next, and never shows in another task. So inside it,
/// a label from [`set_label`] or a [`Region`](crate::Region) may span an `.await`.
#[must_use = "futures do nothing unless you `.await` or poll them"]
#[derive(Debug)]
pub struct InContext<F> {
    /// Pinned whenever `self` is.
    future: ManuallyDrop<F>,
    context: Context,
}

/// These take the place of the trait's methods, so that a chain of calls builds one context.
impl<F> InContext<F> {
    /// Adds a region inside the future's own.
    pub fn in_region(mut self, name: &str) -> Self {
        self.context = self.context.run(|| region(name, Context::current));
        self
    }

    /// Adds a label to the future's own.
    pub fn with_label(mut self, key: &str, value: &str) -> Self {
        self.context = self.context.run(|| {
            set_label(key, value);
            Context::current()
        });
        self
    }
}

impl<F: Future> Future for InContext<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, waker: &mut task::Context<'_>) -> Poll<F::Output> {
        // SAFETY: nothing is moved out of `future`, and `drop` drops it in place.
        let (future, context) = unsafe {
            let this = self.get_unchecked_mut();
            (Pin::new_unchecked(&mut *this.future), &mut this.context)
        };
        let _entered = context.enter();
        let result = future.poll(waker);
        *context = Context::current();
        result
    }
}

/// A cancelled future may hold a region, which must end in the future's context and not in the thread's.
impl<F> Drop for InContext<F> {
    fn drop(&mut self) {
        let _entered = self.context.enter();
        // SAFETY: it is not used again.
        unsafe { ManuallyDrop::drop(&mut self.future) };
    }
}
