#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "format/layout.h"
#include "report/read/recording/reader.h"

namespace profrt::tests {

/// A folder that goes when the test ends.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::filesystem::path write(const std::string& bytes) const;

 private:
  std::filesystem::path folder_;
};

[[nodiscard]] std::string bytes_of(const std::filesystem::path& file);

/// A profile's bytes, written field by field.
class Sketch {
 public:
  using Field = std::variant<std::uint64_t, std::string>;

  /// It starts with a process record, and module 1.
  explicit Sketch(std::uint64_t cpu_ns_before_start = 0, bool forked = false);
  /// Of version 2, with nothing after the process record.
  explicit Sketch(const std::vector<Field>& process);

  Sketch& add(format::RecordKind kind, const std::vector<Field>& fields);
  /// A record that ends in counters.
  Sketch& add(format::RecordKind kind, const std::vector<Field>& fields, const std::vector<std::uint64_t>& counters);
  Sketch& set(format::Total total, std::uint64_t value);
  /// A stream's first sample, with one frame at `address` in module 1.
  Sketch& add_thread(std::uint64_t stream, std::uint64_t origin, std::uint64_t flags, std::uint64_t weight_ns,
                     std::uint64_t address);

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

[[nodiscard]] constexpr std::uint64_t token(format::Token kind, std::uint64_t operand) {
  return operand << 2 | static_cast<std::uint8_t>(kind);
}

/// A sample with its tables spelled out.
struct Spelled {
  std::string stack;  ///< As `app+0x10;app+0x20`, from the root.
  std::string thread;
  std::string region;  ///< As `outer/inner/`.
  std::uint64_t time_ns;
  std::uint64_t weight;

  friend bool operator==(const Spelled&, const Spelled&) = default;
};

struct Contents {
  reading::Recording recording;
  std::vector<Spelled> samples;

  [[nodiscard]] std::uint64_t weight_of(std::string_view stack) const;
};

[[nodiscard]] Contents read_all(const std::filesystem::path& file, const reading::ReadOptions& options = {});
[[nodiscard]] Contents read_all(const Sketch& sketch, const reading::ReadOptions& options = {});

}  // namespace profrt::tests
