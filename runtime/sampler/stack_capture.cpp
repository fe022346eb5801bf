#include "runtime/sampler/stack_capture.h"

#include "runtime/sampler/pushed_frames.h"

namespace profrt::sampler {
namespace {

/// A walk that breaks off this close to the top of a fiber's stack has reached its entry, whatever lies beyond.
constexpr std::uintptr_t largest_entry_frame = 512;

}  // namespace

void StackCapture::complete(StackSources sources, const ThreadContext& thread, bool is_other_thread,
                            sys::AddressRange stack) noexcept {
  end_ = native_.end();
  const std::span<const std::uintptr_t> sps = native_.stack_pointers();
  if (!sps.empty() && thread.fiber != nullptr && thread.fiber_stack().high - sps.back() <= largest_entry_frame) {
    end_ = format::WalkEnd::root;
  }

  if (thread.frames != nullptr) {
    if (!add_pushed_frames(thread.frames, native_, unwind::CheckedMemory(stack, is_other_thread),
                           sources.recorder.names()->functions, interpreted_)) {
      sources.recorder.notice(format::Notice::too_many_names);
    }
  } else if (sources.lean.is_present()) {
    add_lean_frames(sources, is_other_thread, stack);
  }
  interpreted_.finish();
}

void StackCapture::add_lean_frames(StackSources sources, bool is_other_thread, sys::AddressRange stack) noexcept {
  struct Context {
    StackCapture& capture;
    Recorder& recorder;
  } context{*this, sources.recorder};
  const auto intern = [](void* self, std::string_view symbol) noexcept {
    Recorder& recorder = static_cast<Context*>(self)->recorder;
    const std::uint32_t id = intern_function(recorder.names()->functions, symbol, format::lean_interpreter_file, 0);
    if (id == 0) recorder.notice(format::Notice::too_many_names);
    return id;
  };
  const auto add = [](void* self, std::uint32_t function, std::size_t native_frame) noexcept {
    StackCapture& capture = static_cast<Context*>(self)->capture;
    const auto depth = static_cast<std::uint32_t>(capture.native_.frames().size() - native_frame);
    (void)capture.interpreted_.add({function, depth});
  };
  const auto owner = is_other_thread ? lean::Owner::sleeping_thread : lean::Owner::this_thread;
  const lean::Reading reading =
      sources.lean.read(owner, native_, stack, sources.code.environment().find_code, {intern, add, &context});
  if (reading != lean::Reading::done) interpreted_.discard();
  if (reading == lean::Reading::unknown_layout) sources.recorder.notice(format::Notice::interpreter_unreadable, true);
}

}  // namespace profrt::sampler
