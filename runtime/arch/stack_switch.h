#pragma once

#include <ucontext.h>

#include <csignal>
#include <cstdint>

#pragma GCC visibility push(hidden)
extern "C" {

/// Calls `function(argument)` on the stack that ends at `top`, a multiple of 16.
void profrt_call_on_stack(void* argument, void (*function)(void*), std::uintptr_t top) noexcept;

/// Starts `handler` as the kernel would, on the signal frame that holds `context`. When it returns, the signal ends.
[[noreturn]] void profrt_enter_handler(int signal, siginfo_t* info, ucontext_t* context, void* handler) noexcept;

/// The same, setting the signal mask once it is on that frame's stack.
[[noreturn]] void profrt_enter_handler_with_mask(int signal, siginfo_t* info, ucontext_t* context, void* handler,
                                                 std::uint64_t mask) noexcept;
}
#pragma GCC visibility pop

namespace profrt::arch {

template <typename Function>
[[gnu::always_inline]] inline void call_on_stack(std::uintptr_t top, Function function) noexcept {
  profrt_call_on_stack(&function, [](void* stored) { (*static_cast<Function*>(stored))(); }, top);
}

}  // namespace profrt::arch
