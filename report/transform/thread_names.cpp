#include "report/transform/thread_names.h"

#include <algorithm>
#include <array>

#include "report/languages/languages.h"
#include "report/model/rewriter.h"
#include "report/model/title.h"

namespace profrt::transform {
namespace {

using model::Id;

/// A later job is the more specific, and wins over an earlier one on the same thread.
enum class Job : std::uint8_t { unknown, main, task_worker, dedicated_task };
constexpr std::array job_names{"", "main", "task worker", "dedicated task"};

Job job_of(const model::Profile& profile, const model::Function& function) {
  using languages::Trait;
  if (has_trait(profile, function, Trait::runs_dedicated_task)) return Job::dedicated_task;
  if (has_trait(profile, function, Trait::runs_tasks)) return Job::task_worker;
  return has_trait(profile, function, Trait::runs_main) ? Job::main : Job::unknown;
}

}  // namespace

void name_threads(model::Profile& profile) {
  const std::vector<Job> jobs = for_functions(profile, [&](const auto& function) { return job_of(profile, function); });
  // The outermost job of each stack: `main` may run a task while it waits for it.
  std::vector<Job> stacks(profile.stacks.size());
  for (Id id = 0; id < stacks.size(); ++id) {
    const Id parent = profile.stacks[id].parent;
    stacks[id] =
        parent == model::none || stacks[parent] == Job::unknown ? jobs[profile.function_id(id)] : stacks[parent];
  }
  std::vector<Job> threads(profile.threads.size());
  for (const model::Sample& sample : profile.samples)
    threads[sample.thread] = std::max(threads[sample.thread], stacks[sample.stack]);

  for (Id id = 0; id < threads.size(); ++id) {
    model::Thread& thread = profile.threads[id];
    // The kernel cuts a thread's name short.
    const std::string& process = profile.processes[thread.process].name;
    if (!process.starts_with(thread.name)) continue;
    if (threads[id] != Job::unknown) {
      thread.name = job_names.at(static_cast<std::size_t>(threads[id]));
    } else if (!model::role_in_title(process).empty()) {
      thread.name = process;
    }
  }
}

}  // namespace profrt::transform
