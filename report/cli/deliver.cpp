#include "report/cli/deliver.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "report/model/failure.h"
#include "report/read/recording/reader.h"

namespace profrt::cli {
namespace {

namespace fs = std::filesystem;
using model::Failure;

bool is_recording(const fs::path& file) {
  try {
    static_cast<void>(reading::read_process(file));
    return true;
  } catch (const reading::ReadError&) {
    return false;
  }
}

}  // namespace

void check_output(const fs::path& output, const reading::Inputs& inputs) {
  std::error_code error;
  if (!fs::is_regular_file(output, error)) return;
  const auto is_output = [&](const fs::path& input) { return fs::equivalent(input, output, error); };
  if (is_recording(output) || std::ranges::any_of(inputs.saved, is_output)) {
    throw Failure(fmt::format("-o would overwrite the profile {}.\n  Choose another name.", output.string()));
  }
}

void write_file(const fs::path& file, const std::function<void(std::ostream&)>& write) {
  std::error_code error;
  const fs::file_status status = fs::symlink_status(file, error);
  // A link, a pipe or a device is written through, not replaced.
  const bool replace = !fs::exists(status) || fs::is_regular_file(status);
  const fs::path draft = replace ? file.parent_path() / fmt::format(".profrt-report.{}", getpid()) : file;

  std::ofstream out(draft, std::ios::binary);
  if (out) write(out);
  if (out) out.close();
  error = out ? std::error_code() : std::error_code(errno == 0 ? EIO : errno, std::generic_category());
  if (!error && replace && fs::exists(status)) fs::permissions(draft, status.permissions(), error);
  if (!error && replace) fs::rename(draft, file, error);
  if (!error) return;
  const std::string cause = error.message();
  if (replace) fs::remove(draft, error);
  throw Failure(fmt::format("cannot write {}: {}.\n  Choose another place with -o.", file.string(), cause));
}

}  // namespace profrt::cli
