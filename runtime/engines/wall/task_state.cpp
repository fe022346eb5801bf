#include "runtime/engines/wall/task_state.h"

#include <sys/resource.h>

#include <algorithm>

#include "runtime/arch/registers.h"
#include "runtime/engines/wall/wait_causes.h"
#include "runtime/os/file.h"

namespace profrt::wall {
namespace {

using format::Diagnostic;
using format::WaitCause;

base::Text<64> task_path(std::uint32_t tid, std::string_view name) noexcept {
  base::Text<64> path;
  path << "/proc/self/task/" << tid << "/" << name;
  return path;
}

/// The line is "running"; or a system call's number, six arguments, sp and pc; or "-1", sp and pc in a page fault.
TaskState parse_call(std::uint32_t tid, std::string_view line) noexcept {
  const std::string_view call = base::take_field(line, ' ');
  if (line.empty()) return {WaitCause::run_queue, {}, {}};

  TaskState state{WaitCause::page_fault, mcontext_t{}, {}};
  const auto take = [&](unsigned number) {
    const std::uint64_t value = base::parse_number(base::skip(base::take_field(line, ' '), 2), 16).value_or(0);
    arch::set_register_in(*state.registers, number, value);
    return value;
  };
  if (const std::optional<std::uint64_t> number = base::parse_number(call)) {
    std::array<std::uint64_t, std::size(arch::dwarf::syscall_arguments)> arguments{};
    std::ranges::transform(arch::dwarf::syscall_arguments, arguments.begin(), take);
    state.cause = cause_of_call(tid, static_cast<long>(*number), arguments[0], arguments[1]);
  }
  take(arch::dwarf::sp);
  take(arch::dwarf::pc);
  return state;
}

/// From the files that anyone may read. `error` is why the other could not be.
TaskState read_public_state(std::uint32_t tid, long error) noexcept {
  char buffer[128];
  const std::string_view fields = os::File(task_path(tid, "stat").c_str()).read(buffer);
  // The name, in parentheses, may hold anything.
  const std::size_t name_end = fields.rfind(')');
  if (name_end == std::string_view::npos) return {WaitCause::unknown, {}, Diagnostic::waits_unreadable};
  if (base::skip(fields, name_end + 2).starts_with('R')) return {WaitCause::run_queue, {}, {}};
  return {cause_of_kernel_function(tid),
          {},
          error == ENOENT   ? Diagnostic::wait_stacks_missing
          : error == EACCES ? Diagnostic::wait_stacks_denied
                            : Diagnostic::waits_unreadable};
}

}  // namespace

TaskFiles::TaskFiles() noexcept {
  constexpr std::size_t spare = 8;
  std::uint64_t limits[2] = {};
  os::syscall(SYS_prlimit64, 0, RLIMIT_NOFILE, nullptr, limits);
  most_open_ = std::min<std::uint64_t>(std::max<std::uint64_t>(limits[0], spare) - spare, open_.size());
}

TaskState TaskFiles::read_state(const threads::Thread& thread) noexcept {
  Open passing{};
  Open& file = thread.index < most_open_ ? open_[thread.index] : passing;
  if (file.thread_number != thread.info.number) {
    if (file.thread_number != 0) os::syscall(SYS_close, file.descriptor);
    file.descriptor = static_cast<int>(
        os::syscall(SYS_openat, AT_FDCWD, task_path(thread.info.tid, "syscall").c_str(), os::File::own_flags));
    file.thread_number = file.descriptor >= 0 ? thread.info.number : 0;
  }
  char line[256];
  const long size =
      file.descriptor >= 0 ? os::syscall(SYS_pread64, file.descriptor, line, sizeof line, 0) : file.descriptor;
  if (passing.thread_number != 0) os::syscall(SYS_close, passing.descriptor);
  if (size <= 0) return read_public_state(thread.info.tid, -size);
  return parse_call(thread.info.tid, {line, static_cast<std::size_t>(size - 1)});
}

}  // namespace profrt::wall
