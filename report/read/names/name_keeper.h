#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "report/model/profile.h"
#include "report/read/names/store.h"
#include "symbolize/symbolizer.h"

namespace profrt::reading {

/// Chooses between the names that a module's files give today and those that were kept, and keeps the better.
///
/// Of two that are as good the kept one wins, since it was read nearer to the run: Lean's lines come from files that a
/// build replaces even when the binary stays.
class NameKeeper {
 public:
  /// `key` stands for the module's content. `settings` is as in Module.
  NameKeeper(Store::Entry& entry, const std::string& key, std::string settings, symbolize::Sysroot sysroot = {})
      : entry_(entry), kept_(entry.run.modules[key]), settings_(std::move(settings)), sysroot_(std::move(sysroot)) {}

  /// `today` has a chain for each address. The result's warnings are those of the names that it holds.
  [[nodiscard]] symbolize::Symbolication choose(std::span<const std::uint64_t> addresses,
                                                symbolize::Symbolication today);

  /// The version of a source file that the module was built from, with no lines. `path` is as it was recorded, and the
  /// result has the path on this machine.
  [[nodiscard]] model::SourceFile source(const std::string& path, std::uint64_t built_unix_ns,
                                         std::uint64_t started_unix_ns);

  [[nodiscard]] bool knows_source(const std::string& path) const { return kept_.sources.contains(path); }

  /// Notes that the file is another version, whatever its dates say.
  void distrust(const std::string& path) {
    kept_.sources[path].modified_ns = model::SourceFile::overwritten;
    entry_.is_changed = true;
  }

  /// Notes a line whose text is worth keeping, in a file that `source` was asked for.
  void want_line(const std::string& path, std::uint32_t line) { wanted_[path].push_back(line); }

  /// Keeps the text around the wanted lines. Returns what is kept of those files that have changed since.
  [[nodiscard]] std::vector<model::SourceFile> keep_lines();

 private:
  Store::Entry& entry_;
  Module& kept_;
  std::string settings_;
  symbolize::Sysroot sysroot_;
  std::map<std::string, std::vector<std::uint32_t>> wanted_;
};

/// Equal for two modules of one run if they are the same code under the same path.
[[nodiscard]] std::string key_of(const symbolize::ModuleIdentity& module);

[[nodiscard]] std::string settings_of(const symbolize::Options& options);

}  // namespace profrt::reading
