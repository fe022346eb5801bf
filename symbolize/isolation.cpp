#include "symbolize/isolation.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <utility>

namespace profrt::symbolize {
namespace {

bool is_isolated = false;

bool write_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

bool read_all(int descriptor, void* buffer, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = read(descriptor, static_cast<char*>(buffer) + done, size - done);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) done += count;
  }
  return true;
}

bool send_message(int socket, std::string_view bytes) {
  const std::size_t size = bytes.size();
  return write_all(socket, {reinterpret_cast<const char*>(&size), sizeof size}) && write_all(socket, bytes);
}

std::optional<std::string> receive_message(int socket) {
  std::size_t size = 0;
  if (!read_all(socket, &size, sizeof size)) return std::nullopt;
  std::string bytes(size, '\0');
  return read_all(socket, bytes.data(), size) ? std::optional(std::move(bytes)) : std::nullopt;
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

/// LLVM prints some complaints by itself, and a pipe of the parent's must not be held open. Returns the moved `socket`.
int keep_only(int socket) {
  constexpr int kept = STDERR_FILENO + 1;
  dup2(socket, kept);
  const int nowhere = open("/dev/null", O_RDWR);
  for (int standard = 0; standard < kept; ++standard) dup2(nowhere, standard);
#ifdef SYS_close_range
  syscall(SYS_close_range, kept + 1, ~0U, 0);
#endif
  return kept;
}

[[noreturn]] void be_child(const IsolatedWorker::Serve& serve, int socket) {
  is_isolated = true;
  exit_quietly_on_failure();
  std::atexit([] { _exit(1); });  // LLVM calls `exit`, which would flush the parent's buffers a second time.
  try {
    while (const auto request = receive_message(socket)) send_message(socket, serve(*request));
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

}  // namespace

IsolatedWorker::IsolatedWorker(Serve serve) : serve_(std::move(serve)) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return;
  socket_ = ends[0];
  child_ = fork();
  if (child_ == 0) {
    close(socket_);
    be_child(serve_, keep_only(ends[1]));
  }
  close(ends[1]);
}

IsolatedWorker::~IsolatedWorker() {
  if (socket_ < 0) return;
  shutdown(socket_, SHUT_RDWR);
  close(socket_);
  while (child_ > 0 && waitpid(child_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void IsolatedWorker::announce(std::string_view request) {
  if (child_ >= 0 && !announced_ && send_message(socket_, request)) announced_ = request;
}

std::optional<std::string> IsolatedWorker::ask(std::string_view request) {
  if (child_ < 0) return serve_(request);
  if (const std::optional<std::string> announced = std::exchange(announced_, std::nullopt)) {
    std::optional<std::string> answer = receive_message(socket_);
    if (*announced == request) return answer;
  }
  return send_message(socket_, request) ? receive_message(socket_) : std::nullopt;
}

void allow_cpu_time(std::chrono::seconds limit) {
  const itimerval timer{.it_interval = {}, .it_value = {.tv_sec = limit.count(), .tv_usec = 0}};
  if (is_isolated) setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

}  // namespace profrt::symbolize
