// -lprofrt-heap: the malloc family, passed on to whichever allocator the program would have used.
// Every definition is weak, so an allocator that is linked into the program itself wins over it.

#include <cerrno>
#include <type_traits>
#include <utility>

#include "runtime/engines/heap/hooks/hook_notes.h"
#include "runtime/engines/heap/hooks/operator_hooks.h"
#include "runtime/libc/loader.h"
#include "runtime/libc/process.h"

asm(R"(
    .pushsection .note.profrt, "a", @note
    .balign 4
    .long 7, 4, 2
    .asciz "profrt"
    .balign 4
    .long profrt_hooks_link - .
    .popsection
)");

namespace profrt::heap {

[[gnu::tls_model("initial-exec")]] constinit thread_local HookThread hook_thread;

namespace {

/// The next definition of a function, looked up by its first call. `Name::fallback` serves a static program.
template <typename Name, typename Signature>
struct Next;

template <typename Name, typename Result, typename... Arguments>
struct Next<Name, Result(Arguments...)> {
  static Result find_and_call(Arguments... arguments) {
    auto* found = reinterpret_cast<Result (*)(Arguments...)>(libc::find_next_symbol(Name::symbol));
    function.store(found != nullptr ? found : Name::fallback, std::memory_order_relaxed);
    return call(arguments...);
  }
  [[gnu::always_inline]] static Result call(Arguments... arguments) {
    return function.load(std::memory_order_relaxed)(arguments...);
  }
  static inline constinit std::atomic<Result (*)(Arguments...)> function{find_and_call};
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a name and a type.
#define PROFRT_NEXT(name, symbol_name, signature, fallback_function)             \
  struct name##_name {                                                           \
    static constexpr const char* symbol = symbol_name;                           \
    static constexpr std::add_pointer_t<signature> fallback = fallback_function; \
  };                                                                             \
  using name = Next<name##_name, signature>
// NOLINTEND(bugprone-macro-parentheses)

template <typename Function, typename... Arguments>
[[gnu::always_inline]] inline void* allocate(std::size_t size, Arguments... arguments) {
  if (!is_on()) return Function::call(arguments...);
  return note_allocation(Function::call(arguments...), size);
}

int posix_memalign_by_libc(void** result, std::size_t alignment, std::size_t size) {
  if (alignment < sizeof(void*) || (alignment & (alignment - 1)) != 0) return EINVAL;
  void* const block = libc::static_memalign(alignment, size);
  if (block != nullptr) *result = block;
  return block != nullptr ? 0 : ENOMEM;
}

using std::size_t;

PROFRT_NEXT(Malloc, "malloc", void*(size_t), libc::static_malloc);
PROFRT_NEXT(Calloc, "calloc", void*(size_t, size_t), libc::static_calloc);
PROFRT_NEXT(Realloc, "realloc", void*(void*, size_t), libc::static_realloc);
PROFRT_NEXT(Memalign, "memalign", void*(size_t, size_t), libc::static_memalign);
PROFRT_NEXT(AlignedAlloc, "aligned_alloc", void*(size_t, size_t), libc::static_memalign);
PROFRT_NEXT(PosixMemalign, "posix_memalign", int(void**, size_t, size_t), posix_memalign_by_libc);
PROFRT_NEXT(Valloc, "valloc", void*(size_t), libc::static_valloc);
PROFRT_NEXT(Pvalloc, "pvalloc", void*(size_t), libc::static_pvalloc);
PROFRT_NEXT(Free, "free", void(void*), libc::static_free);

/// A free and an allocation. The free is noted first: afterwards, another thread could already have the address.
[[gnu::always_inline]] inline void* reallocate(void* block, size_t size) noexcept {
  if (!is_on()) return Realloc::call(block, size);
  const bool was_told = note_free(block);
  void* const moved = Realloc::call(block, size);
  if (moved == nullptr && size != 0 && was_told) profrt_hooks_link.kept(block);
  return note_allocation(moved, size);
}

bool has_just_seen(const void* block, size_t size) noexcept {
  return std::exchange(hook_thread.last_block, nullptr) == block && hook_thread.last_size == size;
}

}  // namespace
}  // namespace profrt::heap

using namespace profrt::heap;

#pragma GCC visibility push(default)
extern "C" {

[[gnu::weak]] void* malloc(size_t size) { return allocate<Malloc>(size, size); }
[[gnu::weak]] void* calloc(size_t count, size_t size) { return allocate<Calloc>(count * size, count, size); }
[[gnu::weak]] void* memalign(size_t alignment, size_t size) { return allocate<Memalign>(size, alignment, size); }
[[gnu::weak]] void* aligned_alloc(size_t alignment, size_t size) {
  return allocate<AlignedAlloc>(size, alignment, size);
}
[[gnu::weak]] void* valloc(size_t size) { return allocate<Valloc>(size, size); }
[[gnu::weak]] void* pvalloc(size_t size) { return allocate<Pvalloc>(size, size); }

[[gnu::weak]] int posix_memalign(void** result, size_t alignment, size_t size) {
  const int error = PosixMemalign::call(result, alignment, size);
  if (error == 0 && is_on()) note_allocation(*result, size);
  return error;
}

[[gnu::weak]] void* realloc(void* block, size_t size) { return reallocate(block, size); }

/// libc's calls realloc, but mimalloc's does not.
[[gnu::weak]] void* reallocarray(void* block, size_t count, size_t size) {
  size_t bytes = 0;
  if (!__builtin_mul_overflow(count, size, &bytes)) return reallocate(block, bytes);
  errno = ENOMEM;
  return nullptr;
}

[[gnu::weak]] void free(void* block) {
  note_free(block);
  Free::call(block);
}

/// Only link/heap_anchor.S refers to it, to have the linker take this object.
extern const char profrt_heap_hooks = 0;
}
#pragma GCC visibility pop

/// Ours, even where another has won.
extern "C" void* profrt_own_malloc(size_t) noexcept __attribute__((alias("malloc"), malloc, alloc_size(1), leaf));

namespace profrt::heap {

[[gnu::used]] constinit HooksLink profrt_hooks_link = {profrt_own_malloc,
                                                       hook_allocators_operators,
                                                       []() noexcept -> Countdown& { return hook_thread.countdown; },
                                                       has_just_seen,
                                                       nullptr,
                                                       nullptr,
                                                       nullptr,
                                                       nullptr};

}  // namespace profrt::heap
