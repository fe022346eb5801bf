#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/log/console.h"
#include "runtime/log/name_table.h"
#include "runtime/log/profile_file.h"
#include "runtime/modules/module_log.h"
#include "runtime/sampler/code_map.h"
#include "runtime/sampler/generated_code.h"
#include "runtime/sampler/iteration_counts.h"
#include "runtime/sampler/settings.h"
#include "runtime/sampler/thread_label.h"

namespace profrt::sampler {

/// The names that the program has given. They outlive a recording.
struct Names {
  static constexpr std::size_t longest = 1024;

  log::NameTable regions;    ///< By enclosing region and name.
  log::NameTable functions;  ///< By line, and name and file with a zero byte between them.
  GeneratedCode generated;
  IterationCounts iterations;
};

/// The current recording's file, and the records that samples refer to. Each of those is written before its first use.
/// Zeroed memory is a recorder that is off. All but `begin` and `close` is signal-safe.
class Recorder {
 public:
  /// Keeps the file open for a scope. The members that write need one, and one that is true.
  class Use {
   public:
    /// A forked child has no file until a Use with `makes_file` asks for it, since most children only exec.
    explicit Use(Recorder& recorder, bool makes_file = true) noexcept;
    ~Use() { recorder_.users_.fetch_sub(1); }
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;

    explicit operator bool() const noexcept { return has_file_; }

   private:
    Recorder& recorder_;
    bool has_file_;
  };

  /// Makes the file, or says why it cannot. It leaves out the process's first `launcher_ns` of CPU time, or with none,
  /// all that the process has used so far.
  [[nodiscard]] bool begin(const Settings& settings, CodeMap& code, std::optional<std::uint64_t> launcher_ns) noexcept;
  /// Ends the recording in two steps, between which others may wait for their own writers.
  void turn_off() noexcept;
  void close() noexcept;
  /// In the child.
  void after_fork() noexcept;

  [[nodiscard]] bool is_on() const noexcept { return state_.load(std::memory_order_relaxed) != State::off; }
  /// Differs for each file.
  [[nodiscard]] std::uint32_t number() const noexcept { return number_.load(std::memory_order_relaxed); }
  [[nodiscard]] const Settings& settings() const noexcept { return settings_; }
  [[nodiscard]] std::uint64_t tick_ns() const noexcept { return tick_ns_; }
  [[nodiscard]] std::uint64_t started_ns() const noexcept { return started_ns_; }
  [[nodiscard]] bool is_forked() const noexcept { return is_forked_; }
  /// Null before the first recording.
  [[nodiscard]] Names* names() const noexcept { return names_; }
  [[nodiscard]] modules::ModuleLog& modules() noexcept { return modules_; }
  [[nodiscard]] log::Console& console() noexcept { return console_; }
  [[nodiscard]] log::ProfileFile& file() noexcept { return file_; }

  /// Keeps the notice for the report, and unless `is_silent` says it, once. Needs no Use.
  void notice(format::Diagnostic notice, bool is_silent = false) noexcept;
  /// Counts what found no room in the file.
  void drop_sample() noexcept;

  /// Brings the totals of time up to date; only now and then, unless `is_urgent` because the end may be near.
  void checkpoint(std::uint64_t now_ns, bool is_urgent) noexcept;

  // Each writes its record if the file lacks it, and returns whether the file has it.
  [[nodiscard]] bool log_module(const modules::Module& module) noexcept { return modules_.log(module); }
  [[nodiscard]] bool log_region(std::uint32_t id) noexcept;
  [[nodiscard]] bool log_function(std::uint32_t id) noexcept;
  void log_iterations(std::uint32_t region, IterationCounts::Kind kind, std::uint64_t count) noexcept;
  void log_generated_code(os::AddressRange code, std::uint32_t name) noexcept;

  /// A number for a new series of samples.
  [[nodiscard]] std::uint32_t new_stream() noexcept { return stream_count_.fetch_add(1) + 1; }
  [[nodiscard]] bool log_thread(std::uint32_t stream, const ThreadLabel& thread) noexcept;
  void log_thread_name(const ThreadLabel& thread) noexcept;
  void log_remainder(std::uint32_t origin, std::uint64_t ns) noexcept;

 private:
  enum class State : std::uint8_t { off, wants_file, recording };

  [[nodiscard]] bool make_file() noexcept;
  [[nodiscard]] bool write_process() noexcept;
  [[nodiscard]] bool log_name(log::NameTable& table, format::RecordKind kind, std::uint32_t id) noexcept;

  std::atomic<State> state_{State::off};
  std::atomic<std::uint32_t> users_{0};
  std::atomic<std::uint32_t> number_{0};
  std::atomic<std::uint32_t> stream_count_{0};
  std::atomic<bool> making_file_{false};
  std::atomic<std::uint64_t> next_checkpoint_ns_{0};
  std::atomic<std::uint64_t> notices_{0};

  CodeMap* code_ = nullptr;
  Names* names_ = nullptr;
  std::uint64_t tick_ns_ = 0;
  std::uint64_t started_ns_ = 0;
  std::uint64_t started_unix_ns_ = 0;
  std::uint64_t cpu_ns_left_out_ = 0;
  std::uint64_t cpu_ns_before_start_ = 0;
  bool is_forked_ = false;
  bool had_file_ = false;
  log::Console console_;
  Settings settings_;
  log::ProfileFile file_;
  modules::ModuleLog modules_;
};

}  // namespace profrt::sampler
