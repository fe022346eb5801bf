#include "runtime/sampler/stack_capture.h"

#include "runtime/sampler/pushed_frames.h"

namespace profrt::sampler {
namespace {

/// A walk that breaks off this close to the top of a fiber's stack has reached its entry, whatever lies beyond.
constexpr std::uintptr_t largest_entry_frame = 512;

}  // namespace

void StackCapture::complete(StackSources sources, const ThreadContext& thread, std::uintptr_t thread_pointer,
                            sys::AddressRange stack) noexcept {
  end_ = native_.end();
  const std::span<const std::uintptr_t> sps = native_.stack_pointers();
  if (!sps.empty() && thread.fiber != nullptr && thread.fiber_stack().high - sps.back() <= largest_entry_frame) {
    end_ = format::WalkEnd::root;
  }

  if (thread.frames != nullptr) {
    if (!add_pushed_frames(thread.frames, native_, stack, sources.recorder.names()->functions, interpreted_)) {
      sources.recorder.notice(format::Notice::too_many_names);
    }
  } else if (sources.lean.is_present()) {
    add_lean_frames(sources, thread_pointer, stack);
  }
  interpreted_.finish();
}

void StackCapture::add_lean_frames(StackSources sources, std::uintptr_t thread_pointer,
                                   sys::AddressRange stack) noexcept {
  auto add = [&](std::string_view name, std::size_t native_frame) {
    const std::uint32_t id = intern_function(sources.recorder.names()->functions, name, {}, 0);
    if (id == 0) sources.recorder.notice(format::Notice::too_many_names);
    return id == 0 || interpreted_.add({id, static_cast<std::uint32_t>(native_.frames().size() - native_frame)});
  };
  const lean::FrameSink sink{[](void* context, std::string_view name, std::size_t native_frame) noexcept {
                               return (*static_cast<decltype(add)*>(context))(name, native_frame);
                             },
                             &add};
  const lean::Reading reading = sources.lean.read(thread_pointer, native_, stack, sink);
  if (reading != lean::Reading::done) interpreted_.discard();
  if (reading == lean::Reading::unknown_layout) sources.recorder.notice(format::Notice::interpreter_unreadable, true);
}

}  // namespace profrt::sampler
