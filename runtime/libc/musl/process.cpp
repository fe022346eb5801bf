#include "runtime/libc/process.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "runtime/libc/loader.h"

namespace profrt::libc {
namespace {

using Word = std::uintptr_t;

/// The start of the auxiliary vector. The bytes of AT_RANDOM lie a little above its end.
const Word* find_auxiliary_vector() noexcept {
  constexpr Word largest_type = 255;
  constexpr std::ptrdiff_t farthest = 2048;
  const Word random = auxiliary_value(AT_RANDOM);
  if (random == 0) return nullptr;
  const auto* const above = reinterpret_cast<const Word*>(os::round_down(random, sizeof(Word)));
  const Word* entry = above - 2;
  while (entry[0] != AT_RANDOM || entry[1] != random) {
    if (above - --entry > farthest) return nullptr;
  }
  // Two words below the first entry is a variable's address, or null.
  while (entry[-2] != 0 && entry[-2] <= largest_type) entry -= 2;
  return entry;
}

/// For any thread but the main one, this only reads musl's notes.
os::AddressRange own_stack() noexcept {
  pthread_attr_t attributes;
  void* low = nullptr;
  std::size_t size = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &low, &size);
  return {reinterpret_cast<std::uintptr_t>(low), reinterpret_cast<std::uintptr_t>(low) + size};
}

}  // namespace

/// musl gives constructors nothing, and `environ` may have been replaced by then. So this goes by the kernel's layout:
///
///       | AT_RANDOM's bytes      |
///       | auxiliary vector       |
///       | environment, then null |
///       | arguments, then null   |
///       | count of arguments     | <- the initial stack pointer
std::uintptr_t initial_stack_pointer() noexcept {
  const Word* const vector = find_auxiliary_vector();
  if (vector == nullptr) return 0;
  // The kernel allows arguments and variables no more room than this.
  constexpr Word most_words = (6 << 20) / sizeof(Word);
  for (Word distance = 3; distance < most_words; ++distance) {
    const Word* const count = vector - distance;
    // An address is far larger than any count that fits here. Old kernels allow an exec with no arguments at all.
    const bool may_be_count = *count <= distance - 3 && count[*count + 1] == 0;
    if (may_be_count && (*count != 0 || reinterpret_cast<char* const*>(count + 2) == environ))
      return reinterpret_cast<Word>(count);
  }
  return 0;
}

char** program_arguments(char**) noexcept {
  const std::uintptr_t count = initial_stack_pointer();
  return count != 0 ? reinterpret_cast<char**>(count) + 1 : nullptr;
}

char** environment() noexcept { return environ; }

/// The control block will not do: musl puts it elsewhere if the host supplies a small stack.
std::uintptr_t thread_stack_top() noexcept { return own_stack().high; }

std::uintptr_t thread_stack_floor() noexcept { return own_stack().low; }

/// musl unloads no library.
void at_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept {
  pthread_atfork(before, in_parent, in_child);
}

}  // namespace profrt::libc
