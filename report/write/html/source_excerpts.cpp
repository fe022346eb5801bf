#include "report/write/html/source_excerpts.h"

#include <set>

#include "report/model/source_text.h"
#include "report/text/printable.h"

namespace profrt::writing {
namespace {

using model::lines_after;
using model::lines_before;

constexpr std::size_t longest_line = 300;

SourceExcerpt excerpt(const model::Profile& profile, model::Id file, const std::set<std::uint32_t>& anchors,
                      model::SourceText& source) {
  SourceExcerpt result{profile.files[file].path, source.is_edited(file), {}};
  for (const std::uint64_t anchor : anchors) {
    for (std::uint64_t line = anchor > lines_before ? anchor - lines_before : 1; line <= anchor + lines_after; ++line) {
      const auto number = static_cast<std::uint32_t>(line);
      if (result.lines.contains(number)) continue;
      if (const auto text = source.line(file, number)) result.lines[number] = text::fit_start(*text, longest_line);
    }
  }
  return result;
}

}  // namespace

std::vector<SourceExcerpt> source_excerpts(const model::Profile& profile, const Subset& subset, bool has_text) {
  std::vector<std::set<std::uint32_t>> anchors(subset.files.size());
  const auto anchor = [&](const auto& place) {
    if (has_text && place.file != model::none && place.line > 0)
      anchors[subset.files.at(place.file)].insert(place.line);
  };
  for (const model::Id frame : subset.frames.old_ids()) anchor(profile.frames[frame]);
  for (const model::Id function : subset.functions.old_ids()) anchor(profile.functions[function]);

  model::SourceText source(profile);
  std::vector<SourceExcerpt> excerpts;
  for (const model::Id file : subset.files.old_ids()) {
    excerpts.push_back(excerpt(profile, file, anchors[subset.files.at(file)], source));
  }
  return excerpts;
}

}  // namespace profrt::writing
