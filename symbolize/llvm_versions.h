#pragma once

// The calls that differ between versions of LLVM. No other file asks for LLVM's version.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace llvm {
class DIInliningInfo;
class DWARFContext;
class DWARFUnit;
namespace object {
class ObjectFile;
}
}  // namespace llvm

namespace profrt::symbolize {

/// Finds the source lines of one file's addresses.
class LineFinder {
 public:
  /// `object` must outlive this.
  LineFinder(const llvm::object::ObjectFile& object, std::unique_ptr<llvm::DWARFContext> context);
  ~LineFinder();

  /// The file and line of each frame at `address`, innermost first.
  [[nodiscard]] llvm::DIInliningInfo locate(std::uint64_t address) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Loads the `.dwo` half of a split unit from `path`. False if it is not there, and always before LLVM 16.
bool load_moved_dwo(llvm::DWARFUnit& unit, const std::filesystem::path& path);

/// Empty if `symbol` is not in Rust's v0 scheme.
std::optional<std::string> demangle_rust_v0(std::string_view symbol);

}  // namespace profrt::symbolize
