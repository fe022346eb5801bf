#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/model/profile.h"
#include "report/text/source_files.h"

namespace profrt::model {

/// How many lines around a sampled one are shown, and so kept. The page has the same figures.
inline constexpr std::uint32_t lines_before = 8;
inline constexpr std::uint32_t lines_after = 12;

/// A value for SourceFile::modified_ns, given when the code was built and when it began to run. 0 means not known.
[[nodiscard]] std::uint64_t compiled_version(const std::string& path, std::uint64_t built_unix_ns,
                                             std::uint64_t started_unix_ns);

/// Whether the file at `path` is the version that compiled_version found there.
[[nodiscard]] bool is_on_disk(const std::string& path, std::uint64_t modified_ns);

/// The text of a profile's source files as they were compiled. It never gives a line of another version.
class SourceText {
 public:
  explicit SourceText(const Profile& profile) : profile_(profile), states_(profile.files.size(), State::unread) {}

  /// Printable, with spaces for tabs. Counts from 1.
  [[nodiscard]] std::optional<std::string_view> line(Id file, std::uint32_t number);

  /// Equal for lines that differ only in their indentation. It is too short to give the text away.
  [[nodiscard]] std::optional<std::uint16_t> checksum(Id file, std::uint32_t number);

  /// There is a file at the path, but it may not be the one that was compiled.
  [[nodiscard]] bool is_edited(Id file) { return state_of(file) == State::edited; }

 private:
  enum class State : std::uint8_t { unread, same, edited, missing };

  State state_of(Id file);
  [[nodiscard]] bool disk_agrees(const SourceFile& file, std::uint32_t number);

  const Profile& profile_;
  std::vector<State> states_;
  text::SourceFiles disk_;
};

/// Puts checksums of the sampled lines in place of all source text.
void replace_text_with_checksums(Profile& profile);

}  // namespace profrt::model
