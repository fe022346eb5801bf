#include "report/read/names/name_keeper.h"

#include <fmt/format.h>

#include <cstdlib>
#include <tuple>

#include "report/model/source_text.h"
#include "report/text/printable.h"
#include "report/text/source_files.h"

namespace profrt::reading {
namespace {

/// Longer than any view shows.
constexpr std::size_t longest_line = 1000;

auto richness(const symbolize::InlineChain& chain) {
  return std::tuple(!chain.front().nameless, chain.back().line != 0, chain.size());
}

}  // namespace

symbolize::Symbolication NameKeeper::choose(std::span<const std::uint64_t> addresses, symbolize::Symbolication today) {
  // With other settings the user has asked for something else, which the binary can give.
  const bool may_use_kept = today.lacks_binary || kept_.settings == settings_;
  bool has_gained = false;
  bool has_lost = false;
  bool is_all_kept = true;
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    symbolize::InlineChain& chain = today.chains[i];
    const auto kept = kept_.chains.find(addresses[i]);
    if (kept == kept_.chains.end() || richness(chain) > richness(kept->second)) {
      is_all_kept = false;
      if (today.lacks_binary) continue;
      kept_.chains[addresses[i]] = chain;
      has_gained = true;
    } else if (may_use_kept) {
      has_lost = has_lost || richness(chain) < richness(kept->second);
      chain = kept->second;
    }
  }
  if (has_gained) {
    kept_.settings = settings_;
    kept_.lacks_symbols = today.lacks_symbols || (kept_.lacks_symbols && kept_.chains.size() > addresses.size());
    if (!today.warnings.empty() || kept_.chains.size() == addresses.size()) kept_.warnings = today.warnings;
    entry_.is_changed = true;
  } else if (is_all_kept && (has_lost || today.lacks_binary)) {
    today.warnings = kept_.warnings;
    today.lacks_symbols = kept_.lacks_symbols;
  }
  return today;
}

model::SourceFile NameKeeper::source(const std::string& path, std::uint64_t built_unix_ns,
                                     std::uint64_t started_unix_ns) {
  const auto [known, is_new] = kept_.sources.try_emplace(path);
  std::uint64_t& version = known->second.modified_ns;
  const std::string local = sysroot_.find_source(path);
  if (is_new || version == 0) {
    if (sysroot_.recorded(local)) {
      // The files may have been copied here after the run, so only the date of their content counts.
      if (built_unix_ns == 0 || (started_unix_ns != 0 && started_unix_ns < built_unix_ns))
        built_unix_ns = started_unix_ns;
      started_unix_ns = 0;
    }
    version = model::compiled_version(local, built_unix_ns, started_unix_ns);
    entry_.is_changed = entry_.is_changed || version != 0;
  }
  return {local, version};
}

std::vector<model::SourceFile> NameKeeper::keep_lines() {
  std::vector<model::SourceFile> changed;
  for (const auto& [recorded, anchors] : wanted_) {
    Source& source = kept_.sources.at(recorded);
    const std::string path = sysroot_.find_source(recorded);
    if (!model::is_on_disk(path, source.modified_ns)) {
      model::SourceFile& file = changed.emplace_back(model::SourceFile{path, source.modified_ns});
      for (const auto& [number, line] : source.lines) file.kept_lines[number] = text::printable(line);
      continue;
    }
    text::SourceFiles disk;
    for (const std::uint64_t anchor : anchors) {
      for (std::uint64_t line = std::max<std::uint64_t>(anchor, model::lines_before + 1) - model::lines_before;
           line <= anchor + model::lines_after; ++line) {
        const auto number = static_cast<std::uint32_t>(line);
        if (source.lines.contains(number)) continue;
        if (line > disk.lines(path).size()) break;
        source.lines[number] = text::fit_start(disk.line(path, number), longest_line);
        entry_.is_changed = true;
      }
    }
  }
  wanted_.clear();
  return changed;
}

std::string key_of(const symbolize::ModuleIdentity& module) {
  return fmt::format("{:x} {:x} {:x} {:x} {:x} {} {}{}", module.file_size, module.modified_ns, module.fingerprint,
                     module.loaded_fingerprint, module.replacement_fingerprint, module.build_id.size(), module.build_id,
                     module.path);
}

std::string settings_of(const symbolize::Options& options) {
  const char* servers = std::getenv("DEBUGINFOD_URLS");
  std::string settings = fmt::format("{}\n{}", PROFRT_VERSION, servers != nullptr && *servers != '\0');
  for (const std::filesystem::path& folder : options.debug_dirs.value_or(std::vector<std::filesystem::path>()))
    settings += '\n' + folder.string();
  if (!options.sysroot.empty()) settings += "\nsysroot " + options.sysroot.folder().string();
  return settings;
}

}  // namespace profrt::reading
