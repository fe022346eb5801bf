#include "symbolize/inspect.h"

#include <fmt/format.h>

#include <utility>

#include "symbolize/debug/locator.h"
#include "symbolize/elf/bytes.h"
#include "symbolize/elf/dependencies.h"
#include "symbolize/elf/function_finder.h"
#include "symbolize/elf/platform.h"
#include "symbolize/elf/veneer_names.h"
#include "symbolize/lean/declarations.h"

namespace profrt::symbolize {
namespace {

constexpr std::uint32_t runtime_note_type = 1;

#if defined(__x86_64__)
constexpr std::uint16_t this_machine = EM_X86_64;
#elif defined(__aarch64__)
constexpr std::uint16_t this_machine = EM_AARCH64;
#else
constexpr std::uint16_t this_machine = EM_NONE;
#endif

Language language_of(const ElfFile& file, const SymbolTable& symbols) {
  if (is_lean_code(symbols)) return Language::lean;
  if (symbols.mentions("rust_eh_personality") ||
      file.section_bytes(".comment").find("rustc version") != std::string_view::npos) {
    return Language::rust;
  }
  if (symbols.mentions("caml_start_program")) return Language::ocaml;
  if (symbols.mentions("_d_run_main")) return Language::d;
  const bool needs_cpp_library = std::ranges::any_of(file.dynamic_strings(DT_NEEDED), [](std::string_view name) {
    return name.starts_with("libstdc++") || name.starts_with("libc++");
  });
  return needs_cpp_library || symbols.mentions("__gxx_personality_v0") ? Language::cpp : Language::c_or_unknown;
}

/// Code that the C library, the linker or profrt adds to a program, which has no unwind data whatever the user does.
bool is_boilerplate(const Symbol& symbol) {
  constexpr std::string_view names[] = {"_init", "_fini", "_start_c", "call_weak_fn", "profrt_return_from_signal"};
  return symbol.size == 0 || std::ranges::count(names, symbol.name()) != 0 || !veneer_target(symbol.text).empty();
}

void count_functions(const ElfFile& file, const SymbolTable& symbols, BinaryFacts& facts) {
  const UnwindRanges ranges(file);
  FunctionFinder finder(file, symbols);
  facts.has_unwind_data = !ranges.all().empty();
  facts.functions = ranges.all().size();
  for (const CodeRange& range : ranges.all()) {
    const Function function = finder.find(range.start);
    facts.functions_without_name += function.symbol.empty() && function.stub == Stub::none ? 1 : 0;
  }
  std::uint64_t previous = 0;
  for (const Symbol& symbol : symbols.all()) {
    if (ranges.covering(symbol.address) != nullptr || is_boilerplate(symbol)) continue;
    facts.functions_without_unwind_data += std::exchange(previous, symbol.address) != symbol.address ? 1 : 0;
  }
  facts.functions += facts.functions_without_unwind_data;

  const auto is_bare_main = [&](const Symbol& symbol) {
    return symbol.name() == "main" && ranges.covering(symbol.address) == nullptr;
  };
  facts.only_musl_lacks_unwind_data = facts.is_static && facts.target.ends_with("musl") && facts.has_unwind_data &&
                                      std::ranges::none_of(symbols.all(), is_bare_main);
}

BinaryFacts describe(const ElfFile& file, Locator& locator) {
  BinaryFacts facts;
  facts.path = file.file().path;
  facts.build_id = to_hex(file.build_id());
  facts.is_native = file.header().e_machine == this_machine;
  facts.target = target_of(file);
  facts.is_musl = is_musl(file);
  // A few libraries, libc among them, name a loader so that they can be run.
  const bool has_loader = file.segment(PT_INTERP) != nullptr;
  facts.is_program = file.header().e_type == ET_EXEC || (file.dynamic_value(DT_FLAGS_1).value_or(0) & DF_1_PIE) != 0 ||
                     (has_loader && !file.dynamic_value(DT_SONAME));
  facts.is_static = facts.is_program && !has_loader;
  facts.has_runtime = file.note("profrt", runtime_note_type).has_value();
  facts.has_unwind_index = file.segment(PT_GNU_EH_FRAME) != nullptr;

  const std::filesystem::path real = locator.sysroot().real_path(facts.path);
  facts.path_in_sysroot = locator.sysroot().recorded(real).value_or("");
  const ModuleFiles files = locator.add_debug_files(file, facts.path_in_sysroot.empty() ? real : facts.path_in_sysroot);
  const SymbolTable symbols(files.all());
  facts.language = language_of(file, symbols);
  facts.has_symbol_table = symbols.is_full();
  facts.has_dwarf = files.with_dwarf() != nullptr;
  if (files.debug) facts.debug_file = files.debug->file().path;
  count_functions(file, symbols, facts);
  return facts;
}

}  // namespace

Inspection inspect(const std::filesystem::path& path, const Options& options) {
  std::string cause;
  const auto file = ElfFile::open(path, &cause, options.sysroot);
  if (file && !file->is_whole()) cause = "is cut short or damaged";
  if (file && file->header().e_type != ET_EXEC && file->header().e_type != ET_DYN) {
    cause = "is not a program or a shared library";
  }
  if (!cause.empty()) throw InspectError(fmt::format("{} {}", path.native(), cause));

  std::vector<std::string> unused_warnings;
  Locator locator(options, Network::unused, unused_warnings);
  Dependencies dependencies = find_dependencies(*file, options.sysroot);
  Inspection result{describe(*file, locator), {}, std::move(dependencies.missing)};
  for (const ElfFile& library : dependencies.found) result.libraries.push_back(describe(library, locator));
  return result;
}

}  // namespace profrt::symbolize
