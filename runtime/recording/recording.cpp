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
int create_file(ProfileFile& file, const Settings& settings, std::string_view program, bool is_forked) noexcept {
  // Root may give up its rights by a call that no hook sees, and with them the means to lengthen the file.
  const auto user = static_cast<std::uint32_t>(os::syscall(SYS_geteuid));
  const std::uint64_t lead = user == 0 && !is_forked ? 16 << 20 : 256 << 10;
  const int error = file.create(settings.folder.view(), program, settings.max_file_bytes, lead);
  if (error != EACCES) return error;
  base::Path folder;
  append_user_folder(folder << settings.folder.view(), user);
  return file.create(folder.view(), program, settings.max_file_bytes, lead) == 0 ? 0 : error;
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
  identity_.chunk_number = 0;
}

void Recording::destroy() noexcept {
  if (retired_ != nullptr) retired_->destroy();
  if (Chunk* const current = chunk_.load()) current->destroy();
  os::release(this, sizeof *this);
}

void Recording::after_fork() noexcept {
  // If another thread was changing them, they may be half gone already.
  const bool are_whole = !is_changing_chunks_.exchange(false);
  for (Chunk* const parents : {std::exchange(retired_, nullptr), chunk_.exchange(nullptr)}) {
    if (are_whole && parents != nullptr) parents->destroy();
  }
  next_attempt_ns_ = attempts_ = 0;
  identity_.is_forked = true;
  for (const Diagnostic parents : {Diagnostic::thinned, Diagnostic::size_cap_reached, Diagnostic::file_replaced})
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
  int error = create_file(chunk->file, settings_, file_name_for(path.view()).view(), is_forked());
  if (error == 0 && !log_process(*chunk, settings_, identity_)) {
    error = chunk->file.trouble() == Diagnostic::file_size_limit ? EFBIG : ENOSPC;
    chunk->file.remove();
  }
  if (error != 0) {
    chunk->destroy();
    return error;
  }
  chunk->modules.begin(chunk->file, code().modules, shared_.module_files, start_.unix_ns);
  if (program != nullptr) (void)chunk->modules.log(*program);
  ++identity_.chunk_number;
  retired_ = chunk_.exchange(chunk);
  if (retired_ != nullptr) grace_period_.begin();
  chunk->file.set_bits(Total::diagnostics, diagnostics_);
  return 0;
}

void Recording::destroy_retired() noexcept {
  if (retired_ != nullptr && grace_period_.is_over(shared_.readers)) std::exchange(retired_, nullptr)->destroy();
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

  if (before == nullptr && error != 0) {
    complain(error);
    shared_.console.mark(static_cast<unsigned>(Diagnostic::child_not_recorded));
  } else if (before != nullptr && error == 0) {
    before->log_time(now_ns);
    report(Diagnostic::file_replaced);
  }
  return usable();
}

void Recording::complain(int error) noexcept {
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

void Recording::keep_house(Chunk& chunk, std::uint64_t now_ns) noexcept {
  next_checkpoint_ns_.store(now_ns + checkpoint_interval_ns, std::memory_order_relaxed);
  chunk.log_time(now_ns);
  if (code().modules.is_full()) report(Diagnostic::too_many_modules);
  for (const Diagnostic childs : {Diagnostic::child_not_recorded, Diagnostic::sandboxed}) {
    if (shared_.console.is_marked(static_cast<unsigned>(childs))) report(childs, true);
  }
  if (const os::TryLock lock{is_changing_chunks_}) destroy_retired();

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
  keep_house(*current, os::monotonic_ns());
  if (has_exited) current->file.set_bits(Total::flags, format::StateFlag::exited);
  current->file.trim();
}

}  // namespace profrt::recording
