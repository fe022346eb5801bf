#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "symbolize/isolation.h"
#include "symbolize/module_symbolicator.h"

namespace profrt::symbolize {

/// A ModuleSymbolicator in its own process. When a damaged file brings that down, another is started that relies on
/// less.
class ModuleWorker {
 public:
  ModuleWorker(ModuleIdentity module, Options options) : module_(std::move(module)), options_(std::move(options)) {}

  [[nodiscard]] const ModuleIdentity& identity() const { return module_; }
  void announce(std::span<const std::uint64_t> addresses);
  [[nodiscard]] Symbolication name(std::span<const std::uint64_t> addresses);

 private:
  [[nodiscard]] IsolatedWorker& worker();
  [[nodiscard]] std::string serve(std::string_view request);

  ModuleIdentity module_;
  Options options_;
  Detail detail_ = Detail::debug_info;
  std::optional<ModuleSymbolicator> symbolicator_;  ///< Made in the worker.
  std::optional<IsolatedWorker> worker_;
};

}  // namespace profrt::symbolize
