#pragma once

namespace profrt::heap {

/// The C++ library's operator new calls malloc, but jemalloc, mimalloc and tcmalloc bring operators that do not. Where
/// the allocator does, this points the loaded modules' references to them at hooks.
///
/// Defining the operators instead would displace those of a statically linked C++ library, or of a plugin that has its
/// own, in every run and not only under the profiler.
void hook_allocators_operators() noexcept;

}  // namespace profrt::heap
