#include <fmt/format.h>

#include <algorithm>

#include "report/text/printable.h"
#include "report/write/terminal/views.h"

namespace profrt::writing {
namespace {

using model::Finding;

std::string place_of(const Finding& finding) {
  const std::string_view file = text::base_name(finding.file);
  if (file.empty()) return finding.function;
  if (!finding.candidates.empty()) return fmt::format("{}:{}", file, lines_text(finding.candidates));
  return finding.line != 0 ? fmt::format("{}:{}", file, finding.line) : std::string(file);
}

void write_headline(const Finding& finding, const Figures& figures, Page& page) {
  page.blank_line();
  page.paragraph(fmt::format("{} {} in {}", figures.share(finding.weight), finding.kind, place_of(finding)),
                 Style::bold);
  page.paragraph(finding.cause);
}

}  // namespace

void write_largest_findings(const model::Profile& profile, Page& page) {
  constexpr std::size_t most = 3;
  const Figures figures(profile);
  for (const Finding& finding : std::span(profile.findings).first(std::min(most, profile.findings.size())))
    write_headline(finding, figures, page);
  if (!profile.findings.empty()) page.paragraph("--why gives the evidence and the remedy.", Style::faint);
}

void write_findings(const model::Profile& profile, Page& page) {
  const Figures figures(profile);
  for (const Finding& finding : profile.findings) {
    write_headline(finding, figures, page);
    page.paragraph("Evidence: " + finding.evidence);
    page.paragraph("Remedy: " + finding.remedy);
  }
  if (!profile.findings.empty()) return;
  page.blank_line();
  constexpr std::uint64_t few_samples = 100;
  if (is_heap(profile.metric())) {
    page.paragraph("Findings rest on samples of time. Record with PROFRT=cpu,heap, and give --metric cpu.");
  } else if (profile.stats().samples < few_samples) {
    page.paragraph("No mistake shows, but there are too few samples to tell. Run for longer, or raise PROFRT_HZ.");
  } else {
    page.paragraph("The samples show none of the mistakes that profrt knows.");
  }
}

void write_changed_findings(const model::Profile& profile, Page& page) {
  const Figures figures(profile);
  std::vector<Row> rows;
  const auto add = [&](const char* change, std::span<const Finding> side, std::span<const Finding> other, Style style) {
    for (const Finding& finding : side) {
      const auto is_same = [&](const Finding& each) {
        return each.kind == finding.kind && each.function == finding.function;
      };
      if (std::ranges::any_of(other, is_same)) continue;
      rows.push_back({{change, figures.weight(finding.weight)},
                      finding.kind + " in " + finding.function,
                      place_of(finding),
                      style});
    }
  };
  add("came", profile.findings, profile.base->findings, Style::grew);
  add("went", profile.base->findings, profile.findings, Style::shrank);
  if (!rows.empty()) page.table({{"Change", "Time"}, "Finding"}, rows);
}

}  // namespace profrt::writing
