#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "symbolize/debug/debuginfod.h"
#include "symbolize/elf/elf_file.h"
#include "symbolize/folders.h"
#include "symbolize/module_identity.h"
#include "symbolize/symbolizer.h"

namespace profrt::symbolize {

/// The files that describe one module.
struct ModuleFiles {
  ElfFile binary;  ///< A separate debug file if nothing else is left.
  std::optional<ElfFile> debug;
  std::optional<ElfFile> mini_debug;

  [[nodiscard]] std::vector<const ElfFile*> all() const;
  [[nodiscard]] const ElfFile* with_dwarf() const;
};

enum class Network : std::uint8_t { unused, allowed };

/// Finds a module's binary and debug files. It returns no file whose identity it has not checked.
class Locator {
 public:
  Locator(const Options& options, Network network, std::vector<std::string>& warnings);

  /// The file that was loaded, at its own path or elsewhere. If there is none, a warning says why, and the result is
  /// the module's export list if it has one: see `is_export_list`.
  [[nodiscard]] std::optional<ElfFile> find_binary(const ModuleIdentity& module);

  /// `loaded_from` is where the binary was during the run.
  [[nodiscard]] ModuleFiles add_debug_files(ElfFile binary, const std::filesystem::path& loaded_from);

  /// The file that dwz moved the shared part of `file`'s DWARF into.
  [[nodiscard]] std::optional<ElfFile> find_supplement(const ElfFile& file);

  [[nodiscard]] const Paths& debug_dirs() const { return debug_dirs_; }
  [[nodiscard]] const Sysroot& sysroot() const { return sysroot_; }

 private:
  /// Where the debug folders would hold a file of this build id, or one called `name` for the module at `loaded_from`.
  [[nodiscard]] Paths places(std::string_view build_id, const std::filesystem::path& loaded_from,
                             const std::vector<std::string>& names) const;
  [[nodiscard]] std::optional<ElfFile> find_debug_file(const ElfFile& binary, const std::filesystem::path& loaded_from);
  [[nodiscard]] std::optional<ElfFile> find_where_loaded(const ModuleIdentity& module) const;
  [[nodiscard]] std::string why_not_found(const ModuleIdentity& module) const;
  [[nodiscard]] std::optional<ElfFile> find_copy(const ModuleIdentity& module);
  [[nodiscard]] std::optional<ElfFile> fetch(Artifact artifact, std::string_view build_id);

  Sysroot sysroot_;
  Paths debug_dirs_;
  bool dirs_are_users_;
  Network network_;
  std::vector<std::string>& warnings_;
};

}  // namespace profrt::symbolize
