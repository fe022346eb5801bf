#include "runtime/lean/interpreter.h"

#include <array>
#include <span>

#include "runtime/libc/loader.h"

namespace profrt::lean {
namespace {

/// The interpreter is one object file with about 80 KB of code, of which only a few entry points are exported.
constexpr std::uintptr_t reach_of_code = 128 << 10;
constexpr std::uintptr_t largest_holding_frame = 4096;
constexpr std::uint32_t failures_that_are_no_accident = 8;

/// A std::vector, in libstdc++ and libc++ alike.
struct Vector {
  std::uintptr_t begin;
  std::uintptr_t end;
  std::uintptr_t end_of_storage;

  [[nodiscard]] bool is_plausible() const noexcept {
    return begin <= end && end <= end_of_storage && (begin | end | end_of_storage) % sizeof(std::uintptr_t) == 0;
  }
};

/// How Lean's `interpreter` begins.
struct Stacks {
  Vector variables;
  Vector join_points;
  Vector calls;
};

/// An element of `Stacks::calls`, with where its parts of the other two stacks begin.
struct Call {
  std::uintptr_t name;
  std::size_t first_variable;
  std::size_t first_join_point;
};

enum class Role : std::uint8_t { none, runs_interpreted, calls_compiled };

/// One sample's reading.
class Reader {
 public:
  Reader(Owner owner, const unwind::Trace& trace, os::AddressRange stack, const Landmarks& landmarks,
         FrameSink sink) noexcept
      : pcs_(trace.frames()),
        sps_(trace.stack_pointers()),
        landmarks_(landmarks),
        sink_(sink),
        stack_(stack),
        heap_(owner) {}

  /// Gives the sink the frames of every interpreter. Their number, or nothing if the two stacks do not agree.
  std::optional<std::size_t> read(os::AddressRange neighbourhood) noexcept {
    std::size_t total = 0;
    std::size_t count = 0;
    std::size_t innermost = 0;
    for (std::size_t index = 0; index + 1 < pcs_.size(); ++index) {
      if (role_of(index) != Role::none) {
        if (count++ == 0) innermost = index;
      } else if (count != 0 && may_hold_interpreter(index, neighbourhood)) {
        const std::optional<Vector> calls = find_calls(index, count);
        if (!calls) continue;
        if (!report(*calls, count, innermost)) return std::nullopt;
        total += count;
        count = 0;
      }
    }
    return count == 0 ? std::optional(total) : std::nullopt;
  }

 private:
  struct Recent {
    std::uintptr_t name;
    std::uint32_t id;
  };

  [[nodiscard, gnu::always_inline]] bool is_in(const os::AddressRange& code, std::size_t index) const noexcept {
    const std::uintptr_t address = pcs_[index].bits & ~unwind::RuleCache::exact_key;
    return address >= code.low && address < code.high;
  }

  [[nodiscard, gnu::always_inline]] Role role_of(std::size_t index) const noexcept {
    if (is_in(landmarks_.eval_body, index)) return Role::runs_interpreted;
    const bool calls_compiled =
        is_in(landmarks_.call, index) && (index == 0 || !is_in(landmarks_.eval_body, index - 1));
    return calls_compiled ? Role::calls_compiled : Role::none;
  }

  /// Rules out the frames of which deep recursion is made.
  [[nodiscard, gnu::always_inline]] bool may_hold_interpreter(std::size_t index,
                                                              const os::AddressRange& neighbourhood) const noexcept {
    return !is_in(landmarks_.call, index) && !is_in(landmarks_.eval_body, index + 1) && is_in(neighbourhood, index);
  }

  /// The calls of the interpreter in a native frame, if there is one with `count` of them. It may have one more or one
  /// fewer, since the innermost is pushed and popped a little apart from its native frame.
  std::optional<Vector> find_calls(std::size_t index, std::size_t count) noexcept {
    const std::uintptr_t low = sps_[index];
    const std::uintptr_t size = sps_[index + 1] - low;
    if (size > largest_holding_frame || stack_.window(low, size).empty()) return std::nullopt;
    const std::size_t fewest_bytes = std::max<std::size_t>(count - 1, 1) * sizeof(Call);
    const std::size_t spare_bytes = (count + 1) * sizeof(Call) - fewest_bytes;
    for (std::uintptr_t place = low; place + sizeof(Stacks) <= low + size; place += sizeof(std::uintptr_t)) {
      const auto calls = os::peek<Vector>(place + offsetof(Stacks, calls));
      if (calls.end - calls.begin - fewest_bytes <= spare_bytes && is_live(os::peek<Stacks>(place))) return calls;
    }
    return std::nullopt;
  }

  [[gnu::noinline]] bool is_live(const Stacks& stacks) noexcept {
    Call outermost;
    return stacks.variables.is_plausible() && stacks.join_points.is_plausible() && stacks.calls.is_plausible() &&
           (stacks.calls.end - stacks.calls.begin) % sizeof(Call) == 0 &&
           heap_.copy(&outermost, stacks.calls.begin, sizeof outermost) && outermost.first_variable == 0 &&
           outermost.first_join_point == 0 && id_of(outermost.name).has_value();
  }

  /// Pairs the first `count` calls, last first, with the native frames from `index` outwards.
  bool report(const Vector& calls, std::size_t count, std::size_t index) noexcept {
    std::array<Call, 64> batch;
    std::size_t batch_start = SIZE_MAX;
    std::size_t next_variable = SIZE_MAX;
    for (; count != 0; ++index) {
      const Role role = role_of(index);
      if (role != Role::none) --count;
      if (role != Role::runs_interpreted) continue;
      if (count < batch_start) {
        batch_start = count - count % batch.size();
        const std::uintptr_t from = calls.begin + batch_start * sizeof(Call);
        const std::size_t size = (count + 1 - batch_start) * sizeof(Call);
        if (from + size > calls.end || !heap_.copy(batch.data(), from, size)) return false;
      }
      const Call& call = batch[count - batch_start];
      const std::optional<std::uint32_t> id = id_of(call.name);
      if (!id || call.first_variable > next_variable) return false;
      next_variable = call.first_variable;
      if (*id != 0) sink_.add(sink_.context, *id, index);
    }
    return true;
  }

  /// Most frames of a deep stack repeat a few names, and looking at one costs a system call.
  [[gnu::always_inline]] std::optional<std::uint32_t> id_of(std::uintptr_t name) noexcept {
    Recent& recent = recent_[(name >> 5 ^ name >> 11) % recent_.size()];
    if (recent.name == name && name != 0) return recent.id;
    const std::optional<std::uint32_t> id = sink_.ids.id_of(name, heap_, sink_.intern, sink_.context);
    if (id) recent = {name, *id};
    return id;
  }

  std::span<const unwind::CodeAddress> pcs_;
  std::span<const std::uintptr_t> sps_;
  Landmarks landmarks_;
  FrameSink sink_;
  unwind::CheckedMemory stack_;
  HeapReader heap_;
  std::array<Recent, 64> recent_{};
};

}  // namespace

void Interpreter::find() noexcept {
  const auto entry = reinterpret_cast<std::uintptr_t>(libc::find_symbol("lean_eval_const"));
  if (entry > reach_of_code) neighbourhood_ = {entry - reach_of_code, entry + reach_of_code};
}

Reading Interpreter::read(Owner owner, const unwind::Trace& trace, os::AddressRange stack, unwind::CodeFinder find_code,
                          FrameSink sink) noexcept {
  const std::span<const unwind::CodeAddress> pcs = trace.frames();
  const auto near = std::ranges::find_if(pcs, [&](auto pc) { return neighbourhood_.contains(pc.inside()); });
  if (near == pcs.end()) return Reading::done;
  if (!landmarks_.has_run()) {
    const os::CodeImage* image = find_code(near->inside(), trace.end() != format::WalkEnd::root);
    if (image == nullptr || !image->elf.extent().contains(neighbourhood_.low + reach_of_code)) return Reading::done;
    landmarks_.run(*image, near->inside(), neighbourhood_);
  }
  const std::optional<Landmarks> landmarks = landmarks_.result();
  if (!landmarks) return Reading::unknown_layout;

  const std::optional<std::size_t> count = Reader(owner, trace, stack, *landmarks, sink).read(neighbourhood_);
  if (!count) {
    const bool is_whole = trace.end() == format::WalkEnd::root && pcs.size() < unwind::whole_depth_limit / 2 &&
                          !trace.has_recursion_runs();
    return is_whole && owner == Owner::this_thread ? judge_failure() : Reading::torn;
  }
  if (*count != 0 && !has_read_frames_.load(std::memory_order_relaxed)) has_read_frames_ = true;
  return Reading::done;
}

Reading Interpreter::judge_failure() noexcept {
  return has_read_frames_ || ++failures_ < failures_that_are_no_accident ? Reading::torn : Reading::unknown_layout;
}

}  // namespace profrt::lean
