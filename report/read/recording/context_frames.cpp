#include "report/read/recording/context_frames.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <span>

#include "format/lean_file.h"
#include "format/spawner.h"

namespace profrt::reading {
namespace {

std::uint32_t number_in(std::string_view text) {
  std::uint32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace

ContextFrames::Graft ContextFrames::read_spawner(std::string_view value) {
  using namespace format::spawner;
  std::vector<std::uint64_t> words(value.size() / 8);
  if (words.size() <= first_frame) return {};
  std::memcpy(words.data(), value.data(), words.size() * 8);
  const auto frame_of = [&](std::uint64_t word) {
    if (kind_of(word) == task) return tables_.task_frame();
    if (kind_of(word) == omitted) return tables_.omitted_frame();
    // A task can outlive the chunk that has its spawner's modules and functions.
    try {
      if (kind_of(word) != function) return tables_.code_frame(kind_of(word), operand_of(word) - 1);
      if (words[chunk_word] == recording_.process.started_unix_ns)
        return tables_.function_frame(static_cast<std::uint32_t>(operand_of(word)));
    } catch (const MalformedRecord&) {
      return tables_.omitted_frame();
    }
    return tables_.omitted_frame();
  };
  Graft graft{.entry = frame_of(words[entry_word])};
  for (const std::uint64_t word : std::span(words).subspan(first_frame))
    graft.base = tables_.stack(graft.base, frame_of(word));
  return graft;
}

std::uint32_t ContextFrames::checkers_frame(std::uint64_t return_address) {
  if (const auto known = checkers_frames_.find(return_address); known != checkers_frames_.end()) return known->second;
  const auto found = std::ranges::find_if(recording_.frames, [&](const Frame& frame) {
    return frame.kind == FrameKind::native && frame.address + 1 == return_address &&
           recording_.modules[frame.module].path.ends_with(format::lean_file::library);
  });
  if (found == recording_.frames.end()) return none;
  return checkers_frames_[return_address] = static_cast<std::uint32_t>(found - recording_.frames.begin());
}

ContextFrames::Graft ContextFrames::read_checking(std::uint32_t region, std::map<std::string, std::string>& labels) {
  using namespace format::lean_file;
  const auto take = [&](std::string_view key) {
    const auto label = labels.extract(std::string(key));
    return label ? label.mapped() : std::string();
  };
  std::uint32_t stack = none;
  const auto add = [&](Frame frame) { stack = tables_.stack(stack, tables_.named_frame(std::move(frame))); };
  const std::filesystem::path path = take(path_key);
  const std::uint32_t declared = number_in(take(declaration_line_key));
  const std::uint32_t line = number_in(take(tactic_line_key));
  while (region != none && recording_.regions[region].parent != none) region = recording_.regions[region].parent;
  if (!path.empty() && region != none) {
    add({.kind = FrameKind::declaration,
         .name = recording_.regions[region].name,
         .file = path.lexically_normal(),
         .line = line != 0 ? line : declared,
         .function_line = declared});
  }
  for (const std::string_view key : {tactic_key, phase_key}) {
    const std::string value = take(key);
    if (value.empty()) continue;
    add({.kind = FrameKind::checking_step, .name = key == phase_key ? '[' + value + ']' : value, .file = {}});
    labels.try_emplace(std::string(key.substr(1)), value);
  }
  const std::uint32_t entry = number_in(take(entry_key));
  return {stack, entry != 0 ? checkers_frame(entry) : none};
}

const ContextFrames::Context& ContextFrames::context_of(std::uint32_t region, std::uint32_t labels) {
  const auto [known, is_new] = contexts_.try_emplace({region, labels});
  Context& context = known->second;
  if (!is_new) return context;
  std::map<std::string, std::string> pairs = tables_.pairs_of(labels);
  if (const auto spawner = pairs.extract(std::string(format::spawner::key)))
    context.spawner = read_spawner(spawner.mapped());
  context.checking = read_checking(region, pairs);
  context.shown_labels = tables_.label_set(pairs);
  return context;
}

std::uint32_t ContextFrames::grafted(std::uint32_t stack, Graft graft) {
  if (graft.base == none) return none;
  auto& images = grafted_[{graft.base, graft.entry}];
  std::vector<std::uint32_t> path;
  std::uint32_t image = graft.entry == none ? graft.base : none;
  for (std::uint32_t node = stack; node != none; node = recording_.stacks[node].parent) {
    const auto known = images.find(node);
    if (known != images.end() || recording_.stacks[node].frame == graft.entry) {
      image = known != images.end() ? known->second : graft.base;
      break;
    }
    path.push_back(node);
  }
  std::ranges::reverse(path);
  for (const std::uint32_t node : path) {
    if (image != none) image = tables_.stack(image, recording_.stacks[node].frame);
    images.emplace(node, image);
  }
  return image;
}

Sample ContextFrames::apply(Sample sample) {
  if (sample.labels == none) return sample;
  const Context& context = context_of(sample.region, sample.labels);
  sample.labels = context.shown_labels;
  const auto graft = [&](Graft frames) {
    const std::uint32_t stack = grafted(sample.stack, frames);
    if (stack != none) sample.stack = stack;
    return stack != none;
  };
  // A tactic's entry is on its own stack, or else on that of its spawner.
  if (context.checking.entry != none && graft(context.checking)) return sample;
  graft(context.spawner);
  if (!graft(context.checking)) graft({.base = context.checking.base});
  return sample;
}

}  // namespace profrt::reading
