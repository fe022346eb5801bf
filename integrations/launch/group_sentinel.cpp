#include "integrations/launch/group_sentinel.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>

#include "integrations/launch/files.h"

namespace profrt::launch {
namespace {

/// How often a process looks at another that may be stopped.
constexpr int look_interval_ms = 50;

std::array<int, 2> socket_pair() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "cannot make a pair of sockets");
  return ends;
}

bool becomes_readable(int socket, int timeout_ms) {
  pollfd wanted{socket, POLLIN, 0};
  return poll(&wanted, 1, timeout_ms) > 0;
}

bool is_stopped(pid_t process) {
  const std::string status = contents(fmt::format("/proc/{}/stat", process));
  // The state follows the name, which may hold anything.
  const std::size_t name_end = status.rfind(") ");
  return name_end != std::string::npos && status[name_end + 2] == 'T';
}

/// Otherwise `pkill profrt` would signal both the launcher and the sentinel, and pass for a signal to the group.
void take_own_name() {
  constexpr std::string_view name = "signal-witness";
  prctl(PR_SET_NAME, std::string(name).c_str());
  const std::span line(program_invocation_name, contents("/proc/self/cmdline").size());
  std::ranges::fill(line, '\0');
  if (line.size() > name.size()) std::ranges::copy(name, line.begin());
}

/// Linux holds its list of tasks while it signals a group, and setpgid waits for that list even to find that there is
/// no such process. So after this call, a signal that one member has seen has reached them all.
void let_group_signals_land() { setpgid(std::numeric_limits<pid_t>::max(), 0); }

/// `si_signo` is 0 if none came.
siginfo_t take(const sigset_t& signals, const timespec& timeout) {
  siginfo_t info{};
  let_group_signals_land();
  while (sigtimedwait(&signals, &info, &timeout) < 0 && errno == EINTR) continue;
  let_group_signals_land();
  return info;
}

}  // namespace

struct GroupSentinel::Request {
  enum class Kind : std::uint8_t { take_one, take_all, watch };
  Kind kind = Kind::watch;
  sigset_t signals{};
  timespec timeout{};
  pid_t child = 0;
};

GroupSentinel::GroupSentinel() : GroupSentinel(socket_pair()) {}

GroupSentinel::GroupSentinel(std::array<int, 2> sockets) : socket_(sockets[0]), pid_(fork()) {
  const Descriptor other_end(sockets[1]);
  if (checked(pid_, "cannot start a process") != 0) return;
  close(socket_.number());
  serve(other_end.number(), getppid());
}

GroupSentinel::~GroupSentinel() {
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void GroupSentinel::serve(int socket, pid_t launcher) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  take_own_name();
  for (Request request;;) {
    while (request.child != 0 && !becomes_readable(socket, look_interval_ms)) {
      if (!is_stopped(request.child)) kill(launcher, SIGCONT);
    }
    if (TEMP_FAILURE_RETRY(recv(socket, &request, sizeof request, 0)) <= 0) _exit(0);
    siginfo_t info = take(request.signals, request.timeout);
    while (request.kind == Request::Kind::take_all && info.si_signo != 0) info = take(request.signals, {});
    send(socket, &info, sizeof info, MSG_NOSIGNAL);
  }
}

siginfo_t GroupSentinel::ask(const Request& request) const {
  // A sentinel that was killed has seen nothing.
  siginfo_t answer{};
  if (send(socket_.number(), &request, sizeof request, MSG_NOSIGNAL) < 0) return answer;
  while (!becomes_readable(socket_.number(), look_interval_ms)) {
    // The group was stopped, and the launcher alone was continued.
    if (is_stopped(pid_)) kill(pid_, SIGCONT);
  }
  recv(socket_.number(), &answer, sizeof answer, 0);
  return answer;
}

bool GroupSentinel::also_got(const siginfo_t& signal, timespec timeout) const {
  Request request{.kind = Request::Kind::take_one, .timeout = timeout};
  sigaddset(&request.signals, signal.si_signo);
  const siginfo_t seen = ask(request);
  if (seen.si_signo == 0) return false;
  // Real-time signals queue, so counting them is enough. Any other may be left over from a signal to the launcher's
  // children, such as that of `pkill -P`.
  return signal.si_signo >= SIGRTMIN || (seen.si_code == signal.si_code && seen.si_pid == signal.si_pid);
}

void GroupSentinel::forget() const {
  Request request{.kind = Request::Kind::take_all};
  sigfillset(&request.signals);
  static_cast<void>(ask(request));
}

void GroupSentinel::wake_us_with(pid_t child) const { static_cast<void>(ask({.child = child})); }

}  // namespace profrt::launch
