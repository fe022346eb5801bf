#include "runtime/engines/cpu/cpu_samples.h"

#include <utility>

#include "runtime/os/time.h"
#include "runtime/threads/thread_local.h"

namespace profrt::cpu {

using format::SampleFlag;
using format::Total;
using recording::Chunk;

void record_sample(recording::Recording& recording, threads::Thread& thread, const ClockSignal& signal,
                   const mcontext_t& interrupted) noexcept {
  Chunk* const current = recording.chunk();
  if (current == nullptr) return;
  Chunk& chunk = *current;
  CpuThread& cpu = thread.get<CpuThread>();
  SampleWeight weight = signal.weight;
  recording.checkpoint(chunk, signal.now_ns);
  chunk.file.set_bits(Total::flags,
                      signal.is_perf || cpu.perf.is_running() ? format::used_perf_clock : format::used_posix_clock);
  if (recording.is_paused()) return chunk.file.add(Total::paused_ns, weight.stack_ns + weight.unsampled_ns);

  if (threads::this_thread.is_in_engine) cpu.idle_signals_ns += weight.stack_ns;
  if (const std::uint64_t factor = recording.thinning(chunk); factor != 1) {
    // A first tick stands for a whole interval, in place of the remainders, which are no longer written.
    const std::uint64_t ns = weight.is_first ? cpu.tick_interval_ns : weight.stack_ns;
    const std::uint64_t interval_ns = cpu.perf.is_running()
                                          ? os::ns_per_second / recording.settings().hz
                                          : std::max(recording.tick_ns(), os::ns_per_second / recording.settings().hz);
    // The step is no whole number of ticks, or threads that take turns would always be met on the same one.
    weight = {chunk.thinner.admit(ns, factor * interval_ns + interval_ns * 382 / 1000)};
    if (weight.stack_ns == 0) return;
  }

  // The name that it had at its start is its parent's.
  if (signal.is_perf && !cpu.samples.can_repeat(chunk)) thread.info.read_name();
  thread.is_listed.store(true, std::memory_order_relaxed);
  if (weight.unsampled_ns != 0)
    return cpu.samples.write(recording, chunk, thread.info,
                             {SampleFlag::unsampled, signal.now_ns, weight.unsampled_ns, {}});
  const std::optional<recording::TagIds> tags = chunk.names.log(threads::this_thread.context.tags());
  if (!tags) return recording.drop_sample(chunk);
  recording::SampleFields fields{0, signal.now_ns, weight.stack_ns, *tags};
  if (weight.is_first) {
    chunk.log_remainder(thread.info.thread_class, weight.stack_ns);
    fields.flags = SampleFlag::first_of_thread;
    fields.weight_ns = cpu.tick_interval_ns;
  }

  const std::uintptr_t sp = arch::sp_of(interrupted);
  if (cpu.budget.allows_walk(signal.cpu_ns, sp) || !cpu.samples.can_repeat(chunk)) {
    cpu.samples.take_stack(recording, chunk, threads::this_thread.stacks, interrupted);
  } else {
    fields.flags |= SampleFlag::repeated;
  }
  cpu.samples.write(recording, chunk, thread.info, fields);
  if (thread.run_queue_ns.load(std::memory_order_relaxed) != 0 && cpu.samples.can_repeat(chunk)) {
    cpu.samples.write(
        recording, chunk, thread.info,
        {SampleFlag::repeated | SampleFlag::waiting, signal.now_ns, thread.run_queue_ns.exchange(0), *tags});
  }

  std::uint64_t cost_ns = os::monotonic_ns() - signal.now_ns;
  if (cost_ns > plausible_handler_ns) {
    // If `cpu_ns` was an estimate it is a little high, so the cost comes out low. The next walk is measured exactly.
    cost_ns = std::min(cost_ns, std::max(os::thread_cpu_ns(), signal.cpu_ns + plausible_handler_ns) - signal.cpu_ns);
    cpu.last_tick_ns = 0;
  }
  const std::uint64_t describing_ns = cpu.samples.take_describing_ns();
  cpu.account.leave_out(describing_ns);
  if ((fields.flags & SampleFlag::repeated) == 0)
    cpu.budget.spend(signal.cpu_ns + describing_ns, sp, cost_ns - std::min(cost_ns, describing_ns));
  chunk.file.add(Total::overhead_ns, cost_ns + std::exchange(cpu.idle_signals_ns, 0));
}

void record_remainder(recording::Recording& recording, threads::Thread& thread, std::uint64_t cpu_ns) noexcept {
  Chunk* const chunk = recording.existing_chunk();
  if (chunk == nullptr) return;
  CpuThread& cpu = thread.get<CpuThread>();
  const std::uint64_t rest_ns = cpu.account.flush(cpu_ns);
  if (recording.is_paused()) {
    chunk->file.add(Total::paused_ns, rest_ns);
  } else if (rest_ns > 0 && !cpu.has_fair_phase && chunk->thinning() == 1) {
    // Any more than this was spent with the signal blocked, and the report shows it as unsampled.
    chunk->log_remainder(thread.info.thread_class, std::min(rest_ns, 2 * cpu.tick_interval_ns));
  }
  recording.checkpoint(*chunk, os::monotonic_ns());
}

}  // namespace profrt::cpu
