#include "integrations/command/preload_obstacle.h"

#include <elf.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>

#include "integrations/launch/process.h"
#include "symbolize/provenance.h"

namespace profrt::command {
namespace {

using symbolize::Provenance;
using symbolize::provenance_of;

enum class Kind : std::uint8_t { other, elf32, static_elf };

template <typename Record>
bool read_at(std::ifstream& file, std::uint64_t offset, Record& record) {
  return file.seekg(offset).read(reinterpret_cast<char*>(&record), sizeof record).good();
}

Kind kind_of(const std::filesystem::path& program) {
  std::ifstream file(program, std::ios::binary);
  Elf64_Ehdr header{};
  if (!read_at(file, 0, header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return Kind::other;
  if (header.e_ident[EI_CLASS] != ELFCLASS64) return Kind::elf32;
  for (std::uint64_t index = 0; index < header.e_phnum; ++index) {
    Elf64_Phdr segment{};
    if (!read_at(file, header.e_phoff + index * sizeof segment, segment) || segment.p_type == PT_INTERP) {
      return Kind::other;
    }
  }
  return Kind::static_elf;
}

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

std::string why_no_profile(const std::string& command) {
  const std::filesystem::path program = program_behind(command);
  const std::string name = launch::shell_line({program.string()});
  if (gains_privileges(program)) {
    return fmt::format(
        "{} is set-uid, set-gid or has file capabilities, and such programs are never profiled. Record a plain copy of "
        "it, as a user who has the rights that it needs.",
        name);
  }
  const Kind kind = kind_of(program);
  if (kind == Kind::static_elf) {
    return fmt::format("{} is statically linked, so nothing can be preloaded into it. {}", name,
                       provenance_of(program) == Provenance::user
                           ? fmt::format("Link it with -lprofrt: `profrt check {}` says how in its language.", name)
                           : "Record a dynamically linked build of it.");
  }
  if (kind == Kind::elf32) return fmt::format("{} is a 32-bit program. Record a 64-bit build of it.", name);
  return fmt::format(
      "the runtime did not start in {0}, or could not write its file. Any message above says why; `profrt check {0}` "
      "may say more.",
      name);
}

}  // namespace profrt::command
