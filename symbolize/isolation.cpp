#include "symbolize/isolation.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <string_view>

namespace profrt::symbolize {
namespace {

/// Comes before the result's bytes. The child's exit status cannot vouch for them: SIGCHLD may be ignored.
using Length = std::uint64_t;

bool is_isolated = false;

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return;
    if (count > 0) bytes.remove_prefix(count);
  }
}

bool read_all(int descriptor, void* buffer, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = read(descriptor, static_cast<char*>(buffer) + done, size - done);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) done += count;
  }
  return true;
}

/// A failure here is expected and handled: it must run none of the parent's handlers and leave no core file.
void exit_quietly_on_failure() {
  static char stack[1 << 16];
  const stack_t alternate{.ss_sp = stack, .ss_flags = 0, .ss_size = sizeof stack};
  sigaltstack(&alternate, nullptr);
  struct sigaction action{};
  action.sa_handler = [](int) { _exit(1); };
  action.sa_flags = SA_ONSTACK;
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGVTALRM}) {
    sigaction(signal, &action, nullptr);
    sigaddset(&signals, signal);
  }
  sigprocmask(SIG_UNBLOCK, &signals, nullptr);
}

[[noreturn]] void be_child(const std::function<std::string()>& work, int pipe_end) {
  is_isolated = true;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  exit_quietly_on_failure();
  // LLVM prints some complaints by itself, and its `exit` would flush the parent's buffers a second time.
  const int output = fcntl(pipe_end, F_DUPFD, STDERR_FILENO + 1);
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  std::atexit([] { _exit(1); });
  try {
    const std::string result = work();
    const Length length = result.size();
    write_all(output, {reinterpret_cast<const char*>(&length), sizeof length});
    write_all(output, result);
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

}  // namespace

std::optional<std::string> run_isolated(const std::function<std::string()>& work) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return work();
  const pid_t child = fork();
  if (child == 0) be_child(work, ends[1]);
  close(ends[1]);

  std::optional<std::string> result;
  if (Length length = 0; read_all(ends[0], &length, sizeof length)) {
    result.emplace(length, '\0');
    if (!read_all(ends[0], result->data(), length)) result.reset();
  }
  close(ends[0]);
  if (child < 0) return work();
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  return result;
}

void allow_cpu_time(std::chrono::seconds limit) {
  const itimerval timer{.it_interval = {}, .it_value = {.tv_sec = limit.count(), .tv_usec = 0}};
  if (is_isolated) setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

}  // namespace profrt::symbolize
