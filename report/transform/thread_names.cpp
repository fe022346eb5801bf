#include "report/transform/thread_names.h"

#include <algorithm>
#include <array>

#include "report/model/rewriter.h"

namespace profrt::transform {
namespace {

using model::Id;

/// A later job is the more specific, and wins over an earlier one on the same thread.
enum class Job : std::uint8_t { unknown, main, task_worker, dedicated_task };
constexpr std::array job_names{"", "main", "task worker", "dedicated task"};

Job job_of(const model::Function& function) {
  const auto has = [&](std::string_view part) { return function.full_name.find(part) != std::string::npos; };
  // A thread runs a lambda of the function that spawned it, which the spawning thread does not.
  const bool lambda = has("lambda") || has("$_");
  if (lambda && has("lean::task_manager::spawn_dedicated_worker")) return Job::dedicated_task;
  if (lambda && has("lean::task_manager::spawn_worker")) return Job::task_worker;
  if (function.full_name.starts_with("lean::task_manager::run_task")) return Job::task_worker;
  return lambda && has("lean_run_main") ? Job::main : Job::unknown;
}

}  // namespace

void name_lean_threads(model::Profile& profile) {
  const std::vector<Job> jobs = for_functions(profile, job_of);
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
    const bool inherited = profile.processes[thread.process].name.starts_with(thread.name);
    if (inherited && threads[id] != Job::unknown) thread.name = job_names.at(static_cast<std::size_t>(threads[id]));
  }
}

}  // namespace profrt::transform
