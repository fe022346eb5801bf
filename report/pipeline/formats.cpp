#include "report/pipeline/formats.h"

#include <algorithm>
#include <cctype>

#include "report/model/saved_fields.h"
#include "report/pipeline/request.h"
#include "report/write/terminal/views.h"
#include "report/write/writers.h"

namespace profrt::pipeline {
namespace {

using model::Profile;

void write_text(const Profile& profile, const Request& request, std::ostream& out) {
  writing::Page page(out, request.layout);
  page.heading(profile);
  if (profile.base) {
    write_total_change(profile, page);
    write_changed_findings(profile, page);
    if (!request.lines && !request.why && request.label_keys.empty()) write_diff(profile, page);
  } else if (!request.callers && !request.annotate && !request.lines && !request.why && request.breakdowns.empty() &&
             request.label_keys.empty()) {
    write_largest_findings(profile, page);
    write_summary(profile, page);
  }
  if (request.why) write_findings(profile, page);
  if (request.callers) write_callers(profile, request.callers->match_functions(profile), page);
  if (request.annotate) {
    write_annotations(profile, request.annotate->match_functions(profile),
                      request.instructions ? &request.symbols : nullptr, page);
  }
  if (request.lines) write_lines(profile, page);
  for (const writing::Breakdown by : request.breakdowns) write_breakdown(profile, by, page);
  for (const std::string& key : request.label_keys) write_label_breakdown(profile, key, page);
}

void write_tree(const Profile& profile, const Request& request, std::ostream& out) {
  writing::Page page(out, request.layout);
  page.heading(profile);
  write_tree(profile, page);
}

void write_json(const Profile& profile, const Request& request, std::ostream& out) {
  writing::write_json(profile, out, request.label_keys);
}

void write_pprof(const Profile& profile, std::ostream& out) { writing::write_pprof(profile, out); }

void write_html(std::span<const Profile> profiles, const Request& request, std::ostream& out) {
  writing::write_html(profiles, request.page, out);
}

template <void (*write)(const Profile&, const Request&, std::ostream&)>
void with_options(std::span<const Profile> profiles, const Request& request, std::ostream& out) {
  write(profiles.front(), request, out);
}

template <auto write>
void without_options(std::span<const Profile> profiles, const Request& /*request*/, std::ostream& out) {
  write(profiles.front(), out);
}

}  // namespace

std::span<const Format> formats() {
  static const std::vector<Format> all{
      {.name = "text", .extensions = {".txt"}, .write = with_options<write_text>},
      {.name = "tree", .extensions = {".tree"}, .write = with_options<write_tree>},
      {.name = "folded", .extensions = {".folded", ".collapsed"}, .write = without_options<writing::write_folded>},
      {.name = "json", .extensions = {".json"}, .write = with_options<write_json>, .timeline = true},
      {.name = "svg", .extensions = {".svg"}, .write = without_options<writing::write_svg>},
      {.name = "html", .extensions = {".html", ".htm"}, .write = write_html, .timeline = true, .heap_values = true},
      {.name = "pprof",
       .extensions = {".pb.gz", ".pprof", ".pprof.gz", ".pb"},
       .write = without_options<write_pprof>,
       .addresses = true,
       .heap_values = true,
       .binary = true},
      {.name = "speedscope",
       .extensions = {".speedscope.json", ".speedscope"},
       .write = without_options<writing::write_speedscope>,
       .timeline = true},
      {.name = "firefox",
       .extensions = {".firefox.json"},
       .write = without_options<writing::write_firefox>,
       .timeline = true},
      {.name = "saved",
       .extensions = {saved::extension, ".profrt"},
       .write = without_options<writing::write_saved>,
       .timeline = true,
       .addresses = true,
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

}  // namespace profrt::pipeline
