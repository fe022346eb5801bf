#include "report/write/verdict.h"

#include <fmt/format.h>

#include "report/analysis/growth.h"
#include "report/model/describe.h"
#include "report/text/numbers.h"
#include "report/write/terminal/page.h"

namespace profrt::writing {

Verdict judge_growth(const model::Profile& profile, double limit_percent) {
  const analysis::Growth growth = analysis::growth_of(profile);
  const model::RunTotals& runs = profile.base->runs;
  const auto percent = [](double ratio) { return fmt::format("{:+.1f}%", 100 * (ratio - 1)); };
  const std::string source =
      profile.metric() == model::Metric::peak_bytes
          ? "each side's highest run"
          : fmt::format("{} against {}", text::counted(runs.after.size(), "run"), runs.before.size());
  std::string change = fmt::format("changed by {} ({} to {}, from {})", percent(growth.likeliest),
                                   percent(growth.least), percent(growth.most), source);
  if (analysis::total_weight(profile.base->samples) == 0)
    change = analysis::total_weight(profile.samples) == 0 ? "is 0 on both sides" : "is new";
  const double limit = 1 + limit_percent / 100;
  const bool is_regression = growth.least > limit;
  std::string words = fmt::format("{}: {} {}, and the limit is +{}%.", is_regression ? "regression" : "passed",
                                  describe(profile.metric()), change, limit_percent);
  if (const model::Id function = analysis::most_grown_function(profile); is_regression && function != model::none) {
    const Row row = function_row(profile, function, {});
    words += fmt::format("\n  {}{} grew most.", row.name, row.detail.empty() ? "" : " (" + row.detail + ")");
  } else if (!is_regression && growth.likeliest > limit) {
    words += "\n  The noise is too large to be sure. Use more runs, or longer ones.";
  }
  return {is_regression, std::move(words)};
}

}  // namespace profrt::writing
