#include "runtime/recording/profile_file.h"

#include <linux/futex.h>

#include <algorithm>
#include <utility>

#include "format/ring.h"
#include "runtime/os/limits.h"
#include "runtime/os/memory.h"
#include "runtime/os/proc.h"
#include "runtime/os/scratch_stack.h"
#include "runtime/os/signal_set.h"
#include "runtime/os/try_lock.h"

namespace profrt::recording {
namespace {

using format::Diagnostic;
using format::RecordHeader;

constexpr std::uint64_t smallest_backing_step = 16 << 10;
constexpr std::uint64_t largest_backing_step = 128 << 10;
constexpr std::uint64_t usual_lead = 256 << 10;
/// A ring counts a file's whole size, and that of a process that is killed stays as it is.
constexpr std::uint64_t ring_lead = 32 << 10;
constexpr std::uint64_t index_timeout_ns = 300'000;
/// A writer may be a signal handler, which holds up the host.
constexpr std::uint64_t writers_timeout_ns = 20'000'000;
/// A holder that was preempted may have to wait for every other thread to have its turn.
constexpr std::uint64_t others_timeout_ns = 2'000'000'000;
constexpr std::uint64_t retry_interval_ns = 100'000'000;

std::uint64_t* word_of(std::uint8_t* file, format::Total total) noexcept {
  return &reinterpret_cast<format::FileHeader*>(file)->totals[static_cast<std::size_t>(total)];
}

/// The mapping counts against a limit on address space, most of which must be left to the host.
std::uint64_t largest_mapping() noexcept { return os::limit_of(RLIMIT_AS) / 64; }

/// Has the kernel write to the page, which gives it a disk block. On a full disk that fails with EFAULT, where our own
/// write would raise SIGBUS. It needs no descriptor, and works on every kernel and file system. The write is an atomic
/// one that changes nothing, so it may come late, when the page is in use.
bool has_block(std::uint8_t* word) noexcept {
  return os::syscall(SYS_futex, word, FUTEX_WAKE_OP_PRIVATE, 0, 0, word,
                     FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)) != -EFAULT;
}

}  // namespace

class ProfileFile::Resizing {
 public:
  Resizing(ProfileFile& file, std::uint64_t timeout_ns) noexcept : lock_(file.resizing_, timeout_ns) {}
  explicit operator bool() const noexcept { return static_cast<bool>(lock_); }

 private:
  os::SignalsBlocked blocked_;
  os::TryLock lock_;
};

int ProfileFile::create(std::string_view folder, std::string_view program, std::uint64_t max_bytes,
                        std::uint64_t lead) noexcept {
  int error = EEXIST;
  for (std::uint64_t attempt = 1; attempt < 100'000 && error == EEXIST; ++attempt) {
    path_.clear();
    path_ << folder << "/" << program << "." << os::process_id();
    if (attempt > 1) path_ << "-" << attempt;
    path_ << ".profrt";
    error = open(max_bytes, lead);
  }
  return error;
}

int ProfileFile::create_in_ring(std::string_view folder, std::string_view program, std::uint32_t recording,
                                std::uint64_t unix_ns, RingLimits ring, std::uint64_t timeout_ns) noexcept {
  path_.clear();
  path_ << folder << "/" << program << "." << os::process_id() << "-";
  path_.append_hex(recording) << format::ring::time_prefix << unix_ns / 1000 << ".profrt";
  ring_ = ring;
  RingIndex index(path_.view(), ring, timeout_ns);
  slot_ = index.add(ring_lead);
  if (slot_ == 0) return index.error() != 0 ? index.error() : ENOSPC;
  const int error = open(ring.max_bytes / 4, ring_lead);
  if (error != 0) index.disown(slot_);
  return error;
}

int ProfileFile::open(std::uint64_t max_bytes, std::uint64_t lead) noexcept {
  if (path_.overflowed()) return ENAMETOOLONG;
  capacity_ = os::round_down(std::min(max_bytes, largest_mapping()), os::page_size());
  const os::File file(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW, 0644);
  if (!file.is_open()) return file.error();
  const int error = map(file.descriptor(), lead);
  if (error != 0) remove();
  return error;
}

void ProfileFile::remove() noexcept {
  close();
  os::syscall(SYS_unlinkat, AT_FDCWD, path_.c_str(), 0);
}

int ProfileFile::map(int descriptor, std::uint64_t lead) noexcept {
  id_ = os::id_of(descriptor).value_or(os::FileId{});
  file_size_ = std::min(lead, largest_size());
  if (file_size_ < 4 * sizeof(format::FileHeader)) return EFBIG;
  if (const long result = os::syscall(SYS_ftruncate, descriptor, file_size_); result != 0)
    return static_cast<int>(-result);
  const long address = os::syscall(SYS_mmap, nullptr, capacity_, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (address < 0) return static_cast<int>(-address);
  base_ = reinterpret_cast<std::uint8_t*>(address);
  guard_.watch({static_cast<std::uintptr_t>(address), address + capacity_});
  // Reading ahead would fill megabytes of the page cache with the sparse part's zeros.
  os::syscall(SYS_madvise, base_, capacity_, MADV_RANDOM);
  os::syscall(SYS_madvise, base_, capacity_, MADV_DONTDUMP);
  if (!has_block(base_)) return ENOSPC;
  backed_.store(std::min(file_size_, os::page_size()));

  // A reader takes 0 bytes used for a damaged counter, and would then read into records that are being written.
  static_assert(static_cast<std::size_t>(format::Total::used_bytes) == 0);
  *reinterpret_cast<format::FileHeader*>(base_) = {
      format::magic, format::version, sizeof(format::FileHeader), {format::Counter::pack(sizeof(format::FileHeader))}};
  tail_.store(sizeof(format::FileHeader));
  grow_at_.store(backed() / 2);
  return 0;
}

void ProfileFile::close() noexcept {
  guard_.forget();
  os::release(base_, capacity_);
  base_ = nullptr;
}

void* ProfileFile::close_all_but_header() noexcept {
  guard_.forget();
  os::release(base_ + os::page_size(), capacity_ - os::page_size());
  return std::exchange(base_, nullptr);
}

std::span<std::uint8_t> ProfileFile::claim(std::size_t field_bytes, format::RecordKind kind) noexcept {
  const std::size_t size =
      os::round_up(sizeof(RecordHeader) + field_bytes, RecordHeader::alignment) + format::changing_bytes(kind);
  if (size > RecordHeader::largest_record || is_cut()) return {};
  for (;;) {
    std::uint64_t tail = tail_.load();
    const std::uint64_t offset = tail % one_trim;
    if (offset + size > backed()) {
      if (!grow(offset + size)) return {};
    } else if (offset + size > grow_at_.load(std::memory_order_relaxed)) {
      grow_ahead();
    } else if (tail_.compare_exchange_weak(tail, tail + size)) {
      raise(format::Total::used_bytes, offset + size);
      reinterpret_cast<RecordHeader*>(base_ + offset)->size_and_kind =
          RecordHeader::pack(size, format::RecordKind::unfinished);
      std::atomic_thread_fence(std::memory_order_release);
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
  if (back(needed, false)) return true;
  const Resizing lock(*this, is_holder_stuck_ ? 0 : writers_timeout_ns);
  is_holder_stuck_ = !lock;
  if (needed <= backed()) return true;
  if (!lock || (retry_after_ns_ != 0 && os::monotonic_ns() < retry_after_ns_)) return false;
  const std::optional<Diagnostic> trouble = extend(needed);
  if (!trouble) return true;
  if (!is_cut()) trouble_.store(static_cast<std::uint8_t>(*trouble) + 1, std::memory_order_relaxed);
  // A record that is larger than all the room that is left says nothing of the next.
  if (*trouble != Diagnostic::size_cap_reached) retry_after_ns_ = os::monotonic_ns() + retry_interval_ns;
  return false;
}

void ProfileFile::grow_ahead() noexcept {
  if (grow_at_.exchange(UINT64_MAX) == UINT64_MAX) return;
  if (const Resizing lock{*this, 0}; lock && !trimmed_) (void)extend(backed() + 1);
}

/// Passing the limit on a file's size would raise SIGXFSZ.
std::uint64_t ProfileFile::largest_size() noexcept {
  const std::uint64_t size = os::round_down(std::min(capacity_, os::limit_of(RLIMIT_FSIZE)), RecordHeader::alignment);
  limit_ = std::max(size, file_size_);
  cause_of_limit_ = size == capacity_ ? Diagnostic::size_cap_reached : Diagnostic::file_size_limit;
  return size;
}

std::uint64_t ProfileFile::size_ahead_of(std::uint64_t used) const noexcept {
  return os::round_up(is_in_ring() ? std::max(3 * used, ring_lead) : std::max(4 * used, usual_lead), os::page_size());
}

/// An index that is busy or out of reach learns of the size later, or never.
bool ProfileFile::tell_ring(std::uint64_t size, bool is_closed, bool has_new_owner) noexcept {
  return !is_in_ring() || os::on_scratch_stack([&] {
    RingIndex index(path_.view(), ring_, is_closed ? 4 * index_timeout_ns : index_timeout_ns,
                    is_closed ? RingIndex::Kind::closed_chunk : RingIndex::Kind::open_chunk);
    if (has_new_owner) index.share_with_another_user();
    return index.update(slot_, size);
  });
}

std::optional<Diagnostic> ProfileFile::extend(std::uint64_t needed) noexcept {
  may_back_to_ = trimmed_ ? 0 : file_size_;
  const std::optional<Diagnostic> trouble = lengthen_and_back(needed);
  may_back_to_ = 0;
  return trouble;
}

std::optional<Diagnostic> ProfileFile::lengthen_and_back(std::uint64_t needed) noexcept {
  if (!trimmed_) check_path();
  // Stay well ahead: the host may later lose the right to open the file, or run out of descriptors.
  if (needed > (trimmed_ ? file_size_ : file_size_ / 2) && file_size_ < capacity_) {
    const std::uint64_t size = std::min(trimmed_ ? needed : size_ahead_of(needed), largest_size());
    const bool has_room = size <= file_size_ || tell_ring(size, trimmed_);
    if (size > file_size_ && !(has_room && resize(size))) {
      limit_ = file_size_;
      cause_of_limit_ = has_room ? Diagnostic::file_out_of_reach : Diagnostic::size_cap_reached;
    }
  }
  if (needed > file_size_ || is_cut()) return cause_of_limit_;

  may_back_to_ = trimmed_ ? 0 : file_size_;
  const std::uint64_t step = std::clamp(backed(), smallest_backing_step, largest_backing_step);
  if (!back(std::min(file_size_, os::round_up(needed + step, os::page_size())), true) && backed() < needed) {
    check_path();
    return Diagnostic::disk_full;
  }
  if (!trimmed_ && backed() >= needed + step) grow_at_ = backed() - step / 2;

  // The kernel keeps what was written; the process need not keep it resident.
  const std::uint64_t finished = os::round_down(tail_.load() % one_trim, largest_backing_step);
  if (finished > released_) {
    os::syscall(SYS_madvise, base_ + released_, finished - released_, MADV_DONTNEED);
    released_ = finished;
  }
  return std::nullopt;
}

bool ProfileFile::back(std::uint64_t end, bool has_lock) noexcept {
  for (std::uint64_t word = 0, start = 0; (start = (word = backed_.load()) % one_trim) < end;) {
    // Read second, so that it is not from before a trim that `start` is from after.
    const std::uint64_t next = std::min(has_lock ? end : may_back_to_.load(), os::round_up(start + 1, os::page_size()));
    if (next <= start || !has_block(base_ + os::round_down(start, 4))) return false;
    backed_.compare_exchange_strong(word, word - start + next);
  }
  return true;
}

void ProfileFile::check_path() noexcept {
  // Under a new root the path means something else.
  if (is_pinned_) return;
  struct stat status{};
  const long result = os::syscall(SYS_newfstatat, AT_FDCWD, path_.c_str(), &status, AT_SYMLINK_NOFOLLOW);
  is_displaced_ = result == -ENOENT || (result == 0 && os::id_of(status) != id_);
  if (result == 0 && !is_displaced_ && static_cast<std::uint64_t>(status.st_size) < file_size_) is_cut_ = true;
}

bool ProfileFile::resize(std::uint64_t size, std::optional<std::uint32_t> owner) noexcept {
  const os::File file(path_.c_str(), O_RDWR | O_NOFOLLOW);
  const std::optional<struct stat> status = os::status_of(file.descriptor());
  if (!status || os::id_of(*status) != id_) return false;
  // Lengthening it again would hide the loss behind zeros.
  if (static_cast<std::uint64_t>(status->st_size) < file_size_) is_cut_ = true;
  if (is_cut() || os::syscall(SYS_ftruncate, file.descriptor(), size) != 0) return false;
  if (owner) os::syscall(SYS_fchown, file.descriptor(), *owner, -1);
  file_size_ = size;
  return true;
}

void ProfileFile::fit_address_space() noexcept {
  const Resizing lock(*this, others_timeout_ns);
  // A writer that was held up in `back` may still add a page.
  const std::uint64_t capacity = os::round_up(std::max(largest_mapping(), backed() + 1), os::page_size());
  if (!lock || capacity >= capacity_) return;
  guard_.shrink(reinterpret_cast<std::uintptr_t>(base_) + capacity);
  os::release(base_ + capacity, capacity_ - capacity);
  capacity_ = capacity;
  file_size_ = std::min(file_size_, capacity);
  largest_size();
}

void ProfileFile::trim() noexcept {
  const Resizing lock(*this, others_timeout_ns);
  if (!lock) return;
  const std::uint64_t trims = os::round_down(tail_.load(), one_trim) + one_trim;
  const std::uint64_t before = backed_.exchange(trims) % one_trim;
  const std::uint64_t tail = tail_.fetch_add(one_trim) % one_trim;
  const bool is_resized = resize(tail);
  trimmed_ |= is_resized;
  backed_.store(trims + (is_resized ? tail : before));
  tell_ring(file_size_, true);
}

void ProfileFile::untrim() noexcept {
  const Resizing lock(*this, others_timeout_ns);
  if (!lock || !std::exchange(trimmed_, false)) return;
  const std::uint64_t size = std::max(file_size_, std::min(size_ahead_of(file_size_), largest_size()));
  if (tell_ring(size, false)) resize(is_pinned_ ? std::max(size, largest_size()) : size);
}

void ProfileFile::pin(std::optional<std::uint32_t> owner) noexcept {
  const Resizing lock(*this, others_timeout_ns);
  // The new user has an index of its own, and goes on in a new chunk.
  if (lock && owner && !is_pinned_) tell_ring(size_ahead_of(backed()), true, true);
  if (!lock || !resize(std::max(file_size_, largest_size()), owner)) return;
  is_pinned_ = true;
  trimmed_ = false;
}

void ProfileFile::unpin() noexcept {
  const Resizing lock(*this, others_timeout_ns);
  if (lock && is_pinned_ && resize(std::min(file_size_, size_ahead_of(backed())))) is_pinned_ = false;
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

}  // namespace profrt::recording
