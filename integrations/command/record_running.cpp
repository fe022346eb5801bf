#include <algorithm>
#include <charconv>
#include <csignal>

#include "integrations/attach/remote_recording.h"
#include "integrations/command/commands.h"
#include "integrations/launch/failure.h"
#include "report/text/numbers.h"

namespace profrt::command {
namespace {

using attach::RemoteRecording;
using namespace std::chrono_literals;

/// 0 if it is unset.
std::uint64_t number_in(const char* name, std::uint64_t largest) {
  const launch::Words words = launch::split(launch::variable(name), " \t\r\n");
  if (words.empty()) return 0;
  std::uint64_t number = 0;
  const char* const end = words.front().data() + words.front().size();
  if (std::from_chars(words.front().data(), end, number).ptr == end && number >= 1 && number <= largest) return number;
  throw launch::Failure(fmt::format("{} must be a whole number from 1 to {}.", name, largest), launch::usage_status);
}

format::standby::Request request_for(const RecordOptions& options, std::uint64_t run_id) {
  format::standby::Request request{};
  const launch::Words known = launch::Modes::known();
  for (const std::string& name : launch::split(options.run.modes.list(), ",")) {
    const auto mode = static_cast<format::Mode>(std::ranges::find(known, name) - known.begin());
    if (request.modes == 0) request.first_mode = mode;
    request.modes |= set_of(mode);
  }
  request.hz = number_in("PROFRT_HZ", 20'000);
  request.heap_sample_bytes = number_in("PROFRT_HEAP_BYTES", std::uint64_t{1} << 40);
  request.run_id = run_id;
  request.duration_ns = options.duration_ns;
  return request;
}

void wait_for_end(RemoteRecording& recording, const sigset_t& endings) {
  for (bool goes_on = true; goes_on; goes_on = recording.renew()) {
    std::chrono::nanoseconds pause = 300ms;
    if (const auto deadline = recording.deadline()) pause = std::min(pause, *deadline - RemoteRecording::Clock::now());
    const timespec timeout{0, pause.count()};
    if (pause <= 0ns || sigtimedwait(&endings, nullptr, &timeout) > 0) return;
  }
}

}  // namespace

int record_running(const RecordOptions& options) {
  const auto installation = launch::Installation::of_this_command();
  attach::Mailbox mailbox = attach::open_or_explain(options.pid);
  const launch::ProfiledRun profiled(options.run);
  sigset_t endings{};
  sigset_t mask{};
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&endings, signal);
  sigprocmask(SIG_BLOCK, &endings, &mask);
  {
    RemoteRecording recording(options.pid, std::move(mailbox), request_for(options, profiled.id()), profiled.folder());
    const std::size_t others = std::max<std::size_t>(recording.process_count(), 1) - 1;
    launch::note(fmt::format("recording process {}{} {}.", options.pid,
                             others == 0 ? "" : " and " + text::counted(others, "descendant"),
                             options.duration_ns != 0 ? "for " + text::duration(options.duration_ns) : "until Ctrl-C"));
    wait_for_end(recording, endings);
  }
  sigprocmask(SIG_SETMASK, &mask, nullptr);

  const auto profiles = profiled.profiles();
  if (profiles.empty()) throw launch::Failure("the profile was removed while it was being recorded.");
  launch::ProfiledRun::keep_names(installation, profiles);
  profiled.announce(profiles);
  return 0;
}

}  // namespace profrt::command
