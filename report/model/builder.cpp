#include "report/model/builder.h"

#include <map>

#include "report/text/printable.h"

namespace profrt::model {
namespace {

Id copy_location(Builder& target, const Profile& source, Location location) {
  if (location.mapping != none) {
    Mapping mapping = source.mappings[location.mapping];
    mapping.module = target.module(source.modules[mapping.module].path);
    location.mapping = target.mapping(mapping);
  }
  return target.location(location);
}

/// `files` has the copy of each of the source's files, or `none` where none is made yet.
Id copy_frame(Builder& target, const Profile& source, Frame frame, std::vector<Id>& files) {
  const auto copy_file = [&](Id file) {
    if (file == none) return none;
    if (files[file] == none) files[file] = target.file(source.files[file]);
    return files[file];
  };
  Function function = source.functions[frame.function];
  function.file = copy_file(function.file);
  if (function.module != none) function.module = target.module(source.modules[function.module].path);
  frame.function = target.function(std::move(function));
  frame.file = copy_file(frame.file);
  if (frame.location != none) frame.location = copy_location(target, source, source.locations[frame.location]);
  return target.frame(frame);
}

/// For each node of a tree, 0 if a sample lies in or below it, and `none` otherwise.
template <typename Node>
std::vector<Id> mark_used(const std::vector<Node>& tree, const Profile& profile, Id Sample::* field) {
  std::vector<Id> marks(tree.size(), none);
  const auto mark = [&](const std::vector<Sample>& samples) {
    for (const Sample& sample : samples) {
      for (Id at = sample.*field; at != none && marks[at] == none; at = tree[at].parent) marks[at] = 0;
    }
  };
  mark(profile.samples);
  if (profile.base) {
    mark(profile.base->samples);
    mark(profile.base->shared);
  }
  return marks;
}

/// Returns the target's id for each of the source's stacks that is used. They can be most of the program's memory, so
/// they are pruned in place, and a target that has none takes them as they are.
std::vector<Id> adopt_stacks(Builder& target, Profile& source) {
  std::vector<Id> files(source.files.size(), none);
  std::vector<Id> frames(source.frames.size(), none);
  std::vector<Id> ids = mark_used(source.stacks, source, &Sample::stack);
  std::vector<Stack> stacks = std::move(source.stacks);
  const bool is_first = target.profile().stacks.empty();
  StackInterner interner;
  Id count = 0;
  for (Id id = 0; id < ids.size(); ++id) {
    if (ids[id] == none) continue;
    const auto [parent, frame] = stacks[id];
    if (frames[frame] == none) frames[frame] = copy_frame(target, source, source.frames[frame], files);
    const Stack copy{parent == none ? none : ids[parent], frames[frame]};
    ids[id] = is_first ? interner.place(stacks, copy) : target.stack(copy.parent, copy.frame);
    if (is_first && ids[id] == count) stacks[count++] = copy;
  }
  stacks.resize(count);
  if (is_first) target.profile().stacks = std::move(stacks);
  return ids;
}

}  // namespace

Id Builder::file(SourceFile file) {
  if (file.path.empty()) return none;
  const Id id = files_.intern(profile_.files, {text::printable(file.path), file.modified_ns});
  profile_.files[id].kept_lines.merge(file.kept_lines);
  profile_.files[id].checksums.merge(file.checksums);
  return id;
}

Id Builder::module(std::string_view path) {
  const std::string clean = text::printable(path);
  return modules_.intern(profile_.modules, {std::string(text::base_name(clean)), clean});
}

Id Builder::function(Function function) {
  function.name = function.name.empty() ? "[unnamed]" : text::printable(function.name);
  function.full_name = function.full_name.empty() ? function.name : text::printable(function.full_name);
  function.owner = text::printable(function.owner);
  return functions_.intern(profile_.functions, function);
}

Id Builder::region(Id parent, std::string_view name) {
  return regions_.intern(profile_.regions, {parent, text::printable(name)});
}

Id Builder::labels(std::span<const Label> tree, Id id) {
  std::map<std::string, std::string> sorted;
  for (; id != none; id = tree[id].parent)
    sorted.emplace(text::printable(tree[id].key), text::printable(tree[id].value));
  Id set = none;
  for (const auto& [key, value] : sorted) set = labels_.intern(profile_.labels, {set, key, value});
  return set;
}

Id Builder::marker(std::string_view name) {
  return frame({.function = function({.name = std::string(name), .full_name = {}, .category = FrameCategory::marker})});
}

void adopt_tables(Builder& target, Profile& source) {
  const std::vector<Id> stacks = adopt_stacks(target, source);

  std::vector<Id> regions = mark_used(source.regions, source, &Sample::region);
  for (Id id = 0; id < regions.size(); ++id) {
    const Region& region = source.regions[id];
    if (regions[id] != none)
      regions[id] = target.region(region.parent == none ? none : regions[region.parent], region.name);
  }

  std::vector<Id> labels(source.labels.size(), none);
  const auto redirect = [&](std::vector<Sample>& samples) {
    for (Sample& sample : samples) {
      sample.stack = stacks[sample.stack];
      if (sample.region != none) sample.region = regions[sample.region];
      if (sample.labels == none) continue;
      if (labels[sample.labels] == none) labels[sample.labels] = target.labels(source.labels, sample.labels);
      sample.labels = labels[sample.labels];
    }
  };
  redirect(source.samples);
  if (!source.base) return;
  redirect(source.base->samples);
  redirect(source.base->shared);
}

}  // namespace profrt::model
