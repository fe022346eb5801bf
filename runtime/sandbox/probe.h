#pragma once

// Filters that no hook saw: those inherited through exec, and those that the host installed with a system call
// instruction of its own. They cannot be read, so a child that the host cannot see makes each of the runtime's calls,
// and what it learns stands in for the filter. Where a child could do harm, the filter is taken to forbid new clocks.

namespace profrt::sandbox {

/// Call before a recording's first system call.
void probe_inherited_filters() noexcept;

/// Costs one system call unless it finds one. It does nothing in a process that had a filter from the start, as in
/// most containers, where counting them would slow every thread's start. Signal-safe.
void look_for_new_filters() noexcept;

/// Whether a runtime that starts under the calling thread's filters would survive its probing. Signal-safe.
[[nodiscard]] bool can_be_probed() noexcept;

}  // namespace profrt::sandbox
