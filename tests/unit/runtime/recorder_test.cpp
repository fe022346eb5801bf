#include "runtime/recording/recorder.h"

#include <doctest/doctest.h>

#include <filesystem>
#include <memory>

#include "tests/unit/runtime/in_parallel.h"

namespace profrt::recording {
namespace {

struct Fixture {
  Fixture() {
    REQUIRE(mkdtemp(folder.data()) != nullptr);
    settings.hz = 1000;
    settings.max_file_bytes = 64 << 20;
    settings.folder << folder;
  }
  ~Fixture() { std::filesystem::remove_all(folder); }
  Fixture(const Fixture&) = delete;
  Fixture& operator=(const Fixture&) = delete;

  void start() { recorder->turn_on(*Recording::create(recorder->shared, settings, std::nullopt)); }
  [[nodiscard]] bool stop() const {
    const bool is_free = recorder->turn_off(60 * os::ns_per_second);
    if (is_free) recorder->take()->destroy();
    return is_free;
  }

  /// As a sample would. Returns the number of the chunk that took it, or 0.
  [[nodiscard]] std::uint32_t write() const {
    const Recorder::Guard recording(*recorder);
    Chunk* const chunk = recording ? recording->chunk() : nullptr;
    if (chunk == nullptr) return 0;
    recording->checkpoint(*chunk, os::monotonic_ns());
    const bool has_name = chunk->names.log(stack::Function{"name", "file", 1}) != 0;
    const auto encode = [](Encoder& out) { out.text("about as many bytes as a sample has"); };
    return has_name && !chunk->file.append(format::RecordKind::sample, encode).empty() ? chunk->serial() : 0;
  }

  [[nodiscard]] std::string path() const { return Recorder::Guard(*recorder)->chunk()->file.path().c_str(); }

  std::string folder = std::filesystem::temp_directory_path() / "profrt-test-XXXXXX";
  Settings settings;
  std::unique_ptr<Recorder> recorder = std::make_unique<Recorder>();
};

TEST_CASE_FIXTURE(Fixture, "a recording is not given up while a guard has it") {
  start();
  {
    const Recorder::Guard guard(*recorder);
    CHECK(!recorder->turn_off(1'000'000));
    CHECK(!Recorder::Guard(*recorder));
    CHECK(guard->chunk() != nullptr);
  }
  CHECK(stop());
}

TEST_CASE_FIXTURE(Fixture, "writers outlive recordings that stop, and chunks whose files are moved away") {
  std::atomic<bool> is_done = false;
  std::atomic<std::uint32_t> newest = 0;
  int rounds = 0;
  tests::in_parallel(4, [&](unsigned number) {
    for (; number != 0 && !is_done; std::this_thread::yield()) {
      for (int sample = 0; sample < 20; ++sample) {
        if (const std::uint32_t chunk = write(); chunk > newest) newest = chunk;
      }
    }
    for (; number == 0 && rounds < 10; ++rounds) {
      start();
      const std::uint32_t before = Recorder::Guard(*recorder)->chunk()->serial() - 1;
      for (std::uint32_t chunk = 1; chunk <= 3; ++chunk) {
        while (newest < before + chunk) std::this_thread::yield();
        if (chunk < 3) std::filesystem::rename(path(), folder + "/" + std::to_string(before + chunk));
      }
      if (!stop()) break;
    }
    is_done = true;
  });
  CHECK(rounds == 10);
  CHECK(std::distance(std::filesystem::directory_iterator(folder), {}) == 30);
}

}  // namespace
}  // namespace profrt::recording
