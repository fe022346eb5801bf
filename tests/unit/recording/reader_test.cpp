#include <doctest/doctest.h>

#include "tests/unit/recording/files.h"

namespace profrt::tests {
namespace {

using format::RecordKind;
using format::Token;
using format::Total;
using format::zigzag;

constexpr std::uint64_t ms = 1'000'000;

std::string refusal_of(const std::filesystem::path& file) {
  try {
    std::ignore = read_all(file);
  } catch (const reading::ReadError& error) {
    return error.what();
  }
  return "it was read";
}

TEST_CASE("a file that is no profile is refused with its name and the cause") {
  const Scratch scratch;
  const auto check = [&](const std::filesystem::path& file, const char* cause) {
    const std::string refusal = refusal_of(file);
    CAPTURE(refusal);
    CHECK(refusal.starts_with(file.string()));
    CHECK(refusal.find(cause) != std::string::npos);
  };
  check(scratch.folder() / "missing", "does not exist");
  check(scratch.folder(), "not a regular file");
  check(scratch.write(""), "is empty");
  check(scratch.write("#!/bin/sh\n"), "not a profrt profile");
  check(scratch.write(std::string(4096, '\0')), "not a profrt profile");
  check(scratch.write(Sketch().bytes().substr(0, 100)), "cut short");
  std::string newer = Sketch().bytes();
  newer[offsetof(format::FileHeader, version)] = format::version + 1;
  check(scratch.write(newer), "from a newer profrt");
}

TEST_CASE("a stack is rebuilt from the frames it keeps, repeats and adds") {
  Sketch sketch;
  sketch.add_thread(1, 0, 0, ms, 0x10);
  sketch.add(RecordKind::sample,
             {1U, 1U, 0U, 6U, ms, 0U, 0U, 1U, 4U, token(Token::module, 1), token(Token::return_address, zigzag(0x31)),
              token(Token::repeat, 2), token(Token::exact_address, zigzag(-0x11))});
  sketch.add(RecordKind::sample, {1U, 2U, 0U, 7U, ms, 0U, 1U, 2U, 1U, token(Token::exact_address, zigzag(0x9000))});
  const Contents contents = read_all(sketch);
  REQUIRE(contents.samples.size() == 3);
  CHECK(contents.samples[1].stack == "app+0x10;app+0x30;app+0x30;app+0x30;app+0x20");
  CHECK(contents.samples[2].stack == "[incomplete: no unwind info];app+0x10;app+0x30;0x9000");
  CHECK(contents.recording.warnings.empty());
}

TEST_CASE("stacks past the depth limit share their frames, however many outer ones each kept") {
  constexpr std::uint64_t outer = 1 << 18;
  Sketch sketch;
  sketch.add_thread(1, 0, 0, ms, 0x10);
  for (std::uint64_t sequence = 1; sequence <= 3; ++sequence) {
    const std::uint64_t repeats = outer + sequence * 1000;
    sketch.add(RecordKind::sample, {1U, sequence, 0U, 6U, ms, 0U, 0U, 1U, repeats + 3, token(Token::module, 1),
                                    token(Token::return_address, zigzag(0x31)), token(Token::repeat, repeats),
                                    token(Token::repeat, 0), token(Token::exact_address, zigzag(0x10))});
  }
  CHECK(read_all(sketch).recording.stacks.size() <= outer + 3);
}

TEST_CASE("kinds of record and fields that a later release adds are passed over in silence") {
  Sketch sketch;
  sketch.add(static_cast<RecordKind>(200), {1U, "anything"});
  sketch.add(RecordKind::module, {1U, 1U, "/bin/later", "", 0U, 0U, 0U, "", 0U, 0U, "", 0U, 77U, "more"});
  const Contents contents = read_all(sketch.add_thread(1, 0, 0, ms, 0x10));
  CHECK(contents.weight_of("later+0x10") == ms);
  CHECK(contents.recording.warnings.empty());
}

TEST_CASE("a thread's inherited name gives way to its first own, and later names are entries of their own") {
  Sketch sketch;
  const auto add = [&](unsigned stream, const char* name, unsigned number, bool is_inherited) {
    sketch.add(RecordKind::thread, {stream, 100U, 0U, name, number, is_inherited ? 1U : 0U});
  };
  add(1, "parent", 7, true);
  add(1, "query", 7, false);
  add(2, "parent", 7, true);  // Another stream may lag.
  add(2, "query", 7, false);
  add(1, "merge", 7, false);
  sketch.add(RecordKind::thread_name, {7U, "idle"});
  add(3, "parent", 8, true);
  sketch.add(RecordKind::thread_name, {8U, "query"}).add(RecordKind::thread_name, {9U, "never sampled"});
  add(4, "program", 1, false);
  add(4, "renamed", 1, false);
  std::string names;
  for (const reading::Thread& thread : read_all(sketch).recording.threads) names += thread.name + " ";
  CHECK(names == "query merge query program renamed ");
}

TEST_CASE("with no number, each name of a tid is a thread") {
  Sketch sketch;
  sketch.add(RecordKind::thread, {1U, 100U, 0U, "old"}).add(RecordKind::thread, {1U, 100U, 0U, "new"});
  CHECK(read_all(sketch).recording.threads.size() == 2);
}

TEST_CASE("a record that a killed writer left unfinished is no damage") {
  Sketch sketch;
  sketch.add(RecordKind::unfinished, {"half of a sample"});
  std::string bytes = sketch.add_thread(1, 0, 0, ms, 0x10).bytes();
  std::fill_n(&bytes[Sketch().bytes().size() + offsetof(format::RecordHeader, checksum)], 4, '\0');
  const Contents contents = read_all(Scratch().write(bytes + std::string(8192, '\0')));
  CHECK(contents.weight_of("app+0x10") == ms);
  CHECK(contents.recording.warnings.empty());
}

TEST_CASE("a sample that builds on a lost one has no stack, and says why") {
  Sketch sketch;
  sketch.add_thread(1, 0, 0, ms, 0x10);
  sketch.add(RecordKind::sample, {1U, 2U, 0U, 6U, 2 * ms, 0U, 0U, 1U, 0U});
  const Contents contents = read_all(sketch);
  CHECK(contents.weight_of("[incomplete: damaged file]") == 2 * ms);
  CHECK(contents.recording.warnings.size() == 1);
}

TEST_CASE("the loss of a record that others refer to is noticed, though it left no trace") {
  const auto warnings_of = [](const Sketch& sketch) { return read_all(sketch).recording.warnings.size(); };
  const auto unsampled = [](std::uint64_t stream, std::uint64_t sequence, std::uint64_t region) {
    return Sketch().add_thread(1, 0, 0, ms, 0x10).add(RecordKind::sample, {stream, sequence, 4U, 6U, ms, region});
  };
  CHECK(warnings_of(unsampled(1, 1, 0)) == 0);
  CHECK(warnings_of(unsampled(2, 0, 0)) == 1);
  CHECK(warnings_of(unsampled(1, 1, 3)) == 1);

  std::string bytes = Sketch().bytes();
  const std::size_t process_size = bytes.find("app") + 4 - sizeof(format::FileHeader);
  std::fill_n(&bytes[sizeof(format::FileHeader)], process_size / 4 * 4, '\0');
  CHECK(read_all(Scratch().write(bytes)).recording.warnings.size() == 1);
}

TEST_CASE("CPU time that no sample has is unsampled, less what was paused or is in an earlier image") {
  Sketch sketch(3 * ms);
  sketch.add_thread(1, 0, 0, 10 * ms, 0x10).set(Total::cpu_ns, 20 * ms).set(Total::paused_ns, 5 * ms);
  CHECK(read_all(sketch).weight_of("[unsampled]") == 5 * ms);
  CHECK(read_all(sketch, {.cpu_ns_shown_elsewhere = 2 * ms}).weight_of("[unsampled]") == 3 * ms);
}

TEST_CASE("a killed process's CPU time is at least that of its samples") {
  const Contents contents = read_all(Sketch().add_thread(1, 0, 0, 10 * ms, 0x10).set(Total::cpu_ns, ms));
  CHECK(contents.recording.process.cpu_ns == 10 * ms);
  CHECK(contents.weight_of("[unsampled]") == 0);
}

TEST_CASE("short threads with one start routine share their time among their first samples") {
  Sketch sketch;
  sketch.add_thread(1, 5, format::first_of_thread, 4 * ms, 0x10)
      .add_thread(2, 5, format::first_of_thread, 4 * ms, 0x20);
  sketch.add_thread(3, 6, format::first_of_thread, 4 * ms, 0x30);
  sketch.add(RecordKind::remainder, {5U, 4 * ms}).add(RecordKind::remainder, {5U, 6 * ms});
  sketch.add(RecordKind::remainder, {6U, 1000 * ms}).set(Total::cpu_ns, 1010 * ms);
  const Contents contents = read_all(sketch);
  CHECK(contents.weight_of("app+0x10") == 5 * ms);
  CHECK(contents.weight_of("app+0x20") == 5 * ms);
  INFO("one sample cannot speak for a whole second");
  CHECK(contents.weight_of("app+0x30") < 50 * ms);
  CHECK(contents.weight_of("app+0x30") + contents.weight_of("[unsampled]") == 1000 * ms);
}

}  // namespace
}  // namespace profrt::tests
