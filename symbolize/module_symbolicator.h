#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "symbolize/debug/dwarf.h"
#include "symbolize/debug/locator.h"
#include "symbolize/frame_builder.h"
#include "symbolize/module_identity.h"
#include "symbolize/prebuilt_code.h"
#include "symbolize/symbolizer.h"
#include "symbolize/worker_protocol.h"

namespace profrt::symbolize {

/// How much of a module's files to rely on. Each level does without what could have brought down the one before.
enum class Detail : std::uint8_t { debug_info, symbols, raw_symbols, addresses };

/// Finds a module's files and names addresses from them. It belongs in an IsolatedWorker.
class ModuleSymbolicator {
 public:
  ModuleSymbolicator(ModuleIdentity module, const Options& options, Detail detail);
  ModuleSymbolicator(const ModuleSymbolicator&) = delete;
  ModuleSymbolicator& operator=(const ModuleSymbolicator&) = delete;

  /// A warning may be repeated from one call to the next.
  [[nodiscard]] Symbolication name(std::span<const std::uint64_t> addresses);

 private:
  void open_dwarf(const ElfFile& file, Locator& locator);
  void add_dwarf_warnings(std::vector<std::string>& warnings) const;

  ModuleIdentity module_;
  std::vector<std::string> file_warnings_;
  bool may_ask_for_debug_info_;
  std::optional<ModuleFiles> files_;
  std::optional<ElfFile> supplement_;
  std::optional<DwarfReader> dwarf_;
  std::optional<SymbolTable> symbols_;
  std::optional<FrameBuilder> builder_;
  std::optional<PrebuiltCode> prebuilt_;  ///< Only for a main program.
};

/// With no file to say where functions start, each address is its own frame.
[[nodiscard]] std::vector<InlineChain> bare_addresses(const ModuleIdentity& module,
                                                      std::span<const std::uint64_t> addresses);

}  // namespace profrt::symbolize
