#include <algorithm>
#include <map>
#include <tuple>

#include "report/analysis/subtrees.h"
#include "report/write/terminal/views.h"

namespace profrt::writing {
namespace {

using model::Id;
using model::none;
using model::Profile;

bool is_in(const Profile& profile, Id function, std::string_view module) {
  const Id own = profile.functions[function].module;
  return own != none && profile.modules[own].path == module;
}

/// A declaration, a tactic on one line of it, or a phase.
struct Part {
  Id function = none;
  Id tactic_frame = none;  ///< For a tactic, its declaration's frame, which has the line.
  std::uint64_t weight = 0;
  std::vector<Id> children = {};
};

/// The first is the root.
std::vector<Part> parts_of(const Profile& profile) {
  std::vector<Part> parts(1);
  std::map<std::tuple<Id, Id, std::uint32_t>, Id> known;
  std::vector<Id> part_of(profile.stacks.size(), none);
  std::vector<std::uint64_t> weights(part_of.size());
  analysis::for_each_subtree(profile, profile.samples, [&](Id id, std::uint64_t weight) { weights[id] = weight; });
  for (Id id = 0; id < part_of.size(); ++id) {
    const Id parent = profile.stacks[id].parent;
    const Id outer = parent == none ? 0 : part_of[parent];
    const Id function = profile.function_id(id);
    if (outer == none) continue;
    if (!is_in(profile, function, model::lean_file_module) && !is_in(profile, function, model::lean_step_module))
      continue;
    const bool is_tactic = parent != none && !profile.functions[function].name.starts_with('[');
    const Id frame = is_tactic ? profile.stacks[parent].frame : none;
    const auto [entry, is_new] =
        known.try_emplace({outer, function, is_tactic ? profile.frames[frame].line : 0}, parts.size());
    if (is_new) {
      parts[outer].children.push_back(entry->second);
      parts.push_back({function, frame});
    }
    parts[part_of[id] = entry->second].weight += weights[id];
  }
  for (Part& part : parts)
    std::ranges::sort(part.children, std::greater(), [&](Id id) { return std::pair(parts[id].weight, ~id); });
  return parts;
}

class PartRows {
 public:
  PartRows(const Profile& profile, const std::vector<Part>& parts, const Layout& layout)
      : profile_(profile),
        parts_(parts),
        figures_(profile),
        least_(layout.min_percent / 100 * static_cast<double>(figures_.total())) {}

  void add(Id id, const std::string& branch = "", const std::string& indent = "") {
    const Part& part = parts_[id];
    Row row = function_row(profile_, part.function, {figures_.weight(part.weight), figures_.share(part.weight)});
    if (profile_.functions[part.function].file == none)
      row.detail = part.tactic_frame != none ? frame_row(profile_, part.tactic_frame, {}).detail : "";
    row.branch = branch;
    rows.push_back(std::move(row));
    const auto end = std::ranges::find_if(
        part.children, [&](Id child) { return static_cast<double>(parts_[child].weight) < std::max(least_, 1.0); });
    for (auto child = part.children.begin(); child != end; ++child)
      add(*child, indent + (child + 1 == end ? "└ " : "├ "), indent + (child + 1 == end ? "  " : "│ "));
  }

  std::vector<Row> rows;

 private:
  const Profile& profile_;
  const std::vector<Part>& parts_;
  Figures figures_;
  double least_;
};

}  // namespace

bool write_declarations(const Profile& profile, Page& page) {
  const auto is_step = [](const model::Module& module) { return module.path == model::lean_step_module; };
  if (std::ranges::none_of(profile.modules, is_step)) return false;
  const std::vector<Part> parts = parts_of(profile);
  const std::vector<Id>& all = parts.front().children;
  if (all.empty()) return false;
  const std::size_t shown = page.layout().top == 0 ? all.size() : std::min(page.layout().top, all.size());
  PartRows out(profile, parts, page.layout());
  for (const Id id : std::span(all).first(shown)) out.add(id);
  page.table({{"Total", "%"}, "Declaration, with its tactics and [phases]"}, out.rows);
  page.more_rows(all.size() - shown);
  return true;
}

}  // namespace profrt::writing
