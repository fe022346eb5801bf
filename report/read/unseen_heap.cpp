#include "report/read/unseen_heap.h"

#include <algorithm>
#include <array>

#include "format/diagnostic.h"
#include "report/model/lifetimes.h"
#include "report/text/numbers.h"
#include "symbolize/inspect.h"

namespace profrt::reading {
namespace {

/// The most that a heap of this size can make a process hold.
double explained_bytes(const Process& process, const model::HeapValues& heap) {
  // An allocator adds to each block, and so does the profiler to each that it follows.
  constexpr double allocator_bytes_per_block = 32;
  constexpr double profiler_bytes_per_block = 192;
  // Holes between blocks, and free pages that the allocator keeps.
  constexpr double fragmentation = 2;
  // Stacks, static data and the profiler's own tables.
  constexpr double other_bytes = 16 << 20;

  const auto sample_bytes = static_cast<double>(std::max<std::uint64_t>(process.heap_sample_bytes, 1));
  const double block_bytes = std::max(1.0, heap.alloc_bytes / std::max<double>(heap.alloc_count, 1));
  const double growth =
      1 + allocator_bytes_per_block / block_bytes + profiler_bytes_per_block / std::max(block_bytes, sample_bytes);
  // A sampled peak can be short by several samples, and the profiler keeps in memory what the file has a copy of.
  return fragmentation * (growth * heap.peak_bytes + 8 * sample_bytes) + other_bytes + 4.0 * process.used_bytes;
}

symbolize::BinaryFacts facts_of_program(const Recording& recording) {
  const auto program = std::ranges::find_if(recording.modules, &symbolize::ModuleIdentity::is_main_program);
  try {
    if (program != recording.modules.end()) return symbolize::inspect(program->path).binary;
  } catch (const symbolize::InspectError&) {  // NOLINT(bugprone-empty-catch): the general cause will do.
  }
  return {};
}

const char* cause(const symbolize::BinaryFacts& program) {
  if (program.language == symbolize::Language::rust) {
    return "If the program has a #[global_allocator] that does not call malloc, wrap that in profrt::Allocator. Thread "
           "stacks and pages from mmap are not heap.";
  }
  if (program.is_program && !program.has_runtime && !program.has_symbol_table) {
    return "The program is stripped, so an allocator that is linked into it cannot be found. Keep its symbols, or link "
           "it with the flags from `profrt flags --heap`. Thread stacks and pages from mmap are not heap.";
  }
  return "The rest did not come from an allocator that profrt knows: it may be thread stacks, static data or pages "
         "from mmap. If the program has an allocator of its own, report its blocks with profrt_heap_alloc.";
}

}  // namespace

bool explains_missing_blocks(const model::Warning& warning) {
  using enum format::Diagnostic;
  const auto is_it = [&](format::Diagnostic diagnostic) { return warning == model::Warning::of_runtime(diagnostic); };
  return warning.kind == model::Warning::Kind::heap_unseen ||
         std::ranges::any_of(std::array{malloc_not_hooked, allocator_hooked_too_late, allocator_not_patchable}, is_it);
}

std::optional<model::Warning> find_unseen_heap(const Recording& recording) {
  const Process& process = recording.process;
  if (process.peak_held_bytes == 0) return std::nullopt;
  model::HeapValues heap;
  for (const model::HeapValues& values : recording.heap_values) heap += values;
  for (const model::HeapPoint& point : live_over_time(recording.heap_values))
    heap.peak_bytes = std::max(heap.peak_bytes, point.live_bytes);
  // The kernel's peak is that of the whole recording, and a later chunk's heap is not.
  if (process.chunk != 0 || process.peak_held_bytes <= explained_bytes(process, heap)) return std::nullopt;
  if (std::ranges::any_of(recording.warnings, explains_missing_blocks)) return std::nullopt;
  return model::Warning{
      model::Warning::Kind::heap_unseen,
      {text::bytes(process.peak_held_bytes), text::bytes(heap.peak_bytes), cause(facts_of_program(recording))}};
}

}  // namespace profrt::reading
