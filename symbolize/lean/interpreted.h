#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "symbolize/folders.h"
#include "symbolize/symbolizer.h"

namespace profrt::symbolize {

/// Names the functions that `lean` interpreted, with the lines of their declarations. Those come from the file that it
/// was given, which has no `.ilean`, and from what Lake has built of that file's workspace.
class InterpretedLean {
 public:
  /// A relative path in `command` is looked for in each of `folders`.
  InterpretedLean(std::span<const std::string> command, const Paths& folders, const Sysroot& sysroot = {});

  [[nodiscard]] SourceFrame frame_of(std::string_view symbol) const;

 private:
  struct Place {
    std::string file;
    std::uint32_t line = 0;  ///< 0 if two modules declare the name.
  };

  void read_source(const std::filesystem::path& file);
  void read_workspace(const std::filesystem::path& folder);
  [[nodiscard]] const std::pair<const std::string, Place>* find(std::string name) const;

  std::map<std::string, Place> own_;
  std::map<std::string, Place> imported_;
};

}  // namespace profrt::symbolize
