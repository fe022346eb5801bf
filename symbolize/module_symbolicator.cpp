#include "symbolize/module_symbolicator.h"

#include <fmt/format.h>

#include <utility>

#include "symbolize/advice.h"
#include "symbolize/elf/bytes.h"
#include "symbolize/elf/export_list.h"
#include "symbolize/isolation.h"
#include "symbolize/nameless.h"

namespace profrt::symbolize {
namespace {

namespace fs = std::filesystem;

/// Far more than a sound file needs: this is only to end a loop.
void allow_time_to_read(const ElfFile& file, std::size_t addresses = 0) {
  allow_cpu_time(std::chrono::seconds(10 + file.file().bytes.size() / (1 << 20) + addresses / 1000));
}

/// LLVM fills as much memory as a compressed section claims to need, before it unpacks a byte.
bool claims_impossible_size(const Section& section) {
  constexpr std::uint64_t best_ratio = 1100;
  constexpr std::uint64_t harmless_size = 64 << 20;
  const auto header =
      (section.header.sh_flags & SHF_COMPRESSED) != 0 ? read_at<Elf64_Chdr>(section.bytes, 0) : std::nullopt;
  return header && header->ch_size > harmless_size + best_ratio * section.bytes.size();
}

std::string unreadable_debug_info(const ElfFile& file, std::string_view cause) {
  return fmt::format(
      "Some debug info in {} could not be read ({}), so lines and inlined functions may be missing. Build or install "
      "it again.",
      file.file().path.native(), cause);
}

/// Whether the user's own code has no lines. Libraries that were linked in, Rust's among them, may have theirs.
bool lacks_lines(const ElfFile& program, const std::vector<InlineChain>& chains) {
  // Lean's lines do not come from debug info, and `lean` and `lake` themselves only call into its library.
  const auto is_leans = [](std::string_view library) { return library.starts_with("libleanshared"); };
  if (std::ranges::any_of(program.dynamic_strings(DT_NEEDED), is_leans)) return false;
  bool any_lines = false;
  for (const InlineChain& chain : chains) {
    const SourceFrame& frame = chain.front();
    if (frame.language == Language::lean) return false;
    if (frame.language == Language::rust && frame.name.ends_with("::main")) return frame.file.empty();
    any_lines = any_lines || (!frame.file.empty() && !frame.name.starts_with("profrt"));
  }
  return !any_lines;
}

void note_code_segment(const ElfFile& binary, Symbolication& result) {
  const auto is_code = [](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 && segment.p_filesz != 0;
  };
  if (std::ranges::count_if(binary.segments(), is_code) != 1) return;
  const Elf64_Phdr& code = *std::ranges::find_if(binary.segments(), is_code);
  result.code_address = code.p_vaddr;
  result.code_size = code.p_memsz;
  result.code_file_offset = code.p_offset;
}

void ask_for_debug_info(const std::string& program, Symbolication& result) {
  const bool is_rust =
      std::ranges::any_of(result.chains, [](const InlineChain& chain) { return chain[0].language == Language::rust; });
  const std::string_view advice = how_to_get_lines(program, is_rust ? Language::rust : Language::c_or_unknown);
  if (advice.empty()) return;
  result.warnings.push_back(fmt::format("{} has no debug info, so source lines and inlined functions are not shown. {}",
                                        fs::path(program).filename().native(), advice));
}

}  // namespace

std::vector<InlineChain> bare_addresses(const ModuleIdentity& module, std::span<const std::uint64_t> addresses) {
  std::vector<InlineChain> chains;
  for (const std::uint64_t address : addresses) chains.push_back({nameless_frame(module.path, address)});
  return chains;
}

ModuleSymbolicator::ModuleSymbolicator(ModuleIdentity module, const Options& options, Detail detail)
    : module_(std::move(module)), may_ask_for_debug_info_(module_.is_main_program && detail == Detail::debug_info) {
  allow_cpu_time(std::chrono::minutes(5));  // A download may have to be decrypted and unpacked.
  Locator locator(options, Network::allowed, file_warnings_);
  auto binary = locator.find_binary(module_);
  if (!binary) return;
  files_ = locator.add_debug_files(std::move(*binary), module_.path);
  if (const ElfFile* const file = files_->with_dwarf(); file != nullptr && detail == Detail::debug_info)
    open_dwarf(*file, locator);

  allow_time_to_read(files_->binary);
  symbols_.emplace(files_->all());
  builder_.emplace(files_->binary, *symbols_, module_.path, options.sysroot,
                   detail == Detail::raw_symbols ? Demangling::off : Demangling::on);
  if (module_.is_main_program) prebuilt_.emplace(files_->binary, *symbols_, dwarf_ ? &*dwarf_ : nullptr);
}

void ModuleSymbolicator::open_dwarf(const ElfFile& file, Locator& locator) {
  if (std::ranges::any_of(file.sections(), claims_impossible_size)) {
    file_warnings_.push_back(unreadable_debug_info(file, "a compressed section is damaged"));
    return;
  }
  supplement_ = locator.find_supplement(file);
  if (supplement_ && std::ranges::any_of(supplement_->sections(), claims_impossible_size)) supplement_.reset();
  if (!supplement_ && (file.section(".gnu_debugaltlink") != nullptr || file.section(".debug_sup") != nullptr)) {
    file_warnings_.push_back(
        fmt::format("Part of the debug info of {} is in a file made by dwz that was not found, so some inlined "
                    "functions are not shown. Pass --debug-dir with a folder that holds it.",
                    module_.path));
  }
  const fs::path loaded_from = locator.sysroot().local(module_.path);
  DwarfSources sources{
      file.file(), supplement_ ? &supplement_->file() : nullptr, {}, locator.debug_dirs(), locator.sysroot()};
  sources.dwo_folders.insert(sources.dwo_folders.end(), {loaded_from.parent_path(), file.file().path.parent_path()});
  for (const fs::path& folder : sources.dwo_folders) {
    const fs::path package = sources.sysroot.confine(folder / (loaded_from.filename().native() + ".dwp"));
    if (sources.package.empty() && is_regular(package)) sources.package = package;
  }
  allow_time_to_read(file);
  dwarf_.emplace(std::move(sources));
}

void ModuleSymbolicator::add_dwarf_warnings(std::vector<std::string>& warnings) const {
  if (!dwarf_->missing_split_file().empty()) {
    warnings.push_back(fmt::format(
        "{} has split debug info, but {} is missing or from another build, so inlined functions are not "
        "shown. Put its .dwo files or its .dwp file beside it or in a --debug-dir folder, or build it again.",
        module_.path, dwarf_->missing_split_file().native()));
  }
  if (!dwarf_->first_error().empty()) {
    warnings.push_back(unreadable_debug_info(*files_->with_dwarf(), dwarf_->first_error()));
  }
}

Symbolication ModuleSymbolicator::name(std::span<const std::uint64_t> addresses) {
  if (!files_) return {.chains = bare_addresses(module_, addresses), .warnings = file_warnings_, .lacks_binary = true};
  Symbolication result{.chains = {},
                       .warnings = file_warnings_,
                       .lacks_binary = is_export_list(files_->binary),
                       .built_unix_ns = files_->binary.file().modified_ns};
  note_code_segment(files_->binary, result);
  std::vector<std::vector<DwarfFrame>> dwarf_frames(addresses.size());
  if (dwarf_) {
    allow_time_to_read(*files_->with_dwarf(), addresses.size());
    std::ranges::transform(addresses, dwarf_frames.begin(),
                           [&](std::uint64_t address) { return dwarf_->frames_at(address); });
    add_dwarf_warnings(result.warnings);
  }
  allow_time_to_read(files_->binary, addresses.size());
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    SourceFrame& frame = result.chains.emplace_back(builder_->build(addresses[i], dwarf_frames[i])).front();
    frame.is_prebuilt = prebuilt_ && prebuilt_->contains(addresses[i], !dwarf_frames[i].empty() || !frame.file.empty());
  }

  result.lacks_symbols = !symbols_->is_full() && module_.image.empty() &&
                         std::ranges::any_of(result.chains, [](const InlineChain& chain) { return chain[0].nameless; });
  // Later calls bring only the addresses that are new, which may all be a library's.
  const bool may_ask = std::exchange(may_ask_for_debug_info_, false);
  if (may_ask && !result.lacks_symbols && result.warnings.empty() && lacks_lines(files_->binary, result.chains))
    ask_for_debug_info(module_.path, result);
  return result;
}

}  // namespace profrt::symbolize
