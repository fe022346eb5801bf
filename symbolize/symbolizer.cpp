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

Naming name_generated(std::uint32_t pid, std::uint64_t started_unix_ns, std::span<const std::uint64_t> addresses) {
  Naming naming;
  naming.chains =
      resolve_from_perf_map(fmt::format("/tmp/perf-{}.map", pid), started_unix_ns, addresses, naming.warnings);
  naming.lacks_binary = std::ranges::all_of(naming.chains, [](const InlineChain& chain) { return chain[0].nameless; });
  return naming;
}

class Symbolizer::Impl {
 public:
  explicit Impl(Options options) : options_(std::move(options)), warnings_(debug_dir_warnings(options_)) {}

  Naming name(const ModuleIdentity& module, std::span<const std::uint64_t> addresses) {
    return addresses.empty() ? Naming() : open(module).name(addresses);
  }

  void add_warnings(const ModuleIdentity& module, const Naming& naming) {
    for (const std::string& warning : naming.warnings) warn(warning);
    if (naming.lacks_symbols) warn_of_stripped(module);
  }

  void add_warnings_of_generated_code(const Naming& naming) {
    if (!naming.warnings.empty() && !std::exchange(warned_of_generated_code_, true)) warn(naming.warnings.front());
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

  /// One warning names them all.
  void warn_of_stripped(const ModuleIdentity& module) {
    if (stripped_.empty()) {
      stripped_warning_ = warnings_.size();
      warnings_.emplace_back();
    }
    const std::string name = std::filesystem::path(module.path).filename();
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
  Naming naming = name(module, addresses);
  add_warnings(module, naming);
  return std::move(naming.chains);
}

Naming Symbolizer::name(const ModuleIdentity& module, std::span<const std::uint64_t> addresses) {
  return impl_->name(module, addresses);
}

void Symbolizer::add_warnings(const ModuleIdentity& module, const Naming& naming) {
  impl_->add_warnings(module, naming);
}

void Symbolizer::add_warnings_of_generated_code(const Naming& naming) { impl_->add_warnings_of_generated_code(naming); }

const std::vector<std::string>& Symbolizer::warnings() const { return impl_->warnings(); }

}  // namespace profrt::symbolize
