#pragma once

// What a binary offers a profiler, found without running it and without the network.

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "symbolize/symbolizer.h"

namespace profrt::symbolize {

struct BinaryFacts {
  std::filesystem::path path;
  std::string build_id;                        ///< In hexadecimal; empty if it has none.
  Language language = Language::c_or_unknown;  ///< Judged by the language runtime that it holds or calls.

  bool is_native = false;    ///< Built for this machine's kind of CPU.
  bool is_program = false;   ///< An executable, not a library.
  bool is_static = false;    ///< A program with no dynamic loader: nothing can be preloaded into it.
  bool has_runtime = false;  ///< The profrt runtime is linked in.

  bool has_unwind_data = false;   ///< `.eh_frame` describes some code.
  bool has_unwind_index = false;  ///< `PT_GNU_EH_FRAME`, which `gcc -static` leaves out.
  std::uint64_t functions = 0;    ///< Distinct functions that have a symbol or unwind data.
  std::uint64_t functions_without_unwind_data = 0;
  std::uint64_t functions_without_name = 0;

  bool has_symbol_table = false;  ///< `.symtab` here, in `.gnu_debugdata` or in `debug_file`; else exported names only.
  bool has_dwarf = false;         ///< Here or in `debug_file`.
  std::filesystem::path debug_file;  ///< The matching separate debug file; empty if none was needed or found.

  std::string target = {};  ///< Such as `aarch64-linux-gnu`. Empty for a CPU that profrt does not run on.
  bool is_musl = false;     ///< It is that C library itself.
  /// It is a static program whose own code has unwind data, so the functions without any are taken for musl's.
  bool only_musl_lacks_unwind_data = false;
  std::filesystem::path path_in_sysroot = {};  ///< As the other machine sees it; empty if it is not in a sysroot.
};

struct Inspection {
  BinaryFacts binary;
  std::vector<BinaryFacts> libraries;          ///< All that the loader would load with it, in its order.
  std::vector<std::string> missing_libraries;  ///< Needed, and not where the loader would look.
};

/// The message names the file and the cause.
class InspectError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws InspectError if `path` is not a readable 64-bit ELF program or shared library.
[[nodiscard]] Inspection inspect(const std::filesystem::path& path, const Options& options = {});

}  // namespace profrt::symbolize
