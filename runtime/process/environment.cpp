#include "runtime/process/environment.h"

#include <sys/auxv.h>

#include <csignal>
#include <initializer_list>

#include "runtime/libc/loader.h"
#include "runtime/libc/process.h"
#include "runtime/os/proc.h"
#include "runtime/process/engines.h"

namespace profrt::process {
namespace {

std::string_view trim(std::string_view text) noexcept {
  constexpr std::string_view spaces = " \t\r\n";
  text = base::skip(text, text.find_first_not_of(spaces));
  return base::first(text, text.find_last_not_of(spaces) + 1);
}

/// `words` are in lower case.
bool is_one_of(std::string_view value, std::initializer_list<std::string_view> words) noexcept {
  const auto same = [](char given, char wanted) {
    return (given >= 'A' && given <= 'Z' ? given + 'a' - 'A' : given) == wanted;
  };
  return std::ranges::any_of(words, [&](std::string_view word) { return std::ranges::equal(trim(value), word, same); });
}

bool means_on(std::string_view value) noexcept { return is_one_of(value, {"1", "true", "on", "yes"}); }

class Reader {
 public:
  explicit Reader(recording::Console& console) noexcept : console_(console) {}

  bool flag(std::string_view name) noexcept {
    const std::string_view value = variable(name);
    if (!means_on(value) && !means_off(value)) complain(console_, name, value, "1 or 0", "Using 0");
    return means_on(value);
  }

  /// 0 unless it is set and valid.
  std::uint64_t number(std::string_view name, std::uint64_t largest, std::uint64_t usual) noexcept {
    const std::string_view value = trim(variable(name));
    const std::uint64_t number = base::parse_number(value).value_or(0);
    if (number >= 1 && number <= largest) return number;
    if (value.empty()) return 0;
    base::Text<64> accepted;
    base::Text<64> consequence;
    complain(console_, name, value, (accepted << "a whole number from 1 to " << largest).view(),
             (consequence << "Using " << usual).view());
    return 0;
  }

  std::uint64_t keep_ns() noexcept {
    const std::string_view value = trim(variable("PROFRT_KEEP"));
    if (means_off(value)) return 0;
    const std::string_view digits = base::first(value, value.find_first_not_of("0123456789"));
    const std::string_view unit = base::skip(value, digits.size());
    const std::uint64_t seconds = is_one_of(unit, {"s", "sec"})   ? 1
                                  : is_one_of(unit, {"m", "min"}) ? 60
                                  : is_one_of(unit, {"h"})        ? 3600
                                  : is_one_of(unit, {"d"})        ? 86'400
                                                                  : 0;
    const std::uint64_t count = base::parse_number(digits).value_or(0);
    if (seconds != 0 && count != 0 && count <= 1'000'000'000 / seconds) return count * seconds * os::ns_per_second;
    complain(console_, "PROFRT_KEEP", value, "a whole number with a unit, such as 30s, 10m, 6h or 2d", "Using 1h");
    return 3600 * os::ns_per_second;
  }

  recording::ClockChoice clock() noexcept {
    const std::string_view value = variable("PROFRT_CLOCK");
    if (is_one_of(value, {"perf"})) return recording::ClockChoice::perf;
    if (is_one_of(value, {"posix"})) return recording::ClockChoice::posix;
    if (!is_one_of(value, {"", "auto"})) complain(console_, "PROFRT_CLOCK", value, "auto, perf or posix", "Using auto");
    return recording::ClockChoice::automatic;
  }

  int signal() noexcept {
    const std::string_view value = variable("PROFRT_SIGNAL");
    if (is_one_of(value, {"urg", "sigurg", "23"})) return SIGURG;
    if (is_one_of(value, {"winch", "sigwinch", "28"})) return SIGWINCH;
    if (is_one_of(value, {"prof", "sigprof", "27"})) return SIGPROF;
    if (is_one_of(value, {"vtalrm", "sigvtalrm", "26"})) return SIGVTALRM;
    if (!is_one_of(value, {"", "auto"})) {
      complain(console_, "PROFRT_SIGNAL", value, "auto, SIGURG, SIGWINCH, SIGPROF or SIGVTALRM", "Using auto");
    }
    return 0;
  }

  std::uint64_t run_id() noexcept {
    const std::string_view value = trim(variable("PROFRT_RUN"));
    const std::optional<std::uint64_t> id = base::parse_number(value, 16);
    if (!id && !value.empty())
      complain(console_, "PROFRT_RUN", value, "up to 16 hexadecimal digits", "Starting a new run");
    return id.value_or(0);
  }

 private:
  recording::Console& console_;
};

/// Whether a process was started with profiling on, and with the same PROFRT_OUT as this one.
bool shares_our_variables(std::uint32_t pid) noexcept {
  base::Text<64> path;
  bool is_on = false;
  bool has_same_folder = trim(variable("PROFRT_OUT")).empty();
  os::File((path << "/proc/" << pid << "/environ").c_str()).for_each_field('\0', [&](std::string_view value) {
    const std::string_view name = base::take_field(value, '=');
    if (name == "PROFRT" || name == "PROFRT_KEEP") is_on |= !means_off(value);
    if (name == "PROFRT_OUT") has_same_folder = trim(value) == trim(variable("PROFRT_OUT"));
    return true;
  });
  return is_on && has_same_folder;
}

/// The folder of a profiled parent, which may have started somewhere else. We may not add to a child's environment, but
/// the child can see the parent's profile among its mappings.
bool find_folder_of_parent(base::Path& folder) noexcept {
  std::uint32_t pid = os::syscall(SYS_getppid);
  for (int generation = 0; generation < 4 && folder.view().empty() && shares_our_variables(pid); ++generation) {
    base::Text<64> maps;
    os::for_each_mapped_file((maps << "/proc/" << pid << "/maps").c_str(),
                             [&](os::AddressRange, std::string_view path) {
                               if (path.ends_with(".profrt")) folder << base::first(path, path.rfind('/'));
                               return folder.view().empty();
                             });
    pid = os::process_status(pid).value_or(os::ProcessStatus{}).parent;
  }
  return !folder.view().empty();
}

void make_absolute(std::string_view folder, base::Path& path) noexcept {
  char current[4096] = {};
  if (!folder.starts_with('/') && os::syscall(SYS_getcwd, current, sizeof current) > 0)
    path << current << (current[1] != '\0' ? "/" : "");
  while (folder.size() > 1 && folder.ends_with('/')) folder.remove_suffix(1);
  path << folder;
}

[[gnu::noinline]] bool is_elsewhere_now(std::string_view named, std::string_view folder, bool parent_stays) noexcept {
  base::Path path;
  make_absolute(named, path);
  if (path.view() == folder) return false;
  path.clear();
  return !parent_stays || !find_folder_of_parent(path);
}

std::string_view value_in(char* const environment[], std::string_view name) noexcept {
  for (char* const* entry = environment; entry != nullptr && *entry != nullptr; ++entry) {
    if (**entry != name[0]) continue;
    std::string_view value = *entry;
    if (base::take_field(value, '=') == name) return value;
  }
  return {};
}

}  // namespace

std::string_view variable(std::string_view name) noexcept {
  const std::string_view value = value_in(libc::environment(), name);
  return value.empty() || libc::auxiliary_value(AT_SECURE) == 0 ? value : std::string_view();
}

bool means_off(std::string_view value) noexcept { return is_one_of(value, {"", "0", "false", "off", "no"}); }

std::optional<recording::Modes> parse_modes(std::string_view value) noexcept {
  recording::Modes modes;
  for (std::size_t left = std::ranges::count(value, ',') + 1; left > 0; --left) {
    const std::string_view word = base::take_field(value, ',');
    const auto* const name = std::ranges::find_if(
        mode_names, [&](std::string_view each) { return is_one_of(means_on(word) ? "cpu" : word, {each}); });
    if (name == mode_names.end()) return std::nullopt;
    const auto mode = static_cast<format::Mode>(name - mode_names.begin());
    if (modes.all == 0) modes.first = mode;
    modes.all |= format::set_of(mode);
  }
  return modes;
}

void complain(recording::Console& console, std::string_view name, std::string_view value, std::string_view accepted,
              std::string_view consequence) noexcept {
  recording::Message message;
  message << name << " must be " << accepted << ", not \"" << base::first(value, 80) << "\". " << consequence << ".";
  console.say(message.view());
}

std::string_view wanted_modes(char* const environment[]) noexcept {
  const std::string_view modes = value_in(environment, "PROFRT");
  return trim(modes).empty() && !means_off(value_in(environment, "PROFRT_KEEP")) ? "cpu" : modes;
}

std::string_view wanted_modes() noexcept {
  const std::string_view modes = wanted_modes(libc::environment());
  return modes.empty() || libc::auxiliary_value(AT_SECURE) == 0 ? modes : std::string_view();
}

bool means_standby(std::string_view value) noexcept { return is_one_of(value, {"standby"}); }

bool asks_for_profile(char* const environment[]) noexcept { return !means_off(wanted_modes(environment)); }

void fill_in_defaults(recording::Settings& settings) noexcept {
  const bool is_ring = settings.keep_ns != 0;
  // Watching waits has its own cost, which fewer signals make up for.
  const bool is_only_for_waits = settings.modes.has(format::Mode::wall) && !settings.modes.has(format::Mode::cpu);
  if (settings.hz == 0) settings.hz = is_ring ? 100 : is_only_for_waits ? 300 : 1000;
  if (settings.heap_sample_bytes == 0) settings.heap_sample_bytes = is_ring ? 2 << 20 : 512 << 10;
  if (settings.max_file_bytes == 0) settings.max_file_bytes = 512 << 20;
}

bool would_lose_folder(char* const environment[], std::string_view folder, bool parent_stays) noexcept {
  std::string_view named = trim(value_in(environment, "PROFRT_OUT"));
  if (named.empty()) named = "profrt-out";
  while (named.size() > 1 && named.ends_with('/')) named.remove_suffix(1);
  if (!asks_for_profile(environment) || named.starts_with('/') || !folder.ends_with(named)) return false;
  return is_elsewhere_now(named, folder, parent_stays);
}

void read_settings(recording::Settings& settings, std::string_view folder, recording::Console& console) noexcept {
  Reader read(console);
  settings.keep_ns = read.keep_ns();
  recording::Settings usual;
  usual.modes = settings.modes;
  usual.keep_ns = settings.keep_ns;
  fill_in_defaults(usual);
  settings.clock = read.clock();
  settings.hz = static_cast<std::uint32_t>(read.number("PROFRT_HZ", recording::highest_hz, usual.hz));
  // The perf clock costs something at every context switch, and a ring's own rate does not need it.
  if (settings.keep_ns != 0 && settings.hz <= usual.hz && settings.clock == recording::ClockChoice::automatic)
    settings.clock = recording::ClockChoice::mostly_posix;
  settings.signal = read.signal();
  settings.heap_sample_bytes = read.number("PROFRT_HEAP_BYTES", std::uint64_t{1} << 40, usual.heap_sample_bytes);
  settings.max_file_bytes = read.number("PROFRT_MAX_MB", 1 << 20, usual.max_file_bytes >> 20) << 20;
  settings.run_id = read.run_id();
  settings.starts_paused = read.flag("PROFRT_PAUSED");
  settings.quiet = read.flag("PROFRT_QUIET");

  // The first process of the run has said where its profiles are.
  if (folder.empty() && settings.run_id == 0 && find_folder_of_parent(settings.folder)) {
    settings.quiet = true;
    return;
  }
  if (folder.empty()) folder = trim(variable("PROFRT_OUT"));
  make_absolute(folder.empty() ? "profrt-out" : folder, settings.folder);
}

}  // namespace profrt::process
