#include "runtime/engines/wall/task_state.h"

#include <algorithm>

#include "runtime/arch/registers.h"
#include "runtime/os/file.h"

namespace profrt::wall {
namespace {

std::string_view read_task_file(std::uint32_t tid, std::string_view name, std::span<char> buffer) noexcept {
  base::Text<64> path;
  std::string_view text = os::File((path << "/proc/self/task/" << tid << "/" << name).c_str()).read(buffer);
  if (text.ends_with('\n')) text.remove_suffix(1);
  return text;
}

}  // namespace

/// The file is "running"; or a system call's number, six arguments, sp and pc; or "-1", sp and pc in a page fault.
ThreadState read_state(std::uint32_t tid, mcontext_t& registers) noexcept {
  char buffer[256];
  std::string_view line = read_task_file(tid, "syscall", buffer);
  const std::string_view call = base::take_field(line, ' ');
  if (line.empty()) return call.empty() ? ThreadState::unreadable : ThreadState::ready;

  const auto take = [&](unsigned number) {
    const std::string_view digits = base::skip(base::take_field(line, ' '), 2);
    arch::set_register_in(registers, number, base::parse_number(digits, 16).value_or(0));
  };
  registers = {};
  if (call != "-1") std::ranges::for_each(arch::dwarf::syscall_arguments, take);
  take(arch::dwarf::sp);
  take(arch::dwarf::pc);
  return ThreadState::asleep;
}

}  // namespace profrt::wall
