#include "report/cli/format.h"

#include <algorithm>
#include <cctype>

#include "report/cli/request.h"
#include "report/export/writers.h"
#include "report/output/data.h"
#include "report/output/views.h"
#include "report/saved/saved.h"

namespace profrt::cli {
namespace {

using model::Profile;

void write_text(const Profile& profile, const Request& request, std::ostream& out) {
  output::Page page(out, request.layout);
  page.heading(profile);
  if (profile.base) {
    write_total_change(profile, page);
    if (!request.lines) write_diff(profile, page);
  } else if (!request.callers && !request.lines && request.breakdowns.empty()) {
    write_summary(profile, page);
  }
  if (request.callers) write_callers(profile, request.callers->match_functions(profile), page);
  if (request.lines) write_lines(profile, page);
  for (const output::Breakdown by : request.breakdowns) write_breakdown(profile, by, page);
}

void write_tree(const Profile& profile, const Request& request, std::ostream& out) {
  output::Page page(out, request.layout);
  page.heading(profile);
  write_tree(profile, page);
}

template <auto write>
void without_options(const Profile& profile, const Request& /*request*/, std::ostream& out) {
  write(profile, out);
}

}  // namespace

std::span<const Format> formats() {
  static const std::vector<Format> all{
      {.name = "text", .extensions = {".txt"}, .write = write_text},
      {.name = "tree", .extensions = {".tree"}, .write = write_tree},
      {.name = "folded", .extensions = {".folded", ".collapsed"}, .write = without_options<output::write_folded>},
      {.name = "json", .extensions = {".json"}, .write = without_options<output::write_json>, .timeline = true},
      {.name = "svg", .extensions = {".svg"}, .write = without_options<exporting::write_svg>},
      {.name = "html",
       .extensions = {".html", ".htm"},
       .write = without_options<exporting::write_html>,
       .timeline = true},
      {.name = "pprof",
       .extensions = {".pb.gz", ".pprof", ".pprof.gz", ".pb"},
       .write = without_options<exporting::write_pprof>,
       .binary = true},
      {.name = "speedscope",
       .extensions = {".speedscope.json", ".speedscope"},
       .write = without_options<exporting::write_speedscope>,
       .timeline = true},
      {.name = "firefox",
       .extensions = {".firefox.json"},
       .write = without_options<exporting::write_firefox>,
       .timeline = true},
      {.name = "saved",
       .extensions = {saved::extension, ".profrt"},
       .write = without_options<saved::write>,
       .timeline = true,
       .binary = true},
  };
  return all;
}

const Format& format_named(std::string_view name) { return *std::ranges::find(formats(), name, &Format::name); }

const Format& format_for_file(std::string_view file) {
  std::string lower(file);
  std::ranges::transform(lower, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
  const Format* best = &format_named("text");
  std::size_t longest = 0;
  for (const Format& format : formats()) {
    for (const std::string_view extension : format.extensions) {
      if (!lower.ends_with(extension) || extension.size() <= longest) continue;
      best = &format;
      longest = extension.size();
    }
  }
  return *best;
}

}  // namespace profrt::cli
