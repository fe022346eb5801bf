#include "runtime/engines/heap/hooks/operator_hooks.h"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/engines/heap/hooks/hook_notes.h"
#include "runtime/libc/loader.h"
#include "runtime/os/dynamic_section.h"

namespace profrt::heap {
namespace {

constexpr std::size_t new_count = 8;
constexpr std::array<std::string_view, 20> operator_names = {"_Znwm",
                                                             "_Znam",
                                                             "_ZnwmRKSt9nothrow_t",
                                                             "_ZnamRKSt9nothrow_t",
                                                             "_ZnwmSt11align_val_t",
                                                             "_ZnamSt11align_val_t",
                                                             "_ZnwmSt11align_val_tRKSt9nothrow_t",
                                                             "_ZnamSt11align_val_tRKSt9nothrow_t",
                                                             "_ZdlPv",
                                                             "_ZdaPv",
                                                             "_ZdlPvm",
                                                             "_ZdaPvm",
                                                             "_ZdlPvRKSt9nothrow_t",
                                                             "_ZdaPvRKSt9nothrow_t",
                                                             "_ZdlPvSt11align_val_t",
                                                             "_ZdaPvSt11align_val_t",
                                                             "_ZdlPvmSt11align_val_t",
                                                             "_ZdaPvmSt11align_val_t",
                                                             "_ZdlPvSt11align_val_tRKSt9nothrow_t",
                                                             "_ZdaPvSt11align_val_tRKSt9nothrow_t"};

/// Every operator takes at most three words, and ignores any more. Exceptions pass through the hooks.
using Operator = void* (*)(std::uintptr_t, std::uintptr_t, std::uintptr_t);
constinit std::array<Operator, operator_names.size()> originals{};

template <std::size_t Index>
void* hook(std::uintptr_t first, std::uintptr_t second, std::uintptr_t third) {
  if (Index >= new_count) note_free(reinterpret_cast<void*>(first));
  if (Index >= new_count || !is_on()) return originals[Index](first, second, third);
  hook_thread.last_block = nullptr;
  void* const block = originals[Index](first, second, third);
  // On its slow path the allocator may have gone through malloc, or another operator.
  return block == hook_thread.last_block ? block : note_allocation(block, first);
}

constexpr auto hooks = []<std::size_t... Index>(std::index_sequence<Index...>) {
  return std::array<Operator, sizeof...(Index)>{hook<Index>...};
}(std::make_index_sequence<operator_names.size()>());

void redirect(const libc::LoadedObject& object) noexcept {
  os::DynamicSection(object.image).for_each_import([&](const char* name, std::uintptr_t slot) {
    if (name[0] != '_') return;
    const std::size_t index = std::ranges::find(operator_names, std::string_view(name)) - operator_names.begin();
    if (index < originals.size() && originals[index] != nullptr)
      os::redirect_import(object.image, slot, reinterpret_cast<std::uintptr_t>(hooks[index]));
  });
}

}  // namespace

void hook_allocators_operators() noexcept {
  const auto next_malloc = reinterpret_cast<std::uintptr_t>(libc::find_next_symbol("malloc"));
  bool has_operators = false;
  libc::for_each_object([&](const libc::LoadedObject& object) {
    if (!object.image.extent().contains(next_malloc)) return;
    const os::DynamicSection allocator(object.image);
    for (std::size_t index = 0; index < originals.size(); ++index) {
      void* const own = allocator.find_symbol(operator_names[index]);
      if (own == nullptr || own != libc::find_permanent_symbol(operator_names[index])) continue;
      originals[index] = reinterpret_cast<Operator>(own);
      has_operators = true;
    }
  });
  if (has_operators) libc::for_each_object(redirect);
}

}  // namespace profrt::heap
