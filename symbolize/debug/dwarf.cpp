#include "symbolize/debug/dwarf.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugAranges.h>
#include <llvm/Object/ObjectFile.h>

#include <algorithm>
#include <map>
#include <optional>

#include "symbolize/debug/dwarf_names.h"
#include "symbolize/llvm_versions.h"

namespace profrt::symbolize {
namespace {

namespace fs = std::filesystem;

/// One file's DWARF. LLVMSymbolizer is not used for this, because it looks for debug files by itself, in the system's
/// folder too, and hides the DIEs.
class DwarfFile {
 public:
  DwarfFile(const MappedFile& mapped, const fs::path& package, std::string& first_error) {
    const auto on_error = [&first_error](llvm::Error error) {
      std::string message = llvm::toString(std::move(error));
      if (first_error.empty()) first_error = std::move(message);
    };
    auto object = llvm::object::ObjectFile::createELFObjectFile({llvm::StringRef(mapped.bytes), mapped.path.native()});
    if (!object) {
      on_error(object.takeError());
      return;
    }
    object_ = std::move(*object);
    // Given no package LLVM would guess a path, and might block on what is there.
    owned_context_ =
        llvm::DWARFContext::create(*object_, llvm::DWARFContext::ProcessDebugRelocations::Ignore, nullptr,
                                   package.empty() ? "/dev/null" : package.native(), on_error, llvm::consumeError);
    context_ = owned_context_.get();
  }

  /// Null if the file could not be read.
  [[nodiscard]] llvm::DWARFContext* context() const { return context_; }

  /// The file and line of each frame at `address`, innermost first.
  [[nodiscard]] llvm::DIInliningInfo locate(std::uint64_t address) {
    if (!lines_) lines_.emplace(*object_, std::move(owned_context_));
    return lines_->locate(address);
  }

 private:
  std::unique_ptr<llvm::object::ObjectFile> object_;
  std::unique_ptr<llvm::DWARFContext> owned_context_;
  llvm::DWARFContext* context_ = nullptr;
  std::optional<LineFinder> lines_;
};

/// Loads the `.dwo` half of a split unit. Returns false if the unit must be left alone.
bool load_split_half(llvm::DWARFUnit& unit, const DwarfSources& sources, fs::path& missing) {
  using namespace llvm::dwarf;
  const std::string name = toStringRef(unit.getUnitDIE().find({DW_AT_dwo_name, DW_AT_GNU_dwo_name})).str();
  if (name.empty()) return true;
  const fs::path path = fs::path(toStringRef(unit.getUnitDIE().find(DW_AT_comp_dir)).str()) / name;
  std::error_code ignored;
  const bool could_block = fs::exists(path, ignored) && !is_regular(path);
  if (!could_block) {
    if (unit.getNonSkeletonUnitDIE().getDwarfUnit()->isDWOUnit()) return true;
    Paths others{sources.sysroot.local(path)};
    for (const fs::path& folder : sources.dwo_folders)
      others.insert(others.end(), {folder / fs::path(name).relative_path(), folder / path.filename()});
    for (const fs::path& other : others) {
      const fs::path confined = sources.sysroot.confine(other);
      if (is_regular(confined) && load_moved_dwo(unit, confined)) return true;
    }
  }
  if (missing.empty()) missing = sources.package.empty() ? path : sources.package;
  return !could_block;
}

/// A linker leaves the DWARF of a discarded function at address 0, from where a large one reaches over real code.
bool is_discarded(const llvm::DWARFDie& function, std::uint64_t address) {
  auto ranges = function.getAddressRanges();
  if (!ranges) {
    llvm::consumeError(ranges.takeError());
    return true;
  }
  return std::ranges::none_of(
      *ranges, [&](const auto& range) { return range.LowPC > 1 && range.LowPC <= address && address < range.HighPC; });
}

std::vector<DwarfFrame> frames_in_unit(DwarfFile& file, llvm::DWARFUnit& unit, const DwarfNames& names,
                                       std::uint64_t address) {
  llvm::SmallVector<llvm::DWARFDie, 16> chain;
  unit.getInlinedChainForAddress(address, chain);
  if (!chain.empty() && is_discarded(chain.back(), address)) return {};
  const llvm::DIInliningInfo places = file.locate(address);

  std::vector<DwarfFrame> frames;
  for (std::uint32_t i = places.getNumberOfFrames(); i-- > 0;) {
    DwarfFrame& frame = frames.emplace_back(i < chain.size() ? names.describe(chain[i]) : DwarfFrame{});
    const llvm::DILineInfo& place = places.getFrame(i);
    if (place.FileName.empty() || place.FileName == llvm::DILineInfo::BadString) continue;
    frame.file = place.FileName;
    frame.line = place.Line;
    // A unit that dwz made may not say which folder its paths start from.
    if (!frame.function_file.empty() && frame.file.ends_with('/' + frame.function_file))
      frame.function_file = frame.file;
  }
  return frames;
}

}  // namespace

struct DwarfReader::State {
  explicit State(DwarfSources given) : sources(std::move(given)), file(sources.file, sources.package, first_error) {
    if (sources.supplement != nullptr) supplement.emplace(*sources.supplement, "", first_error);
    if (first_error.empty() && file.context()->getNumCompileUnits() == 0) first_error = "no valid unit";
  }

  DwarfSources sources;
  std::string first_error;
  fs::path missing_split_file;
  DwarfFile file;
  std::optional<DwarfFile> supplement;
  std::map<llvm::DWARFUnit*, bool> usable;
};

DwarfReader::DwarfReader(DwarfSources sources) : state_(std::make_unique<State>(std::move(sources))) {}

DwarfReader::~DwarfReader() = default;

std::vector<DwarfFrame> DwarfReader::frames_at(std::uint64_t address) {
  llvm::DWARFContext* const context = state_->file.context();
  const std::uint64_t offset = context == nullptr ? UINT64_MAX : context->getDebugAranges()->findAddress(address);
  llvm::DWARFUnit* const unit = offset == UINT64_MAX ? nullptr : context->getCompileUnitForOffset(offset);
  if (unit == nullptr) return {};
  const auto [usable, is_new] = state_->usable.try_emplace(unit);
  if (is_new) usable->second = load_split_half(*unit, state_->sources, state_->missing_split_file);
  if (!usable->second) return {};
  return frames_in_unit(state_->file, *unit, DwarfNames(state_->supplement ? state_->supplement->context() : nullptr),
                        address);
}

const fs::path& DwarfReader::missing_split_file() const { return state_->missing_split_file; }

const std::string& DwarfReader::first_error() const { return state_->first_error; }

}  // namespace profrt::symbolize
