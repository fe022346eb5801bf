#pragma once

// The macros of <elf.h> break LLVM's headers, so files are passed here as plain bytes.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "symbolize/folders.h"
#include "symbolize/language.h"
#include "symbolize/mapped_file.h"
#include "symbolize/sysroot.h"

namespace profrt::symbolize {

struct DwarfFrame {
  std::string linkage_name;
  std::string qualified_name;  ///< With its scopes, if the linkage name is absent or only an assembler label.
  std::string file;
  std::uint32_t line = 0;
  std::string function_file;
  std::uint32_t function_line = 0;
  Language language = Language::c_or_unknown;
  /// Rust's symbols call the body of an `async fn` or an `async` block a closure.
  enum class Body : std::uint8_t { closure, async_function, async_block };
  std::vector<Body> bodies;  ///< What each closure in the symbol is, innermost first.
};

struct DwarfSources {
  const MappedFile& file;
  const MappedFile* supplement = nullptr;  ///< See Locator::find_supplement.
  std::filesystem::path package;           ///< The `.dwp` file, if there is one.
  Paths dwo_folders;                       ///< Tried for a `.dwo` file that is not where it was compiled.
  Sysroot sysroot = {};
};

/// LLVM can crash or spin on damaged DWARF, so this belongs in an IsolatedWorker. It opens only `.dwo` and `.dwp`
/// files.
class DwarfReader {
 public:
  explicit DwarfReader(DwarfSources sources);
  ~DwarfReader();

  /// The real function and then what was inlined into it; empty if DWARF does not cover the address.
  [[nodiscard]] std::vector<DwarfFrame> frames_at(std::uint64_t address);

  /// The first `.dwo` or `.dwp` file that was needed and did not serve; empty if there was none.
  [[nodiscard]] const std::filesystem::path& missing_split_file() const;

  /// Empty if there was none.
  [[nodiscard]] const std::string& first_error() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace profrt::symbolize
