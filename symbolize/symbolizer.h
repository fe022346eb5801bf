#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "symbolize/instruction_role.h"
#include "symbolize/language.h"
#include "symbolize/line_range.h"
#include "symbolize/module_identity.h"
#include "symbolize/sysroot.h"

namespace profrt::symbolize {

/// One source-level frame at an address.
struct SourceFrame {
  std::string name;                 ///< Short, for people. `MODULE+0xSTART` if the function has no name anywhere.
  std::string full_name;            ///< Demangled and whole.
  std::string file;                 ///< Of the address, or of the inlined call; empty if not known.
  std::uint32_t line = 0;           ///< In that file; 0 if not known.
  std::string function_file = {};   ///< Where the function is declared; empty if not known.
  std::uint32_t function_line = 0;  ///< In that file; 0 if not known.
  Language language = Language::c_or_unknown;
  bool inlined = false;
  bool nameless = false;
  std::string owner = {};     ///< For a loop, a lambda or the like, the name of the definition that holds it.
  InstructionRole role = {};  ///< The same for all frames of a chain.
  /// In Lean, whose compiler keeps no lines, those that the code may come from. Unless that is just one, `line` is the
  /// function's own.
  LineRange candidates = {};
  /// It is in a static program, and lacks the debug info or the unwind data that `main` has, as a C library does.
  bool is_prebuilt = false;

  /// The file that the function belongs to. A macro or an `#include` can put its code in another.
  [[nodiscard]] const std::string& home_file() const { return function_file.empty() ? file : function_file; }
};

/// The frames at one address: the real function first, then what was inlined into it. Never empty.
using InlineChain = std::vector<SourceFrame>;

/// All that came of naming one module's addresses.
struct Symbolication {
  std::vector<InlineChain> chains;
  std::vector<std::string> warnings;
  bool lacks_symbols = false;       ///< It is stripped, and some address has no name because of that.
  bool lacks_binary = false;        ///< The file that ran was not found.
  std::uint64_t built_unix_ns = 0;  ///< When that file was written; 0 if not known.

  /// Its executable segment. All three are 0 unless the binary has just one.
  std::uint64_t code_address = 0;
  std::uint64_t code_size = 0;
  std::uint64_t code_file_offset = 0;
};

struct Options {
  /// Where separate debug files are. Without a value, the system's folder.
  std::optional<std::vector<std::filesystem::path>> debug_dirs;
  Sysroot sysroot = {};
};

/// Names generated code by the /tmp/perf-PID.map of a process that started at `started_unix_ns`.
[[nodiscard]] Symbolication name_generated(std::uint32_t pid, std::uint64_t started_unix_ns,
                                           std::span<const std::uint64_t> addresses, const Sysroot& sysroot = {});

/// Turns addresses into names. It never fails and never guesses: what it cannot name is `nameless`.
class Symbolizer {
 public:
  explicit Symbolizer(Options options);
  ~Symbolizer();

  /// One chain for each address. Addresses are ELF virtual addresses that lie inside an instruction: the caller has
  /// subtracted the load bias, and one from return addresses. Asking for all of a module's at once is fastest.
  [[nodiscard]] Symbolication name(const ModuleIdentity& module, std::span<const std::uint64_t> addresses);

  /// Begins on the arguments of a coming call of `name`, so that several modules are read at once.
  void announce(const ModuleIdentity& module, std::span<const std::uint64_t> addresses);

  /// Apart from `name`, because the caller may have better names from elsewhere.
  void add_warnings(const Symbolication& result);

  /// A run of many processes gets a warning for the first of them only.
  void add_warnings_of_generated_code(const Symbolication& result);

  /// Each names the thing, the cause and the way out, once.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace profrt::symbolize
