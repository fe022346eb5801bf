#pragma once

// Tasks that take turns on one thread, each on a stack of its own.

#include <functional>

namespace tiny::fibers {

void spawn(std::function<void()> task);

/// Lets the others run. Only a task may call this or the next.
void yield();
[[nodiscard]] bool is_stack_nearly_full();

/// Returns when every task has, or throws what one of them threw.
void run_all();

}  // namespace tiny::fibers
