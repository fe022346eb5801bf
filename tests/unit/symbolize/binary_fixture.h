#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "symbolize/symbolizer.h"

namespace profrt::symbolize {

/// A scratch folder in which to build binaries and name their addresses. Paths are relative to it.
class BinaryFixture {
 public:
  BinaryFixture();
  BinaryFixture(const BinaryFixture&) = delete;
  BinaryFixture& operator=(const BinaryFixture&) = delete;
  ~BinaryFixture();

  /// Runs a shell command that must succeed, and returns its output. `$SRC` is the folder of test programs.
  std::string run(const std::string& command) const;

  /// Builds library.c as `lib.so`.
  void build_library(const std::string& flags = "") const;

  [[nodiscard]] std::string read(const std::string& file) const;
  void write(const std::string& file, const std::string& bytes) const;

  /// According to `nm`.
  [[nodiscard]] std::uint64_t address_of(const std::string& file, const std::string& symbol) const;

  /// What the runtime would record of the file now.
  [[nodiscard]] ModuleIdentity identify(const std::string& file) const;

  /// Each call has a new Symbolizer whose only debug folder is `debug`, and replaces `warnings` and `lacks_symbols`.
  std::vector<InlineChain> resolve(const ModuleIdentity& module, const std::vector<std::uint64_t>& addresses);
  std::string name_at(const ModuleIdentity& module, std::uint64_t address);

  /// Whether there is exactly one warning, and it contains `text`.
  [[nodiscard]] bool warned_only(const std::string& text) const;

  std::filesystem::path folder;
  std::vector<std::string> warnings;
  bool lacks_symbols = false;
};

[[nodiscard]] std::string bare_name(const std::string& module, std::uint64_t start);

/// `count` addresses from `start` on.
[[nodiscard]] std::vector<std::uint64_t> addresses_from(std::uint64_t start, std::size_t count);

}  // namespace profrt::symbolize
