#include "report/write/terminal/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ostream>

#include "report/model/describe.h"
#include "report/text/numbers.h"
#include "report/text/printable.h"
#include "report/write/heading.h"

namespace profrt::writing {
namespace {

constexpr std::string_view gap = "  ";
/// A longer name pushes its own detail aside, not every row's.
constexpr std::size_t widest_aligned_name = 80;
constexpr std::size_t narrowest_detail = 12;

struct Columns {
  std::vector<std::size_t> figures;
  std::size_t name = 0;
};

void widen(Columns& columns, const Row& row) {
  columns.figures.resize(std::max(columns.figures.size(), row.figures.size()));
  for (std::size_t i = 0; i < row.figures.size(); ++i)
    columns.figures[i] = std::max(columns.figures[i], row.figures[i].size());
  columns.name = std::max(columns.name, std::min(text::width(row.branch) + text::width(row.name), widest_aligned_name));
}

std::size_t minus(std::size_t from, std::size_t amount) { return from - std::min(from, amount); }

}  // namespace

std::string Page::styled(std::string_view words, Style style) const {
  constexpr std::array codes{"", "1", "2", "36", "31", "32"};
  if (!layout_.color || style == Style::plain || words.empty()) return std::string(words);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(style)), words);
}

void Page::heading(const model::Profile& profile) {
  constexpr std::size_t longest_title = 200;
  out_ << styled(text::fit(title(profile), layout_.width == 0 ? longest_title : layout_.width), Style::bold) << '\n';
  for (const std::string& line : summary_lines(profile)) paragraph(line);
}

void Page::paragraph(std::string_view words, Style style) {
  while (layout_.width != 0 && text::width(words) > layout_.width) {
    // A column takes a byte or more, so this many bytes fit.
    const std::size_t end = std::min(words.rfind(' ', layout_.width), words.size());
    const std::size_t next = end < words.size() ? end : std::min(words.find(' '), words.size());
    out_ << styled(text::fit(words.substr(0, next), layout_.width), style) << '\n';
    if (next == words.size()) return;
    words.remove_prefix(next + 1);
  }
  out_ << styled(words, style) << '\n';
}

void Page::blank_line() { out_ << '\n'; }

void Page::note(std::string_view words) {
  blank_line();
  paragraph(words, Style::faint);
}

void Page::top_table(const Row& header, std::vector<Row> rows) {
  const std::size_t more = layout_.top == 0 ? 0 : minus(rows.size(), layout_.top);
  rows.resize(rows.size() - more);
  table(header, rows);
  more_rows(more);
}

void Page::more_rows(std::size_t count) {
  if (count > 0) paragraph(fmt::format("… and {} more (--top 0 lists all)", text::grouped(count)), Style::faint);
}

void Page::table(const Row& header, const std::vector<Row>& rows) {
  Columns columns;
  widen(columns, header);
  for (const Row& row : rows) widen(columns, row);
  const std::size_t width = layout_.width == 0 ? SIZE_MAX : layout_.width;
  std::size_t room = width;
  for (const std::size_t column : columns.figures) room = minus(room, column + gap.size());
  columns.name = std::min(columns.name, std::max(room / 3 * 2, minus(room, 2 * narrowest_detail)));

  const auto print = [&](const Row& row, Style figure_style, Style name_style) {
    std::string figures;
    for (std::size_t i = 0; i < row.figures.size(); ++i)
      figures += fmt::format("{:>{}}{}", row.figures[i], columns.figures[i], gap);
    const std::string branch = text::fit_start(row.branch, room);
    const std::string name = text::fit(row.name, room - text::width(branch));
    out_ << styled(text::fit_start(figures, width), figure_style) << styled(branch, Style::faint)
         << styled(name, name_style);
    const std::size_t used = text::width(branch) + text::width(name);
    const std::size_t start = std::max(used, columns.name) + gap.size();
    if (!row.detail.empty() && minus(room, start) >= std::min(narrowest_detail, text::width(row.detail))) {
      out_ << std::string(start - used, ' ') << styled(text::fit(row.detail, room - start), Style::faint);
    }
    out_ << '\n';
  };
  blank_line();
  print(header, Style::bold, Style::bold);
  for (const Row& row : rows) print(row, row.style == Style::library ? Style::plain : row.style, row.style);
}

std::string lines_text(symbolize::LineRange lines) {
  return lines.is_one_line() ? std::to_string(lines.first) : fmt::format("{}-{}", lines.first, lines.last);
}

Row function_row(const model::Profile& profile, model::Id function, std::vector<std::string> figures) {
  const model::Function& named = profile.functions[function];
  Row row{.figures = std::move(figures), .name = named.name};
  if (named.file != model::none) {
    row.detail = text::base_name(profile.files[named.file].path);
    if (named.line != 0) row.detail += fmt::format(":{}", named.line);
  } else if (named.module != model::none && !named.nameless) {
    row.detail = profile.modules[named.module].name;
  }
  if (named.category == model::FrameCategory::library || named.category == model::FrameCategory::runtime)
    row.style = Style::library;
  return row;
}

Row frame_row(const model::Profile& profile, model::Id frame, std::vector<std::string> figures) {
  const model::Frame& place = profile.frames[frame];
  Row row = function_row(profile, place.function, std::move(figures));
  if (place.file != model::none && place.line != 0)
    row.detail = fmt::format("{}:{}", text::base_name(profile.files[place.file].path), lines_text(place.lines()));
  return row;
}

Figures::Figures(const model::Profile& profile)
    : unit_(unit_of(profile.metric())), total_(analysis::total_weight(profile.samples)), noise_(profile) {}

std::string Figures::weight(std::uint64_t weight) const { return weight == 0 ? "-" : format_weight(weight, unit_); }

std::string Figures::share(std::uint64_t weight) const { return weight == 0 ? "-" : text::percent(weight, total_); }

std::string Figures::change(std::uint64_t before, std::uint64_t after, std::uint64_t shared) const {
  if (before == after) return "=";
  return fmt::format("{}{}{}", noise_.explains(before, after, shared) ? "~ " : "", after > before ? '+' : '-',
                     weight(after > before ? after - before : before - after));
}

Style Figures::change_style(std::uint64_t before, std::uint64_t after, std::uint64_t shared) const {
  if (noise_.explains(before, after, shared)) return Style::faint;
  return after > before ? Style::grew : Style::shrank;
}

std::vector<model::Id> ranked(const std::vector<std::uint64_t>& weights) {
  std::vector<model::Id> order;
  for (model::Id id = 0; id < weights.size(); ++id) {
    if (weights[id] > 0) order.push_back(id);
  }
  std::ranges::sort(order, std::greater(), [&](model::Id id) { return std::pair(weights[id], ~id); });
  return order;
}

}  // namespace profrt::writing
