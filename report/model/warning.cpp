#include "report/model/warning.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "report/text/printable.h"

namespace profrt::model {
namespace {

/// An error gives its remedy on a line of its own, and a profile's strings are single lines.
std::string on_one_line(std::string_view words) {
  std::string line;
  for (std::size_t end = 0; (end = words.find("\n  ")) != std::string_view::npos; words.remove_prefix(end + 3))
    line += text::printable(words.substr(0, end)) + ' ';
  return line + text::printable(words);
}

std::string sentence_of(const Warning& warning) {
  using enum Warning::Kind;
  const std::vector<std::string>& all = warning.arguments;
  const std::string_view first = all.empty() ? std::string_view() : all.front();
  const std::string_view second = all.size() < 2 ? std::string_view() : all[1];
  switch (warning.kind) {
    case quoted:
    case file_unreadable:
    case nothing_matches:
      return std::string(first);
    case no_process_matches:
      if (!all.empty()) return std::string(first);
      return "a --process pattern matches no process. --with-arguments shows which.";
    case processes_have_no_sample:
      if (!all.empty()) return std::string(first);
      return "no sample is left after --process and any other filters. --with-arguments shows why.";
    case only_loading:
      return fmt::format("no sample was taken once the program had loaded: {}", first);
    case runtime:
      if (warning.diagnostic >= format::Diagnostic::count) break;
      return std::string(text_of(warning.diagnostic));
    case file_cut_short:
      return fmt::format(
          "{} is cut short: its last {} bytes are missing. The report has the samples before that. "
          "Copy the file again, whole.",
          first, second);
    case file_damaged:
      return fmt::format(
          "{} is damaged. The report has what is whole; time that was lost shows as [unsampled] or "
          "[incomplete: damaged file]. Copy the file again, or record again.",
          first);
    case folder_unreadable:
      return fmt::format("cannot list {}: {}. That user's processes are left out; read it as root.", first, second);
    case saved_file_left_out:
      return fmt::format("{} is left out, as it may repeat the recordings beside it. Name it to merge it.", first);
    case stripped_modules:
      return fmt::format(
          "{} {} stripped, so some functions are shown as MODULE+0xSTART. For their names, install the debug package, "
          "set DEBUGINFOD_URLS, or pass --debug-dir with a folder that holds the debug file or the unstripped binary.",
          fmt::join(all, ", "), all.size() == 1 ? "is" : "are");
    case names_not_kept:
      return "names can be written neither beside the profile nor into your cache, so a rebuild will lose them. "
             "Save the profile with -o FILE.profrtz first, or set XDG_CACHE_HOME to a folder that you can write.";
    case coarse_time_range:
      return fmt::format("the saved profile keeps time in slices of {}, and the time range is no finer than that.",
                         first);
    case heap_range_rounded:
      return fmt::format(
          "at an end of that range the heap's times are known only to within {}, so its figures are rough. Widen the "
          "range, or record a shorter run.",
          first);
    case heap_has_only_totals:
      return "the profile is from an earlier profrt and has only each stack's totals. A time range takes all of them "
             "or "
             "none, and the peaks of processes are added up. Record again for true figures.";
    case copy_left_out:
      return fmt::format("{} repeats a recording that another file holds more of, so that part of it is left out.",
                         first);
    case heap_unseen:
      return fmt::format("the process held {}, but the heap that profrt saw peaked at {}. {}", first, second,
                         all.size() < 3 ? "" : all[2]);
    case pool_has_no_region:
      return fmt::format("{} of the time is in a thread pool, and none of that is in a region. {}", first, second);
    case work_left_region:
      return fmt::format(
          "the region '{}' shares its work with a thread pool, and {} of the time is in that pool outside all regions. "
          "{}",
          first, second, all.size() < 3 ? "" : all[2]);
    case too_few_runs:
      return fmt::format(
          "with under {} runs a side, --fail-over cannot tell a regression from a busy machine. "
          "`profrt compare` runs both sides in turns.",
          first);
    case metric_is_empty:
      return fmt::format("the profile has no {}.", first);
    case mode_not_shared:
      return fmt::format("only some of the profiles were recorded in {} mode, so it is left out. Save those apart.",
                         first);
    case compared_with_itself:
      return fmt::format("{} holds only this run, so it is compared with itself.", first);
    case base_has_other_arguments:
      return fmt::format("no earlier run had the same arguments, so the base is {}, which had others.", first);
    case batches_left_out:
      return fmt::format(
          "--bench leaves out {} in criterion's iter_batched: telling setup from routine there needs debug "
          "information and criterion's source. {}",
          first, second);
    case benchmark_on_one_side:
      return fmt::format(
          "--diff cannot compare {}: only one side has a benchmark of that name. Run the same benchmarks on both.",
          first);
    case iterations_not_counted:
      return fmt::format("--diff cannot compare {}: the cost of one iteration is not known on both sides. {}", first,
                         second);
    case ranges_differ:
      return fmt::format("the base lasts {} and the other range {}, and weights are not scaled. Make them as long.",
                         first, second);
    case in_step_with_tick:
      return "a thread worked in step with the kernel's tick, which cannot sample such work fairly. Its kernel time "
             "was shared out by where system calls returned, and any that those could not place is [unplaced kernel "
             "time] under their common caller. For exact stacks, give its loop a period that is no round number.";
  }
  return "the profile was saved with a warning that this release does not know. Update profrt to read it.";
}

}  // namespace

std::string to_text(const Warning& warning) {
  return (warning.is_of_base ? "in the base: " : "") + on_one_line(sentence_of(warning));
}

std::vector<std::string> to_text(const std::vector<Warning>& warnings) {
  std::vector<std::string> lines;
  for (const Warning& warning : warnings) {
    // A quoted warning can say what a typed one does.
    if (std::string line = to_text(warning); std::ranges::count(lines, line) == 0) lines.push_back(std::move(line));
  }
  return lines;
}

void warn(std::vector<Warning>& warnings, Warning warning) {
  for (std::string& argument : warning.arguments) argument = on_one_line(argument);
  if (std::ranges::count(warnings, warning) == 0) warnings.push_back(std::move(warning));
}

}  // namespace profrt::model
