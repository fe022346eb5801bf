#include "runtime/engines/cpu/cpu_samples.h"

#include <utility>

#include "format/wait_cause.h"
#include "runtime/arch/registers.h"
#include "runtime/os/time.h"
#include "runtime/threads/thread_local.h"

namespace profrt::cpu {

using format::SampleFlag;
using format::Total;
using recording::Chunk;

namespace {

/// A perf clock that expires in the handler sends its signal straight after it, and so in step with the one before.
constexpr std::uint64_t echo_ns = 15'000;

/// The flags by which a report can tell whether the thread is in step with the tick, or reads a few bytes at a time.
std::uint32_t evidence_in(const ClockSignal& signal, const CpuThread& cpu, const mcontext_t& interrupted) noexcept {
  const std::uintptr_t size = arch::register_in(interrupted, arch::dwarf::syscall_arguments[2]);
  std::uint32_t always = 0;
  std::uint32_t after_call = size != 0 && size < 512 ? SampleFlag::small_transfer : 0;
  if (cpu.perf.is_running() && (!signal.is_perf || signal.now_ns >= cpu.handler_end_ns + echo_ns)) {
    always = signal.is_perf ? SampleFlag::off_tick : SampleFlag::kernel;
    after_call |= SampleFlag::after_system_call;
  }
  const auto is_readable = [](std::uintptr_t code) { return os::is_readable(code, 4); };
  return after_call != 0 && arch::is_after_system_call(interrupted, is_readable) ? always | after_call : always;
}

void show_to_boost(CpuThread& cpu, const recording::SampleFields& fields) noexcept {
  const auto frames = cpu.samples.last_stack().native().frames();
  const auto innermost = frames.first(std::min<std::size_t>(frames.size(), 32));
  const std::uint64_t hash = format::hash_bytes(innermost.data(), innermost.size_bytes(), fields.tags.region);
  const auto stack = static_cast<std::uint32_t>(hash >> 32 | 1);
  (fields.flags & SampleFlag::kernel) != 0 ? cpu.boost.note_kernel_stack(stack) : cpu.boost.note_system_call(stack);
}

std::atomic<std::uint64_t>& remainders_of(Chunk& chunk, const threads::Thread& thread) noexcept {
  return chunk.remainder_ns[thread.info.thread_class % chunk.remainder_ns.size()];
}

Chunk* unthinned_chunk(recording::Recording& recording) noexcept {
  Chunk* const chunk = recording.existing_chunk();
  return chunk != nullptr && chunk->thinning() == 1 && !recording.is_paused() ? chunk : nullptr;
}

void record_without_stack(recording::Recording& recording, threads::Thread& thread, std::uint32_t flags,
                          std::uint64_t ns) noexcept {
  Chunk* const chunk = ns != 0 ? unthinned_chunk(recording) : nullptr;
  if (chunk == nullptr) return;
  thread.is_listed.store(true, std::memory_order_relaxed);
  thread.get<CpuThread>().samples.write(recording, *chunk, thread.info,
                                        {flags | SampleFlag::unsampled, os::monotonic_ns(), ns, {}});
}

}  // namespace

bool is_keeping_every_sample(recording::Recording& recording) noexcept { return unthinned_chunk(recording) != nullptr; }

void record_missed_kernel_time(recording::Recording& recording, threads::Thread& thread, std::uint64_t ns) noexcept {
  record_without_stack(recording, thread, SampleFlag::kernel, ns);
}

void record_missed_period(recording::Recording& recording, threads::Thread& thread, std::uint64_t ns) noexcept {
  if (!recording.is_paused() && recording.chunk() != nullptr) record_without_stack(recording, thread, 0, ns);
}

void record_missed_first(recording::Recording& recording, threads::Thread& thread) noexcept {
  record_without_stack(recording, thread, SampleFlag::first_of_thread, thread.get<CpuThread>().tick_interval_ns);
}

void record_sample(recording::Recording& recording, threads::Thread& thread, const ClockSignal& signal,
                   const mcontext_t& interrupted) noexcept {
  Chunk* const current = recording.chunk();
  if (current == nullptr) return;
  Chunk& chunk = *current;
  CpuThread& cpu = thread.get<CpuThread>();
  SampleWeight weight = signal.weight;
  recording.checkpoint(chunk, signal.now_ns);
  const bool is_mainly_perf =
      (signal.is_perf || cpu.perf.is_running()) &&
      (recording.settings().clock != recording::ClockChoice::mostly_posix || !cpu.ticks.is_running());
  chunk.file.set_bits(Total::flags, is_mainly_perf ? format::used_perf_clock : format::used_posix_clock);
  if (recording.is_paused()) return chunk.file.add(Total::paused_ns, weight.stack_ns + weight.unsampled_ns);

  if (threads::this_thread.is_in_engine) cpu.idle_signals_ns += weight.stack_ns;
  if (const std::uint64_t factor = recording.thinning(chunk); factor != 1) {
    std::uint64_t ns = weight.stack_ns;
    if (weight.is_first) ns += std::min(remainders_of(chunk, thread).exchange(0), 32 * cpu.tick_interval_ns);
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
  const std::optional<recording::TagIds> tags = chunk.names.log(threads::this_thread.tags());
  if (!tags) return recording.drop_sample(chunk);
  recording::SampleFields fields{evidence_in(signal, cpu, interrupted), signal.now_ns, weight.stack_ns, *tags};
  if (weight.is_first) {
    chunk.log_remainder(thread.info.thread_class, weight.stack_ns);
    fields.flags = SampleFlag::first_of_thread;
    fields.weight_ns = cpu.tick_interval_ns;
  }

  const std::uintptr_t sp = arch::sp_of(interrupted);
  std::uint64_t stands_for = 1;
  if (cpu.budget.allows_walk(signal.cpu_ns, sp) || !cpu.samples.can_repeat(chunk)) {
    // Kernel time comes in lumps of any size, and a first sample stands for other threads too.
    if ((fields.flags & (SampleFlag::kernel | SampleFlag::first_of_thread)) == 0) {
      const os::AddressRange stack = threads::this_thread.stacks.stack_around(sp);
      stands_for = cpu.budget.draw(signal.now_ns, sp, stack.contains(sp) ? stack.high - sp : 0, fields.weight_ns);
    }
    if (stands_for == 0) {
      cpu.handler_end_ns = os::monotonic_ns();
      cpu.idle_signals_ns += std::min(cpu.handler_end_ns - signal.now_ns, plausible_handler_ns);
      return;
    }
    cpu.samples.take_stack(recording, chunk, threads::this_thread.stacks, interrupted);
  } else {
    fields.flags = (fields.flags & (SampleFlag::first_of_thread | SampleFlag::kernel)) | SampleFlag::repeated;
  }
  if ((fields.flags & (SampleFlag::kernel | SampleFlag::after_system_call)) != 0) show_to_boost(cpu, fields);
  cpu.samples.write(recording, chunk, thread.info, fields);
  if (stands_for > 1 && cpu.samples.can_repeat(chunk))
    cpu.samples.write(recording, chunk, thread.info,
                      {SampleFlag::repeated, signal.now_ns, (stands_for - 1) * fields.weight_ns, *tags});
  if (thread.run_queue_ns.load(std::memory_order_relaxed) != 0 && cpu.samples.can_repeat(chunk)) {
    constexpr auto cause = static_cast<std::uint32_t>(format::WaitCause::run_queue) << format::wait_cause_shift;
    cpu.samples.write(
        recording, chunk, thread.info,
        {SampleFlag::repeated | SampleFlag::waiting | cause, signal.now_ns, thread.run_queue_ns.exchange(0), *tags});
  }

  cpu.handler_end_ns = os::monotonic_ns();
  std::uint64_t cost_ns = cpu.handler_end_ns - signal.now_ns;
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
  } else if (rest_ns > 0 && !cpu.has_fair_phase) {
    // Any more than this was spent with the signal blocked, and the report shows it as unsampled.
    const std::uint64_t ns = std::min(rest_ns, 2 * cpu.tick_interval_ns);
    if (chunk->thinning() == 1) {
      chunk->log_remainder(thread.info.thread_class, ns);
    } else {
      remainders_of(*chunk, thread) += ns;
    }
  }
  recording.checkpoint(*chunk, os::monotonic_ns());
}

}  // namespace profrt::cpu
