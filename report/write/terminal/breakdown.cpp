#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "report/analysis/labels.h"
#include "report/model/describe.h"
#include "report/text/printable.h"
#include "report/write/terminal/views.h"

namespace profrt::writing {
namespace {

using model::Id;
using model::none;
using model::Profile;
using model::Sample;

struct Group {
  std::string name;
  std::string detail;
  std::uint64_t weight = 0;
  std::uint64_t waiting = 0;
  std::uint64_t ready = 0;
};

void add(Group& group, const Sample& sample) {
  group.weight += sample.weight;
  if (sample.is_blocked()) group.waiting += sample.weight;
  if (sample.is_ready()) group.ready += sample.weight;
}

std::vector<Group> by_region(const Profile& profile) {
  std::vector<Group> groups(profile.regions.size() + 1);
  groups.back().name = "(outside all regions)";
  for (const Sample& sample : profile.samples)
    add(sample.region == none ? groups.back() : groups[sample.region], sample);
  for (Id id = profile.regions.size(); id-- > 0;) {
    groups[id].name = region_path(profile, id);
    const Id parent = profile.regions[id].parent;
    if (parent == none) continue;
    groups[parent].weight += groups[id].weight;
    groups[parent].waiting += groups[id].waiting;
    groups[parent].ready += groups[id].ready;
  }
  return groups;
}

std::vector<Group> by_thread(const Profile& profile) {
  std::vector<Group> groups;
  for (const model::Thread& thread : profile.threads) {
    const std::uint32_t pid = profile.processes[thread.process].pid;
    Group group{.name = thread.tid == 0 ? "(no known thread)" : thread.name};
    if (thread.tid == 0 || thread.tid == pid) {
      group.detail = fmt::format("{}pid {}", thread.tid == 0 ? "" : "first thread of ", pid);
    } else {
      group.detail = fmt::format("tid {}", thread.tid);
      if (profile.processes.size() > 1) group.detail += fmt::format(" of pid {}", pid);
    }
    groups.push_back(group);
  }
  for (const Sample& sample : profile.samples) add(groups[sample.thread], sample);
  return groups;
}

std::vector<Group> by_process(const Profile& profile) {
  constexpr std::size_t longest_command = 100;
  std::vector<Group> groups;
  groups.reserve(profile.processes.size());
  for (const model::Process& process : profile.processes) {
    groups.push_back({text::fit_start(process.command, longest_command), fmt::format("pid {}", process.pid)});
  }
  for (const Sample& sample : profile.samples) add(groups[profile.threads[sample.thread].process], sample);
  return groups;
}

std::vector<Group> by_module(const Profile& profile) {
  std::vector<Group> groups;
  groups.reserve(profile.modules.size() + 1);
  for (const model::Module& module : profile.modules) groups.push_back({module.name, module.path});
  groups.push_back({.name = "(no module)"});
  for (const Sample& sample : profile.samples) {
    const Id module = profile.function_of(analysis::self_stack(profile, sample)).module;
    add(module == none ? groups.back() : groups[module], sample);
  }
  return groups;
}

std::vector<Group> by_state(const Profile& profile) {
  using model::WaitKind;
  std::vector<Group> groups(static_cast<std::size_t>(WaitKind::count));
  for (std::size_t i = 0; i < groups.size(); ++i)
    groups[i].name = fmt::format("waiting: {}", name_of(static_cast<WaitKind>(i)));
  groups[static_cast<std::size_t>(WaitKind::ready)].name = "ready to run";
  groups.push_back({.name = "running"});
  for (const Sample& sample : profile.samples)
    add(sample.waiting ? groups[static_cast<std::size_t>(sample.wait)] : groups.back(), sample);
  return groups;
}

void write_groups(const Profile& profile, const std::string& title, const std::vector<Group>& groups, Page& page,
                  bool has_states = true) {
  std::vector<std::uint64_t> weights(groups.size());
  std::ranges::transform(groups, weights.begin(), &Group::weight);
  const Figures figures(profile);
  const bool wall = has_states && profile.metric() == model::Metric::wall_time;
  std::vector<Row> rows;
  for (const Id id : ranked(weights)) {
    const Group& group = groups[id];
    rows.push_back({{figures.weight(group.weight), figures.share(group.weight)}, group.name, group.detail});
    if (wall)
      rows.back().figures.insert(rows.back().figures.end(),
                                 {figures.weight(group.weight - group.waiting - group.ready),
                                  figures.weight(group.ready), figures.weight(group.waiting)});
  }
  Row header{.figures = {"Total", "%"}, .name = title};
  if (wall) header.figures.insert(header.figures.end(), {"Running", "Ready", "Waiting"});
  page.top_table(header, std::move(rows));
}

}  // namespace

void write_breakdown(const Profile& profile, Breakdown by, Page& page, bool only_if_telling) {
  constexpr std::array titles{"Region, with those inside it", "Thread", "Process", "Module, by self", "State"};
  constexpr std::array groupings{by_region, by_thread, by_process, by_module, by_state};
  const std::vector<Group> groups = groupings.at(static_cast<std::size_t>(by))(profile);
  const auto named = std::ranges::count_if(
      groups, [](const Group& group) { return group.weight > 0 && !group.name.starts_with("(no "); });
  if (only_if_telling && (by == Breakdown::region ? profile.regions.empty() : named < 2)) return;
  write_groups(profile, titles.at(static_cast<std::size_t>(by)), groups, page, by != Breakdown::state);
}

void write_label_breakdown(const Profile& profile, const std::string& key, Page& page) {
  const std::string title = "Label " + key;
  const Figures figures(profile);
  std::vector<Group> groups;
  std::vector<Row> changes;
  for (const auto& [value, total, waiting, ready, base_total] : analysis::label_totals(profile, key)) {
    const std::string name = !value ? fmt::format("(no {})", key) : std::string(value->empty() ? "(empty)" : *value);
    if (profile.base) {
      changes.push_back({.figures = change_figures(figures, base_total, total),
                         .name = name,
                         .style = figures.change_style(base_total, total)});
    } else {
      groups.push_back({.name = name, .weight = total, .waiting = waiting, .ready = ready});
    }
  }
  if (!profile.base) return write_groups(profile, title, groups, page);
  page.top_table(change_header(title.c_str()), std::move(changes));
  page.note(noise_legend);
}

}  // namespace profrt::writing
