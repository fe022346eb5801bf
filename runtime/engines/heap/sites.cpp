#include "runtime/engines/heap/sites.h"

#include <algorithm>
#include <utility>

namespace profrt::heap {
namespace {

constexpr std::uint32_t threads_told_apart = 256;
constexpr std::uint32_t fewest_to_sweep = 1 << 14;

std::uint64_t hash_of_name(const threads::ThreadInfo& thread) noexcept {
  return format::hash_bytes(thread.name.data(), thread.name.size(), thread.has_inherited_name() ? 1 : 0) | 1;
}

}  // namespace

bool Sites::is_told_apart(const threads::ThreadInfo& thread) noexcept {
  return thread_ids_.find({hash_of_name(thread), thread.number}) != nullptr;
}

[[gnu::cold]] std::uint32_t Sites::thread_of(const threads::ThreadInfo& thread) noexcept {
  const bool has_own = threads_.size() < threads_told_apart || is_told_apart(thread);
  Numbered* const entry = thread_ids_.find_or_add({hash_of_name(thread), has_own ? thread.number : 0});
  if (entry == nullptr) return no_room;
  if (entry->id != 0) return entry->id;
  Thread* const added = threads_.append();
  if (added == nullptr) return no_room;
  added->info = has_own ? thread : threads::ThreadInfo{.name = thread.name};
  return entry->id = threads_.size();
}

[[gnu::cold]] std::uint32_t Sites::log_thread(recording::Chunk& chunk, std::uint32_t thread) noexcept {
  if (thread == 0 || thread == no_room) return thread;
  Thread& known = threads_[thread - 1];
  if (known.stream != 0) return known.stream;
  const std::uint32_t stream = chunk.new_stream();
  return chunk.log_thread(stream, known.info) ? known.stream = stream : no_room;
}

[[gnu::noinline, gnu::cold]] std::uint32_t Sites::log_site(recording::Chunk& chunk, const Site& site,
                                                           bool is_running) noexcept {
  // The rest of the room is for what happens at the sites.
  if (site.node != 0 && chunk.heap_bytes >= chunk.room() - chunk.room() / 8) return 0;
  const std::uint64_t used_before = chunk.file.used();
  const bool is_written = write_site(chunk, site, is_running);
  chunk.heap_bytes += chunk.file.used() - used_before;
  return is_written ? ++last_id_ : 0;
}

[[gnu::cold]] bool Sites::write_site(recording::Chunk& chunk, const Site& site, bool is_running) noexcept {
  const std::uint32_t frame = stacks.log(chunk, site.node, is_running);
  const std::uint32_t stream = log_thread(chunk, site.thread);
  const std::optional<recording::TagIds> tags = chunk.names.log(site.tags);
  if (frame == no_room || stream == no_room || !tags) return false;
  const auto encode = [&](recording::Encoder& out) {
    for (const std::uint32_t field : {last_id_ + 1, frame, stream, tags->region, tags->labels}) out.number(field);
  };
  return !chunk.file.append(format::RecordKind::heap_site, encode).empty();
}

std::uint32_t Sites::site_of(recording::Chunk& chunk, std::uint32_t node, std::uint32_t thread,
                             context::Tags tags) noexcept {
  const std::uint64_t tags_hash = context::hash_of(tags.region) + context::hash_of(tags.labels) * 0x9e3779b97f4a7c15;
  const Key key{(tags_hash + node) << 1 | 1, thread};
  const Numbered* const known = site_ids_.find(key);
  if (known != nullptr && sites_[known->id].id != 0) [[likely]]
    return known->id;

  const std::uint32_t id = log_site(chunk, {.tags = tags, .node = node, .thread = thread}, true);
  if (id == 0) return no_room;
  if (known == nullptr)
    return add_site(key, {.id = id, .node = node, .thread = thread, .tagged_key = tags_hash != 0 ? key.first : 0});
  sites_[known->id].id = id;
  return known->id;
}

[[gnu::noinline, gnu::cold]] std::uint32_t Sites::add_site(Key key, const Site& site) noexcept {
  if (first_free_ == 0 && sites_.size() >= std::max(fewest_to_sweep, 2 * kept_by_last_sweep_)) sweep();
  Numbered* const entry = first_free_ != 0 || sites_.append() != nullptr ? site_ids_.find_or_add(key) : nullptr;
  if (entry == nullptr) return no_room;
  entry->id = first_free_ != 0 ? std::exchange(first_free_, sites_[first_free_ - 1].node) - 1 : sites_.size() - 1;
  sites_[entry->id] = site;
  return entry->id;
}

/// A label such as a request's id makes new sites without end. Those with no live block are complete in the file, and
/// are forgotten here. One that comes again gets a second record.
[[gnu::cold]] void Sites::sweep() noexcept {
  kept_by_last_sweep_ = 0;
  for (std::uint32_t index = 0; index < sites_.size(); ++index) {
    Site& site = sites_[index];
    Numbered* const entry =
        site.tagged_key != 0 && site.blocks == 0 ? site_ids_.find({site.tagged_key, site.thread}) : nullptr;
    if (entry == nullptr) {
      ++kept_by_last_sweep_;
      continue;
    }
    site_ids_.remove(*entry);
    site = {.node = std::exchange(first_free_, index + 1)};
  }
}

[[gnu::cold]] void Sites::begin_chunk(recording::Chunk& chunk) noexcept {
  stacks.begin_chunk();
  for (Thread& thread : threads_.all()) thread.stream = 0;
  for (Site& site : sites_.all()) site.id = 0;
  last_id_ = 0;
  // Made first, so that the totals stay true when the file has no more room for stacks.
  (void)site_of(chunk, 0, 0, {});
  for (Site& site : sites_.all()) {
    if (site.blocks != 0 && site.id == 0) site.id = std::max(log_site(chunk, site, false), 1U);
  }
}

[[gnu::cold]] void Sites::clear(context::Pool& pool) noexcept {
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
