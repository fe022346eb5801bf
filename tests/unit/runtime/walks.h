#pragma once

#include <ucontext.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "runtime/stack/code_map.h"
#include "runtime/unwind/stack_bounds.h"
#include "runtime/unwind/trace.h"
#include "runtime/unwind/walker.h"

namespace profrt::tests {

using Addresses = std::vector<std::uintptr_t>;

/// A library, loaded for as long as this lives. Its calls are bound lazily.
class Library {
 public:
  explicit Library(const std::string& name);
  ~Library();
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;

  [[nodiscard]] std::uintptr_t address(const char* symbol) const;
  [[nodiscard]] std::uintptr_t start() const;
  [[nodiscard]] std::string path() const;

  template <typename Function>
  [[nodiscard]] Function* function(const char* symbol) const {
    return reinterpret_cast<Function*>(address(symbol));
  }

 private:
  void* handle_;
};

/// The unwinder on the main thread of this process, with a cache of its own and a view of the modules that a test may
/// change before the first walk. It has no libunwind unless the test loads it.
class Unwinder {
 public:
  Unwinder();

  /// Takes away the unwind tables of the module at `address`, but for the functions that hold one of `spared`.
  void hide_tables(std::uintptr_t address, const Addresses& spared = {});
  /// Lets the module at `address` take the fast path of those that were loaded with the program.
  void make_permanent(std::uintptr_t address) { changed(address).image.permanent = true; }

  void allow_runs(bool allows_runs) { allows_runs_ = allows_runs; }

  void walk(unwind::Trace& trace, const mcontext_t& start, std::size_t max_frames = unwind::no_frame_limit) noexcept;

  [[nodiscard]] stack::CodeMap& code() { return *code_; }

 private:
  struct Changed {
    os::CodeImage image;
    std::vector<os::CodeImage::IndexEntry> index;
  };

  Changed& changed(std::uintptr_t address);
  static const os::CodeImage* find_code(void* self, std::uintptr_t address, bool may_be_junk) noexcept;

  std::unique_ptr<stack::CodeMap> code_ = std::make_unique<stack::CodeMap>();
  std::map<std::uint16_t, Changed> changed_;
  unwind::StackBounds bounds_;
  bool allows_runs_ = false;
};

/// With each recursion run replaced by its frames.
[[nodiscard]] Addresses addresses_of(const unwind::Trace& trace);

/// What backtrace(3) gives the caller, without the caller's own frame.
[[nodiscard]] Addresses callers_by_libc();

/// As `libc.so.6+0x1234`.
[[nodiscard]] std::string describe(std::uintptr_t address);

}  // namespace profrt::tests
