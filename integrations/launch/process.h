#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "integrations/launch/words.h"

namespace profrt::launch {

using Variables = std::map<std::string, std::string>;

struct Command {
  Words words;
  Variables variables = {};  ///< Set on top of this process's environment. A PATH here also finds the program.
};

/// How a child ended.
struct ExitStatus {
  int wait_status = 0;

  [[nodiscard]] bool succeeded() const { return wait_status == 0; }

  /// Dies by the same signal if the child did; else returns its exit status, for `main` to return.
  [[nodiscard]] int propagate() const;
};

/// Runs a command as if it had taken this process's place: it gets the same descriptors, signal mask and dispositions,
/// and once each, the signals that are sent here or to the group. Throws Failure, with the shell's status of 126 or
/// 127, if it cannot start.
ExitStatus run(const Command& command);

/// As `run`, with `output` for its stdout and `errors` for its stderr.
ExitStatus run_with_output(const Command& command, int output, int errors = STDERR_FILENO);

struct Captured {
  ExitStatus status;
  std::string output;
  std::string errors = {};
};

/// As `run`, but collects stdout.
[[nodiscard]] Captured capture(const Command& command);

/// As `capture`, but collects stderr too.
[[nodiscard]] Captured capture_quietly(const Command& command);

/// Runs the commands, one for each core at a time, and says whether all succeeded. None starts after a failure.
[[nodiscard]] bool run_in_parallel(const std::vector<Command>& commands);

/// Replaces this process. Throws as `run` does.
[[noreturn]] void exec(const Command& command);

/// The file that a shell would run for this name.
[[nodiscard]] std::optional<std::filesystem::path> find_program(const std::string& name);

/// Empty if it is unset.
[[nodiscard]] std::string variable(const char* name);

}  // namespace profrt::launch
