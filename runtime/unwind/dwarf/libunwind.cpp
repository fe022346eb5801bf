#include "runtime/unwind/dwarf/libunwind.h"

#include "runtime/unwind/rule.h"

#if __has_include(PROFRT_LIBUNWIND_HEADER)

#include PROFRT_LIBUNWIND_HEADER

#include <cerrno>

#include "runtime/libc/loader.h"
#include "runtime/os/dynamic_section.h"
#include "runtime/os/signal_set.h"
#include "runtime/os/try_lock.h"

// libunwind's names are macros, which add the CPU's.
#define PROFRT_QUOTE(name) #name
#define PROFRT_EXPANDED(name) PROFRT_QUOTE(name)

namespace profrt::unwind {

struct Libunwind::Library {
  unw_addr_space_t address_space;
  decltype(&unw_init_remote) init_remote;
  decltype(&unw_step) step;
  decltype(&unw_get_reg) get_reg;
  int (*search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t*, unw_proc_info_t*, int, void*);
};

namespace {

/// The argument of every accessor.
struct Request {
  const Libunwind::Library& library;
  const os::CodeImage& image;
  std::uintptr_t inside;
  const arch::Registers& registers;
  CheckedMemory& memory;
  /// An expression can loop for ever, but not without reading itself.
  int reads_left = 100'000;
};

int find_proc_info(unw_addr_space_t space, unw_word_t address, unw_proc_info_t* info, int need_unwind_info,
                   void* argument) {
  const Request& request = *static_cast<Request*>(argument);
  unw_dyn_info_t table{};
  table.format = UNW_INFO_FORMAT_REMOTE_TABLE;
  table.start_ip = request.image.elf.extent().low;
  table.end_ip = request.image.elf.extent().high;
  table.u.rti.segbase = request.image.index_base;
  table.u.rti.table_data = reinterpret_cast<unw_word_t>(request.image.index.data());
  table.u.rti.table_len = request.image.index.size_bytes() / sizeof(unw_word_t);
  if (address < table.start_ip || address >= table.end_ip) return -UNW_EINVAL;
  const int result = request.library.search_unwind_table(space, address, &table, info, need_unwind_info, argument);
  // On "no information" libunwind would go on to guess.
  return result == -UNW_ENOINFO ? -UNW_EINVAL : result;
}

int access_mem(unw_addr_space_t, unw_word_t address, unw_word_t* value, int write, void* argument) {
  Request& request = *static_cast<Request*>(argument);
  if (write != 0 || request.reads_left-- <= 0) return -UNW_EINVAL;
  const auto word = request.image.frames.contains(address, 8) ? os::peek(address) : request.memory.word(address);
  *value = word.value_or(0);
  return word ? 0 : -UNW_EINVAL;
}

int access_reg(unw_addr_space_t, unw_regnum_t number, unw_word_t* value, int write, void* argument) {
  const Request& request = *static_cast<Request*>(argument);
  const auto known = number == arch::dwarf::pc ? request.inside : request.registers.get(number);
  if (write != 0 || !known) return -UNW_EBADREG;
  *value = *known;
  return 0;
}

template <typename Function>
bool bind(Function& function, const os::DynamicSection& symbols, const char* name) noexcept {
  function = reinterpret_cast<Function>(symbols.find_symbol(name));
  return function != nullptr;
}

/// 0 if the image does not import it.
std::uintptr_t import_slot(const os::ElfImage& image, std::string_view wanted) noexcept {
  std::uintptr_t slot = 0;
  os::DynamicSection(image).for_each_import([&](std::string_view name, std::uintptr_t place) {
    if (name == wanted) slot = place;
  });
  return slot;
}

int refuse_pipe(int*, int) { return -1; }

/// Before 1.8, libunwind opens a pipe as it initializes, and keeps it. Only its local interface uses that, and opens
/// one by itself if the first attempt failed. So for the length of `work`, its own import of pipe2 fails.
template <typename Work>
bool without_pipe(const os::ElfImage& image, Work work) noexcept {
  const std::uintptr_t slot = import_slot(image, "pipe2");
  const std::uintptr_t original = slot != 0 ? os::peek(slot) : 0;
  if (slot != 0 && !os::overwrite(image, slot, reinterpret_cast<std::uintptr_t>(refuse_pipe))) return false;
  work();
  if (slot != 0) os::overwrite(image, slot, original);
  return true;
}

int change_real_mask(int how, const sigset_t* wanted, sigset_t* before) {
  return os::syscall(SYS_rt_sigprocmask, how, wanted, before, sizeof(os::SignalSet)) == 0 ? 0 : -1;
}

/// libunwind blocks all signals around its allocator's lock. Our hook of sigprocmask would keep the sampling signal
/// unblocked, even inside its handler, and a second walk would start in the middle of the first.
bool bypass_mask_hook(const os::ElfImage& image) noexcept {
  const std::uintptr_t slot = import_slot(image, "sigprocmask");
  return slot == 0 || os::overwrite(image, slot, reinterpret_cast<std::uintptr_t>(change_real_mask));
}

}  // namespace

void Libunwind::load() noexcept {
  if (library_.load() != nullptr) return;
  const std::optional<os::ElfImage> image = libc::open_library("libunwind-" PROFRT_EXPANDED(UNW_TARGET) ".so.8");
  if (!image || !bypass_mask_hook(*image)) return;

  // Static, so that a leak checker finds the pointer to the address space.
  static constinit Library library{};
  const os::DynamicSection symbols(*image);
  decltype(&unw_create_addr_space) create_address_space = nullptr;
  decltype(&unw_set_caching_policy) set_caching_policy = nullptr;
  if (!bind(create_address_space, symbols, PROFRT_EXPANDED(unw_create_addr_space)) ||
      !bind(set_caching_policy, symbols, PROFRT_EXPANDED(unw_set_caching_policy)) ||
      !bind(library.init_remote, symbols, PROFRT_EXPANDED(unw_init_remote)) ||
      !bind(library.step, symbols, PROFRT_EXPANDED(unw_step)) ||
      !bind(library.get_reg, symbols, PROFRT_EXPANDED(unw_get_reg)) ||
      !bind(library.search_unwind_table, symbols, PROFRT_EXPANDED(UNW_OBJ(dwarf_search_unwind_table)))) {
    return;
  }

  unw_accessors_t accessors{};
  accessors.find_proc_info = find_proc_info;
  accessors.put_unwind_info = [](unw_addr_space_t, unw_proc_info_t*, void*) {};
  accessors.get_dyn_info_list_addr = [](unw_addr_space_t, unw_word_t*, void*) { return -int{UNW_ENOINFO}; };
  accessors.access_mem = access_mem;
  accessors.access_reg = access_reg;
  library.address_space = create_address_space(&accessors, 0);
  if (library.address_space == nullptr) return;
  // Its cache would not notice that a library has been replaced.
  const bool is_ready = without_pipe(*image, [&] { set_caching_policy(library.address_space, UNW_CACHE_NONE); });
  if (is_ready) library_.store(&library);
}

std::optional<arch::Registers> Libunwind::step(const os::CodeImage& image, std::uintptr_t inside,
                                               const arch::Registers& callee, CheckedMemory& memory) noexcept {
  const Library* library = library_.load();
  const os::TryLock lock(in_use_);
  if (library == nullptr || !lock) return std::nullopt;

  const int saved = errno;
  Request request{*library, image, inside, callee, memory};
  unw_cursor_t cursor;
  arch::Registers caller;
  if (library->init_remote(&cursor, library->address_space, &request) == 0 && library->step(&cursor) > 0) {
    for (unsigned number = 0; number < arch::context_register_count; ++number) {
      unw_word_t value = 0;
      if (library->get_reg(&cursor, static_cast<unw_regnum_t>(number), &value) == 0) caller.set(number, value);
    }
  }
  errno = saved;
  return caller.get(arch::dwarf::pc) && caller.get(arch::dwarf::sp) ? std::optional(caller) : std::nullopt;
}

}  // namespace profrt::unwind

#else

namespace profrt::unwind {

void Libunwind::load() noexcept {}

std::optional<arch::Registers> Libunwind::step(const os::CodeImage&, std::uintptr_t, const arch::Registers&,
                                               CheckedMemory&) noexcept {
  return std::nullopt;
}

}  // namespace profrt::unwind

#endif
