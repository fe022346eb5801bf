#include "integrations/attach/remote_recording.h"

#include <algorithm>
#include <cstring>
#include <thread>
#include <utility>

#include "integrations/attach/obstacle.h"
#include "integrations/launch/failure.h"
#include "report/read/recording/live_processes.h"

namespace profrt::attach {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using format::standby::Outcome;
using launch::Failure;

/// Longer than the runtime waits for a thread that is stuck inside it.
constexpr auto answer_timeout = 12s;

}  // namespace

Mailbox open_or_explain(std::uint32_t pid) {
  // A process that has only just started may not listen yet.
  for (int tries = was_started_in_standby(pid) ? 100 : 10; tries > 0; --tries) {
    if (std::optional<Mailbox> mailbox = Mailbox::open(pid)) return std::move(*mailbox);
    std::this_thread::sleep_for(10ms);
  }
  throw Failure(why_not_listening(pid));
}

RemoteRecording::RemoteRecording(std::uint32_t pid, Mailbox mailbox, const format::standby::Request& request,
                                 const fs::path& folder)
    : request_(request), folder_(canonical(folder)) {
  add(pid, std::move(mailbox));
  if (request.duration_ns != 0) deadline_ = Clock::now() + std::chrono::nanoseconds(request.duration_ns);
  if (const auto process = reading::live_process(pid)) start_ticks_[pid] = process->key.start_ticks;
  renew();
}

RemoteRecording::~RemoteRecording() {
  // A child that was forked a moment ago records too.
  deadline_ = Clock::now();
  renew();
  for (auto& [pid, mailbox] : members_) mailbox.ask({});
  for (const auto& [pid, mailbox] : members_) static_cast<void>(await(mailbox));
}

std::optional<int> RemoteRecording::await(const Mailbox& mailbox) {
  const Clock::time_point start = Clock::now();
  for (auto pause = 100us; !mailbox.answer() && mailbox.is_heard() && Clock::now() < start + answer_timeout;
       pause *= 2) {
    pause = std::min<decltype(pause)>(pause, 50ms);
    std::this_thread::sleep_for(pause);
    if (pause < 50ms) continue;
    for (auto& [pid, member] : members_) member.ring();
  }
  return mailbox.answer();
}

int RemoteRecording::ask(std::uint32_t pid, Mailbox& mailbox, const fs::path& folder) {
  format::standby::Request request = request_;
  if (folder.native().size() >= request.folder.size()) throw Failure("the folder's path is too long. Choose another.");
  std::ranges::copy(folder.native(), request.folder.begin());
  if (deadline_) request.duration_ns = std::max<std::chrono::nanoseconds>(*deadline_ - Clock::now(), 1ns).count();
  mailbox.ask(request);
  if (const std::optional<int> outcome = await(mailbox)) return *outcome;
  mailbox.ask({});
  if (!mailbox.is_heard()) throw Failure(fmt::format("process {} ended before it could be recorded.", pid));
  throw Failure(fmt::format("process {} does not answer. If it is stopped, let it continue.", pid));
}

void RemoteRecording::add(std::uint32_t pid, Mailbox mailbox) {
  int outcome = sees_folder(pid, folder_) ? ask(pid, mailbox, folder_) : ENOENT;
  if (outcome > 0) outcome = ask(pid, mailbox, staging_.emplace_back(pid, folder_).path());
  if (outcome == Outcome::records_already)
    throw Failure(fmt::format("process {} has begun a recording of its own. Wait for its profrt_stop.", pid));
  if (outcome == Outcome::refused)
    throw Failure(fmt::format("process {} could not begin to record: its seccomp filter may forbid that.", pid));
  if (outcome != Outcome::done) {
    throw Failure(fmt::format("process {} cannot write a profile: {}. Give -o a folder that it can write to.", pid,
                              std::strerror(outcome)));
  }
  members_.emplace(pid, std::move(mailbox));
}

std::set<std::uint32_t> RemoteRecording::family() {
  std::vector<reading::LiveProcess> all = reading::live_processes();
  std::ranges::sort(all, {}, [](const auto& process) { return std::pair(process.key.start_ticks, process.key.pid); });
  std::map<std::uint32_t, std::uint64_t> found;
  for (const auto& [key, parent] : all) {
    const auto known = start_ticks_.find(key.pid);
    if (found.contains(parent) || (known != start_ticks_.end() && known->second == key.start_ticks))
      found[key.pid] = key.start_ticks;
  }
  start_ticks_ = std::move(found);
  std::set<std::uint32_t> pids;
  for (const auto& [pid, ticks] : start_ticks_) pids.insert(pid);
  return pids;
}

bool RemoteRecording::renew() {
  // As after Ctrl-Z. Asking again does no harm to a process that still records.
  if (const Clock::time_point last = std::exchange(renewed_, Clock::now());
      renewed_ - last >= std::chrono::nanoseconds(format::standby::lease_ns)) {
    launch::note("this command was held up, so the profile has a gap.");
    members_.clear();
  }
  std::erase_if(members_, [](const auto& member) { return !member.second.is_heard(); });
  for (auto& [pid, mailbox] : members_) mailbox.ring();
  const std::set<std::uint32_t> pids = family();
  const bool is_over = deadline_ && Clock::now() >= *deadline_;
  for (const std::uint32_t pid : pids) {
    if (members_.contains(pid) || given_up_.contains(pid)) continue;
    try {
      std::optional<Mailbox> mailbox = Mailbox::open(pid);
      if (mailbox && is_over) members_.emplace(pid, std::move(*mailbox));
      if (mailbox && !is_over) add(pid, std::move(*mailbox));
    } catch (const Failure& failure) {
      given_up_.insert(pid);
      if (reading::live_process(pid)) launch::note(failure.what());
    }
  }
  return !pids.empty();
}

}  // namespace profrt::attach
