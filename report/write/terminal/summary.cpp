#include "report/write/terminal/views.h"

namespace profrt::writing {
namespace {

using model::Id;

/// For each function, whether it is worth a row by total. A library's inlined adaptors nest dozens deep over the same
/// samples, and would fill the table.
std::vector<bool> worth_a_total(const model::Profile& profile) {
  std::vector<bool> worth(profile.functions.size());
  for (const model::Frame& frame : profile.frames) {
    const model::Function& function = profile.functions[frame.function];
    if (function.name != model::waiting_name && (!frame.inlined || function.category == model::FrameCategory::user))
      worth[frame.function] = true;
  }
  return worth;
}

/// For each of the user's functions, its self weight and that of the libraries that it called. Empty if libraries weigh
/// so little that this would repeat the table by self.
std::vector<std::uint64_t> with_libraries(const model::Profile& profile) {
  std::vector<Id> owners(profile.stacks.size(), model::none);
  for (Id id = 0; id < owners.size(); ++id) {
    const Id parent = profile.stacks[id].parent;
    if (parent != model::none) owners[id] = owners[parent];
    if (profile.function_of(id).category == model::FrameCategory::user) owners[id] = profile.function_id(id);
  }
  std::vector<std::uint64_t> weights(profile.functions.size());
  std::uint64_t in_libraries = 0;
  for (const model::Sample& sample : profile.samples) {
    const Id owner = owners[sample.stack];
    if (owner == model::none) continue;
    weights[owner] += sample.weight;
    if (owner != profile.function_id(analysis::self_stack(profile, sample))) in_libraries += sample.weight;
  }
  if (in_libraries <= analysis::total_weight(profile.samples) / 5) weights.clear();
  return weights;
}

}  // namespace

void write_summary(const model::Profile& profile, Page& page) {
  const Figures figures(profile);
  const std::vector<analysis::FunctionTotals> totals = analysis::function_totals(profile, profile.samples);
  const std::vector<bool> worth = worth_a_total(profile);
  std::vector<std::uint64_t> running;
  std::vector<std::uint64_t> waiting;
  std::vector<std::uint64_t> total;
  for (Id id = 0; id < totals.size(); ++id) {
    running.push_back(totals[id].self - totals[id].self_waiting);
    waiting.push_back(totals[id].self_waiting);
    total.push_back(worth[id] ? totals[id].total : 0);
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
  if (profile.metric() == model::Metric::wall_time) {
    list("Function, by time running in it", "Running", running, "Total", &analysis::FunctionTotals::total);
    list("Function, by time waiting in it", "Waiting", waiting, "Total", &analysis::FunctionTotals::total);
  } else {
    list("Function, by self", "Self", running, "Total", &analysis::FunctionTotals::total);
  }
  list("Your function, with the libraries it calls", "Charged", with_libraries(profile), "Total",
       &analysis::FunctionTotals::total);
  list("Function, with its callees", "Total", total, "Self", &analysis::FunctionTotals::self);

  for (const Breakdown by : {Breakdown::region, Breakdown::process, Breakdown::thread, Breakdown::module}) {
    write_breakdown(profile, by, page, true);
  }
}

}  // namespace profrt::writing
