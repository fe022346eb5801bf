// Making a run of a deep recursion, and taking one over from the last walk, never change the frames.

#include "runtime/unwind/recursion.h"

#include <doctest/doctest.h>

#include <random>

#include "tests/unit/runtime/shape_chain.h"

namespace profrt::tests {
namespace {

TEST_CASE("a recursion is counted up to its first odd frame, wherever that is") {
  constexpr std::size_t words_per_frame = 6;
  constexpr std::size_t frames = 40'000;
  constexpr std::uintptr_t frame_size = 8 * words_per_frame;
  constexpr auto pc = unwind::CodeAddress::returning_to(0x1234);
  Addresses stack(words_per_frame * frames);
  const auto first_sp = reinterpret_cast<std::uintptr_t>(&stack[2]);
  for (std::size_t frame = 0; frame < frames; ++frame) {
    stack[frame * words_per_frame] = first_sp + (frame + 1) * frame_size - 16;
    stack[frame * words_per_frame + 1] = pc.bits;
  }

  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    const std::size_t odd_one = random() % (frames >> random() % 12);
    const std::size_t most = random() % 2 == 0 ? frames : random() % frames;
    const bool is_in_link = random() % 2 == 0;
    std::uintptr_t& word = stack[odd_one * words_per_frame + (is_in_link ? 0 : 1)];
    word += 16;
    REQUIRE(unwind::Recursion{pc, frame_size, true}.count_frames(first_sp, most) == std::min(odd_one, most));
    REQUIRE(unwind::Recursion{pc, frame_size, false}.count_frames(first_sp, most) ==
            (is_in_link ? most : std::min(odd_one, most)));
    word -= 16;
  }
}

/// Walks from the end of a chain of recursions and other frames, which it changes a little each time.
class RandomRecursion {
 public:
  RandomRecursion(Unwinder& unwinder, std::vector<Shape*> recursive, std::vector<Shape*> others, unsigned seed)
      : unwinder_(unwinder), recursive_(std::move(recursive)), others_(std::move(others)), random_(seed) {}

  void change_and_walk() {
    if (parts_.empty() || below(8) == 0) {
      parts_.resize(below(parts_.size() + 1));
      for (std::size_t more = 1 + below(3); more > 0 && parts_.size() < 6; --more) parts_.push_back(any_part());
    } else if (Descent& descent = parts_[below(parts_.size())].descent; descent.depth != 0) {
      const std::size_t change = below(4);
      if (change == 0) descent.depth = std::max<std::size_t>(descent.depth + below(7), 4) - 3;
      if (change == 1) descent = {descent.depth, below(2 * descent.depth), 16 * below(8)};
      // The frames outside then lie where they did.
      if (change == 2 && descent.odd_one > 1) --descent.odd_one;
    }
    std::vector<Link> links;
    links.reserve(parts_.size());
    for (const Part& part : parts_) links.push_back({part.shape, part.descent.as_size()});
    call_through(links, [this] { walk(); });
  }

  std::size_t walks_with_runs = 0;
  std::size_t kept_runs = 0;

 private:
  struct Part {
    Shape* shape;
    Descent descent;
  };

  std::size_t below(std::size_t limit) { return random_() % limit; }

  Part any_part() {
    if (below(3) == 0) return {others_[below(others_.size())], {}};
    return {recursive_[below(recursive_.size())], {1 + below(below(4) == 0 ? 2000 : 400), 0, 0}};
  }

  [[gnu::noinline]] void walk() {
    ucontext_t here;
    getcontext(&here);
    Addresses truth = callers_by_libc();
    truth.insert(truth.begin(), here.uc_mcontext.gregs[REG_RIP]);
    const Addresses before = addresses_of(trace_);

    const bool allows_runs = below(10) != 0;
    const std::size_t limit = below(10) == 0 ? 1 + below(truth.size()) : unwind::no_frame_limit;
    unwinder_.allow_runs(allows_runs);
    unwinder_.walk(trace_, here.uc_mcontext, limit);
    Addresses after = addresses_of(trace_);
    REQUIRE(trace_.expanded_depth() == after.size());
    REQUIRE((allows_runs || !trace_.has_recursion_runs()));
    REQUIRE_FALSE(trace_.frames().back().is_recursion_run());
    const auto kept = static_cast<std::ptrdiff_t>(trace_.expanded_kept());
    REQUIRE(kept <= std::min(std::ssize(before), std::ssize(after)));
    REQUIRE(std::equal(after.end() - kept, after.end(), before.end() - kept));
    walks_with_runs += trace_.has_recursion_runs() ? 1 : 0;
    kept_runs += trace_.expanded_kept() > trace_.kept() ? 1 : 0;

    if (limit == unwind::no_frame_limit) REQUIRE(trace_.end() == format::WalkEnd::root);
    after.resize(std::min(after.size(), limit));
    truth.resize(std::min(truth.size(), limit));
    REQUIRE(after == truth);
  }

  Unwinder& unwinder_;
  std::vector<Shape*> recursive_;
  std::vector<Shape*> others_;
  std::mt19937 random_;
  std::vector<Part> parts_;
  unwind::Trace trace_;
};

TEST_CASE("a trace with recursion runs always stands for the frames that backtrace(3) gives") {
  const Library with(SHAPES_WITH_FRAME_POINTERS);
  const Library without(SHAPES);
  std::vector<Shape*> others = shapes_in(with, described_shapes, std::array{"uses_alloca", "realigns"});
  std::ranges::copy(shapes_in(without, std::array{"plain", "saves_registers"}), std::back_inserter(others));
  std::vector<Shape*> recursive = shapes_in(with, recursive_shapes);
  std::ranges::copy(shapes_in(without, recursive_shapes), std::back_inserter(recursive));

  // Each kind alone, then all together.
  for (unsigned seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    Unwinder unwinder;
    for (const Library* library : {&with, &without}) unwinder.make_permanent(library->address("plain"));
    RandomRecursion chain(unwinder, seed < recursive.size() ? std::vector{recursive[seed]} : recursive, others, seed);
    for (int round = 0; round < 600; ++round) chain.change_and_walk();
    CHECK(chain.walks_with_runs > 200);
    CHECK(chain.kept_runs > 50);
  }
}

}  // namespace
}  // namespace profrt::tests
