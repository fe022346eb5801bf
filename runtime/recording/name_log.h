#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "runtime/context/node.h"
#include "runtime/recording/id_cache.h"
#include "runtime/recording/profile_file.h"
#include "runtime/stack/function_table.h"
#include "runtime/stack/generated_code.h"

namespace profrt::recording {

/// A chunk's ids for a context::Tags. 0 is none.
struct TagIds {
  std::uint32_t region = 0;
  std::uint32_t labels = 0;
};

/// Writes the names that the program has given into a chunk, each before its first use. Zeroed memory is an empty log.
/// All of it is signal-safe.
class NameLog {
 public:
  void begin(ProfileFile& file) noexcept { file_ = &file; }

  /// Nothing if there is no room. The nodes may be another thread's, which is free to wake and reuse them: then too the
  /// answer is nothing, or the ids of what they have become.
  [[nodiscard]] std::optional<TagIds> log(context::Tags tags) noexcept {
    if (tags.region == nullptr && tags.labels == nullptr) return TagIds{};
    return log_slowly(tags);
  }
  /// 0 if there is no room.
  [[nodiscard]] std::uint32_t log(const stack::Function& function) noexcept;
  [[nodiscard]] bool log(const stack::GeneratedCode::Name& name) noexcept;

  /// Its ids are the chunk's.
  [[nodiscard]] stack::FunctionTable functions() noexcept;

 private:
  [[nodiscard]] std::optional<TagIds> log_slowly(context::Tags tags) noexcept;
  [[nodiscard]] std::optional<std::uint32_t> log_chain(format::RecordKind kind, const context::Node* node) noexcept;
  [[nodiscard]] bool log_node(format::RecordKind kind, const context::Node& node) noexcept;
  template <typename Encode>
  std::uint32_t write(format::RecordKind kind, std::uint64_t key, Encode encode) noexcept;

  ProfileFile* file_;
  std::atomic<std::uint32_t> last_id_;
  lean::NameIds lean_ids_;
  IdCache ids_;
};

}  // namespace profrt::recording
