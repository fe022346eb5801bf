#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "report/model/profile.h"
#include "report/write/subset.h"

namespace profrt::writing {

/// The part of a source file that is near a sampled line or a sampled function's declaration.
struct SourceExcerpt {
  std::string path;
  bool changed = false;  ///< The file on disk is another version, so `lines` has only what was kept of this one.
  std::map<std::uint32_t, std::string> lines;
};

/// One for each of the subset's files. A file has no lines if it cannot be read, or without `has_text`.
[[nodiscard]] std::vector<SourceExcerpt> source_excerpts(const model::Profile& profile, const Subset& subset,
                                                         bool has_text);

}  // namespace profrt::writing
