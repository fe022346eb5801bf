//! Each function burns CPU in one context, which the test knows by the function's name.

use profrt::{Context, FutureExt, Region};
use std::future::Future;
use std::hint::black_box;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll, Wake, Waker};
use std::thread;

macro_rules! burners {
    ($($name:ident)*) => {$(
        #[inline(never)]
        fn $name() {
            black_box(stringify!($name));
            (0..100_000_000u64).for_each(|i| _ = black_box(i));
        }
    )*};
}
burners!(scoped restored other_thread removed first_poll later_poll nested between_polls after_cancel);

struct NoWaker;
impl Wake for NoWaker {
    fn wake(self: Arc<Self>) {}
}

fn poll<F: Future + ?Sized>(task: &mut Pin<Box<F>>) -> bool {
    task.as_mut().poll(&mut task::Context::from_waker(&Waker::from(Arc::new(NoWaker)))).is_ready()
}

async fn yield_now() {
    let mut is_ready = false;
    std::future::poll_fn(|_| if std::mem::replace(&mut is_ready, true) { Poll::Ready(()) } else { Poll::Pending }).await
}

async fn request() {
    first_poll();
    profrt::set_label("step", "late");
    yield_now().await;
    later_poll();
    async { nested() }.in_region("inner").await;
}

fn main() {
    profrt::set_label("tenant", "main");
    let context = profrt::with_label("tenant", "scoped", || {
        scoped();
        profrt::region("shared", Context::current)
    });
    assert!(std::panic::catch_unwind(|| profrt::with_label("tenant", "panicked", || panic!())).is_err());
    restored();

    let copy = context.clone();
    drop(context);
    thread::scope(|threads| {
        threads.spawn(|| {
            let _entered = copy.enter();
            other_thread();
            profrt::remove_label("tenant");
            removed();
        });
    });

    let mut task = Box::pin(request().in_region("request").with_label("tenant", "task"));
    assert!(!poll(&mut task));
    between_polls();
    assert!(thread::spawn(move || poll(&mut task)).join().unwrap());

    let holds_a_region = async {
        let _region = Region::enter("held");
        yield_now().await;
    };
    let mut cancelled = Box::pin(holds_a_region.in_current_context());
    assert!(!poll(&mut cancelled));
    profrt::region("outer", || {
        drop(cancelled);
        after_cancel();
    });
}
