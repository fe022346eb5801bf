#include "report/transform/namesakes.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "report/model/builder.h"
#include "report/model/source_text.h"
#include "report/text/printable.h"

namespace profrt::transform {
namespace {

using model::Function;
using model::Id;
using model::none;
using model::Profile;

std::string_view path_of(const Profile& profile, const Function& function) {
  return function.file == none ? "" : std::string_view(profile.files[function.file].path);
}

std::string_view module_of(const Profile& profile, const Function& function) {
  return function.module == none ? "" : std::string_view(profile.modules[function.module].name);
}

/// How many of their last components two paths share.
std::size_t common_components(std::string_view a, std::string_view b) {
  std::size_t count = 0;
  for (; !a.empty() && !b.empty() && text::base_name(a) == text::base_name(b); ++count) {
    const std::size_t size = text::base_name(a).size() + 1;
    a.remove_suffix(std::min(size, a.size()));
    b.remove_suffix(std::min(size, b.size()));
  }
  return count;
}

/// Lean's loops and lambdas have their line or a number in their name, and an edit changes those.
std::string_view without_line(const std::string& name) {
  static const RE2 numbered(R"((.* \([^(),#]*?)(?:,? ?line \d+| #[\d.]+)?\))");
  re2::StringPiece start(name);
  if (name.ends_with(')')) RE2::FullMatch(name, numbered, &start);
  return {start.data(), start.size()};
}

void redirect(Profile& profile, const std::vector<Id>& merged) {
  for (model::Frame& frame : profile.frames) frame.function = merged[frame.function];
}

/// The instances of one function on one side of a comparison.
struct Declaration {
  std::string_view path;
  std::uint32_t line = 0;
  std::string_view module;
  std::vector<Id> functions = {};
  std::size_t ordinal = 0;  ///< Among its namesakes in that file.
};

using Namesakes = std::vector<Declaration>;

class Side {
 public:
  explicit Side(const Profile& profile) : profile_(profile), text_(profile) {
    std::map<std::tuple<std::string_view, std::string_view, std::uint32_t, std::string_view>, std::vector<Id>> sorted;
    for (Id id = 0; id < profile.functions.size(); ++id) {
      const Function& function = profile.functions[id];
      sorted[{without_line(function.name), path_of(profile, function), function.line, module_of(profile, function)}]
          .push_back(id);
    }
    for (auto& [key, functions] : sorted) {
      const auto& [name, path, line, module] = key;
      Namesakes& namesakes = by_name[name];
      const bool follows = !namesakes.empty() && namesakes.back().path == path;
      namesakes.push_back({path, line, module, std::move(functions), follows ? namesakes.back().ordinal + 1 : 0});
    }
    for (const model::SourceFile& file : profile.files) file_names_.insert(text::base_name(file.path));
  }

  [[nodiscard]] const Function& first(const Declaration& declaration) const {
    return profile_.functions[declaration.functions.front()];
  }

  [[nodiscard]] std::optional<std::uint16_t> checksum(const Declaration& declaration) {
    const Id file = first(declaration).file;
    return file == none ? std::nullopt : text_.checksum(file, declaration.line);
  }

  [[nodiscard]] bool has_file_named_as(std::string_view path) const {
    return file_names_.contains(text::base_name(path));
  }

  std::unordered_map<std::string_view, Namesakes> by_name;

 private:
  const Profile& profile_;
  model::SourceText text_;
  std::set<std::string_view> file_names_;
};

/// Pairs of indices into `old` and `now`, the likeliest first. Each index is in at most one.
std::vector<std::pair<std::size_t, std::size_t>> pair_up(Side& before, const Namesakes& old, Side& after,
                                                         const Namesakes& now) {
  const bool has_choice = old.size() > 1 || now.size() > 1;
  using Likeness = std::tuple<std::size_t, bool, bool, bool, std::ptrdiff_t>;
  std::vector<std::tuple<Likeness, std::size_t, std::size_t>> candidates;
  for (std::size_t i = 0; i < old.size(); ++i) {
    for (std::size_t j = 0; j < now.size(); ++j) {
      const Declaration& a = old[i];
      const Declaration& b = now[j];
      const std::size_t common = common_components(a.path, b.path);
      // A file may have been renamed, but not if both sides have both files.
      if (common == 0 && after.has_file_named_as(a.path) && before.has_file_named_as(b.path)) continue;
      const auto checksum = has_choice && common > 0 ? before.checksum(a) : std::nullopt;
      candidates.emplace_back(
          Likeness(common, a.module == b.module, before.first(a).full_name == after.first(b).full_name,
                   checksum && checksum == after.checksum(b),
                   -std::abs(static_cast<std::ptrdiff_t>(a.ordinal - b.ordinal))),
          i, j);
    }
  }
  std::ranges::sort(candidates, std::greater());
  std::vector<bool> old_taken(old.size());
  std::vector<bool> now_taken(now.size());
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (const auto& [likeness, i, j] : candidates) {
    if (old_taken[i] || now_taken[j]) continue;
    old_taken[i] = now_taken[j] = true;
    pairs.emplace_back(i, j);
  }
  return pairs;
}

}  // namespace

void merge_instances(Profile& profile) {
  struct Group {
    std::string_view path;
    Id first;
    std::vector<Id> modules;
  };
  std::map<std::tuple<std::string_view, std::string_view, std::string_view, std::uint32_t>, std::vector<Group>> alike;
  std::vector<Id> merged;
  merged.reserve(profile.functions.size());
  for (const Function& function : profile.functions) {
    const std::string_view path = path_of(profile, function);
    std::vector<Group>& groups =
        alike[{function.name, module_of(profile, function), text::base_name(path), function.line}];
    // Two paths in one module are two files. In two copies of a module, they are one file in two checkouts.
    const auto likeness = [&](const Group& group) {
      if (group.path == path) return SIZE_MAX;
      return std::ranges::count(group.modules, function.module) > 0 ? 0 : common_components(group.path, path);
    };
    const auto best = std::ranges::max_element(groups, {}, likeness);
    Group& group = best != groups.end() && likeness(*best) > 0
                       ? *best
                       : groups.emplace_back(Group{path, static_cast<Id>(merged.size()), {}});
    if (std::ranges::count(group.modules, function.module) == 0) group.modules.push_back(function.module);
    merged.push_back(group.first);
  }
  redirect(profile, merged);
}

void merge_by_name(Profile& profile) {
  std::unordered_map<std::string_view, Id> firsts;
  std::vector<Id> merged;
  merged.reserve(profile.functions.size());
  for (const Function& function : profile.functions)
    merged.push_back(firsts.try_emplace(function.name, merged.size()).first->second);
  redirect(profile, merged);
}

void match_functions(const Profile& profile, Profile& base) {
  std::vector<std::pair<Id, const Function*>> moves;
  {
    Side before(base);
    Side after(profile);
    for (const auto& [name, old] : before.by_name) {
      const auto now = after.by_name.find(name);
      if (now == after.by_name.end()) continue;
      for (const auto& [i, j] : pair_up(before, old, after, now->second)) {
        for (const Id function : old[i].functions) moves.emplace_back(function, &after.first(now->second[j]));
      }
    }
  }
  model::Builder builder(base);
  for (const auto& [id, target] : moves) {
    const auto file = [&](const model::SourceFile& same) { return builder.file({same.path, same.modified_ns}); };
    base.functions[id].file = target->file == none ? none : file(profile.files[target->file]);
    base.functions[id].module = target->module == none ? none : builder.module(profile.modules[target->module].path);
    base.functions[id].line = target->line;
    base.functions[id].name = target->name;
  }
}

}  // namespace profrt::transform
