#include "runtime/recording/module_log.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "runtime/modules/loaded_functions.h"
#include "runtime/os/scratch_stack.h"
#include "runtime/os/time.h"
#include "runtime/os/try_lock.h"
#include "runtime/recording/binary_copy.h"
#include "runtime/sandbox/needs.h"
#include "runtime/sandbox/probe.h"

namespace profrt::recording {
namespace {

using format::RecordKind;
using modules::LoadedFunctions;
using modules::Module;

constexpr std::uint64_t sweep_interval_ns = 250'000'000;
/// Enough for another thread to describe a module.
constexpr std::uint64_t timeout_ns = 20'000'000;
constexpr std::uint64_t most_function_bytes = 16 << 20;
constexpr std::int64_t most_function_bytes_of_one_module = 4 << 20;
constexpr std::size_t functions_in_a_record = 32;
constexpr std::size_t few_functions = 1024;
constexpr const char* own_executable = "/proc/self/exe";

/// The vDSO is mapped whole, section table and all.
os::Bytes whole_image(const Module& vdso) noexcept {
  const auto header = os::peek<Elf64_Ehdr>(vdso.extent.low);
  std::size_t size = header.e_shoff + std::size_t{header.e_shnum} * header.e_shentsize;
  if (size < vdso.extent.high - vdso.extent.low || !os::is_readable(vdso.extent.low, size))
    size = vdso.extent.high - vdso.extent.low;
  return {reinterpret_cast<const std::uint8_t*>(vdso.extent.low), size};
}

}  // namespace

ModuleFiles::Unloading::Unloading(ModuleFiles& files) noexcept : files_(files) {
  ++files.unloading_;
  std::atomic_thread_fence(std::memory_order_seq_cst);
  for (os::Backoff backoff; files.is_busy_.load() && backoff.slept_ns() < 100 * timeout_ns;) backoff.sleep();
}

bool ModuleFiles::may_be_unloading() const noexcept {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  return unloading_.load() != 0;
}

void ModuleFiles::after_fork() noexcept {
  // An entry may have been in the middle of a change.
  if (is_busy_.exchange(false)) {
    entries_ = nullptr;
    highest_id_ = 0;
    bytes_used_ = 0;
  }
}

ModuleFiles::Entry* ModuleFiles::entry_of(const Module& module) noexcept {
  if (entries_ == nullptr) entries_ = static_cast<Entries*>(os::allocate(sizeof(Entries)));
  if (entries_ == nullptr) return nullptr;
  highest_id_ = std::max(highest_id_, module.code.id);
  return &entries_->by_id[module.code.id];
}

void ModuleFiles::make_room(std::span<std::uint8_t>& place, std::size_t size) noexcept {
  if (size <= place.size()) {
    place = place.first(size);
  } else if (size <= entries_->bytes.size() - bytes_used_) {
    place = {&entries_->bytes[std::exchange(bytes_used_, bytes_used_ + size)], size};
  } else {
    place = {};
  }
}

void ModuleLog::begin(ProfileFile& file, modules::ModuleTable& table, ModuleFiles& files,
                      std::uint64_t started_unix_ns) noexcept {
  file_ = &file;
  table_ = &table;
  files_ = &files;
  started_unix_ns_ = started_unix_ns;
  function_bytes_left_ = static_cast<std::int64_t>(std::min(most_function_bytes, file.limit() / 8));
}

bool ModuleLog::repeat(const Entry& entry) noexcept {
  return !file_->append(RecordKind::module, [&](Encoder& out) { out.fields(entry.record); }).empty();
}

bool ModuleLog::log_slowly(const Module& module) noexcept {
  const os::SignalsBlocked blocked;
  const os::TryLock lock(files_->is_busy_);
  Entry* const entry = lock ? files_->entry_of(module) : nullptr;
  const bool wants_record = !is(module, entry != nullptr ? tracked : written);
  // A ring has a copy of the file, and no time to look for it again in every chunk.
  const bool repeats = file_->is_in_ring() && entry != nullptr && !entry->record.empty() && !entry->was_gone;
  if (wants_record && !(repeats ? repeat(*entry) : os::on_scratch_stack([&] { return describe(module, entry); })))
    return false;
  has_new_modules_ = true;
  // Without the lock its entry is not up to date, and a later sample sees to that.
  flags_[module.code.id].fetch_or(lock ? written | tracked : written, std::memory_order_release);
  return true;
}

bool ModuleLog::log_remembered(const Module& module) noexcept {
  if (is(module, written)) return true;
  const os::SignalsBlocked blocked;
  const os::TryLock lock(files_->is_busy_, timeout_ns);
  const Entry* const entry = lock ? files_->entry_of(module) : nullptr;
  if (entry == nullptr || entry->record.empty() || !repeat(*entry)) return false;
  has_new_modules_ = true;
  flags_[module.code.id].fetch_or(written, std::memory_order_release);
  return true;
}

[[gnu::noinline]] bool ModuleLog::describe(const Module& module, Entry* entry) noexcept {
  const bool is_vdso = module.kind == Module::Kind::vdso;
  const os::Bytes build_id = module.code.elf.build_id();
  const bool is_known = entry != nullptr && entry->identity.fingerprint != 0;
  sandbox::look_for_new_filters();
  modules::ModuleFile file;
  find_file(*table_, module, started_unix_ns_, build_id.empty() && !is_known, file);
  if (is_known) file.identity = entry->identity;
  const os::Bytes image = is_vdso ? whole_image(module) : os::Bytes();

  const auto encode = [&](Encoder& out) {
    out.number(module.code.id);
    out.number(module.kind == Module::Kind::main_program ? 1 : 0);
    out.text(file.path.view());
    out.bytes(build_id);
    out.number(file.identity.size);
    out.number(file.identity.modified_ns);
    out.number(file.identity.fingerprint);
    out.bytes(image);
    out.number(file.identity.loaded_fingerprint);
    out.number(file.identity.replacement_fingerprint);
    out.text(file.real_path.view() != file.path.view() ? file.real_path.view() : "");
    out.number(file.is_gone ? 1 : 0);
  };
  if (file_->append(RecordKind::module, encode).empty()) return false;
  if (file.is_gone) write_functions(module);
  if (entry == nullptr) return true;
  entry->module = &module;
  entry->identity = file.identity;
  entry->file = file.id;
  entry->modified_ns = file.modified_ns;
  entry->was_gone = file.is_gone;

  const base::Path& path = file.real_path.view().empty() ? file.path : file.real_path;
  files_->make_room(entry->path, file.is_gone || is_vdso ? 0 : path.view().size() + 1);
  std::copy_n(path.c_str(), entry->path.size(), entry->path.begin());
  files_->make_room(entry->build_id, build_id.size());
  std::copy_n(build_id.begin(), entry->build_id.size(), entry->build_id.begin());
  Encoder measure;
  encode(measure);
  files_->make_room(entry->record, measure.size());
  Encoder remember(entry->record);
  encode(remember);
  return true;
}

/// A file that is written to in place counts as still there: the memory then shows its new bytes too.
void ModuleLog::look_again(const Entry& entry, bool is_last_chance) noexcept {
  if (entry.path.empty() || is(*entry.module, has_functions) || !sandbox::can(sandbox::Need::inspecting_files)) return;
  const Module& module = *entry.module;
  // These are the calls with which an exit trims the profile, so a filter that came unseen has to allow them anyway.
  const os::File file(reinterpret_cast<const char*>(entry.path.data()), O_PATH);
  if (file.error() == EMFILE || file.error() == ENFILE) return;
  const std::optional<struct stat> status = file.is_open() ? os::status_of(file.descriptor()) : std::nullopt;
  const bool is_there = status && os::id_of(*status) == entry.file;
  if (is_there && !is_last_chance) return;
  if (!table_->is_loaded(module)) return;
  if (is_there &&
      (os::to_ns(status->st_mtim) != entry.modified_ns || LoadedFunctions(module.code).count() > few_functions)) {
    return;
  }
  write_functions(module);
}

template <typename Visit>
void ModuleLog::for_each_tracked(Visit visit) noexcept {
  for (std::uint16_t id = 1; id <= files_->highest_id_; ++id) {
    const Entry& entry = files_->entries_->by_id[id];
    if (entry.module != nullptr && is(*entry.module, tracked)) visit(entry, *entry.module);
  }
}

bool ModuleLog::keep_binary(std::uint64_t budget) noexcept {
  if (!has_new_modules_) return false;
  const os::TryLock lock(files_->is_busy_);
  if (!lock) return false;
  has_new_modules_ = false;
  for (std::uint16_t id = 1; id <= files_->highest_id_; ++id) {
    const Entry& entry = files_->entries_->by_id[id];
    if (entry.path.empty() || !is(*entry.module, written) || is(*entry.module, is_kept)) continue;
    // The program's own file stays within reach after a deployment has replaced it.
    const bool is_main = entry.module->kind == Module::Kind::main_program;
    const std::optional<struct stat> own = is_main ? os::status_of(own_executable) : std::nullopt;
    const char* const path = reinterpret_cast<const char*>(entry.path.data());
    const Binary binary{own && os::id_of(*own) == entry.file ? own_executable : path, entry.file, entry.modified_ns,
                        entry.build_id, entry.identity.fingerprint};
    if (keep_copy(binary, file_->path().view(), file_->ring(), budget)) flags_[id] |= is_kept;
    return has_new_modules_ = true;
  }
  return false;
}

void ModuleLog::review() noexcept {
  const os::SignalsBlocked blocked;
  const os::TryLock lock(files_->is_busy_, timeout_ns);
  if (!lock) return;
  const bool may_vanish = files_->may_be_unloading();
  for_each_tracked([&](const Entry& entry, const Module& module) {
    if (module.code.permanent || !may_vanish) look_again(entry, false);
  });
}

const Module* ModuleLog::review_before_unloading(std::uintptr_t closed) noexcept {
  const os::SignalsBlocked blocked;
  const os::TryLock lock(files_->is_busy_, timeout_ns);
  if (!lock) return nullptr;
  const bool sweeps = os::monotonic_ns() >= files_->next_sweep_ns_ && !files_->may_be_unloading();
  const Module* untraceable = nullptr;
  for_each_tracked([&](const Entry& entry, const Module& module) {
    if (module.code.permanent) return;
    // The caller of dlclose still holds the library that it names. Others may have had its address before it.
    const bool is_closed = module.extent.contains(closed) && table_->is_loaded(module);
    if (is_closed || sweeps) look_again(entry, is_closed);
    if (is_closed && (entry.was_gone || !table_->is_traceable(module))) untraceable = &module;
  });
  if (sweeps) files_->next_sweep_ns_ = os::monotonic_ns() + sweep_interval_ns;
  return untraceable;
}

void ModuleLog::write_functions(const Module& module) noexcept {
  if ((flags_[module.code.id].fetch_or(has_functions) & has_functions) != 0) return;
  const LoadedFunctions functions(module.code);
  std::int64_t own_bytes_left = most_function_bytes_of_one_module;
  for (std::size_t first = 0; first < functions.count(); first += functions_in_a_record) {
    const auto encode = [&](Encoder& out) {
      out.number(module.code.id);
      for (std::size_t i = first; i < std::min(functions.count(), first + functions_in_a_record); ++i) {
        const auto function = functions.at(i);
        if (!function) continue;
        out.number(function->size);
        out.number(function->address);
        out.number(function->info);
        out.text(function->name);
      }
    };
    Encoder measure;
    encode(measure);
    const auto size = static_cast<std::int64_t>(measure.size());
    if (size > std::min(own_bytes_left, function_bytes_left_.load())) return;
    own_bytes_left -= size;
    function_bytes_left_ -= size;
    if (file_->append(RecordKind::module_functions, encode).empty()) return;
  }
}

}  // namespace profrt::recording
