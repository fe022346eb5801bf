// The runtime's writer, read back with the report's reader.

#include "runtime/recording/profile_file.h"

#include <doctest/doctest.h>

#include <fstream>
#include <functional>
#include <map>
#include <thread>
#include <utility>

#include "report/read/recording/fields.h"
#include "report/read/recording/record_file.h"
#include "runtime/os/memory.h"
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

  /// Appends one record, which would end at `offset` if no other came first.
  void fill_to(std::uint64_t offset) {
    const std::uint64_t bytes = offset - file.used() - sizeof(format::RecordHeader);
    CHECK(!file.append(format::RecordKind::sample,
                       [&](recording::Encoder& out) {
                         for (std::uint64_t i = 0; i < bytes; ++i) out.number(0);
                       })
               .empty());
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

/// A thread that is held up at its first system call of one kind, until `finish`. That call is not made.
class PreemptedThread {
 public:
  PreemptedThread(long call, const std::function<void()>& work) : call_(call) {
    os::call_check = [](const os::SystemCall& made) noexcept {
      if (current == nullptr || made.number != current->call_) return true;
      std::atomic<bool>& is_held = std::exchange(current, nullptr)->is_held_;
      is_held = true;
      is_held.notify_all();
      is_held.wait(true);
      return false;
    };
    thread_ = std::jthread([this, work] {
      current = this;
      work();
    });
    is_held_.wait(false);
  }
  ~PreemptedThread() { os::call_check = nullptr; }
  PreemptedThread(const PreemptedThread&) = delete;
  PreemptedThread& operator=(const PreemptedThread&) = delete;

  void finish() {
    is_held_ = false;
    is_held_.notify_all();
    thread_.join();
  }

 private:
  static inline thread_local PreemptedThread* current = nullptr;
  long call_;
  std::atomic<bool> is_held_ = false;
  std::jthread thread_;
};

TEST_CASE("writers lose nothing while the one that extends the file is preempted") {
  Writer writer(64 << 20, 256 << 10);
  // To extend the file, it first looks at its path.
  PreemptedThread extender(SYS_newfstatat, [&] {
    for (std::uint64_t number = 0; number < 100; ++number) writer.append(0, number);
  });
  for (std::uint64_t number = 0; number < 2000; ++number) writer.append(1, number);
  extender.finish();
  CHECK(writer.read_back() == std::map<std::uint64_t, std::uint64_t>{{0, 100}, {1, 2000}});
}

TEST_CASE("a writer that is preempted across a trim does not write past the file's end") {
  Writer writer(64 << 20, 256 << 10);
  PreemptedThread extender(SYS_newfstatat, [&] { writer.fill_to(os::page_size() * 3 / 4); });
  // It has made sure of the second page, and has yet to say so.
  PreemptedThread helper(SYS_futex, [&] { writer.fill_to(os::page_size() + 8); });
  extender.finish();
  writer.file.trim();
  writer.fill_to(os::page_size());
  helper.finish();
  CHECK(!writer.file.is_cut());
  CHECK(writer.file.used() > os::page_size());
  CHECK(writer.size() == writer.file.used());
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
