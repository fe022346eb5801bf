#include "symbolize/symbolizer.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <utility>

#include "symbolize/module_worker.h"
#include "symbolize/perf_map.h"

namespace profrt::symbolize {
namespace {

/// Each is a process. A run of many programs has more modules than this, but comes back to only a few of them.
constexpr std::size_t most_workers = 32;

std::vector<std::string> debug_dir_warnings(const Options& options) {
  std::vector<std::string> warnings;
  if (!options.debug_dirs) return warnings;
  for (const std::filesystem::path& folder : *options.debug_dirs) {
    std::error_code error;
    if (is_directory(folder, error)) continue;
    warnings.push_back(fmt::format("--debug-dir {} was not searched: {}. Name a folder that holds debug files.",
                                   folder.native(), error ? error.message() : "Not a directory"));
  }
  return warnings;
}

}  // namespace

Symbolication name_generated(std::uint32_t pid, std::uint64_t started_unix_ns, std::span<const std::uint64_t> addresses,
                             const Sysroot& sysroot) {
  const auto map = sysroot.confine(sysroot.local(fmt::format("/tmp/perf-{}.map", pid)));
  Symbolication result;
  result.chains = resolve_from_perf_map(map, started_unix_ns, addresses, result.warnings);
  result.lacks_binary = std::ranges::all_of(result.chains, [](const InlineChain& chain) { return chain[0].nameless; });
  return result;
}

class Symbolizer::Impl {
 public:
  explicit Impl(Options options) : options_(std::move(options)), warnings_(debug_dir_warnings(options_)) {}

  Symbolication name(const ModuleIdentity& module, std::span<const std::uint64_t> addresses) {
    return addresses.empty() ? Symbolication() : open(module).name(addresses);
  }

  void announce(const ModuleIdentity& module, std::span<const std::uint64_t> addresses) {
    if (!addresses.empty()) open(module).announce(addresses);
  }

  void add_warnings(const Symbolication& result) {
    for (const std::string& warning : result.warnings) warn(warning);
  }

  void add_warnings_of_generated_code(const Symbolication& result) {
    if (!result.warnings.empty() && !std::exchange(warned_of_generated_code_, true)) warn(result.warnings.front());
  }

  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  ModuleWorker& open(const ModuleIdentity& module) {
    const auto found = std::ranges::find(modules_, module, &ModuleWorker::identity);
    if (found != modules_.end()) {
      modules_.splice(modules_.begin(), modules_, found);
    } else {
      if (modules_.size() == most_workers) modules_.pop_back();
      modules_.emplace_front(module, options_);
    }
    return modules_.front();
  }

  void warn(std::string warning) {
    if (std::ranges::count(warnings_, warning) == 0) warnings_.push_back(std::move(warning));
  }

  Options options_;
  std::list<ModuleWorker> modules_;  ///< The most recently used first.
  std::vector<std::string> warnings_;
  bool warned_of_generated_code_ = false;
};

Symbolizer::Symbolizer(Options options) : impl_(std::make_unique<Impl>(std::move(options))) {}

Symbolizer::~Symbolizer() = default;

Symbolication Symbolizer::name(const ModuleIdentity& module, std::span<const std::uint64_t> addresses) {
  return impl_->name(module, addresses);
}

void Symbolizer::announce(const ModuleIdentity& module, std::span<const std::uint64_t> addresses) {
  impl_->announce(module, addresses);
}

void Symbolizer::add_warnings(const Symbolication& result) { impl_->add_warnings(result); }

void Symbolizer::add_warnings_of_generated_code(const Symbolication& result) {
  impl_->add_warnings_of_generated_code(result);
}

const std::vector<std::string>& Symbolizer::warnings() const { return impl_->warnings(); }

}  // namespace profrt::symbolize
