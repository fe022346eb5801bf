#pragma once

#include <cstdint>
#include <optional>

#include "format/standby.h"

namespace profrt::attach {

/// The asker's end of format/standby.h, for one process.
class Mailbox {
 public:
  /// Nothing if the process has no thread that listens. Throws launch::Failure if it has one that we may not ask, or
  /// that another is asking.
  [[nodiscard]] static std::optional<Mailbox> open(std::uint32_t pid);
  Mailbox(Mailbox&& other) noexcept;
  Mailbox& operator=(Mailbox&&) = delete;
  ~Mailbox();

  void ask(const format::standby::Request& request);
  /// The outcome of the last request, once it has been carried out.
  [[nodiscard]] std::optional<int> answer() const;
  /// Keeps a recording going.
  void ring();
  /// False once its thread has ended, as it does at an exit or an exec.
  [[nodiscard]] bool is_heard() const;

 private:
  Mailbox(std::uint32_t pid, std::uint32_t tid, int descriptor) : pid_(pid), tid_(tid), descriptor_(descriptor) {}

  std::uint32_t pid_;
  std::uint32_t tid_;
  int descriptor_;  ///< It holds the lock.
  format::standby::Mailbox* shared_ = nullptr;
};

}  // namespace profrt::attach
