#pragma once

#include <cstdint>

#include "runtime/arch/stack_switch.h"
#include "runtime/os/memory.h"
#include "runtime/os/signal_set.h"

namespace profrt::os {

using StackWork = void(void* context);

/// Runs `work` on the stack that ends at `top`. Once a thread has left its alternate stack the kernel takes that for
/// free, and a SIGBUS would overwrite the frames there. So there is none meanwhile. Needs signals blocked. Signal-safe.
void run_on_stack(std::uintptr_t top, StackWork* work, void* context) noexcept;
void run_on_scratch_stack(StackWork* work, void* context) noexcept;

template <typename Work>
void on_other_stack(std::uintptr_t top, Work work) noexcept {
  run_on_stack(top, [](void* stored) { (*static_cast<Work*>(stored))(); }, &work);
}

/// Runs rare work that needs many kilobytes of stack, which a caller inside malloc may not have. False if there was no
/// memory, or `work` returned false. Signal-safe.
template <typename Work>
bool on_scratch_stack(Work work) noexcept {
  bool result = false;
  auto keep_result = [&] { result = work(); };
  run_on_scratch_stack([](void* stored) { (*static_cast<decltype(keep_result)*>(stored))(); }, &keep_result);
  return result;
}

}  // namespace profrt::os
