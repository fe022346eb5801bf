#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/base/text.h"
#include "runtime/os/file.h"

namespace profrt::recording {

using Message = base::Text<1024>;

/// The runtime's few lines on stderr. They never block, raise a signal, or land in a file that the host has since given
/// descriptor 2. All of it is signal-safe.
class Console {
 public:
  /// Remembers which file stderr is.
  void open() noexcept;

  /// Writes "profrt: MESSAGE" as one line.
  void say(std::string_view message) const noexcept;

  /// The same, unless this process or one that it forked or was forked from has spoken on `topic`, a number below 64.
  void say_once(unsigned topic, std::string_view message) noexcept;

  /// The same mark with nothing said, by which a child can tell its parent.
  void mark(unsigned topic) noexcept { topics().fetch_or(std::uint64_t{1} << topic); }
  [[nodiscard]] bool is_marked(unsigned topic) noexcept { return (topics().load() >> topic & 1) != 0; }

 private:
  [[nodiscard]] std::atomic<std::uint64_t>& topics() noexcept {
    return shared_topics_ != nullptr ? *shared_topics_ : own_topics_;
  }

  std::optional<os::FileId> stderr_;
  std::atomic<std::uint64_t> own_topics_{0};
  std::atomic<std::uint64_t>* shared_topics_ = nullptr;
};

/// Describes the errors that making a file can meet.
[[nodiscard]] std::string_view describe_error(int error) noexcept;

}  // namespace profrt::recording
