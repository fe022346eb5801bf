#include "runtime/stack/pushed_frames.h"

#include <array>
#include <optional>

#include "runtime/base/text.h"
#include "runtime/context/node.h"

namespace profrt::stack {
namespace {

template <typename T>
std::optional<T> read(const T* place, unwind::CheckedMemory& memory) noexcept {
  T value;
  return memory.copy(&value, reinterpret_cast<std::uintptr_t>(place), sizeof value) ? std::optional(value)
                                                                                    : std::nullopt;
}

using TextBuffer = std::array<char, context::longest_name>;

/// In aligned pieces, none of which reaches into a page beyond the text's end.
std::string_view read_text(const char* text, TextBuffer& buffer, unwind::CheckedMemory& memory) noexcept {
  constexpr std::size_t piece_size = 64;
  std::string_view copied(buffer.data(), 0);
  while (copied.size() < buffer.size() && copied.find('\0') == std::string_view::npos) {
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(text) + copied.size();
    const std::size_t size = std::min(piece_size - address % piece_size, buffer.size() - copied.size());
    if (!memory.copy(buffer.data() + copied.size(), address, size)) return {};
    copied = {buffer.data(), copied.size() + size};
  }
  return base::take_field(copied, '\0');
}

/// Most frames of a deep stack repeat a few functions.
class FunctionIds {
 public:
  FunctionIds(FunctionTable functions, const unwind::CheckedMemory& memory) noexcept
      : functions_(functions), descriptions_(memory), texts_(memory) {}

  /// Nothing if it is not readable; 0 if there is no room for it.
  std::optional<std::uint32_t> of(const profrt_function* place) noexcept {
    Recent& recent = recent_[reinterpret_cast<std::uintptr_t>(place) / sizeof(profrt_function) % recent_.size()];
    if (recent.place == place && place != nullptr) return recent.id;
    const std::optional<profrt_function> function = read(place, descriptions_);
    TextBuffer name_buffer;
    TextBuffer file_buffer;
    const std::string_view name = function ? read_text(function->name, name_buffer, texts_) : std::string_view();
    if (name.empty()) return std::nullopt;
    recent = {place, functions_.intern(functions_.owner,
                                       {name, read_text(function->file, file_buffer, texts_), function->line})};
    return recent.id;
  }

 private:
  struct Recent {
    const profrt_function* place;
    std::uint32_t id;
  };

  FunctionTable functions_;
  unwind::CheckedMemory descriptions_;
  unwind::CheckedMemory texts_;
  std::array<Recent, 32> recent_{};
};

}  // namespace

void add_pushed_frames(const profrt_frame* innermost, const unwind::Trace& trace, unwind::CheckedMemory memory,
                       FunctionTable functions, InterpretedStack& stack) noexcept {
  const std::span<const std::uintptr_t> sps = trace.stack_pointers();
  FunctionIds ids(functions, memory);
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
    if (id.value_or(0) != 0 && !stack.add({*id, static_cast<std::uint32_t>(sps.size() - native)})) break;
  }
}

}  // namespace profrt::stack
