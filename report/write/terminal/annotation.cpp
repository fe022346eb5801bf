#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/analysis/subtrees.h"
#include "report/text/printable.h"
#include "report/write/terminal/instructions.h"
#include "report/write/terminal/views.h"

namespace profrt::writing {
namespace {

using model::Id;
using model::none;
using model::Profile;
using symbolize::LineRange;

constexpr std::size_t most_definitions = 3;
/// A longer stretch with no sample is cut.
constexpr std::uint32_t longest_gap = 24;

struct Weights {
  std::uint64_t charged = 0;
  std::uint64_t total = 0;
};

/// For each key, the weight of the samples that have it somewhere in their stack. A frame's key may be `none`.
std::vector<std::uint64_t> totals_by(const Profile& profile, const std::vector<Id>& key_of_frame, std::size_t count) {
  return analysis::totals_by_key(profile, profile.samples, count,
                                 [&](Id stack) { return key_of_frame[profile.stacks[stack].frame]; });
}

/// Code from another file, as from a macro, has no line here.
std::map<LineRange, Weights> weigh_lines(const Profile& profile, const std::vector<bool>& chosen, Id file) {
  std::map<LineRange, Id> numbers;
  std::vector<Id> keys(profile.frames.size(), none);
  for (Id id = 0; id < keys.size(); ++id) {
    const model::Frame& frame = profile.frames[id];
    if (chosen[frame.function])
      keys[id] = numbers.try_emplace(frame.file == file ? frame.lines() : LineRange(), numbers.size()).first->second;
  }
  const std::vector<std::uint64_t> totals = totals_by(profile, keys, numbers.size());
  std::vector<std::uint64_t> charged(totals.size());
  const analysis::UserCalls calls(profile);
  for (const model::Sample& sample : profile.samples) {
    const Id last = analysis::self_stack(profile, sample);
    Id key = keys[profile.stacks[last].frame];
    if (key == none && calls[last].site != none) key = keys[profile.stacks[calls[last].site].frame];
    if (key != none) charged[key] += sample.weight;
  }
  std::map<LineRange, Weights> lines;
  for (const auto& [range, key] : numbers) {
    if (totals[key] != 0) lines[range] = {charged[key], totals[key]};
  }
  return lines;
}

/// From its declaration to the end of what is indented under that.
LineRange extent_of(std::uint32_t declared, const std::map<LineRange, Weights>& lines, Id file,
                    model::SourceText& text) {
  LineRange extent{declared, declared};
  for (const auto& [range, weights] : lines) {
    if (range.empty()) continue;
    extent = {extent.empty() ? range.first : std::min(extent.first, range.first), std::max(extent.last, range.last)};
  }
  const std::size_t margin = text.line(file, extent.first).value_or("").find_first_not_of(' ');
  for (std::uint32_t next = extent.last + 1; const auto line = text.line(file, next); ++next) {
    const std::size_t indentation = line->find_first_not_of(' ');
    if (indentation == std::string_view::npos) continue;
    if (indentation > margin || (*line)[indentation] == '}') extent.last = indentation >= margin ? next : extent.last;
    if (indentation <= margin) break;
  }
  return extent;
}

void write_source(const Profile& profile, const analysis::Definition& definition, const std::vector<bool>& chosen,
                  model::SourceText& text, Page& page) {
  const auto [name, file] = definition;
  if (file == none)
    return page.note(fmt::format("{} has no source lines: no debug info says where it is written.", name));
  std::uint32_t declared = 0;
  for (Id id = 0; id < chosen.size(); ++id) {
    const std::uint32_t line = profile.functions[id].line;
    if (chosen[id] && line != 0 && (declared == 0 || line < declared)) declared = line;
  }
  const std::map<LineRange, Weights> lines = weigh_lines(profile, chosen, file);
  const Figures figures(profile);
  const auto row_of = [&](const Weights& weights, std::string number, std::string_view words) {
    return Row{{weights.charged != 0 ? figures.weight(weights.charged) : "",
                weights.total != 0 ? figures.weight(weights.total) : "",
                weights.total != 0 ? figures.share(weights.total) : "", std::move(number)},
               std::string(words),
               "",
               weights.total != 0 ? Style::plain : Style::faint};
  };

  std::vector<Row> rows;
  bool lacks_text = false;
  const LineRange extent = extent_of(declared, lines, file, text);
  for (std::uint32_t line = extent.first, last_sampled = line; extent.contains(line); ++line) {
    const auto own = lines.find({line, line});
    const auto next = std::find_if(lines.lower_bound({line, line}), lines.end(),
                                   [](const auto& each) { return each.first.is_one_line(); });
    if (own != lines.end()) last_sampled = line;
    const std::uint32_t resume = next != lines.end() ? next->first.first : extent.last + longest_gap / 2 + 1;
    if (page.layout().top != 0 && line - last_sampled > longest_gap / 2 && resume - line > longest_gap / 2) {
      rows.push_back(row_of({}, "…", ""));
      line = resume - longest_gap / 2 - 1;
      continue;
    }
    const std::optional<std::string_view> source = text.line(file, line);
    lacks_text |= !source && own != lines.end();
    if (source || own != lines.end())
      rows.push_back(row_of(own != lines.end() ? own->second : Weights(), std::to_string(line), source.value_or("")));
  }
  for (const auto& [range, weights] : lines) {
    if (range.empty()) rows.push_back(row_of(weights, "", "(no line of this file)"));
    if (!range.empty() && !range.is_one_line())
      rows.push_back(row_of(weights, lines_text(range), "(one of these lines)"));
  }
  const std::string& path = profile.files[file].path;
  page.table({{"Charged", "Total", "%", "Line"}, fmt::format("{}, in {}", name, text::base_name(path))}, rows);
  if (!lacks_text) return;
  page.note(text.is_edited(file)
                ? fmt::format(
                      "{} changed after the program was built, so its text is not shown. Build and record again.", path)
                : fmt::format("{} cannot be read here, so its text is not shown.", path));
}

}  // namespace

void write_annotations(const Profile& profile, const std::vector<bool>& chosen, const symbolize::Options* symbols,
                       Page& page) {
  // The name of a library's specialization holds that of the user's function, which is then the one that was meant.
  const auto is_users = [&](Id id) { return profile.functions[id].category == model::FrameCategory::user; };
  bool has_users = false;
  for (Id id = 0; id < chosen.size(); ++id) has_users |= chosen[id] && is_users(id);
  const auto is_wanted = [&](Id id) {
    return chosen[id] && (!has_users || symbols != nullptr || is_users(id) || profile.functions[id].file != none);
  };

  std::map<analysis::Definition, Id> numbers;
  std::vector<analysis::Definition> definitions;
  for (Id id = 0; id < chosen.size(); ++id) {
    const analysis::Definition definition = analysis::definition_of(profile.functions[id]);
    if (is_wanted(id) && numbers.try_emplace(definition, numbers.size()).second) definitions.push_back(definition);
  }
  std::vector<Id> of_function(chosen.size(), none);
  for (Id id = 0; id < chosen.size(); ++id) {
    if (const auto number = numbers.find(analysis::definition_of(profile.functions[id])); number != numbers.end())
      of_function[id] = number->second;
  }
  std::vector<Id> of_frame(profile.frames.size());
  std::ranges::transform(profile.frames, of_frame.begin(),
                         [&](const model::Frame& frame) { return of_function[frame.function]; });
  const std::vector<Id> order = ranked(totals_by(profile, of_frame, definitions.size()));

  model::SourceText text(profile);
  const std::size_t shown = page.layout().top == 0 ? order.size() : std::min(order.size(), most_definitions);
  for (const Id number : std::span(order).first(shown)) {
    std::vector<bool> parts(chosen.size());
    for (Id id = 0; id < parts.size(); ++id) parts[id] = of_function[id] == number;
    write_source(profile, definitions[number], parts, text, page);
    if (symbols != nullptr) write_instructions(profile, parts, *symbols, text, page);
  }
  page.more_rows(order.size() - shown);
}

}  // namespace profrt::writing
