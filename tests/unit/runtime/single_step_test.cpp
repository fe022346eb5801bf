// With unwind tables, the walk is right at every instruction.

#include <doctest/doctest.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <sstream>

#include "tests/unit/runtime/shape_chain.h"
#include "tests/unit/runtime/stepper.h"

namespace profrt::tests {
namespace {

void check_all_right(const Tally& tally) {
  INFO(tally.examples);
  CHECK(tally.wrong == 0);
  CHECK(tally.incomplete == 0);
  CHECK(tally.right > 200);
  CHECK(tally.reusing > tally.right / 2);
}

Tally step_through_pairs(Unwinder& unwinder, const std::vector<Shape*>& callers, const std::vector<Shape*>& callees) {
  return step_through(unwinder, [&] {
    unsigned long size = 0;
    for (Shape* caller : callers) {
      for (Shape* callee : callees) call_through(std::array{Link{caller, ++size % 50}, Link{callee, size % 37}}, [] {});
    }
  });
}

/// The library is fresh, so its first calls go through the loader's resolver.
void check_every_pair(const char* path) {
  for (const bool is_permanent : {false, true}) {
    CAPTURE(is_permanent);
    const Library library(path);
    Unwinder unwinder;
    if (is_permanent) unwinder.make_permanent(library.address("plain"));
    check_all_right(step_through_pairs(unwinder, shapes_in(library, compiled_shapes, undescribed_shapes),
                                       shapes_in(library, compiled_shapes, described_shapes, undescribed_shapes)));
    check_all_right(step_through_pairs(unwinder, shapes_in(library, described_shapes),
                                       shapes_in(library, compiled_shapes, described_shapes)));
  }
}

TEST_CASE("every instruction of code without frame pointers has its true callers") { check_every_pair(SHAPES); }

TEST_CASE("every instruction of code with frame pointers has its true callers") {
  check_every_pair(SHAPES_WITH_FRAME_POINTERS);
}

TEST_CASE("a sample inside lld's PLT, which has no unwind information, keeps its caller") {
  check_every_pair(SHAPES_BY_LLD);
}

TEST_CASE("an entry that our decoder rejects is left to libunwind") {
  const Library library(SHAPES);
  Unwinder unwinder;
  unwinder.code().libunwind.load();
  const std::vector<Shape*> odd = shapes_in(library, shapes_for_libunwind);
  const Tally tally = step_through_pairs(unwinder, odd, shapes_in(library, compiled_shapes));
  INFO(tally.examples);
  CHECK(tally.right > 200);
  CHECK(tally.right == tally.steps());
}

TEST_CASE("where a rule needs a register that undescribed code may have changed, the walk breaks off and says so") {
  const Library library(SHAPES);
  Unwinder unwinder;
  const Tally tally =
      step_through_pairs(unwinder, shapes_in(library, described_shapes), shapes_in(library, undescribed_shapes));
  INFO(tally.examples);
  CHECK(tally.wrong == 0);
  CHECK(tally.right > tally.incomplete);
}

TEST_CASE("every instruction of libc, libstdc++ and the vDSO has its true callers") {
  Unwinder unwinder;
  check_all_right(step_through(unwinder, [] {
    std::ostringstream text;
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    text << 2.5e100 << now.tv_nsec << std::string(3000, 'x');
    std::vector<int> numbers{5, 3, 9, 1, 7, 2, 8};
    std::qsort(numbers.data(), numbers.size(), sizeof(int),
               [](const void* a, const void* b) { return *static_cast<const int*>(a) - *static_cast<const int*>(b); });
  }));
}

TEST_CASE("a signal handler and its trampoline lead on to the interrupted code") {
  static const Library library(SHAPES_WITH_FRAME_POINTERS);
  static const std::vector<Shape*> shapes = shapes_in(library, compiled_shapes, described_shapes);
  static std::size_t handled = 0;
  step_into_handler(SIGUSR1, [] { call_through(std::array{Link{shapes[handled++], 24}}, [] {}); });
  Unwinder unwinder;
  check_all_right(step_through(unwinder, [] {
    for (Shape* shape : shapes) call_through(std::array{Link{shape, 40}}, [] { kill(getpid(), SIGUSR1); });
  }));
  CHECK(handled == shapes.size());
}

}  // namespace
}  // namespace profrt::tests
