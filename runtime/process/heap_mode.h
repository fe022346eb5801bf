#pragma once

// Connects the heap profiler to the allocator hooks and to the C API.

#include <cstddef>
#include <string_view>

#include "runtime/arch/registers.h"

namespace profrt::process {

/// Call once the recording has begun. Returns what the user should know, if anything.
std::string_view start_heap_mode() noexcept;
/// Call once the recording is off, and before its file is closed.
void stop_heap_mode() noexcept;
/// In the child.
void restart_heap_mode_after_fork() noexcept;

/// profrt_heap_alloc and profrt_heap_free.
void on_reported_allocation(const void* block, std::size_t size, const arch::CallFrame& caller) noexcept;
void on_reported_free(const void* block) noexcept;

}  // namespace profrt::process
