#include "runtime/recording/console.h"

#include <poll.h>

#include "runtime/os/memory.h"
#include "runtime/os/signal_set.h"

namespace profrt::recording {
namespace {

constexpr int stderr_descriptor = 2;

}  // namespace

void Console::open() noexcept {
  stderr_ = os::id_of(stderr_descriptor);
  if (shared_topics_ != nullptr) return;
  shared_topics_ = static_cast<std::atomic<std::uint64_t>*>(
      os::map_or_null(os::page_size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1));
}

void Console::say(std::string_view message) const noexcept {
  pollfd room{stderr_descriptor, POLLOUT, 0};
  timespec no_wait{};
  if (!stderr_ || os::id_of(stderr_descriptor) != stderr_ ||
      os::syscall(SYS_ppoll, &room, 1, &no_wait, nullptr, 0) == 0)
    return;
  base::Text<sizeof(Message) + 16> line;
  (line << "profrt: ").append_printable(base::first(message, sizeof(Message))) << "\n";

  const os::SignalsBlocked blocked;
  const os::SignalSet pending_before = os::pending_signals();
  const long result = os::syscall(SYS_write, stderr_descriptor, line.c_str(), line.view().size());
  if (result == -EPIPE) os::take_pending(os::set_of(SIGPIPE) & ~pending_before);
  if (result == -EFBIG) os::take_pending(os::set_of(SIGXFSZ) & ~pending_before);
}

void Console::say_once(unsigned topic, std::string_view message) noexcept {
  const std::uint64_t bit = std::uint64_t{1} << topic;
  if ((topics().fetch_or(bit) & bit) == 0) say(message);
}

std::string_view describe_error(int error) noexcept {
  switch (error) {
    case EACCES:
    case EPERM:
      return "permission denied";
    case EROFS:
      return "the file system is read-only";
    case ENOSPC:
    case EDQUOT:
      return "the disk is full";
    case EFBIG:
      return "the file size limit (ulimit -f) is too low";
    case EMFILE:
    case ENFILE:
      return "no descriptor is free";
    case ENOENT:
      return "the folder cannot be made";
    case ENOTDIR:
    case EEXIST:
      return "a file is in the way";
    case ELOOP:
      return "it is a link that another user made";
    case ENAMETOOLONG:
      return "the path is too long";
    case ENOMEM:
    case EAGAIN:
      return "there is no memory to map it";
    case EBUSY:
      return "another process keeps its file .ring locked";
    case ENODEV:
      return "its file system cannot map files";
    default:
      return "the system refused";
  }
}

}  // namespace profrt::recording
