#pragma once

// What a report needs from outside a recording, kept so that the next edit or build cannot take it away.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "symbolize/symbolizer.h"

namespace profrt::reading {

/// A source file as it was compiled.
struct Source {
  std::uint64_t modified_ns = 0;  ///< See model::SourceFile.
  std::map<std::uint32_t, std::string> lines;
};

struct Module {
  std::string settings;  ///< All that names depend on beside the files: the release, and where debug files were sought.
  std::map<std::uint64_t, symbolize::InlineChain> chains;  ///< By address.
  std::vector<std::string> warnings;
  bool lacks_symbols = false;
  std::map<std::string, Source> sources;  ///< By path.
};

/// What a benchmark harness gave as the time of one iteration.
struct Timing {
  std::string name;
  double iteration_ns = 0;
  std::uint32_t pid = 0;          ///< 0 for libtest, whose output names no process.
  std::uint64_t end_unix_ns = 0;  ///< 0 for libtest.

  friend bool operator==(const Timing&, const Timing&) = default;
};

/// For all the processes of one run.
struct Run {
  std::map<std::string, Module> modules;  ///< By a key that stands for the module's content.
  std::vector<Timing> timings;
};

/// The bytes that docs/file-format.md describes, before compression.
[[nodiscard]] std::string encode(const Run& run);

/// Nothing if the bytes are damaged.
[[nodiscard]] std::optional<Run> decode(std::string_view bytes);

}  // namespace profrt::reading
