#include "report/analysis/lines.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "report/text/printable.h"
#include "report/write/terminal/views.h"
#include "symbolize/advice.h"

namespace profrt::writing {
namespace {

using analysis::LineTotals;
using model::Id;
using model::Profile;

class LineRows {
 public:
  LineRows(const Profile& profile, const Layout& layout, model::SourceText& text)
      : profile_(profile), top_(layout.top), text_(text) {}

  Row& add(const LineTotals& line, std::vector<std::string> figures) {
    constexpr std::size_t longest_text = 100;
    const model::Frame& place = line.place;
    const std::string_view file = text::base_name(profile_.files[place.file].path);
    const bool is_shown = (top_ == 0 || rows.size() < top_) && place.lines().is_one_line();
    const std::optional<std::string_view> known = is_shown ? text_.line(place.file, place.line) : std::nullopt;
    if (is_shown && !known && text_.is_edited(place.file)) edited.insert(file);
    std::string_view source = known.value_or("");
    source.remove_prefix(std::min(source.find_first_not_of(' '), source.size()));
    return rows.emplace_back(
        Row{std::move(figures),
            fmt::format("{}:{}{}", file, lines_text(place.lines()), line.is_only_in_base ? " (base)" : ""),
            source.empty() ? fmt::format("(in {})", profile_.functions[place.function].name)
                           : text::fit_start(source, longest_text)});
  }

  std::vector<Row> rows;
  std::set<std::string_view> edited;  ///< Files whose text is wanted and lost.

 private:
  const Profile& profile_;
  std::size_t top_;
  model::SourceText& text_;
};

void list_hottest(const std::vector<LineTotals>& lines, const Figures& figures, LineRows& out, Page& page) {
  std::vector<std::uint64_t> self(lines.size());
  std::ranges::transform(lines, self.begin(), &LineTotals::self);
  for (const Id id : ranked(self))
    out.add(lines[id], {figures.weight(self[id]), figures.share(self[id]), figures.weight(lines[id].total)});
  if (!out.rows.empty()) page.top_table({{"Self", "%", "Total"}, "Line"}, std::move(out.rows));
}

void list_changes(const Profile& profile, const std::vector<LineTotals>& lines, const Figures& figures, LineRows& out,
                  Page& page) {
  std::set<std::string_view> incomparable;
  std::vector<std::uint64_t> changes;
  for (const LineTotals& line : lines) {
    if (line.is_incomparable) incomparable.insert(text::base_name(profile.files[line.place.file].path));
    changes.push_back(line.is_incomparable ? 0
                                           : std::max(line.self, line.base_self) - std::min(line.self, line.base_self));
  }
  const analysis::Noise noise(profile);
  std::vector<Id> order = ranked(changes);
  std::ranges::sort(order, std::greater(), [&](Id id) {
    return std::tuple(!noise.explains(lines[id].base_self, lines[id].self), changes[id], ~id);
  });
  for (const Id id : order) {
    const LineTotals& line = lines[id];
    out.add(line, change_figures(figures, line.base_self, line.self)).style =
        figures.change_style(line.base_self, line.self);
  }
  if (!order.empty()) page.top_table(change_header("Line, by self"), std::move(out.rows));
  if (!order.empty() || incomparable.empty()) page.note(order.empty() ? "No line changed." : noise_legend);
  if (incomparable.empty()) return;
  page.note(
      fmt::format("The lines of {} are left out: the text that one side was built from is not known, so they "
                  "cannot be paired. Drop --lines to compare functions.",
                  fmt::join(incomparable, ", ")));
}

/// For each stack, whether --just-my-code would give its time to a line. Once that option is on, none is left.
std::vector<bool> under_user_lines(const Profile& profile) {
  std::vector<bool> under(profile.stacks.size());
  for (Id id = 0; id < under.size(); ++id) {
    const auto [parent, frame] = profile.stacks[id];
    const model::FrameCategory category = profile.function_of(id).category;
    if (category == model::FrameCategory::user) {
      under[id] = profile.frames[frame].line != 0;
    } else {
      under[id] = category != model::FrameCategory::marker && parent != model::none && under[parent];
    }
  }
  return under;
}

/// Says how much has no line, and what the user can do about the largest part of that.
void explain_unplaced(const Profile& profile, const Figures& figures, Page& page) {
  std::uint64_t unplaced = 0;
  std::uint64_t in_libraries = 0;
  std::map<Id, std::uint64_t> by_module;  // Of the user's functions.
  const std::vector<bool> has_caller = under_user_lines(profile);
  for (const model::Sample& sample : profile.samples) {
    const Id stack = analysis::self_stack(profile, sample);
    const model::Frame& frame = profile.frames[profile.stacks[stack].frame];
    if (frame.file != model::none && frame.line != 0) continue;
    unplaced += sample.weight;
    const model::Function& function = profile.functions[frame.function];
    if (function.category != model::FrameCategory::user) {
      if (has_caller[stack]) in_libraries += sample.weight;
    } else if (frame.file == model::none && function.module != model::none) {
      by_module[function.module] += sample.weight;
    }
  }
  if (unplaced == 0) return;
  std::string words = fmt::format("{} ({}) has no source line.", figures.weight(unplaced), figures.share(unplaced));
  const auto own = std::ranges::max_element(by_module, {}, [](const auto& entry) { return entry.second; });
  if (own != by_module.end() && own->second > in_libraries) {
    // A module that has some lines was built as it should be.
    const std::string& path = profile.modules[own->first].path;
    const bool has_lines = std::ranges::any_of(profile.functions, [&](const model::Function& function) {
      return function.module == own->first && function.category == model::FrameCategory::user && function.line != 0;
    });
    const std::string_view advice = symbolize::how_to_get_lines(path, profile.language);
    if (!has_lines && !advice.empty() && path != model::lean_interpreter_module) words += fmt::format(" {}", advice);
  } else if (in_libraries > 0) {
    words += " --just-my-code charges the time in libraries to your lines that call them.";
  }
  page.note(words);
}

}  // namespace

void write_lines(const Profile& profile, Page& page) {
  model::SourceText text(profile);
  const std::vector<LineTotals> lines = analysis::line_totals(profile, text);
  const Figures figures(profile);
  LineRows out(profile, page.layout(), text);
  if (profile.base) {
    list_changes(profile, lines, figures, out, page);
  } else {
    list_hottest(lines, figures, out, page);
  }
  if (!out.edited.empty()) {
    page.note(fmt::format("{} changed after the program was built, so the text is not shown. Build and record again.",
                          fmt::join(out.edited, ", ")));
  }
  explain_unplaced(profile, figures, page);
}

}  // namespace profrt::writing
