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
#include <thread>

#include "integrations/launch/descriptor.h"
#include "integrations/launch/failure.h"
#include "integrations/launch/signal_relay.h"

namespace profrt::launch {
namespace {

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

void start(const Command& command, SignalRelay& relay, int output = STDOUT_FILENO, int errors = STDERR_FILENO) {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "cannot make a pipe");
  const Descriptor exec_errors(ends[0]);
  const pid_t child = fork();
  if (child == 0) {
    // SIGKILL is the one signal that cannot be passed on.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    relay.prepare_child();
    if (output != STDOUT_FILENO) dup2(output, STDOUT_FILENO);
    if (errors != STDERR_FILENO) dup2(errors, STDERR_FILENO);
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
  relay.add(child);
}

/// Takes what a child writes, however much that is.
class CaptureFile {
 public:
  [[nodiscard]] int descriptor() const { return file_.number(); }

  [[nodiscard]] std::string text() const {
    std::string text(lseek(descriptor(), 0, SEEK_END), '\0');
    checked(static_cast<int>(pread(descriptor(), text.data(), text.size(), 0)), "cannot read a command's output");
    return text;
  }

 private:
  Descriptor file_{checked(memfd_create("output", MFD_CLOEXEC), "cannot make a file in memory")};
};

}  // namespace

int ExitStatus::propagate() const {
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

ExitStatus run_with_output(const Command& command, int output, int errors) {
  SignalRelay relay;
  start(command, relay, output, errors);
  return {relay.wait_for_one()};
}

ExitStatus run(const Command& command) { return run_with_output(command, STDOUT_FILENO); }

Captured capture(const Command& command) {
  const CaptureFile output;
  return {run_with_output(command, output.descriptor()), output.text()};
}

Captured capture_quietly(const Command& command) {
  const CaptureFile output;
  const CaptureFile errors;
  return {run_with_output(command, output.descriptor(), errors.descriptor()), output.text(), errors.text()};
}

bool run_in_parallel(const std::vector<Command>& commands) {
  const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  std::optional<ExitStatus> failure;
  auto next = commands.begin();
  for (SignalRelay relay;;) {
    while (!failure && next != commands.end() && relay.child_count() < cores) start(*next++, relay);
    if (relay.child_count() == 0) break;
    if (const ExitStatus status{relay.wait_for_one()}; !status.succeeded()) failure = status;
  }
  // An interrupted build is no failure to recover from: the user wants it to stop.
  if (failure && WIFSIGNALED(failure->wait_status)) std::exit(failure->propagate());
  return !failure;
}

void exec(const Command& command) { throw cannot_run(command, execute(command)); }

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
