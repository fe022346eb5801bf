#include "symbolize/inspect.h"

#include <fmt/format.h>

#include <utility>

#include "symbolize/debug/locator.h"
#include "symbolize/elf/bytes.h"
#include "symbolize/elf/dependencies.h"
#include "symbolize/elf/function_finder.h"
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

/// Symbols with no size are left out: every program has a few in its start-up code, with no unwind data.
void count_functions(const ElfFile& file, const SymbolTable& symbols, BinaryFacts& facts) {
  const UnwindRanges ranges(file);
  FunctionFinder finder(file, symbols);
  facts.has_unwind_data = !ranges.all().empty();
  facts.functions = ranges.all().size();
  for (const CodeRange& range : ranges.all()) {
    const Function function = finder.find(range.start);
    facts.functions_without_name += function.symbol.empty() && !function.is_plt_stub ? 1 : 0;
  }
  std::uint64_t previous = 0;
  for (const Symbol& symbol : symbols.all()) {
    if (symbol.size == 0 || std::exchange(previous, symbol.address) == symbol.address) continue;
    facts.functions_without_unwind_data += ranges.covering(symbol.address) == nullptr ? 1 : 0;
  }
  facts.functions += facts.functions_without_unwind_data;
}

BinaryFacts describe(const ElfFile& file, Locator& locator) {
  BinaryFacts facts;
  facts.path = file.file().path;
  facts.build_id = to_hex(file.build_id());
  facts.is_native = file.header().e_machine == this_machine;
  // A few libraries, libc among them, name a loader so that they can be run.
  const bool has_loader = file.segment(PT_INTERP) != nullptr;
  facts.is_program = file.header().e_type == ET_EXEC || (file.dynamic_value(DT_FLAGS_1).value_or(0) & DF_1_PIE) != 0 ||
                     (has_loader && !file.dynamic_value(DT_SONAME));
  facts.is_static = facts.is_program && !has_loader;
  facts.has_runtime = file.note("profrt", runtime_note_type).has_value();
  facts.has_unwind_index = file.segment(PT_GNU_EH_FRAME) != nullptr;

  std::error_code error;
  const ModuleFiles files = locator.add_debug_files(file, std::filesystem::canonical(facts.path, error));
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
  const auto file = ElfFile::open(path, &cause);
  if (file && !file->is_whole()) cause = "is cut short or damaged";
  if (file && file->header().e_type != ET_EXEC && file->header().e_type != ET_DYN) {
    cause = "is not a program or a shared library";
  }
  if (!cause.empty()) throw InspectError(fmt::format("{} {}", path.native(), cause));

  std::vector<std::string> unused_warnings;
  Locator locator(options, Network::unused, unused_warnings);
  Dependencies dependencies = find_dependencies(*file);
  Inspection result{describe(*file, locator), {}, std::move(dependencies.missing)};
  for (const ElfFile& library : dependencies.found) result.libraries.push_back(describe(library, locator));
  return result;
}

}  // namespace profrt::symbolize
