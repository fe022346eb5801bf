#include "runtime/sandbox/thread_status.h"

#include "runtime/os/file.h"

namespace profrt::sandbox {

std::optional<ThreadStatus> status_of_thread(std::uint32_t tid) noexcept {
  base::Text<64> path;
  (tid == 0 ? path << "/proc/thread-self" : path << "/proc/self/task/" << tid) << "/status";
  char buffer[3072];
  std::string_view text = os::File(path.c_str()).read(buffer);

  ThreadStatus status;
  bool is_whole = false;
  while (!text.empty()) {
    std::string_view value = base::take_field(text, '\n');
    const std::string_view key = base::take_field(value, '\t');
    if (key == "State:") status.is_runnable = value.starts_with('R') || value.starts_with('D');
    if (key == "SigBlk:") status.blocked = base::parse_number(value, 16).value_or(0);
    if (key == "Seccomp:") status.filter_count = value != "0" ? 1 : 0;
    if (key == "Seccomp_filters:") status.filter_count = base::parse_number(value).value_or(status.filter_count);
    is_whole |= key == "Seccomp:";
  }
  return is_whole ? std::optional(status) : std::nullopt;
}

}  // namespace profrt::sandbox
