#include <algorithm>
#include <map>
#include <tuple>

#include "report/model/describe.h"
#include "report/text/call_names.h"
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
    if (!analysis::is_wait_marker(function) && (!frame.inlined || function.category == model::FrameCategory::user))
      worth[frame.function] = true;
  }
  return worth;
}

/// For each of the user's functions, its self weight and that of the libraries that it called. Empty if libraries weigh
/// so little that this would repeat the table by self.
std::vector<std::uint64_t> with_libraries(const model::Profile& profile) {
  auto [weights, in_libraries] = analysis::user_charges(profile, profile.samples);
  if (in_libraries <= analysis::total_weight(profile.samples) / 5) weights.clear();
  return std::move(weights);
}

/// The user's lines, each with the library function that it calls.
void write_own_lines(const model::Profile& profile, const Figures& figures, Page& page) {
  constexpr std::size_t most_rows = 10;
  const analysis::UserCalls calls(profile);
  std::vector<std::string> call_names(profile.functions.size());
  std::map<std::tuple<Id, Id, symbolize::LineRange, std::string_view>, std::pair<Id, std::uint64_t>> lines;
  for (const model::Sample& sample : profile.samples) {
    const auto [site, callee] = calls[sample.stack];
    if (sample.waiting || site == model::none) continue;
    std::string_view name;
    if (callee != model::none) {
      std::string& known = call_names[profile.function_id(callee)];
      if (known.empty()) known = text::call_name(profile.function_of(callee).name);
      name = known;
    }
    const model::Frame& frame = profile.frames[profile.stacks[site].frame];
    auto& [example, weight] = lines[{frame.function, frame.file, frame.lines(), name}];
    example = profile.stacks[site].frame;
    weight += sample.weight;
  }
  const std::vector entries(lines.begin(), lines.end());
  std::vector<std::uint64_t> weights(entries.size());
  std::ranges::transform(entries, weights.begin(), [](const auto& entry) { return entry.second.second; });
  std::vector<Row> rows;
  for (const Id id : ranked(weights)) {
    if (page.layout().top != 0 && rows.size() == std::min(most_rows, page.layout().top)) break;
    const model::Frame& frame = profile.frames[entries[id].second.first];
    Row row = frame_row(profile, entries[id].second.first, {figures.weight(weights[id]), figures.share(weights[id])});
    // Where a line is only its function's, the function says more.
    if (frame.line != 0 && frame.file != model::none &&
        (profile.language != symbolize::Language::lean || !frame.candidates.empty()))
      std::swap(row.name, row.detail);
    if (const std::string_view callee = std::get<3>(entries[id].first); !callee.empty())
      row.name.append(" → ").append(callee);
    rows.push_back(std::move(row));
  }
  if (!rows.empty())
    page.table({{is_heap(profile.metric()) ? "Charged" : "Time", "%"}, "Your line, and the library call that it makes"},
               rows);
}

/// A row for each line and each kind of thing that it was blocked on.
void write_waits(const model::Profile& profile, const Figures& figures, Page& page) {
  // The innermost function is nearly always one of a few in libc, so the user's line and its call tell more.
  const analysis::UserCalls calls(profile);
  std::map<std::tuple<Id, Id, model::WaitKind>, std::uint64_t> waits;
  for (const model::Sample& sample : profile.samples) {
    if (!sample.is_blocked()) continue;
    const Id stack = analysis::self_stack(profile, sample);
    const auto [site, callee] = calls[stack];
    waits[{profile.stacks[site != model::none ? site : stack].frame,
           callee != model::none ? profile.function_id(callee) : model::none, sample.wait}] += sample.weight;
  }
  const std::vector entries(waits.begin(), waits.end());
  std::vector<std::uint64_t> weights(entries.size());
  std::ranges::transform(entries, weights.begin(), [](const auto& entry) { return entry.second; });
  std::vector<Row> rows;
  for (const Id id : ranked(weights)) {
    const auto [frame, callee, kind] = entries[id].first;
    Row row = frame_row(profile, frame,
                        {figures.weight(weights[id]), figures.share(weights[id]), std::string(name_of(kind))});
    if (callee != model::none) row.name += " → " + text::call_name(profile.functions[callee].name);
    rows.push_back(std::move(row));
  }
  if (!rows.empty())
    page.top_table({.figures = {"Waiting", "%", "For"}, .name = "Function, by time waiting in it"}, std::move(rows));
}

}  // namespace

void write_summary(const model::Profile& profile, Page& page) {
  const Figures figures(profile);
  const std::vector<analysis::FunctionTotals> totals = analysis::function_totals(profile, profile.samples);
  const std::vector<bool> worth = worth_a_total(profile);
  std::vector<std::uint64_t> running;
  std::vector<std::uint64_t> total;
  for (Id id = 0; id < totals.size(); ++id) {
    running.push_back(totals[id].self - totals[id].self_waiting - totals[id].self_ready);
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
  if (write_declarations(profile, page)) {
    write_label_breakdown(profile, "phase", page);
    list("Function, by self", "Self", running, "Total", &analysis::FunctionTotals::total);
    write_breakdown(profile, Breakdown::process, page, true);
    return;
  }
  write_own_lines(profile, figures, page);
  if (profile.metric() == model::Metric::wall_time) {
    write_breakdown(profile, Breakdown::state, page, true);
    list("Function, by time running in it", "Running", running, "Total", &analysis::FunctionTotals::total);
    write_waits(profile, figures, page);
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
