#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>

#include "format/layout.h"

namespace profrt::reading {

struct Record {
  format::RecordKind kind;
  std::string_view content;  ///< Valid until the next record is read.
  std::uint64_t offset;      ///< Of the content, in the file.
};

/// The records of a profile file that are whole, in order. The file may be growing, cut or damaged. It is read and not
/// mapped, since the program that writes it may shorten it meanwhile.
class RecordFile {
 public:
  /// Throws ReadError unless it is a profile of a known version.
  explicit RecordFile(const std::filesystem::path& path);

  [[nodiscard]] std::optional<Record> next();

  [[nodiscard]] std::uint32_t version() const { return header_.version; }
  /// Where the records end.
  [[nodiscard]] std::uint64_t size() const { return end_; }
  /// 0 if it is damaged.
  [[nodiscard]] std::uint64_t total(format::Total which) const;
  [[nodiscard]] bool has_damaged_totals() const;
  /// How much shorter the file is than its header says.
  [[nodiscard]] std::uint64_t missing_bytes() const { return missing_bytes_; }
  /// How much of what has been read belongs to no record.
  [[nodiscard]] std::uint64_t damaged_bytes() const { return damaged_bytes_; }

 private:
  /// Empty if the file does not have them all.
  std::string_view bytes_at(std::uint64_t offset, std::size_t size);
  std::optional<Record> record_at(std::uint64_t offset, format::RecordHeader header);
  /// A record that lacks only its kind, which is stored last, is whole: its checksum tells the kind.
  std::optional<Record> record_of_lost_kind(std::uint64_t offset, format::RecordHeader header);

  std::ifstream stream_;
  format::FileHeader header_{};
  std::uint64_t position_ = 0;
  std::uint64_t end_ = 0;
  std::string window_;
  std::uint64_t window_start_ = 0;

  std::uint64_t reread_at_ = 0;
  unsigned rereads_ = 0;
  bool is_lost_ = false;
  std::uint64_t missing_bytes_ = 0;
  std::uint64_t damaged_bytes_ = 0;
  std::uint64_t bytes_checked_in_vain_ = 0;
};

}  // namespace profrt::reading
