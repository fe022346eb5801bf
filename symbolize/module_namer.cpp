#include "symbolize/module_namer.h"

#include <fmt/core.h>

#include "symbolize/debug/dwarf.h"
#include "symbolize/debug/locator.h"
#include "symbolize/frame_builder.h"
#include "symbolize/isolation.h"
#include "symbolize/nameless.h"

namespace profrt::symbolize {
namespace {

namespace fs = std::filesystem;

/// Far more than a sound file needs: this is only to end a loop.
std::chrono::seconds time_to_read(const ElfFile& file, std::size_t addresses) {
  return std::chrono::seconds(10 + file.file().bytes.size() / (1 << 20) + addresses / 1000);
}

DwarfResult read_debug_info(const ModuleIdentity& module, const ElfFile& file, Locator& locator,
                            std::span<const std::uint64_t> addresses, std::vector<std::string>& warnings) {
  const auto supplement = locator.find_supplement(file);
  DwarfSources sources{file, supplement ? &*supplement : nullptr, {}, locator.debug_dirs()};
  sources.dwo_folders.insert(sources.dwo_folders.end(),
                             {fs::path(module.path).parent_path(), file.file().path.parent_path()});
  for (const fs::path& folder : sources.dwo_folders) {
    const fs::path package = folder / (fs::path(module.path).filename().native() + ".dwp");
    if (sources.package.empty() && is_regular(package)) sources.package = package;
  }
  allow_cpu_time(time_to_read(file, addresses.size()));
  DwarfResult result = read_dwarf(sources, addresses);

  if (const auto& missing = result.missing_dwo_files; !missing.empty()) {
    warnings.push_back(fmt::format(
        "{} has split debug info, but {} is missing or from another build, so inlined functions are not "
        "shown. Put its .dwo files or its .dwp file beside it or in a --debug-dir folder, or build it again.",
        module.path, missing.front()));
  }
  if (!supplement && (file.section(".gnu_debugaltlink") != nullptr || file.section(".debug_sup") != nullptr)) {
    warnings.push_back(
        fmt::format("Part of the debug info of {} is in a file made by dwz that was not found, so some inlined "
                    "functions are not shown. Pass --debug-dir with a folder that holds it.",
                    module.path));
  }
  if (!result.first_error.empty()) {
    warnings.push_back(
        fmt::format("Some debug info in {} could not be read ({}), so lines and inlined functions may "
                    "be missing. Build or install it again.",
                    file.file().path.native(), result.first_error));
  }
  return result;
}

/// Lean's lines come from elsewhere. The runtime's own frames say nothing about how the program was built.
bool lacks_lines(const std::vector<InlineChain>& chains) {
  return !chains.empty() && std::ranges::none_of(chains, [](const InlineChain& chain) {
    const SourceFrame& frame = chain.front();
    return frame.language == Language::lean || (!frame.file.empty() && !frame.name.starts_with("profrt"));
  });
}

}  // namespace

std::vector<InlineChain> bare_addresses(const ModuleIdentity& module, std::span<const std::uint64_t> addresses) {
  std::vector<InlineChain> chains;
  for (const std::uint64_t address : addresses) chains.push_back({nameless_frame(module.path, address)});
  return chains;
}

Naming name_module(const ModuleIdentity& module, std::span<const std::uint64_t> addresses, const Options& options,
                   Trust trust) {
  Naming naming;
  allow_cpu_time(std::chrono::minutes(5));  // A download may be decrypted and unpacked in this time.
  Locator locator(options, Network::allowed, naming.warnings);
  auto binary = locator.find_binary(module);
  if (!binary) {
    naming.chains = bare_addresses(module, addresses);
    return naming;
  }
  const ModuleFiles files = locator.add_debug_files(std::move(*binary), module.path);
  DwarfResult dwarf;
  if (const ElfFile* const file = files.with_dwarf(); file != nullptr && trust == Trust::everything) {
    dwarf = read_debug_info(module, *file, locator, addresses, naming.warnings);
  }
  dwarf.frames.resize(addresses.size());

  allow_cpu_time(time_to_read(files.binary, 0));
  const SymbolTable symbols(files.all());
  FrameBuilder builder(files.binary, symbols, module.path,
                       trust == Trust::raw_symbols ? Demangling::off : Demangling::on);
  for (std::size_t i = 0; i < addresses.size(); ++i)
    naming.chains.push_back(builder.build(addresses[i], dwarf.frames[i]));

  naming.lacks_symbols = !symbols.is_full() && module.image.empty() &&
                         std::ranges::any_of(naming.chains, [](const InlineChain& chain) { return chain[0].nameless; });
  if (module.is_main_program && trust == Trust::everything && !naming.lacks_symbols && naming.warnings.empty() &&
      lacks_lines(naming.chains)) {
    naming.warnings.push_back(
        fmt::format("{} has no debug info, so source lines and inlined functions are not shown. Build it with -g "
                    "(Cargo: debug = \"limited\"), or pass --debug-dir with a folder that holds its debug file.",
                    module.path));
  }
  return naming;
}

}  // namespace profrt::symbolize
