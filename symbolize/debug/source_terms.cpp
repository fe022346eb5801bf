#include "symbolize/debug/source_terms.h"

#include <algorithm>
#include <span>
#include <utility>

#include "symbolize/demanglers/demanglers.h"

namespace profrt::symbolize {
namespace {

namespace fs = std::filesystem;

void normalize(std::string& file) {
  if (file.find("./") == std::string::npos && file.find("//") == std::string::npos) return;
  const fs::path path = file;
  file = path.lexically_normal();
  if (path.is_relative() || path.native().find("/../") == std::string::npos) return;
  // `..` after a link leads elsewhere, as in clang's /bin/../lib/gcc/x86_64-linux-gnu/12/../../../../include.
  std::error_code error;
  if (fs::equivalent(path, file, error)) return;
  if (const fs::path real = fs::canonical(path, error); !error) file = real;
}

void rename(SourceFrame& frame, Demangled names) {
  frame.name = std::move(names.name);
  frame.full_name = std::move(names.full_name);
  frame.language = names.language;
}

void name_async_bodies(std::string& name, std::span<const DwarfFrame::Body> bodies) {
  const std::string_view closure = name.find("::{{closure}}") != std::string::npos ? "::{{closure}}" : "::{closure#";
  std::size_t start = name.size();
  for (const DwarfFrame::Body body : bodies) {
    start = start == 0 ? std::string::npos : name.rfind(closure, start - 1);
    if (start == std::string::npos) return;
    if (body == DwarfFrame::Body::closure) continue;
    const std::size_t length = std::min(name.find("::", start + 2), name.size()) - start;
    name.replace(start, length, body == DwarfFrame::Body::async_block ? "::{async block}" : "");
  }
}

}  // namespace

void put_in_source_terms(SourceFrame& frame, const DwarfFrame& dwarf) {
  normalize(frame.file);
  normalize(frame.function_file);
  name_async_bodies(frame.name, dwarf.bodies);
  const std::string& name = dwarf.qualified_name;
  if (name.empty()) return;
  if (dwarf.language == Language::ada) {
    rename(frame, decode_ada(name));
  } else if (dwarf.language == Language::fortran || frame.language == Language::fortran) {
    // The second is a function of another language whose symbol only looks like Fortran's.
    rename(frame, {name, name, dwarf.language});
  }
}

}  // namespace profrt::symbolize
