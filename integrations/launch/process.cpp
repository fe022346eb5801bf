#include "integrations/launch/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <system_error>
#include <thread>

#include "integrations/launch/failure.h"

namespace profrt::launch {
namespace {

int checked(int result, const char* action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), action);
  return result;
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }
  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

/// While it lives, signals meant for a child wait to be collected by `next`.
class HeldSignals {
 public:
  HeldSignals() {
    sigemptyset(&held_);
    for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH}) {
      sigaddset(&held_, number);
    }
    for (int number = SIGRTMIN; number <= SIGRTMAX; ++number) sigaddset(&held_, number);
    sigprocmask(SIG_BLOCK, &held_, &earlier_mask_);
    // An inherited SIG_IGN would have the kernel discard the child's status.
    earlier_on_child_ = std::signal(SIGCHLD, SIG_DFL);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { restore(); }

  void restore() const {
    std::signal(SIGCHLD, earlier_on_child_);
    sigprocmask(SIG_SETMASK, &earlier_mask_, nullptr);
  }

  [[nodiscard]] siginfo_t next() const {
    siginfo_t info{};
    while (sigwaitinfo(&held_, &info) < 0) continue;
    return info;
  }

 private:
  sigset_t held_{};
  sigset_t earlier_mask_{};
  void (*earlier_on_child_)(int) = SIG_DFL;
};

/// A terminal signals the whole foreground group, so the child has these already. Its hang-up goes to the leader alone.
bool reached_child_too(const siginfo_t& info) {
  if (info.si_code != SI_KERNEL) return false;
  if (info.si_signo == SIGHUP) return getsid(0) != getpid();
  return info.si_signo == SIGINT || info.si_signo == SIGQUIT || info.si_signo == SIGWINCH;
}

/// Returns only if it fails, with the reason.
int execute(const Command& command) {
  for (const auto& [name, value] : command.variables) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> argv;
  argv.reserve(command.words.size() + 1);
  for (const std::string& word : command.words) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  execvp(argv[0], argv.data());
  return errno;
}

Failure cannot_run(const Command& command, int error) {
  const std::string& name = command.words.front();
  const bool searched = error == ENOENT && name.find('/') == std::string::npos;
  std::string cause = searched ? "it is not on PATH" : std::strerror(error);
  if (searched && access(name.c_str(), X_OK) == 0)
    cause += fmt::format(". For the one in this folder, write ./{}", name);
  return Failure(fmt::format("cannot run {}: {}.", name, cause), error == ENOENT ? 127 : 126);
}

pid_t start(const Command& command, const HeldSignals& signals, int output = STDOUT_FILENO) {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "cannot make a pipe");
  const Descriptor exec_errors(ends[0]);
  const pid_t child = fork();
  if (child == 0) {
    // SIGKILL is the one signal that cannot be passed on.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signals.restore();
    if (output != STDOUT_FILENO) dup2(output, STDOUT_FILENO);
    const int error = execute(command);
    _exit(write(ends[1], &error, sizeof error) < 0 ? 126 : 127);
  }
  close(ends[1]);
  checked(child, "cannot start a process");
  int error = 0;
  if (read(exec_errors.number(), &error, sizeof error) > 0) {
    waitpid(child, nullptr, 0);
    throw cannot_run(command, error);
  }
  return child;
}

/// Waits for one of the children and takes it out. Until then they get this process's signals.
Ending wait_for_one(std::deque<pid_t>& children, const HeldSignals& signals) {
  for (;;) {
    for (auto child = children.begin(); child != children.end(); ++child) {
      Ending ending;
      if (checked(waitpid(*child, &ending.wait_status, WNOHANG), "cannot wait for a process") == 0) continue;
      children.erase(child);
      return ending;
    }
    const siginfo_t info = signals.next();
    if (info.si_signo == SIGCHLD || reached_child_too(info)) continue;
    for (const pid_t child : children) {
      if (info.si_pid != child) kill(child, info.si_signo);
    }
  }
}

Ending run_with_output(const Command& command, int output) {
  const HeldSignals signals;
  std::deque<pid_t> children = {start(command, signals, output)};
  return wait_for_one(children, signals);
}

}  // namespace

int Ending::imitate() const {
  if (WIFEXITED(wait_status)) return WEXITSTATUS(wait_status);
  const int number = WTERMSIG(wait_status);
  // A core dump of this process would replace the child's.
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(number, SIG_DFL);
  sigset_t only{};
  sigemptyset(&only);
  sigaddset(&only, number);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(number);
  return 128 + number;
}

Ending run(const Command& command) { return run_with_output(command, STDOUT_FILENO); }

Captured capture(const Command& command) {
  const Descriptor file(checked(memfd_create("output", MFD_CLOEXEC), "cannot make a file in memory"));
  Captured captured{run_with_output(command, file.number()), {}};
  captured.output.resize(lseek(file.number(), 0, SEEK_END));
  checked(static_cast<int>(pread(file.number(), captured.output.data(), captured.output.size(), 0)),
          "cannot read a command's output");
  return captured;
}

bool run_in_parallel(const std::vector<Command>& commands) {
  const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  const HeldSignals signals;
  std::deque<pid_t> children;
  std::optional<Ending> failure;
  auto next = commands.begin();
  for (;;) {
    while (!failure && next != commands.end() && children.size() < cores) children.push_back(start(*next++, signals));
    if (children.empty()) break;
    if (const Ending ending = wait_for_one(children, signals); !ending.succeeded()) failure = ending;
  }
  // An interrupted build is no failure to recover from: the user wants it to stop.
  if (failure && WIFSIGNALED(failure->wait_status)) std::exit(failure->imitate());
  return !failure;
}

void become(const Command& command) { throw cannot_run(command, execute(command)); }

std::optional<std::filesystem::path> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  for (const std::string& folder : split(variable("PATH"), ":")) {
    std::filesystem::path path = std::filesystem::path(folder) / name;
    if (access(path.c_str(), X_OK) == 0 && !is_directory(path)) return path;
  }
  return std::nullopt;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace profrt::launch
