#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "report/analysis/call_tree.h"
#include "report/analysis/totals.h"
#include "report/model/describe.h"
#include "report/text/numbers.h"
#include "report/text/printable.h"
#include "report/write/heading.h"
#include "report/write/markup.h"
#include "report/write/svg/captions.h"
#include "report/write/writers.h"

namespace profrt::writing {
namespace {

using Node = analysis::CallTree::Node;

constexpr double margin = 10;
constexpr double graph_width = 1180;
constexpr double row_height = 17;
/// Of an 11-pixel monospace font.
constexpr double character_width = 6.63;
constexpr double narrowest_box = 0.2;
/// Renderers refuse an image of more than 32,767 pixels.
constexpr std::uint32_t most_rows = 1000;

std::size_t columns_in(double width) { return static_cast<std::size_t>(std::max(0.0, width / character_width)); }

struct Key {
  const char* label;
  const char* colour;
};

/// In the order of model::FrameCategory.
constexpr std::array<Key, 4> category_keys{
    {{"Your code", "#fcb764"}, {"Library", "#9aceef"}, {"Runtime", "#cebdea"}, {"Not attributed", "#d3d5d9"}}};
constexpr Key grew{"Grew", "#f69287"};
constexpr Key shrank{"Shrank", "#87bbf6"};
constexpr Key within_noise{"Within noise", "#dedfe3"};
constexpr std::array<Key, 3> change_keys{grew, shrank, within_noise};

struct Box {
  const Node* node;
  double x;
  double width;
};

struct Graph {
  std::vector<Box> boxes;
  std::uint32_t rows = 0;
  bool cut_off = false;
};

Graph lay_out(const analysis::CallTree& tree, std::uint64_t total) {
  Graph graph;
  const double scale = graph_width / static_cast<double>(std::max<std::uint64_t>(total, 1));
  std::vector<double> next_x(most_rows + 1, margin);
  for (const Node& node : tree.nodes) {
    const double width = static_cast<double>(node.total) * scale;
    if (node.depth >= most_rows) {
      graph.cut_off |= width >= narrowest_box;
      continue;
    }
    const double x = next_x[node.depth + 1] = next_x[node.depth];
    next_x[node.depth] += width;
    if (width < narrowest_box) continue;
    graph.boxes.push_back({&node, x, width});
    graph.rows = std::max(graph.rows, node.depth + 1);
  }
  return graph;
}

std::string text_element(std::string_view content, double x, double y, std::string_view attributes = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{}"{}>{}</text>)", x, y + 12, attributes, escape_markup(content));
}

void write_boxes(const model::Profile& profile, const Graph& graph, double top, std::ostream& out) {
  const std::uint64_t total = analysis::total_weight(profile.samples);
  const model::Unit unit = model::unit_of(profile.metric());
  const analysis::Noise noise(profile);
  for (const auto& [node, x, width] : graph.boxes) {
    const model::Function& function = profile.functions[node->function];
    std::string figures = model::format_weight(node->total, unit) + ", " + text::percent(node->total, total);
    Key key = category_keys.at(static_cast<std::size_t>(function.category));
    if (profile.base) {
      key = node->total > node->base_total ? grew : shrank;
      if (noise.explains(node->base_total, node->total)) key = within_noise;
      figures += ", base " + model::format_weight(node->base_total, unit);
    }
    const double y = top + node->depth * row_height;
    out << fmt::format(
        R"(<g><title>{} ({})</title><rect x="{:.2f}" y="{}" width="{:.2f}" height="{}" rx="2" fill="{}"/>)",
        escape_markup(function.name), figures, x, y, width > 2 ? width - 1 : width, row_height - 1, key.colour);
    if (columns_in(width - 6) >= 3) out << text_element(fit_name(function.name, columns_in(width - 6)), x + 3, y);
    out << "</g>\n";
  }
}

void write_legend(std::span<const Key> keys, double y, std::ostream& out) {
  double x = margin;
  for (const auto& [label, colour] : keys) {
    out << fmt::format(R"(<circle cx="{:.1f}" cy="{}" r="5" fill="{}"/>)", x + 5, y + 8, colour)
        << text_element(label, x + 14, y) << '\n';
    x += 34 + character_width * static_cast<double>(text::width(label));
  }
}

}  // namespace

void write_svg(const model::Profile& profile, std::ostream& out) {
  const std::uint64_t total = analysis::total_weight(profile.samples);
  // What is pruned comes after its siblings, and so moves no box.
  const analysis::CallTree tree = analysis::call_tree(profile, analysis::SiblingOrder::heaviest_first,
                                                      static_cast<double>(total) * narrowest_box / graph_width);
  const Graph graph = lay_out(tree, total);

  std::vector<std::string> notes = summary_lines(profile);
  for (const std::string& warning : to_text(profile.warnings)) notes.push_back("Warning: " + warning);
  if (graph.cut_off) notes.push_back(fmt::format("Only {} rows are drawn; --format html shows all.", most_rows));
  notes = wrap(notes, columns_in(graph_width));
  const double top = margin + row_height * static_cast<double>(notes.size() + 1) + margin;
  const double legend = top + graph.rows * row_height + margin;

  out << fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" fill="#1b1f26" )"
                     R"(font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="11">
<rect width="100%" height="100%" fill="#fff"/>
)",
                     graph_width + 2 * margin, legend + row_height + margin);
  double y = margin;
  out << text_element(text::fit_start(model::title(profile), columns_in(graph_width)), margin, y,
                      R"( font-weight="bold")")
      << '\n';
  for (const std::string& note : notes) {
    y += row_height;
    out << text_element(note, margin, y, R"( fill="#636b78")") << '\n';
  }
  write_boxes(profile, graph, top, out);
  write_legend(profile.base ? std::span<const Key>(change_keys) : category_keys, legend, out);
  out << "</svg>\n";
}

}  // namespace profrt::writing
