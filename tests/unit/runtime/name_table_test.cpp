#include "runtime/log/name_table.h"

#include <doctest/doctest.h>

#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace profrt::log {
namespace {

TEST_CASE("a name's id depends on its number and all of its text") {
  const auto table = std::make_unique<NameTable>();
  const std::uint32_t id = table->intern(1, "parse");
  CHECK(table->intern(1, std::string("parse")) == id);
  CHECK(table->intern(2, "parse") != id);
  CHECK(table->intern(1, std::string_view("parse\0", 6)) != id);
  CHECK(table->text(id) == "parse");
  CHECK(table->intern(0, "") != 0);
}

TEST_CASE("a full table refuses new names and still knows the old") {
  for (const std::size_t length : {1, 5000}) {
    const auto table = std::make_unique<NameTable>();
    const std::string text(length, 'x');
    std::uint32_t count = 0;
    while (table->intern(count, text) != 0) ++count;
    CHECK(count == std::min(NameTable::capacity, 64 * NameTable::capacity / length));
    CHECK(table->intern(count - 1, text) == count);
    CHECK(table->text(count) == text);
  }
}

TEST_CASE("threads that add the same names at once agree on their ids") {
  const auto table = std::make_unique<NameTable>();
  std::vector<std::vector<std::uint32_t>> ids(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(ids.size());
    for (std::vector<std::uint32_t>& own : ids) {
      threads.emplace_back([&] {
        for (int name = 0; name < 15'000; ++name) own.push_back(table->intern(0, std::to_string(name)));
      });
    }
  }
  for (const std::vector<std::uint32_t>& own : ids) CHECK(own == ids.front());
  CHECK(table->text(ids.front().back()) == "14999");
}

}  // namespace
}  // namespace profrt::log
