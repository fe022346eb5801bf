#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/model/builder.h"
#include "report/recording/recording.h"
#include "symbolize/symbolizer.h"

namespace profrt::load {

/// Told what is about to be done, which may take a while.
using OnProgress = std::function<void(const std::string&)>;

/// Gives recorded frames their names, asking once for each address however many processes share its module.
class Namer {
 public:
  Namer(model::Builder& builder, const symbolize::Options& options, OnProgress on_progress)
      : builder_(builder), symbolizer_(options), on_progress_(std::move(on_progress)) {}

  /// The profile's frames for one recorded frame, outermost first.
  using Chain = std::vector<model::Id>;

  /// One for each of the recording's frames.
  [[nodiscard]] std::vector<Chain> name(const recording::Recording& recording);

  [[nodiscard]] const std::vector<std::string>& warnings() const { return symbolizer_.warnings(); }

 private:
  struct KnownModule {
    symbolize::ModuleIdentity identity;
    std::unordered_map<std::uint64_t, Chain> chains;
  };

  const KnownModule& resolve(const symbolize::ModuleIdentity& module, std::vector<std::uint64_t> addresses);
  Chain intern(const symbolize::InlineChain& frames, const symbolize::ModuleIdentity& module);

  model::Builder& builder_;
  symbolize::Symbolizer symbolizer_;
  OnProgress on_progress_;
  std::unordered_multimap<std::string, KnownModule> modules_;  ///< By path.
};

}  // namespace profrt::load
