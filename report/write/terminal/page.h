#pragma once

// Text for a terminal.

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "report/analysis/totals.h"
#include "report/model/profile.h"

namespace profrt::writing {

struct Layout {
  std::size_t width = 0;  ///< In columns; 0 for no limit.
  bool color = false;
  std::size_t top = 20;      ///< Rows of a table; 0 for all.
  double min_percent = 0.5;  ///< Smaller branches of a tree are left out.
};

enum class Style : std::uint8_t { plain, bold, faint, library, grew, shrank };

struct Row {
  std::vector<std::string> figures;
  std::string name;
  std::string detail;  ///< The first to be cut when the terminal is narrow.
  Style style = Style::plain;
  std::string branch;  ///< Before the name, and never cut.
};

class Page {
 public:
  Page(std::ostream& out, const Layout& layout) : out_(out), layout_(layout) {}

  /// What was profiled, and how far to trust it.
  void heading(const model::Profile& profile);

  /// Wraps between words.
  void paragraph(std::string_view words, Style style = Style::plain);

  void blank_line();

  /// A faint paragraph after a blank line.
  void note(std::string_view words);

  /// A blank line, the header, and as many rows as the layout allows.
  void top_table(const Row& header, std::vector<Row> rows);

  void table(const Row& header, const std::vector<Row>& rows);

  /// Says that the table above leaves out so many, if any.
  void more_rows(std::size_t count);

  [[nodiscard]] const Layout& layout() const { return layout_; }

 private:
  [[nodiscard]] std::string styled(std::string_view words, Style style) const;

  std::ostream& out_;
  Layout layout_;
};

/// `12`, or `12-15`.
[[nodiscard]] std::string lines_text(symbolize::LineRange lines);

/// A row that names a function and says where it is.
[[nodiscard]] Row function_row(const model::Profile& profile, model::Id function, std::vector<std::string> figures);

/// The same, with the frame's own line in place of its function's first.
[[nodiscard]] Row frame_row(const model::Profile& profile, model::Id frame, std::vector<std::string> figures);

/// Writes weights and their shares of a profile.
class Figures {
 public:
  explicit Figures(const model::Profile& profile);

  [[nodiscard]] std::string weight(std::uint64_t weight) const;
  [[nodiscard]] std::string share(std::uint64_t weight) const;
  /// "+12.0 ms", with "~" before it if sampling noise explains it. `shared` is as in analysis::Noise.
  [[nodiscard]] std::string change(std::uint64_t before, std::uint64_t after, std::uint64_t shared = 0) const;
  [[nodiscard]] Style change_style(std::uint64_t before, std::uint64_t after, std::uint64_t shared = 0) const;
  [[nodiscard]] std::uint64_t total() const { return total_; }

 private:
  model::Unit unit_;
  std::uint64_t total_;
  analysis::Noise noise_;
};

/// The indices of the weights that are not 0, heaviest first.
[[nodiscard]] std::vector<model::Id> ranked(const std::vector<std::uint64_t>& weights);

}  // namespace profrt::writing
