#include "runtime/recording/ring_index.h"

#include <sys/file.h>

#include <utility>

#include "format/ring.h"
#include "runtime/os/backoff.h"
#include "runtime/os/limits.h"
#include "runtime/os/proc.h"

namespace profrt::recording {
namespace {

constexpr std::uint64_t magic = 0x31676e69'72747270;
/// The header's room. Within one page, a write is whole or not there at all.
constexpr std::uint64_t first_entry_offset = 1024;
constexpr std::uint64_t block_size = 4096;

/// With its entry.
std::uint64_t on_disk(std::uint64_t bytes) noexcept { return os::round_up(bytes, block_size) + 256; }

std::string_view folder_of(std::string_view path, bool is_binary) noexcept {
  return base::first(path, path.rfind('/') - (is_binary ? format::ring::binaries_folder.size() : -1));
}

}  // namespace

RingIndex::RingIndex(std::string_view path, RingLimits limits, std::uint64_t timeout_ns, Kind kind) noexcept
    : limits_(limits),
      kind_(kind),
      now_ns_(os::read_clock(CLOCK_REALTIME)),
      folder_(folder_of(path, kind == Kind::binary)),
      name_(base::skip(path, folder_.size())),
      file_(path_of(format::ring::index_name), O_RDWR | O_CREAT | O_NOFOLLOW, 0600),
      error_(file_.error()) {
  static_assert(sizeof(Header) <= first_entry_offset);
  if (error_ != 0) return;
  // Whoever can write it chooses what we remove.
  const std::optional<struct stat> status = os::status_of(file_.descriptor());
  if (!status || status->st_uid != os::syscall(SYS_geteuid) || status->st_nlink != 1) error_ = EACCES;
  for (os::Backoff backoff; error_ == 0; backoff.sleep()) {
    const long result = os::syscall(SYS_flock, file_.descriptor(), LOCK_EX | LOCK_NB);
    if (result == 0) break;
    if (result != -EAGAIN) error_ = static_cast<int>(-result);
    if (result == -EAGAIN && backoff.slept_ns() >= timeout_ns) error_ = EBUSY;
  }
  if (error_ != 0) return;
  if (!file_.read_at(0, &header_, sizeof header_) || header_.magic != magic) header_ = {};
  header_.magic = magic;
  // Writing past the limit would raise SIGXFSZ.
  if (os::limit_of(RLIMIT_FSIZE) < first_entry_offset + (header_.slots + 2) * sizeof(Entry)) error_ = EFBIG;
  if (error_ == 0) (void)commit();
}

/// A child that another thread has forked meanwhile has the descriptor too, so closing it would not do.
RingIndex::~RingIndex() {
  if (file_.is_open()) os::syscall(SYS_flock, file_.descriptor(), LOCK_UN);
}

const char* RingIndex::path_of(std::string_view name) noexcept {
  path_.clear();
  return (path_ << folder_ << name).c_str();
}

std::uint64_t RingIndex::cap() const noexcept { return (limits_.max_bytes >> header_.is_shared) - 4 * block_size; }

RingIndex::Entry RingIndex::read(Slot slot) const noexcept {
  Entry entry{};
  (void)file_.read_at(first_entry_offset + slot * sizeof entry, &entry, sizeof entry);
  entry.name[sizeof entry.name - 1] = '\0';
  return entry;
}

RingIndex::Entry& RingIndex::alter(Slot slot) noexcept {
  std::size_t place = 0;
  while (header_.altered[place] != 0 && header_.altered[place] != slot) ++place;
  if (std::exchange(header_.altered[place], slot) == 0) header_.entries[place] = read(slot);
  return header_.entries[place];
}

bool RingIndex::commit() noexcept {
  if (header_.altered[0] == 0) return true;
  bool is_done = file_.write_at(0, &header_, sizeof header_);
  for (std::size_t place = 0; place < std::size(header_.altered); ++place) {
    if (const Slot slot = std::exchange(header_.altered[place], 0); slot != 0 && is_done)
      is_done = file_.write_at(first_entry_offset + slot * sizeof(Entry), &header_.entries[place], sizeof(Entry));
  }
  if (!is_done) error_ = ENOSPC;
  return is_done;
}

void RingIndex::enqueue(Slot slot) noexcept {
  Entry& entry = alter(slot);
  entry.next = 0;
  entry.queued_ns = now_ns_;
  (header_.first != 0 ? alter(header_.last).next : header_.first) = slot;
  header_.last = slot;
}

bool RingIndex::is_in_use(const Entry& entry, bool needs_room) noexcept {
  if (entry.kind == Kind::closed_chunk) return !needs_room && entry.expires_ns > now_ns_;
  if (entry.kind == Kind::open_chunk) {
    const std::optional<os::ProcessStatus> owner = os::process_status(entry.pid);
    return owner && owner->start_ticks == entry.start_ticks;
  }
  // The chunks from before it was queued have all gone, unless they are kept for longer than ours.
  const std::optional<struct stat> status = os::status_of(path_of(entry.name));
  const std::uint64_t used_ns = status ? os::to_ns(status->st_atim) : 0;
  return used_ns > entry.queued_ns || (!needs_room && used_ns + entry.keep_ns > now_ns_);
}

bool RingIndex::evict(bool needs_room) noexcept {
  const Slot slot = header_.first;
  if (slot == 0) return false;
  const Entry oldest = read(slot);
  if (!needs_room && oldest.queued_ns + limits_.keep_ns + limits_.span_ns() + limits_.span_ns() / 4 > now_ns_)
    return false;
  // It has been round since this scope began, so all that are left are in use.
  if (oldest.queued_ns == now_ns_) return false;
  header_.first = oldest.next;
  if (is_in_use(oldest, needs_room)) {
    enqueue(slot);
  } else {
    if (oldest.name[0] != '\0') os::syscall(SYS_unlinkat, AT_FDCWD, path_of(oldest.name), 0);
    header_.bytes -= std::min(header_.bytes, oldest.bytes);
    (alter(slot) = {}).next = std::exchange(header_.first_free, slot);
  }
  return commit();
}

bool RingIndex::make_room(std::uint64_t bytes) noexcept {
  while (error_ == 0 && bytes <= cap() && header_.bytes + bytes > cap() && evict(true)) continue;
  return error_ == 0 && header_.bytes + bytes <= cap();
}

RingIndex::Slot RingIndex::add(std::uint64_t bytes) noexcept {
  // A process may not live to tidy later.
  for (int turn = 0; turn < 2; ++turn) tidy();
  if (name_.size() >= sizeof(Entry::name) || !make_room(on_disk(bytes))) return 0;
  const Slot slot = header_.first_free != 0 ? header_.first_free : ++header_.slots;
  Entry& entry = alter(slot);
  if (slot == header_.first_free) header_.first_free = entry.next;
  entry = {};
  entry.kind = kind_;
  entry.keep_ns = limits_.keep_ns;
  entry.pid = os::process_id();
  entry.bytes = on_disk(bytes);
  entry.start_ticks = os::process_status(entry.pid).value_or(os::ProcessStatus{}).start_ticks;
  std::ranges::copy(name_, entry.name);
  header_.bytes += entry.bytes;
  enqueue(slot);
  return commit() ? slot : 0;
}

bool RingIndex::update(Slot slot, std::uint64_t bytes) noexcept {
  // It was removed, and its process is about to find out.
  const auto is_listed = [&] { return error_ == 0 && read(slot).name == name_; };
  if (!is_listed()) return true;
  bytes = on_disk(bytes);
  if (const std::uint64_t before = read(slot).bytes; bytes > before && !make_room(bytes - before)) return false;
  if (!is_listed()) return true;
  Entry& entry = alter(slot);
  header_.bytes += bytes - std::exchange(entry.bytes, bytes);
  entry.kind = kind_;
  entry.expires_ns = now_ns_ + limits_.keep_ns;
  return commit();
}

void RingIndex::disown(Slot slot) noexcept {
  Entry& entry = alter(slot);
  header_.bytes -= std::exchange(entry.bytes, 0);
  entry.kind = Kind::closed_chunk;
  entry.name[0] = '\0';
  (void)commit();
}

void RingIndex::share_with_another_user() noexcept {
  if (error_ != 0 || std::exchange(header_.is_shared, 1) != 0) return;
  (void)file_.write_at(0, &header_, sizeof header_);
}

}  // namespace profrt::recording
