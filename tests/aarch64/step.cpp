// step WORK LIBRARY [hidden]: walks the stack at every instruction of some work, and prints how many walks were right,
// incomplete and wrong, and how many kept frames of the one before. With `hidden`, LIBRARY has no unwind tables.

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <map>
#include <sstream>

#include "tests/unit/runtime/shape_chain.h"
#include "tests/unit/runtime/stepper.h"

namespace profrt::tests {
namespace {

using Work = std::function<void()>;

Work pairs_of_shapes(const Library& library) {
  std::vector<Shape*> recursive = shapes_in(library, recursive_shapes);
  return [shapes = shapes_in(library, compiled_shapes), recursive] {
    unsigned long size = 0;
    for (Shape* caller : shapes) {
      for (Shape* callee : shapes) call_through(std::array{Link{caller, ++size % 50}, Link{callee, size % 37}}, [] {});
    }
    for (Shape* shape : recursive) call_through(std::array{Link{shape, Descent{90, 5, 48}.as_size()}}, [] {});
  };
}

Work signals_in_shapes(const Library& library) {
  static const std::vector<Shape*> shapes = shapes_in(library, compiled_shapes);
  static std::size_t handled = 0;
  step_into_handler(SIGUSR1, [] { call_through(std::array{Link{shapes[handled++], 24}}, [] {}); });
  return [] {
    for (Shape* shape : shapes) call_through(std::array{Link{shape, 40}}, [] { kill(getpid(), SIGUSR1); });
    if (handled != shapes.size()) std::abort();
  };
}

Work use_of_libraries(const Library&) {
  return [] {
    std::ostringstream text;
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    text << 2.5e100 << now.tv_nsec << std::string(3000, 'x');
    std::array<char, 100> digits{};
    std::snprintf(digits.data(), digits.size(), "%s %g %lx", "word", std::strtod("1.25e-7", nullptr), 77UL);
    std::qsort(digits.data(), 20, 1, [](const void* a, const void* b) {
      return *static_cast<const char*>(a) - *static_cast<const char*>(b);
    });
  };
}

Work its_own(const Library& library) { return library.function<void()>("exercise"); }

}  // namespace
}  // namespace profrt::tests

int main(int count, char** arguments) {
  using namespace profrt::tests;
  const std::map<std::string, Work (*)(const Library&)> works{{"shapes", pairs_of_shapes},
                                                              {"signals", signals_in_shapes},
                                                              {"libraries", use_of_libraries},
                                                              {"exercise", its_own}};
  const Library library(arguments[2]);
  const Work work = works.at(arguments[1])(library);
  Unwinder unwinder;
  unwinder.make_permanent(library.start());
  if (count > 3) unwinder.hide_tables(library.start(), callers_by_libc());
  const Tally tally = step_through(unwinder, work);
  fmt::print("{} {} {} {}{}\n", tally.right, tally.incomplete, tally.wrong, tally.reusing, tally.examples);
}
