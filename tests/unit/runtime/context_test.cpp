#include "runtime/context/context.h"

#include <doctest/doctest.h>

#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <string>
#include <vector>

#include "runtime/context/suspended.h"
#include "tests/unit/runtime/in_parallel.h"

namespace profrt::context {
namespace {

/// What a context should be, in plain containers.
struct Model {
  std::vector<std::string> regions;
  std::map<std::string, std::string> labels;

  friend bool operator==(const Model&, const Model&) = default;
};

/// Also checks each node's hash.
Model read(Tags tags) {
  Model model;
  const auto text_of = [](const Node& node) {
    return node.hash == hash_of(hash_of(node.outer()), node.text()) ? std::string(node.text()) : "torn";
  };
  for (const Node* node = tags.region; node != nullptr; node = node->outer())
    model.regions.insert(model.regions.begin(), text_of(*node));
  for (const Node* node = tags.labels; node != nullptr; node = node->outer()) {
    const std::string text = text_of(*node);
    model.labels[text.substr(0, text.find('\0'))] += text.substr(text.find('\0') + 1);
  }
  return model;
}

/// Captured contexts that threads pass to each other.
struct Exchange {
  std::mutex mutex;
  std::vector<std::pair<Context*, Model>> captured;
};

/// Makes random calls, and returns after how many the context differed from its model.
int play(Pool& pool, Exchange& exchange, unsigned seed, int steps) {
  std::minstd_rand random(seed + 1);
  const auto name = [&] { return std::to_string(random()) + std::string(random() % 8 == 0 ? random() % 900 : 0, 'x'); };
  ThreadContext& thread = *ThreadContext::create(pool);
  std::vector<Model> models(1);
  int wrong = 0;
  for (int step = 0; step < steps; ++step) {
    Model& model = models.back();
    const unsigned choice = random() % 8;
    const std::string key(1, static_cast<char>('a' + random() % 5));
    if (choice == 0 && model.regions.size() < 20) {
      thread.begin_region(pool, model.regions.emplace_back(name()));
    } else if (choice == 1) {
      thread.end_region(pool);
      if (!model.regions.empty()) model.regions.pop_back();
    } else if (choice == 2) {
      thread.set_label(pool, key, model.labels[key] = name());
    } else if (choice == 3) {
      thread.set_label(pool, key, std::nullopt);
      model.labels.erase(key);
    } else if (choice == 4) {
      Context* const captured = thread.capture(pool);
      std::unique_lock lock(exchange.mutex);
      exchange.captured.emplace_back(captured, model);
      if (exchange.captured.size() <= 16) continue;
      Context* const oldest = exchange.captured.front().first;
      exchange.captured.erase(exchange.captured.begin());
      lock.unlock();
      release_captured(pool, oldest);
    } else if (const std::scoped_lock lock(exchange.mutex);
               choice == 5 && models.size() < 8 && !exchange.captured.empty()) {
      const auto& [captured, its_model] = exchange.captured[random() % exchange.captured.size()];
      thread.enter(pool, captured);
      models.push_back(its_model);
    } else if (choice == 6) {
      thread.leave(pool);
      if (models.size() > 1) models.pop_back();
    }
    wrong += read(thread.tags()) == models.back() ? 0 : 1;
  }
  thread.destroy(pool);
  return wrong;
}

TEST_CASE("contexts that pass between threads follow their model, in memory that does not grow with the names") {
  const auto pool = std::make_unique<Pool>();
  Exchange exchange;
  std::atomic<int> wrong = 0;
  for (unsigned round = 0; round < 10; ++round)
    tests::in_parallel(4, [&](unsigned number) { wrong += play(*pool, exchange, 4 * round + number, 2000); });
  CHECK(wrong == 0);
  for (const auto& [captured, model] : exchange.captured) CHECK(read(captured->tags) == model);
  // The 20,000 names take about 3 MB.
  CHECK(pool->bytes_cut() < 400 << 10);
}

TEST_CASE("a new key past the limit is refused, and the others can still change") {
  const auto pool = std::make_unique<Pool>();
  ThreadContext thread;
  for (unsigned key = 0; key < most_labels; ++key) CHECK(thread.set_label(*pool, std::to_string(key), "old"));
  CHECK(!thread.set_label(*pool, "more", "new"));
  CHECK(thread.set_label(*pool, "0", "new"));
  const Model model = read(thread.tags());
  CHECK(model.labels.size() == most_labels);
  CHECK(model.labels.at("0") == "new");
}

TEST_CASE("one set of labels has one hash, in whatever order it was made") {
  const auto pool = std::make_unique<Pool>();
  ThreadContext one;
  ThreadContext other;
  for (const char* key : {"a", "ab", "b"}) one.set_label(*pool, key, key);
  for (const char* key : {"b", "c", "a", "ab", "b"}) other.set_label(*pool, key, key);
  CHECK(one.tags().labels->hash != other.tags().labels->hash);
  other.set_label(*pool, "c", std::nullopt);
  CHECK(one.tags().labels->hash == other.tags().labels->hash);
}

TEST_CASE("a context from another pool is neither entered nor freed") {
  const auto pool = std::make_unique<Pool>();
  const auto other_pool = std::make_unique<Pool>();
  ThreadContext thread;
  ThreadContext other;
  other.begin_region(*other_pool, "elsewhere");
  Context* const captured = other.capture(*other_pool);
  thread.enter(*pool, captured);
  release_captured(*pool, captured);
  CHECK(thread.tags().region == nullptr);
  CHECK(captured->tags.region->references == 2);
}

TEST_CASE("a pool gives no block to two threads, also past its own memory") {
  const auto pool = std::make_unique<Pool>();
  std::atomic<int> overwritten = 0;
  tests::in_parallel(4, [&](unsigned number) {
    for (int round = 0; round < 5; ++round) {
      std::vector<unsigned*> blocks;
      for (unsigned index = 0; index < 3000; ++index) {
        blocks.push_back(static_cast<unsigned*>(pool->allocate(index % Pool::size_classes)));
        blocks.back()[2] = blocks.back()[Pool::size_of(index % Pool::size_classes) / 4 - 1] = 4 * index + number;
      }
      for (unsigned index = 0; index < blocks.size(); ++index) {
        const unsigned last = blocks[index][Pool::size_of(index % Pool::size_classes) / 4 - 1];
        overwritten += blocks[index][2] == 4 * index + number && last == 4 * index + number ? 0 : 1;
        pool->free(blocks[index], index % Pool::size_classes);
      }
    }
  });
  CHECK(overwritten == 0);
  CHECK(pool->bytes_cut() < 15 << 20);
}

TEST_CASE("the context of a fiber that was freed without a word goes with the next fiber at its address") {
  const auto pool = std::make_unique<Pool>();
  const auto suspended = std::make_unique<SuspendedContexts>();
  std::atomic<int> wrong = 0;
  tests::in_parallel(4, [&](unsigned) {
    ThreadContext thread;
    std::array<void*, 50> fibers{};
    for (int round = 0; round < 5000; ++round) {
      void*& fiber = fibers[round % fibers.size()];
      suspended->forget(*pool, &fiber);
      fiber = nullptr;
      const FiberHandle handle{&fiber, &fiber};
      thread.switch_fiber(*pool, *suspended, {}, handle);
      thread.set_label(*pool, "request", std::to_string(round));
      thread.switch_fiber(*pool, *suspended, handle, {});
      wrong += thread.is_idle() ? 0 : 1;
      thread.switch_fiber(*pool, *suspended, {}, handle);
      wrong += read(thread.tags()).labels["request"] == std::to_string(round) ? 0 : 1;
      thread.switch_fiber(*pool, *suspended, handle, {});
    }
  });
  CHECK(wrong == 0);
  CHECK(pool->bytes_cut() < 64 << 10);
}

}  // namespace
}  // namespace profrt::context
