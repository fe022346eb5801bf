#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "runtime/libc/loader.h"
#include "runtime/os/elf_image.h"

namespace profrt::modules {

/// An executable or library at one address. Only while it is loaded may the image and the name be read.
struct Module {
  enum class Kind : std::uint8_t { library, main_program, vdso };

  os::CodeImage code;
  os::AddressRange extent;
  Kind kind = Kind::library;
  std::uint64_t signature = 0;  ///< Differs between libraries that are loaded at the same address in turn.
};

/// Every module that an address has been looked up in. Nothing is wrapped to learn of dlopen and dlclose: a wrapper
/// would change $ORIGIN, and miss libc's own calls. Instead each look-up asks the loader what is there now.
///
/// Protocol: entries are written once, then published in a hash table by signature, and never removed. Two threads may
/// each write an entry for one module; the one that loses the slot uses the other's. Zeroed memory is an empty table.
class ModuleTable {
 public:
  static constexpr std::size_t capacity = 8191;

  /// Gives an image its unwind tables.
  using Indexer = void (*)(Module& module) noexcept;

  /// Null if the address is in no module, or the table is full. See unwind::CodeFinder for `may_be_junk`. Signal-safe.
  [[nodiscard]] const Module* find(std::uintptr_t address, bool may_be_junk, Indexer index) noexcept;

  /// The loader's name for the library at `address`, which may be relative. Signal-safe.
  [[nodiscard]] const char* name_at(std::uintptr_t address) noexcept;

  /// Whether the module is still, or again, at its address. Signal-safe.
  [[nodiscard]] bool is_loaded(const Module& module) noexcept;

  /// After a dlclose. The next library at the same address may come from a new file of the same name and layout.
  /// Where the name did not lead to the old one's file, that cannot be checked: give it as `untraceable`.
  void note_unloading(const Module* untraceable) noexcept;

  /// Whether a new file in place of the module's would be noticed.
  [[nodiscard]] bool is_traceable(const Module& module) const noexcept;

  [[nodiscard]] bool is_full() const noexcept { return count_.load(std::memory_order_relaxed) >= capacity; }

 private:
  struct Located {
    os::ElfImage image;
    const char* name = "";
    Module::Kind kind = Module::Kind::library;
  };

  /// Of a library with no build id that can be unloaded.
  struct Provenance {
    std::uint64_t file_stamp = 0;  ///< 0 for any other module.
    std::atomic<std::uint32_t> unloadings_seen{0};
    std::atomic<bool> is_superseded{false};
  };

  [[nodiscard]] std::optional<Located> locate(std::uintptr_t address, bool may_be_junk) noexcept;
  [[nodiscard]] const Module* intern(const Located& located, Indexer index) noexcept;
  [[nodiscard]] bool is_superseded(std::uint16_t id, const Located& located) noexcept;
  [[nodiscard]] const Module& by_id(std::uint16_t id) const noexcept { return modules_[id - 1]; }

  libc::LibraryFinder libraries_;
  std::atomic<std::size_t> count_{0};
  std::atomic<std::uint32_t> unloadings_{0};
  /// The ids of the first modules that cannot be unloaded: the answer for most addresses.
  std::array<std::atomic<std::uint16_t>, 16> permanent_{};
  std::array<std::atomic<std::uint16_t>, 2 * (capacity + 1)> by_signature_{};
  std::array<Module, capacity> modules_{};
  std::array<Provenance, capacity> provenances_{};
};

}  // namespace profrt::modules
