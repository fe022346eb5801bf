#include "runtime/libc/loader.h"

#include <dlfcn.h>

#include <cerrno>

#include "runtime/libc/glibc/libc_names.h"
#include "runtime/libc/glibc/loader_list.h"
#include "runtime/os/dynamic_section.h"
#include "runtime/os/proc.h"

namespace profrt::libc {
namespace {

/// Calls `visit(object)` from the start of the list up to and including `last`, or to the end, until it returns false.
template <typename Visit>
void walk_list(const link_map* last, Visit visit) noexcept {
  for (const link_map* object = first_object(); object != nullptr; object = object->l_next) {
    if (!visit(*object) || object == last) return;
  }
}

/// A fork can catch another thread in the middle of dlopen or dlclose. In the child, nobody will ever finish that
/// change or release its lock.
bool is_loader_stuck() noexcept {
  const r_debug* state = loader_state();
  if (state == nullptr || state->r_state == r_debug::RT_CONSISTENT) return false;
  int threads = 0;
  os::for_each_thread([&](std::uint32_t) { ++threads; });
  return threads == 1 && state->r_state != r_debug::RT_CONSISTENT;
}

/// Runs `work(last)` while the list up to `last` cannot change. That is null, for the whole list, under the lock that
/// dl_iterate_phdr holds. An uncontended lock makes no system call.
template <typename Work>
void with_stable_list(Work work) noexcept {
  const link_map* const permanent = last_permanent_object();
  if (permanent == nullptr) return;
  if (__atomic_load_n(&permanent->l_next, __ATOMIC_RELAXED) == nullptr || is_loader_stuck()) return work(permanent);
  const auto run_once = [](dl_phdr_info*, std::size_t, void* stored) {
    (*static_cast<Work*>(stored))(nullptr);
    return 1;
  };
  dl_iterate_phdr(run_once, &work);
}

void* find_first(const link_map* last, std::string_view name) noexcept {
  void* address = nullptr;
  walk_list(last, [&](const link_map& object) { return (address = find_symbol_in(object, name)) == nullptr; });
  return address;
}

struct NextSymbol {
  void* address = nullptr;
  bool has_passed_own = false;
};

NextSymbol find_next(const link_map* last, std::string_view name) noexcept {
  const Elf64_Dyn* const own = os::DynamicSection::entries_of(own_image());
  NextSymbol next;
  walk_list(last, [&](const link_map& object) {
    next.has_passed_own |= object.l_ld == own;
    void* const address = object.l_ld != own ? find_symbol_in(object, name) : nullptr;
    if (address != nullptr) next.address = address;
    return address == nullptr || !next.has_passed_own;
  });
  return next;
}

/// False in a library that dlmopen loaded, which has a libc of its own and is not on the list.
bool uses_programs_libc() noexcept { return find_permanent_symbol("__clone") == reinterpret_cast<void*>(__clone); }

/// For a library that dlmopen or a static program loaded. Its libc is on no list that we have, but begins with a
/// header.
void* find_in_own_libc(std::string_view name) noexcept {
  if (is_in_main_program()) return nullptr;
  const std::uintptr_t size = os::page_size();
  for (std::uintptr_t page = os::round_down(reinterpret_cast<std::uintptr_t>(__clone), size);; page -= size) {
    // Only a few old linkers leave a gap, but a seccomp filter may keep us from asking.
    if (os::may_call(SYS_rt_sigprocmask, ~0, page, nullptr, 8) && !os::is_readable(page)) continue;
    if (const auto image = os::ElfImage::at(page)) return os::DynamicSection(*image).find_symbol(name);
  }
}

const link_map* call_dlopen(const char* name, int flags) noexcept {
  const auto open = reinterpret_cast<decltype(&dlopen)>(find_symbol("dlopen"));
  const auto take_error = reinterpret_cast<decltype(&dlerror)>(find_symbol("dlerror"));
  if (open == nullptr || take_error == nullptr || is_loader_stuck()) return nullptr;
  const int saved = errno;
  void* const handle = open(name, flags);
  if (handle == nullptr) take_error();
  errno = saved;
  return static_cast<const link_map*>(handle);
}

}  // namespace

bool is_permanent(const os::ElfImage& image) noexcept {
  const link_map* const last = last_permanent_object();
  if (last == nullptr) return image.bias == main_image().bias;
  const Elf64_Dyn* const dynamic = os::DynamicSection::entries_of(image);
  bool is_found = false;
  walk_list(last, [&](const link_map& object) { return !(is_found = object.l_ld == dynamic); });
  return is_found;
}

void* find_permanent_symbol(std::string_view name) noexcept {
  const link_map* const last = last_permanent_object();
  return last != nullptr ? find_first(last, name) : nullptr;
}

void* find_next_symbol(std::string_view name) noexcept {
  const link_map* const permanent = last_permanent_object();
  if (permanent == nullptr) return find_in_own_libc(name);
  NextSymbol next = find_next(permanent, name);
  if (next.address != nullptr && (next.has_passed_own || uses_programs_libc())) return next.address;
  with_stable_list([&](const link_map* last) { next = find_next(last, name); });
  return next.has_passed_own ? next.address : find_in_own_libc(name);
}

void* find_symbol(std::string_view name) noexcept {
  void* address = find_permanent_symbol(name);
  if (address == nullptr) with_stable_list([&](const link_map* last) { address = find_first(last, name); });
  return address;
}

void visit_objects(void (*visit)(const LoadedObject&, void*), void* context) noexcept {
  if (first_object() == nullptr) return;
  auto* const find_object = reinterpret_cast<FindObject*>(find_permanent_symbol(find_object_name));
  auto visit_if_relocated = [&](const os::ElfImage& image, const char* name) {
    // dlopen lists a library before it relocates it, and tells _dl_find_object only afterwards.
    FoundObject found;
    if (find_object == nullptr || is_permanent(image) || find_object(image.extent().low, &found) == 0)
      visit({image, name != nullptr ? name : ""}, context);
  };
  // This shows only the caller's namespace, but has the images at hand.
  if (uses_programs_libc() && !is_loader_stuck()) {
    const auto on_object = [](dl_phdr_info* object, std::size_t, void* stored) {
      const os::ElfImage image{object->dlpi_addr, {object->dlpi_phdr, object->dlpi_phnum}};
      (*static_cast<decltype(visit_if_relocated)*>(stored))(image, object->dlpi_name);
      return 0;
    };
    dl_iterate_phdr(on_object, &visit_if_relocated);
    return;
  }
  with_stable_list([&](const link_map* last) {
    walk_list(last, [&](const link_map& object) {
      if (const std::optional<os::ElfImage> image = image_of(object)) visit_if_relocated(*image, object.l_name);
      return true;
    });
  });
}

std::optional<os::ElfImage> open_library(const char* name) noexcept {
  const link_map* const object = call_dlopen(name, RTLD_NOW | RTLD_LOCAL);
  return object != nullptr ? image_of(*object) : std::nullopt;
}

void pin_own_library() noexcept {
  const os::ElfImage own = own_image();
  if (is_permanent(own)) return;
  const char* name = nullptr;
  for_each_object([&](const LoadedObject& object) {
    if (object.image.bias == own.bias) name = object.name;
  });
  if (name != nullptr) call_dlopen(name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

std::uintptr_t dynamic_section_of(void* handle) noexcept {
  const auto object = reinterpret_cast<std::uintptr_t>(handle);
  return os::is_readable(object, sizeof(link_map)) ? os::peek(object + offsetof(link_map, l_ld)) : 0;
}

}  // namespace profrt::libc
