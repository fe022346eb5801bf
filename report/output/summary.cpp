#include "report/output/views.h"

namespace profrt::output {

using model::Id;

void write_summary(const model::Profile& profile, Page& page) {
  const Figures figures(profile);
  const std::vector<model::FunctionTotals> totals = function_totals(profile, profile.samples);
  std::vector<std::uint64_t> running;
  std::vector<std::uint64_t> waiting;
  std::vector<std::uint64_t> total;
  for (Id id = 0; id < totals.size(); ++id) {
    running.push_back(totals[id].self - totals[id].self_waiting);
    waiting.push_back(totals[id].self_waiting);
    total.push_back(profile.functions[id].name == model::waiting_name ? 0 : totals[id].total);
  }

  const auto list = [&](const char* title, const char* first, const std::vector<std::uint64_t>& order_by,
                        const char* second, auto other) {
    std::vector<Row> rows;
    for (const Id id : ranked(order_by)) {
      rows.push_back(function_row(profile, id,
                                  {figures.weight(order_by[id]), figures.share(order_by[id]),
                                   figures.weight(totals[id].*other), figures.share(totals[id].*other)}));
    }
    if (!rows.empty()) page.top_table({.figures = {first, "%", second, "%"}, .name = title}, std::move(rows));
  };
  if (profile.metric == model::Metric::wall_time) {
    list("Function, by time running in it", "Running", running, "Total", &model::FunctionTotals::total);
    list("Function, by time waiting in it", "Waiting", waiting, "Total", &model::FunctionTotals::total);
  } else {
    list("Function, by self", "Self", running, "Total", &model::FunctionTotals::total);
  }
  list("Function, with its callees", "Total", total, "Self", &model::FunctionTotals::self);

  for (const Breakdown by : {Breakdown::region, Breakdown::process, Breakdown::thread, Breakdown::module}) {
    write_breakdown(profile, by, page, true);
  }
}

}  // namespace profrt::output
