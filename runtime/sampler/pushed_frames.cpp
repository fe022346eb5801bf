#include "runtime/sampler/pushed_frames.h"

#include <array>
#include <optional>

#include "runtime/sampler/recorder.h"

namespace profrt::sampler {
namespace {

template <typename T>
std::optional<T> read(const T* place, unwind::CheckedMemory& memory) noexcept {
  const auto address = reinterpret_cast<std::uintptr_t>(place);
  return memory.window(address, sizeof(T)).empty() ? std::nullopt : std::optional(sys::peek<T>(address));
}

std::string_view read_text(const char* text, unwind::CheckedMemory& memory) noexcept {
  const sys::Bytes bytes = memory.bytes(reinterpret_cast<std::uintptr_t>(text), Names::longest);
  std::string_view readable(text, bytes.size());
  return sys::take_field(readable, '\0');
}

/// Most frames of a deep stack repeat a few functions.
class FunctionIds {
 public:
  explicit FunctionIds(log::NameTable& functions) noexcept : functions_(functions) {}

  /// Nothing if it is not readable; 0 if there is no room for it.
  std::optional<std::uint32_t> of(const profrt_function* place) noexcept {
    Recent& recent = recent_[reinterpret_cast<std::uintptr_t>(place) / sizeof(profrt_function) % recent_.size()];
    if (recent.place == place && place != nullptr) return recent.id;
    const std::optional<profrt_function> function = read(place, descriptions_);
    const std::string_view name = function ? read_text(function->name, texts_) : std::string_view();
    if (name.empty()) return std::nullopt;
    recent = {place, intern_function(functions_, name, read_text(function->file, texts_), function->line)};
    return recent.id;
  }

 private:
  struct Recent {
    const profrt_function* place;
    std::uint32_t id;
  };

  log::NameTable& functions_;
  unwind::CheckedMemory descriptions_;
  unwind::CheckedMemory texts_;
  std::array<Recent, 32> recent_{};
};

}  // namespace

bool add_pushed_frames(const profrt_frame* innermost, const unwind::Trace& trace, sys::AddressRange readable_stack,
                       log::NameTable& functions, InterpretedStack& stack) noexcept {
  const std::span<const std::uintptr_t> sps = trace.stack_pointers();
  unwind::CheckedMemory memory(readable_stack);
  FunctionIds ids(functions);
  bool all_had_room = true;
  std::size_t native = 0;

  // Brent's way of noticing a cycle, as from pushing one frame twice.
  const profrt_frame* landmark = nullptr;
  std::size_t steps = 0;
  for (const profrt_frame* place = innermost; place != nullptr && place != landmark && !sps.empty();) {
    if ((steps & (steps + 1)) == 0) landmark = place;
    ++steps;
    const std::optional<profrt_frame> frame = read(place, memory);
    if (!frame) break;
    place = frame->caller;

    // A native frame reaches from its own stack pointer to its caller's, unless a signal took it to another stack.
    const auto pusher = reinterpret_cast<std::uintptr_t>(frame->native_frame);
    while (native + 1 < sps.size() && (sps[native + 1] <= pusher || sps[native + 1] < sps[native])) ++native;
    const bool has_returned = pusher < sps[native];
    const std::optional<std::uint32_t> id = has_returned ? std::nullopt : ids.of(frame->function);
    all_had_room &= id != 0U;
    if (id.value_or(0) != 0 && !stack.add({*id, static_cast<std::uint32_t>(sps.size() - native)})) break;
  }
  return all_had_room;
}

}  // namespace profrt::sampler
