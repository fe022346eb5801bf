#include "symbolize/debug/source_terms.h"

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

void name_async_body(std::string& name, DwarfFrame::Body body) {
  const std::size_t legacy = name.rfind("::{{closure}}");
  const std::size_t closure = legacy != std::string::npos ? legacy : name.rfind("::{closure#");
  if (closure == std::string::npos) return;
  name.resize(closure);
  if (body == DwarfFrame::Body::async_block) name += "::{async block}";
}

}  // namespace

void put_in_source_terms(SourceFrame& frame, const DwarfFrame& dwarf) {
  normalize(frame.file);
  normalize(frame.function_file);
  if (dwarf.body != DwarfFrame::Body::plain) name_async_body(frame.name, dwarf.body);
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
