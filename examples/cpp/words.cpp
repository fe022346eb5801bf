// Counts the words of a made-up text in two ways, so that a profile has something to compare.

#include <algorithm>
#include <cstdio>
#include <map>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

namespace words {

std::vector<std::string> make_text(std::size_t length) {
  std::mt19937 random(1);
  std::geometric_distribution<int> rank(0.0001);
  std::vector<std::string> text(length);
  for (std::string& word : text) word = "word" + std::to_string(rank(random));
  return text;
}

template <typename Table>
int highest_count(const Table& counts) {
  int highest = 0;
  for (const auto& entry : counts) highest = std::max(highest, entry.second);
  return highest;
}

int count_with_tree(const std::vector<std::string>& text) {
  std::map<std::string, int> counts;
  for (const std::string& word : text) ++counts[word];
  return highest_count(counts);
}

int count_with_hash_table(const std::vector<std::string>& text) {
  std::unordered_map<std::string, int> counts;
  for (const std::string& word : text) ++counts[word];
  return highest_count(counts);
}

}  // namespace words

int main() {
  const auto text = words::make_text(2'000'000);
  const int by_tree = words::count_with_tree(text);
  const int by_hash_table = words::count_with_hash_table(text);
  std::printf("The commonest word occurs %d times.\n", by_tree);
  return by_tree == by_hash_table ? 0 : 1;
}
