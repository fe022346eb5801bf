#include "runtime/threads/registry.h"

#include <doctest/doctest.h>

#include <memory>
#include <set>

#include "tests/unit/runtime/in_parallel.h"

namespace profrt::threads {
namespace {

TEST_CASE("the registry grows past its first segment only when it may, and reuses the lowest place") {
  const auto registry = std::make_unique<Registry>();
  std::vector<Entry*> entries;
  while (Entry* const entry = registry->add(false)) entries.push_back(entry);
  CHECK(entries.size() == Registry::entries_in_a_segment);
  while (entries.size() < 20'000) entries.push_back(registry->add(true));
  for (Entry* const entry : entries) entry->tid = entry->index + 1;
  std::set<std::uint32_t> tids;
  registry->for_each([&](const Entry& entry) { tids.insert(entry.tid); });
  CHECK(tids.size() == 20'000);

  registry->remove(*entries[15'000]);
  registry->remove(*entries[70]);
  CHECK(registry->add(false) == entries[70]);
  registry->keep_only(entries[3]);
  CHECK(registry->count() == 1);
  CHECK(registry->add(false) == entries[0]);
}

TEST_CASE("a visitor sees only whole threads while they come and go") {
  const auto registry = std::make_unique<Registry>();
  std::atomic<int> wrong = 0;
  std::atomic<int> seen = 0;
  tests::in_parallel(4, [&](unsigned number) {
    for (std::uint32_t round = 1; round <= 3000 || (number != 0 && seen == 0); ++round) {
      if (number == 0) {
        do {
          registry->visit_attached([&](const Thread& thread) {
            wrong += thread.info.tid % 4 == thread.info.thread_class ? 0 : 1;
            ++seen;
          });
        } while (seen == 0);
        continue;
      }
      Entry& entry = *registry->add(true);
      entry.thread_class = static_cast<std::uint16_t>(number);
      Thread& thread = *registry->thread_of(entry);
      thread.info.tid = 4 * round + number;
      thread.is_attached = true;
      entry.tid = thread.info.tid;
      if (round % 16 == 0) std::this_thread::yield();
      const os::TryLock lock(entry.is_locked, UINT64_MAX);
      registry->remove(entry);
    }
  });
  CHECK(wrong == 0);
  CHECK(registry->count() == 0);
}

}  // namespace
}  // namespace profrt::threads
