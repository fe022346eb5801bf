#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "integrations/launch/installation.h"
#include "integrations/launch/modes.h"
#include "integrations/launch/process.h"

namespace profrt::launch {

struct RunOptions {
  Modes modes;
  std::string folder;  ///< Empty for $PROFRT_OUT, or else profrt-out.
};

/// One run of a command and its children, and the profiles that it leaves. Make it before the command starts.
class ProfiledRun {
 public:
  /// Throws Failure if the folder cannot take profiles.
  explicit ProfiledRun(const RunOptions& options);

  /// A new folder inside the one for profiles, `NAME-1` or the next that is free. No command takes its path for an
  /// option.
  [[nodiscard]] static std::filesystem::path make_subfolder(const RunOptions& options, const std::string& name);

  /// What turns on the runtime in a process that has it.
  [[nodiscard]] Variables variables() const;

  [[nodiscard]] std::uint64_t id() const { return id_; }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::vector<std::filesystem::path> profiles() const;

  /// If processes of the run still record, as a daemon does, says so and how to read them, and returns true.
  [[nodiscard]] bool announce_if_it_goes_on() const;

  /// Says in one line where the profiles are and how to read them. There must be some.
  void announce(const std::vector<std::filesystem::path>& profiles, const Words& report_options = {}) const;

  /// Says how to compare with the run before, if the folder has one of the same program.
  void suggest_comparing(const std::vector<std::filesystem::path>& profiles, const Words& report_options = {}) const;

  /// Has profrt-report keep the profiles' names for after a rebuild, as `report` does too. Says whether it could.
  static bool keep_names(const Installation& installation, const std::vector<std::filesystem::path>& profiles,
                         const Words& report_options = {});

  /// Has profrt-report print the profiles, and says whether it could.
  static bool report(const Installation& installation, const std::vector<std::filesystem::path>& profiles,
                     const Words& report_options = {});

  /// Reports, or with `no_report` only keeps the names, and says how to go on.
  void conclude(const Installation& installation, const std::vector<std::filesystem::path>& profiles,
                bool no_report) const;

 private:
  Modes modes_;
  std::filesystem::path folder_;  ///< As the user wrote it.
  std::uint64_t id_;
  std::set<std::filesystem::path> earlier_profiles_;
};

}  // namespace profrt::launch
