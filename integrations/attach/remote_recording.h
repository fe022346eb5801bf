#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <list>
#include <map>
#include <optional>
#include <set>

#include "integrations/attach/mailbox.h"
#include "integrations/attach/staging_folder.h"

namespace profrt::attach {

/// Throws a Failure that says why the process does not listen.
[[nodiscard]] Mailbox open_or_explain(std::uint32_t pid);

/// A recording in a process that stands by, and in those of its descendants that do. It ends with this object, and the
/// profiles are then in the folder.
class RemoteRecording {
 public:
  using Clock = std::chrono::steady_clock;

  /// `request` lacks only its folder. Throws launch::Failure unless the process itself records.
  RemoteRecording(std::uint32_t pid, Mailbox mailbox, const format::standby::Request& request,
                  const std::filesystem::path& folder);
  RemoteRecording(const RemoteRecording&) = delete;
  RemoteRecording& operator=(const RemoteRecording&) = delete;
  ~RemoteRecording();

  /// Keeps it going, and takes in new descendants. Call it several times a second. False once all have ended.
  bool renew();

  [[nodiscard]] std::size_t process_count() const { return members_.size(); }
  /// Nothing if it has no duration.
  [[nodiscard]] std::optional<Clock::time_point> deadline() const { return deadline_; }

 private:
  /// Both throw launch::Failure.
  void add(std::uint32_t pid, Mailbox mailbox);
  int ask(std::uint32_t pid, Mailbox& mailbox, const std::filesystem::path& folder);
  [[nodiscard]] std::optional<int> await(const Mailbox& mailbox);
  [[nodiscard]] std::set<std::uint32_t> family();

  format::standby::Request request_;
  std::filesystem::path folder_;
  std::optional<Clock::time_point> deadline_;
  Clock::time_point renewed_ = Clock::now();
  std::map<std::uint32_t, std::uint64_t> start_ticks_;  ///< Of the process and its descendants so far, by pid.
  std::set<std::uint32_t> given_up_;
  std::list<StagingFolder> staging_;
  std::map<std::uint32_t, Mailbox> members_;
};

}  // namespace profrt::attach
