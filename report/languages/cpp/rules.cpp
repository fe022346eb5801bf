#include "report/languages/rules.h"

#include <array>

namespace profrt::languages {
namespace {

using enum Subject;

constexpr auto rules = std::to_array<Rule>({
    {Trait::runtime, module_name, R"(^(\[vdso\]|ld-linux|ld-musl|libprofrt))"},
    {Trait::runtime, module_name, R"(^(libc|libpthread|libdl|librt|libgcc_s|libjemalloc|libmimalloc|libtcmalloc)[-.])"},
    {Trait::runtime, name, R"(^(operator (new|delete)|_start$|__libc_|__cxa_|_Unwind_|profrt(_|::)|_?mi_|caml_))"},
    {Trait::runtime, name, R"(^(malloc|calloc|realloc|free(_sized)?|mem(cpy|move|set|cmp))(@plt|@veneer)?$)"},
    // The C library in a static program, and the runtime's hooks in any.
    {Trait::runtime, name_without_source,
     R"(^(pthread_\w+|sem_\w*(wait|post)|syscall|sched_yield|system|fork|exit|_exit)$)"},
    {Trait::runtime, name_without_source,
     R"(^(u?sleep|(clock_)?nanosleep|pause|sig(suspend|\w*wait\w*)|wait(pid|id|[34])?)$)"},
    {Trait::runtime, name_without_source,
     R"(^(p?(read|write)v?(64)?|open(at)?(64)?|close|f(data)?sync|flock|fcntl(64)?|ioctl)$)"},
    {Trait::runtime, name_without_source,
     R"(^(p?poll|p?select|epoll_p?wait2?|accept4?|connect|recv(from|m?msg)?|send(to|m?msg)?)$)"},
    // musl's allocator.
    {Trait::runtime, name_without_source,
     R"(^(default_malloc|alloc_(slot|group)|get_(meta|nominal_size|stride)|nontrivial_free|free_group|enframe)$)"},
    {Trait::library, library_path, R"(^/(usr/(local/)?)?lib(32|64)?/|/toolchains/|/site-packages/)"},
    {Trait::library, library_path, R"(/lib(stdc\+\+|c\+\+|gmp|m)\.so[^/]*$)"},
    {Trait::library, source_path,
     R"(^/usr/(local/|\w+-linux-\w+/)?(include|lib|share)/|/include/c\+\+/|/lib/(gcc|clang)/|/_deps/)"},
    {Trait::library, name_without_source,
     R"(^(std::|benchmark::|_[_A-Z]|_int_|_dl_|mp[nzqf]_|gmp_|uv_)|@(plt|veneer)$)"},
    {Trait::may_be_implicit, name, R"(::(~?\w+|operator=)$)"},

    // The C library and the loader.
    {Trait::entry_point, name, R"(^main$)"},
    {Trait::hands_over, name, R"(^(__)?libc_start_main)"},
    {Trait::start_up, name,
     R"(^(_start|_dl_start(_user|_final)?|_dl_init|call_init|__libc_(start_call_main|csu_init))$)"},
    {Trait::start_up, name, R"(^(start_thread|thread_start|_*(GI_+)?clone3?)$)"},
    {Trait::start_up, module_of_nameless, R"(^(libc[-.]|libpthread|lib(std)?c\+\+|ld-linux|ld-musl|libprofrt))"},
    {Trait::start_up, name, R"(^(_start_c|libc_start_(main_stage2|init)|do_init_fini|start_c11)$)"},
    {Trait::thread_wrapper, name, R"(^start$)"},
    // Threads, and the wrappers through which they call their function, in libstdc++ and in libc++.
    {Trait::start_up, name, R"(^(execute_native_thread_routine|_*[gp]thread_once))"},
    {Trait::start_up, name, R"(^std::(__1::)?(thread::_|__thread_|_*invoke|_Function_handler|function<))"},
    {Trait::start_up, name, R"(^(void )?std::(__future_base::|call_once|once_flag::))"},
    {Trait::start_up, name, R"(^std::(__1::)?(__function::|__async_(assoc_state|func)|_*packaged_task))"},
    {Trait::start_up, name, R"(^std::(__1::)?(_Bind|__bind|__apply_functor))"},

    {Trait::glue, name, R"(^profrt(_|::))"},
    {Trait::mutex_wait, name,
     R"((mutex_(timed|clock)?lock(_common)?|lock_wait(_private)?|rwlock_\w*lock\w*|^_*mtx_\w*lock|__cxa_guard_acquire)$)"},
    {Trait::condition_wait, name,
     R"(cond_(timed|clock)?wait|^_*(new_)?sem_\w*wait|barrier_wait|^cnd_\w*wait|^std::.*atomic_wait)"},
    {Trait::thread_wait, name,
     R"(pthread_(timed|clock)?join|^thrd_join$|^std::(__1::)?(__future_base::.*::wait|future<.*>::(get|wait)))"},
    {Trait::google_benchmark, name, R"(^benchmark::(internal::|Fixture::Run))"},
    {Trait::google_benchmark, module_name, R"(^libbenchmark\.)"},
});

}  // namespace

const Language cpp{.id = symbolize::Language::cpp,
                   .rules = rules,
                   .mistakes = cpp_mistakes,
                   .freeing = R"(::~|operator delete|\nfree\b)",
                   .region_api = "profrt_region_begin and profrt_region_end",
                   .definition = R"(^[^=;.]*[\w*&>:] *\b{}\([^;]*\)[^;()]*(\{{|$))"};

}  // namespace profrt::languages
