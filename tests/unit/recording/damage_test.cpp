// Recorded profiles, cut and corrupted at every place.

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "tests/unit/recording/files.h"

namespace profrt::tests {
namespace {

constexpr std::size_t header_size = sizeof(format::FileHeader);

class Victim {
 public:
  explicit Victim(const std::filesystem::path& file) : bytes(bytes_of(file)), whole_(read_all(file)) {
    REQUIRE(whole_.recording.warnings.empty());
  }

  /// No damage gives a sample a stack that it did not have, and none changes anything without a warning. Returns the
  /// share of the samples that kept their stacks.
  double check(const std::string& damaged) const {
    const Contents contents = read_all(scratch_.write(damaged));
    if (contents.recording.warnings.empty()) {
      REQUIRE(contents.samples == whole_.samples);
      REQUIRE(contents.recording.process.command == whole_.recording.process.command);
    }
    std::size_t kept = 0;
    for (const Spelled& sample : contents.samples) {
      if (sample.stack == "[unsampled]" || sample.stack.starts_with("[incomplete: damaged file]")) continue;
      REQUIRE(std::ranges::any_of(whole_.samples, [&](const Spelled& original) {
        return original.time_ns == sample.time_ns && original.stack == sample.stack;
      }));
      ++kept;
    }
    return static_cast<double>(kept) / static_cast<double>(whole_.samples.size());
  }

  const std::string bytes;

 private:
  Scratch scratch_;
  Contents whole_;
};

/// A counter's check has 8 bits, so one in 256 runs of junk within it makes another valid counter.
bool passes_for_counters(const std::string& whole, const std::string& damaged) {
  for (std::size_t place = 0; place < whole.size(); place += 8) {
    std::array<std::uint64_t, 2> words{};
    whole.copy(reinterpret_cast<char*>(words.data()), 8, place);
    damaged.copy(reinterpret_cast<char*>(&words[1]), 8, place);
    const bool are_counters = words[1] != 0 && format::Counter::unpack(words[0]) && format::Counter::unpack(words[1]);
    if (words[0] != words[1] && !are_counters) return false;
  }
  return true;
}

template <typename Test>
void for_each_profile(Test test) {
  std::size_t count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(PROFILES)) {
    if (entry.path().extension() != ".profrt") continue;
    INFO(entry.path().filename().string());
    test(Victim(entry.path()));
    ++count;
  }
  CHECK(count > 0);
}

TEST_CASE("a cut file gives all the samples before the cut") {
  for_each_profile([](const Victim& victim) {
    double kept = 0;
    for (std::size_t size = header_size; size <= victim.bytes.size(); size += size % 7 == 0 ? 1 : 3) {
      CAPTURE(size);
      const double now = victim.check(victim.bytes.substr(0, size));
      REQUIRE(now >= kept);
      kept = now;
    }
    CHECK(kept > 0.6);
  });
}

TEST_CASE("a flipped bit never changes a profile in silence") {
  for_each_profile([](const Victim& victim) {
    std::mt19937 random(1);
    for (std::size_t place = offsetof(format::FileHeader, size); place < victim.bytes.size(); ++place) {
      CAPTURE(place);
      std::string damaged = victim.bytes;
      damaged[place] = static_cast<char>(damaged[place] ^ 1 << random() % 8);
      victim.check(damaged);
    }
  });
}

TEST_CASE("nor does a block of zeros, or a run of junk") {
  for_each_profile([](const Victim& victim) {
    std::mt19937 random(2);
    for (std::size_t place = header_size; place < victim.bytes.size(); place += 4) {
      for (const bool zeros : {true, false}) {
        std::string damaged = victim.bytes;
        const std::size_t size = std::min<std::size_t>(zeros ? 512 : 1 << random() % 10, damaged.size() - place);
        // So few zeros are what a killed writer leaves.
        if (zeros && size < 140) continue;
        std::generate_n(damaged.data() + place, size, [&] { return zeros ? '\0' : static_cast<char>(random()); });
        INFO(size, " bytes at ", place, ", zeros: ", zeros);
        if (!passes_for_counters(victim.bytes, damaged)) victim.check(damaged);
      }
    }
  });
}

}  // namespace
}  // namespace profrt::tests
