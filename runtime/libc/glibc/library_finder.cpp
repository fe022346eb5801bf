#include "runtime/libc/glibc/loader_list.h"
#include "runtime/libc/loader.h"

namespace profrt::libc {
namespace {

bool can_read(const link_map* object) noexcept {
  return object != nullptr && os::is_readable(reinterpret_cast<std::uintptr_t>(object), sizeof *object);
}

/// For glibc before 2.35. Another thread may be changing the list, so no link is followed unchecked.
const link_map* search_list(std::uintptr_t address) noexcept {
  const link_map* nearest = nullptr;
  int links_left = 1 << 16;
  for (const link_map* object = first_object(); can_read(object) && links_left-- > 0; object = object->l_next) {
    if (object->l_addr <= address && (nearest == nullptr || object->l_addr > nearest->l_addr)) nearest = object;
  }
  if (nearest == nullptr) return nullptr;
  // Code comes before the dynamic section. An address beyond it may be in generated code, which keeps no library
  // loaded, so the one below it must be left alone while the loader is unmapping.
  const bool is_inside = address < reinterpret_cast<std::uintptr_t>(nearest->l_ld);
  return is_inside || loader_state()->r_state != r_debug::RT_DELETE ? nearest : nullptr;
}

}  // namespace

std::optional<LoadedObject> LibraryFinder::find(std::uintptr_t address, bool may_be_junk) noexcept {
  if (!has_looked_for_shortcut_.load(std::memory_order_acquire)) {
    shortcut_.store(find_permanent_symbol(find_object_name), std::memory_order_relaxed);
    has_looked_for_shortcut_.store(true, std::memory_order_release);
  }
  const link_map* object = nullptr;
  std::optional<os::ElfImage> image;
  if (auto* const find_object = reinterpret_cast<FindObject*>(shortcut_.load(std::memory_order_relaxed))) {
    FoundObject found;
    // dlclose unmaps a library before it takes it off this list.
    if (find_object(address, &found) != 0 || (may_be_junk && !os::is_readable(found.map_start))) return std::nullopt;
    object = found.object;
    image = os::ElfImage::at(found.map_start);
  } else {
    object = search_list(address);
  }
  if (!image && object != nullptr) image = image_of(*object);
  if (!image || object == nullptr || !image->extent().contains(address)) return std::nullopt;
  const char* const name = object->l_name;
  return LoadedObject{*image, name != nullptr ? name : ""};
}

}  // namespace profrt::libc
