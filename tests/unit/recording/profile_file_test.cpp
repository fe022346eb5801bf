// The runtime's writer, read back with the report's reader.

#include "runtime/recording/profile_file.h"

#include <doctest/doctest.h>

#include <fstream>
#include <map>
#include <thread>
#include <utility>

#include "report/read/recording/fields.h"
#include "report/read/recording/record_file.h"
#include "runtime/os/syscall.h"
#include "tests/unit/recording/files.h"

namespace profrt::tests {
namespace {

class Writer {
 public:
  explicit Writer(std::uint64_t max_bytes = 64 << 20, std::uint64_t lead = 8192) {
    REQUIRE(file.create(scratch.folder().string(), "app", max_bytes, lead) == 0);
  }
  ~Writer() { file.close(); }
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  bool append(std::uint64_t writer, std::uint64_t number) {
    const auto encode = [&](recording::Encoder& out) {
      out.number(writer);
      out.number(number);
      out.text(std::string(number % 90, 'x'));
    };
    return !file.append(format::RecordKind::sample, encode).empty();
  }

  /// How many records each writer has. They must be in order, with none missing.
  [[nodiscard]] std::map<std::uint64_t, std::uint64_t> read_back() const {
    std::map<std::uint64_t, std::uint64_t> counts;
    reading::RecordFile records(file.path().c_str());
    std::size_t misplaced = 0;
    while (const auto record = records.next()) {
      reading::Fields fields(record->content);
      std::uint64_t& count = counts[fields.number()];
      if (fields.number() != count || fields.text().size() != count % 90) ++misplaced;
      ++count;
    }
    CHECK(misplaced == 0);
    CHECK(records.damaged_bytes() == 0);
    CHECK(records.missing_bytes() == 0);
    return counts;
  }

  [[nodiscard]] std::uint64_t size() const { return std::filesystem::file_size(file.path().c_str()); }

  Scratch scratch;
  recording::ProfileFile file;
};

TEST_CASE("concurrent writers lose nothing while the file grows and is trimmed") {
  constexpr std::uint64_t writers = 4;
  constexpr std::uint64_t each = 30'000;
  Writer writer;
  {
    const std::jthread trimmer([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(1))) writer.file.trim();
    });
    std::vector<std::jthread> threads(writers);
    for (std::uint64_t id = 0; id < writers; ++id) {
      threads[id] = std::jthread([&, id] {
        // A writer may give up waiting for another, but then it says so.
        for (std::uint64_t number = 0; number < each && !writer.file.trouble();)
          number += writer.append(id, number) ? 1 : 0;
      });
    }
  }
  CHECK(!writer.file.trouble());
  CHECK(writer.read_back() == std::map<std::uint64_t, std::uint64_t>{{0, each}, {1, each}, {2, each}, {3, each}});
}

/// Holds up the first thread that looks at the file's path, as it does to extend it, until `release`.
class Preemption {
 public:
  Preemption() {
    is_due = true;
    is_held = false;
    os::call_check = [](const os::SystemCall& call) noexcept {
      if (call.number == SYS_newfstatat && is_due.exchange(false)) {
        is_held = true;
        is_held.notify_all();
        is_held.wait(true);
      }
      return true;
    };
  }
  ~Preemption() { os::call_check = nullptr; }
  Preemption(const Preemption&) = delete;
  Preemption& operator=(const Preemption&) = delete;

  static void await() { is_held.wait(false); }
  static void release() {
    is_held = false;
    is_held.notify_all();
  }

 private:
  static inline std::atomic<bool> is_due = false;
  static inline std::atomic<bool> is_held = false;
};

TEST_CASE("writers lose nothing while the one that extends the file is preempted") {
  Writer writer(64 << 20, 256 << 10);
  const Preemption preemption;
  std::jthread first([&] {
    for (std::uint64_t number = 0; number < 100; ++number) writer.append(0, number);
  });
  Preemption::await();
  for (std::uint64_t number = 0; number < 2000; ++number) writer.append(1, number);
  Preemption::release();
  first.join();
  CHECK(writer.read_back() == std::map<std::uint64_t, std::uint64_t>{{0, 100}, {1, 2000}});
}

TEST_CASE("a file can be read at any moment while it is written") {
  Writer writer;
  std::atomic<bool> is_done = false;
  const std::jthread thread([&] {
    for (std::uint64_t number = 0; number < 300'000; ++number) writer.append(0, number);
    is_done = true;
  });
  for (std::uint64_t before = 0; !is_done;) {
    const std::uint64_t now = writer.read_back()[0];
    CHECK(now >= std::exchange(before, now));
  }
  CHECK(writer.read_back()[0] == 300'000);
}

TEST_CASE("a record that was finished in the middle of a read is read again, and is no damage") {
  Writer writer;
  for (std::uint64_t number = 0; number < 3; ++number) REQUIRE(writer.append(0, number));
  constexpr std::size_t second = sizeof(format::FileHeader) + 12;
  std::fstream file(writer.file.path().c_str(), std::ios::in | std::ios::out | std::ios::binary);
  const auto write_header = [&](const std::string& bytes) { file.seekp(second).write(bytes.data(), 8).flush(); };
  const std::string header = bytes_of(writer.file.path().c_str()).substr(second, 8);

  write_header(std::string(4, '\0') + header.substr(4));
  reading::RecordFile reader(writer.file.path().c_str());
  CHECK(reader.next());
  write_header(header);
  CHECK(reader.next());
  CHECK(reader.next());
  CHECK(reader.damaged_bytes() == 0);
}

TEST_CASE("a reader that opens a file with no record yet leaves out those that come later") {
  Writer writer;
  reading::RecordFile reader(writer.file.path().c_str());
  REQUIRE(writer.append(0, 0));
  CHECK(!reader.next());
}

TEST_CASE("a trimmed file ends with its last record, and still takes more") {
  Writer writer;
  CHECK(writer.append(0, 0));
  writer.file.trim();
  CHECK(writer.size() == sizeof(format::FileHeader) + 12);
  CHECK(writer.append(0, 1));
  CHECK(writer.read_back()[0] == 2);
}

TEST_CASE("at its cap a file refuses records, says why and stays whole") {
  constexpr std::uint64_t cap = 64 << 10;
  Writer writer(cap);
  std::uint64_t count = 0;
  while (writer.append(0, count)) ++count;
  CHECK(writer.file.trouble() == format::Diagnostic::size_cap_reached);
  CHECK(writer.size() == cap);
  CHECK(writer.read_back()[0] == count);
}

TEST_CASE("a file that has taken the profile's place is left alone") {
  Writer writer;
  std::filesystem::rename(writer.scratch.write("someone else's"), writer.file.path().c_str());
  for (std::uint64_t count = 0; writer.append(0, count);) ++count;
  writer.file.trim();
  CHECK(writer.file.trouble() == format::Diagnostic::file_out_of_reach);
  CHECK(bytes_of(writer.file.path().c_str()) == "someone else's");
}

TEST_CASE("a second profile of one process gets a name of its own") {
  Writer writer;
  recording::ProfileFile second;
  REQUIRE(second.create(writer.scratch.folder().string(), "app", 1 << 20, 8192) == 0);
  CHECK(std::string_view(second.path().c_str()).ends_with("-2.profrt"));
  second.close();
}

}  // namespace
}  // namespace profrt::tests
