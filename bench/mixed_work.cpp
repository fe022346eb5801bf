// Sorts and fills a map, for as many rounds as its argument says.

#include <algorithm>
#include <cstdlib>
#include <map>
#include <random>
#include <vector>

int main(int, char** arguments) {
  std::mt19937 random(1);
  std::size_t total = 0;
  for (long rounds = std::strtol(arguments[1], nullptr, 10); rounds > 0; --rounds) {
    std::vector<unsigned> numbers(2000);
    std::ranges::generate(numbers, std::ref(random));
    std::map<unsigned, unsigned> counts;
    for (const unsigned number : numbers) ++counts[number % 5000];
    std::ranges::sort(numbers);
    total += counts.size() + numbers.front();
  }
  return total == 0 ? 1 : 0;
}
