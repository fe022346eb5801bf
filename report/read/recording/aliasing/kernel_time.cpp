#include "report/read/recording/aliasing/kernel_time.h"

#include <algorithm>
#include <utility>

#include "format/layout.h"
#include "report/read/recording/aliasing/placement.h"
#include "report/read/recording/aliasing/steady.h"

namespace profrt::reading::aliasing {
namespace {

using format::SampleFlag;

/// A thread's older half is judged when it holds either of these, so its last window is not a short one.
constexpr std::size_t most_in_kernel = 8192;
constexpr std::size_t most_of_thread = 65'536;
constexpr std::size_t most_of_all_threads = 1 << 19;
constexpr unsigned most_cuts = 12;
/// With less than this part of its time in the kernel, a window is not worth the test.
constexpr std::uint64_t negligible_part = 32;
/// Fewer ticks than this cannot speak for time that they missed.
constexpr std::size_t enough_ticks = 8;
/// No kernel has a longer one. The limit keeps a damaged file's figure from overflowing.
constexpr std::uint64_t longest_tick_ns = 1'000'000'000;

Evidence evidence_of(std::uint64_t flags) {
  if ((flags & SampleFlag::off_tick) != 0)
    return (flags & SampleFlag::after_system_call) != 0 ? Evidence::system_call : Evidence::user_code;
  if ((flags & SampleFlag::kernel) == 0) return Evidence::nothing;
  return (flags & SampleFlag::unsampled) != 0 ? Evidence::kernel_missed : Evidence::kernel_tick;
}

template <typename Predicate>
std::uint64_t weight_of(Window window, Predicate counts) {
  std::uint64_t sum = 0;
  for (const Observation& each : window) sum += std::invoke(counts, each) ? each.weight : 0;
  return sum;
}

}  // namespace

void KernelTime::add(const Sample& sample, std::uint64_t flags) {
  const Evidence evidence = tick_ns_ != 0 && tick_ns_ <= longest_tick_ns ? evidence_of(flags) : Evidence::nothing;
  if (evidence == Evidence::nothing) return sink_(sample);
  const bool has_stack = evidence != Evidence::kernel_missed;
  const Observation observation{sample.time_ns,
                                sample.weight,
                                has_stack ? sample.stack : none,
                                sample.region,
                                sample.labels,
                                evidence,
                                static_cast<std::uint8_t>(sample.count),
                                (flags & SampleFlag::after_system_call) != 0,
                                sample.small_transfer};
  if (observation.is_off_tick()) sink_(sample);

  Held& held = threads_[sample.thread];
  if (!has_stack) held.unsampled_stack = sample.stack;
  std::vector<Observation>& observations = held.observations;
  observations.push_back(observation);
  if (evidence != Evidence::user_code) ++held.in_kernel;
  if (++held_ == most_of_all_threads) return flush();
  if (held.in_kernel < most_in_kernel && observations.size() < most_of_thread) return;

  const Window older = Window(observations).first(observations.size() / 2);
  judge(sample.thread, older, most_cuts);
  held.in_kernel -= older.size() - std::ranges::count(older, Evidence::user_code, &Observation::evidence);
  held_ -= older.size();
  observations.erase(observations.begin(), observations.begin() + std::ssize(older));
}

void KernelTime::flush() {
  for (const auto& [thread, held] : threads_) judge(thread, held.observations, most_cuts);
  threads_.clear();
  held_ = 0;
}

void KernelTime::judge(std::uint32_t thread, Window window, unsigned cuts_left) {
  const std::uint64_t kernel_ns = weight_of(window, &Observation::is_kernel_time);
  const std::uint64_t missed_ns =
      weight_of(window, [](const Observation& each) { return each.evidence == Evidence::kernel_missed; });
  const auto ticks =
      static_cast<std::size_t>(std::ranges::count(window, Evidence::kernel_tick, &Observation::evidence));
  const bool trusts_ticks = ticks >= enough_ticks || 2 * missed_ns <= kernel_ns;
  if (kernel_ns < enough_ticks * tick_ns_ || kernel_ns < weight_of(window, &Observation::is_off_tick) / negligible_part)
    return pass_on(thread, window, trusts_ticks);

  const StackGroups groups(window, stacks_);
  if (const std::optional<Stretch> other = cuts_left > 0 ? find_other_work(window, groups, tick_ns_) : std::nullopt) {
    judge(thread, window.first(other->begin), cuts_left - 1);
    judge(thread, window.subspan(other->begin, other->end - other->begin), cuts_left - 1);
    return judge(thread, window.subspan(other->end), cuts_left - 1);
  }

  std::vector<Share> shares;
  if (const std::optional<Cycle> cycle = find_cycle(window, groups, tick_ns_)) {
    shares = place_by_phase(window, groups, *cycle, tick_ns_);
  } else {
    if (const std::optional<Cycle> with_gap = find_cycle_with_gap(window, tick_ns_))
      shares = place_around_gap(window, groups, *with_gap, tick_ns_);
    if (shares.empty() && !trusts_ticks) shares = place_with_common_caller(window, groups);
  }
  if (shares.empty()) return pass_on(thread, window, trusts_ticks);
  deal_out(thread, window, shares);
}

void KernelTime::emit(std::uint32_t thread, const Observation& each) {
  sink_({.stack = each.stack,
         .thread = thread,
         .region = each.region,
         .labels = each.labels,
         .small_transfer = each.small_transfer,
         .time_ns = each.time_ns,
         .weight = each.weight,
         .count = each.count});
}

/// Time that ticks missed goes to the next that did not, like all other kernel time, or else to the last.
void KernelTime::pass_on(std::uint32_t thread, Window window, bool trusts_ticks) {
  std::uint64_t missed_ns = 0;
  const std::uint32_t unsampled_stack = threads_.at(thread).unsampled_stack;
  Observation last{.stack = unsampled_stack};
  for (const Observation& each : window) {
    if (each.evidence == Evidence::kernel_tick) {
      last = each;
      last.weight += std::exchange(missed_ns, 0);
      emit(thread, last);
    } else if (each.evidence == Evidence::kernel_missed && trusts_ticks) {
      missed_ns += each.weight;
    } else if (each.evidence == Evidence::kernel_missed) {
      emit(thread, {each.time_ns, each.weight, unsampled_stack});
    }
  }
  if (missed_ns == 0) return;
  last.time_ns = window.back().time_ns;
  last.weight = missed_ns;
  last.count = 0;
  emit(thread, last);
}

/// Each piece of kernel time keeps its place on the timeline, and goes to the share that is furthest behind.
void KernelTime::deal_out(std::uint32_t thread, Window window, const std::vector<Share>& shares) {
  constexpr std::uint64_t most_pieces = 8;
  double all = 0;
  std::vector<std::uint32_t> stacks;
  std::vector<Context> contexts;
  for (const Share& share : shares) {
    all += share.weight;
    const bool is_placed = share.next_frames.empty() && share.stack != none && !share.is_unseen;
    stacks.push_back(is_placed ? share.stack : unplaced_stack_(share.stack, share.next_frames));
    contexts.push_back(common_context_(share.contexts));
  }
  std::vector<double> owed(shares.size());
  for (const Observation& each : window) {
    if (!each.is_kernel_time()) continue;
    std::uint64_t left_ns = each.weight;
    for (std::uint64_t pieces = std::clamp<std::uint64_t>(left_ns / tick_ns_, 1, most_pieces); pieces > 0; --pieces) {
      const std::uint64_t weight = left_ns / pieces;
      left_ns -= weight;
      for (std::size_t i = 0; i < shares.size(); ++i) owed[i] += static_cast<double>(weight) * shares[i].weight / all;
      const auto next = static_cast<std::size_t>(std::ranges::max_element(owed) - owed.begin());
      owed[next] -= static_cast<double>(weight);
      emit(thread, {each.time_ns, weight, stacks[next], contexts[next].region, contexts[next].labels});
      moved_ns_ += weight;
    }
  }
}

}  // namespace profrt::reading::aliasing
