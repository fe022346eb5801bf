#include "runtime/modules/module_table.h"

#include <cstring>

#include "format/hash.h"
#include "runtime/libc/loader.h"
#include "runtime/modules/module_file.h"
#include "runtime/os/file.h"
#include "runtime/os/scratch_stack.h"
#include "runtime/os/time.h"
#include "runtime/sandbox/needs.h"
#include "runtime/sandbox/probe.h"

namespace profrt::modules {
namespace {

std::uint64_t signature_of(const os::ElfImage& image, const char* name) noexcept {
  std::uint64_t hash = image.bias;
  const auto add = [&](const void* data, std::size_t size) { hash = format::hash_bytes(data, size, hash); };
  add(name, std::strlen(name));
  if (const os::Bytes id = image.build_id(); !id.empty()) {
    add(id.data(), id.size());
    return hash;
  }
  // The header says where the section table is, which moves with the size of the symbols and debug information.
  add(reinterpret_cast<const void*>(image.extent().low), sizeof(Elf64_Ehdr));
  add(image.segments.data(), image.segments.size_bytes());
  if (const Elf64_Phdr* index = image.find_segment(PT_GNU_EH_FRAME)) {
    add(reinterpret_cast<const void*>(image.range_of(*index).low), std::min<std::size_t>(index->p_memsz, 256));
  }
  return hash;
}

constexpr std::uint64_t no_file_stamp = 2;

[[gnu::noinline]] bool find_mapped_status(const os::ElfImage& image, const char* name,
                                          std::optional<struct stat>& status) noexcept {
  base::Path path;
  find_mapped_path(image, path);
  status = os::status_of(path.view().empty() ? name : path.c_str());
  return true;
}

/// Changes with the file that the library was loaded from. Never 0.
std::uint64_t file_stamp_of(const os::ElfImage& image, const char* name) noexcept {
  sandbox::look_for_new_filters();
  if (!sandbox::can(sandbox::Need::inspecting_files)) return no_file_stamp;
  std::optional<struct stat> status;
  if (is_fixed_name(name)) {
    status = os::status_of(name);
  } else {
    (void)os::on_scratch_stack([&] { return find_mapped_status(image, name, status); });
  }
  if (!status) return no_file_stamp;
  const std::uint64_t facts[] = {status->st_dev, status->st_ino, os::to_ns(status->st_mtim)};
  return format::hash_bytes(facts, sizeof facts, 0) | 1;
}

/// A file that is laid out for larger pages than the kernel's has a gap after its code. If the kernel itself loads the
/// file, it puts the vDSO and later mappings there.
os::AddressRange own_extent(const os::ElfImage& image) noexcept {
  os::AddressRange extent = image.extent();
  if constexpr (arch::has_large_pages) {
    for (const Elf64_Phdr& segment : image.segments) {
      if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) extent.high = image.range_of(segment).high;
    }
  }
  return extent;
}

}  // namespace

std::optional<ModuleTable::Located> ModuleTable::locate(std::uintptr_t address, bool may_be_junk) noexcept {
  const std::optional<os::ElfImage> vdso = libc::vdso_image();
  if (vdso && vdso->extent().contains(address)) return Located{*vdso, "", Module::Kind::vdso};
  // The main program's segments need not be contiguous, which the loader's answer does not allow for.
  const os::ElfImage program = libc::main_image();
  if (program.extent().contains(address)) return Located{program, "", Module::Kind::main_program};

  const std::optional<libc::LoadedObject> library = libraries_.find(address, may_be_junk);
  return library ? std::optional(Located{library->image, library->name}) : std::nullopt;
}

bool ModuleTable::is_superseded(std::uint16_t id, const Located& located) noexcept {
  Provenance& provenance = provenances_[id - 1];
  if (provenance.file_stamp == 0) return false;
  const std::uint32_t unloadings = unloadings_.load(std::memory_order_relaxed);
  if (!provenance.is_superseded && provenance.unloadings_seen != unloadings) {
    if (file_stamp_of(located.image, located.name) != provenance.file_stamp) provenance.is_superseded = true;
    provenance.unloadings_seen = unloadings;
  }
  return provenance.is_superseded;
}

void ModuleTable::note_unloading(const Module* untraceable) noexcept {
  ++unloadings_;
  if (untraceable != nullptr && !os::is_readable(untraceable->extent.low))
    provenances_[untraceable->code.id - 1].is_superseded = true;
}

bool ModuleTable::is_traceable(const Module& module) const noexcept {
  return provenances_[module.code.id - 1].file_stamp != no_file_stamp;
}

bool ModuleTable::is_loaded(const Module& module) noexcept {
  if (module.code.permanent) return os::is_readable(module.extent.low);
  const std::optional<Located> located = locate(module.extent.low, true);
  return located && signature_of(located->image, located->name) == module.signature &&
         !is_superseded(module.code.id, *located);
}

const Module* ModuleTable::intern(const Located& located, Indexer index) noexcept {
  const std::uint64_t signature = signature_of(located.image, located.name);
  std::uint16_t new_id = 0;
  for (std::size_t place = signature;; ++place) {
    std::atomic<std::uint16_t>& slot = by_signature_[place % by_signature_.size()];
    std::uint16_t id = slot.load(std::memory_order_acquire);
    if (id == 0 && new_id == 0) {
      const std::size_t number = count_.fetch_add(1, std::memory_order_relaxed);
      if (number >= capacity) return nullptr;
      new_id = static_cast<std::uint16_t>(number + 1);
      Module& module = modules_[number];
      module.code.elf = located.image;
      module.code.id = new_id;
      module.code.permanent = located.kind != Module::Kind::library || libc::is_permanent(located.image);
      module.extent = own_extent(located.image);
      module.kind = located.kind;
      module.signature = signature;
      if (!module.code.permanent && located.image.build_id().empty()) {
        provenances_[number].unloadings_seen = unloadings_.load();
        provenances_[number].file_stamp = file_stamp_of(located.image, located.name);
      }
      index(module);
    }
    if (id == 0 && slot.compare_exchange_strong(id, new_id, std::memory_order_acq_rel)) break;
    if (by_id(id).signature == signature && !is_superseded(id, located)) return &by_id(id);
  }

  if (by_id(new_id).code.permanent) {
    for (std::atomic<std::uint16_t>& slot : permanent_) {
      std::uint16_t empty = 0;
      if (slot.compare_exchange_strong(empty, new_id, std::memory_order_release)) break;
    }
  }
  return &by_id(new_id);
}

const Module* ModuleTable::find(std::uintptr_t address, bool may_be_junk, Indexer index) noexcept {
  for (const std::atomic<std::uint16_t>& slot : permanent_) {
    const std::uint16_t id = slot.load(std::memory_order_acquire);
    if (id == 0) break;
    if (by_id(id).extent.contains(address)) return &by_id(id);
  }
  const std::optional<Located> located = locate(address, may_be_junk);
  return located ? intern(*located, index) : nullptr;
}

const char* ModuleTable::name_at(std::uintptr_t address) noexcept {
  const std::optional<Located> located = locate(address, false);
  return located ? located->name : "";
}

}  // namespace profrt::modules
