#include "tests/unit/runtime/walks.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/format.h>
#include <link.h>

#include <filesystem>
#include <stdexcept>

#include "runtime/unwind/dwarf/eh_frame.h"

extern "C" void* __libc_stack_end;  // NOLINT(bugprone-reserved-identifier, readability-identifier-naming)

namespace profrt::tests {

Library::Library(const std::string& name) : handle_(dlopen(name.c_str(), RTLD_LAZY)) {
  if (handle_ == nullptr) throw std::runtime_error(dlerror());
}

Library::~Library() { dlclose(handle_); }

std::uintptr_t Library::address(const char* symbol) const {
  void* found = dlsym(handle_, symbol);
  if (found == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<std::uintptr_t>(found);
}

std::uintptr_t Library::start() const { return static_cast<const link_map*>(handle_)->l_addr; }

std::string Library::path() const { return static_cast<const link_map*>(handle_)->l_name; }

Unwinder::Unwinder() {
  code_->initial_sp = reinterpret_cast<std::uintptr_t>(__libc_stack_end);
  bounds_.set_top(code_->initial_sp + 8);
}

Unwinder::Changed& Unwinder::changed(std::uintptr_t address) {
  const os::CodeImage& image = code_->find(address, false)->code;
  return changed_.try_emplace(image.id, Changed{image, {}}).first->second;
}

void Unwinder::hide_tables(std::uintptr_t address, const Addresses& spared) {
  auto& [image, index] = changed(address);
  for (const os::CodeImage::IndexEntry entry : image.index) {
    const std::optional<unwind::Fde> function = unwind::parse_fde(image.frames, image.index_base + entry.fde);
    if (function && std::ranges::any_of(spared, [&](std::uintptr_t pc) { return function->code.contains(pc - 1); }))
      index.push_back(entry);
  }
  image.index = index;
}

const os::CodeImage* Unwinder::find_code(void* self, std::uintptr_t address, bool may_be_junk) noexcept {
  Unwinder& unwinder = *static_cast<Unwinder*>(self);
  const modules::Module* module = unwinder.code_->find(address, may_be_junk);
  if (module == nullptr) return nullptr;
  const auto found = unwinder.changed_.find(module->code.id);
  return found != unwinder.changed_.end() ? &found->second.image : &module->code;
}

void Unwinder::walk(unwind::Trace& trace, const mcontext_t& start, std::size_t max_frames) noexcept {
  unwind::Environment environment = code_->environment();
  environment.find_code = {find_code, this};
  environment.allows_runs = allows_runs_;
  unwind::walk(trace, environment, bounds_.reach(arch::sp_of(start)), start, max_frames);
}

Addresses addresses_of(const unwind::Trace& trace) {
  Addresses addresses;
  for (const unwind::CodeAddress frame : trace.frames()) {
    const std::uintptr_t address = frame.is_recursion_run() ? addresses.back() : frame.address();
    addresses.insert(addresses.end(), frame.frame_count(), address);
  }
  return addresses;
}

[[gnu::noinline]] Addresses callers_by_libc() {
  Addresses addresses;
  for (int room = 0; std::ssize(addresses) == room;) {
    addresses.resize(room = 16 * room + 4096);
    addresses.resize(backtrace(reinterpret_cast<void**>(addresses.data()), room));
  }
  const auto caller = std::ranges::find(addresses, reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)));
  return {caller + 1, addresses.end()};
}

std::string describe(std::uintptr_t address) {
  Dl_info info{};
  if (dladdr(reinterpret_cast<void*>(address), &info) == 0) return fmt::format("{:#x}", address);
  return fmt::format("{}+{:#x}", std::filesystem::path(info.dli_fname).filename().string(),
                     address - reinterpret_cast<std::uintptr_t>(info.dli_fbase));
}

}  // namespace profrt::tests
