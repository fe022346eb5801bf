#pragma once

// The subcommands of profrt. Each returns the exit status, or throws launch::Failure.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "integrations/launch/profiled_run.h"
#include "integrations/presets/presets.h"

namespace profrt::command {

struct RecordOptions {
  launch::RunOptions run;
  launch::Words command;
  bool stands_by = false;
  std::uint32_t pid = 0;          ///< In place of a command.
  std::uint64_t duration_ns = 0;  ///< With `pid`; 0 for no limit.
};
int record(const RecordOptions& options);
int record_running(const RecordOptions& options);

struct ServeOptions {
  std::string address = "127.0.0.1:6060";
  std::string folder;
  std::vector<std::string> debug_dirs;
  std::string sysroot;
};
int serve(const ServeOptions& options);

struct CompareOptions {
  launch::RunOptions run;
  unsigned runs = 15;
  launch::Words report_options;
  launch::Words base;
  launch::Words changed;
};
int compare(const CompareOptions& options);

struct FlagsOptions {
  presets::Family family = presets::Family::c;
  presets::Preset preset = presets::Preset::recommended;
  std::optional<std::string> target;
  bool compile_only = false;
  bool link_only = false;
  bool heap = false;
  bool json = false;
};
int flags(const FlagsOptions& options);

struct CheckOptions {
  std::string binary;
  std::vector<std::string> debug_dirs;
  std::string sysroot;
};
int check(const CheckOptions& options);

int demangle(bool exact);

struct LakeOptions {
  launch::RunOptions run;
  presets::Preset preset = presets::Preset::recommended;
  bool no_report = false;
  std::string executable;
  launch::Words arguments;
};
int lake_exe(const LakeOptions& options);

struct LeanOptions {
  launch::RunOptions run;
  bool no_report = false;
  launch::Words settings;   ///< Lean's options, as NAME=VALUE.
  launch::Words arguments;  ///< The file, and more for `lean`.
};
int lean(const LeanOptions& options);

}  // namespace profrt::command
