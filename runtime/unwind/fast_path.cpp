#include "runtime/unwind/fast_path.h"

#include "runtime/unwind/recursion.h"

namespace profrt::unwind {
namespace {

/// How many steps in a row it takes to look for recursion. Listing a shallower one is over before a loop of its own
/// pays for the mispredicted branches.
constexpr std::size_t steps_before_listing = 256;
constexpr std::size_t steps_before_run = 64;
constexpr std::size_t shortest_run = 16;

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

void FastPath::check_previous_walk() noexcept {
  const CodeAddress* const pcs = trace_.pcs_.back();
  const std::uintptr_t* const sps = trace_.sps_.back();
  suffix_sp_ = UINTPTR_MAX;
  tried_sp_ = 0;
  auto live = static_cast<std::ptrdiff_t>(trace_.reusable_);
  const std::uintptr_t lowest_slot = cursor.sp + frame_pointer_rule.return_offset();
  if (live == 0 || !stack_.contains(lowest_slot) || sps[-1] > stack_.high) return;
  constexpr std::ptrdiff_t stride = 256;
  while (live > stride && sps[stride - live] < cursor.sp) live -= stride;
  while (live > 0 && sps[-live] < cursor.sp) --live;
  while (!ReturnSlot::is_fixed && live > 0 && sps[-live] + previous_pc_slot(live).offset() < lowest_slot) --live;

  std::ptrdiff_t same = 0;
  for (;; ++same) {
    same = count_unchanged(same, live, [&](std::ptrdiff_t frame) {
      return peek_pc(sps[-frame], previous_pc_slot(frame)) ^ pcs[-frame].bits;
    });
    if (!trace_.has_recursion_runs() || same + 2 > live || !is_unchanged_run(same + 1)) [[likely]]
      break;
  }
  candidates_ = static_cast<std::size_t>(same);
  if (same == 0) return;
  suffix_sp_ = sps[-same];
  if (trace_.dependency_count_ != 0) check_dependencies();
}

[[gnu::noinline]] bool FastPath::is_unchanged_run(std::ptrdiff_t place) const noexcept {
  const CodeAddress* const entry = trace_.pcs_.back() - place;
  const std::uintptr_t* const sp = trace_.sps_.back() - place;
  if (!environment_.allows_runs || !entry->is_recursion_run() ||
      peek_pc(sp[-1], previous_pc_slot(place + 1)) != entry[-1].bits)
    return false;
  const std::size_t count = entry->frame_count();
  const Recursion recursion{entry[-1], (sp[0] - sp[-1]) / (count + 1), entry->is_linked_run(), previous_pc_slot(place)};
  return recursion.count_frames(sp[-1] + recursion.frame_size, count) == count;
}

/// A word that has changed rules out a common suffix that starts at or below it. Above it, either nothing depends on
/// it, or it is the saved frame pointer that `inherit_dependencies` compares. The same goes for a word below the frames
/// that are candidates.
inline void FastPath::check_dependencies() noexcept {
  const Dependency* const words = trace_.dependencies_.back();
  const std::uintptr_t lowest = suffix_sp_;
  const std::ptrdiff_t count = static_cast<std::ptrdiff_t>(trace_.dependency_count_);
  // The slots ascend from the innermost, so those that matter are at the outer end.
  const std::ptrdiff_t live =
      count > 8 && words[7 - count].slot < lowest
          ? words - std::ranges::lower_bound(words - count, words, lowest, {}, &Dependency::slot)
          : words - std::find_if(words - count, words, [&](const Dependency& word) { return word.slot >= lowest; });
  const std::ptrdiff_t same =
      count_unchanged(0, live, [&](std::ptrdiff_t word) { return os::peek(words[-word].slot) ^ words[-word].value; });
  if (same < live) suffix_sp_ = words[-same - 1].slot + 1;
}

inline bool FastPath::try_common_suffix(std::uintptr_t pc, std::uintptr_t sp, std::uintptr_t fp_slot) noexcept {
  const std::uintptr_t* const sps = trace_.sps_.back();
  std::size_t candidates = candidates_;
  while (candidates > 0 && *(sps - candidates) < sp) --candidates;
  candidates_ = candidates;
  suffix_sp_ = candidates > 0 ? *(sps - candidates) : UINTPTR_MAX;
  has_common_suffix_ = suffix_sp_ == sp && (trace_.pcs_.back() - candidates)->bits == pc &&
                       (trace_.modules_.count == 0 || inherit_modules(sp)) &&
                       (trace_.dependency_count_ == 0 || inherit_dependencies(sp, fp_slot));
  return has_common_suffix_;
}

bool FastPath::run(os::AddressRange window) noexcept {
  // `add_frame` must see a pc that came from a register.
  if (cursor.pc_slot.offset() == 0) return false;
  const RuleCache& cache = *environment_.cache;
  CodeAddress* const pcs = trace_.pcs_.front();
  std::uintptr_t* const sps = trace_.sps_.front();
  std::size_t room = std::min({trace_.sps_.capacity() - trace_.depth_, max_frames_, whole_depth_limit});
  const std::size_t deep_recursion = environment_.allows_runs ? steps_before_run : steps_before_listing;

  for (;;) {
    std::uintptr_t pc = cursor.pc.bits;
    std::uintptr_t sp = cursor.sp;
    std::uintptr_t fp_slot = cursor.fp_slot;
    ReturnSlot pc_slot = cursor.pc_slot;
    std::uintptr_t previous_fp_slot = callee_fp_slot;
    std::size_t count = count_;
    const std::uintptr_t suffix_sp = std::max(suffix_sp_, tried_sp_ + 1);
    const std::size_t pause_at = std::min(room, count + deep_recursion);

    Rule rule(Rule::Kind::none);
    for (; sp < suffix_sp && count < pause_at; rule = Rule(Rule::Kind::none)) {
      if (!cache.find_return_address(pc, rule)) [[unlikely]]
        rule = Rule(Rule::Kind::general);
      if (!rule.is_permanent(Rule::Kind::from_sp)) break;
      const std::uintptr_t cfa = sp + static_cast<std::uint32_t>(rule.cfa_offset());
      if (cfa > window.high) [[unlikely]]
        break;
      set_pc_slot(count, pc_slot);
      pcs[count] = {pc};
      sps[count++] = sp;
      pc_slot = ReturnSlot(rule.return_offset());
      pc = peek_pc(cfa, pc_slot);
      sp = cfa;
      previous_fp_slot = fp_slot;
      // Which functions save the frame pointer is too irregular for a branch.
      fp_slot = arch::select_if_different(cfa + rule.fp_offset(), cfa, fp_slot);
    }
    const std::size_t steps = count - count_;
    cursor.pc = {pc};
    cursor.sp = sp;
    cursor.fp_slot = fp_slot;
    cursor.pc_slot = pc_slot;
    callee_fp_slot = previous_fp_slot;
    count_ = count;

    if (sp >= suffix_sp) {
      if (count + candidates_ <= whole_depth_limit && try_common_suffix(pc, sp, fp_slot)) return true;
      tried_sp_ = sp;
      if (sp >= window.high) return false;
      continue;
    }
    const bool is_linked = follows_frame_record(rule);
    if (is_linked) step_through_frame_pointers(window, std::min(room, count + deep_recursion), rule);
    if ((is_linked ? count_ - count : steps) == deep_recursion) {
      step_through_recursion(window, room, is_linked);
      room = std::min(room, max_frames_);
    } else if (count_ == count) {
      return false;
    }
  }
}

/// The next frame is found from the frame pointer alone, so the processor checks each rule on the side while it goes
/// on.
inline void FastPath::step_through_frame_pointers(os::AddressRange window, std::size_t room, Rule rule) noexcept {
  if (cursor.fp_slot != 0 && !window.contains(cursor.fp_slot, 8)) return;
  const RuleCache& cache = *environment_.cache;
  CodeAddress* const pcs = trace_.pcs_.front();
  std::uintptr_t* const sps = trace_.sps_.front();
  Dependency* dependency = trace_.dependencies_.front() + dependency_count_;
  const std::size_t dependency_room = trace_.dependencies_.capacity() - trace_.dependency_count_ - dependency_count_;
  const std::size_t end = std::min(room, count_ + dependency_room);
  const std::uintptr_t suffix_sp = suffix_sp_;

  std::uintptr_t pc = cursor.pc.bits;
  std::uintptr_t sp = cursor.sp;
  std::uintptr_t fp_slot = cursor.fp_slot;
  std::uintptr_t fp = fp_slot != 0 ? os::peek(fp_slot) : cursor.fp_value;
  std::size_t count = count_;
  ReturnSlot pc_slot = cursor.pc_slot;
  const auto to_cfa = [&]() -> std::int32_t { return (ReturnSlot::is_fixed ? frame_pointer_rule : rule).cfa_offset(); };
  while (count < end && fp >= sp && fp < window.high && window.high - fp >= static_cast<std::uintptr_t>(to_cfa())) {
    *dependency++ = {fp_slot, fp, sp};
    set_pc_slot(count, pc_slot);
    pcs[count] = {pc};
    sps[count++] = sp;
    sp = fp + to_cfa();
    fp_slot = fp;
    pc_slot = ReturnSlot(frame_pointer_rule.return_offset() - frame_pointer_rule.fp_offset() - to_cfa());
    pc = peek_pc(sp, pc_slot);
    fp = os::peek(fp_slot);
    if (sp >= suffix_sp || !cache.find_return_address(pc, rule) || !follows_frame_record(rule)) break;
  }
  if (count == count_) return;
  cursor = {{pc}, sp, fp_slot, cursor.fp_value, pc_slot};
  callee_fp_slot = dependency[-1].slot;
  dependency_count_ += count - count_;
  count_ = count;
}

/// Takes the steps for which the return address, and so the rule, stays that of the last frame added. The last of them
/// is left to the caller, so that a recursion run always has a listed frame on each side.
[[gnu::noinline]] void FastPath::step_through_recursion(os::AddressRange window, std::size_t room,
                                                        bool is_linked) noexcept {
  CodeAddress* const pcs = trace_.pcs_.front();
  std::uintptr_t* const sps = trace_.sps_.front();
  const Recursion recursion{pcs[count_ - 1], cursor.sp - sps[count_ - 1], is_linked, cursor.pc_slot};
  const std::uintptr_t last_sp = std::min(suffix_sp_ - 1, window.high - recursion.frame_size);
  const bool makes_run = environment_.allows_runs;
  // Listed frames that are linked each need a dependency.
  if (cursor.pc != recursion.pc || cursor.sp > last_sp || count_ + 2 > room || (is_linked && !makes_run)) return;
  const std::size_t most = (makes_run ? std::min<std::size_t>(max_frames_, UINT32_MAX) : room) - count_;
  const std::size_t found =
      recursion.count_frames(cursor.sp, std::min(most, (last_sp - cursor.sp) / recursion.frame_size + 1));
  if (found <= shortest_run) return;

  const std::size_t steps = found - 1;
  const std::uintptr_t end = cursor.sp + steps * recursion.frame_size;
  if (makes_run) {
    set_pc_slot(count_, recursion.pc_slot);
    pcs[count_] = CodeAddress::recursion_run(static_cast<std::uint32_t>(steps), is_linked);
    sps[count_++] = end;
    max_frames_ -= steps - 1;
    has_run_ = true;
  } else {
    std::size_t count = count_;
    for (std::uintptr_t sp = cursor.sp; sp < end; sp += recursion.frame_size) {
      set_pc_slot(count, recursion.pc_slot);
      pcs[count] = recursion.pc;
      sps[count++] = sp;
    }
    count_ = count;
  }
  // If the last step found the frame pointer saved, so did each of these, that much further up.
  if (cursor.fp_slot != callee_fp_slot) {
    cursor.fp_slot += end - cursor.sp;
    callee_fp_slot = cursor.fp_slot - recursion.frame_size;
  }
  cursor.sp = end;
}

void FastPath::finish(format::WalkEnd end) noexcept {
  Trace& trace = trace_;
  const std::size_t count = count_;
  const std::size_t kept = has_common_suffix_ ? candidates_ : 0;
  trace.kept_ = has_common_suffix_ ? kept : count_equal_outer_frames();
  trace.pcs_.join(count, kept);
  trace.sps_.join(count, kept);
  if (!ReturnSlot::is_fixed) {
    trace.pc_slots_.join(count, kept);
    // The first frame that is kept has a new callee.
    if (kept != 0) *(trace.pc_slots_.back() - kept) = cursor.pc_slot;
  }
  if (dependency_count_ != 0) trace.dependencies_.join(dependency_count_, kept_dependencies_);
  trace.depth_ = count + kept;
  trace.dependency_count_ = dependency_count_ + kept_dependencies_;
  trace.reusable_ = end == format::WalkEnd::root && !modules.overflowed ? count + kept - first_reusable_ : 0;
  trace.end_ = end;
  if (has_run_ || trace.has_recursion_runs()) [[unlikely]]
    count_frames_in_runs();
  trace.modules_.count = modules.count;
  trace.modules_.overflowed = modules.overflowed;
  for (std::size_t i = 0; i < modules.count; ++i) trace.modules_.uses[i] = modules.uses[i];
}

[[gnu::cold, gnu::noinline]] void FastPath::count_frames_in_runs() noexcept {
  std::size_t in_runs = 0;
  trace_.kept_in_runs_ = 0;
  for (std::size_t place = 1; place <= trace_.depth_; ++place) {
    in_runs += (trace_.pcs_.back() - place)->frame_count() - 1;
    if (place == trace_.kept_) trace_.kept_in_runs_ = in_runs;
  }
  trace_.in_runs_ = in_runs;
}

bool FastPath::add_frame() noexcept {
  if (is_full()) return false;
  if (count_ == whole_depth_limit) omit_middle();
  if (count_ + trace_.depth_ >= trace_.sps_.capacity()) {
    const std::size_t capacity = 2 * trace_.sps_.capacity();
    if (!trace_.pcs_.reserve(capacity, count_, trace_.depth_) ||
        (!ReturnSlot::is_fixed && !trace_.pc_slots_.reserve(capacity, count_, trace_.depth_)) ||
        !trace_.sps_.reserve(capacity, count_, trace_.depth_)) {
      return false;
    }
  }
  set_pc_slot(count_, cursor.pc_slot);
  trace_.pcs_.front()[count_] = cursor.pc;
  trace_.sps_.front()[count_++] = cursor.sp;
  callee_fp_slot = cursor.fp_slot;
  // No word on the stack vouches for an interrupted instruction, or for an address that came from a register.
  if (cursor.pc.is_exact() || cursor.pc_slot.offset() == 0) add_barrier();
  return true;
}

void FastPath::add_dependency(std::uintptr_t slot, std::uintptr_t value) noexcept {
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

[[gnu::cold]] void FastPath::truncate(std::size_t count) noexcept {
  for (std::size_t entry = count; has_run_ && entry < count_; ++entry) max_frames_ += pc_of(entry).frame_count() - 1;
  count_ = count;
  add_barrier();
}

/// Frees a quarter of the frames: the inner half stays, and so does the outer quarter, which may be the last.
void FastPath::omit_middle() noexcept {
  constexpr std::size_t inner = whole_depth_limit / 2;
  constexpr std::size_t outer = whole_depth_limit / 4;
  CodeAddress* const pcs = trace_.pcs_.front();
  std::uintptr_t* const sps = trace_.sps_.front();
  pcs[inner] = CodeAddress::omitted();
  std::copy(pcs + count_ - outer, pcs + count_, pcs + inner + 1);
  std::copy(sps + count_ - outer, sps + count_, sps + inner + 1);
  for (std::size_t i = 0; i < outer; ++i) set_pc_slot(inner + 1 + i, pc_slot_of(count_ - outer + i));
  truncate(inner + 1 + outer);
  omitted_ = true;
}

/// The first outer frame that uses the frame pointer may get it from the inner frames, which are new.
bool FastPath::inherit_dependencies(std::uintptr_t sp, std::uintptr_t fp_slot) noexcept {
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
bool FastPath::inherit_modules(std::uintptr_t sp) noexcept {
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

std::size_t FastPath::count_equal_outer_frames() const noexcept {
  const auto is_still_here = [&](const UnloadableModules::Use& use) { return modules.contains(use.id); };
  if (trace_.modules_.overflowed || !std::ranges::all_of(trace_.modules_.all(), is_still_here)) return 0;
  const std::size_t most = std::min(count_, trace_.depth_);
  std::size_t equal = 0;
  while (equal < most && pc_of(count_ - 1 - equal) == *(trace_.pcs_.back() - 1 - equal)) ++equal;
  return equal;
}

}  // namespace profrt::unwind
