#include "runtime/libc/loader.h"

#include <dlfcn.h>

#include <cerrno>

#include "runtime/libc/musl/loader_list.h"
#include "runtime/os/dynamic_section.h"

namespace profrt::libc {
namespace {

void* find_first(const link_map* last, std::string_view name) noexcept {
  void* address = nullptr;
  find_object(last, [&](const link_map& object) { return (address = find_symbol_in(object, name)) != nullptr; });
  return address;
}

}  // namespace

bool is_permanent(const os::ElfImage& image) noexcept {
  const link_map* const last = last_permanent_object();
  if (last == nullptr) return image.bias == main_image().bias;
  const Elf64_Dyn* const dynamic = os::DynamicSection::entries_of(image);
  return find_object(last, [&](const link_map& object) { return object.l_ld == dynamic; }) != nullptr;
}

void* find_permanent_symbol(std::string_view name) noexcept { return find_first(last_permanent_object(), name); }

/// All of musl is one permanent library, so later ones need no search.
void* find_next_symbol(std::string_view name) noexcept {
  const Elf64_Dyn* const own = os::DynamicSection::entries_of(own_image());
  void* next = nullptr;
  bool has_passed_own = false;
  find_object(last_permanent_object(), [&](const link_map& object) {
    has_passed_own |= object.l_ld == own;
    void* const address = object.l_ld != own ? find_symbol_in(object, name) : nullptr;
    if (address != nullptr) next = address;
    return address != nullptr && has_passed_own;
  });
  return next;
}

void* find_symbol(std::string_view name) noexcept { return find_first(last_settled_object(), name); }

/// dl_iterate_phdr waits for a dlopen that is under way, so it shows only settled objects.
void visit_objects(void (*visit)(const LoadedObject&, void*), void* context) noexcept {
  if (first_object() == nullptr) return;
  auto visit_one = [&](const dl_phdr_info& object) {
    const os::ElfImage image{object.dlpi_addr, {object.dlpi_phdr, object.dlpi_phnum}};
    visit({image, object.dlpi_name != nullptr ? object.dlpi_name : ""}, context);
  };
  const auto on_object = [](dl_phdr_info* object, std::size_t, void* stored) {
    (*static_cast<decltype(visit_one)*>(stored))(*object);
    return 0;
  };
  dl_iterate_phdr(on_object, &visit_one);
}

std::optional<os::ElfImage> open_library(const char* name) noexcept {
  const auto open = reinterpret_cast<decltype(&dlopen)>(find_permanent_symbol("dlopen"));
  const auto take_error = reinterpret_cast<decltype(&dlerror)>(find_permanent_symbol("dlerror"));
  if (open == nullptr || take_error == nullptr) return std::nullopt;
  const int saved = errno;
  const auto* const library = static_cast<const link_map*>(open(name, RTLD_NOW | RTLD_LOCAL));
  if (library == nullptr) take_error();
  errno = saved;

  std::optional<os::ElfImage> image;
  for_each_object([&](const LoadedObject& object) {
    if (library != nullptr && object.image.bias == library->l_addr) image = object.image;
  });
  return image;
}

/// musl unloads no library.
void pin_own_library() noexcept {}

std::uintptr_t dynamic_section_of(void* handle) noexcept {
  const link_map* const found =
      find_object(last_settled_object(), [&](const link_map& object) { return &object == handle; });
  return found != nullptr ? reinterpret_cast<std::uintptr_t>(found->l_ld) : 0;
}

}  // namespace profrt::libc
