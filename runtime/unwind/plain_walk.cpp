#include "runtime/unwind/plain_walk.h"

namespace profrt::unwind {

bool PlainWalk::add_frame() noexcept {
  if (is_full()) return false;
  if (count_ == whole_depth_limit) omit_middle();
  if (count_ + trace_.depth_ >= trace_.sps_.capacity()) {
    const std::size_t capacity = 2 * trace_.sps_.capacity();
    if (!trace_.pcs_.reserve(capacity, count_, trace_.depth_) ||
        !trace_.sps_.reserve(capacity, count_, trace_.depth_)) {
      return false;
    }
  }
  trace_.pcs_.front()[count_] = cursor.pc;
  trace_.sps_.front()[count_++] = cursor.sp;
  callee_fp_slot = cursor.fp_slot;
  // No return address on the stack vouches for an interrupted instruction.
  if (cursor.pc.is_exact()) add_barrier();
  return true;
}

void PlainWalk::add_dependency(std::uintptr_t slot, std::uintptr_t value) noexcept {
  auto& buffer = trace_.dependencies_;
  if (dependency_count_ + trace_.dependency_count_ == buffer.capacity() &&
      !buffer.reserve(2 * buffer.capacity(), dependency_count_, trace_.dependency_count_)) {
    return add_barrier();
  }
  buffer.front()[dependency_count_++] = {slot, value, cursor.sp};
}

/// Frees a quarter of the frames: the inner half stays, and so does the outer quarter, which may be the last.
void PlainWalk::omit_middle() noexcept {
  constexpr std::size_t inner = whole_depth_limit / 2;
  constexpr std::size_t outer = whole_depth_limit / 4;
  CodeAddress* const pcs = trace_.pcs_.front();
  std::uintptr_t* const sps = trace_.sps_.front();
  pcs[inner] = CodeAddress::omitted();
  std::copy(pcs + count_ - outer, pcs + count_, pcs + inner + 1);
  std::copy(sps + count_ - outer, sps + count_, sps + inner + 1);
  truncate(inner + 1 + outer);
  omitted_ = true;
}

/// A word that has changed rules out meeting at or below it. Above it, either nothing depends on it, or it is the
/// saved rbp that the meeting itself compares.
void PlainWalk::check_dependencies() noexcept {
  const Dependency* const innermost = trace_.dependencies_.back() - trace_.dependency_count_;
  const sys::AddressRange live{cursor.sp, stack_.high};
  for (const Dependency* next = trace_.dependencies_.back(); next-- != innermost;) {
    if (live.contains(next->slot, 8) && sys::peek(next->slot) == next->value) continue;
    meeting_sp_ = std::max(meeting_sp_, next->slot + 1);
    if (next->slot >= stack_.high) meeting_sp_ = UINTPTR_MAX;
    return;
  }
}

/// The first outer frame that uses rbp may get it from the inner frames, which are new.
bool PlainWalk::inherit_dependencies(std::uintptr_t sp, std::uintptr_t fp_slot) noexcept {
  std::size_t kept = trace_.dependency_count_;
  while (kept > 0 && (trace_.dependencies_.back() - kept)->sp < sp) --kept;
  Dependency* const first = trace_.dependencies_.back() - kept;
  if (kept > 0 && first->slot < sp) {
    if (fp_slot != 0 && !stack_.contains(fp_slot, 8)) return false;
    if (first->value != (fp_slot != 0 ? sys::peek(fp_slot) : cursor.fp_value)) return false;
    first->slot = fp_slot;
  }
  kept_dependencies_ = kept;
  return true;
}

/// Another library may have been loaded in the place of one, with its calls at the same addresses.
bool PlainWalk::inherit_modules(std::uintptr_t sp) noexcept {
  for (const UnloadableModules::Use& use : trace_.modules_.all()) {
    if (use.sp < sp) continue;
    if (!modules.contains(use.id)) {
      const sys::CodeImage* image = environment_.find_code(use.address, false);
      if (image == nullptr || image->id != use.id) return false;
    }
    modules.add(use);
  }
  return true;
}

std::size_t PlainWalk::count_equal_outer_frames() const noexcept {
  const auto is_still_here = [&](const UnloadableModules::Use& use) { return modules.contains(use.id); };
  if (trace_.modules_.overflowed || !std::ranges::all_of(trace_.modules_.all(), is_still_here)) return 0;
  const std::size_t most = std::min(count_, trace_.depth_);
  std::size_t equal = 0;
  while (equal < most && pc_of(count_ - 1 - equal) == *(trace_.pcs_.back() - 1 - equal)) ++equal;
  return equal;
}

}  // namespace profrt::unwind
