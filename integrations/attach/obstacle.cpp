#include "integrations/attach/obstacle.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "integrations/launch/words.h"
#include "report/read/recording/live_processes.h"
#include "report/text/printable.h"
#include "symbolize/inspect.h"

namespace profrt::attach {
namespace {

namespace fs = std::filesystem;

fs::path in_proc(std::uint32_t pid, const char* name) { return fmt::format("/proc/{}/{}", pid, name); }

bool has_runtime(std::uint32_t pid) {
  std::ifstream maps(in_proc(pid, "maps"));
  for (std::string line; std::getline(maps, line);) {
    if (line.find("/libprofrt-") != std::string::npos) return true;
  }
  try {
    const symbolize::Inspection found = symbolize::inspect(in_proc(pid, "exe"));
    return found.binary.has_runtime || std::ranges::any_of(found.libraries, &symbolize::BinaryFacts::has_runtime);
  } catch (const symbolize::InspectError&) {
    return false;
  }
}

}  // namespace

bool was_started_in_standby(std::uint32_t pid) {
  std::ifstream environment(in_proc(pid, "environ"));
  for (std::string entry; std::getline(environment, entry, '\0');) {
    if (entry == "PROFRT=standby") return true;
  }
  return false;
}

std::string why_not_listening(std::uint32_t pid) {
  if (!reading::live_process(pid)) return fmt::format("there is no process {}.", pid);
  std::string name;
  std::getline(std::ifstream(in_proc(pid, "comm")), name);
  const std::string who = fmt::format("process {} ({})", pid, text::printable(name));
  if (!std::ifstream(in_proc(pid, "maps")))
    return who +
           " is not standing by, and only its user or root can see why. It has to be started with PROFRT=standby.";
  if (const std::vector<fs::path> files = reading::mapped_profiles(pid); !files.empty()) {
    return fmt::format(
        "{} is recording already. To read its last half minute, run: {}", who,
        text::printable(launch::shell_line({"profrt-report", "--from", "-30s", files.front().parent_path()})));
  }
  if (!has_runtime(pid)) {
    return who +
           " does not have profrt's runtime, which cannot be added while it runs. Start it with `profrt record "
           "--standby "
           "-- COMMAND`, or link it with -lprofrt and start it with PROFRT=standby.";
  }
  if (!was_started_in_standby(pid))
    return who + " has profrt's runtime, but that is off. Start it with PROFRT=standby.";
  return who +
         " was started with PROFRT=standby, but has no thread that listens. Its seccomp filter or its limit on threads "
         "forbids one, or it was not forked through libc's fork.";
}

}  // namespace profrt::attach
