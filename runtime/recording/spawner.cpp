#include "runtime/recording/spawner.h"

#include <cstring>

namespace profrt::recording {

using namespace format::spawner;

/// A function that calls itself stands once, as it does in a report.
void SpawnerLabel::add(std::uint64_t frame) noexcept {
  if (size_ < words_.size() && frame != words_[size_ - 1]) words_[size_++] = frame;
}

std::string_view SpawnerLabel::make(Recording& recording, Chunk& chunk, stack::ThreadStacks& thread,
                                    const arch::CallFrame& hook, std::string_view outer,
                                    std::uintptr_t task_entry) noexcept {
  stack_.take({recording.code(), chunk.names.functions()}, thread, hook, deepest_walk);
  const modules::Module* module = nullptr;
  const auto word_of = [&](std::uintptr_t address) {
    if (module == nullptr || !module->extent.contains(address))
      module = recording.code().find(address, stack_.end() != format::WalkEnd::root);
    if (module == nullptr || !chunk.modules.log(*module)) return frame(omitted);
    return frame(module->code.id, address - module->code.elf.bias);
  };

  const std::span<const unwind::CodeAddress> native = stack_.native().frames();
  std::size_t own = 0;
  while (own < native.size() && native[own].address() != task_entry) ++own;
  const bool is_cut_short = own == native.size() && stack_.end() != format::WalkEnd::root;
  words_[chunk_word] = chunk.start().unix_ns;
  words_[entry_word] = word_of(task_entry);
  size_ = first_frame;
  if (outer.size() > first_frame * 8 && (own != native.size() || is_cut_short)) {
    size_ = std::min(outer.size() / 8, most_words);
    std::memcpy(words_.data(), outer.data(), size_ * 8);
  }
  const std::size_t inherited = size_;
  if (is_cut_short) add(frame(omitted));

  const std::span<const stack::InterpretedStack::Frame> interpreted = stack_.interpreted().frames();
  std::size_t left = interpreted.size();
  // The innermost is the hook's.
  for (std::size_t index = own; index-- > 1;) {
    add(word_of(native[index].inside() + 1));
    for (; left > 0 && interpreted[left - 1].native_depth <= native.size() - index; --left) {
      if (interpreted[left - 1].native_depth == native.size() - index)
        add(frame(function, interpreted[left - 1].function));
    }
  }
  add(frame(task));

  // A task that spawns its successor would otherwise make the label grow for ever.
  const std::size_t added = size_ - inherited;
  for (std::size_t start = first_frame; start + added <= inherited; ++start) {
    const bool follows_task = start == first_frame || words_[start - 1] == frame(task);
    if (follows_task && std::memcmp(&words_[start], &words_[inherited], added * 8) == 0) {
      size_ = start + added;
      break;
    }
  }
  if (size_ > most_words) {
    constexpr std::size_t half = most_words / 2;
    words_[half - 1] = frame(omitted);
    std::memmove(&words_[half], &words_[size_ - half], half * 8);
    size_ = most_words;
  }
  return {reinterpret_cast<const char*>(words_.data()), size_ * 8};
}

}  // namespace profrt::recording
