#include "integrations/command/preload_obstacle.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "integrations/launch/process.h"
#include "integrations/launch/target.h"
#include "symbolize/elf/elf_file.h"
#include "symbolize/elf/platform.h"
#include "symbolize/provenance.h"

namespace profrt::command {
namespace {

using symbolize::Provenance;
using symbolize::provenance_of;

/// The program that the kernel loads for a command: for a script, its interpreter.
std::filesystem::path program_behind(const std::string& command) {
  const std::filesystem::path path = launch::find_program(command).value_or(command);
  std::array<char, 256> start{};
  std::ifstream(path).getline(start.data(), start.size());
  const std::string_view line = start.data();
  const launch::Words words = line.starts_with("#!") ? launch::split(line.substr(2), " \t") : launch::Words{};
  return words.empty() ? path : std::filesystem::path(words.front());
}

}  // namespace

bool gains_privileges(const std::filesystem::path& program) {
  struct stat status = {};
  if (stat(program.c_str(), &status) != 0) return false;
  return ((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) ||
         ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid()) ||
         (getuid() != 0 && getxattr(program.c_str(), "security.capability", nullptr, 0) > 0);
}

std::string target_to_preload(const std::string& command) {
  const auto elf = symbolize::ElfFile::open(program_behind(command));
  const std::string target = elf && !symbolize::loader_of(*elf).empty() ? symbolize::target_of(*elf) : "";
  const std::string own = launch::own_target();
  return target.starts_with(own.substr(0, own.find('-'))) ? target : own;
}

std::string why_no_profile(const std::string& command) {
  const std::filesystem::path program = program_behind(command);
  const std::string name = launch::shell_line({program.string()});
  if (gains_privileges(program)) {
    return fmt::format(
        "{} is set-uid, set-gid or has file capabilities, and such programs are never profiled. Record a plain copy of "
        "it, as a user who has the rights that it needs.",
        name);
  }
  const symbolize::MappedFile file = symbolize::map_file(program).value_or(symbolize::MappedFile{});
  const auto elf = symbolize::ElfFile::parse(file);
  if (elf && !elf->segments().empty() && elf->segment(PT_INTERP) == nullptr) {
    return fmt::format("{} is statically linked, so nothing can be preloaded into it. {}", name,
                       provenance_of(program) == Provenance::user
                           ? fmt::format("Link it with -lprofrt: `profrt check {}` says how in its language.", name)
                           : "Record a dynamically linked build of it.");
  }
  if (file.bytes.starts_with(ELFMAG "\1"))
    return fmt::format("{} is a 32-bit program. Record a 64-bit build of it.", name);
  return fmt::format(
      "the runtime did not start in {0}, or could not write its file. Any message above says why; `profrt check {0}` "
      "may say more.",
      name);
}

}  // namespace profrt::command
