#include <doctest/doctest.h>
#include <sys/mman.h>

#include <random>

#include "tests/unit/runtime/shape_chain.h"

namespace profrt::tests {
namespace {

TEST_CASE("a walk from junk registers over a junk stack ends without a fault") {
  const Library library(SHAPES_WITH_FRAME_POINTERS);
  std::vector<Link> links;
  for (Shape* shape : shapes_in(library, compiled_shapes, described_shapes, undescribed_shapes))
    links.push_back({shape, 8});
  Addresses returns;
  for (const Link& link : links) {
    call_through({&link, 1}, [&] { std::ranges::copy(callers_by_libc(), std::back_inserter(returns)); });
  }

  // One page between two that cannot be read.
  auto* pages = static_cast<char*>(os::map_or_null(3 * os::page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1));
  REQUIRE(mprotect(pages + os::page_size(), os::page_size(), PROT_READ | PROT_WRITE) == 0);
  const std::span stack(reinterpret_cast<std::uintptr_t*>(pages + os::page_size()), os::page_size() / 8);
  const std::uintptr_t in_libc = Library("libc.so.6").address("qsort");

  std::mt19937_64 random(1);
  const auto near_stack = [&] { return reinterpret_cast<std::uintptr_t>(stack.data()) - 64 + random() % 528 * 8; };
  const auto junk = [&] {
    const std::array<std::uintptr_t, 8> choices{random(),
                                                random() % 3,
                                                near_stack(),
                                                near_stack(),
                                                near_stack() + 3,
                                                in_libc + random() % (1 << 20),
                                                returns[random() % returns.size()],
                                                returns[random() % returns.size()]};
    return choices[random() % choices.size()];
  };

  Unwinder unwinder;
  unwind::Trace trace;
  std::size_t deepest = 0;
  for (int round = 0; round < 20'000; ++round) {
    if (round % 20 == 0) std::ranges::generate(stack, junk);
    mcontext_t context{};
    std::ranges::generate(context.gregs, junk);
    if (round % 10 != 0) context.gregs[REG_RSP] = static_cast<greg_t>(near_stack());
    unwinder.walk(trace, context);
    deepest = std::max(deepest, trace.frames().size());
  }
  CHECK(deepest > 3);
  CHECK(deepest < 10'000);
  os::release(pages, 3 * os::page_size());
}

}  // namespace
}  // namespace profrt::tests
