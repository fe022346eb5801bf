#include "runtime/sampler/recorder.h"

#include "runtime/libc/loader.h"
#include "runtime/modules/module_file.h"
#include "runtime/os/proc.h"
#include "runtime/os/roomy_stack.h"
#include "runtime/os/try_lock.h"

namespace profrt::sampler {
namespace {

using format::RecordKind;
using format::Total;

constexpr std::uint64_t checkpoint_interval_ns = 20'000'000;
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

}  // namespace

Recorder::Use::Use(Recorder& recorder, bool makes_file) noexcept : recorder_(recorder) {
  recorder.users_.fetch_add(1);
  if (makes_file && recorder.state_.load() == State::wants_file) {
    const os::TryLock lock(recorder.making_file_, 100'000'000);
    State wanted = State::wants_file;
    if (lock && recorder.state_.load() == wanted) {
      const bool has_file = os::on_roomy_stack([&] { return recorder.make_file(); });
      recorder.state_.compare_exchange_strong(wanted, has_file ? State::recording : State::off);
    }
  }
  has_file_ = recorder.state_.load() == State::recording;
}

bool Recorder::begin(const Settings& settings, CodeMap& code, std::optional<std::uint64_t> launcher_ns) noexcept {
  settings_ = settings;
  code_ = &code;
  if (names_ == nullptr) names_ = static_cast<Names*>(os::allocate(sizeof(Names)));
  tick_ns_ = os::tick_ns();
  started_ns_ = os::monotonic_ns();
  started_unix_ns_ = os::read_clock(CLOCK_REALTIME);
  const std::uint64_t cpu_ns = os::process_cpu_ns();
  cpu_ns_left_out_ = launcher_ns.value_or(cpu_ns);
  cpu_ns_before_start_ = cpu_ns - cpu_ns_left_out_;
  is_forked_ = false;
  notices_ = 0;
  ++number_;
  if (settings_.run_id == 0) settings_.run_id = format::hash_bytes(&started_unix_ns_, 8, os::process_id()) | 1;
  if (!make_file()) return false;
  state_ = State::recording;
  return true;
}

void Recorder::turn_off() noexcept { had_file_ = state_.exchange(State::off) == State::recording; }

void Recorder::close() noexcept {
  constexpr timespec pause = {0, 200'000};
  for (int tries = 0; users_.load() != 0 && tries < 10'000; ++tries) os::syscall(SYS_nanosleep, &pause, nullptr);
  if (had_file_) {
    checkpoint(os::monotonic_ns(), true);
    file_.set_bits(Total::flags, format::StateFlag::exited);
    file_.trim();
  }
  // A thread that was stopped in the middle of a record must still find its pages.
  if (users_.load() == 0) file_.close();
}

void Recorder::after_fork() noexcept {
  users_ = 0;
  making_file_ = false;
  modules_.after_fork();
  file_.close();
  if (!is_on()) return;
  started_ns_ = os::monotonic_ns();
  started_unix_ns_ = os::read_clock(CLOCK_REALTIME);
  cpu_ns_left_out_ = cpu_ns_before_start_ = 0;
  is_forked_ = true;
  ++number_;
  state_ = State::wants_file;
}

[[gnu::noinline]] bool Recorder::make_file() noexcept {
  const modules::Module* program = code_->find(libc::main_image().extent().low, false);
  base::Path path;
  if (program != nullptr) modules::find_path(code_->modules, *program, path);

  // Root may give up its rights at any moment, and with them the means to lengthen the file.
  const bool may_drop_rights = !is_forked_ && os::syscall(SYS_geteuid) == 0;
  const std::uint64_t lead = may_drop_rights ? 16 << 20 : 256 << 10;
  int error = names_ == nullptr ? ENOMEM
                                : file_.create(settings_.folder.view(), file_name_for(path.view()).view(),
                                               settings_.max_file_bytes, lead);
  if (error == 0 && !write_process()) {
    error = file_.trouble() == format::Diagnostic::file_size_limit ? EFBIG : ENOSPC;
    os::syscall(SYS_unlink, file_.path().c_str());
    file_.close();
  }
  if (error != 0) {
    log::Message message;
    message << "cannot write a profile in " << base::first(settings_.folder.view(), 512) << ": "
            << log::describe_error(error)
            << ". Mend that, or set PROFRT_OUT to another folder. The program runs unprofiled.";
    console_.say_once(no_file_topic, message.view());
    return false;
  }
  stream_count_ = 0;
  file_.set_bits(Total::diagnostics, notices_);
  modules_.begin(file_, code_->modules, started_unix_ns_);
  if (program != nullptr) (void)log_module(*program);
  names_->generated.for_each([&](os::AddressRange code, std::uint32_t name) { log_generated_code(code, name); });
  return true;
}

bool Recorder::write_process() noexcept {
  struct Key {
    std::uint32_t pid;
    std::uint64_t start_ticks;
  };
  // This process and its ancestors: a new image has nothing else by which to tell its run.
  std::array<Key, 17> family{};
  std::size_t family_size = 0;
  for (std::uint32_t pid = os::process_id(); pid != 0 && family_size < (is_forked_ ? 2 : family.size());) {
    const os::ProcessStatus status = os::process_status(pid).value_or(os::ProcessStatus{});
    family[family_size++] = {pid, status.start_ticks};
    pid = status.parent;
  }
  char buffer[2048];
  const std::string_view command = os::File("/proc/self/cmdline").read(buffer);

  return !file_
              .append(RecordKind::process,
                      [&](log::Encoder& out) {
                        out.number(static_cast<std::uint64_t>(settings_.mode));
                        out.number(settings_.hz);
                        out.number(tick_ns_);
                        out.number(settings_.heap_sample_bytes);
                        out.number(settings_.run_id);
                        out.number(started_unix_ns_);
                        out.number(is_forked_ ? 1 : 0);
                        out.number(cpu_ns_before_start_);
                        out.number(family_size);
                        for (const Key& key : std::span(family.data(), family_size)) {
                          out.number(key.pid);
                          out.number(key.start_ticks);
                        }
                        out.text(command);
                        out.number(cpu_ns_left_out_);
                      })
              .empty();
}

bool Recorder::log_name(log::NameTable& table, RecordKind kind, std::uint32_t id) noexcept {
  log::NameTable::Entry& entry = table.entry(id);
  if (entry.logged_in.load(std::memory_order_acquire) == number()) return true;
  const bool written = !file_
                            .append(kind,
                                    [&](log::Encoder& out) {
                                      out.number(id);
                                      out.number(entry.number);
                                      out.text(table.text(id));
                                    })
                            .empty();
  if (written) entry.logged_in.store(number(), std::memory_order_release);
  return written;
}

bool Recorder::log_region(std::uint32_t id) noexcept {
  log::NameTable& regions = names_->regions;
  const auto is_logged = [&](std::uint32_t region) {
    return region == 0 || regions.entry(region).logged_in.load(std::memory_order_acquire) == number();
  };
  // Enclosing regions go first.
  while (!is_logged(id)) {
    std::uint32_t outermost = id;
    while (!is_logged(regions.entry(outermost).number)) outermost = regions.entry(outermost).number;
    if (!log_name(regions, RecordKind::region, outermost)) return false;
  }
  return true;
}

bool Recorder::log_function(std::uint32_t id) noexcept { return log_name(names_->functions, RecordKind::function, id); }

void Recorder::log_iterations(std::uint32_t region, IterationCounts::Kind kind, std::uint64_t count) noexcept {
  if (!log_region(region)) return;
  file_.append(RecordKind::iterations, [&](log::Encoder& out) {
    out.number(region);
    out.number(kind == IterationCounts::Kind::entries ? count : 0);
    out.number(kind == IterationCounts::Kind::declared ? count : 0);
  });
}

void Recorder::log_generated_code(os::AddressRange code, std::uint32_t name) noexcept {
  if (!log_function(name)) return;
  file_.append(RecordKind::generated_code, [&](log::Encoder& out) {
    out.number(code.low);
    out.number(code.high - code.low);
    out.number(name);
  });
}

bool Recorder::log_thread(std::uint32_t stream, const ThreadLabel& thread) noexcept {
  return !file_
              .append(RecordKind::thread,
                      [&](log::Encoder& out) {
                        out.number(stream);
                        out.number(thread.tid);
                        out.number(thread.origin);
                        out.text(thread.name.data());
                        out.number(thread.number);
                        out.number(thread.has_inherited_name() ? 1 : 0);
                      })
              .empty();
}

void Recorder::log_thread_name(const ThreadLabel& thread) noexcept {
  file_.append(RecordKind::thread_name, [&](log::Encoder& out) {
    out.number(thread.number);
    out.text(thread.name.data());
  });
}

void Recorder::log_remainder(std::uint32_t origin, std::uint64_t ns) noexcept {
  file_.append(RecordKind::remainder, [&](log::Encoder& out) {
    out.number(origin);
    out.number(ns);
  });
}

void Recorder::notice(format::Diagnostic notice, bool is_silent) noexcept {
  const auto topic = static_cast<unsigned>(notice);
  const std::uint64_t bit = std::uint64_t{1} << topic;
  if ((notices_.load(std::memory_order_relaxed) & bit) != 0) return;
  notices_ |= bit;
  if (const Use use{*this, false}) file_.set_bits(Total::diagnostics, bit);
  if (!is_silent) console_.say_once(topic, format::text_of(notice));
}

void Recorder::drop_sample() noexcept {
  file_.add(Total::dropped_samples, 1);
  if (const auto trouble = file_.trouble()) notice(*trouble);
}

void Recorder::checkpoint(std::uint64_t now_ns, bool is_urgent) noexcept {
  if (!is_urgent && now_ns < next_checkpoint_ns_.load(std::memory_order_relaxed)) return;
  next_checkpoint_ns_.store(now_ns + checkpoint_interval_ns, std::memory_order_relaxed);
  file_.raise(Total::duration_ns, now_ns - started_ns_);
  const std::uint64_t cpu_ns = os::process_cpu_ns();
  if (cpu_ns > cpu_ns_left_out_) file_.raise(Total::cpu_ns, cpu_ns - cpu_ns_left_out_);
  if (is_urgent) modules_.review();
  if (code_->modules.is_full()) notice(format::Diagnostic::too_many_modules);
}

}  // namespace profrt::sampler
