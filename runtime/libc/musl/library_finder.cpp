#include "runtime/libc/loader.h"
#include "runtime/libc/musl/loader_list.h"
#include "runtime/os/dynamic_section.h"

namespace profrt::libc {
namespace {

/// A library's header is at its bias, and its code lies between that and its dynamic section.
std::optional<LoadedObject> library_of(const link_map& object) noexcept {
  if (object.l_addr == 0 || !os::is_readable(object.l_addr)) return std::nullopt;
  const std::optional<os::ElfImage> image = os::ElfImage::at(object.l_addr);
  if (!image || image->bias != object.l_addr || os::DynamicSection::entries_of(*image) != object.l_ld)
    return std::nullopt;
  return LoadedObject{*image, object.l_name != nullptr ? object.l_name : ""};
}

/// For a library that is there for good, since it has live code, but that nobody saw before another dlopen began. That
/// one's objects may be freed at any moment, so no link is followed unchecked, and only code can match.
std::optional<LoadedObject> find_unsettled(const link_map& last_settled, std::uintptr_t address) noexcept {
  auto place = reinterpret_cast<std::uintptr_t>(__atomic_load_n(&last_settled.l_next, __ATOMIC_ACQUIRE));
  for (int links_left = 1 << 16; place != 0 && links_left > 0; --links_left) {
    link_map object;
    if (!os::copy_by_kernel(&object, place, sizeof object)) break;
    if (object.l_addr <= address && address < reinterpret_cast<std::uintptr_t>(object.l_ld)) return library_of(object);
    place = reinterpret_cast<std::uintptr_t>(object.l_next);
  }
  return std::nullopt;
}

}  // namespace

std::optional<LoadedObject> LibraryFinder::find(std::uintptr_t address, bool) noexcept {
  const link_map* const last = last_settled_object();
  if (last == nullptr) return std::nullopt;
  const link_map* nearest = nullptr;
  find_object(last, [&](const link_map& object) {
    if (object.l_addr <= address && (nearest == nullptr || object.l_addr > nearest->l_addr)) nearest = &object;
    return false;
  });
  const std::optional<LoadedObject> library = nearest != nullptr ? library_of(*nearest) : std::nullopt;
  return library && library->image.extent().contains(address) ? library : find_unsettled(*last, address);
}

}  // namespace profrt::libc
