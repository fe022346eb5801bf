#include "report/languages/rules.h"

#include <array>

namespace profrt::languages {
namespace {

using enum Subject;

constexpr auto rules = std::to_array<Rule>({
    {Trait::runtime, name, R"(^(_?rjem_|(__rustc::)?__(rust|rdl|rg)_))"},
    {Trait::runtime, name, R"(^(alloc::alloc::|<alloc::alloc::Global|std::(rt|alloc|sys::alloc)::))"},
    {Trait::library, source_path, R"(^/rustc/|^/rust/deps/|/rustlib/|cargo/(registry|git)/)"},
    {Trait::runtime, name, R"(^<profrt::)"},
    // A method belongs to its type, as in `<app::Point as core::fmt::Debug>::fmt`; `<[T]>` and `<u8>` are built in.
    {Trait::library, name_without_source,
     R"(^[<&*]*(mut |const |dyn )?((core|std|alloc|test|hashbrown|criterion|tokio|rayon|rayon_core)::|[^:]*(>| as )))"},
    {Trait::may_be_derived, name,
     R"((^<.* as |<impl )[\w:]*::(Clone|Debug|Default|Hash|(Partial)?(Eq|Ord)|Serialize|Deserialize)\b[^{]*$)"},

    {Trait::hands_over, name, R"(^std::rt::lang_start)"},
    {Trait::start_up, name, R"(^std::(rt::|panicking::(try|catch_unwind)|panic::catch_unwind))"},
    {Trait::start_up, name, R"(^std::thread::(Builder|lifecycle|scoped))"},
    {Trait::start_up, name,
     R"(^<?std::(sys|thread)[^ ]*::(thread_start|__rust_begin_short_backtrace|spawn_unchecked))"},
    {Trait::start_up, name, R"(^(__rust_try|<?(core|alloc)::.*call_once|<.* as .*FnOnce.*>::call_once))"},

    {Trait::scheduler, name,
     R"(^<?(tokio::(runtime|task|coop|park|loom|macros)|rayon(_core)?|async_(executor|task|std::task|global_executor)|futures_executor|futures_lite::future::block_on)\b)"},
    {Trait::shares_work, name, R"(^<?rayon(_core::(join|scope|registry::\S*in_worker)|::iter::plumbing::bridge))"},
    {Trait::enters_context, name, R"(^<?profrt::)"},

    {Trait::glue, name, R"(^<profrt::)"},
    {Trait::holds_user_code, name, R"(^profrt::region)"},
    {Trait::mutex_wait, name, R"((lock|read|write)_contended$|^parking_lot::raw_\w+::.*lock\w*_slow$)"},
    {Trait::condition_wait, name, R"(Condvar>?::wait|^std::sync::mp[ms]c::|^std::thread::park|Parker>?::park)"},
    {Trait::thread_wait, name, R"(^<?std::thread::.*(Join\w+(<.*>)?>?::join|scope(::<.*>|<.*>)?)$)"},

    {Trait::libtest, name, R"(^<?test::(bench::|types::Runnable))"},
    // With line tables alone, an inlined function has no path.
    {Trait::libtest_loop, name, R"(^(test::bench::)?ns_iter_inner(::)?(<.*>)?$)"},
    {Trait::libtest_wrapper, name, R"(^\{closure)"},
    {Trait::criterion, name, R"(^<?criterion::)"},
    {Trait::criterion_loop, name, R"(^<?criterion::(bencher::)?Bencher((::)?<.*>)?>?::iter(_custom)?(::)?(<.*>)?$)"},
    {Trait::criterion_batched_loop, name,
     R"(^<?criterion::(bencher::)?Bencher((::)?<.*>)?>?::iter_batched(_ref)?(::)?(<.*>)?$)"},
    {Trait::batch_routine, name, R"(::extend)"},
    {Trait::batch_setup, name, R"(::collect)"},
});

}  // namespace

const Language rust{
    .id = symbolize::Language::rust,
    .rules = rules,
    .mistakes = rust_mistakes,
    .freeing = "drop_(in_place|glue)",
    .region_api = "profrt::region, from the profrt crate",
    .carrying_advice =
        "A region holds only what its own thread does. For rayon, take `let context = "
        "profrt::Context::current()` inside the region, and call `context.run` in the closure. For a new "
        "thread or spawn_blocking use profrt::carry, and for a future FutureExt::in_region.",
    .definition = R"(\bfn {}\b)"};

}  // namespace profrt::languages
