// Taking over the outer frames of the last walk never changes the result.

#include <doctest/doctest.h>

#include <random>

#include "tests/unit/runtime/shape_chain.h"

namespace profrt::tests {
namespace {

/// Changes a chain of calls at random and walks from its end. Few shapes and sizes make for many near misses: equal
/// stack pointers and return addresses with other frames between.
class RandomChain {
 public:
  RandomChain(Unwinder& unwinder, std::vector<Shape*> shapes, unsigned seed)
      : unwinder_(unwinder), shapes_(std::move(shapes)), random_(seed) {
    std::ranges::shuffle(shapes_, random_);
    shapes_.resize(2 + below(shapes_.size() - 1));
  }

  void change_and_walk() {
    const auto any_link = [&] { return Link{shapes_[below(shapes_.size())], 16 * below(4)}; };
    const std::size_t change = below(100);
    if (change < 25 && links_.size() > 1) {
      std::swap(links_[below(links_.size())], links_[below(links_.size())]);
    } else if (change < 40 && links_.size() > 1) {
      std::swap(links_[below(links_.size())].size, links_[below(links_.size())].size);
    } else if (change < 55 && !links_.empty()) {
      links_[below(links_.size())] = any_link();
    } else if (change < 95) {
      links_.resize(std::min<std::size_t>(below(links_.size() + 1), 12));
      for (std::size_t more = change == 55 ? 400 : below(6); more > 0; --more) links_.push_back(any_link());
    }
    call_through(links_, [this] { walk(); });
  }

  std::size_t kept_frames = 0;

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  [[gnu::noinline]] void walk() {
    ucontext_t here;
    getcontext(&here);
    Addresses truth = callers_by_libc();
    truth.insert(truth.begin(), here.uc_mcontext.gregs[REG_RIP]);
    const Addresses before = addresses_of(reused_);

    const std::size_t limit = below(10) == 0 ? 1 + below(truth.size()) : unwind::no_frame_limit;
    unwinder_.walk(reused_, here.uc_mcontext, limit);
    Addresses after = addresses_of(reused_);
    const auto kept = static_cast<std::ptrdiff_t>(reused_.kept());
    REQUIRE(reused_.kept() <= std::min(before.size(), after.size()));
    REQUIRE(std::equal(after.end() - kept, after.end(), before.end() - kept));
    kept_frames += reused_.kept();

    if (limit == unwind::no_frame_limit) {
      const auto fresh = std::make_unique<unwind::Trace>();
      unwinder_.walk(*fresh, here.uc_mcontext);
      REQUIRE(reused_.end() == format::WalkEnd::root);
      REQUIRE(after == addresses_of(*fresh));
      REQUIRE(std::ranges::equal(reused_.stack_pointers(), fresh->stack_pointers()));
    }
    after.resize(std::min(after.size(), limit));
    truth.resize(std::min(truth.size(), limit));
    REQUIRE(after == truth);
  }

  Unwinder& unwinder_;
  std::vector<Shape*> shapes_;
  std::mt19937 random_;
  std::vector<Link> links_;
  unwind::Trace reused_;
};

TEST_CASE("a reused trace always equals a fresh one, and backtrace(3)") {
  const Library with(SHAPES_WITH_FRAME_POINTERS);
  const Library without(SHAPES);
  std::vector<Shape*> shapes = shapes_in(with, compiled_shapes, described_shapes);
  std::ranges::copy(shapes_in(without, compiled_shapes), std::back_inserter(shapes));
  for (const Library* library : {&with, &without}) std::erase(shapes, library->function<Shape>("large_frame"));

  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    Unwinder unwinder;
    if (seed % 3 != 0) unwinder.make_permanent(with.address("plain"));
    if (seed % 3 == 1) unwinder.make_permanent(without.address("plain"));
    RandomChain chain(unwinder, shapes, seed);
    for (int round = 0; round < 1000; ++round) chain.change_and_walk();
    CHECK(chain.kept_frames > 1000);
  }
}

TEST_CASE("a library that is loaded where another was does not get its rules or its frames") {
  Unwinder unwinder;
  unwind::Trace trace;
  for (int round = 0; round < 6; ++round) {
    const Library library(round % 2 == 0 ? SHAPES : SHAPES_WITH_FRAME_POINTERS);
    for (Shape* shape : shapes_in(library, compiled_shapes, described_shapes)) {
      call_through(std::array{Link{shape, 8}}, [&] {
        ucontext_t here;
        getcontext(&here);
        unwinder.walk(trace, here.uc_mcontext);
        const Addresses walked = addresses_of(trace);
        CHECK(Addresses(walked.begin() + 1, walked.end()) == callers_by_libc());
      });
    }
  }
}

}  // namespace
}  // namespace profrt::tests
