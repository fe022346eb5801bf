#include "runtime/log/profile_file.h"

#include <sys/resource.h>

#include <algorithm>

#include "runtime/os/memory.h"
#include "runtime/os/proc.h"
#include "runtime/os/signal_set.h"
#include "runtime/os/try_lock.h"

namespace profrt::log {
namespace {

using format::Diagnostic;
using format::RecordHeader;

constexpr std::uint64_t one_trim = std::uint64_t{1} << 48;
constexpr std::uint64_t largest_backing_step = 128 << 10;
/// A holder that was preempted may have to wait for every other thread to run until its next sample.
constexpr std::uint64_t patience_ns = 4'000'000'000;
constexpr std::uint64_t retry_interval_ns = 100'000'000;

std::uint64_t limit_of(int resource) noexcept {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  os::syscall(SYS_getrlimit, resource, &limit);
  return limit.rlim_cur;
}

std::uint64_t* word_of(std::uint8_t* file, format::Total total) noexcept {
  return &reinterpret_cast<format::FileHeader*>(file)->totals[static_cast<std::size_t>(total)];
}

/// The mapping counts against a limit on address space, most of which must be left to the host.
std::uint64_t largest_mapping() noexcept { return limit_of(RLIMIT_AS) / 64; }

bool is_others_link(const char* path) noexcept {
  struct stat status{};
  return os::syscall(SYS_lstat, path, &status) == 0 && S_ISLNK(status.st_mode) && status.st_uid != 0 &&
         status.st_uid != os::syscall(SYS_geteuid);
}

/// Stops, and returns false, at another user's link that is the folder itself or lies where anyone could plant it.
bool make_folders(std::string_view folder) noexcept {
  base::Path path;
  bool is_open_to_all = false;
  for (std::string_view rest = folder; !rest.empty();) {
    path << base::take_field(rest, '/');
    if ((is_open_to_all || rest.empty() || rest == ".") && is_others_link(path.c_str())) return false;
    os::syscall(SYS_mkdir, (path << "/").c_str(), 0777);
    struct stat status{};
    is_open_to_all = os::syscall(SYS_stat, path.c_str(), &status) == 0 && (status.st_mode & S_IWOTH) != 0;
  }
  return true;
}

}  // namespace

int ProfileFile::create(std::string_view folder, std::string_view program, std::uint64_t max_bytes,
                        std::uint64_t lead) noexcept {
  path_.clear();
  path_ << folder;
  if (path_.overflowed()) return ENAMETOOLONG;
  if (!make_folders(folder)) return ELOOP;
  capacity_ = os::round_down(std::min(max_bytes, largest_mapping()), arch::page_size);

  for (std::uint64_t attempt = 1; attempt < 100'000; ++attempt) {
    path_.clear();
    path_ << folder << "/" << program << "." << os::process_id();
    if (attempt > 1) path_ << "-" << attempt;
    path_ << ".profrt";
    if (path_.overflowed()) return ENAMETOOLONG;
    const os::File file(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW, 0644);
    if (file.error() == EEXIST) continue;
    if (!file.is_open()) return file.error();

    const int error = map(file.descriptor(), lead);
    if (error != 0) {
      close();
      os::syscall(SYS_unlink, path_.c_str());
    }
    return error;
  }
  return EEXIST;
}

int ProfileFile::map(int descriptor, std::uint64_t lead) noexcept {
  id_ = os::id_of(descriptor).value_or(os::FileId{});
  // Passing the limit would raise SIGXFSZ.
  file_size_ = os::round_down(std::min({lead, capacity_, limit_of(RLIMIT_FSIZE)}), RecordHeader::alignment);
  if (file_size_ < 4 * sizeof(format::FileHeader)) return EFBIG;
  if (const long result = os::syscall(SYS_ftruncate, descriptor, file_size_); result != 0)
    return static_cast<int>(-result);
  const long address = os::syscall(SYS_mmap, nullptr, capacity_, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (address < 0) return static_cast<int>(-address);
  base_ = reinterpret_cast<std::uint8_t*>(address);
  // Reading ahead would fill megabytes of the page cache with the sparse part's zeros.
  os::syscall(SYS_madvise, base_, capacity_, MADV_RANDOM);
  os::syscall(SYS_madvise, base_, capacity_, MADV_DONTDUMP);
  if (!back(std::min(file_size_, arch::page_size))) return ENOSPC;

  // A reader takes 0 bytes used for a damaged counter, and would then read into records that are being written.
  static_assert(static_cast<std::size_t>(format::Total::used_bytes) == 0);
  *reinterpret_cast<format::FileHeader*>(base_) = {
      format::magic, 1, sizeof(format::FileHeader), {format::Counter::pack(sizeof(format::FileHeader))}};
  tail_.store(sizeof(format::FileHeader));
  return 0;
}

void ProfileFile::close() noexcept {
  os::release(base_, capacity_);
  base_ = nullptr;
  tail_ = backed_ = 0;
  trouble_ = 0;
  resizing_ = is_holder_stuck_ = trimmed_ = false;
  retry_after_ns_ = released_ = 0;
}

std::span<std::uint8_t> ProfileFile::claim(std::size_t field_bytes, format::RecordKind kind) noexcept {
  const std::size_t size =
      os::round_up(sizeof(RecordHeader) + field_bytes, RecordHeader::alignment) + format::changing_bytes(kind);
  if (size > RecordHeader::largest_record) return {};
  for (;;) {
    std::uint64_t tail = tail_.load();
    const std::uint64_t offset = tail % one_trim;
    if (offset + size > backed_.load()) {
      if (!grow(offset + size)) return {};
    } else if (tail_.compare_exchange_weak(tail, tail + size)) {
      raise(format::Total::used_bytes, offset + size);
      reinterpret_cast<RecordHeader*>(base_ + offset)->size_and_kind =
          RecordHeader::pack(size, format::RecordKind::unfinished);
      std::atomic_signal_fence(std::memory_order_seq_cst);
      return {base_ + offset + sizeof(RecordHeader), size - sizeof(RecordHeader)};
    }
  }
}

std::span<std::uint8_t> ProfileFile::commit(std::span<std::uint8_t> content, format::RecordKind kind) noexcept {
  if (kind == format::RecordKind::unfinished) return {};
  RecordHeader& header = *(reinterpret_cast<RecordHeader*>(content.data()) - 1);
  const std::uint32_t word = RecordHeader::pack(sizeof header + content.size(), kind);
  header.checksum = format::checksum(word, content.data(), content.size() - format::changing_bytes(kind));
  __atomic_store_n(&header.size_and_kind, word, __ATOMIC_RELEASE);
  return content;
}

bool ProfileFile::grow(std::uint64_t needed) noexcept {
  if (needed > capacity_) return fail(Diagnostic::size_cap_reached);
  const os::SignalsBlocked blocked;
  const os::TryLock lock(resizing_, is_holder_stuck_ ? 0 : patience_ns);
  is_holder_stuck_ = !lock;
  if (!lock) return false;
  const std::uint64_t backed = backed_.load();
  if (needed <= backed) return true;
  if (retry_after_ns_ != 0 && os::monotonic_ns() < retry_after_ns_) return false;

  // Stay well ahead: the host may later lose the right to open the file, or run out of descriptors.
  if (needed > (trimmed_ ? file_size_ : file_size_ / 2)) {
    const std::uint64_t wanted = trimmed_ ? needed : os::round_up(4 * needed, arch::page_size);
    const std::uint64_t size =
        os::round_down(std::min({wanted, capacity_, limit_of(RLIMIT_FSIZE)}), RecordHeader::alignment);
    const bool is_out_of_reach = size > file_size_ && !resize(size);
    if (needed > file_size_) return fail(is_out_of_reach ? Diagnostic::file_out_of_reach : Diagnostic::file_size_limit);
  }
  const std::uint64_t step = std::min(backed, largest_backing_step);
  if (!back(std::min(file_size_, os::round_up(needed + step, arch::page_size))) && backed_.load() < needed) {
    return fail(Diagnostic::disk_full);
  }

  // The kernel keeps what was written; the process need not keep it resident.
  const std::uint64_t finished = os::round_down(tail_.load() % one_trim, largest_backing_step);
  if (finished > released_) {
    os::syscall(SYS_madvise, base_ + released_, finished - released_, MADV_DONTNEED);
    released_ = finished;
  }
  return true;
}

/// Has the kernel write to each new page first. On a full disk that fails with EFAULT, where our own write would raise
/// SIGBUS. It needs no descriptor, and works on every kernel and file system.
bool ProfileFile::back(std::uint64_t end) noexcept {
  for (std::uint64_t start = backed_.load(); start < end;) {
    if (os::syscall(SYS_getcpu, base_ + start, nullptr, nullptr) == -EFAULT) return false;
    *reinterpret_cast<volatile std::uint32_t*>(base_ + start) = 0;
    start = std::min(end, os::round_down(start + arch::page_size, arch::page_size));
    backed_.store(start);
  }
  return true;
}

bool ProfileFile::resize(std::uint64_t size) noexcept {
  const os::File file(path_.c_str(), O_RDWR | O_NOFOLLOW);
  if (os::id_of(file.descriptor()) != id_ || os::syscall(SYS_ftruncate, file.descriptor(), size) != 0) return false;
  file_size_ = size;
  return true;
}

void ProfileFile::fit_address_space() noexcept {
  const os::SignalsBlocked blocked;
  const os::TryLock lock(resizing_, patience_ns);
  const std::uint64_t capacity = os::round_up(std::max(largest_mapping(), backed_.load()), arch::page_size);
  if (!lock || capacity >= capacity_) return;
  os::release(base_ + capacity, capacity_ - capacity);
  capacity_ = capacity;
  file_size_ = std::min(file_size_, capacity);
}

void ProfileFile::trim() noexcept {
  const os::SignalsBlocked blocked;
  const os::TryLock lock(resizing_, patience_ns);
  if (!lock) return;
  const std::uint64_t backed = backed_.exchange(0);
  const std::uint64_t tail = tail_.fetch_add(one_trim) % one_trim;
  trimmed_ = resize(tail);
  backed_.store(trimmed_ ? tail : backed);
}

bool ProfileFile::fail(Diagnostic notice) noexcept {
  trouble_.store(static_cast<std::uint8_t>(notice) + 1, std::memory_order_relaxed);
  if (notice != Diagnostic::size_cap_reached) retry_after_ns_ = os::monotonic_ns() + retry_interval_ns;
  return false;
}

std::optional<Diagnostic> ProfileFile::trouble() const noexcept {
  const std::uint8_t trouble = trouble_.load(std::memory_order_relaxed);
  return trouble != 0 ? std::optional(static_cast<Diagnostic>(trouble - 1)) : std::nullopt;
}

template <typename Change>
void ProfileFile::update(format::Total total, Change change) noexcept {
  std::uint64_t* word = word_of(base_, total);
  std::uint64_t before = __atomic_load_n(word, __ATOMIC_RELAXED);
  for (;;) {
    const std::uint64_t after = format::Counter::pack(change(before & format::Counter::largest));
    if (after == before || __atomic_compare_exchange_n(word, &before, after, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      return;
  }
}

void ProfileFile::set(format::Total total, std::uint64_t value) noexcept {
  __atomic_store_n(word_of(base_, total), format::Counter::pack(value), __ATOMIC_RELEASE);
}

void ProfileFile::add(format::Total total, std::uint64_t amount) noexcept {
  update(total, [&](std::uint64_t value) { return value + amount; });
}

void ProfileFile::raise(format::Total total, std::uint64_t value) noexcept {
  update(total, [&](std::uint64_t before) { return std::max(before, value); });
}

void ProfileFile::set_bits(format::Total total, std::uint64_t bits) noexcept {
  update(total, [&](std::uint64_t value) { return value | bits; });
}

}  // namespace profrt::log
