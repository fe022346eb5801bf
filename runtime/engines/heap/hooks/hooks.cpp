#include "runtime/engines/heap/hooks/hooks.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "runtime/arch/cpu.h"
#include "runtime/libc/process.h"

namespace profrt::heap {
namespace {

using Word = std::uintptr_t;
/// A function ignores the arguments that it does not have.
using Function = Word(Word, Word, Word, Word, Word);

struct Thread {
  HookThread shared;
  /// The stack pointer of the hook whose call of the allocator is under way, or 0. An allocator may serve one function
  /// through another, or take its own memory from the next allocator, and only the outermost call is the program's.
  Word outer_frame = 0;
  Word last_block = 0;
  Word last_size = 0;
};

[[PROFRT_SIGNAL_SAFE_TLS]] constinit thread_local Thread thread;
constinit std::atomic<bool> has_unseen_frees{false};

// The common signatures have hooks of their own, which are quicker.
constexpr std::size_t first_free = 16;
constexpr std::size_t first_reallocate = 56;
constexpr std::size_t first_usable_size = 64;
constexpr std::size_t first_general = 68;
constexpr std::size_t hook_count = 256;
constinit std::array<Target, hook_count> targets{};

[[gnu::always_inline]] inline const LiveFilter* live_filter() noexcept {
  return profrt_hooks_link.filter.load(std::memory_order_acquire);
}

/// After a longjmp out of the allocator, the first call from no deeper puts `outer_frame` right.
[[gnu::always_inline]] inline bool is_inside_allocator() noexcept { return arch::stack_pointer() < thread.outer_frame; }

[[gnu::always_inline]] inline bool should_count() noexcept {
  return live_filter() != nullptr && !is_inside_allocator();
}

[[gnu::always_inline]] inline Word pass_on(const Target& target, Word a, Word b, Word c, Word d, Word e) {
  return reinterpret_cast<Function*>(target.function)(a, b, c, d, e);
}

[[gnu::always_inline]] inline Word call_as_outermost(const Target& target, Word a, Word b, Word c, Word d, Word e) {
  thread.outer_frame = arch::stack_pointer();
  // operator new may throw. A destructor would need the C++ library, and a personality routine needs nothing.
  asm volatile(".cfi_personality 0x1b, profrt_hook_is_unwound" ::: "memory");
  const Word result = pass_on(target, a, b, c, d, e);
  thread.outer_frame = 0;
  return result;
}

/// Call it before the block is freed: afterwards, another thread could already have the address. Returns whether the
/// runtime was told.
[[gnu::always_inline]] inline bool note_free(Word block) noexcept {
  const LiveFilter* const filter = live_filter();
  if (filter == nullptr || block == 0 || !filter->may_hold(reinterpret_cast<const void*>(block))) [[likely]]
    return false;
  profrt_hooks_link.freed(reinterpret_cast<const void*>(block));
  return true;
}

/// Always inlined, so that the runtime knows how many frames to leave off the stack.
[[gnu::always_inline]] inline Word note_allocation(const Target& target, Word block, Word size) noexcept {
  thread.last_block = block;
  thread.last_size = size;
  if (has_unseen_frees.load(std::memory_order_relaxed)) [[unlikely]]
    note_free(block);
  if (block != 0 && thread.shared.countdown.take(size)) [[unlikely]] {
    thread.shared.own_frames = target.own_frames;
    profrt_hooks_link.allocated(reinterpret_cast<const void*>(block), size);
  }
  return block;
}

[[gnu::always_inline]] inline bool may_be_last_sampled(Word block) noexcept {
  const LiveFilter* const filter = live_filter();
  return filter != nullptr && block == thread.last_block && filter->may_hold(reinterpret_cast<const void*>(block));
}

Word note_usable_size(Word block, Word size) noexcept {
  if (may_be_last_sampled(block) && !is_inside_allocator())
    profrt_hooks_link.measured(reinterpret_cast<const void*>(block), size);
  return size;
}

void note_frees_of_heap(const Target& target, Word heap) noexcept {
  bool (*const visit)(Word, Word, Word, Word, Word) = [](Word, Word, Word block, Word, Word) {
    return note_free(block), true;
  };
  if (heap != 0 && target.visit_heap != 0)
    reinterpret_cast<Function*>(target.visit_heap)(heap, 1, reinterpret_cast<Word>(visit), 0, 0);
}

[[gnu::noinline]] Word general_hook(Word a, Word b, Word c, Word d, Word e, const Target& target) {
  const Signature signature = target.signature;
  const auto argument = [&](std::uint8_t position, Word otherwise) {
    return position == Signature::unused ? otherwise : std::array{a, b, c, d, e}[position];
  };
  const Word block = argument(signature.block, 0);
  if (signature.kind == Kind::free) note_free(block);
  if (signature.kind == Kind::destroy_heap && live_filter() != nullptr) note_frees_of_heap(target, a);
  if (signature.kind == Kind::usable_size) return note_usable_size(block, pass_on(target, a, b, c, d, e));
  if (signature.kind == Kind::free || signature.kind == Kind::destroy_heap || !should_count())
    return pass_on(target, a, b, c, d, e);

  Word size = argument(signature.size, 0);
  if (signature.is_narrow) size = static_cast<std::uint32_t>(size);
  if (__builtin_mul_overflow(size, argument(signature.count, 1), &size)) size = SIZE_MAX;
  const bool may_move = signature.kind == Kind::reallocate || signature.kind == Kind::reallocate_or_free;
  const bool was_told = may_move && note_free(block);

  const Word result = call_as_outermost(target, a, b, c, d, e);

  Word allocated = result;
  if (signature.kind == Kind::reallocate && was_told && result == 0 && size != 0) {
    profrt_hooks_link.kept(reinterpret_cast<const void*>(block));
  } else if (signature.kind == Kind::allocate_into) {
    allocated = static_cast<int>(result) == 0 ? *reinterpret_cast<const Word*>(block) : 0;
  } else if (signature.kind == Kind::resize_in_place) {
    allocated = result >= size ? block : 0;
    size = std::min(result, size + c);  // The third argument is how much more would be welcome.
    note_free(allocated);
  } else if (signature.kind == Kind::copy_text) {
    allocated = block == 0 ? result : 0;
    size = allocated != 0 ? std::strlen(reinterpret_cast<const char*>(allocated)) + 1 : 0;
  }
  note_allocation(target, allocated, size);
  // Or the runtime would be called in place of a return, with no frame here.
  asm volatile("");
  return result;
}

template <std::size_t Index>
Word hook(Word a, Word b, Word c, Word d, Word e) {
  // The caller came by a plain load of our address, which another thread may only just have stored.
  std::atomic_thread_fence(std::memory_order_acquire);
  const Target& target = targets[Index];
  if constexpr (Index < first_free) {
    if (!should_count()) return pass_on(target, a, b, c, d, e);
    const Word size = target.signature.is_narrow ? static_cast<std::uint32_t>(a) : a;
    return note_allocation(target, call_as_outermost(target, a, b, c, d, e), size);
  } else if constexpr (Index < first_reallocate) {
    const LiveFilter* const filter = live_filter();
    if (filter == nullptr || !filter->may_hold(reinterpret_cast<const void*>(a))) [[likely]]
      return pass_on(target, a, b, c, d, e);
  } else if constexpr (Index < first_usable_size) {
    const LiveFilter* const filter = live_filter();
    if (filter != nullptr && !is_inside_allocator() && !filter->may_hold(reinterpret_cast<const void*>(a))) [[likely]]
      return note_allocation(target, call_as_outermost(target, a, b, c, d, e), b);
  } else if constexpr (Index < first_general) {
    if (!may_be_last_sampled(a)) [[likely]]
      return pass_on(target, a, b, c, d, e);
  }
  return general_hook(a, b, c, d, e, target);
}

constexpr auto hooks = []<std::size_t... Index>(std::index_sequence<Index...>) {
  return std::array<Function*, hook_count>{hook<Index>...};
}(std::make_index_sequence<hook_count>());

Word hook_among(std::size_t first, std::size_t end, const Target& target) noexcept {
  for (std::size_t index = first; index < end; ++index) {
    if (targets[index].function == 0) targets[index] = target;
    if (targets[index] == target) return reinterpret_cast<Word>(hooks[index]);
  }
  return 0;
}

}  // namespace

std::uintptr_t hook_for(const Target& target) noexcept {
  const Signature& signature = target.signature;
  Word quick = 0;
  if (signature.kind == Kind::allocate && signature.size == 0 && signature.count == Signature::unused)
    quick = hook_among(0, first_free, target);
  if (signature.kind == Kind::free) quick = hook_among(first_free, first_reallocate, target);
  if (signature == Signature{Kind::reallocate, 0, 1}) quick = hook_among(first_reallocate, first_usable_size, target);
  if (signature == Signature{Kind::usable_size, 0}) quick = hook_among(first_usable_size, first_general, target);
  return quick != 0 ? quick : hook_among(first_general, hook_count, target);
}

bool is_hook(std::uintptr_t address) noexcept {
  return std::ranges::count(hooks, reinterpret_cast<Function*>(address)) != 0;
}

void expect_unseen_frees() noexcept { has_unseen_frees = true; }

HookThread& own_hook_thread() noexcept { return thread.shared; }

bool has_counted(const void* block, std::size_t size) noexcept {
  if (is_inside_allocator()) return true;
  return std::exchange(thread.last_block, 0) == reinterpret_cast<Word>(block) && thread.last_size == size;
}

/// The personality routine of the hooks, which an exception's unwinder calls on its way through one.
extern "C" [[gnu::used, gnu::visibility("hidden")]] int profrt_hook_is_unwound(int, int actions) noexcept {
  constexpr int cleanup_phase = 2;
  constexpr int continue_unwinding = 8;
  if ((actions & cleanup_phase) != 0) thread.outer_frame = 0;
  return continue_unwinding;
}

}  // namespace profrt::heap
