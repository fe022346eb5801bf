#include "runtime/recording/binary_copy.h"

#include <elf.h>

#include "format/ring.h"
#include "runtime/os/limits.h"
#include "runtime/os/time.h"

namespace profrt::recording {
namespace {

bool is_debug_data(const Elf64_Shdr& section) noexcept {
  return section.sh_type == SHT_PROGBITS && (section.sh_flags & SHF_ALLOC) == 0;
}

/// The bytes of the debug sections, which linkers put side by side between the loaded ones and the symbol table. Empty
/// for any other layout.
os::AddressRange find_debug_data(const os::File& file, const Elf64_Ehdr& header, std::uint64_t size) noexcept {
  if (header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr) != size) return {};
  os::AddressRange longest;
  os::AddressRange run;
  Elf64_Shdr section{};
  for (std::uint64_t offset = header.e_shoff; file.read_at(offset, &section, sizeof section);
       offset += sizeof section) {
    if (section.sh_type == SHT_NOBITS) continue;
    if (!is_debug_data(section) || run.empty() || section.sh_offset - run.high > 64) run.low = section.sh_offset;
    run.high = section.sh_offset + (is_debug_data(section) ? section.sh_size : 0);
    if (run.high - run.low > longest.high - longest.low) longest = run;
  }
  // What follows keeps its alignment.
  return {longest.low, longest.low + os::round_down(longest.high - longest.low, 64)};
}

/// Copies all but `gap`, from where `copy` ends. False if it stopped for the budget.
bool copy_around(const os::File& original, const Elf64_Ehdr& header, os::AddressRange gap, const os::File& copy,
                 std::uint64_t size, std::uint64_t budget) noexcept {
  const std::uint64_t gap_size = gap.high - gap.low;
  const std::uint64_t table = gap.empty() ? size : header.e_shoff - gap_size;
  const std::optional<struct stat> status = os::status_of(copy.descriptor());
  std::array<Elf64_Shdr, 512> buffer;
  for (std::uint64_t at = status ? status->st_size : size, first = at; at < size;) {
    if (at - first >= budget) return false;
    if (at > table) at -= (at - table) % sizeof(Elf64_Shdr);
    const std::uint64_t count = std::min(sizeof buffer, (at < gap.low ? gap.low : at < table ? table : size) - at);
    if (!original.read_at(at + (at < gap.low ? 0 : gap_size), buffer.data(), count)) return true;
    if (at == 0) reinterpret_cast<Elf64_Ehdr*>(buffer.data())->e_shoff -= gap_size;
    for (Elf64_Shdr& section : std::span(buffer).first(at >= table ? count / sizeof(Elf64_Shdr) : 0)) {
      if (is_debug_data(section) && section.sh_offset >= gap.low && section.sh_offset < gap.high + 64) {
        section = {};
      } else if (section.sh_offset >= gap.high) {
        section.sh_offset -= gap_size;
      }
    }
    if (!copy.write_at(at, buffer.data(), count)) return true;
    at += count;
  }
  return true;
}

}  // namespace

bool keep_copy(const Binary& binary, std::string_view chunk_path, RingLimits limits, std::uint64_t budget) noexcept {
  base::Path path;
  path << base::first(chunk_path, chunk_path.rfind('/') + 1) << format::ring::binaries_folder;
  os::syscall(SYS_mkdirat, AT_FDCWD, path.c_str(), 0755);
  if (!os::File(path.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW).is_open()) return true;
  path << "/";
  for (const std::uint8_t byte : binary.build_id) path.append_hex(byte / 16).append_hex(byte % 16);
  if (binary.build_id.empty()) path.append_hex(binary.fingerprint);
  // Stripping a file leaves its build id.
  (path << "-").append_hex(binary.modified_ns);

  // A report judges sources by the binary's time. The access time tells the index that the copy is in use.
  const auto mark = [&] {
    const timespec times[] = {os::to_timespec(os::read_clock(CLOCK_REALTIME)), os::to_timespec(binary.modified_ns)};
    return os::syscall(SYS_utimensat, AT_FDCWD, path.c_str(), times, AT_SYMLINK_NOFOLLOW) == 0;
  };
  const os::File original(binary.path);
  const std::optional<struct stat> status = os::status_of(original.descriptor());
  Elf64_Ehdr header{};
  if (!status || os::id_of(*status) != binary.id || os::to_ns(status->st_mtim) != binary.modified_ns ||
      !original.read_at(0, &header, sizeof header)) {
    if (!mark()) path << format::ring::symbols_suffix, mark();
    return true;
  }

  // Passing the limit on a file's size would raise SIGXFSZ.
  const std::uint64_t room = std::min(limits.max_bytes / 4, os::limit_of(RLIMIT_FSIZE));
  auto size = static_cast<std::uint64_t>(status->st_size);
  const os::AddressRange gap =
      size > room && !binary.build_id.empty() ? find_debug_data(original, header, size) : os::AddressRange();
  if (!gap.empty()) path << format::ring::symbols_suffix;
  size -= gap.high - gap.low;
  if (size > room) return true;

  if (!mark()) {
    RingIndex index(path.view(), limits, 0, RingIndex::Kind::binary);
    if (index.error() == EBUSY) return false;
    if (!mark() && index.add(size) == 0) return true;
    const os::File made(path.c_str(), O_RDWR | O_CREAT | O_EXCL, (status->st_mode & S_IROTH) != 0 ? 0644 : 0600);
  }
  const bool is_done = copy_around(original, header, gap, os::File(path.c_str(), O_RDWR | O_NOFOLLOW), size, budget);
  mark();
  return is_done;
}

}  // namespace profrt::recording
