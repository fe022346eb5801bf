#pragma once

#include <string>
#include <string_view>

namespace profrt::model {

/// A server tells its processes apart by overwriting their command lines, as in "nginx: worker process". This is the
/// part that is safe to share, ": worker process": only words that are known to name a role. Empty if there is none.
[[nodiscard]] std::string role_in_title(std::string_view command);

/// Whether the text has a character that titles use to set arguments apart, and the names of programs seldom have.
[[nodiscard]] bool may_be_title(std::string_view text);
/// Whether the text starts as only a path does.
[[nodiscard]] bool is_path(std::string_view text);
/// The name that a title or a command line starts with: `srv` of `srv:--token=a/b`.
[[nodiscard]] std::string program_in_title(std::string_view command);

}  // namespace profrt::model
