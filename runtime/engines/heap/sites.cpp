#include "runtime/engines/heap/sites.h"

#include "runtime/os/time.h"

namespace profrt::heap {
namespace {

constexpr std::uint32_t threads_told_apart = 256;

std::uint64_t hash_of_name(const threads::ThreadInfo& thread) noexcept {
  return format::hash_bytes(thread.name.data(), thread.name.size(), thread.has_inherited_name() ? 1 : 0) | 1;
}

}  // namespace

bool Sites::is_told_apart(const threads::ThreadInfo& thread) noexcept {
  return thread_ids_.find({hash_of_name(thread), thread.number}) != nullptr;
}

std::uint32_t Sites::thread_of(const threads::ThreadInfo& thread) noexcept {
  const bool has_own = threads_.size() < threads_told_apart || is_told_apart(thread);
  Numbered* const entry = thread_ids_.find_or_add({hash_of_name(thread), has_own ? thread.number : 0});
  if (entry == nullptr) return no_room;
  if (entry->id != 0) return entry->id;
  Thread* const added = threads_.append();
  if (added == nullptr) return no_room;
  added->info = has_own ? thread : threads::ThreadInfo{.name = thread.name};
  return entry->id = threads_.size();
}

std::uint32_t Sites::log_thread(recording::Chunk& chunk, std::uint32_t thread) noexcept {
  if (thread == 0 || thread == no_room) return thread;
  Thread& known = threads_[thread - 1];
  if (known.stream != 0) return known.stream;
  const std::uint32_t stream = chunk.new_stream();
  return chunk.log_thread(stream, known.info) ? known.stream = stream : no_room;
}

[[gnu::noinline]] format::HeapCounters* Sites::log_site(recording::Chunk& chunk, const Site& site,
                                                        bool is_running) noexcept {
  const std::uint32_t frame = stacks.log(chunk, site.node, is_running);
  const std::uint32_t stream = log_thread(chunk, site.thread);
  const std::optional<recording::TagIds> tags = chunk.names.log(site.tags);
  if (frame == no_room || stream == no_room || !tags) return nullptr;

  const std::uint64_t time_us = chunk.microseconds_at(os::monotonic_ns());
  const std::span<std::uint8_t> content =
      chunk.file.append(format::RecordKind::heap_site, [&](recording::Encoder& out) {
        out.number(frame);
        out.number(stream);
        out.number(tags->region);
        out.number(time_us);
        out.number(tags->labels);
      });
  if (content.empty()) return nullptr;
  const std::uintptr_t end = os::round_down(reinterpret_cast<std::uintptr_t>(content.data() + content.size()), 8);
  return reinterpret_cast<format::HeapCounters*>(end) - 1;
}

std::uint32_t Sites::site_of(recording::Chunk& chunk, std::uint32_t node, std::uint32_t thread,
                             context::Tags tags) noexcept {
  const std::uint64_t tags_hash = context::hash_of(tags.region) + context::hash_of(tags.labels) * 0x9e3779b97f4a7c15;
  const Key key{(tags_hash + node) << 1 | 1, thread};
  const Numbered* const known = site_ids_.find(key);
  if (known != nullptr && sites_[known->id].in_file != nullptr) [[likely]]
    return known->id;

  format::HeapCounters* const in_file = log_site(chunk, {{}, nullptr, tags, node, thread}, true);
  if (in_file == nullptr) return no_room;
  if (known != nullptr) {
    Site& site = sites_[known->id];
    site.in_file = in_file;
    set(site, &format::HeapCounters::live_bytes, site.counters.live_bytes);
    return known->id;
  }
  Site* const site = sites_.append();
  Numbered* const entry = site != nullptr ? site_ids_.find_or_add(key) : nullptr;
  if (entry == nullptr) return no_room;
  *site = {{}, in_file, {}, node, thread};
  return entry->id = sites_.size() - 1;
}

void Sites::begin_chunk(recording::Chunk* chunk) noexcept {
  stacks.begin_chunk();
  for (Thread& thread : threads_.all()) thread.stream = 0;
  for (Site& site : sites_.all()) {
    const std::uint64_t live_bytes = site.counters.live_bytes;
    site.counters = {};
    site.in_file = live_bytes != 0 && chunk != nullptr ? log_site(*chunk, site, false) : nullptr;
    set(site, &format::HeapCounters::live_bytes, live_bytes);
  }
}

void Sites::clear(context::Pool& pool) noexcept {
  for (const Site& site : sites_.all()) {
    context::release(pool, nullptr, site.tags.region);
    context::release(pool, nullptr, site.tags.labels);
  }
  stacks.clear();
  thread_ids_.clear();
  threads_.clear();
  site_ids_.clear();
  sites_.clear();
}

}  // namespace profrt::heap
