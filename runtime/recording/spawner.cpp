#include "runtime/recording/spawner.h"

#include <cstring>

#include "runtime/os/time.h"

namespace profrt::recording {
namespace {

using namespace format::spawner;

constexpr std::size_t half = most_words / 2;
/// Whole walks of deep stacks take one part in this many of the time, after a first allowance.
constexpr std::uint64_t share = 32;
constexpr std::uint64_t allowance_ns = 2'000'000;

/// How many of the innermost frames are the current task's.
std::size_t own_frames(const stack::StackCapture& stack, std::uintptr_t task_entry) noexcept {
  const std::span<const unwind::CodeAddress> native = stack.native().frames();
  return std::ranges::find(native, task_entry, &unwind::CodeAddress::address) - native.begin();
}

}  // namespace

void SpawnerLabel::omit_middle() noexcept {
  words_[half - 1] = frame(omitted);
  std::memmove(&words_[half], &words_[size_ - half], half * 8);
  size_ = most_words;
}

/// A function that calls itself stands once, as it does in a report.
void SpawnerLabel::add(std::uint64_t frame) noexcept {
  if (size_ == words_.size()) omit_middle();
  if (frame != words_[size_ - 1]) words_[size_++] = frame;
}

std::uint64_t SpawnerLabel::word_of(std::uintptr_t address, bool is_guess) noexcept {
  if (module_ == nullptr || !module_->extent.contains(address)) {
    module_ = recording_->code().find(address, is_guess);
    if (module_ != nullptr && !chunk_->modules.log(*module_)) module_ = nullptr;
  }
  return module_ != nullptr ? frame(module_->code.id, address - module_->code.elf.bias) : frame(omitted);
}

void SpawnerLabel::add_frames(const stack::StackCapture& stack, std::size_t outer_end, std::size_t inner_end) noexcept {
  const std::span<const unwind::CodeAddress> native = stack.native().frames();
  const std::span<const stack::InterpretedStack::Frame> interpreted = stack.interpreted().frames();
  std::size_t left = interpreted.size();
  for (std::size_t index = outer_end; index-- > inner_end;) {
    add(word_of(native[index].inside() + 1, stack.end() != format::WalkEnd::root));
    for (; left > 0 && interpreted[left - 1].native_depth <= native.size() - index; --left) {
      if (interpreted[left - 1].native_depth == native.size() - index)
        add(frame(function, interpreted[left - 1].function));
    }
  }
}

void SpawnerLabel::describe(const stack::StackCapture& stack, Outer outer, std::uintptr_t task_entry) noexcept {
  const std::size_t own = own_frames(stack, task_entry);
  const bool is_in_task = own != stack.native().frames().size();
  const bool is_cut_short = !is_in_task && stack.end() != format::WalkEnd::root;
  words_[chunk_word] = chunk_->start().unix_ns;
  words_[entry_word] = word_of(task_entry, false);
  size_ = first_frame;
  if (outer.label.size() > first_frame * 8 && (is_in_task || is_cut_short)) {
    size_ = std::min(outer.label.size() / 8, most_words);
    std::memcpy(words_.data(), outer.label.data(), size_ * 8);
  }
  const std::size_t inherited = size_;
  if (is_cut_short) add(frame(omitted));
  // The innermost frame is the hook's.
  const std::size_t middle = own > 2 * end_frames ? own - end_frames : 1;
  add_frames(stack, own, middle);
  // Return addresses cannot vouch for an interpreted frame, so the end stops short of those.
  std::size_t vouched = inherited;
  while (vouched < size_ && kind_of(words_[vouched]) != function) ++vouched;
  outer_end_ = {middle, middle != 1 ? std::min(vouched, half - 1) : 0, outer.hash};
  add_frames(stack, middle, 1);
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
}

std::string_view SpawnerLabel::finish() noexcept {
  if (size_ > most_words) omit_middle();
  return {reinterpret_cast<const char*>(words_.data()), size_ * 8};
}

std::string_view SpawnerLabel::make(Recording& recording, Chunk& chunk, stack::ThreadStacks& thread,
                                    const arch::CallFrame& hook, Outer outer, std::uintptr_t task_entry) noexcept {
  recording_ = &recording;
  chunk_ = &chunk;
  module_ = nullptr;
  const stack::StackSources sources{recording.code(), chunk.names.functions()};
  const std::uint64_t now_ns = rested_ns_ != 0 ? os::monotonic_ns() : 0;
  if (now_ns < rested_ns_) {
    inner_.take(sources, thread, hook, end_frames);
    if (inner_.end() != format::WalkEnd::depth_limit || own_frames(inner_, task_entry) < end_frames) {
      describe(inner_, outer, task_entry);
      return finish();
    }
    os::AddressRange rest = thread.stack_around(hook.caller_sp());
    rest.low = std::clamp(inner_.native().stack_pointers().back(), rest.low, rest.high);
    if (outer_end_.words != 0 && outer_end_.outer_hash == outer.hash && words_[chunk_word] == chunk.start().unix_ns &&
        whole_.native().still_holds(outer_end_.frames, end_frames, rest)) {
      size_ = outer_end_.words;
      add(frame(omitted));
      // An interpreter's functions are found only by a walk that reaches its entry. Its own frames would say nothing.
      if (whole_.interpreted().frames().empty()) add_frames(inner_, end_frames, 1);
      add(frame(task));
      return finish();
    }
  }

  whole_.take(sources, thread, hook);
  describe(whole_, outer, task_entry);
  const bool is_deep = whole_.native().frames().size() > 4 * end_frames;
  if (is_deep && now_ns != 0) {
    const std::uint64_t earliest_ns = now_ns - std::min(now_ns, share * allowance_ns);
    rested_ns_ = std::max(rested_ns_, earliest_ns) + share * (os::monotonic_ns() - now_ns);
  } else {
    rested_ns_ = is_deep ? 1 : 0;
  }
  return finish();
}

}  // namespace profrt::recording
