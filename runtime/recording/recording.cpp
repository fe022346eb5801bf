#include "runtime/recording/recording.h"

#include <new>
#include <utility>

#include "runtime/libc/loader.h"
#include "runtime/os/proc.h"
#include "runtime/os/scratch_stack.h"
#include "runtime/os/try_lock.h"
#include "runtime/recording/folder.h"

namespace profrt::recording {
namespace {

using format::Diagnostic;
using format::Total;

constexpr std::uint64_t checkpoint_interval_ns = 20'000'000;
/// Enough for another thread to make a file.
constexpr std::uint64_t chunk_timeout_ns = 20'000'000;
constexpr unsigned no_file_topic = 63;
/// A ring's chunk is cut short at this size, since removing a larger file would hold up a thread for too long.
constexpr std::uint64_t largest_ring_chunk = 1 << 20;
/// Of a module's file, at one checkpoint.
constexpr std::uint64_t copying_budget = 128 << 10;

/// The last part of a path, in letters that need no quoting.
base::Text<64> file_name_for(std::string_view path) noexcept {
  base::Text<64> name;
  for (const char& letter : base::skip(path, path.rfind('/') + 1)) {
    const char lower = static_cast<char>(letter | 0x20);
    const bool is_plain = (lower >= 'a' && lower <= 'z') || (letter >= '0' && letter <= '9') ||
                          (!name.view().empty() && (letter == '-' || letter == '.' || letter == '+'));
    name << (is_plain ? std::string_view(&letter, 1) : "_");
  }
  return name;
}

os::FileId root_id() noexcept {
  const std::optional<struct stat> status = os::status_of("/");
  return status ? os::id_of(*status) : os::FileId{};
}

ChunkStart start_now(std::uint64_t cpu_ns_left_out, std::uint64_t loading_cpu_ns) noexcept {
  return {os::monotonic_ns(), os::read_clock(CLOCK_REALTIME), cpu_ns_left_out, loading_cpu_ns};
}

/// Returns 0 or an error number.
int create_file(Chunk& chunk, const Settings& settings, std::string_view program,
                const RecordingIdentity& recording) noexcept {
  // Root may give up its rights by a call that no hook sees, and with them the means to lengthen the file.
  const auto user = static_cast<std::uint32_t>(os::syscall(SYS_geteuid));
  const std::uint64_t lead = user == 0 && !recording.is_forked ? 16 << 20 : 256 << 10;
  // A later chunk can wait for the next checkpoint.
  const std::uint64_t timeout_ns = recording.chunk_number != 0 ? 0
                                   : recording.is_forked       ? chunk_timeout_ns
                                                               : os::ns_per_second;
  const auto create = [&](std::string_view folder, std::uint64_t ring_bytes) {
    return settings.keep_ns == 0 ? chunk.file.create(folder, program, settings.max_file_bytes, lead)
                                 : chunk.file.create_in_ring(folder, program, recording.id >> 32, chunk.start().unix_ns,
                                                             {settings.keep_ns, ring_bytes}, timeout_ns);
  };
  base::Path folder;
  append_user_folder(folder << settings.folder.view(), user);
  // A child's folder is its parent's, which may be that user's already.
  const bool is_users = settings.folder.view().ends_with(base::skip(folder.view(), settings.folder.view().size()));
  const int error = create(settings.folder.view(), settings.max_file_bytes >> (is_users ? 1 : 0));
  if (error != EACCES) return error;
  const int second_error = create(folder.view(), settings.max_file_bytes / 2);
  return second_error == 0 || second_error == EBUSY ? second_error : error;
}

}  // namespace

Recording* Recording::create(Shared& shared, const Settings& settings,
                             std::optional<std::uint64_t> launcher_ns) noexcept {
  void* const memory = os::allocate(sizeof(Recording));
  if (memory == nullptr) {
    Recording(shared, settings).complain(ENOMEM);
    return nullptr;
  }
  auto* const recording = new (memory) Recording(shared, settings);
  const std::uint64_t cpu_ns = os::process_cpu_ns();
  recording->root_ = root_id();
  recording->identity_.tick_ns = os::tick_ns();
  recording->begin(launcher_ns.value_or(cpu_ns), cpu_ns - launcher_ns.value_or(cpu_ns));
  if (settings.run_id == 0) recording->settings_.run_id = recording->identity_.id;
  const int error = recording->open_chunk(true);
  if (error == 0) return recording;
  recording->complain(error);
  recording->destroy();
  return nullptr;
}

void Recording::begin(std::uint64_t cpu_ns_left_out, std::uint64_t loading_cpu_ns) noexcept {
  start_ = start_now(cpu_ns_left_out, loading_cpu_ns);
  identity_.id = format::hash_bytes(&start_.unix_ns, sizeof start_.unix_ns, os::process_id()) | 1;
  identity_.start_unix_ns = start_.unix_ns;
  identity_.chunk_number = 0;
}

void Recording::destroy() noexcept {
  os::release(parents_header_, os::page_size());
  if (retired_ != nullptr) retired_->destroy();
  if (Chunk* const current = chunk_.load()) current->destroy();
  os::release(this, sizeof *this);
}

void Recording::after_fork() noexcept {
  // If another thread was changing them, they may be half gone already.
  const bool are_whole = !is_changing_chunks_.exchange(false);
  for (Chunk* const parents : {std::exchange(retired_, nullptr), chunk_.exchange(nullptr)}) {
    if (!are_whole || parents == nullptr) continue;
    os::release(std::exchange(parents_header_, parents->file.close_all_but_header()), os::page_size());
    parents->destroy();
  }
  next_attempt_ns_ = attempts_ = 0;
  identity_.is_forked = true;
  for (const Diagnostic parents :
       {Diagnostic::thinned, Diagnostic::size_cap_reached, Diagnostic::file_replaced, Diagnostic::ring_stuck})
    diagnostics_ &= ~(std::uint64_t{1} << static_cast<unsigned>(parents));
  begin(0, 0);
}

[[gnu::noinline]] int Recording::open_chunk(bool may_make_folder) noexcept {
  if (settings_.folder.overflowed()) return ENAMETOOLONG;
  if (may_make_folder && !make_folders(settings_.folder.view())) return ELOOP;
  Chunk* const chunk = Chunk::create(identity_.chunk_number == 0 ? start_ : start_now(os::process_cpu_ns(), 0));
  if (chunk == nullptr) return ENOMEM;

  chunk->is_shared =
      settings_.modes.has(format::Mode::heap) && settings_.modes.all != format::set_of(format::Mode::heap);

  const modules::Module* program = code().find(libc::main_image().extent().low, false);
  base::Path path;
  if (program != nullptr) modules::find_path(code().modules, *program, path);
  title_hash_ = hash_title();
  int error = create_file(*chunk, settings_, file_name_for(path.view()).view(), identity_);
  if (error == 0 && !log_process(*chunk, settings_, identity_)) {
    error = chunk->file.trouble() == Diagnostic::file_size_limit ? EFBIG : ENOSPC;
    chunk->file.remove();
  }
  if (error != 0) {
    chunk->destroy();
    // Someone has cleared out a ring's old profiles, folder and all, and expects new ones.
    if (error == ENOENT && !may_make_folder && settings_.keep_ns != 0 && root_id() == root_) return open_chunk(true);
    return error;
  }
  chunk->modules.begin(chunk->file, code().modules, shared_.module_files, start_.unix_ns);
  if (program != nullptr) (void)chunk->modules.log(*program);
  ++identity_.chunk_number;
  retired_ = chunk_.exchange(chunk);
  if (retired_ != nullptr) {
    grace_period_.begin();
    retired_->end_at(chunk->start());
  }
  os::release(std::exchange(parents_header_, nullptr), os::page_size());
  turns_soon_ = is_ring_tidy_ = false;
  chunk->file.set_bits(Total::diagnostics, diagnostics_);
  return 0;
}

bool Recording::destroy_retired() noexcept {
  if (retired_ == nullptr || !grace_period_.is_over(shared_.readers)) return false;
  if (retired_->file.is_in_ring()) retired_->file.trim();
  std::exchange(retired_, nullptr)->destroy();
  return true;
}

bool Recording::is_turn_due(const Chunk& chunk, std::uint64_t now_ns) const noexcept {
  if (now_ns < chunk.start().monotonic_ns || now_ns < next_attempt_ns_) return false;
  const std::uint64_t age_ns = now_ns - chunk.start().monotonic_ns;
  // Past a quarter of its limit, a chunk of several modes may begin to thin its samples.
  const std::uint64_t full = std::min(largest_ring_chunk + 4 * chunk.carried_bytes, chunk.file.limit() / 5);
  return turns_soon_ || age_ns >= chunk.file.ring().span_ns() ||
         (chunk.file.used() >= full && age_ns >= 5 * checkpoint_interval_ns);
}

/// Does one step at most, so that no thread is held up for long.
void Recording::tend_ring(Chunk& chunk, std::uint64_t now_ns) noexcept {
  if (&chunk != chunk_.load()) return;
  if (settings_.modes.has(format::Mode::heap) && shared_.carry_heap_over != nullptr && shared_.carry_heap_over(*this))
    return;
  if (retired_ == nullptr && is_turn_due(chunk, now_ns)) {
    int error = ENOMEM;
    os::on_scratch_stack([&] { return (error = open_chunk(false)) == 0; });
    if (error == 0) diagnostics_ &= ~(std::uint64_t{1} << static_cast<unsigned>(Diagnostic::ring_stuck));
    if (error == 0 || error == EBUSY) return;
    next_attempt_ns_ = now_ns + os::ns_per_second;
    report(Diagnostic::ring_stuck);
  } else if (!is_ring_tidy_) {
    is_ring_tidy_ = os::on_scratch_stack([&] {
      RingIndex index(chunk.file.path().view(), chunk.file.ring(), 0);
      return index.error() != EBUSY && !index.tidy();
    });
  } else if (chunk.modules.has_new_modules()) {
    os::on_scratch_stack([&] { return chunk.modules.keep_binary(copying_budget); });
  }
}

void Recording::keep_binaries() noexcept {
  Chunk* const current = chunk_.load();
  if (current == nullptr || !current->file.is_in_ring()) return;
  // Another process may keep the index busy.
  for (int tries = 0; tries < 1000 && os::on_scratch_stack([&] { return current->modules.keep_binary(UINT64_MAX); });)
    ++tries;
}

Chunk* Recording::replace_chunk() noexcept {
  const auto usable = [&] {
    Chunk* const current = chunk_.load();
    return current != nullptr && !current->file.is_cut() ? current : nullptr;
  };
  if (os::monotonic_ns() < next_attempt_ns_.load(std::memory_order_relaxed)) return usable();
  const os::SignalsBlocked blocked;
  const os::TryLock lock(is_changing_chunks_, chunk_timeout_ns);
  Chunk* const before = chunk_.load();
  const bool is_needed = before == nullptr || before->file.is_cut() || before->file.is_displaced();
  if (!lock || !is_needed || os::monotonic_ns() < next_attempt_ns_) return usable();
  destroy_retired();
  if (retired_ != nullptr) return usable();

  // A folder that has gone since the first chunk was removed on purpose, or lies outside a new root.
  int error = ENOMEM;
  os::on_scratch_stack([&] { return (error = open_chunk(before == nullptr && root_id() == root_)) == 0; });
  // Where every file is lost at once, this keeps the folder from filling with them.
  const std::uint64_t now_ns = os::monotonic_ns();
  if (now_ns - next_attempt_ns_ > 60 * os::ns_per_second) attempts_ = 0;
  next_attempt_ns_ = now_ns + (std::uint64_t{2'000'000} << std::min(attempts_++, 14U));

  if (before == nullptr && error != 0 && error != EBUSY) {
    complain(error);
    shared_.console.mark(static_cast<unsigned>(Diagnostic::child_not_recorded));
  } else if (before != nullptr && error == 0) {
    if (!before->file.is_in_ring()) report(Diagnostic::file_replaced);
  }
  return usable();
}

void Recording::complain(int error) noexcept {
  shared_.file_error = error;
  Message message;
  message << "cannot write a profile in " << base::first(settings_.folder.view(), 512) << ": " << describe_error(error)
          << ". Fix that, or set PROFRT_OUT to another folder. The program runs unprofiled.";
  shared_.console.say_once(no_file_topic, message.view());
}

void Recording::report(Diagnostic diagnostic, bool is_silent) noexcept {
  const auto topic = static_cast<unsigned>(diagnostic);
  const std::uint64_t bit = std::uint64_t{1} << topic;
  if (has_reported(diagnostic)) return;
  diagnostics_ |= bit;
  if (Chunk* const current = chunk_.load()) current->file.set_bits(Total::diagnostics, bit);
  if (!is_silent) shared_.console.say_once(topic, format::text_of(diagnostic));
}

void Recording::drop_sample(Chunk& chunk) noexcept {
  chunk.file.add(Total::dropped_samples, 1);
  if (const auto trouble = chunk.file.trouble()) report(*trouble);
}

void Recording::note_thinning(Chunk& chunk, std::uint64_t factor) noexcept {
  chunk.file.raise(Total::thinning, factor);
  const Diagnostic cause = chunk.file.cause_of_limit();
  report(cause == Diagnostic::size_cap_reached ? Diagnostic::thinned : cause);
}

std::uint64_t Recording::hash_title() const noexcept {
  return format::hash_bytes(shared_.title.data(), shared_.title.size(), 0);
}

void Recording::keep_house(Chunk& chunk, std::uint64_t now_ns, bool may_tend) noexcept {
  next_checkpoint_ns_.store(now_ns + checkpoint_interval_ns, std::memory_order_relaxed);
  chunk.log_time(now_ns);
  if (code().modules.is_full()) report(Diagnostic::too_many_modules);
  for (const Diagnostic childs : {Diagnostic::child_not_recorded, Diagnostic::sandboxed}) {
    if (shared_.console.is_marked(static_cast<unsigned>(childs))) report(childs, true);
  }
  if (const os::TryLock lock{is_changing_chunks_}; lock && !destroy_retired() && may_tend && chunk.file.is_in_ring())
    tend_ring(chunk, now_ns);

  // A server may change its title with each request, so these grow rarer as the run goes on.
  if (const std::uint64_t hash = hash_title(); now_ns >= next_title_ns_ && title_hash_.exchange(hash) != hash) {
    next_title_ns_ = now_ns + (now_ns - start_.monotonic_ns) / 8;
    os::on_scratch_stack([&] { return log_command(chunk), true; });
  }
}

void Recording::flush(bool has_exited) noexcept {
  Chunk* const current = existing_chunk();
  if (current == nullptr) return;
  next_title_ns_ = 0;
  current->modules.review();
  keep_house(*current, os::monotonic_ns(), false);
  keep_binaries();
  if (const os::TryLock lock{is_changing_chunks_}; lock && retired_ != nullptr && retired_->file.is_in_ring())
    retired_->file.trim();
  if (has_exited) current->file.set_bits(Total::flags, format::StateFlag::exited);
  current->file.trim();
}

}  // namespace profrt::recording
