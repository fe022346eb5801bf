#pragma once

#include "runtime/engines/heap/hooks/allocator.h"

#pragma GCC visibility push(hidden)
namespace profrt::heap {

/// Hooks a shared library's functions by changing their addresses: in its own symbol table, for all that the loader
/// binds from now on, and wherever the loader has already put them. Other threads may be running. A pointer that the
/// program has copied elsewhere still leads past the hook. False if some address could not be changed.
[[nodiscard]] bool redirect_imports(Allocator& allocator) noexcept;

}  // namespace profrt::heap
#pragma GCC visibility pop
