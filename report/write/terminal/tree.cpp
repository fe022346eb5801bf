#include <fmt/format.h>

#include <algorithm>

#include "report/analysis/call_tree.h"
#include "report/write/terminal/views.h"

namespace profrt::writing {
namespace {

using model::Id;
using model::none;
using Node = analysis::CallTree::Node;

/// How many forks deep the tree is drawn. Deeper rows give their depth as a number.
std::size_t deepest_indent(const Layout& layout) { return layout.width == 0 ? 40 : layout.width / 8; }

Row node_row(const model::Profile& profile, const Figures& figures, const Node& node) {
  if (!profile.base) {
    return function_row(profile, node.function,
                        {figures.weight(node.total), figures.share(node.total), figures.weight(node.self)});
  }
  Row row = function_row(
      profile, node.function,
      {figures.change(node.base_total, node.total), figures.weight(node.base_total), figures.weight(node.total)});
  row.style = figures.change_style(node.base_total, node.total);
  return row;
}

}  // namespace

void write_tree(const model::Profile& profile, Page& page) {
  const Figures figures(profile);
  const std::uint64_t whole =
      std::max(figures.total(), profile.base ? analysis::total_weight(profile.base->samples) : 0);
  const double least = static_cast<double>(whole) * page.layout().min_percent / 100;
  const auto [nodes, is_pruned] = analysis::call_tree(profile, analysis::SiblingOrder::heaviest_first, least);

  std::vector<std::uint32_t> children(nodes.size());
  for (const Node& node : nodes) {
    if (node.parent != none) ++children[node.parent];
  }

  // An only child stays in its parent's column, so that a long chain of calls does not leave the page.
  struct Level {
    std::size_t forks = 0;
    std::size_t guide_size = 0;
    std::uint32_t children_seen = 0;
  };
  std::vector<Level> path;
  std::string guide;
  std::vector<Row> rows;
  for (const Node& node : nodes) {
    path.resize(node.depth);
    Row row = node_row(profile, figures, node);
    Level level;
    guide.resize(path.empty() ? 0 : path.back().guide_size);
    if (!path.empty()) {
      const bool forks = children[node.parent] > 1;
      const bool last = ++path.back().children_seen == children[node.parent];
      level.forks = path.back().forks + (forks ? 1 : 0);
      if (level.forks > deepest_indent(page.layout())) {
        row.branch = fmt::format("{}[{}] ", guide, node.depth);
      } else {
        row.branch = guide + (!forks ? "→ " : (last ? "└ " : "├ "));
        if (forks) guide += last ? "  " : "│ ";
      }
    }
    level.guide_size = guide.size();
    path.push_back(level);
    rows.push_back(std::move(row));
  }

  page.table(profile.base ? Row{{"Change", "Before", "After"}, "Call tree"} : Row{{"Total", "%", "Self"}, "Call tree"},
             rows);
  page.blank_line();
  page.paragraph("→ marks the only callee shown of the row above.", Style::faint);
  if (is_pruned) {
    page.paragraph(fmt::format("Branches under {}% are left out (--min-percent).", page.layout().min_percent),
                   Style::faint);
  }
  if (profile.base) page.paragraph(noise_legend, Style::faint);
}

}  // namespace profrt::writing
