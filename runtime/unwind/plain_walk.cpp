#include "runtime/unwind/plain_walk.h"

#include "runtime/unwind/recursion.h"

namespace profrt::unwind {
namespace {

/// `push %rbp; mov %rsp, %rbp`, with which nearly every function that keeps a frame pointer begins.
constexpr Rule usual_frame(Rule::Kind::from_fp, 16, -16);
/// How many steps in a row it takes to look for recursion. Listing a shallower one is over before a loop of its own
/// pays for the mispredicted branches.
constexpr std::size_t steps_before_listing = 256;
constexpr std::size_t steps_before_folding = 64;
constexpr std::size_t shortest_fold = 16;

/// How many of the first `count` entries, numbered from 1, have no `change`. The first `same` are known to have none.
template <typename Change>
[[gnu::always_inline]] inline std::ptrdiff_t count_unchanged(std::ptrdiff_t same, std::ptrdiff_t count,
                                                             Change change) noexcept {
  while (same + 4 <= count && (change(same + 1) | change(same + 2) | change(same + 3) | change(same + 4)) == 0)
    same += 4;
  while (same < count && change(same + 1) == 0) ++same;
  return same;
}

}  // namespace

void PlainWalk::check_previous_walk() noexcept {
  const CodeAddress* const pcs = trace_.pcs_.back();
  const std::uintptr_t* const sps = trace_.sps_.back();
  meeting_sp_ = UINTPTR_MAX;
  tried_sp_ = 0;
  auto live = static_cast<std::ptrdiff_t>(trace_.reusable_);
  if (live == 0 || !stack_.contains(cursor.sp - 8) || sps[-1] > stack_.high) return;
  constexpr std::ptrdiff_t stride = 256;
  while (live > stride && sps[stride - live] < cursor.sp) live -= stride;
  while (live > 0 && sps[-live] < cursor.sp) --live;

  std::ptrdiff_t same = 0;
  for (;; ++same) {
    same =
        count_unchanged(same, live, [&](std::ptrdiff_t frame) { return os::peek(sps[-frame] - 8) ^ pcs[-frame].bits; });
    if (!trace_.has_folds() || same + 2 > live || !is_unchanged_fold(same + 1)) [[likely]]
      break;
  }
  candidates_ = static_cast<std::size_t>(same);
  if (same == 0) return;
  meeting_sp_ = sps[-same];
  if (trace_.dependency_count_ != 0) check_dependencies();
}

[[gnu::noinline]] bool PlainWalk::is_unchanged_fold(std::ptrdiff_t place) const noexcept {
  const CodeAddress* const fold = trace_.pcs_.back() - place;
  const std::uintptr_t* const sp = trace_.sps_.back() - place;
  if (!environment_.may_fold || !fold->is_fold() || os::peek(sp[-1] - 8) != fold[-1].bits) return false;
  const std::size_t count = fold->frame_count();
  const Recursion recursion{fold[-1], (sp[0] - sp[-1]) / (count + 1), fold->is_linked_fold()};
  return recursion.count_frames(sp[-1] + recursion.frame_size, count) == count;
}

/// A word that has changed rules out meeting at or below it. Above it, either nothing depends on it, or it is the
/// saved rbp that the meeting itself compares. The same goes for a word below the frames that are candidates.
inline void PlainWalk::check_dependencies() noexcept {
  const Dependency* const words = trace_.dependencies_.back();
  const std::uintptr_t lowest = meeting_sp_;
  const std::ptrdiff_t count = static_cast<std::ptrdiff_t>(trace_.dependency_count_);
  // The slots ascend from the innermost, so those that matter are at the outer end.
  const std::ptrdiff_t live =
      count > 8 && words[7 - count].slot < lowest
          ? words - std::ranges::lower_bound(words - count, words, lowest, {}, &Dependency::slot)
          : words - std::find_if(words - count, words, [&](const Dependency& word) { return word.slot >= lowest; });
  const std::ptrdiff_t same =
      count_unchanged(0, live, [&](std::ptrdiff_t word) { return os::peek(words[-word].slot) ^ words[-word].value; });
  if (same < live) meeting_sp_ = words[-same - 1].slot + 1;
}

inline bool PlainWalk::try_meeting(std::uintptr_t pc, std::uintptr_t sp, std::uintptr_t fp_slot) noexcept {
  const std::uintptr_t* const sps = trace_.sps_.back();
  std::size_t candidates = candidates_;
  while (candidates > 0 && *(sps - candidates) < sp) --candidates;
  candidates_ = candidates;
  meeting_sp_ = candidates > 0 ? *(sps - candidates) : UINTPTR_MAX;
  met_ = meeting_sp_ == sp && (trace_.pcs_.back() - candidates)->bits == pc &&
         (trace_.modules_.count == 0 || inherit_modules(sp)) &&
         (trace_.dependency_count_ == 0 || inherit_dependencies(sp, fp_slot));
  return met_;
}

bool PlainWalk::run(os::AddressRange window) noexcept {
  const RuleCache& cache = *environment_.cache;
  CodeAddress* const pcs = trace_.pcs_.front();
  std::uintptr_t* const sps = trace_.sps_.front();
  std::size_t room = std::min({trace_.sps_.capacity() - trace_.depth_, max_frames_, whole_depth_limit});
  const std::size_t deep_recursion = environment_.may_fold ? steps_before_folding : steps_before_listing;

  for (;;) {
    std::uintptr_t pc = cursor.pc.bits;
    std::uintptr_t sp = cursor.sp;
    std::uintptr_t fp_slot = cursor.fp_slot;
    std::uintptr_t previous_fp_slot = callee_fp_slot;
    std::size_t count = count_;
    const std::uintptr_t meeting_sp = std::max(meeting_sp_, tried_sp_ + 1);
    const std::size_t pause_at = std::min(room, count + deep_recursion);

    Rule rule(Rule::Kind::none);
    for (; sp < meeting_sp && count < pause_at; rule = Rule(Rule::Kind::none)) {
      if (!cache.find_return_address(pc, rule)) [[unlikely]]
        rule = Rule(Rule::Kind::general);
      if (!rule.is_permanent(Rule::Kind::from_sp)) break;
      const std::uintptr_t cfa = sp + static_cast<std::uint32_t>(rule.cfa_offset());
      if (cfa > window.high) [[unlikely]]
        break;
      pcs[count] = {pc};
      sps[count++] = sp;
      pc = os::peek(cfa - 8);
      sp = cfa;
      previous_fp_slot = fp_slot;
      // Which functions save rbp is too irregular for a branch.
      const std::uintptr_t saved_at = cfa + rule.fp_offset();
      asm("cmp %1, %2; cmovne %1, %0" : "+r"(fp_slot) : "r"(saved_at), "r"(cfa) : "cc");
    }
    const std::size_t steps = count - count_;
    cursor.pc = {pc};
    cursor.sp = sp;
    cursor.fp_slot = fp_slot;
    callee_fp_slot = previous_fp_slot;
    count_ = count;

    if (sp >= meeting_sp) {
      if (count + candidates_ <= whole_depth_limit && try_meeting(pc, sp, fp_slot)) return true;
      tried_sp_ = sp;
      if (sp >= window.high) return false;
      continue;
    }
    const bool is_linked = rule == usual_frame;
    if (is_linked) run_through_frame_pointers(window, std::min(room, count + deep_recursion));
    if ((is_linked ? count_ - count : steps) == deep_recursion) {
      run_through_recursion(window, room, is_linked);
      room = std::min(room, max_frames_);
    } else if (count_ == count) {
      return false;
    }
  }
}

/// The next frame is found from rbp alone, so the processor checks each rule on the side while it goes on.
inline void PlainWalk::run_through_frame_pointers(os::AddressRange window, std::size_t room) noexcept {
  if (cursor.fp_slot != 0 && !window.contains(cursor.fp_slot, 8)) return;
  const RuleCache& cache = *environment_.cache;
  CodeAddress* const pcs = trace_.pcs_.front();
  std::uintptr_t* const sps = trace_.sps_.front();
  Dependency* dependency = trace_.dependencies_.front() + dependency_count_;
  const std::size_t dependency_room = trace_.dependencies_.capacity() - trace_.dependency_count_ - dependency_count_;
  const std::size_t end = std::min(room, count_ + dependency_room);
  const std::uintptr_t meeting_sp = meeting_sp_;

  std::uintptr_t pc = cursor.pc.bits;
  std::uintptr_t sp = cursor.sp;
  std::uintptr_t fp_slot = cursor.fp_slot;
  std::uintptr_t fp = fp_slot != 0 ? os::peek(fp_slot) : cursor.fp_value;
  std::size_t count = count_;
  for (Rule rule = usual_frame; count < end && fp >= sp && fp < window.high && window.high - fp >= 16;) {
    *dependency++ = {fp_slot, fp, sp};
    pcs[count] = {pc};
    sps[count++] = sp;
    fp_slot = fp;
    sp = fp + 16;
    pc = os::peek(fp + 8);
    fp = os::peek(fp);
    if (sp >= meeting_sp || !cache.find_return_address(pc, rule) || rule != usual_frame) break;
  }
  if (count == count_) return;
  cursor = {{pc}, sp, fp_slot, cursor.fp_value};
  callee_fp_slot = dependency[-1].slot;
  dependency_count_ += count - count_;
  count_ = count;
}

/// Takes the steps for which the return address, and so the rule, stays that of the last frame added. The last of them
/// is left to the caller, so that a fold always has a listed frame on each side.
[[gnu::noinline]] void PlainWalk::run_through_recursion(os::AddressRange window, std::size_t room,
                                                        bool is_linked) noexcept {
  CodeAddress* const pcs = trace_.pcs_.front();
  std::uintptr_t* const sps = trace_.sps_.front();
  const Recursion recursion{pcs[count_ - 1], cursor.sp - sps[count_ - 1], is_linked};
  const std::uintptr_t last_sp = std::min(meeting_sp_ - 1, window.high - recursion.frame_size);
  const bool folds = environment_.may_fold;
  // Listed frames that are linked each need a dependency.
  if (cursor.pc != recursion.pc || cursor.sp > last_sp || count_ + 2 > room || (is_linked && !folds)) return;
  const std::size_t most = (folds ? std::min<std::size_t>(max_frames_, UINT32_MAX) : room) - count_;
  const std::size_t found =
      recursion.count_frames(cursor.sp, std::min(most, (last_sp - cursor.sp) / recursion.frame_size + 1));
  if (found <= shortest_fold) return;

  const std::size_t steps = found - 1;
  const std::uintptr_t end = cursor.sp + steps * recursion.frame_size;
  if (folds) {
    pcs[count_] = CodeAddress::fold(static_cast<std::uint32_t>(steps), is_linked);
    sps[count_++] = end;
    max_frames_ -= steps - 1;
    folded_ = true;
  } else {
    std::size_t count = count_;
    for (std::uintptr_t sp = cursor.sp; sp < end; sp += recursion.frame_size) {
      pcs[count] = recursion.pc;
      sps[count++] = sp;
    }
    count_ = count;
  }
  // If the last step found rbp saved, so did each of these, that much further up.
  if (cursor.fp_slot != callee_fp_slot) {
    cursor.fp_slot += end - cursor.sp;
    callee_fp_slot = cursor.fp_slot - recursion.frame_size;
  }
  cursor.sp = end;
}

void PlainWalk::finish(format::WalkEnd end) noexcept {
  Trace& trace = trace_;
  const std::size_t count = count_;
  const std::size_t kept = met_ ? candidates_ : 0;
  trace.kept_ = met_ ? kept : count_equal_outer_frames();
  trace.pcs_.join(count, kept);
  trace.sps_.join(count, kept);
  if (dependency_count_ != 0) trace.dependencies_.join(dependency_count_, kept_dependencies_);
  trace.depth_ = count + kept;
  trace.dependency_count_ = dependency_count_ + kept_dependencies_;
  trace.reusable_ = end == format::WalkEnd::root && !modules.overflowed ? count + kept - first_reusable_ : 0;
  trace.end_ = end;
  if (folded_ || trace.has_folds()) [[unlikely]]
    count_hidden_frames();
  trace.modules_.count = modules.count;
  trace.modules_.overflowed = modules.overflowed;
  for (std::size_t i = 0; i < modules.count; ++i) trace.modules_.uses[i] = modules.uses[i];
}

[[gnu::cold, gnu::noinline]] void PlainWalk::count_hidden_frames() noexcept {
  std::size_t hidden = 0;
  trace_.kept_hidden_ = 0;
  for (std::size_t place = 1; place <= trace_.depth_; ++place) {
    hidden += (trace_.pcs_.back() - place)->frame_count() - 1;
    if (place == trace_.kept_) trace_.kept_hidden_ = hidden;
  }
  trace_.hidden_ = hidden;
}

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
  // The next walk reads these unchecked, and relies on their order.
  const bool is_in_order = dependency_count_ == 0 || slot >= buffer.front()[dependency_count_ - 1].slot;
  if (!is_in_order || (slot != 0 && !stack_.contains(slot, 8))) return add_barrier();
  if (dependency_count_ + trace_.dependency_count_ == buffer.capacity() &&
      !buffer.reserve(2 * buffer.capacity(), dependency_count_, trace_.dependency_count_)) {
    return add_barrier();
  }
  buffer.front()[dependency_count_++] = {slot, value, cursor.sp};
}

[[gnu::cold]] void PlainWalk::truncate(std::size_t count) noexcept {
  for (std::size_t entry = count; folded_ && entry < count_; ++entry) max_frames_ += pc_of(entry).frame_count() - 1;
  count_ = count;
  add_barrier();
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

/// The first outer frame that uses rbp may get it from the inner frames, which are new.
bool PlainWalk::inherit_dependencies(std::uintptr_t sp, std::uintptr_t fp_slot) noexcept {
  std::size_t kept = trace_.dependency_count_;
  while (kept > 0 && (trace_.dependencies_.back() - kept)->sp < sp) --kept;
  Dependency* const first = trace_.dependencies_.back() - kept;
  if (kept > 0 && first->slot < sp) {
    if (fp_slot != 0 && !stack_.contains(fp_slot, 8)) return false;
    if (first->value != (fp_slot != 0 ? os::peek(fp_slot) : cursor.fp_value)) return false;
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
      const os::CodeImage* image = environment_.find_code(use.address, false);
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
