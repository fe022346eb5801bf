#include "symbolize/llvm_versions.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Object/ObjectFile.h>

#if LLVM_VERSION_MAJOR >= 15
#include <llvm/DebugInfo/Symbolize/SymbolizableObjectFile.h>
#endif

#include "symbolize/demanglers/malloced.h"

namespace profrt::symbolize {

#if LLVM_VERSION_MAJOR >= 15

struct LineFinder::State {
  /// The module is shown a file with no sections. It would sort the symbols, which are not asked of it, and for a Lean
  /// program that takes ten times as long as all the rest.
  State(const llvm::object::ObjectFile& object, std::unique_ptr<llvm::DWARFContext> context) {
    using Header = llvm::ELF::Elf64_Ehdr;
    header = object.getData().take_front(sizeof(Header)).str();
    header.replace(offsetof(Header, e_shoff), sizeof(Header::e_shoff), sizeof(Header::e_shoff), '\0');
    bare_object = llvm::cantFail(llvm::object::ObjectFile::createELFObjectFile({header, ""}));
    module =
        llvm::cantFail(llvm::symbolize::SymbolizableObjectFile::create(bare_object.get(), std::move(context), false));
  }

  [[nodiscard]] llvm::DIInliningInfo locate(std::uint64_t address, llvm::DILineInfoSpecifier wanted) const {
    return module->symbolizeInlinedCode({address}, wanted, false);
  }

  std::string header;
  std::unique_ptr<llvm::object::ObjectFile> bare_object;
  std::unique_ptr<llvm::symbolize::SymbolizableModule> module;
};

#else

/// SymbolizableObjectFile is not in the installed headers.
struct LineFinder::State {
  State(const llvm::object::ObjectFile& /*object*/, std::unique_ptr<llvm::DWARFContext> given)
      : context(std::move(given)) {}

  [[nodiscard]] llvm::DIInliningInfo locate(std::uint64_t address, llvm::DILineInfoSpecifier wanted) const {
    return context->getInliningInfoForAddress({address}, wanted);
  }

  std::unique_ptr<llvm::DWARFContext> context;
};

#endif

LineFinder::LineFinder(const llvm::object::ObjectFile& object, std::unique_ptr<llvm::DWARFContext> context)
    : state_(std::make_unique<State>(object, std::move(context))) {}

LineFinder::~LineFinder() = default;

llvm::DIInliningInfo LineFinder::locate(std::uint64_t address) const {
  return state_->locate(address,
                        {llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, llvm::DINameKind::None});
}

bool load_moved_dwo([[maybe_unused]] llvm::DWARFUnit& unit, [[maybe_unused]] const std::filesystem::path& path) {
#if LLVM_VERSION_MAJOR >= 16
  return unit.getNonSkeletonUnitDIE(true, path.native()).getDwarfUnit()->isDWOUnit();
#else
  return false;
#endif
}

std::optional<std::string> demangle_rust_v0(std::string_view symbol) {
#if LLVM_VERSION_MAJOR >= 17
  return take_malloced(llvm::rustDemangle(symbol));
#elif LLVM_VERSION_MAJOR >= 15
  return take_malloced(llvm::rustDemangle(std::string(symbol).c_str()));
#else
  return take_malloced(llvm::rustDemangle(std::string(symbol).c_str(), nullptr, nullptr, nullptr));
#endif
}

}  // namespace profrt::symbolize
