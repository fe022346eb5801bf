#include "runtime/os/scratch_stack.h"

#include <utility>

namespace profrt::os {

void run_on_stack(std::uintptr_t top, StackWork* work, void* context) noexcept {
  stack_t left{};
  os::syscall(SYS_sigaltstack, nullptr, &left);
  const bool is_in_use = std::exchange(left.ss_flags, 0) == SS_ONSTACK;
  arch::call_on_stack(top, [&] {
    const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
    if (is_in_use) os::syscall(SYS_sigaltstack, &none, nullptr);
    work(context);
    if (is_in_use) os::syscall(SYS_sigaltstack, &left, nullptr);
  });
}

void run_on_scratch_stack(StackWork* work, void* context) noexcept {
  constexpr std::size_t size = 64 << 10;
  const SignalsBlocked blocked;
  void* const stack = allocate(size);
  if (stack != nullptr) run_on_stack(reinterpret_cast<std::uintptr_t>(stack) + size, work, context);
  release(stack, size);
}

}  // namespace profrt::os
