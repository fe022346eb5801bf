#include "report/analysis/lines.h"

#include <algorithm>
#include <map>
#include <set>

#include "report/analysis/subtrees.h"
#include "report/analysis/totals.h"

namespace profrt::analysis {
namespace {

/// For each frame, whether the stack of one of the samples has it.
std::vector<bool> frames_of(const model::Profile& profile, std::span<const model::Sample> samples) {
  std::vector<bool> used(profile.frames.size());
  for_each_subtree(profile, samples, [&](Id id, std::uint64_t weight) {
    if (weight > 0) used[profile.stacks[id].frame] = true;
  });
  return used;
}

bool has_line(const model::Frame& frame) { return frame.file != none && frame.line != 0; }

class LineTable {
 public:
  LineTable(const model::Profile& profile, model::SourceText& text) : profile_(profile), text_(text) {}

  /// For each frame, its entry in `lines`, or `none`.
  std::vector<Id> add_current() {
    std::vector<Id> ids(profile_.frames.size(), none);
    const std::vector<bool> used = frames_of(profile_, profile_.samples);
    for (Id id = 0; id < ids.size(); ++id) {
      const model::Frame& frame = profile_.frames[id];
      if (!used[id] || !has_line(frame)) continue;
      ids[id] = find_or_add(frame, false);
      current_files_.insert(frame.file);
      current_[frame.function][frame.line] = ids[id];
    }
    return ids;
  }

  std::vector<Id> add_base(std::span<const model::Sample> samples) {
    std::vector<Id> ids(profile_.frames.size(), none);
    const std::vector<bool> used = frames_of(profile_, samples);
    // By function and text: the frames on each line that has that text.
    std::map<std::pair<Id, std::uint16_t>, std::map<std::uint32_t, std::vector<Id>>> to_pair;
    for (Id id = 0; id < ids.size(); ++id) {
      const model::Frame& frame = profile_.frames[id];
      if (!used[id] || !has_line(frame)) continue;
      const bool is_same_version = current_files_.contains(frame.file) &&
                                   profile_.files[frame.file].modified_ns != model::SourceFile::overwritten;
      const auto checksum = is_same_version ? std::nullopt : text_.checksum(frame.file, frame.line);
      if (checksum) {
        to_pair[{frame.function, *checksum}][frame.line].push_back(id);
        continue;
      }
      ids[id] = find_or_add(frame, true);
      if (!is_same_version) give_up_on(frame);
    }
    for (const auto& [key, old_lines] : to_pair) pair_up(key.first, key.second, old_lines, ids);
    for (LineTotals& line : lines) line.is_incomparable = incomparable_.contains(profile_.files[line.place.file].path);
    return ids;
  }

  std::vector<LineTotals> lines;

 private:
  Id find_or_add(const model::Frame& frame, bool is_base) {
    const auto [entry, is_new] = by_place_.try_emplace({frame.file, frame.lines()}, lines.size());
    if (is_new) lines.push_back({.place = frame, .is_only_in_base = is_base});
    return entry->second;
  }

  /// The lines of a function that the other side lacks need no pairing.
  void give_up_on(const model::Frame& frame) {
    const auto namesakes = current_.find(frame.function);
    if (namesakes == current_.end()) return;
    incomparable_.insert(profile_.files[frame.file].path);
    for (const auto& [number, id] : namesakes->second) incomparable_.insert(profile_.files[lines[id].place.file].path);
  }

  /// Lines of one text in one function pair up in their order. If their number differs, each takes the nearest.
  void pair_up(Id function, std::uint16_t checksum, const std::map<std::uint32_t, std::vector<Id>>& old_lines,
               std::vector<Id>& ids) {
    std::vector<Id> candidates;
    if (const auto now = current_.find(function); now != current_.end()) {
      for (const auto& [number, id] : now->second) {
        const std::optional<std::uint16_t> other = text_.checksum(lines[id].place.file, number);
        if (!other) give_up_on(profile_.frames[old_lines.begin()->second.front()]);
        if (other == checksum) candidates.push_back(id);
      }
    }
    const bool in_order = candidates.size() == old_lines.size();
    for (const auto& [number, frames] : old_lines) {
      const auto distance = [&, old = number](Id id) { return std::abs(std::int64_t{lines[id].place.line} - old); };
      const auto chosen = in_order ? candidates.begin() : std::ranges::min_element(candidates, {}, distance);
      const Id line = chosen != candidates.end() ? *chosen : find_or_add(profile_.frames[frames.front()], true);
      if (chosen != candidates.end()) candidates.erase(chosen);
      for (const Id frame : frames) ids[frame] = line;
    }
  }

  const model::Profile& profile_;
  model::SourceText& text_;
  std::map<std::pair<Id, symbolize::LineRange>, Id> by_place_;
  std::set<Id> current_files_;
  std::map<Id, std::map<std::uint32_t, Id>> current_;  ///< By function and line.
  std::set<std::string_view> incomparable_;
};

}  // namespace

std::vector<LineTotals> line_totals(const model::Profile& profile, model::SourceText& text) {
  LineTable table(profile, text);
  const auto add_self = [&](std::span<const model::Sample> samples, const std::vector<Id>& ids, auto field) {
    for (const model::Sample& sample : samples) {
      const Id id = ids[profile.stacks[self_stack(profile, sample)].frame];
      if (id != none) table.lines[id].*field += sample.weight;
    }
  };
  const std::vector<Id> ids = table.add_current();
  add_self(profile.samples, ids, &LineTotals::self);
  if (profile.base) add_self(profile.base->samples, table.add_base(profile.base->samples), &LineTotals::base_self);

  const std::vector<std::uint64_t> totals = totals_by_key(profile, profile.samples, table.lines.size(),
                                                          [&](Id stack) { return ids[profile.stacks[stack].frame]; });
  for (Id id = 0; id < totals.size(); ++id) table.lines[id].total = totals[id];
  return std::move(table.lines);
}

}  // namespace profrt::analysis
