#include <algorithm>
#include <ostream>

#include "report/analysis/call_tree.h"
#include "report/model/rewriter.h"
#include "report/write/writers.h"

namespace profrt::writing {
namespace {

/// Divides a series, carrying each remainder on to the next so that errors do not add up.
class Rounder {
 public:
  explicit Rounder(std::uint64_t divisor) : divisor_(divisor), carry_(divisor / 2) {}

  std::uint64_t next(std::uint64_t weight) {
    const std::uint64_t sum = weight + carry_;
    carry_ = sum % divisor_;
    return sum / divisor_;
  }

 private:
  std::uint64_t divisor_;
  std::uint64_t carry_;
};

}  // namespace

void write_folded(const model::Profile& profile, std::ostream& out) {
  const std::vector<std::string> names = for_functions(profile, [](const model::Function& function) {
    std::string name = function.name;
    std::ranges::replace(name, ';', ',');
    return name;
  });
  Rounder rounder(is_heap(profile.metric()) ? 1 : 1000);
  Rounder base_rounder = rounder;
  std::string line;
  std::vector<std::size_t> ends;  // Of each frame in `line`.
  for (const analysis::CallTree::Node& node : analysis::call_tree(profile, analysis::SiblingOrder::by_name).nodes) {
    ends.resize(node.depth);
    line.resize(ends.empty() ? 0 : ends.back());
    if (!ends.empty()) line += ';';
    line += names[node.function];
    ends.push_back(line.size());

    const std::uint64_t before = base_rounder.next(node.base_self);
    const std::uint64_t after = rounder.next(node.self);
    if (before == 0 && after == 0) continue;
    out << line << ' ';
    if (profile.base) out << before << ' ';
    out << after << '\n';
  }
}

}  // namespace profrt::writing
