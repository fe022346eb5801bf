#include "report/write/subset.h"

#include <algorithm>

namespace profrt::writing {

using model::Id;

Id Renumbering::add(Id old_id) {
  if (old_id == model::none) return old_id;
  Id& entry = pages_[old_id / page_size][old_id % page_size];
  if (entry == 0) {
    old_ids_.push_back(old_id);
    entry = old_ids_.size();
  }
  return entry - 1;
}

Id Renumbering::at(Id old_id) const {
  const auto page = pages_.find(old_id / page_size);
  return page != pages_.end() ? page->second[old_id % page_size] - 1 : model::none;
}

Subset::Subset(const model::Profile& profile, std::vector<Id> wanted_stacks) {
  // So that this and every later pass read the table from start to end.
  std::ranges::sort(wanted_stacks);
  for (const Id stack : wanted_stacks) stacks.add_with_ancestors(profile.stacks, stack);
  for (const Id stack : stacks.old_ids()) frames.add(profile.stacks[stack].frame);
  for (const Id frame : frames.old_ids()) {
    functions.add(profile.frames[frame].function);
    files.add(profile.frames[frame].file);
  }
  for (const Id function : functions.old_ids()) {
    files.add(profile.functions[function].file);
    modules.add(profile.functions[function].module);
  }
}

std::vector<Track> tracks_of(const model::Profile& profile) {
  const auto add = [](Track& track, const model::Sample& sample) {
    if (sample.weight > 0 || sample.heap != model::none) track.samples.push_back(&sample);
    track.weight += sample.weight;
  };
  std::vector<Track> tracks(profile.threads.size());
  for (std::size_t thread = 0; thread < tracks.size(); ++thread) tracks[thread].thread = &profile.threads[thread];
  for (const model::Sample& sample : profile.samples) add(tracks[sample.thread], sample);
  std::ranges::sort(tracks, [](const Track& a, const Track& b) {
    return a.weight != b.weight ? a.weight > b.weight : a.thread < b.thread;
  });
  if (profile.base) {
    tracks.emplace_back();
    for (const model::Sample& sample : profile.base->samples) add(tracks.back(), sample);
  }
  std::erase_if(tracks, [](const Track& track) { return track.samples.empty(); });
  return tracks;
}

std::string thread_name(const model::Profile& profile, const model::Thread& thread) {
  return thread.name.empty() ? profile.processes[thread.process].name : thread.name;
}

}  // namespace profrt::writing
