#pragma once

// The seccomp filters that each thread runs under, which os::syscall asks before it makes a call.
//
// The kernel shows a filter to nobody without privilege, so the hooks keep a copy of each as the host installs it.
// Copies never change or go away. A thread is under those that it installed or inherited, and those that some thread
// installed for all. A thread whose creator we did not see is taken to be under every one.
//
// All of it is signal-safe, and makes no system call unless a child of vfork has installed a filter.

#include <cstdint>
#include <optional>

#include "runtime/os/syscall.h"
#include "runtime/sandbox/bpf.h"

namespace profrt::sandbox {

/// One bit for each distinct filter.
using FilterSet = std::uint64_t;

/// Copies a filter, which binds nobody yet. Once there is no room, it gives one that forbids everything.
[[nodiscard]] FilterSet copy_filter(Program program) noexcept;
/// The filter that SECCOMP_MODE_STRICT amounts to.
[[nodiscard]] FilterSet strict_mode() noexcept;

/// The worst comes first. `harms` ends the process, signals it, or hands the call to a supervisor.
enum class Answer : std::uint8_t { kills_thread, harms, refuses, allows };

[[nodiscard]] Answer answer_to(FilterSet filters, const os::SystemCall& call) noexcept;
[[nodiscard]] inline bool allows(FilterSet filters, const os::SystemCall& call) noexcept {
  return answer_to(filters, call) == Answer::allows;
}

[[nodiscard]] FilterSet filters_of_this_thread() noexcept;
/// Those of another thread, given what `filters_of_this_thread` last told it, if that is known.
[[nodiscard]] FilterSet filters_of_thread(std::optional<FilterSet> own) noexcept;
/// Call as a thread starts, with its creator's.
void inherit_filters(FilterSet filters) noexcept;

enum class Reach : std::uint8_t {
  this_thread,
  all_threads,
  /// A child of vfork, which runs on its parent thread's memory.
  borrowed_thread,
};

/// Puts a filter in force for os::syscall. That comes before the kernel has it, and is undone if the kernel refuses.
class Restriction {
 public:
  Restriction(FilterSet filter, Reach reach) noexcept;
  /// Lets the caller alone go on making its calls for the length of `work`.
  void run_before_it_applies(void (*work)() noexcept) const noexcept;
  void undo() const noexcept;

 private:
  FilterSet new_to_caller_ = 0;
  FilterSet new_to_thread_ = 0;
  FilterSet new_to_all_ = 0;
  FilterSet new_to_any_ = 0;
};

/// Whether the caller may be a child of vfork that has installed a filter.
[[nodiscard]] bool is_borrowed_thread() noexcept;
/// Call where the thread is certainly running for itself.
void forget_borrower() noexcept;

}  // namespace profrt::sandbox
