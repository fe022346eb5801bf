#include "report/read/recording/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "report/read/recording/reader.h"

namespace profrt::reading {
namespace {

std::string_view reason_for(format::WalkEnd end) {
  switch (end) {
    case format::WalkEnd::no_unwind_info:
      return "no unwind info";
    case format::WalkEnd::unreadable_stack:
      return "unreadable stack";
    case format::WalkEnd::no_progress:
      return "frames form a cycle";
    case format::WalkEnd::depth_limit:
      return "depth limit";
    case format::WalkEnd::bad_return_address:
      return "bad return address";
    case format::WalkEnd::unsupported_rule:
      return "needs libunwind";
    case format::WalkEnd::out_of_memory:
      return "out of memory";
    default:
      return "other";
  }
}

bool is_same_binary(const symbolize::ModuleIdentity& a, const symbolize::ModuleIdentity& b) {
  const auto identity = [](const symbolize::ModuleIdentity& module) {
    return std::tie(module.build_id, module.file_size, module.modified_ns, module.fingerprint, module.image,
                    module.is_main_program, module.loaded_fingerprint, module.replacement_fingerprint);
  };
  return identity(a) == identity(b);
}

template <typename Map>
auto& defined(Map& map, std::uint32_t id) {
  const auto found = map.find(id);
  if (found == map.end()) throw MalformedRecord();
  return found->second;
}

}  // namespace

void Tables::read_module(Fields fields) {
  const std::uint32_t id = fields.id();
  symbolize::ModuleIdentity module;
  module.is_main_program = fields.number() != 0;
  module.path = fields.text();
  module.build_id = fields.text();
  module.file_size = fields.number();
  module.modified_ns = fields.number();
  module.fingerprint = fields.number();
  module.image = fields.text();
  module.loaded_fingerprint = fields.number_or_zero();
  module.replacement_fingerprint = fields.number_or_zero();
  module.real_path = fields.text_or_empty();
  module.was_gone = fields.number_or_zero() != 0;

  // A library that was loaded at several addresses in turn is one module.
  for (auto [known, end] = modules_by_path_.equal_range(module.path); known != end; ++known) {
    if (!is_same_binary(recording_.modules[known->second], module)) continue;
    modules_[id] = known->second;
    return;
  }
  modules_[id] = static_cast<std::uint32_t>(recording_.modules.size());
  modules_by_path_.emplace(module.path, modules_[id]);
  recording_.modules.push_back(std::move(module));
  frames_by_module_.emplace_back();
}

void Tables::read_module_functions(Fields fields) {
  const std::uint32_t id = fields.id();
  const std::uint32_t index = defined(modules_, id);
  // A library that was loaded several times lists them each time.
  if (function_sources_.try_emplace(index, id).first->second != id) return;
  while (const std::uint64_t size = fields.number_or_zero()) {
    const std::uint64_t address = fields.number();
    const auto info = static_cast<std::uint8_t>(fields.number(UINT8_MAX));
    recording_.modules[index].functions.push_back({address, size, info, std::string(fields.text())});
  }
}

void Tables::read_thread_name(Fields fields) {
  const std::uint32_t number = fields.id();
  const auto first = first_entries_.find(number);
  if (first == first_entries_.end() || !first->second.awaits_name) return;
  const Thread& entry = recording_.threads[first->second.index];
  if (const std::string_view name = fields.text(); name != entry.name) std::ignore = thread(entry.tid, name, number);
}

void Tables::read_region(Fields fields) {
  const std::uint32_t id = fields.id();
  const std::uint32_t parent = region(fields.id());
  const std::string_view name = fields.text();
  if (id == 0 || regions_.contains(id)) return;
  const auto [known, is_new] = regions_by_name_.try_emplace({parent, std::string(name)}, recording_.regions.size());
  if (is_new) recording_.regions.push_back({parent, std::string(name)});
  recording_.region_counts.resize(recording_.regions.size());
  regions_.emplace(id, known->second);
}

void Tables::read_label(Fields fields) {
  const std::uint32_t id = fields.id();
  const std::uint32_t parent = labels(fields.id());
  const std::string key(fields.text_or_empty());
  const std::string value(fields.text_or_empty());
  if (id == 0 || labels_.contains(id)) return;
  std::size_t size = 1;
  for (std::uint32_t outer = parent; outer != none; outer = recording_.labels[outer].parent) {
    if (++size > model::Label::most) throw MalformedRecord();
  }
  labels_.emplace(id, add_label(parent, key, value));
}

std::uint32_t Tables::add_label(std::uint32_t parent, const std::string& key, const std::string& value) {
  const auto [known, is_new] = labels_by_text_.try_emplace({parent, key, value}, recording_.labels.size());
  if (is_new) recording_.labels.push_back({parent, key, value});
  return known->second;
}

void Tables::read_iterations(Fields fields) {
  RegionCounts& counts = recording_.region_counts[defined(regions_, fields.id())];
  // These are the region's totals under any of its ids, and threads can write them out of order.
  counts.entries = std::max(counts.entries, fields.number());
  counts.iterations = std::max(counts.iterations, fields.number());
}

void Tables::read_function(Fields fields) {
  const std::uint32_t id = fields.id();
  Frame frame;
  frame.kind = FrameKind::named;
  frame.line = fields.id();
  const std::string_view text = fields.text();
  frame.name = text.substr(0, text.find('\0'));
  frame.file = text.substr(std::min(text.size(), frame.name.size() + 1));
  if (frame.name.empty()) frame.name = "[no name given]";
  functions_.try_emplace(id, Function{std::move(frame)});
}

void Tables::read_generated_code(Fields fields) {
  const std::uint64_t start = fields.number();
  const std::uint64_t end = start + fields.number(UINT64_MAX - start);
  const std::uint32_t function = fields.id();
  if (start == end) return;
  // Code that has been partly overwritten is gone altogether.
  auto first = named_code_.lower_bound(start);
  if (first != named_code_.begin() && std::prev(first)->second.end > start) --first;
  named_code_.erase(first, named_code_.lower_bound(end));
  if (functions_.contains(function)) named_code_[start] = {end, function};
}

std::uint32_t Tables::add_frame(Frame frame) {
  recording_.frames.push_back(std::move(frame));
  return static_cast<std::uint32_t>(recording_.frames.size() - 1);
}

std::uint32_t Tables::code_frame(std::uint32_t module, std::uint64_t address) {
  if (module == 0) {
    const auto after = named_code_.upper_bound(address);
    if (after != named_code_.begin() && address < std::prev(after)->second.end)
      return function_frame(std::prev(after)->second.function);
  }
  const std::uint32_t index = module != 0 ? defined(modules_, module) : 0;
  const auto [place, is_new] = (module != 0 ? frames_by_module_[index] : generated_frames_).try_emplace(address);
  if (is_new)
    place->second = add_frame({module != 0 ? FrameKind::native : FrameKind::generated, index, address, {}, {}, 0});
  return place->second;
}

std::uint32_t Tables::function_frame(std::uint32_t function) {
  Function& known = defined(functions_, function);
  if (known.index == none) known.index = named_frame(known.frame);
  return known.index;
}

std::uint32_t Tables::named_frame(Frame frame) {
  const auto [place, is_new] =
      named_frames_.try_emplace({frame.kind, frame.name, frame.file, frame.line, frame.function_line});
  if (is_new) place->second = add_frame(std::move(frame));
  return place->second;
}

std::uint32_t Tables::special_frame(FrameKind kind, const std::string& name) {
  const auto [place, is_new] = special_frames_.try_emplace(name);
  if (is_new) place->second = add_frame({kind, 0, 0, name, {}, 0});
  return place->second;
}

std::uint32_t Tables::stack_base(format::WalkEnd end) {
  if (end == format::WalkEnd::root) return none;
  return stack(none, special_frame(FrameKind::incomplete, fmt::format("[incomplete: {}]", reason_for(end))));
}

std::uint32_t Tables::damaged_stack() {
  has_stand_ins_ = true;
  return stack(none, special_frame(FrameKind::incomplete, "[incomplete: damaged file]"));
}

std::uint32_t Tables::unplaced_stack(std::uint32_t caller, const std::set<std::uint32_t>& next_frames) {
  const auto [place, is_new] = unplaced_frames_.try_emplace(next_frames);
  if (is_new) {
    place->second =
        add_frame({FrameKind::unplaced, 0, 0, model::unplaced_name, {}, 0, {next_frames.begin(), next_frames.end()}});
  }
  return stack(caller, place->second);
}

std::uint32_t Tables::stack(std::uint32_t parent, std::uint32_t frame) {
  const std::uint32_t node = stacks_.intern(recording_.stacks, {parent, frame});
  if (node == most_stack_nodes) {
    throw ReadError(fmt::format(
        "{} has over {} distinct frames in its tree of stacks.\n  Record a shorter run, or lower PROFRT_HZ.",
        recording_.process.file.string(), most_stack_nodes));
  }
  return node;
}

std::uint32_t Tables::region(std::uint32_t id) {
  if (id == 0) return none;
  const auto found = regions_.find(id);
  has_stand_ins_ |= found == regions_.end();
  return found != regions_.end() ? found->second : none;
}

std::uint32_t Tables::labels(std::uint32_t id) {
  if (id == 0) return none;
  const auto found = labels_.find(id);
  has_stand_ins_ |= found == labels_.end();
  return found != labels_.end() ? found->second : none;
}

std::uint32_t Tables::common_region(std::uint32_t a, std::uint32_t b) const {
  // A parent has a lower index than its children.
  while (a != b && a != none && b != none) {
    std::uint32_t& inner = a > b ? a : b;
    inner = recording_.regions[inner].parent;
  }
  return a == b ? a : none;
}

std::map<std::string, std::string> Tables::pairs_of(std::uint32_t set) const {
  std::map<std::string, std::string> pairs;
  for (; set != none; set = recording_.labels[set].parent)
    pairs.try_emplace(recording_.labels[set].key, recording_.labels[set].value);
  return pairs;
}

std::uint32_t Tables::label_set(const std::map<std::string, std::string>& pairs) {
  std::uint32_t set = none;
  for (const auto& [key, value] : pairs) set = add_label(set, key, value);
  return set;
}

std::uint32_t Tables::common_labels(std::uint32_t a, std::uint32_t b) {
  if (a == b) return a;
  std::map<std::string, std::string> shared;
  std::ranges::set_intersection(pairs_of(a), pairs_of(b), std::inserter(shared, shared.end()));
  return label_set(shared);
}

std::uint32_t Tables::thread(std::uint32_t tid, std::string_view name, std::uint32_t number, bool is_inherited) {
  const auto next = static_cast<std::uint32_t>(recording_.threads.size());
  FirstEntry& first = first_entries_.try_emplace(number, FirstEntry{next, is_inherited && number != 0}).first->second;
  std::uint32_t index = first.index;
  if (!is_inherited) {
    const bool names_first = std::exchange(first.awaits_name, false);
    if (names_first) recording_.threads[index].name = name;
    index = threads_.try_emplace({number, tid, std::string(name)}, names_first ? index : next).first->second;
  }
  if (index == next) recording_.threads.push_back({0, tid, std::string(name), number});
  return index;
}

}  // namespace profrt::reading
