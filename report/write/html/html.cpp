#include "report/model/describe.h"
#include "report/viewer/page_template.h"
#include "report/write/html/page_data.h"
#include "report/write/markup.h"
#include "report/write/writers.h"

namespace profrt::writing {
namespace {

/// Writes `text` up to the next `marker`, and moves past both. False if there is none.
bool write_until(std::string_view& text, std::string_view marker, std::ostream& out) {
  const std::size_t at = text.find(marker);
  if (at == std::string_view::npos) return false;
  out << text.substr(0, at);
  text.remove_prefix(at + marker.size());
  return true;
}

/// Inside a script element, `</script` and `<!--` have a meaning even in a string.
void write_data_element(std::string_view id, std::string_view json, std::ostream& out) {
  out << R"(<script type="application/json" id=")" << id << R"(">)";
  while (write_until(json, "<", out)) out << "\\u003c";
  out << json << "</script>";
}

}  // namespace

void write_html(std::span<const model::Profile> profiles, const PageOptions& options, std::ostream& out) {
  std::string_view rest = viewer::page_template;
  write_until(rest, "@title@", out);
  out << escape_markup(model::title(profiles.front()));
  write_until(rest, "<!-- profile -->", out);
  write_data_element("contents", page_contents(profiles, options.command), out);
  for (std::size_t i = 0; i < profiles.size(); ++i)
    write_data_element("profile-" + std::to_string(i), page_data(profiles[i], options.has_source), out);
  out << rest;
}

}  // namespace profrt::writing
