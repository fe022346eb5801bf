#include "runtime/stack/stack_capture.h"

#include "format/layout.h"
#include "runtime/stack/pushed_frames.h"
#include "runtime/unwind/walker.h"

namespace profrt::stack {
namespace {

/// A walk that breaks off this close to the top of a fiber's stack has reached its entry, whatever lies beyond.
constexpr std::uintptr_t largest_entry_frame = 512;

}  // namespace

void StackCapture::take(const StackSources& sources, ThreadStacks& thread, const mcontext_t& start,
                        bool is_other_thread) noexcept {
  const arch::UncheckedTags unchecked;
  const std::uintptr_t sp = unwind::Cursor::at(start).sp;
  // Another thread may wake and free its fiber's stack.
  const os::AddressRange stack = is_other_thread ? thread.bounds.reach(sp) : thread.stack_around(sp);
  unwind::Environment environment = sources.code.environment();
  environment.is_other_thread = is_other_thread;
  // Pushed frames may lie in any native frame, and leaving out the middle of a stack needs its frames listed.
  environment.allows_runs = thread.frames == nullptr && native_.frames().size() < unwind::whole_depth_limit / 2;
  for (;; environment.allows_runs = false) {
    unwind::walk(native_, environment, stack, start,
                 environment.allows_runs ? unwind::whole_depth_limit : unwind::no_frame_limit);
    const bool is_too_deep = environment.allows_runs && native_.expanded_depth() >= unwind::whole_depth_limit;
    if (!is_too_deep && complete(sources, thread, is_other_thread, stack)) return;
    native_.forget();
  }
}

void StackCapture::take(const StackSources& sources, ThreadStacks& thread, const arch::CallFrame& start,
                        std::size_t most_frames) noexcept {
  const arch::UncheckedTags unchecked;
  const os::AddressRange stack = thread.stack_around(start.caller_sp());
  unwind::walk(native_, sources.code.environment(), stack, start, most_frames);
  (void)complete(sources, thread, false, stack);
}

bool StackCapture::complete(const StackSources& sources, const ThreadStacks& thread, bool is_other_thread,
                            os::AddressRange stack) noexcept {
  end_ = native_.end();
  const std::span<const std::uintptr_t> sps = native_.stack_pointers();
  if (!sps.empty() && thread.fiber != nullptr && thread.fiber_stack().high - sps.back() <= largest_entry_frame) {
    end_ = format::WalkEnd::root;
  }

  if (thread.frames != nullptr) {
    add_pushed_frames(thread.frames, native_, unwind::CheckedMemory(stack, is_other_thread), sources.functions,
                      interpreted_);
  } else if (sources.code.lean.is_present() && !add_lean_frames(sources, is_other_thread, stack)) {
    return false;
  }
  interpreted_.finish();
  return true;
}

bool StackCapture::add_lean_frames(const StackSources& sources, bool is_other_thread, os::AddressRange stack) noexcept {
  struct Context {
    StackCapture& capture;
    const FunctionTable& functions;
    std::size_t entry;  ///< Frames come innermost first, so this only moves outwards.
    std::size_t depth;  ///< Of that entry.
  } context{*this, sources.functions, 0, native_.expanded_depth()};
  const auto intern = [](void* self, std::string_view symbol) noexcept {
    const FunctionTable& functions = static_cast<Context*>(self)->functions;
    return functions.intern(functions.owner, {symbol, format::lean_interpreter_file, 0});
  };
  const auto add = [](void* self, std::uint32_t function, std::size_t native_frame) noexcept {
    Context& at = *static_cast<Context*>(self);
    while (at.entry < native_frame) at.depth -= at.capture.native_.frames()[at.entry++].frame_count();
    (void)at.capture.interpreted_.add({function, static_cast<std::uint32_t>(at.depth)});
  };
  const auto owner = is_other_thread ? lean::Owner::sleeping_thread : lean::Owner::this_thread;
  const lean::Reading reading = sources.code.lean.read(owner, native_, stack, sources.code.environment().find_code,
                                                       {intern, add, &context, sources.functions.lean_ids});
  if (reading != lean::Reading::done) interpreted_.discard();
  has_met_unknown_interpreter_ |= reading == lean::Reading::unknown_layout;
  return reading != lean::Reading::torn || !native_.has_recursion_runs();
}

}  // namespace profrt::stack
