#pragma once

#include "runtime/arch/stack_switch.h"
#include "runtime/os/memory.h"
#include "runtime/os/signal_set.h"

namespace profrt::os {

/// Runs rare work that needs many kilobytes of stack, which a caller inside malloc may not have. False if there was no
/// memory, or `work` returned false. Signal-safe.
template <typename Work>
bool on_scratch_stack(Work work) noexcept {
  constexpr std::size_t size = 64 << 10;
  const SignalsBlocked blocked;
  void* const stack = allocate(size);
  bool result = false;
  if (stack != nullptr) arch::call_on_stack(reinterpret_cast<std::uintptr_t>(stack) + size, [&] { result = work(); });
  release(stack, size);
  return result;
}

}  // namespace profrt::os
