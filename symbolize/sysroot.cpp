#include "symbolize/sysroot.h"

#include <algorithm>
#include <array>
#include <deque>

namespace profrt::symbolize {

namespace fs = std::filesystem;

Sysroot::Sysroot(const fs::path& folder) {
  if (folder.empty()) return;
  for (const fs::path& part : absolute(folder)) {
    if (part == "..") {
      // After a link it leads elsewhere than the text says.
      std::error_code ignored;
      folder_ = weakly_canonical(folder_ / part, ignored);
    } else if (!part.empty() && part != ".") {
      folder_ /= part;
    }
  }
  if (!folder_.has_relative_path()) folder_.clear();
}

fs::path Sysroot::local(const fs::path& recorded) const {
  return empty() || recorded.is_relative() ? recorded : folder_ / recorded.relative_path();
}

std::optional<fs::path> Sysroot::recorded(const fs::path& local) const {
  if (empty() || !local.native().starts_with(folder_.native() + '/')) return std::nullopt;
  return local.native().substr(folder_.native().size());
}

fs::path Sysroot::confine(const fs::path& local) const {
  const auto inner = recorded(local);
  if (!inner) return local;
  int links_left = 40;  // As for the kernel.
  fs::path reached = folder_;
  std::deque<fs::path> ahead(inner->begin(), inner->end());
  while (!ahead.empty()) {
    const fs::path part = std::move(ahead.front());
    ahead.pop_front();
    if (part.has_root_directory()) {
      reached = folder_;
    } else if (part == "..") {
      if (reached != folder_) reached = reached.parent_path();
    } else if (!part.empty() && part != ".") {
      std::error_code is_no_link;
      const fs::path target = read_symlink(reached / part, is_no_link);
      if (is_no_link) {
        reached /= part;
        continue;
      }
      if (--links_left < 0) return {};
      ahead.insert(ahead.begin(), target.begin(), target.end());
    }
  }
  return reached;
}

fs::path Sysroot::real_path(const fs::path& local) const {
  if (recorded(local)) return confine(local);
  std::error_code error;
  fs::path real = canonical(local, error);
  return error ? local : real;
}

fs::path Sysroot::find(const fs::path& recorded) const {
  if (empty()) return recorded;
  std::error_code ignored;
  fs::path inside = confine(local(recorded));
  return exists(inside, ignored) ? inside : recorded;
}

fs::path Sysroot::find_source(const fs::path& recorded) const {
  constexpr std::array system_folders = {"/usr/include/", "/usr/local/include/", "/usr/lib/", "/usr/share/"};
  const auto holds_it = [&](const char* folder) { return recorded.native().starts_with(folder); };
  if (empty() || this->recorded(recorded)) return recorded;
  if (std::ranges::none_of(system_folders, holds_it)) return find(recorded);
  fs::path inside = confine(local(recorded));
  return inside.empty() ? local(recorded) : inside;
}

std::optional<MappedFile> Sysroot::map(const fs::path& local, std::string* cause) const {
  auto file = map_file(confine(local), cause);
  if (file) file->path = local;
  return file;
}

}  // namespace profrt::symbolize
