#include "symbolize/symbolizer.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <utility>

#include "symbolize/open_module.h"
#include "symbolize/perf_map.h"

namespace profrt::symbolize {
namespace {

/// Each is a process. A run of many programs has more modules than this, but comes back to only a few of them.
constexpr std::size_t most_open_modules = 32;

}  // namespace

class Symbolizer::Impl {
 public:
  explicit Impl(Options options) : options_(std::move(options)) {}

  std::vector<InlineChain> resolve(const ModuleIdentity& module, std::span<const std::uint64_t> addresses) {
    if (addresses.empty()) return {};
    Naming naming = open(module).name(addresses);
    for (std::string& warning : naming.warnings) warn(std::move(warning));
    if (naming.lacks_symbols) warn_of_stripped(std::filesystem::path(module.path).filename());
    return std::move(naming.chains);
  }

  /// A run of many processes gets this warning for the first of them only.
  std::vector<InlineChain> resolve_generated(std::uint32_t pid, std::uint64_t started_unix_ns,
                                             std::span<const std::uint64_t> addresses) {
    std::vector<std::string> complaints;
    auto chains = resolve_from_perf_map(fmt::format("/tmp/perf-{}.map", pid), started_unix_ns, addresses, complaints);
    if (!complaints.empty() && !std::exchange(warned_of_generated_code_, true)) warn(std::move(complaints.front()));
    return chains;
  }

  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  OpenModule& open(const ModuleIdentity& module) {
    const auto found = std::ranges::find(modules_, module, &OpenModule::identity);
    if (found != modules_.end()) {
      modules_.splice(modules_.begin(), modules_, found);
    } else {
      if (modules_.size() == most_open_modules) modules_.pop_back();
      modules_.emplace_front(module, options_);
    }
    return modules_.front();
  }

  void warn(std::string warning) {
    if (std::ranges::count(warnings_, warning) == 0) warnings_.push_back(std::move(warning));
  }

  /// All stripped modules share one warning, which grows.
  void warn_of_stripped(const std::string& name) {
    if (stripped_.empty()) {
      stripped_warning_ = warnings_.size();
      warnings_.emplace_back();
    }
    if (std::ranges::count(stripped_, name) == 0) stripped_.push_back(name);
    warnings_[stripped_warning_] = fmt::format(
        "{} {} stripped, so some functions are shown as MODULE+0xSTART. For their names, install the debug package, "
        "set "
        "DEBUGINFOD_URLS, or pass --debug-dir with a folder that holds the debug file or the unstripped binary.",
        fmt::join(stripped_, ", "), stripped_.size() == 1 ? "is" : "are");
  }

  Options options_;
  std::list<OpenModule> modules_;  ///< The most recently used first.
  std::vector<std::string> warnings_;
  std::vector<std::string> stripped_;
  std::size_t stripped_warning_ = 0;
  bool warned_of_generated_code_ = false;
};

Symbolizer::Symbolizer(Options options) : impl_(std::make_unique<Impl>(std::move(options))) {}

Symbolizer::~Symbolizer() = default;

std::vector<InlineChain> Symbolizer::resolve(const ModuleIdentity& module, std::span<const std::uint64_t> addresses) {
  return impl_->resolve(module, addresses);
}

std::vector<InlineChain> Symbolizer::resolve_generated(std::uint32_t pid, std::uint64_t started_unix_ns,
                                                       std::span<const std::uint64_t> addresses) {
  return impl_->resolve_generated(pid, started_unix_ns, addresses);
}

const std::vector<std::string>& Symbolizer::warnings() const { return impl_->warnings(); }

}  // namespace profrt::symbolize
