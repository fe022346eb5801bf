// One function copies a vector for nothing, and another does honest work.
#include <ctime>
#include <string>
#include <vector>

namespace {

volatile std::size_t sink;

[[gnu::noinline]] void copy_all(const std::vector<std::string>& words) {
  while (std::clock() < CLOCKS_PER_SEC / 2) {
    const std::vector<std::string> copy = words;  // NOLINT(performance-unnecessary-copy-initialization)
    sink = copy.back().size();
  }
}

[[gnu::noinline]] void count_slowly() {
  while (std::clock() < CLOCKS_PER_SEC * 3 / 4) {
    for (int i = 0; i < 1'000'000; ++i) sink = sink + 1;
  }
}

}  // namespace

int main() {
  copy_all(std::vector<std::string>(10'000, std::string(100, 'x')));
  count_slowly();
}
