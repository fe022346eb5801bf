#include "report/read/recording/record_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "report/read/recording/reader.h"

namespace profrt::reading {
namespace {

using format::RecordHeader;

constexpr std::size_t window_size = 256 << 10;
constexpr std::size_t first_window_size = 4 << 10;
/// While looking for the next record after damage, only small ones count, which keeps the search linear.
constexpr std::size_t largest_landmark = 1024;
/// A writer that is stopped in the instant after claiming a record leaves it all zeros. A longer run is far likelier to
/// be a block that never reached the disk.
constexpr std::size_t longest_harmless_zeros = 128;

/// Enough for a file that is being written, and few enough to keep reading a damaged one linear.
constexpr unsigned most_rereads = 256;

[[noreturn]] void refuse(const std::filesystem::path& path, std::string_view why) {
  throw ReadError(fmt::format("{} {}", path.string(), why));
}

}  // namespace

RecordFile::RecordFile(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (status.type() == std::filesystem::file_type::not_found) {
    refuse(path, "does not exist.\n  Check the path, or run the program with PROFRT=1 to record a profile.");
  }
  if (!error && !is_regular_file(status))
    refuse(path, "is not a regular file.\n  Save the profile to a file, and name that.");
  stream_.open(path, std::ios::binary);
  if (!stream_) refuse(path, fmt::format("cannot be opened: {}.\n  Check its permissions.", std::strerror(errno)));

  stream_.read(reinterpret_cast<char*>(&header_), sizeof header_);
  const auto header_bytes = static_cast<std::size_t>(stream_.gcount());
  if (header_.magic == decltype(header_.magic){}) {
    throw EmptiedFile(fmt::format("{} {}.\n  Its program was stopped as it started, or the file was cut. Record again.",
                                  path.string(),
                                  header_bytes == 0 ? "is empty" : "starts with zeros, and is not a profrt profile"));
  }
  if (std::memcmp(header_.magic.data(), format::magic.data(), std::min(header_bytes, format::magic.size())) != 0) {
    refuse(path,
           "is not a profrt profile.\n  Name a *.profrt file that a run with PROFRT=1 wrote, or the folder that holds "
           "it.");
  }
  if (header_.version > format::version) {
    refuse(path, fmt::format("is in format version {}, from a newer profrt; this one reads up to version {}.\n"
                             "  Upgrade profrt-report.",
                             header_.version, format::version));
  }
  if (header_bytes < sizeof header_) refuse(path, "is cut short inside its header.\n  Copy it again, or record again.");

  // Records that are begun after this moment are left out, so a stream never has a gap where one was still unfinished.
  const std::uint64_t size = std::filesystem::file_size(path, error);
  const std::uint64_t used = total(format::Total::used_bytes);
  end_ = used != 0 ? std::min(used, size) : size;
  missing_bytes_ = used > size ? used - size : 0;
  position_ = sizeof header_;
}

std::uint64_t RecordFile::total(format::Total which) const {
  return format::Counter::unpack(header_.totals.at(static_cast<std::size_t>(which))).value_or(0);
}

bool RecordFile::has_damaged_totals() const {
  return header_.version == 0 || header_.size != sizeof header_ ||
         !std::ranges::all_of(header_.totals,
                              [](std::uint64_t word) { return format::Counter::unpack(word).has_value(); });
}

std::string_view RecordFile::bytes_at(std::uint64_t offset, std::size_t size) {
  if (offset + size > end_) return {};
  if (offset < window_start_ || offset + size > window_start_ + window_.size()) {
    // Many files are opened only for their first record.
    const std::size_t wanted = offset == sizeof header_ ? first_window_size : window_size;
    window_.resize(std::min<std::uint64_t>(std::max(size, wanted), end_ - offset));
    window_start_ = offset;
    stream_.clear();
    stream_.seekg(static_cast<std::streamoff>(offset));
    stream_.read(window_.data(), static_cast<std::streamsize>(window_.size()));
    window_.resize(static_cast<std::size_t>(stream_.gcount()));
    if (window_.size() < size) {
      end_ = offset + window_.size();
      return {};
    }
  }
  return std::string_view(window_).substr(offset - window_start_, size);
}

std::optional<Record> RecordFile::record_at(std::uint64_t offset, RecordHeader header) {
  const std::size_t changing = format::changing_bytes(header.kind());
  const bool is_wary = is_lost_ || bytes_checked_in_vain_ > 4 * end_;
  if (header.size() <= sizeof header + changing || (is_wary && header.size() > largest_landmark)) return std::nullopt;
  const std::string_view content = bytes_at(offset + sizeof header, header.size() - sizeof header);
  if (content.empty()) return std::nullopt;
  if (format::checksum(header.size_and_kind, content.data(), content.size() - changing) == header.checksum) {
    return Record{header.kind(), content, offset + sizeof header};
  }
  bytes_checked_in_vain_ += content.size();
  return std::nullopt;
}

std::optional<Record> RecordFile::record_of_lost_kind(std::uint64_t offset, RecordHeader header) {
  if (is_lost_ || header.checksum == 0 || bytes_checked_in_vain_ > 4 * end_) return std::nullopt;
  for (auto kind = static_cast<std::uint32_t>(format::RecordKind::count) - 1; kind > 0; --kind) {
    if (auto record = record_at(offset, {header.size_and_kind | kind, header.checksum})) return record;
  }
  return std::nullopt;
}

std::optional<Record> RecordFile::next() {
  // What a writer had claimed but not finished when it was killed, or the file was read, is no damage.
  std::uint64_t unfinished_until = 0;
  std::uint64_t zeros = 0;
  const std::uint64_t start = position_;
  for (std::string_view bytes; !(bytes = bytes_at(position_, sizeof(RecordHeader))).empty();) {
    RecordHeader header{};
    std::memcpy(&header, bytes.data(), sizeof header);
    if (const std::optional<Record> record = header.kind() == format::RecordKind::unfinished
                                                 ? record_of_lost_kind(position_, header)
                                                 : record_at(position_, header)) {
      position_ += header.size();
      is_lost_ = false;
      return record;
    }
    const bool is_cut_off =
        missing_bytes_ != 0 && position_ + header.size() > end_ && position_ + header.size() <= end_ + missing_bytes_;
    const bool is_unfinished = header.kind() == format::RecordKind::unfinished && position_ + header.size() <= end_;
    if (!is_lost_ && position_ >= unfinished_until && (is_unfinished || is_cut_off))
      unfinished_until = position_ + header.size();
    if (header.size_and_kind != 0 && position_ >= unfinished_until) {
      // A read can be overtaken by a writer: it sees no header yet, and then the fields that were written after one.
      if (!is_lost_ && zeros <= longest_harmless_zeros && reread_at_ != start && rereads_ < most_rereads) {
        ++rereads_;
        window_.clear();
        position_ = reread_at_ = start;
        unfinished_until = zeros = 0;
        continue;
      }
      is_lost_ = true;
      damaged_bytes_ += RecordHeader::alignment;
    } else if (position_ >= unfinished_until && position_ < total(format::Total::used_bytes)) {
      zeros += RecordHeader::alignment;
      if (zeros > longest_harmless_zeros) damaged_bytes_ += RecordHeader::alignment;
    }
    position_ += RecordHeader::alignment;
  }
  return std::nullopt;
}

}  // namespace profrt::reading
