#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "report/output/views.h"
#include "report/text/printable.h"
#include "report/text/source_files.h"

namespace profrt::output {

using model::Id;
using model::none;

void write_lines(const model::Profile& profile, Page& page) {
  constexpr std::size_t longest_text = 100;
  // Line 0 of this table stands for frames that have none.
  std::vector<model::Frame> lines(1);
  std::map<std::pair<Id, std::uint32_t>, Id> known;
  std::vector<Id> line_of_frame;
  for (const model::Frame& frame : profile.frames) {
    Id line = 0;
    if (frame.file != none && frame.line != 0)
      line = known.try_emplace({frame.file, frame.line}, lines.size()).first->second;
    if (line == lines.size()) lines.push_back(frame);
    line_of_frame.push_back(line);
  }

  std::vector<Id> keys(profile.stacks.size());
  std::ranges::transform(profile.stacks, keys.begin(),
                         [&](const model::Stack& stack) { return line_of_frame[stack.frame]; });
  std::vector<std::uint64_t> self(lines.size());
  for (const model::Sample& sample : profile.samples) self[keys[self_stack(profile, sample)]] += sample.weight;
  std::vector<std::uint64_t> total(lines.size());
  const std::vector<std::uint64_t> weights = subtree_weights(profile, profile.samples);
  const std::vector<bool> counts = outermost(profile.stacks, keys, lines.size());
  for (Id id = 0; id < keys.size(); ++id) total[keys[id]] += counts[id] ? weights[id] : 0;
  const std::uint64_t unplaced = std::exchange(self[0], 0);

  const Figures figures(profile);
  text::SourceFiles sources;
  std::vector<Row> rows;
  for (const Id id : ranked(self)) {
    const std::string& file = profile.files[lines[id].file];
    const bool is_shown = page.layout().top == 0 || rows.size() < page.layout().top;
    std::string_view source = is_shown ? sources.line(file, lines[id].line) : "";
    source.remove_prefix(std::min(source.find_first_not_of(' '), source.size()));
    rows.push_back({{figures.weight(self[id]), figures.share(self[id]), figures.weight(total[id])},
                    fmt::format("{}:{}", text::base_name(file), lines[id].line),
                    source.empty() ? fmt::format("(in {})", profile.functions[lines[id].function].name)
                                   : text::fit_start(source, longest_text)});
  }
  if (!rows.empty()) page.top_table({{"Self", "%", "Total"}, "Line"}, std::move(rows));
  if (unplaced == 0) return;
  page.blank_line();
  page.paragraph(
      fmt::format(
          "{} ({}) has no source line. Build with -g, or charge libraries to their callers with --just-my-code.",
          figures.weight(unplaced), figures.share(unplaced)),
      Style::faint);
}

}  // namespace profrt::output
