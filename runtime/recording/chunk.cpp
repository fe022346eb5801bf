#include "runtime/recording/chunk.h"

#include "runtime/os/time.h"

namespace profrt::recording {

using format::RecordKind;
using format::Total;

/// Zeroed pages are an empty chunk. A constructor would make all of its tables resident.
Chunk* Chunk::create(const ChunkStart& start) noexcept {
  static constinit std::atomic<std::uint32_t> last_serial{0};
  auto* const chunk = static_cast<Chunk*>(os::allocate(sizeof(Chunk)));
  if (chunk == nullptr) return nullptr;
  chunk->serial_ = ++last_serial;
  chunk->start_ = start;
  chunk->names.begin(chunk->file);
  return chunk;
}

void Chunk::destroy() noexcept {
  file.close();
  os::release(iterations_.load(), sizeof(IterationCounts));
  os::release(this, sizeof(Chunk));
}

IterationCounts* Chunk::iterations() noexcept {
  IterationCounts* table = iterations_.load(std::memory_order_acquire);
  if (table != nullptr) return table;
  auto* const made = static_cast<IterationCounts*>(os::allocate(sizeof(IterationCounts)));
  if (iterations_.compare_exchange_strong(table, made)) return made;
  os::release(made, sizeof(IterationCounts));
  return table;
}

bool Chunk::log_thread(std::uint32_t stream, const threads::ThreadInfo& thread) noexcept {
  const auto encode = [&](Encoder& out) {
    out.number(stream);
    out.number(thread.tid);
    out.number(thread.thread_class);
    out.text(thread.name.data());
    out.number(thread.number);
    out.number(thread.has_inherited_name() ? 1 : 0);
  };
  return !file.append(RecordKind::thread, encode).empty();
}

void Chunk::log_thread_name(const threads::ThreadInfo& thread) noexcept {
  file.append(RecordKind::thread_name, [&](Encoder& out) {
    out.number(thread.number);
    out.text(thread.name.data());
  });
}

void Chunk::log_remainder(std::uint32_t thread_class, std::uint64_t ns) noexcept {
  file.append(RecordKind::remainder, [&](Encoder& out) {
    out.number(thread_class);
    out.number(ns);
  });
}

void Chunk::log_iterations(context::Node* region, IterationCounts::Kind kind, std::uint64_t count) noexcept {
  const std::optional<TagIds> ids = names.log(context::Tags{region, nullptr});
  if (!ids) return;
  file.append(RecordKind::iterations, [&](Encoder& out) {
    out.number(ids->region);
    out.number(kind == IterationCounts::Kind::entries ? count : 0);
    out.number(kind == IterationCounts::Kind::declared ? count : 0);
  });
}

void Chunk::log_killed_child(std::uint32_t pid, std::uint64_t now_ns) noexcept {
  // A server that kills its workers for months must not fill the file with that.
  if (heap_bytes >= room() - room() / 8) return;
  const auto encode = [&](Encoder& out) {
    out.number(pid);
    out.number(microseconds_at(now_ns));
  };
  heap_bytes += sizeof(format::RecordHeader) + file.append(RecordKind::child_killed, encode).size();
  log_time(now_ns);
}

void Chunk::end_at(const ChunkStart& next) noexcept {
  has_ended_ = true;
  file.set(Total::duration_ns, next.monotonic_ns - start_.monotonic_ns);
  file.set(Total::cpu_ns, next.cpu_ns_left_out - std::min(next.cpu_ns_left_out, start_.cpu_ns_left_out));
}

void Chunk::log_time(std::uint64_t now_ns) noexcept {
  if (has_ended_) return;
  if (now_ns > start_.monotonic_ns) file.raise(Total::duration_ns, now_ns - start_.monotonic_ns);
  const std::uint64_t cpu_ns = os::process_cpu_ns();
  if (cpu_ns > start_.cpu_ns_left_out) file.raise(Total::cpu_ns, cpu_ns - start_.cpu_ns_left_out);
}

}  // namespace profrt::recording
