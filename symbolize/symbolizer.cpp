#include "symbolize/symbolizer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <list>
#include <utility>

#include "symbolize/open_module.h"
#include "symbolize/perf_map.h"

namespace profrt::symbolize {
namespace {

/// Each is a process. A run of many programs has more modules than this, but comes back to only a few of them.
constexpr std::size_t most_open_modules = 32;

/// One warning for all the modules that lack the same thing.
struct SharedWarning {
  std::string_view verb;
  std::string_view plural_verb;
  std::string_view rest;
  std::vector<std::string> modules = {};
  std::size_t position = 0;
};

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

class Symbolizer::Impl {
 public:
  explicit Impl(Options options) : options_(std::move(options)), warnings_(debug_dir_warnings(options_)) {}

  std::vector<InlineChain> resolve(const ModuleIdentity& module, std::span<const std::uint64_t> addresses) {
    if (addresses.empty()) return {};
    Naming naming = open(module).name(addresses);
    for (std::string& warning : naming.warnings) warn(std::move(warning));
    if (naming.lacks_symbols) add_to(stripped_, module);
    if (naming.lacks_lines) add_to(without_lines_, module);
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

  void add_to(SharedWarning& shared, const ModuleIdentity& module) {
    if (shared.modules.empty()) {
      shared.position = warnings_.size();
      warnings_.emplace_back();
    }
    const std::string name = std::filesystem::path(module.path).filename();
    if (std::ranges::count(shared.modules, name) == 0) shared.modules.push_back(name);
    warnings_[shared.position] =
        fmt::format("{} {} {}", fmt::join(shared.modules, ", "),
                    shared.modules.size() == 1 ? shared.verb : shared.plural_verb, shared.rest);
  }

  Options options_;
  std::list<OpenModule> modules_;  ///< The most recently used first.
  std::vector<std::string> warnings_;
  SharedWarning stripped_{
      "is", "are",
      "stripped, so some functions are shown as MODULE+0xSTART. For their names, install the debug package, set "
      "DEBUGINFOD_URLS, or pass --debug-dir with a folder that holds the debug file or the unstripped binary."};
  SharedWarning without_lines_{
      "has", "have",
      "no debug info, so source lines and inlined functions are not shown. Build with -g (Cargo: debug = \"limited\"), "
      "or pass --debug-dir with a folder that holds the debug file."};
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
