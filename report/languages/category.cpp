#include "report/languages/category.h"

#include <re2/re2.h>

#include "report/text/printable.h"

namespace profrt::languages {
namespace {

using model::FrameCategory;
using symbolize::Language;

bool is_runtime(const symbolize::SourceFrame& frame, const std::string& module_name) {
  static const RE2 modules(
      R"(^(\[vdso\]|(libc|libpthread|libdl|librt|libgcc_s|libjemalloc|libmimalloc|libtcmalloc)[-.])"
      R"(|ld-linux|ld-musl|libprofrt))");
  static const RE2 names(
      R"(^(operator (new|delete)|_start$|__libc_|__cxa_|_Unwind_|profrt(_|::)|lean(_|::)|_?mi_|_?rjem_|caml_)"
      R"(|(__rustc::)?__(rust|rdl|rg)_|alloc::alloc::|<alloc::alloc::Global|std::(rt|alloc|sys::alloc)::)"
      R"(|(malloc|calloc|realloc|free(_sized)?|mem(cpy|move|set|cmp))(@plt)?$))");
  return RE2::PartialMatch(module_name, modules) || RE2::PartialMatch(frame.name, names);
}

bool is_library_source(const std::string& file) {
  static const RE2 folders(
      R"(^/usr/(local/)?(include|lib|share)/|/include/c\+\+/|/lib/(gcc|clang)/|^/rustc/|^/rust/deps/)"
      R"(|/rustlib/|cargo/(registry|git)/|/\.lake/packages/|/(src|lib)/lean/|/_deps/)");
  return RE2::PartialMatch(file, folders);
}

/// For code that was linked into the program with no debug information.
bool is_library_name(const symbolize::SourceFrame& frame) {
  // A Rust method belongs to its type, as in `<app::Point as core::fmt::Debug>::fmt`; `<[T]>` and `<u8>` are built in.
  static const RE2 rust(R"(^[<&*]*(mut |const |dyn )?((core|std|alloc|test|hashbrown|criterion)::|[^:]*(>| as )))");
  static const RE2 lean(R"(^(Lean|Std|Lake|Init|IO|List|Array|String|Nat|Int|ByteArray|Option|Task)[. ])");
  static const RE2 native(R"(^(std::|benchmark::|_[_A-Z]|_int_|_dl_|mp[nzqf]_|gmp_|uv_)|@plt$)");
  if (frame.language == Language::rust) return RE2::PartialMatch(frame.name, rust);
  return RE2::PartialMatch(frame.name, frame.language == Language::lean ? lean : native);
}

}  // namespace

FrameCategory category_of(const symbolize::SourceFrame& frame, const symbolize::ModuleIdentity& module) {
  static const RE2 installed(R"(^/(usr/(local/)?)?lib(32|64)?/|/lib/lean/|/toolchains/|/site-packages/)"
                             R"(|/lib(stdc\+\+|c\+\+|gmp|m)\.so[^/]*$)");
  if (is_runtime(frame, std::string(text::base_name(module.path)))) return FrameCategory::runtime;
  if (!module.is_main_program && RE2::PartialMatch(module.path, installed)) return FrameCategory::library;
  // A symbol table can give the name of a function's file, but not its folder.
  const bool has_source = !frame.file.empty() || frame.function_line != 0;
  const bool library = has_source ? is_library_source(frame.home_file()) : is_library_name(frame);
  return library ? FrameCategory::library : FrameCategory::user;
}

}  // namespace profrt::languages
