#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace profrt::symbolize {

/// Answers requests in a child process, which keeps its state from one to the next. Binaries come from anywhere, and
/// LLVM's readers and demanglers trust their input. Where no process can be started, the work is done in this one.
class IsolatedWorker {
 public:
  using Serve = std::function<std::string(std::string_view request)>;

  explicit IsolatedWorker(Serve serve);
  IsolatedWorker(const IsolatedWorker&) = delete;
  IsolatedWorker& operator=(const IsolatedWorker&) = delete;
  ~IsolatedWorker();

  /// Has the worker begin on what will be asked next, while this process does other things.
  void announce(std::string_view request);
  /// Nothing if the worker crashed, threw or ran out of CPU time, now or before.
  [[nodiscard]] std::optional<std::string> ask(std::string_view request);

 private:
  Serve serve_;
  std::optional<std::string> announced_;
  pid_t child_ = -1;
  int socket_ = -1;
};

/// Inside a worker, sets how much more CPU time it may take from now.
void allow_cpu_time(std::chrono::seconds limit);

}  // namespace profrt::symbolize
