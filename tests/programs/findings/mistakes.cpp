// Each mistake, and with a second argument its fix. The first names a function, and a comment marks each line at fault.
#include <charconv>
#include <ctime>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace {

volatile std::size_t sink;
bool is_fixed;

[[gnu::noinline]] void count(const std::vector<std::string>& items) { sink = items.size() + items.back().size(); }

[[gnu::noinline]] void copying(const std::vector<std::string>& items) {
  if (is_fixed) return count(items);
  count(std::vector(items));  // clone
}

struct Order {
  std::string customer = std::string(40, 'x');
  std::string address = std::string(60, 'y');
};

struct Receipt {
  Receipt() = default;
  [[gnu::noinline]] Receipt(const Receipt& /*other*/) {
    for (int i = 0; i < 20; ++i) sink = sink + 1;
  }
};

[[gnu::noinline]] void ship(const Order& order) { sink = order.customer.size() + order.address.size(); }

[[gnu::noinline]] void shipping(const Order& order, const Receipt& receipt) {
  [[maybe_unused]] const Receipt copy(receipt);
  ship(Order(order));  // implicit
}

[[gnu::noinline]] void regrow() {
  std::vector<int> row;
  if (is_fixed) row.reserve(40);
  for (int cell = 0; cell < 40; ++cell) row.push_back(cell);  // regrow
  sink = row[sink % 40];
}

[[gnu::noinline]] void writing(std::ostream& out) {
  out << "row\n";
  if (!is_fixed) out << std::endl;  // unbuffered-io
  sink = 0;
}

[[gnu::noinline]] void formatting() {
  char digits[24];
  if (is_fixed) {
    sink = std::to_chars(digits, std::end(digits), +sink).ptr - digits;
  } else {
    sink = (std::ostringstream() << sink).tellp();  // formatting
  }
}

[[gnu::noinline]] void summing(const std::vector<std::string>& items) {
  for (const std::string& item : items) sink = sink + item.size();
}

}  // namespace

int main(int argc, char** argv) {
  const std::string name = argv[1];
  is_fixed = argc > 2;
  const std::vector<std::string> items(30, std::string(40, 'x'));
  std::ofstream out("/dev/null");
  const int which = name == "copying"      ? 0
                    : name == "regrow"     ? 1
                    : name == "writing"    ? 2
                    : name == "formatting" ? 3
                    : name == "summing"    ? 4
                                           : 5;
  const Order order;
  const Receipt receipt;
  while (std::clock() < CLOCKS_PER_SEC * 4 / 10) {
    for (int i = 0; i < 10000; ++i) {
      if (which == 0) copying(items);
      if (which == 1) regrow();
      if (which == 2) writing(out);
      if (which == 3) formatting();
      if (which == 4) summing(items);
      if (which == 5) shipping(order, receipt);
    }
  }
}
